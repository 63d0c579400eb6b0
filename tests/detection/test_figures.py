"""An event's figures, from posts to its messages."""

from dataclasses import replace

from dispatches import ELECTION, QUAKE, ROBBERY, TRIAL, told
from rosewire.engine.pipeline import Pipeline
from rosewire.readers import to_feed
from rosewire_shared.runtime.snapshot import StoredKind
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import Event, Figure
from streaming import TICK
from synthetic import in_time_order

SETTINGS = DetectionSettings(tick=TICK)
STORED = StoredKind("pipeline")
UPDATE = "The death toll rises to 31, says Zvolenskaya."


def quake():
    """Posts that say 12 are dead, and from the third hour on that 31 are."""
    openings, details = QUAKE
    later = openings, [detail.replace("12 people", "31 people") for detail in details]
    return in_time_order(told(QUAKE, "Istanbul", "early"), told(later, "Istanbul", "late", start_minutes=120))


def events_after(pipeline, posts, flush=True):
    """Gives each event's last message."""
    return {each.id: each for each in pipeline.feed(to_feed(posts), flush) if isinstance(each, Event)}


def dead(event):
    return next((figure for figure in event.figures if figure.kind == Figure.DEAD), None)


def test_a_quake_has_its_figures_and_an_election_none():
    posts = in_time_order(quake(), told(ELECTION, "Oslo", "vote"))
    events = {event.place.name: event for event in events_after(Pipeline(SETTINGS), posts).values()}
    toll, magnitude = events["Istanbul"].figures
    assert (toll.kind, toll.value, [each.value for each in toll.earlier]) == (Figure.DEAD, 31, [12])
    assert toll.post.id == next(post.id for post in posts if "31 people" in post.text)
    assert toll.sources > 1
    assert (magnitude.kind, magnitude.value) == (Figure.MAGNITUDE, 6.8)
    assert not events["Oslo"].figures


def test_a_value_goes_with_the_only_post_that_gave_it():
    posts, pipeline = told(QUAKE, "Istanbul", "quake"), Pipeline(SETTINGS)
    openings, details = QUAKE
    *later, last = told((openings, details[2:]), "Istanbul", "later", 10, start_minutes=720, minutes=30)
    [before] = events_after(pipeline, [*posts, *later, replace(last, text=f"{UPDATE} {last.text}")]).values()
    assert (dead(before).value, dead(before).post.id) == (31, last.id)
    [after] = events_after(pipeline, [{"delete": last.id}], flush=False).values()
    assert (dead(after).value, len(dead(after).earlier)) == (12, 0)
    assert b"Zvolenskaya" not in STORED.pack(pipeline.state())


def test_figures_are_the_same_after_a_restart():
    posts, unbroken, restarted = quake(), Pipeline(SETTINGS), Pipeline(SETTINGS)
    [before] = events_after(unbroken, posts[:40], flush=False).values()
    restarted.restore(STORED.unpack(STORED.pack(unbroken.state())))
    rest = [{"delete": dead(before).post.id}, *posts[40:]]
    [after] = events_after(restarted, rest).values()
    assert [after] == list(events_after(unbroken, rest).values())
    assert (dead(before).value, dead(after).value) == (12, 31)


def test_a_lead_has_the_figures_of_its_storys_other_event():
    openings, details = TRIAL
    trial = openings, [*details, "the court heard that 2 people were killed"]
    posts = in_time_order(
        told(ROBBERY, "Antwerp", "crime", 120), told(trial, "Antwerp", "trial", start_minutes=3 * 24 * 60)
    )
    events = events_after(Pipeline(SETTINGS), posts)
    [other] = [event for event in events.values() if event.story != event.id and dead(event)]
    toll = dead(events[other.story])
    assert (toll.value, toll.post) == (2, dead(other).post)
