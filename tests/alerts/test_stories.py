"""One alert for a story, whatever the order of its records and whichever replica reads them."""

import asyncio
import time

import pytest

from alert_replicas import MemoryLog, replica, until
from rosewire_alerts import lobby
from rosewire_alerts.alert import idempotency_key
from rosewire_alerts.entries import Claim, Note, Succession, Withdrawal, decode_entry, encode_entry
from rosewire_alerts.stories import Stories
from rosewire_shared.durations import DAY_MS
from rosewire_shared.runtime.kafka.connection import KafkaSetupError
from rosewire_shared.runtime.kafka.records import TYPE_HEADER, Record
from rosewire_shared.settings.root import Settings
from rosewire_shared.v1.event_pb2 import Development, Event
from webhook_receiver import SECRET, receiving, use_no_proxy

HOUSTON = {"name": "Houston", "country": "US", "lat": 29.7633, "lon": -95.3633}
PARIS = {"name": "Paris", "country": "FR", "lat": 48.8534, "lon": 2.3488}


@pytest.fixture
def receiver(monkeypatch):
    use_no_proxy(monkeypatch)
    with receiving() as server:
        yield server


def event(name, story="", version=1, day=0, until_day=None, **fields):
    times = {"detect_time": {"seconds": day * 86_400}, "last_time": {"seconds": (until_day or day) * 86_400}}
    fields = {"status": "NEW" if version == 1 else "UPDATED", "size": 50} | times | fields
    return Event(id=name, story=story, version=version, **fields)


def settings_for(receiver, wait="50ms", **rule):
    webhooks = {"w": {"url": receiver.url, "secret": SECRET}}
    rules = {"r": {"webhook": "w", "limit": 1000} | rule}
    return Settings(alerts={"webhooks": webhooks, "rules": rules, "story_wait": wait, "first_pause": "10ms"})


def sent(receiver):
    bodies = [request.json for request in receiver.requests if request.status == 200]
    return [(body.get("event") or body["development"])["id"] for body in bodies]


def alerted(receiver, *ticks, log=None, **rule):
    """Reads each list of messages once the one before is settled, and gives the ids that alerted."""

    async def run():
        async with replica(settings_for(receiver, **rule), log or MemoryLog()) as one:
            for tick in ticks:
                await one.read(*tick)
                await one.settle()

    asyncio.run(run())
    return sent(receiver)


def test_a_match_is_one_alert_for_its_lead_unless_the_rule_is_on_events(receiver):
    match = (
        [event("card", "match"), event("match", place=PARIS)],
        [event(f"goal{n}", "match") for n in range(78)],
    )
    assert alerted(receiver, *match, wait="500ms") == ["match"]
    assert (receiver.requests[0].json["story"], receiver.requests[0].json["place"]) == ("match", PARIS)
    receiver.requests.clear()
    assert len(alerted(receiver, *match, on="events")) == 80
    assert {request.json["story"] for request in receiver.requests} == {"match"}


@pytest.mark.parametrize(
    "later",
    [
        pytest.param([[event("a", "b", 2), event("b")]], id="the lead changes"),
        pytest.param([[event("b"), event("c", "b"), event("a", "b", 2)]], id="its records are reordered"),
        pytest.param(
            [[event("b", size=1)], [event("a", "b", 2)], [event("b", version=2)]], id="it joins another"
        ),
        pytest.param([[event("a", version=2, status="MERGED", merged_into="b"), event("b")]], id="it merges"),
        pytest.param(
            [[event("b", former_leads=["a"])], [event("a", "", 2, status="ENDED"), event("c", "b")]],
            id="it ended",
        ),
        pytest.param([[event("a", "b", 2), event("b", "a"), event("c", "b")]], id="a loop"),
        pytest.param([[event("a", "unknown", 2), event("b", "unknown")]], id="a dangling chain"),
        pytest.param([[event("a", "b", 2), event("a")], [event("b")]], id="an old version comes again"),
    ],
)
def test_a_story_that_has_alerted_does_not_again(receiver, later):
    assert alerted(receiver, [event("a")], *later, [event("other")], min_size=20) == ["a", "other"]


