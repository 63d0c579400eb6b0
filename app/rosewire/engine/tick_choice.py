"""Chooses the tick for a file, from its rate."""

from datetime import timedelta

import numpy as np

from rosewire.readers import PostSource
from rosewire_shared.durations import HOUR_MS, milliseconds, parse_duration
from rosewire_shared.settings.detection import DetectionSettings

_ROUND_COUNTS = {"s": (1, 2, 5, 10, 30), "m": (1, 2, 5, 10, 30), "h": (1, 2, 3, 6)}
_ROUND_TICKS = [
    parse_duration(f"{count}{unit}") for unit, counts in _ROUND_COUNTS.items() for count in counts
]
# Longer ticks are quicker to run; shorter ones show more exactly when each event would have been announced.
_POSTS_PER_TICK = 2500
_FEWEST_TICKS = 20
# An event is announced up to a tick late. So a tick is longer than an hour only to keep a file of years to
# about this many ticks, each of which costs as much as some thirty posts.
_MOST_TICKS = 5000
# Topics must meet in several ticks before the horizon forgets them, or events are lost.
_TICKS_PER_HORIZON = 12


def with_tick_for(source: PostSource, settings: DetectionSettings) -> DetectionSettings:
    """Gives the settings a tick that suits the source's rate, unless they name one or the rate is not known."""
    times_ms = source.time_sample_ms
    if "tick" in settings.model_fields_set or len(times_ms) < 2:
        return settings
    return settings.model_copy(update={"tick": _tick_for(times_ms, source.timed_total, settings.horizon)})


def _tick_for(times_ms: np.ndarray, posts: int, horizon: timedelta) -> timedelta:
    # The median over the file, so that neither a stray date nor a thin tail stretches it.
    wanted = min(_POSTS_PER_TICK, posts / _FEWEST_TICKS)
    step = min(max(round(wanted * len(times_ms) / posts), 1), len(times_ms) - 1)
    typical_ms = np.median(times_ms[step:] - times_ms[:-step])
    first_ms, last_ms = np.percentile(times_ms, [1, 99])
    longest_ms = max(HOUR_MS, (last_ms - first_ms) / _MOST_TICKS if posts > _MOST_TICKS else 0)
    wanted_ms = max(min(typical_ms, longest_ms), 1)
    allowed = [tick for tick in _ROUND_TICKS if tick * _TICKS_PER_HORIZON <= horizon] or _ROUND_TICKS[:1]
    return min(allowed, key=lambda tick: abs(np.log(milliseconds(tick) / wanted_ms)))
