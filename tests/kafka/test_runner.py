"""The runner on a real broker, with stages simple enough to check by eye."""

import json
import random
import threading
import time
from types import SimpleNamespace

import pytest
from kafka import TopicPartition
from kafka.errors import KafkaConnectionError

from adder import MVBRT, Adder, as_mvbrt, send_ticks, settle, totals
from kafka_harness import SESSION_TIMEOUT_S, fetch, wait_for
from rosewire_shared.runtime.kafka.connection import KafkaSetupError, open_admin
from rosewire_shared.runtime.kafka.outbox import Outbox
from rosewire_shared.runtime.kafka.records import CHUNK_BYTES, encode
from rosewire_shared.runtime.kafka.runner import Owned, Runner
from rosewire_shared.runtime.kafka.snapshots import LostSnapshotError, Saved, SnapshotStore
from rosewire_shared.runtime.kafka.topics import ensure_topics, full_name
from rosewire_shared.runtime.stage import Channel, Output
from rosewire_shared.settings.root import Settings
from rosewire_shared.v1.event_pb2 import Event
from rosewire_shared.v1.feeds_pb2 import ChunkList, Progress, SnapshotChunk
from rosewire_shared.v1.pipeline_pb2 import TreeGroups


def test_a_successor_restores_the_snapshot_and_replays_in_silence(new_topics):
    topics = new_topics()
    send_ticks(topics, 1, 2)
    with as_mvbrt(topics):
        settle(topics)

    def crash_on_16(number):
        if number == 16:
            raise ZeroDivisionError

    def work_then_crash():
        with as_mvbrt(topics, lambda: Adder(crash_on_16)) as runner:
            send_ticks(topics, 4, 8)
            settle(topics)
            send_ticks(topics, 16)
            wait_for(runner.ended.done, "the crash")

    with pytest.raises(ZeroDivisionError):
        work_then_crash()
    seen = []
    with as_mvbrt(topics, lambda: Adder(seen.append)):
        settle(topics)
    assert seen == [4, 8, 16]
    assert totals(topics) == [1, 3, 7, 15, 31]


@pytest.mark.parametrize(
    ("due_s_ago", "sent_s_ago", "expected"), [(5, 6, False), (5, 4, True), (31, 40, True)]
)
def test_a_due_snapshot_waits_for_the_next_output_but_not_for_long(due_s_ago, sent_s_ago, expected):
    now, runner = time.monotonic(), SimpleNamespace(settings=Settings(service={"snapshot_interval": "60s"}))
    owned = Owned(None, None, saved_at=now - 100, snapshot_due_at=now - due_s_ago, sent_at=now - sent_s_ago)
    assert Runner._is_snapshot_due(runner, owned) == expected


def test_a_ticks_message_over_1_mb_gets_through(new_topics):
    topics = new_topics()
    payloads = [random.Random(size).randbytes(size) for size in (3_500_000, 10, 1_100_000)]
    outbox = Outbox(topics.kafka, "lda")
    for payload in payloads:
        outbox.send(Output(Channel.TOPICS, "key", TreeGroups(embeddings=payload)))
        outbox.write("chunks", b"key", b"left by a writer that died", [])
    outbox.flush()
    outbox.close()
    with as_mvbrt(topics):
        settle(topics)
    assert [message.embeddings for message in topics.messages(Channel.TREES, TreeGroups)] == payloads
    assert max(len(record.value) for record in topics.records("chunks")) == CHUNK_BYTES


def test_a_slow_tick_causes_no_rebalance(new_topics):
    topics = new_topics()

    def compute(_):
        deadline = time.monotonic() + SESSION_TIMEOUT_S + 2
        while time.monotonic() < deadline:
            pass

    def members():
        with open_admin(topics.kafka) as admin:
            [group] = admin.describe_groups([full_name(topics.kafka, "mvbrt")]).values()
        return group["group_state"], [member["member_id"] for member in group["members"]]

    with as_mvbrt(topics, lambda: Adder(compute)):
        wait_for(lambda: topics.status()["mvbrt"].health == "ok", "the group to form")
        before = members()
        send_ticks(topics, 1)
        settle(topics)
        assert members() == before
    assert totals(topics) == [1]


