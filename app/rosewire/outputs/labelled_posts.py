"""Reads a run's input again, and gives each of its posts with the event that the run found for it."""

import logging
import pickle
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np

from rosewire.errors import UserError
from rosewire.outputs.input_columns import Cells, InputColumns
from rosewire.outputs.layout import read_table
from rosewire.readers import PostSource, ReadOptions
from rosewire.readers.finding import STANDARD_INPUT
from rosewire.results import Development, Event, to_development, to_event
from rosewire_gateway.errors import SetupError
from rosewire_gateway.queries.store import Store
from rosewire_gateway.store.schema import DATABASE_NAME
from rosewire_shared.messages.feed import NO_TIME, Feed
from rosewire_shared.messages.notices import Notices, mark_of, wording_mark
from rosewire_shared.messages.references import unpack
from rosewire_shared.records.columns import columns
from rosewire_shared.records.values import distinct_id
from rosewire_shared.settings.detection import DEFAULT_STREAM
from rosewire_shared.text.plain import plain_texts

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ABSENT = -1
_EVERY_MARK = 2**62
# A quoted post is compared with the input's by this much of its start.
_COMPARED_CHARACTERS = 200
_ADVICE = "Give the files and the reading options that `detect` had, in the same order"

_log = logging.getLogger(__name__)


class LabelledPost(NamedTuple):
    """A withdrawn post keeps only its id, its time and its event."""

    id: str
    time: datetime | None
    author: str
    text: str
    url: str
    is_withdrawn: bool
    event: str | None
    others: Sequence[str]  # Its cells in the input's other columns.


@contextmanager
def labelled_posts(
    folder: Path, files: Sequence[Path], wanted: Sequence[str], reading: ReadOptions
) -> Iterator[tuple[list[str], Iterator[LabelledPost]]]:
    """Gives the names of the input's other columns, and its posts in the order of its rows."""
    for path in files:
        if path != STANDARD_INPUT and not path.exists():
            raise UserError(f"{path}: there is no such file or folder")
    kept, notices = InputColumns(wanted), _notices_of_run(folder)
    # The names of all the columns, and all the notices, are known only at the end.
    with TemporaryFile(prefix="rosewire-") as spool:
        source = PostSource(kept.inputs(list(dict.fromkeys(files))), reading, is_whole=True)
        source.on_batch = lambda batch: pickle.dump((columns(batch.feed), kept.latest), spool)
        with source:
            kept.check()
            standing = _Index(key for feed in _noting(source.feeds(), notices) for key in _versions(feed))
            for feed in source.feeds() if notices else ():
                _withdrawn(feed, plain_texts(feed.texts), notices)  # This adds their wordings, for reposts.
        labeller = _Labeller(folder, list(kept.names), standing, notices)
        yield list(kept.names), (post for batch in _spooled(spool) for post in labeller.label(*batch))
        labeller.check(source.skipped)


def _notices_of_run(folder: Path) -> Notices:
    notices = Notices(_EVERY_MARK)
    try:
        with Store(folder / DATABASE_NAME) as store, store.reading() as reading:
            notices.add(
                int(mark, 16) for (mark,) in reading.db.execute("SELECT mark FROM notices").fetchall()
            )
    except SetupError as error:
        raise UserError(f"{error}, and only that says which posts were deleted") from None
    return notices


def _noting(feeds: Iterable[Feed], notices: Notices) -> Iterator[Feed]:
    for feed in feeds:
        notices.add(map(mark_of, feed.deletions))
        yield feed


def _versions(feed: Feed) -> Iterator[tuple[str, str, str]]:
    return zip(feed.streams, feed.ids, feed.texts, strict=True)


def _withdrawn(feed: Feed, texts: list[str], notices: Notices) -> set[int]:
    members: dict[str, list[int]] = {}
    for index, stream in enumerate(feed.streams) if notices else ():
        members.setdefault(stream, []).append(index)
    gone = set()
    for stream, indices in members.items():
        fields = ([column[index] for index in indices] for column in (feed.ids, texts, feed.authors))
        gone |= {indices[place] for place in notices.withdrawn(stream, *fields)}
    return gone


def _spooled(spool: IO[bytes]) -> Iterator[tuple[Feed, Cells]]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        fields, cells = pickle.load(spool)
        if feed := Feed(*fields):
            yield feed, cells


def _quoted_in(events: list[Event], developments: Iterable[Development]) -> set[tuple[str, str]]:
    """Gives the stream and id of each post whose text is in the results."""
    posts = [(each.stream, each.post) for each in developments] + [
        (event.stream, post)
        for event in events
        for post in (
            *event.posts,
            event.first_post,
            event.first_report,
            *(each.post for each in event.figures.values()),
        )
        if post
    ]
    return {(stream, post.id) for stream, post in posts if post.text}