def test_an_event_that_leaves_a_story_alerts_as_its_own(receiver):
    assert alerted(receiver, [event("a")], [event("b", "a")], [event("b", "b", 2)]) == ["a", "b"]


def test_a_story_alerts_again_only_after_a_silence(receiver):
    ticks = (
        [event("crime", day=100)],
        [event("crime", version=2, day=100, until_day=104), event("arrest", "crime", day=106)],
        [event("trial", "crime", day=465)],
        [event("verdict", "crime", day=467)],
    )
    assert alerted(receiver, *ticks) == ["crime", "trial"]


def test_an_alert_from_the_first_release_counts_for_its_story(receiver):
    log, key = MemoryLog(), idempotency_key("rosewire", "r", event("a"))
    headers = [(TYPE_HEADER, b"rosewire.v1.SettledAlert")]
    log.records.append(Record("state", 0, 0, int(time.time() * 1000), key.encode(), b"", headers))
    assert alerted(receiver, [event("a", "b", 9), event("b"), event("other")], log=log) == ["other"]


def test_replicas_that_read_a_story_at_the_same_moment_send_one_alert(receiver):
    async def run(log):
        settings = settings_for(receiver)
        async with replica(settings, log) as one, replica(settings, log) as other:
            await asyncio.gather(
                one.read(*(event(f"a{n}", f"s{n}") for n in range(10))),
                other.read(*(event(f"b{n}", f"s{n}") for n in range(10))),
            )
            await one.settle()
            await other.settle()

    asyncio.run(run(log := MemoryLog()))
    assert sorted(request.json["story"] for request in receiver.requests) == [f"s{n}" for n in range(10)]
    assert any(isinstance(decode_entry(record), Withdrawal) for record in log.records)


def test_after_a_crash_the_alert_that_was_in_flight_is_the_one_that_is_sent(receiver):
    async def run(log):
        async with replica(settings_for(receiver), log) as doomed:
            await doomed.read(event("goal", "match"))
            await until(lambda: receiver.requests)
            assert not doomed.is_settled()

    receiver.answer = lambda _: (503, {})
    asyncio.run(run(log := MemoryLog()))
    receiver.answer = lambda _: (200, {})
    assert alerted(receiver, [event("goal", "match"), event("match")], log=log) == ["goal"]
    assert len({request.headers["Idempotency-Key"] for request in receiver.requests}) == 1


def test_a_claim_that_no_alert_follows_lapses(receiver):
    log, lost = MemoryLog(), event("lost", size=1)
    claim = Claim(idempotency_key("rosewire", "r", lost))
    log.records.append(Record("state", 0, 0, int(time.time() * 1000), *encode_entry(claim)))
    assert alerted(receiver, [lost, event("b", "lost")], log=log, min_size=20) == []
    log.records[0] = log.records[0]._replace(timestamp=log.records[0].timestamp - DAY_MS)
    assert alerted(receiver, [event("b", "lost", 2)], log=log, min_size=20) == ["b"]


def test_a_change_of_lead_counts_although_its_partition_is_not_being_read(receiver):
    log = MemoryLog()
    assert alerted(receiver, [event("a")], log=log) == ["a"]
    log.unread.append(event("a", "b", 2))
    assert alerted(receiver, [event("b"), event("other")], log=log) == ["a", "other"]


def test_an_event_alerts_when_it_gets_its_place(receiver):
    ticks = [event("a"), event("b", place=PARIS)], [event("a", version=2, place=HOUSTON)]
    assert alerted(receiver, *ticks, places=["Texas"]) == ["a"]
    assert receiver.requests[0].json["event"]["version"] == "2"


def test_a_development_has_the_place_that_any_replica_knows_of_its_event(receiver, monkeypatch):
    async def run(log):
        settings = settings_for(receiver, on="developments", places=["Texas"])
        async with replica(settings, log) as one, replica(settings, log) as other:
            await one.read(event("late"), event("nowhere"), event("french", place=PARIS))
            names = ("late", "nowhere", "french", "unknown", "merged")
            await other.read(*(Development(id=f"in {name}", event_id=name) for name in names))
            await asyncio.sleep(0.3)
            await one.read(
                event("late", "lead", 2, place=HOUSTON), event("merged", status="MERGED", merged_into="late")
            )
            await other.settle()

    monkeypatch.setattr(lobby, "PLACE_WAIT_S", 1.5)
    asyncio.run(run(MemoryLog()))
    assert sorted(sent(receiver)) == ["in late", "in merged"]
    assert [(each.json["story"], each.json["place"]) for each in receiver.requests] == [("lead", HOUSTON)] * 2


