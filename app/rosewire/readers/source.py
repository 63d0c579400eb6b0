"""Joins all of a command's input into one source of feeds."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from rosewire.errors import UserError
from rosewire.readers.editions import LatestEditions
from rosewire.readers.files import file_inputs
from rosewire.readers.finding import STANDARD_INPUT
from rosewire.readers.first_look import after_first_look
from rosewire.readers.frames import frame_reader
from rosewire.readers.inputs import PostInput, Skips
from rosewire.readers.intake import Intake, NoticeFile, number_posts
from rosewire.readers.live import paced
from rosewire.readers.objects import as_many, read_objects
from rosewire.readers.ordering import TimeSorter
from rosewire.readers.shared_ids import AllIds, RecentIds
from rosewire.readers.understanding import Understanding
from rosewire_shared.messages.feed import Feed
from rosewire_shared.records.aliases import Aliases
from rosewire_shared.records.options import ReadOptions
from rosewire_shared.records.read_batch import ReadBatch


class PostSource:
    """Gives posts as feeds. Entering it reads and sorts whatever is not live, so that faults show early.

    total: how many posts `feeds` will give, or None if they come as they arrive.
    timed_total: how many of those have a believable time.
    time_sample_ms: some thousands of those times, evenly spaced by rank and sorted; empty if unknown.
    is_live: whether the input is standard input, and so may fall silent.
    name_posts: gives ids to a feed's posts that have none, from their rows' numbers. Set it before entering.
    aliases: turns the feeds' aliases into notices. Set it to None if a later reader will.
    on_batch: sees each batch as it is read, once its posts have ids. Set it before entering.
    tell: is called once with a line on the columns and zone taken: after files are read, or at the first live post.
    """

    def __init__(
        self, inputs: Iterable[PostInput], options: ReadOptions, is_whole: bool, is_live: bool = False
    ) -> None:
        self.is_live = is_live
        self.name_posts: Callable[[Feed, Sequence[int]], None] = number_posts
        self.aliases: Aliases | None = Aliases()
        self.on_batch: Callable[[ReadBatch], None] = lambda _: None
        self.tell: Callable[[str], object] | None = None
        self.total: int | None = None
        self.timed_total = 0
        self.time_sample_ms = np.empty(0, np.int64)
        self._inputs = inputs
        self._is_whole = is_whole
        self._options = options
        self._skips = Skips()
        self._intake = Intake()
        self._is_part = False
        self._understanding = Understanding()
        self._cleanup = ExitStack()

    def join_longer_input(self, intake: Intake, aliases: Aliases) -> None:
        """Makes this one part of an input, whose other parts share its numbering and the names that notices use."""
        self._intake, self.aliases, self._is_part = intake, aliases, True

    @property
    def skipped(self) -> int:
        """How many records could not be taken, so far, or were replaced by an edit."""
        return self._skips.skipped

    @property
    def problems(self) -> list[str]:
        """Where the first few skipped records are, and what is wrong with each."""
        return self._skips.problems

    def __enter__(self) -> Self:
        if self._is_whole:
            with ExitStack() as cleanup:
                try:
                    self._read_whole(cleanup)
                except OSError as error:
                    raise UserError(
                        f"cannot set posts aside for sorting ({error}); TMPDIR names the folder used"
                    ) from None
                self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def feeds(self) -> Iterator[Feed]:
        """Yields the posts, some thousands at a time. Live input also gives an empty feed for each quiet second.

        Delete notices come as `Feed.deletions`: from live input as they arrive, from files before the first
        post. A feed can have them and no posts, and `len(feed)` does not count them.
        """
        is_needed = self._is_part or self.total is None or self._notices.withdraws_anything
        for feed in self._as_they_come() if self.total is None else self._in_order():
            if self.aliases and self._is_part:
                self.aliases.carry_over(feed)
            self._intake.spread(feed)
            if self.aliases:
                had_aliases = bool(feed.aliases)
                if is_needed:
                    self.aliases.resolve(feed)
                if had_aliases and not feed and not feed.deletions:
                    continue
            yield feed

    def _as_they_come(self) -> Iterator[Feed]:
        recent, arrivals = RecentIds(), (batch.feed for batch in self._arrivals())
        for feed in paced(arrivals) if self.is_live else arrivals:
            recent.distinguish(feed)
            yield feed

    def _in_order(self) -> Iterator[Feed]:
        yield from self._notices.feeds()
        for feed in map(self._editions.latest_of, self._sorter.feeds()):
            self._ids.distinguish(feed)
            self._editions.redirect(feed)
            yield feed

    def _arrivals(self) -> Iterator[ReadBatch]:
        for given in self._inputs:
            for batch in given.batches(self._options, self._skips):
                self._intake.numbered(batch, self.name_posts)
                self.on_batch(batch)
                self._understanding.note(given.name, batch)
                if batch.feed and not self._is_whole:
                    self._tell_once()
                yield batch
            if warning := self._understanding.end_input():
                self._skips.note(warning)

    def _tell_once(self, more: str = "") -> None:
        if self.tell and (sentence := self._understanding.sentence()):
            self.tell(sentence + more)
            self.tell = None

    def _read_whole(self, cleanup: ExitStack) -> None:
        self._sorter, self._ids = TimeSorter(), AllIds(cleanup)
        self._notices, self._editions = NoticeFile(cleanup), LatestEditions()
        cleanup.callback(self._sorter.close)
        for batch in self._arrivals():
            self._intake.note_streams(batch.feed)
            self._editions.note(batch)
            self._notices.take_from(batch.feed)
            self._ids.add(batch.feed)
            self._sorter.add(batch.feed)
        self._sorter.finish()
        self._ids.finish(map(self._editions.latest_of, self._sorter.feeds()))
        replaced, aliases = self._editions.replaced(self._sorter.feeds())
        self._notices.take_from(Feed(aliases=aliases))
        self._skips.skipped += replaced
        self.total = self._sorter.total - replaced
        self.timed_total = min(self._sorter.timed_total, self.total)
        self.time_sample_ms = self._sorter.time_sample()
        if self._sorter.has_odd_times and not self.timed_total:
            self._sort_by_odd_times(cleanup)
        untimed = self.total - self.timed_total if self.timed_total else 0
        self._tell_once(
            f" Posts with no usable time, kept beside the row before: {untimed:,}." if untimed else ""
        )

    def _sort_by_odd_times(self, cleanup: ExitStack) -> None:
        """Sorts again by the times as written, where none is believable, as in an archive from 1960."""
        self._skips.note(
            "no time is between 3 January 1970 and tomorrow, so the times only give the posts' order"
        )
        in_given_order, self._sorter = self._sorter.feeds(), TimeSorter(believes_all=True)
        cleanup.callback(self._sorter.close)
        for feed in in_given_order:
            self._sorter.add(feed)
        self._sorter.finish()


def open_posts(sources: Any, options: ReadOptions = ReadOptions()) -> PostSource:
    """Returns a source of posts, for use in a `with` statement.

    `sources` is a path or a list of them (files, folders, or "-" for standard input), a pandas or polars
    frame, or an iterable of posts: `Post`s, mappings or texts. In a list, a string is a text, so give paths
    there as `pathlib.Path`. Standard input and iterators come as they arrive; all else, in time order.
    """
    if isinstance(sources, str | os.PathLike):
        sources = [Path(sources)]
    sources = as_many(sources)
    if isinstance(sources, list | tuple) and sources and all(map(_is_path, sources)):
        paths = [Path(os.path.expanduser(source)) for source in sources]
        for path in paths:
            if path != STANDARD_INPUT and not os.path.exists(path):
                raise UserError(f"{path}: there is no such file or folder")
        is_live = STANDARD_INPUT in paths
        return PostSource(file_inputs(dict.fromkeys(paths)), options, not is_live, is_live)
    if read_frame := frame_reader(sources):
        return PostSource(
            [PostInput("the frame", partial(after_first_look, read_frame), "row")], options, is_whole=True
        )
    if not isinstance(sources, Iterable):
        raise UserError(f"posts come as a path, a data frame or an iterable, not as {type(sources).__name__}")
    is_whole = isinstance(sources, Sized)
    return PostSource(
        [PostInput("the posts", partial(read_objects, sources), "post", is_whole)], options, is_whole
    )


def _is_path(source: object) -> bool:
    return isinstance(source, os.PathLike) or (isinstance(source, str) and source == "-")