def test_health_fails_while_the_loop_is_stuck(new_topics):
    topics = new_topics(service={"stall_timeout": "3s", "session_timeout": "60s"})
    released = threading.Event()
    with as_mvbrt(topics, lambda: Adder(lambda _: released.wait())) as runner:
        try:
            wait_for(lambda: fetch(runner.address, "/health") == (200, "ok\n"), "health")
            send_ticks(topics, 1)
            wait_for(lambda: topics.status()["mvbrt"].health == "stalled", "the status to show it")
            wait_for(lambda: fetch(runner.address, "/health")[0] == 503, "health to fail")
            assert topics.status()["mvbrt"].lag == 1
        finally:
            released.set()
        wait_for(lambda: fetch(runner.address, "/health")[0] == 200, "health to return")
    assert topics.status()["mvbrt"].health == "down"


def test_a_bad_record_between_stages_is_set_aside(new_topics):
    topics = new_topics()
    topics.send(
        Channel.TOPICS, [b"no header", Event(id="another message"), ChunkList(partition=9, offsets=[0])]
    )
    topics.send(Channel.TOPICS, [b"\xff\xff"], headers=encode(TreeGroups())[1])
    send_ticks(topics, 5)
    with as_mvbrt(topics):
        settle(topics)
    assert totals(topics) == [5]
    letters = topics.records("dead-letters")
    assert [letter.value for letter in letters] == [
        record.value for record in topics.records(Channel.TOPICS)[:4]
    ]


def test_a_snapshot_is_replaced_whole_or_not_at_all(new_topics):
    topics = new_topics()
    outbox = Outbox(topics.kafka, "mvbrt")
    store = SnapshotStore(topics.kafka, MVBRT, outbox, topics.reader)
    unfinished = [SnapshotChunk(snapshot=7, number=0, count=2, next_offset=99, data=b"half")]
    first, second = (
        Saved(offset, random.Random(offset).randbytes(2_500_000), Progress()) for offset in (10, 20)
    )

    topics.send(MVBRT.state, unfinished)
    assert store.load(0) is None
    store.save(0, first)
    topics.send(MVBRT.state, unfinished)
    assert store.load(0) == first
    store.save(0, second)
    assert store.load(0) == second
    assert len(topics.records(MVBRT.state)) == 3
    outbox.close()

    with open_admin(topics.kafka) as admin:
        admin.delete_records({TopicPartition(full_name(topics.kafka, MVBRT.state), 0): -1})
    with pytest.raises(LostSnapshotError, match="is gone"):
        store.load(0)


def test_outputs_as_json_are_plain_and_keyed_by_event(new_topics):
    topics = new_topics(kafka={"output_format": "json"})
    event = Event(id="e1", title="地震 " + random.Random(0).randbytes(1_000_000).hex(), size=3, burst=0.1)
    outbox = Outbox(topics.kafka, "clusterer")
    outbox.send(Output(Channel.EVENTS, "e1", event))
    outbox.send(Output(Channel.EVENTS, "e2", Event(title="x" * 9_000_000)))
    outbox.flush()
    outbox.close()
    [record] = topics.records(Channel.EVENTS)
    assert (record.key, json.loads(record.value)["title"]) == (b"e1", event.title)
    assert topics.messages(Channel.EVENTS, Event) == [event]
    assert [letter.key for letter in topics.records("dead-letters")] == [b"e2"]


def test_topics_that_would_give_wrong_results_are_refused(new_topics):
    topics = new_topics()
    with open_admin(topics.kafka) as admin:
        with pytest.raises(KafkaSetupError, match="made for 1 shards"):
            ensure_topics(admin, Settings.model_validate(topics.values | {"detection": {"shards": 2}}))
        theirs = topics.kafka.model_copy(update={"prefix": f"{topics.kafka.prefix}-theirs"})
        admin.create_topics([full_name(theirs, "feeds")], wait_for_metadata=True)
        with pytest.raises(KafkaSetupError, match="LogAppendTime"):
            ensure_topics(admin, Settings(kafka=theirs))
        admin.create_partitions({full_name(topics.kafka, "feeds"): 3})
        feeds = [full_name(topics.kafka, "feeds")]
        wait_for(lambda: len(admin.describe_topics(feeds)[0]["partitions"]) == 3, "the new partition")
        with pytest.raises(KafkaSetupError, match="had 2 partitions and now has 3"):
            ensure_topics(admin, topics.settings)


def test_a_poll_that_meets_an_outage_does_not_end_the_service(new_topics):
    topics = new_topics()
    with as_mvbrt(topics) as runner:
        faults, poll = [KafkaConnectionError()], runner.member.consumer.poll

        def failing_once(timeout_ms):
            if faults:
                raise faults.pop()
            return poll(timeout_ms)

        runner.member.consumer.poll = failing_once
        wait_for(lambda: not faults, "the fault")
        send_ticks(topics, 1)
        wait_for(lambda: runner.ended.done() or totals(topics), "the output")
    assert totals(topics) == [1]
