"""The steps of a run, from which its results, its database and its report can all be made again."""

import struct
from array import array
from collections.abc import Container, Iterator
from itertools import takewhile
from typing import IO, Any, NamedTuple, TypeVar, cast

import msgspec
import numpy as np
from google.protobuf.message import DecodeError

from rosewire.engine.steps import KINDS, InputEnd, Rows, Step, TakenPosts, frame_of, step_in
from rosewire.engine.withdrawal import Quoting, Withdrawal
from rosewire_shared.messages.notices import Notices, mark_of
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts
from rosewire_shared.v1.feeds_pb2 import Deletion

Kind = TypeVar("Kind", bound=Step)

# What reading a damaged journal may raise.
DAMAGE = (struct.error, IndexError, MemoryError, OverflowError, DecodeError, msgspec.DecodeError)
_LENGTH = struct.Struct("<Q")
_EVERY_MARK = 2**62
_BULKY_KINDS = (Rows, TakenPosts, EventPosts)


class _Spilt(NamedTuple):
    kind: type
    start: int
    length: int


class Journal:
    """Keeps steps as frames. It forgets an event's replaced updates, and whatever delete notices withdraw.

    Given a `spill` file, it keeps the posts there, since they may outgrow memory.
    """

    def __init__(self, spill: IO[bytes] | None = None, most_marks: int = _EVERY_MARK) -> None:
        self._spill, self._most_marks = spill, most_marks
        self._notices, self._fresh_marks = Notices(most_marks), array("Q")
        self._begin()

    def _begin(self) -> None:
        self.posts = 0
        self._frames: list[bytes | _Spilt] = []  # One that is empty has been replaced.
        self._updates: dict[
            str, tuple[int, set[str]]
        ] = {}  # Each event's latest: its place and former leads.
        self._withdrawal: Withdrawal | None = None
        self._indexed = 0
        self._is_scrubbed = True

    def add(self, step: Step) -> None:
        self._is_scrubbed = False
        if isinstance(step, Deletion):
            self._fresh_marks.append(mark_of(step))
            if len(self._fresh_marks) > self._most_marks // 2:
                self._withdraw()
        else:
            self._append(frame_of(step), step)

    def _append(self, frame: bytes, step: Step | None = None) -> None:
        if step is None and KINDS[frame[0]] in (Event, TakenPosts, InputEnd):
            step = step_in(frame)
        if isinstance(step, Event):
            place, former_leads = self._updates.pop(step.id, (None, set()))
            if place is not None and former_leads.issubset(step.former_leads):
                self._frames[place] = b""
            if step.status == Event.UPDATED:
                self._updates[step.id] = len(self._frames), set(step.former_leads)
        elif isinstance(step, TakenPosts):
            self.posts += len(step.ids)
        elif isinstance(step, InputEnd):
            self._updates.clear()  # What follows may be taken back, and so replaces nothing.
        self._frames.append(self._put(frame))

    def _put(self, frame: bytes) -> bytes | _Spilt:
        if self._spill is None or KINDS[frame[0]] not in _BULKY_KINDS:
            return frame
        return _Spilt(KINDS[frame[0]], self._spill.seek(0, 2), self._spill.write(frame))

    def _get(self, frame: bytes | _Spilt) -> bytes:
        if isinstance(frame, bytes):
            return frame
        assert self._spill
        self._spill.seek(frame.start)
        return self._spill.read(frame.length)

    def _standing(self, kinds: Container[type | None] = KINDS) -> Iterator[bytes]:
        self._withdraw()
        return (self._get(frame) for frame in self._frames if _kind_of(frame) in kinds)

    def steps(self) -> Iterator[Step]:
        """Yields a notice for each mark, and then the other steps in order."""
        yield from (Deletion(wording=mark) for mark in self._marks().tolist())
        yield from map(step_in, self._standing())

    def steps_of(self, *kinds: type[Kind]) -> Iterator[Kind]:
        return cast(Iterator[Kind], map(step_in, self._standing(kinds)))

    def _marks(self) -> np.ndarray:
        self._withdraw()
        return np.concatenate([np.zeros(0, np.uint64), *self._notices.state()["runs"]])

    def _withdraw(self) -> set[tuple[str, int]]:
        wordings: set[tuple[str, int]] = set()
        self._notices.add(self._fresh_marks)
        del self._fresh_marks[:]
        if self._notices and not self._is_scrubbed:
            self._withdrawal = self._withdrawal or Withdrawal(self._message_at, self._replace)
            self._withdrawal.index(range(self._indexed, len(self._frames)))
            self._indexed = len(self._frames)
            wordings = self._withdrawal.apply(self._notices)
        self._is_scrubbed = True
        return wordings

    def wording_notices(self) -> list[Deletion]:
        """Applies the latest notices, and gives one for the wording of each post that they take out."""
        return [Deletion(stream=stream, wording=mark) for stream, mark in sorted(self._withdraw())]

    def _message_at(self, place: int) -> Quoting | None:
        is_message = _kind_of(self._frames[place]) in (Event, EventPosts, Development)
        return cast(Quoting, step_in(self._get(self._frames[place]))) if is_message else None

    def _replace(self, place: int, message: Quoting) -> None:
        self._frames[place] = self._put(frame_of(message))

    def keep_latest(self, posts: int) -> None:
        """Forgets the oldest steps, up to some rows after which there are still at least this many posts."""
        frames, cut, left = list(self._standing()), 0, self.posts
        for place, frame in enumerate(frames):
            if _kind_of(frame) is Rows and posts <= left < self.posts:
                cut = place
            elif _kind_of(frame) is TakenPosts:
                left -= len(cast(TakenPosts, step_in(frame)).ids)
        self._begin()
        for frame in frames[cut:]:
            self._append(frame)

    def copy(self) -> "Journal":
        """Makes a journal of the steps so far, which later steps and notices do not change."""
        copy = Journal(self._spill, self._most_marks)
        copy._notices.add(self._marks())
        copy.posts, copy._frames, copy._updates = self.posts, list(self._frames), dict(self._updates)
        return copy

    def __getstate__(self) -> dict[str, Any]:
        self._withdraw()
        return vars(self) | {"_withdrawal": None, "_indexed": 0}

    def write(self, file: IO[bytes]) -> None:
        write_block(file, self._marks().tobytes())
        for frame in self._standing():
            write_block(file, frame)

    def read(self, file: IO[bytes], left_out: Container[type | None] = (), until: type | None = None) -> None:
        """Fills a new journal from what `write` wrote, up to the first step of the kind `until`."""
        blocks = read_blocks(file)
        self._notices.add(np.frombuffer(next(blocks, b""), np.uint64))
        for frame in takewhile(lambda frame: _kind_of(frame) is not until, blocks):
            if _kind_of(frame) not in left_out:
                self._append(frame)


def _kind_of(frame: bytes | _Spilt) -> type | None:
    return frame.kind if isinstance(frame, _Spilt) else KINDS[frame[0]] if frame else None


def write_block(file: IO[bytes], *pieces: bytes) -> None:
    file.writelines([_LENGTH.pack(sum(map(len, pieces))), *pieces])


def read_blocks(file: IO[bytes]) -> Iterator[bytes]:
    while length := file.read(_LENGTH.size):
        yield file.read(*_LENGTH.unpack(length))