class _Index:
    """Finds the places of keys by their hashes, in a tenth of the memory that a dictionary would take."""

    def __init__(self, keys: Iterable[object]) -> None:
        hashes = np.fromiter(map(hash, keys), np.int64)
        self._places = np.append(hashes.argsort(kind="stable"), _ABSENT)
        self._hashes = hashes[self._places[:-1]]

    def find(self, keys: Iterable[object]) -> list[int]:
        wanted = np.fromiter(map(hash, keys), np.int64)
        starts, ends = self._hashes.searchsorted(wanted), self._hashes.searchsorted(wanted, "right")
        places: list[int] = np.where(starts < ends, self._places[starts], _ABSENT).tolist()
        return places


class _Labeller:
    def __init__(self, folder: Path, names: list[str], standing: _Index, notices: Notices) -> None:
        """`standing` has each post's stream, id and text as the readers finally give them."""
        self._names, self._standing, self._notices = names, standing, notices
        events = list(read_table(folder, "events", to_event))
        self._typical = {(event.stream, post.id): post.text for event in events for post in event.posts}
        self._quoted = _quoted_in(events, read_table(folder, "developments", to_development))
        # Two streams may use one id. An assignment tells its stream only by its event, so chatter has None.
        known = {event.id: (event.id, event.stream) for event in events} | {None: (None, None)}
        self._events: list[str | None] = []

        def key(assignment: dict[str, str | None]) -> tuple[str | None, str | None]:
            event_id, stream = known[assignment["event"]]
            self._events.append(event_id)
            return stream, assignment["id"]

        self._assigned = _Index(read_table(folder, "assignments", key))
        self._found = self._unknown = self._alike = self._unlike = 0

    def label(self, feed: Feed, cells: Cells) -> Iterator[LabelledPost]:
        given_ids, are_standing = feed.ids, self._rename(feed)
        streams, texts = [stream or DEFAULT_STREAM for stream in feed.streams], plain_texts(feed.texts)
        gone = _withdrawn(feed, texts, self._notices)
        blank = [""] * len(feed)
        others = [self._without_quotes(cells.get(name, blank), streams) for name in self._names]
        rows = zip(self._places(streams, feed.ids, given_ids), zip(*others, blank, strict=True), strict=True)
        for index, (place, row) in enumerate(rows):
            self._unknown += are_standing[index] and place == _ABSENT
            if place == _ABSENT or not are_standing[index]:
                continue
            self._found += 1
            post_id, text, event = feed.ids[index], texts[index], self._events[place]
            time = None if (ms := feed.times_ms[index]) == NO_TIME else _EPOCH + timedelta(milliseconds=ms)
            if event and (quoted := self._typical.get((streams[index], post_id))):
                is_alike = quoted[:_COMPARED_CHARACTERS] == text[:_COMPARED_CHARACTERS]
                self._alike, self._unlike = self._alike + is_alike, self._unlike + (not is_alike)
            if index in gone:
                if (streams[index], post_id) in self._quoted:
                    raise UserError(
                        "the results quote a post that a notice in these files deletes; run `detect` on them first"
                    )
                yield LabelledPost(post_id, time, "", "", "", True, event, [""] * len(self._names))
            else:
                url = feed.references[index] and unpack(feed.references[index]).url
                yield LabelledPost(post_id, time, feed.authors[index], text, url, False, event, row[:-1])

    def _rename(self, feed: Feed) -> list[bool]:
        """Gives posts that shared an id their own. Says of each post whether no edit has replaced it."""
        places = self._standing.find(_versions(feed))
        if _ABSENT in places:
            posts = zip(
                places, zip(feed.ids, feed.texts, feed.times_ms, feed.authors, strict=True), strict=True
            )
            feed.ids = [distinct_id(*post) if place == _ABSENT else post[0] for place, post in posts]
            places = self._standing.find(_versions(feed))
        return [place != _ABSENT for place in places]

    def _places(self, streams: list[str], ids: list[str], given_ids: list[str]) -> list[int]:
        """Finds the posts' assignments. A run on standard input left the first post under an id as it was."""
        places = np.full(len(ids), _ABSENT)
        for names in (ids, given_ids) if ids != given_ids else (ids,):
            for owners in (streams, [None] * len(ids)):
                places = np.where(
                    places == _ABSENT, self._assigned.find(zip(owners, names, strict=True)), places
                )
        found: list[int] = places.tolist()
        return found

    def _without_quotes(self, cells: list[str], streams: list[str]) -> list[str]:
        """Blanks the cells that have a withdrawn post's wording, as a column of quoted posts may."""
        if not self._notices:
            return cells
        marks = list(map(wording_mark, streams, plain_texts(cells)))
        known = set(self._notices.known(np.array(marks, np.uint64)).tolist())
        return ["" if mark in known else each for each, mark in zip(cells, marks, strict=True)]

    def check(self, skipped: int) -> None:
        """Raises UserError if the input was not the run's. Row numbers alone would match those of any file."""
        if self._unlike > self._alike:
            raise UserError(f"these posts have the run's ids, but other texts. {_ADVICE}")
        if self._unknown > self._found:
            raise UserError(
                f"{self._unknown:,} of {self._unknown + self._found:,} posts are not in the run. {_ADVICE}"
            )
        if skipped:
            _log.warning("Left out of the posts, as `detect` skips them: %d", skipped)
        if self._unknown:
            _log.warning("Left out of the posts, as the run lacks them: %d", self._unknown)
