"""Delete notices, and which posts they withdraw. Every stage, store and client asks this module.

A notice is reduced to a *mark*: a hash of its stream and of a post's id, an author or a wording. So remembering
a notice keeps nothing of what it withdraws. A post bears the marks of its id and its author and, if it is a
repost, those of the author and the wording that it passes on. It is withdrawn once any of them is known.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from rosewire_shared.kernels.recent_keys import Keys, RecentKeys
from rosewire_shared.messages.reposts import MOST_REPOST_DEPTH, REPOST
from rosewire_shared.records.values import known_ids
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.runtime.stage import Channel, Output
from rosewire_shared.settings.detection import DEFAULT_STREAM
from rosewire_shared.v1.feeds_pb2 import Deletion

REMEMBERED_MARKS = 2_000_000
NO_MARK = 0
# A wording is known by its start, as Twitter cuts a repost short. A shorter one than the least is anybody's.
_WORDING_CHARACTERS, _LEAST_WORDING_CHARACTERS = 80, 8
# A last line that is this short, such as a greeting, is no sign of a repost. Nor is one of hashtags alone.
_LEAST_UNCREDITED_BYTES = 24


@lru_cache(1024)
def _seeds(stream: str) -> tuple[int, int, int]:
    """Gives a stream's hash seeds for ids, authors and wordings, which keep all their marks apart."""
    name = (stream or DEFAULT_STREAM).encode()
    return xxh3_64_intdigest(name, 1), xxh3_64_intdigest(name, 2), xxh3_64_intdigest(name, 3)


def _author_mark(author: str, seed: int) -> int:
    return xxh3_64_intdigest(author.removeprefix("@").casefold().encode(), seed)


def mark_of(notice: Deletion) -> int:
    id_seed, author_seed, _ = _seeds(notice.stream)
    if notice.id:
        return xxh3_64_intdigest(notice.id.encode(), id_seed)
    return _author_mark(notice.author, author_seed) if notice.author else notice.wording


def id_mark(stream: str, post_id: str) -> int:
    """Gives the first of the marks on the post with this id."""
    return xxh3_64_intdigest(post_id.encode(), _seeds(stream)[0])


def key_of(notice: Deletion) -> str:
    """Gives the notice's key in the deletes topic, which keeps one record for each."""
    return json.dumps([notice.stream, notice.id] if notice.id else [notice.stream, "", mark_of(notice)])


def wording_mark(stream: str, text: str) -> int:
    """Gives the mark that reposts of this text bear, or NO_MARK."""
    start = " ".join(text[: 2 * _WORDING_CHARACTERS].split())[:_WORDING_CHARACTERS]
    is_telling = len(start.encode()) >= _LEAST_WORDING_CHARACTERS
    return xxh3_64_intdigest(start.encode(), _seeds(stream)[2]) if is_telling else NO_MARK


def marks_on(stream: str, post_id: str, text: str, author: str) -> list[int]:
    """Gives the marks that withdraw this post."""
    id_seed, author_seed, _ = _seeds(stream)
    marks = [xxh3_64_intdigest(name.encode(), id_seed) for name in known_ids(post_id)]
    if author:
        marks.append(_author_mark(author, author_seed))
    if "@" in text or "\n" in text:
        for repost in islice(REPOST.finditer(text), MOST_REPOST_DEPTH):
            if credited := repost[1] or repost[2]:
                marks.append(_author_mark(credited, author_seed))
            rest = text[repost.end() : repost.end() + 2 * _WORDING_CHARACTERS]
            if (credited or _is_quotation(rest)) and (wording := wording_mark(stream, rest)):
                marks.append(wording)
    return marks


def _is_quotation(line: str) -> bool:
    return len(line.encode()) >= _LEAST_UNCREDITED_BYTES and not all(word[0] == "#" for word in line.split())


class PostMarks(NamedTuple):
    """The marks on several posts, sorted, and the place of the post that bears each."""

    marks: Keys
    posts: NDArray[np.intp]

    @classmethod
    def of(cls, stream: str, ids: Iterable[str], texts: Iterable[str], authors: Iterable[str]) -> "PostMarks":
        each = [marks_on(stream, *post) for post in zip(ids, texts, authors, strict=True)]
        marks = np.array([mark for own in each for mark in own], np.uint64)
        order = marks.argsort()
        return cls(marks[order], np.repeat(np.arange(len(each)), list(map(len, each)))[order])


class Notices:
    """The latest notices, of any streams. Withdrawing a post adds the mark of its wording, for its reposts."""

    def __init__(self, capacity: int = REMEMBERED_MARKS) -> None:
        self._marks = RecentKeys(capacity)

    def __bool__(self) -> bool:
        return bool(self._marks)

    def add(self, marks: Iterable[int] | Keys) -> Keys:
        """Remembers the marks, and gives those that are new."""
        given = np.fromiter(marks, np.uint64)
        given = given[given != NO_MARK]
        fresh: Keys = given[self._marks.add(given)]
        return fresh

    def known(self, marks: Keys) -> Keys:
        return marks[self._marks.contains(marks)]

    def bearers(self, posts: PostMarks) -> NDArray[np.intp]:
        """Gives the places of the posts that bear a known mark, in order."""
        return np.unique(posts.posts[self._marks.contains(posts.marks)])

    def withdrawn(
        self, stream: str, ids: Sequence[str], texts: Sequence[str], authors: Sequence[str]
    ) -> list[int]:
        """Gives the places of the posts that are withdrawn, reposts of one another included."""
        if not self:
            return []
        marks = PostMarks.of(stream, ids, texts, authors)
        while True:
            places: list[int] = self.bearers(marks).tolist()
            if not len(self.add([wording_mark(stream, texts[place]) for place in places])):
                return places

    def state(self) -> State:
        return self._marks.state()

    def restore(self, state: State) -> None:
        self._marks.restore(state)


def wording_notices(stream: str, marks: Keys) -> Iterator[Output]:
    """Tells the stores and clients of wordings that a stage has found to be withdrawn."""
    for mark in marks.tolist():
        notice = Deletion(stream=stream, wording=mark)
        yield Output(Channel.DELETES, key_of(notice), notice)
