"""The alerts service as a real process, on the real broker, with a receiver on loopback."""

import signal
import threading
import time
from collections import Counter
from contextlib import closing

import pytest

from kafka_cluster import Cluster
from kafka_harness import PATIENCE_S, fetch, metric, wait_for
from rosewire_shared.runtime.kafka.progress import REFUSING_LEAD
from rosewire_shared.runtime.kafka.records import decode, encode, header
from rosewire_shared.runtime.kafka.topics import DELETES, full_name
from rosewire_shared.runtime.stage import Channel
from rosewire_shared.v1.event_pb2 import Development, Event
from rosewire_shared.v1.feeds_pb2 import Deletion
from webhook_receiver import SECRET, TOKEN, receiving, use_no_proxy


@pytest.fixture
def receiver(monkeypatch):
    use_no_proxy(monkeypatch)
    with receiving() as server:
        yield server


@pytest.fixture
def configure(receiver, tmp_path, monkeypatch):
    def write(rules):
        webhooks = "".join(
            f'[alerts.webhooks.{name}]\nurl = "{receiver.url}/{name}"\nsecret = "{SECRET}"\n'
            for name in ("desk", "other")
        )
        path = tmp_path / "rosewire.toml"
        path.write_text(
            f'[alerts]\nstory_wait = "500ms"\nfirst_pause = "20ms"\nmax_pause = "200ms"\n{webhooks}{rules}',
            "utf-8",
        )
        monkeypatch.setenv("ROSEWIRE_CONFIG", str(path))
        monkeypatch.setenv("BROKER_URL", receiver.url)  # Faust would prefer it to the settings.

    return write


def event(name, version=1, size=50, title="Earthquake in Hualien"):
    status = Event.NEW if version == 1 else Event.UPDATED
    return Event(id=name, stream="default", version=version, status=status, size=size, title=title)


def accepted(receiver, rule):
    bodies = [each.json for each in receiver.requests if each.status == 200 and each.json["rule"] == rule]
    return Counter((body.get("event") or body["development"])["id"] for body in bodies)


def wait_until_settled(cluster):
    cluster.wait_for(lambda: cluster.topics.status()["alerts"].lag == 0, "the lag to clear")


def wait_until_formed(cluster):
    cluster.wait_for(lambda: "alerts" in cluster.topics.status(), "a replica to join")
    cluster.wait_until_formed(["alerts"])