def test_a_development_has_its_events_languages(receiver):
    developments = [Development(id=f"in {name}", event_id=name) for name in "ab"]
    events = [event("a", languages=["en", "zh"]), event("b", languages=["en"])]
    assert alerted(receiver, developments + events, on="developments", languages=["zh"]) == ["in a"]


def development(name, event_id, text, day=2, support=5):
    moment = {"seconds": day * 86_400}
    return Development(id=name, event_id=event_id, post={"text": text}, detect_time=moment, support=support)


@pytest.mark.parametrize(
    ("then", "expected"),
    [
        (None, []),
        ({}, ["toll", "aside", "rumour"]),
        ({"keywords": ["killed"], "min_size": 3}, ["toll"]),
    ],
)
def test_after_its_alert_a_story_sends_only_the_developments_that_its_rule_asks_for(receiver, then, expected):
    ticks = (
        [
            event("quake", day=1, title="Earthquake", place=HOUSTON),
            development("opening", "quake", "An earthquake has killed some", day=1),
            event("crash", day=1, title="Crash", place=HOUSTON),
        ],
        [
            event("aftershock", "quake", day=2),
            development("toll", "aftershock", "Nine were killed"),
            development("aside", "quake", "The school is shut"),
            development("rumour", "quake", "Hundreds killed", support=1),
            development("another story's", "crash", "Two killed"),
            development("toll", "aftershock", "Nine were killed"),
        ],
    )
    rule = {"keywords": ["earthquake"], "places": ["US"], "then": then}
    assert alerted(receiver, *ticks, **rule) == ["quake", *expected]


def test_a_story_is_followed_up_by_any_replica_and_after_a_restart(receiver):
    log = MemoryLog()
    assert alerted(receiver, [event("quake", day=1)], log=log, then={}) == ["quake"]
    later = [development("toll", "quake", "Nine killed")]
    assert alerted(receiver, later, log=log, then={}) == ["quake", "toll"]
    assert alerted(receiver, later, log=log, then={}) == ["quake", "toll"]


def test_growing_writes_no_notes_and_old_stories_are_forgotten():
    stories = Stories(silence_ms=3 * DAY_MS, memory_ms=10 * DAY_MS)
    for entry in stories.news_in(event("a", "b", former_leads=["old"]), 0):
        stories.add(entry, 0)
    grown = event("a", "b", 2, size=99, former_leads=["old"], last_time={"seconds": 60})
    assert (stories.news_in(grown, 1000), stories.lead_of("old")) == ([], "b")
    assert len(stories.news_in(grown, 2 * DAY_MS)) == 2
    for entry in stories.news_in(event("c", former_leads=["older"]), 11 * DAY_MS):
        stories.add(entry, 11 * DAY_MS)
    assert (stories.lead_of("old"), stories.lead_of("a"), stories.spell_of("b")) == ("old", "a", [])


def test_stored_entries_keep_their_layout_and_unknown_ones_are_refused():
    stored = {
        b'{"type":"claim","key":"k"}': Claim("k"),
        b'{"type":"withdrawal","key":"k"}': Withdrawal("k"),
        b'{"type":"succession","former":"a","event":"b"}': Succession("a", "b"),
        b'{"type":"note","id":"a","version":2,"story":"b","merged_into":"","detect_ms":3,"last_ms":4,'
        b'"place":{"lat":1.5},"languages":["en"]}': Note("a", 2, "b", "", 3, 4, {"lat": 1.5}, ("en",)),
    }
    record = Record("state", 0, 0, 0, None, b"", [(TYPE_HEADER, b"rosewire.v1.AlertsEntry")])
    assert [decode_entry(record._replace(value=value)) for value in stored] == list(stored.values())
    with pytest.raises(KafkaSetupError, match="did not write"):
        decode_entry(record._replace(value=b'{"type":"newer"}'))
