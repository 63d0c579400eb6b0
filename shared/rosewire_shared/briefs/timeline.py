"""Choosing and ordering the points of a story's timeline."""

from collections.abc import Iterable
from typing import NamedTuple

from rosewire_shared.v1.event_pb2 import Development


class Timeline(NamedTuple):
    points: list[Development]  # In order of time or, without times, of announcement.
    uncut: int  # How many points there were before the cut.


def timeline_of(developments: Iterable[Development], most_points: int) -> Timeline:
    """Makes a timeline from developments in order of announcement.

    A long one keeps its latest new numbers, in up to half of its room, and then its best-supported points.
    Deleted posts are left out. A text that several events announced is one point, with the best of their supports.
    """
    points: dict[str, Development] = {}
    for each in sorted(developments, key=lambda each: each.post.time.ToMilliseconds()):
        if text := each.post.text.strip():
            point = points.setdefault(text, Development(post=each.post, keywords=each.keywords))
            point.support = max(point.support, each.support)
    # A new toll is announced on its first voices, so its support says little of its worth.
    numbered = [
        text for text in reversed(points) if any(word[:1].isdigit() for word in points[text].keywords)
    ]
    ranked = [*numbered[: most_points // 2], *sorted(points, key=lambda text: -points[text].support)]
    kept = set(list(dict.fromkeys(ranked))[:most_points])
    return Timeline([point for text, point in points.items() if text in kept], len(points))