def test_neither_kill_9_nor_a_failing_receiver_loses_an_alert(new_topics, configure, receiver, tmp_path):
    topics = new_topics(kafka={"partitions": 2})
    configure(
        '[alerts.rules.big]\nwebhook = "desk"\nmin_size = 20\nlimit = 1000\n'
        '[alerts.rules.news]\nwebhook = "other"\non = "developments"\nkeywords = ["海啸"]\n'
    )
    names = [f"event-{number}" for number in range(40)]

    def send(version, size):
        for partition in (0, 1):
            topics.send(
                Channel.EVENTS, [event(name, version, size) for name in names[partition::2]], partition
            )

    hung, killed = threading.Event(), threading.Event()

    def hang_on_the_eleventh(request):
        if len(receiver.requests) <= 10:
            return 200, {}
        hung.set()
        killed.wait(PATIENCE_S)
        return None, {}

    with closing(Cluster(topics, tmp_path)) as cluster:
        receiver.answer = hang_on_the_eleventh
        first = cluster.start("alerts")
        send(1, size=5)
        send(2, size=25)
        send(3, size=30)
        cluster.wait_for(hung.is_set, "a request in flight")
        wait_until_formed(cluster)
        cluster.wait_for(lambda: first.records_read() == 120, "every record to be read")
        beat = metric(first.address, "rosewire_last_progress_timestamp_seconds")
        cluster.wait_for(
            lambda: metric(first.address, "rosewire_last_progress_timestamp_seconds") > beat, "a commit"
        )
        cluster.wait_for(
            lambda: metric(first.address, "rosewire_alerts_waiting") == 30, "the rest to be waiting"
        )
        cluster.kill(first)
        killed.set()

        # One webhook is down, through a rebalance, and the other rule is not held up.
        receiver.answer = lambda request: (200 if request.path.endswith("other") else 503, {})
        second = cluster.start("alerts")
        warning = Development(id="warning", event_id=names[0], post={"text": "日本发布海啸警报"})
        topics.send(Channel.DEVELOPMENTS, [warning, warning, Development(id="aside", post={"text": "海边"})])
        second.wait_for_log("an alert will be tried again")
        cluster.wait_for(lambda: accepted(receiver, "news"), "the other rule's alert")
        third = cluster.start("alerts")
        wait_until_formed(cluster)
        assert third.wait_for_log("partitions assigned")["partitions"]
        assert len(accepted(receiver, "big")) == 10
        assert topics.status()["alerts"].lag > 0

        receiver.answer = lambda request: (503 if len(receiver.requests) % 3 == 0 else 200, {})
        cluster.wait_for(lambda: len(accepted(receiver, "big")) > 15, "deliveries to resume")
        cluster.stop(second)
        send(4, size=90)
        wait_until_settled(cluster)
        assert fetch(third.address, "/health") == (200, "ok\n")

    assert accepted(receiver, "big") == Counter(names)
    assert accepted(receiver, "news") == {"warning": 1}
    # Whichever replica made them, the requests for one alert have one key and one body.
    assert len({(each.headers["Idempotency-Key"], each.body) for each in receiver.requests}) == 41
    assert {each.json["event"]["version"] for each in receiver.requests if "event" in each.json} == {"2"}
    assert topics.records("dead-letters") == []


def test_two_replicas_send_one_alert_for_each_story(new_topics, configure, receiver, tmp_path):
    topics = new_topics(kafka={"partitions": 2})
    configure('[alerts.rules.all]\nwebhook = "desk"\nlimit = 1000\n')

    def send(partition, name, lead, version=1):
        events = [event(f"{name}-{number}", version) for number in range(10)]
        for number, each in enumerate(events):
            each.story = f"{lead}-{number}"
        topics.send(Channel.EVENTS, events, partition)

    with closing(Cluster(topics, tmp_path)) as cluster:
        replicas = [cluster.start("alerts") for _ in range(2)]
        wait_until_formed(cluster)
        send(0, "match", "match")
        send(1, "goal", "match")
        wait_until_settled(cluster)
        assert all(replica.records_read() for replica in replicas)
        cluster.kill(replicas[0])
        send(0, "match", "final", version=2)
        send(1, "final", "final")
        wait_until_settled(cluster)
    assert sorted(each.json["story"] for each in receiver.requests) == [
        f"match-{number}" for number in range(10)
    ]


def test_a_post_deleted_before_or_while_its_alert_waits_is_not_sent(
    new_topics, configure, receiver, tmp_path
):
    topics = new_topics()
    configure('[alerts.rules.all]\nwebhook = "desk"\n')
    quoting = event("quake", title="Text of early")
    for name in ("early", "late", "kept"):
        quoting.posts.add(id=name, text=f"Text of {name}")
    topics.send(
        DELETES, [Deletion(id="early", stream="default"), Deletion(id="kept", stream="other")], key=b"any"
    )
    topics.send(Channel.EVENTS, [quoting])
    receiver.answer = lambda _: (503, {})
    with closing(Cluster(topics, tmp_path)) as cluster:
        cluster.start("alerts")
        cluster.wait_for(lambda: receiver.requests, "a first attempt")
        topics.send(DELETES, [Deletion(id="late", stream="default")], key=b"another")
        attempts = len(receiver.requests)
        cluster.wait_for(lambda: len(receiver.requests) > attempts + 1, "an attempt begun after the notice")
        receiver.answer = lambda _: (200, {})
        cluster.wait_for(lambda: accepted(receiver, "all"), "the alert")
    first, last = (receiver.requests[index].json["event"] for index in (0, -1))
    assert (first["title"], [post["id"] for post in first["posts"]]) == ("Text of late", ["late", "kept"])
    assert (last["title"], [post["id"] for post in last["posts"]]) == ("Text of kept", ["kept"])


