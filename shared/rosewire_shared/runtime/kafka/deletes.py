"""Follows the deletes topic for readers of the output topics, which keep a post's text after its notice."""

import logging
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from rosewire_shared.durations import DAY_MS
from rosewire_shared.messages.notices import NO_MARK, REMEMBERED_MARKS, Notices, mark_of
from rosewire_shared.messages.quotations import quoted_posts, scrub
from rosewire_shared.records.options import BadRecordError
from rosewire_shared.runtime.kafka.log_reader import LogReader
from rosewire_shared.runtime.kafka.records import Record, decode
from rosewire_shared.runtime.kafka.topics import DELETES
from rosewire_shared.settings.kafka import KafkaSettings
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts
from rosewire_shared.v1.feeds_pb2 import Deletion

Quoting = Event | Development | EventPosts

# A follower reads back at most this many notices, at eight bytes each. It holds up to twice as many as it goes on.
MOST_NOTICES = 20_000_000
# The stages honour a notice once it reaches them, so a record seldom holds text that was withdrawn this long before.
# In case they lagged for longer, a follower also reads back as many notices as they remember.
_LONGEST_LAG_MS = DAY_MS
_OFFSETS_AT_ONCE = 100_000
_log = logging.getLogger(__name__)


def latest_marks(reader: LogReader) -> Iterator[int]:
    """Yields the marks of as many of the latest notices as a stage remembers."""
    numbers = reader.partitions(DELETES)
    for number in numbers:
        if offsets := reader.bounds(DELETES, number)[-(REMEMBERED_MARKS // len(numbers)) :]:
            yield from map(_mark_in, reader.read(DELETES, number, offsets))


def _mark_in(record: Record) -> int:
    try:
        return mark_of(decode(record, Deletion, any_layout=True))
    except BadRecordError:  # The gateway makes a dead letter of it.
        return NO_MARK


@dataclass
class _ReadOffsets:
    """The offsets of one partition that have been read. They hold every notice that was written since `since_ms`."""

    start: int
    stop: int
    since_ms: float = math.inf

    def lacks(self, since_ms: int, least_offsets: int) -> bool:
        is_whole = self.since_ms == -math.inf
        return self.since_ms > since_ms or (self.stop - self.start < least_offsets and not is_whole)


class DeletesFollower:
    """Knows the delete notices back to the oldest record that it has scrubbed. It serves one thread at a time."""

    def __init__(self, kafka: KafkaSettings) -> None:
        self._reader = LogReader(kafka)
        self._caught_up_at = -math.inf
        self._has_warned = False
        self._begin()

    def scrub(self, message: Quoting, written_ms: int, max_age_s: float = 0) -> None:
        """Takes out the posts that are withdrawn as of now, or of at most `max_age_s` ago.

        `written_ms` is the time of the message's record. If too many notices have come since, all its posts go.
        """
        if time.monotonic() - self._caught_up_at >= max_age_s:
            self._catch_up()
        if all(self._reach_back(number, written_ms - _LONGEST_LAG_MS) for number in self._stretches):
            scrub(message, self._notices)
            return
        if not self._has_warned:
            self._has_warned = True
            _log.warning(
                "there are too many delete notices to check the oldest records, so their posts are left out"
            )
        scrub(message, _notices_for_all_posts(message))

    def close(self) -> None:
        self._reader.close()

    def _begin(self) -> None:
        # With room for the wordings that withdrawn posts add, it never forgets by itself.
        self._notices = Notices(4 * MOST_NOTICES)
        self._count = 0
        self._stretches: dict[int, _ReadOffsets] = {}

    def _catch_up(self) -> None:
        ends = {
            number: self._reader.bounds(DELETES, number).stop for number in self._reader.partitions(DELETES)
        }
        unread = [ends.get(number, -1) - stretch.stop for number, stretch in self._stretches.items()]
        # A log that has become shorter has other notices at the offsets that were read.
        if self._count + sum(unread) > 2 * MOST_NOTICES or min(unread, default=0) < 0:
            self._begin()
        for number, end in ends.items():
            stretch = self._stretches.setdefault(number, _ReadOffsets(end, end))
            self._read(number, range(stretch.stop, end))
            stretch.stop = end
        self._caught_up_at = time.monotonic()

    def _reach_back(self, number: int, since_ms: int) -> bool:
        """Reads the partition's notices back to that time, and says whether it could read them all."""
        stretch = self._stretches[number]
        least_offsets = REMEMBERED_MARKS // len(self._stretches)
        while self._count < MOST_NOTICES and stretch.lacks(since_ms, least_offsets):
            first = self._reader.bounds(DELETES, number).start
            start = max(first, stretch.start - _OFFSETS_AT_ONCE)
            earliest_ms = self._read(number, range(start, stretch.start))
            stretch.start = start
            stretch.since_ms = -math.inf if start == first else min(earliest_ms, stretch.since_ms)
        return stretch.since_ms <= since_ms

    def _read(self, number: int, offsets: range) -> float:
        """Remembers the notices at these offsets, and gives the time of the first."""
        marks, first_ms = [], None
        for record in self._reader.read(DELETES, number, offsets) if offsets else ():
            first_ms = first_ms or record.timestamp
            marks.append(_mark_in(record))
        self._count += len(self._notices.add(marks))
        return first_ms or math.inf


def _notices_for_all_posts(message: Quoting) -> Notices:
    ids = [post.id for post in quoted_posts(message)]
    if isinstance(message, EventPosts):
        ids += [*message.posts.ids, *message.inherited.ids]
    notices = Notices()
    notices.add(mark_of(Deletion(id=post_id, stream=message.stream)) for post_id in ids)
    return notices
