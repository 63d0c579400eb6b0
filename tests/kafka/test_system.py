"""Two replicas of every service, two shards and two feeds partitions, against the same stages in one process.

The tests share the processes, and keep apart by using streams of their own.
"""

import json
import random
import signal
from collections import Counter
from contextlib import closing
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from itertools import groupby, islice
from pathlib import Path

import grpc
import pytest

import synthetic
from kafka_cluster import Cluster, in_one_process, outcome, story
from kafka_harness import Topics
from rosewire.client import Publisher, QueryClient, Subscriber
from rosewire_lda.assembly import TickAssembler
from rosewire_shared.durations import milliseconds
from rosewire_shared.messages.rows import FOREIGN
from rosewire_shared.messages.terms import Terms
from rosewire_shared.runtime.kafka.topics import SERVICES, full_name
from rosewire_shared.runtime.stage import Channel
from rosewire_shared.runtime.topology import CHANNELS
from rosewire_shared.v1 import post_pb2
from rosewire_shared.v1.event_pb2 import Event
from rosewire_shared.v1.gateway_pb2 import WatchRequest
from rosewire_shared.v1.gateway_pb2_grpc import GatewayStub
from rosewire_shared.v1.pipeline_pb2 import TermBatch

TICK = timedelta(minutes=20)


@pytest.fixture(scope="module")
def cluster(broker, tmp_path_factory):
    sections = {
        "detection": {"tick": "20m", "shards": 2, "max_topics": 5000},
        "kafka": {"partitions": 2},
        "service": {"snapshot_interval": "3s"},
    }
    with (
        closing(Topics(broker.address, **sections)) as topics,
        closing(Cluster(topics, tmp_path_factory.mktemp("replicas"))) as started,
    ):
        in_one_process(topics.settings, story("warm"))  # Compiles the kernels once, for all.
        for service in [*SERVICES] * 2:
            started.start(service)
        started.wait_until_formed()
        yield started


def send(cluster, posts, partition=None):
    """A JSON record a post, as any producer would, each to a partition at random."""
    rng, topic = random.Random(0), full_name(cluster.topics.kafka, "feeds")
    values = [json.dumps(asdict(post), default=str).encode() for post in posts]
    places = [rng.randrange(2) if partition is None else partition for _ in values]
    sent = [
        cluster.topics.producer.send(topic, value, partition=place)
        for value, place in zip(values, places, strict=True)
    ]
    for future in sent:
        future.get()


def gateway(replica):
    return QueryClient(replica.wait_for_log("serving gRPC")["address"])


def final_sizes(expected):
    latest = {key[2]: event for key, event in sorted(expected.items()) if key[1] == "event"}
    return {event.id: event.size for event in latest.values() if event.status != Event.MERGED}


def assert_gateways_show(cluster, expected):
    for replica in cluster.of("gateway"):
        with gateway(replica) as client:
            events = [
                event for stream in {key[0] for key in expected} for event in client.events(stream=stream)
            ]
            assert {event.id: event.size for event in events} == final_sizes(expected)
            assert all(len(list(client.posts(event.id))) == event.size for event in events)


def reached_lda(cluster, streams):
    """How often each post is in the ticks that the shards close, counted by the shard that owns it."""
    counts = Counter()
    for _, batches in groupby(cluster.topics.messages(Channel.TERMS, TermBatch), lambda batch: batch.shard):
        assembler = TickAssembler(cluster.topics.settings.detection)
        for tick in (
            tick
            for batch in batches
            for tick in assembler.add(Terms.from_message(batch))
            if tick.stream in streams
        ):
            owned = tick.posts.ids[tick.posts.rows["flags"] & FOREIGN == 0]
            counts.update((tick.stream, post_id) for post_id in owned)
    return counts


def test_kafka_gives_what_one_process_gives_and_the_replicas_share_the_work(cluster):
    north, south = story("north"), story("south")
    expected = in_one_process(cluster.topics.settings, synthetic.in_time_order(north, south))
    assert {key[:2] for key in expected} == {
        (stream, kind) for stream in ("north", "south") for kind in ("event", "posts", "development")
    }
    events = [event for key, event in expected.items() if key[1] == "event"]
    assert any(event.story != event.id and event.place.name for event in events)
    assert any(
        post.startswith("re-") for key, posts in expected.items() if key[1] == "posts" for post in posts[0]
    )
    before = [replica.records_read() for replica in cluster.replicas]

    send(cluster, north)
    with Publisher(cluster.topics.kafka) as publisher:
        publisher.publish(south)

    # Nothing follows the burst: silence alone brings out its last tick.
    assert cluster.settled_outcome(expected) == expected
    assert_gateways_show(cluster, expected)
    idle = [
        each.service
        for each, count in zip(cluster.replicas, before, strict=True)
        if each.records_read() == count
    ]
    assert idle == []


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="it looks into /proc")
def test_none_loads_torch_and_only_the_gateway_grpc(cluster):
    maps = [(each.service, Path(f"/proc/{each.process.pid}/maps").read_text()) for each in cluster.replicas]
    assert {service for service, loaded in maps if "libtorch" in loaded} == set()
    assert {service for service, loaded in maps if "cygrpc" in loaded} == {"gateway"}