def test_a_withdrawn_post_sets_off_no_alert_and_is_in_no_dead_letter(
    new_topics, configure, receiver, tmp_path
):
    topics = new_topics()
    configure('[alerts.rules.words]\nwebhook = "desk"\nkeywords = ["confession"]\n')
    events = [event(name, title=f"Confession of {name}") for name in ("early", "late")]
    for each in events:
        each.posts.add(id="1", text=each.title, author=each.id)
    topics.send(DELETES, [Deletion(author="early")], key=b"any")
    topics.send(Channel.EVENTS, events)

    def refuse_after_a_notice(_):
        topics.send(DELETES, [Deletion(author="late")], key=b"another")
        return 410, {}

    receiver.answer = refuse_after_a_notice
    with closing(Cluster(topics, tmp_path)) as cluster:
        cluster.start("alerts")
        wait_until_formed(cluster)
        wait_until_settled(cluster)
    assert [each.json["event"]["id"] for each in receiver.requests] == ["late"]
    [letter] = topics.messages("dead-letters", Event)
    assert letter == event("late", title="")


def test_over_tls_and_sasl_it_reads_json_skips_old_news_and_buries_what_is_refused(
    new_topics, secured, configure, receiver, tmp_path
):
    topics = new_topics(kafka=secured, service={"log_level": "debug"})
    configure('[alerts.rules.quakes]\nwebhook = "desk"\nkeywords = ["earthquake"]\n')
    receiver.answer = lambda request: (410 if request.json["event"]["id"] == "refused" else 200, {})
    value, headers = encode(event("old"))
    yesterday_ms = int(time.time() - 86_400) * 1000
    topics.producer.send(full_name(topics.kafka, Channel.EVENTS), value, None, headers, 0, yesterday_ms).get()
    topics.send(Channel.EVENTS, [b"rubbish"])
    for each in (event("refused"), event("refused", 2), event("match", title="Cup final"), event("wanted")):
        value, headers = encode(each, as_json=True)
        topics.send(Channel.EVENTS, [value], headers=headers)

    with closing(Cluster(topics, tmp_path)) as cluster:
        replica = cluster.start("alerts")
        wait_until_formed(cluster)
        wait_until_settled(cluster)
        assert metric(replica.address, "rosewire_alerts_sent_total") == 1
        cluster.stop(replica)

    assert [each.json["event"]["id"] for each in receiver.requests] == ["refused", "wanted"]
    rubbish, refused = topics.records("dead-letters")
    assert (rubbish.value, decode(refused, Event).id) == (b"rubbish", "refused")
    assert header(refused, "rosewire-reason").endswith(b"quakes was not delivered: the webhook answered 410")
    written = (replica.folder / "log").read_text() + repr(refused)
    assert [each for each in (SECRET, TOKEN, secured["sasl_plain_password"]) if each in written] == []


def test_expired_input_is_counted_and_shown_and_alerts_go_on(new_topics, configure, receiver, tmp_path):
    topics = new_topics()
    configure('[alerts.rules.all]\nwebhook = "desk"\n')
    with closing(Cluster(topics, tmp_path)) as cluster:
        first = cluster.start("alerts")
        wait_until_formed(cluster)
        cluster.stop(first)
        topics.send(Channel.EVENTS, [event(f"lost-{number}") for number in range(3)])
        topics.expire(Channel.EVENTS)
        topics.send(Channel.EVENTS, [event("after")])

        second = cluster.start("alerts")
        assert second.wait_for_log("input was lost; carrying on")["count"] == 3
        wait_until_formed(cluster)
        wait_until_settled(cluster)
        status = topics.status()["alerts"]
        assert metric(second.address, "rosewire_lost_records_total") == 3
    assert (status.health, status.losses.count, status.losses.reason) == ("ok", 3, "records expired unread")
    assert accepted(receiver, "all") == {"after": 1}


