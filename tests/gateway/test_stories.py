import itertools
import random
from datetime import UTC, datetime, timedelta

import pytest
from grpc import StatusCode

from gateway_messages import START_MS, Log, development, event, ids, post, status_of
from rosewire_gateway.queries import events, stories
from rosewire_gateway.queries.store import Store
from rosewire_gateway.store.bulk import BulkWriter
from rosewire_gateway.store.writer import StoreWriter
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.event_pb2 import Event

DAY_S = 86_400


def told(name, version=1, second=0, **fields):
    return event(name, [post(name, "flood report", second)], version, **fields)


def members(client):
    return {story.id: set(ids(client.events(story=story.id))) for story in client.stories()}


def live_writer(path):
    return StoreWriter(path, DetectionSettings(), timedelta(days=1))


def stored_stories(path):
    with Store(path) as store, store.reading() as reading:
        listed = events.list_events(reading, api.ListEventsRequest(page_size=200)).events
        found = stories.list_stories(reading, api.ListStoriesRequest(page_size=200)).stories
    return {each.id: each.story for each in listed}, list(found)


def test_a_story_has_its_lead_totals_and_best_events(gateway):
    gateway.apply(
        told("lead", second=50, score=2, size=100),
        *(told(f"e{n}", second=20 * n, score=n / 2, size=10, story="lead") for n in range(6)),
        told("merged", second=-99, score=9, size=7, merged_into="e1"),
        told("untimed", second=None, score=5),
    )
    story, alone = gateway.client.stories()
    assert (story.id, story.lead.id, story.event_count, story.size, story.score) == (
        "lead",
        "lead",
        7,
        160,
        9.5,
    )
    assert ids(story.top_events) == ["lead", "e5", "e4", "e3", "e2"]
    assert [time.ToMilliseconds() - START_MS for time in (story.first_time, story.last_time)] == [0, 100_000]
    assert (alone.id, alone.HasField("first_time"), alone.HasField("last_time")) == ("untimed", False, False)
    assert gateway.client.story("e0") == gateway.client.story("merged") == story
    assert ids(gateway.client.events(story="merged"))[:3] == ["e5", "lead", "e4"]


def test_every_answer_names_the_present_lead(gateway):
    gateway.add("old", [post("1", "volcano erupts")], story="crime", status=Event.ENDED, embedding=[1])
    gateway.apply(told("crime", status=Event.ENDED), told("trial", former_leads=["crime"], embedding=[1]))
    client = gateway.client
    watch = client.watch(from_start=True, event_ids=["old"])
    next(watch)
    results = [
        *client.search("volcano"),
        *client.match("volcano"),
        *client.related("trial"),
        *next(watch).changes,
    ]
    shown = [client.event("old"), *(each.event for each in results)]
    assert [(each.id, each.story) for each in shown] == [("old", "trial")] * 5


def test_a_lead_that_is_missing_or_in_a_loop_gives_way_to_the_best_event(gateway):
    gateway.apply(told("a", score=1, story="lead"), told("b", score=2, story="lead"))
    assert members(gateway.client) == {"b": {"a", "b"}}
    gateway.apply(told("lead"))
    assert members(gateway.client) == {"lead": {"a", "b", "lead"}}
    gateway.apply(told("lead", 2, story="a"))
    assert members(gateway.client) == {"b": {"a", "b", "lead"}}
    gateway.apply(told("a", 2, score=1))
    assert members(gateway.client) == {"a": {"a", "b", "lead"}}
    gateway.apply(told("lead", 3))
    assert members(gateway.client) == {"a": {"a"}, "lead": {"b", "lead"}}


@pytest.mark.parametrize("times", [(None, None), ({"seconds": 1}, {"seconds": 2})])
def test_a_former_lead_follows_the_last_event_to_list_it_in_any_order(tmp_path, times):
    messages = [
        told("old", status=Event.ENDED),
        told("z", former_leads=["old"], update_time=times[0]),
        told("z", 2),
        told("a", former_leads=["old"], update_time=times[1]),
    ]
    for number, order in enumerate(itertools.permutations(messages)):
        with live_writer(path := tmp_path / f"{number}.db") as writer:
            for record in Log().records(*order):
                writer.apply([record])
        assert stored_stories(path)[0] == {"old": "a", "a": "a", "z": "z"}


def random_history(chance):
    """Gives versions of events that name each other at random, and the lead that each should end with."""
    names = [f"e{number:02}" for number in range(14)]
    messages, latest, claimants = [], {}, {}
    for step in range(45):
        name = chance.choice([each for each in names[:-1] if not latest.get(each, Event()).merged_into])
        fields = {"story": chance.choice([name, chance.choice(names)]), "update_time": {"seconds": step + 1}}
        if name != names[0] and chance.random() < 0.08:
            fields["merged_into"] = chance.choice(names[: names.index(name)])
        if chance.random() < 0.1:
            fields["former_leads"] = [former := chance.choice(names)]
            claimants[former] = name
        version = latest.get(name, Event()).version + 1
        latest[name] = told(name, version, step, score=chance.random(), size=step, **fields)
        messages.append(latest[name])

    def reached(name):
        way = []
        while name not in way:
            way.append(name)
            last = latest.get(name, Event())
            name = last.merged_into or claimants.get(name) or last.story or name
        return frozenset(way[way.index(name) :])

    standing = {name: reached(name) for name, last in latest.items() if not last.merged_into}
    leads = {}
    for name, ends in standing.items():
        own = [other for other in standing if standing[other] == ends]
        is_led = len(ends) == 1 and ends <= standing.keys()
        leads[name] = min(ends) if is_led else max(own, key=lambda other: latest[other].score)
    return messages, leads, latest