def test_wild_dates_and_double_delivery_change_nothing(cluster):
    twice, wild = story("twice", 160), story("wild", 160)
    expected = in_one_process(cluster.topics.settings, synthetic.in_time_order(twice, wild))
    odd = [
        replace(wild[0], id=str(year), text="the", time=datetime(year, 1, 1, tzinfo=UTC))
        for year in (1970, 2099)
    ]
    odd.append(replace(odd[0], id="a year late", time=wild[0].time + timedelta(days=365)))
    odd.append(replace(odd[0], id="undated", time=None))
    send(cluster, [post for post in twice for _ in range(2)])
    send(cluster, wild[:200] + odd + wild[200:])

    found = cluster.settled_outcome(expected)
    assert found.keys() == expected.keys()
    assert all(found[key] == expected[key] for key in expected if key[0] == "twice" or key[1] == "posts")


def test_a_partition_far_behind_is_waited_for(cluster):
    cluster.wait_until_formed()
    posts = story("behind", 160)
    expected = in_one_process(cluster.topics.settings, posts)
    idle_ms = milliseconds(cluster.topics.settings.detection.idle)

    def has_one_run_ahead():
        batches = cluster.topics.messages(Channel.TERMS, TermBatch)
        heard = [
            batch.position.clock_ms
            for batch in batches
            if any(part.stream == "behind" for part in batch.streams)
        ]
        return heard and max(batch.position.clock_ms for batch in batches) > max(heard) + idle_ms

    frozen = cluster.of("tokenizer")[0].process
    frozen.send_signal(signal.SIGSTOP)
    try:
        send(cluster, posts)
        cluster.wait_for(has_one_run_ahead, "the other partition to pass the idle time")
    finally:
        frozen.send_signal(signal.SIGCONT)
    assert cluster.settled_outcome(expected) == expected


def test_a_slow_watcher_holds_up_nobody(cluster):
    posts = story("watched", 160)
    expected = in_one_process(cluster.topics.settings, posts)
    wanted = {key[2] for key in expected if key[1] == "event"}
    replica = cluster.of("gateway")[0]
    narrow = [("grpc.http2.lookahead_bytes", 1024), ("grpc.http2.bdp_probe", 0)]
    with (
        grpc.insecure_channel(replica.wait_for_log("serving gRPC")["address"], narrow) as channel,
        gateway(replica) as client,
        Subscriber(cluster.topics.kafka, streams=["watched"]) as late_reader,
    ):
        stuck = GatewayStub(channel).Watch(WatchRequest(from_start=True))
        next(stuck)
        send(cluster, posts)
        seen = set()
        for response in client.watch(from_start=True, stream="watched", kind="EVENTS"):
            seen |= {change.event.id for change in response.changes}
            if seen == wanted:
                break
        assert cluster.settled_outcome(expected) == expected
        assert stuck.is_active()
        subscribed = {key: message for key, message in expected.items() if key[1] != "posts"}
        assert outcome(islice(late_reader, len(subscribed))) == subscribed


def test_a_deleted_post_stays_deleted_in_a_rebuilt_gateway(cluster):
    posts = story("deleting", 160)
    expected = in_one_process(cluster.topics.settings, posts)
    doomed = next(event.posts[0] for key, event in expected.items() if key[1] == "event")
    send(cluster, posts)
    cluster.settled_outcome(expected)

    def is_shown(replica):
        with gateway(replica) as client:
            events = [client.event(event.id) for event in client.events(stream="deleting")]
            shown = [*events, *(post for event in events for post in client.posts(event.id))]
        return any(doomed.text.encode() in message.SerializeToString() for message in shown)

    old, other = cluster.of("gateway")
    assert is_shown(old)
    cluster.topics.send("feeds", [json.dumps({"delete": doomed.id, "stream": "deleting"}).encode()])
    cluster.wait_for(lambda: not is_shown(old) and not is_shown(other), "the text to go")
    cluster.stop(old)
    rebuilt = cluster.start("gateway")
    cluster.wait_until_formed(["gateway"])
    cluster.settled_outcome(expected)
    with gateway(rebuilt) as client:
        assert {event.id for event in client.events(stream="deleting")} == final_sizes(expected).keys()
    assert not is_shown(rebuilt)
    for replica in (old, rebuilt):
        assert not any(
            doomed.text.encode() in path.read_bytes() for path in (replica.folder / "gateway").iterdir()
        )


