"""Choosing and ordering the points of a story's timeline."""

from collections.abc import Iterable
from typing import NamedTuple

from rosewire_shared.v1.event_pb2 import Development


class Timeline(NamedTuple):
    points: list[Development]  # In order of time or, without times, of announcement.
    uncut: int  # How many points there were before the cut.


def timeline_of(developments: Iterable[Development], most_points: int) -> Timeline:
    """Makes a timeline from developments in order of announcement. A long one keeps its best-supported points.

    Deleted posts are left out. A text that several events announced is one point, with the best of their supports.
    """
    points: dict[str, Development] = {}
    for each in sorted(developments, key=lambda each: each.post.time.ToMilliseconds()):
        if text := each.post.text.strip():
            point = points.setdefault(text, Development(post=each.post))
            point.support = max(point.support, each.support)
    kept = set(sorted(points, key=lambda text: -points[text].support)[:most_points])
    return Timeline([point for text, point in points.items() if text in kept], len(points))
