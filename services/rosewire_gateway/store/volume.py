"""An event's posts over time, in a bounded number of steps, whatever the order they come in."""

import sqlite3
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from rosewire_shared.durations import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS
from rosewire_shared.v1.gateway_pb2 import Timeline

SPARKLINE_STEPS = 64
# Each divides the next, so that counts can be coarsened exactly.
_STEPS_MS = (
    *(count * unit for unit in (SECOND_MS, MINUTE_MS) for count in (1, 5, 15, 30)),
    *(count * HOUR_MS for count in (1, 3, 6, 12)),
    *(DAY_MS << doublings for doublings in range(40)),
)


def fitting_step(first_ms: int, last_ms: int, most: int, least_ms: int = 0) -> int:
    """The shortest round step of which at most so many cover both times."""
    return next(step for step in _STEPS_MS if step >= least_ms and last_ms // step - first_ms // step < most)


@dataclass
class Volume:
    """counts[n] is the number of posts from n steps after 1970."""

    untimed: bool
    step_ms: int = 1
    counts: dict[int, int] = field(default_factory=dict)

    @classmethod
    def from_row(cls, untimed: int, step_ms: int, first: int, counts: bytes) -> Self:
        return cls(bool(untimed), step_ms, dict(enumerate(array("I", counts), first)))

    @classmethod
    def summed(cls, parts: list[Self]) -> Self:
        first_ms = min(min(part.counts) * part.step_ms for part in parts)
        last_ms = max(max(part.counts) * part.step_ms for part in parts)
        step_ms = fitting_step(first_ms, last_ms, SPARKLINE_STEPS, max(part.step_ms for part in parts))
        counts: dict[int, int] = {}
        for part in parts:
            for number, count in part.counts.items():
                coarse = number * part.step_ms // step_ms
                counts[coarse] = counts.get(coarse, 0) + count
        return cls(all(part.untimed for part in parts), step_ms, counts)

    def dense(self) -> list[int]:
        return [self.counts.get(number, 0) for number in range(min(self.counts), max(self.counts) + 1)]

    def to_timeline(self) -> Timeline:
        timeline = Timeline(counts=self.dense())
        if not self.untimed:
            timeline.start_time.FromMilliseconds(min(self.counts) * self.step_ms)
            timeline.step.FromMilliseconds(self.step_ms)
        return timeline


def add_volume(db: sqlite3.Connection, event: int, untimed: bool, times_ms: Sequence[int]) -> None:
    stored = db.execute("SELECT untimed, step_ms, first, counts FROM volumes WHERE event = ?", (event,))
    step_ms = fitting_step(min(times_ms), max(times_ms), SPARKLINE_STEPS)
    added = Volume(untimed, step_ms, Counter([time_ms // step_ms for time_ms in times_ms]))
    total = Volume.summed([added, *(Volume.from_row(*row) for row in stored)])
    db.execute(
        "REPLACE INTO volumes VALUES (?, ?, ?, ?, ?)",
        (event, total.untimed, total.step_ms, min(total.counts), array("I", total.dense()).tobytes()),
    )
