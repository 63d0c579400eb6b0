"""Follows RSS and Atom feeds: each new item once, in the order of the items' times."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from datetime import timedelta

from rosewire.following.polling import Document, Poller
from rosewire.readers.live import until_closed
from rosewire_shared.durations import format_duration, milliseconds
from rosewire_shared.messages.feed import EARLIEST_TIME_MS, Feed
from rosewire_shared.records.columns import join, take
from rosewire_shared.records.options import ReadOptions, UnclearInputError
from rosewire_shared.records.reader import RecordReader
from rosewire_shared.records.statuses import PlatformStatus

# At about 150 bytes each. One that comes again after it is forgotten is left to the stages, which drop repeats.
_REMEMBERED_ITEMS = 500_000

_log = logging.getLogger(__name__)


def follow_rss(
    urls: list[str], every: timedelta, oldest: timedelta, options: ReadOptions = ReadOptions()
) -> Generator[Feed, None, None]:
    """Yields the feeds' new items, and an empty feed for each quiet second. Close it to stop polling.

    Items older than `oldest` are left out, with a warning. Each has an identity, by which the stages know those
    that an earlier run sent.
    """

    def feeds(stopped: threading.Event) -> Iterator[Feed]:
        items = _NewItems(oldest, options)
        with closing(Poller(urls, every.total_seconds(), stopped).documents()) as arrivals:
            for documents in arrivals:
                feed = join(map(items.take_from, documents))
                yield take(feed, sorted(range(len(feed)), key=feed.times_ms.__getitem__))

    return until_closed(feeds)


class _NewItems:
    def __init__(self, oldest: timedelta, options: ReadOptions) -> None:
        self._oldest, self._options = oldest, options
        self._seen: OrderedDict[str, None] = OrderedDict()

    def take_from(self, document: Document) -> Feed:
        now_ms, reader = int(time.time() * 1000), RecordReader(self._options)
        # A feed lists its latest item first, and undated ones keep their order.
        feed = join(_post_of(item, reader, now_ms) for item in reversed(document.items) if self._is_new(item))
        # A date ahead would make later items late. One in 1970 stands for none.
        feed.times_ms = [each if EARLIEST_TIME_MS <= each <= now_ms else now_ms for each in feed.times_ms]
        least_ms = now_ms - milliseconds(self._oldest)
        recent = [index for index, time_ms in enumerate(feed.times_ms) if time_ms >= least_ms]
        if old := len(feed) - len(recent):
            _log.warning(
                "Left out of %s, as older than %s: %d of its items. --oldest takes more",
                *(document.name, format_duration(self._oldest), old),
            )
        return take(feed, recent)

    def _is_new(self, item: PlatformStatus) -> bool:
        if item.identity in self._seen:
            self._seen.move_to_end(item.identity)
            return False
        if not item.text:  # It may yet be filled in.
            return False
        self._seen[item.identity] = None
        if len(self._seen) > _REMEMBERED_ITEMS:
            self._seen.popitem(last=False)
        return True


def _post_of(item: PlatformStatus, reader: RecordReader, now_ms: int) -> Feed:
    """Reads an item. One whose date cannot be read is not lost for that, but dated now."""
    with suppress(UnclearInputError):
        if feed := reader.read([item]).feed:
            return feed
    return reader.read([item._replace(time=now_ms)]).feed