def test_records_that_expire_under_a_running_replica_cost_no_restart(
    new_topics, configure, receiver, tmp_path
):
    topics = new_topics(service={"session_timeout": "60s"})
    configure('[alerts.rules.all]\nwebhook = "desk"\n')
    with closing(Cluster(topics, tmp_path)) as cluster:
        replica = cluster.start("alerts")
        wait_until_formed(cluster)
        replica.process.send_signal(signal.SIGSTOP)
        try:
            # A fetch that was under way can still bring the first, and no more.
            for number in range(5):
                topics.send(Channel.EVENTS, [event(f"lost-{number}")])
            topics.expire(Channel.EVENTS)
        finally:
            replica.process.send_signal(signal.SIGCONT)
        topics.send(Channel.EVENTS, [event("after")])
        cluster.wait_for(lambda: "after" in accepted(receiver, "all"), "the alert after the gap")
        wait_until_settled(cluster)
        assert topics.status()["alerts"].losses.count == 6 - len(accepted(receiver, "all"))


def test_with_tokens_it_is_not_ok_while_it_refuses_records_or_its_alerts_are_refused(
    new_topics, oauth, configure, receiver, tmp_path
):
    topics = new_topics(kafka=oauth)
    configure('[alerts.rules.quakes]\nwebhook = "desk"\nkeywords = ["earthquake"]\n')

    def health_after(values):
        topics.send(Channel.EVENTS, values)
        wait_until_settled(cluster)
        return topics.status()["alerts"]

    unmatched = [event("match", title="Cup final")] * 30
    with closing(Cluster(topics, tmp_path)) as cluster:
        cluster.start("alerts")
        wait_until_formed(cluster)
        assert health_after([b"rubbish"] * REFUSING_LEAD).health == "refusing"
        assert health_after(unmatched).health == "ok"
        receiver.answer = lambda _: (410, {})
        health_after([event(f"refused-{number}") for number in range(REFUSING_LEAD)])
        assert health_after(unmatched).reason.endswith("quakes was not delivered: the webhook answered 410")
        receiver.answer = lambda _: (200, {})
        health_after([event("wanted")])
        assert health_after(unmatched).health == "ok"


def test_a_development_has_its_events_headline_and_figures_as_they_then_stood(
    new_topics, configure, receiver, tmp_path
):
    def send_event(name, version, dead, title="Earthquake in Hualien"):
        sent = event(name, version, title=title)
        sent.posts.add(id=f"{name}-post", text=title)
        sent.keywords.add(word="quake", weight=1)
        sent.figures.add(kind="DEAD", value=dead, sources=3)
        topics.send(Channel.EVENTS, [sent], partition=1, key=name.encode())

    topics = new_topics(kafka={"partitions": 2})
    configure('[alerts.rules.news]\nwebhook = "desk"\non = "developments"\n')
    send_event("quake", 1, dead=2)
    send_event("quake", 2, dead=9)
    send_event("withdrawn", 1, dead=1, title="A secret")
    topics.send(Channel.EVENTS, [event("other")] * 100, partition=1, key=b"other")
    topics.send(DELETES, [Deletion(id="withdrawn-post", stream="default")], key=b"any")
    names = ("quake", "withdrawn", "unknown")
    *_, last = topics.send(Channel.DEVELOPMENTS, [Development(id=name, event_id=name) for name in names])
    wait_for(lambda: time.time() * 1000 > last.timestamp + 1, "the clock to move")
    send_event("quake", 3, dead=30)
    with closing(Cluster(topics, tmp_path)) as cluster:
        cluster.start("alerts")
        cluster.wait_for(lambda: len(receiver.requests) == len(names), "the alerts")
    assert [(each.json["headline"], each.json["figures"]) for each in receiver.requests] == [
        ("Earthquake in Hualien", {"dead": {"value": 9, "sources": 3}}),
        ("quake", {"dead": {"value": 1, "sources": 3}}),
        (None, {}),
    ]
