"""Knows the posts of an earlier run when they come again."""

from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property

import numpy as np

from rosewire.engine.journal import Journal
from rosewire.engine.post_keys import PostKeys, joined_keys
from rosewire.engine.steps import TakenPosts
from rosewire_shared.durations import milliseconds
from rosewire_shared.kernels.recent_keys import Keys, among
from rosewire_shared.messages.feed import NO_TIME, Feed
from rosewire_shared.records.columns import take
from rosewire_shared.records.values import distinct_id, known_ids
from rosewire_shared.settings.detection import DEFAULT_STREAM


class EarlierPosts:
    """Holds 32 bytes for each post in a journal, and the posts' ids too if new posts come without any."""

    def __init__(self, journal: Journal, next_row: int, times_ms: dict[str, int], tick: timedelta) -> None:
        """`times_ms` has the time that each stream had reached."""
        self._open_from_ms = {
            name: time_ms - time_ms % milliseconds(tick) for name, time_ms in times_ms.items()
        }
        self._journal = journal.copy()
        # How many posts `without_repeats` has left out, how many were new, and how many of those missed their ticks.
        self.repeats = self.new = self.late = 0
        kinds = PostKeys.exact, PostKeys.repeating, PostKeys.sharing, PostKeys.names
        keys = joined_keys(journal.steps_of(TakenPosts), *kinds)
        self._exact, self._repeating, self._sharing, self._names = map(np.sort, keys)
        self._free_number = next_row
        self._shift = (
            0  # From a row's number in all the input to its post's, as rows that come again take none.
        )

    @cached_property
    def _by_content(self) -> tuple[Keys, np.ndarray]:
        steps = list(self._journal.steps_of(TakenPosts))
        contents, firsts = np.unique(joined_keys(steps, PostKeys.contents)[0], return_index=True)
        return contents, np.array([each for step in steps for each in step.ids], object)[firsts]

    def name_posts(self, feed: Feed, numbers: Sequence[int]) -> None:
        """Numbers the posts that have no id. One with an earlier post's text, time and author gets that one's."""
        (contents, ids), own = self._by_content, PostKeys.of(feed).contents()
        known = np.flatnonzero(among(contents, own) & _is_timed(feed))
        earlier_ids = dict(zip(known.tolist(), ids[contents.searchsorted(own[known])], strict=True))
        for place, number in enumerate(numbers):
            if feed.ids[place]:
                continue
            post_id = feed.ids[place] = earlier_ids.get(place) or str(self.number_for(number))
            if post_id.isdecimal() and int(post_id) <= number:
                self._shift = int(post_id) - number
                self._free_number = max(self._free_number, int(post_id) + 1)

    def number_for(self, row: int) -> int:
        return max(row + self._shift, self._free_number)

    def without_repeats(self, feed: Feed) -> Feed:
        """Leaves out the dated posts that came before, and renames each new post that has an earlier one's id.

        lda would drop them too, but only after their old dates had been taken as evidence of the stream's time.
        """
        if not len(feed):
            return feed
        posts = PostKeys.of(feed)
        is_known = among(self._exact, posts.exact())
        is_new = ~is_known & ~among(self._repeating, posts.repeating())
        self.new += int(is_new.sum())
        self.late += int((is_new & self._is_late(feed)).sum())
        is_namesake = among(self._names, posts.names()) & ~among(self._sharing, posts.sharing())
        for place in np.flatnonzero(is_namesake & is_new & (posts.circumstances != 0)).tolist():
            fields = (
                known_ids(feed.ids[place])[-1],
                feed.texts[place],
                feed.times_ms[place],
                feed.authors[place],
            )
            feed.ids[place] = distinct_id(*fields)
        kept = take(feed, np.flatnonzero(~(is_known & _is_timed(feed))).tolist())
        kept.deletions = feed.deletions
        self.repeats += len(feed) - len(kept)
        return kept

    def _is_late(self, feed: Feed) -> np.ndarray:
        open_from_ms = [self._open_from_ms.get(stream or DEFAULT_STREAM, 0) for stream in feed.streams]
        is_late: np.ndarray = _is_timed(feed) & np.less(feed.times_ms, open_from_ms)
        return is_late


def _is_timed(feed: Feed) -> np.ndarray:
    is_timed: np.ndarray = np.array(feed.times_ms, np.int64) != NO_TIME
    return is_timed
