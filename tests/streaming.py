"""Running a detector over posts, and reading what it said."""

from collections import Counter, defaultdict
from dataclasses import asdict, is_dataclass
from importlib.resources import files

from rosewire import Detector, Event

SAMPLE = files("rosewire") / "sample" / "posts.jsonl"
TICK = "10m"


def news_from(posts, **settings):
    detector = Detector(tick=TICK, **settings)
    return detector.add(posts) + detector.flush()


def reports_in(news):
    return [item for item in news if isinstance(item, Event)]


def in_full(thing):
    """Every field as text, which the short repr of an event or a development is not."""
    if isinstance(thing, list | tuple):
        return " ".join(map(in_full, thing))
    return str(asdict(thing) if is_dataclass(thing) else thing)


def keywords_of(event):
    return {keyword.word.lower() for keyword in event.keywords}


def origins(detection):
    """For each event, how many of its posts came from each planted group."""
    counts = defaultdict(Counter)
    for post_id, event_id in detection.assignments.items():
        counts[event_id][post_id.rpartition("-")[0]] += 1
    return {event.id: counts[event.id] for event in detection}


def found(detection):
    """The planted group that each event is mostly made of, sorted."""
    return sorted(counts.most_common(1)[0][0] for counts in origins(detection).values())