@pytest.mark.parametrize("seed", range(25))
def test_order_batching_and_repeats_change_no_story(tmp_path, seed):
    chance = random.Random(seed)
    messages, leads, latest = random_history(chance)
    with BulkWriter(tmp_path / "bulk.db", DetectionSettings()) as database:
        for message in messages:
            database.add(message)
    messages += chance.sample(messages, 10)
    chance.shuffle(messages)
    records = Log().records(*messages)
    with live_writer(tmp_path / "live.db") as writer:
        while records:
            size = chance.randint(1, 4)
            writer.apply(records[:size])
            del records[:size]
    found_leads, found = stored_stories(tmp_path / "live.db")
    assert (found_leads, found) == stored_stories(tmp_path / "bulk.db")
    assert found_leads == leads
    assert set(ids(found)) == set(leads.values())
    for story in found:
        own = [latest[name] for name in leads if leads[name] == story.id]
        assert (story.event_count, story.size) == (len(own), sum(each.size for each in own))
        assert story.score == pytest.approx(sum(each.score for each in own), abs=1e-4)
        assert story.first_time.seconds == min(each.first_time.seconds for each in own)
        assert story.last_time.seconds == max(each.last_time.seconds for each in own)


@pytest.mark.parametrize("growth", ["one lead", "each ends", "each is renamed", "each is renamed first"])
def test_the_work_of_a_new_event_does_not_grow_with_its_story(tmp_path, growth):
    def news(number):
        name, last = f"e{number}", f"e{number - 1}"
        if growth == "one lead":
            return [told(name, story="lead")]
        if growth == "each ends":
            return [told(name, former_leads=[last])]
        handover = [told(name, 2), told(last, 3, story=name)]
        return [told(name, story=last), *(handover[::-1] if growth.endswith("first") else handover)]

    log, steps, work = Log(), itertools.count(), []
    with live_writer(tmp_path / "rosewire.db") as writer:
        writer._db.set_progress_handler(lambda: next(steps) < 0, 10)
        for number in range(300):
            before = next(steps)
            for record in log.records(*news(number)):
                writer.apply([record])
            work.append(next(steps) - before)
    assert [each.event_count for each in stored_stories(tmp_path / "rosewire.db")[1]] in ([300], [301])
    assert sum(work[200:]) < 1.3 * sum(work[10:110])


def test_stories_are_ordered_and_paged_by_their_totals(gateway):
    gateway.apply(
        *(told(f"{n:03}", second=n, score=n % 7, size=n % 5) for n in range(120)),
        *(told(f"part{n}", second=500 - 999 * n, score=4, size=3, story="000") for n in range(2)),
    )
    for order, first, last in (("SCORE", "000", "007"), ("SIZE", "000", "005"), ("FIRST_TIME", "119", "000")):
        listed = ids(gateway.client.stories(order))
        assert (len(listed), listed[0], listed[-1]) == (120, first, last)
    assert ids(gateway.client.stories("LAST_TIME"))[:2] == ["000", "119"]


def test_a_story_is_filtered_by_its_totals_its_lead_and_any_events_status_or_language(gateway):
    gateway.apply(
        told("quake", size=6, score=2, category="DISASTER", place={"country": "CL"}, status=Event.ENDED),
        told(
            "aid",
            1,
            900,
            size=6,
            category="POLITICS",
            place={"country": "PE"},
            languages=["es"],
            story="quake",
        ),
        told("vote", size=9, category="POLITICS", languages=["en"], status=Event.ENDED),
    )

    def listed(**where):
        return ids(gateway.client.stories(**where))

    assert listed() == listed(statuses=["ENDED"]) == ["quake", "vote"]
    assert listed(min_size=10) == listed(countries="CL") == listed(story="aid") == ["quake"]
    assert listed(languages="es") == listed(statuses=["NEW"]) == ["quake"]
    assert listed(start_time=datetime.fromtimestamp(START_MS / 1000 + 800, UTC)) == ["quake"]
    assert (listed(categories="politics"), listed(countries="PE")) == (["vote"], [])


def test_a_watch_follows_a_story_through_a_change_of_lead(gateway):
    watch = gateway.client.watch(story="a")
    next(watch)
    said = post("p", "levee breaks")
    gateway.apply(told("a"), told("b", story="a"), told("other"), development("unknown", said))
    assert [change.event.id for change in next(watch).changes] == ["a", "b"]
    gateway.apply(told("b", 2), told("a", 2, story="b"), development("b", said), development("other", said))
    changes = next(watch).changes
    assert [change.event.story or change.development.event_id for change in changes] == ["b", "b", "b"]


def test_an_unknown_story_is_not_found(gateway):
    client = gateway.client
    assert status_of(lambda: client.story("a")) == StatusCode.NOT_FOUND
    assert status_of(lambda: list(client.events(story="a"))) == StatusCode.NOT_FOUND
    assert status_of(lambda: client.story("")) == StatusCode.INVALID_ARGUMENT


def test_a_story_keeps_the_events_that_outlast_others_and_goes_with_the_last(gateway):
    gateway.apply(
        told("gone", size=5, story="lead"), told("lead", size=1), told("kept", size=2, story="gone")
    )
    gateway.now_s += 20 * DAY_S
    gateway.apply(told("lead", 2, size=1), development("kept", post("p", "news")))
    gateway.now_s += 20 * DAY_S
    gateway.apply()
    assert members(gateway.client) == {"lead": {"lead", "kept"}}
    assert gateway.client.story("kept").size == 3
    gateway.now_s += 20 * DAY_S
    gateway.apply()
    with gateway.store.reading() as reading:
        assert reading.db.execute("SELECT * FROM stories").fetchall() == []
