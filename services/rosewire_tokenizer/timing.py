"""Which tick a post belongs to. It depends only on the posts before it in its partition."""

from dataclasses import dataclass

import numpy as np

from rosewire_shared.compiled import Array
from rosewire_shared.durations import MINUTE_MS, SECOND_MS
from rosewire_shared.feed import EARLIEST_TIME_MS

# Clocks differ by this much in good faith; a post dated further ahead is not believed.
CLOCK_SKEW_MS = 5 * MINUTE_MS
UNTIMED_STEP_MS = SECOND_MS
UNTIMED_TICK_POSTS = 500
UNTIMED_TICK_MS = UNTIMED_TICK_POSTS * UNTIMED_STEP_MS


@dataclass
class Watermark:
    """How far one stream has come in one partition."""

    latest_ms: int = 0
    untimed_posts: int = 0

    def place(
        self, times_ms: Array, received_ms: int, tick_ms: int, untimed_tick_ms: int = UNTIMED_TICK_MS
    ) -> tuple[Array, Array, Array]:
        """Each post's time, its tick's end, and whether its time only counts posts.

        A late post keeps its time and joins the open tick. One with no believable time takes the latest seen.
        """
        believed = (times_ms >= EARLIEST_TIME_MS) & (times_ms <= received_ms + CLOCK_SKEW_MS)
        # One dated a little ahead must not close ticks that are still filling.
        advancing = np.where(believed, np.minimum(times_ms, received_ms), 0)
        latest = np.maximum.accumulate(np.maximum(advancing, self.latest_ms))
        self.latest_ms = int(latest[-1])
        times = np.where(believed, times_ms, latest)
        tick_ends = (latest // tick_ms + 1) * tick_ms

        untimed = latest == 0
        if count := np.count_nonzero(untimed):
            numbers = self.untimed_posts + np.arange(count)
            self.untimed_posts += int(count)
            times[untimed] = numbers * UNTIMED_STEP_MS
            tick_ends[untimed] = (times[untimed] // untimed_tick_ms + 1) * untimed_tick_ms
        return times, tick_ends, untimed