def test_nothing_written_after_a_notice_has_the_text_or_author(cluster):
    posts = story("secrets", 160)
    expected = in_one_process(cluster.topics.settings, posts)
    first = next(event.first_post for key, event in expected.items() if key[1] == "event")
    secrets = [first.text.encode(), b"by " + first.author.encode() + b"."]
    posts = [replace(post, author=f"by {post.author}.") for post in posts]
    half = sum(post.time < synthetic.START + 3 * TICK for post in posts)
    topics, states = cluster.topics, [service.state for service in SERVICES.values() if service.has_snapshots]
    written = [*(name for name in CHANNELS if name not in (Channel.FEEDS, Channel.DELETES)), "chunks"]

    def holders(names, ends=frozenset()):
        records = ((name, record) for name in names for record in topics.records(name))
        return {
            name
            for name, record in records
            if (name, record.partition, record.offset) not in ends
            and any(map(record.value.__contains__, secrets))
        }

    def is_settled():
        return not any(each.lag for each in topics.status().values())

    send(cluster, posts[:half])
    cluster.wait_for(
        lambda: len(holders(states)) == 3 and is_settled(), "lda, clusterer and detector to save it"
    )
    topics.send("feeds", [json.dumps({"delete": first.id, "stream": "secrets"}).encode()])
    cluster.wait_for(lambda: not holders(states), "snapshots without it")
    before = {(name, each.partition, each.offset) for name in written for each in topics.records(name)}
    send(cluster, posts[half:])
    cluster.settled_outcome(expected)
    assert holders(written) >= {Channel.EVENTS, Channel.EVENT_POSTS, Channel.DEVELOPMENTS}
    assert holders(written + states, before) == set()
    with Subscriber(topics.kafka, from_start=True, streams=["secrets"], posts=True) as subscriber:
        shown = b"".join(change.SerializeToString() for change in subscriber.changes(quiet_s=3))
    assert b"secrets40" in shown
    assert not any(secret in shown for secret in secrets)


def test_posts_published_over_grpc_reach_lda(cluster):
    with gateway(cluster.of("gateway")[0]) as client:
        posts = [post_pb2.Post(id=each, text="by way of the gateway", stream="grpc") for each in "12"]
        assert client.publish(posts) == 2
    cluster.wait_for(lambda: len(reached_lda(cluster, {"grpc"})) == 2, "the posts")
    assert reached_lda(cluster, {"grpc"}) == {("grpc", "1"): 1, ("grpc", "2"): 1}


def test_crashes_rebalances_and_a_broker_restart_change_nothing(cluster, broker):
    streams = ("east", "west")
    posts = synthetic.in_time_order(*(story(stream, 1100) for stream in streams))
    expected = in_one_process(cluster.topics.settings, posts)
    # Whole ticks at a time: a pause within one would close it early, and make the rest of its posts late.
    ticks = [list(tick) for _, tick in groupby(posts, lambda post: (post.time - synthetic.START) // TICK)]

    def send_ticks(count):
        assert len(ticks) > count, "the fault must come before the end of the stream"
        send(cluster, [post for _ in range(count) for post in ticks.pop(0)])

    def at_work(service):
        """A replica that has just read records, sooner than it commits or saves them."""
        before = [(replica, replica.records_read()) for replica in cluster.of(service)]
        send_ticks(3)
        return cluster.wait_for(
            lambda: next((replica for replica, count in before if replica.records_read() > count), None),
            f"{service} to be at work",
        )

    send_ticks(4)
    for service in SERVICES:
        victim = at_work(service)
        cluster.kill(victim)
        assert victim.process.returncode == -signal.SIGKILL
        assert len(cluster.published(streams)) < len(expected), "it was not killed mid-stream"
        send_ticks(2)
        cluster.start(service)
    cluster.wait_until_formed()

    joiner = cluster.start("lda")
    send_ticks(2)
    cluster.wait_until_formed(["lda"])
    cluster.stop(next(replica for replica in cluster.of("lda") if replica is not joiner))
    send_ticks(2)
    assert joiner.wait_for_log("restored")

    at_work("mvbrt")
    broker.process.kill()
    broker.process.wait()
    broker.start()
    assert len(cluster.published(streams)) < len(expected), "the broker was not killed mid-stream"
    send(cluster, [post for tick in ticks for post in tick])

    assert cluster.settled_outcome(expected) == expected
    assert reached_lda(cluster, streams) == Counter((post.stream, post.id) for post in posts)
    assert_gateways_show(cluster, expected)
    assert cluster.topics.records("dead-letters") == []
