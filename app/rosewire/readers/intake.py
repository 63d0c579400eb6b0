"""Numbers the posts that have no id, and copies delete notices into the streams that they are for."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from copy import copy
from tempfile import SpooledTemporaryFile
from typing import TypeVar

from google.protobuf.proto import parse_length_prefixed, serialize_length_prefixed

from rosewire.readers.limits import BLOCK_BYTES
from rosewire_shared.messages.feed import Feed
from rosewire_shared.records.notice_names import EVERY_STREAM
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.v1.aliases_pb2 import Alias, AliasBatch
from rosewire_shared.v1.feeds_pb2 import Deletion, PostBatch

# So many notices for every stream are kept, in live input, for streams that have yet to show.
_KEPT_NOTICES = 100_000

Note = TypeVar("Note", Deletion, Alias)


def number_posts(feed: Feed, numbers: Sequence[int]) -> None:
    feed.ids = [post_id or str(number) for number, post_id in zip(numbers, feed.ids, strict=True)]


class Intake:
    def __init__(self, first_number: int = 1, streams: Iterable[str] = ()) -> None:
        self.next_number = first_number
        self._streams = dict.fromkeys(streams)
        self._for_all: deque[Deletion] = deque(maxlen=_KEPT_NOTICES)

    def numbered(self, batch: ReadBatch, name: Callable[[Feed, Sequence[int]], None] = number_posts) -> Feed:
        """Returns the batch's feed, with an id for every post."""
        if not all(batch.feed.ids):
            name(batch.feed, batch.numbers(self.next_number))
        self.next_number += batch.rows
        return batch.feed

    def note_streams(self, feed: Feed) -> list[str]:
        """Remembers the streams of the feed's posts, and gives the new ones."""
        new = [stream for stream in dict.fromkeys(feed.streams) if stream not in self._streams]
        self._streams |= dict.fromkeys(new)
        return new

    def spread(self, feed: Feed) -> Feed:
        """Copies each notice that holds in every stream into all streams seen so far, or else the default one."""
        new = self.note_streams(feed)
        owed = _copies(self._for_all, new) if new else []
        self._for_all += (notice for notice in feed.deletions if notice.stream == EVERY_STREAM)
        streams = list(self._streams) or [""]
        feed.deletions, feed.aliases = owed + _copies(feed.deletions, streams), _copies(feed.aliases, streams)
        return feed


def _copies(notes: Iterable[Note], streams: list[str]) -> list[Note]:
    copies: list[Note] = []
    for note in notes:
        if note.stream != EVERY_STREAM:
            copies.append(note)
            continue
        for stream in streams:
            copies.append(copy(note))
            copies[-1].stream = stream
    return copies


class NoticeFile:
    """Sets aside the notices and aliases of input that is read whole, since they may outgrow memory."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.withdraws_anything = False
        self._notices, self._aliases = (
            cleanup.enter_context(SpooledTemporaryFile(BLOCK_BYTES))  # noqa: SIM115
            for _ in range(2)
        )

    def take_from(self, feed: Feed) -> None:
        self.withdraws_anything |= bool(feed.deletions) or not all(each.is_account for each in feed.aliases)
        if feed.deletions:
            serialize_length_prefixed(PostBatch(deletions=feed.deletions), self._notices)  # type: ignore[arg-type]
        if feed.aliases:
            serialize_length_prefixed(AliasBatch(aliases=feed.aliases), self._aliases)  # type: ignore[arg-type]
        feed.deletions, feed.aliases = [], []

    def feeds(self) -> Iterator[Feed]:
        """Yields all the notices and then the aliases, because `Aliases` remembers more notices than aliases."""
        self._notices.seek(0)
        self._aliases.seek(0)
        while notices := parse_length_prefixed(PostBatch, self._notices):  # type: ignore[arg-type]
            yield Feed(deletions=list(notices.deletions))
        while aliases := parse_length_prefixed(AliasBatch, self._aliases):  # type: ignore[arg-type]
            yield Feed(aliases=list(aliases.aliases))
