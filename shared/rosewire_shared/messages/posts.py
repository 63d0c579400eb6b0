"""Analysed posts in columns: the form in which every stage after the tokenizer sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rosewire_shared.kernels.compiled import Array, offsets_of, run_positions, unpack
from rosewire_shared.kernels.recent_keys import Keys, among
from rosewire_shared.messages.notices import Notices, PostMarks, wording_mark
from rosewire_shared.messages.references import (
    has_references,
    linked_in,
    pad_references,
    parent_in,
    read_references,
    set_references,
    write_references,
)
from rosewire_shared.messages.rows import ROW, TOKEN, UNTIMED, WITHDRAWN
from rosewire_shared.runtime.snapshot import State, typed
from rosewire_shared.text.characters import hash_texts
from rosewire_shared.v1 import post_pb2


def text_column(values: Sequence[str]) -> Array:
    return np.fromiter(values, object, len(values))


def optional_column(values: Sequence[str]) -> Array | None:
    return text_column(values) if any(values) else None


def append_posts(whole: post_pb2.Posts, part: post_pb2.Posts) -> None:
    """Adds one message's posts to another's, and keeps the columns in line where either leaves one out."""
    rows, tokens = whole.rows + part.rows, whole.tokens + part.tokens
    pad_references(whole, like=part)
    whole.MergeFrom(part)
    pad_references(whole, like=whole)
    whole.rows, whole.tokens = rows, tokens


@dataclass(frozen=True)
class Posts:
    """Post i has the tokens from offsets[i] up to offsets[i + 1]."""

    ids: Array
    texts: Array
    authors: Array
    times_ms: Array
    rows: Array
    tokens: Array
    references: Array | None = None  # Packed as `messages.references` describes. None if no post has any.

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def offsets(self) -> Array:
        return offsets_of(self.rows["tokens"].astype(np.int64))

    def tokens_of(self, index: int) -> Array:
        return self.tokens[self.offsets[index] : self.offsets[index + 1]]

    @property
    def has_links(self) -> bool:
        """Whether any post has a url, refers to another post or has a link."""
        return self.references is not None and any(self.references)

    def parents(self) -> Array:
        """Gives `hash_texts` of the id that each post answers or else quotes, and 0 for a post that does neither."""
        hashes, places = np.zeros(len(self), np.uint64), self._referring()
        if parents := {place: parent for place, packed in places if (parent := parent_in(packed))}:
            hashes[list(parents)] = hash_texts(list(parents.values()))
        return hashes

    def linked(self) -> list[tuple[str, ...]]:
        """Gives, for each post, the ids that it answers, quotes and passes on, and then its links."""
        linked: list[tuple[str, ...]] = [()] * len(self)
        for place, packed in self._referring():
            linked[place] = linked_in(packed)
        return linked

    def _referring(self) -> list[tuple[int, str]]:
        """Gives the place and the references of each post that has more than a url."""
        return [(place, packed) for place, packed in enumerate(self._listed_references()) if "\n" in packed]

    def _listed_references(self) -> list[str]:
        """Gives each post's references, or an empty list if no post has any."""
        listed: list[str] = [] if self.references is None else self.references.tolist()
        return listed if any(listed) else []

    def take(self, indices: Array) -> Self:
        return type(self)(
            self.ids[indices],
            self.texts[indices],
            self.authors[indices],
            self.times_ms[indices],
            self.rows.take(indices),
            self.tokens.take(run_positions(self.offsets, indices)),
            None if self.references is None else self.references[indices],
        )

    def cut(self, start: int, stop: int) -> Self:
        """A view, which keeps all of these posts in memory."""
        columns = (self.ids, self.texts, self.authors, self.times_ms, self.rows)
        ids, texts, authors, times_ms, rows = (column[start:stop] for column in columns)
        tokens = self.tokens[self.offsets[start] : self.offsets[stop]]
        references = None if self.references is None else self.references[start:stop]
        return type(self)(ids, texts, authors, times_ms, rows, tokens, references)

    def time_order(self) -> Array:
        """Indices by time, with ties broken alike whatever the order of arrival."""
        return np.lexsort((self.rows["key"], self.times_ms))

    def withdraw(self, stream: str, notices: Notices, fresh: Keys | None = None) -> Keys:
        """Blanks, in place, the posts that the notices withdraw. Gives the wordings that this adds to the notices.

        A post keeps its hashed terms, so it counts as before. Given `fresh`, only those marks are looked for.
        """
        if not notices or (fresh is not None and not among(self._marks(stream).marks, fresh).any()):
            return np.zeros(0, np.uint64)
        places = notices.bearers(self._marks(stream))
        wordings = [wording_mark(stream, text) for text in self.texts[places]]
        self.texts[places] = self.authors[places] = ""
        if self.references is not None:
            self.references[places] = ""
        self.rows["flags"][places] |= WITHDRAWN
        return notices.add(wordings)

    def _marks(self, stream: str) -> PostMarks:
        """Worked out once, and only in a stream that has notices."""
        if "marks" not in vars(self):
            vars(self)["marks"] = PostMarks.of(stream, self.ids, self.texts, self.authors)
        marks: PostMarks = vars(self)["marks"]
        return marks

    def post(self, index: int, stream: str) -> post_pb2.Post:
        post = post_pb2.Post(
            id=self.ids[index], text=self.texts[index], author=self.authors[index], stream=stream
        )
        if not self.rows[index]["flags"] & UNTIMED:
            post.time.FromMilliseconds(int(self.times_ms[index]))
        if self.references is not None:
            set_references(post, self.references[index])
        return post

    def to_message(self) -> post_pb2.Posts:
        message = post_pb2.Posts(
            ids=self.ids.tolist(),
            texts=self.texts.tolist(),
            authors=self.authors.tolist(),
            times_ms=self.times_ms.tolist(),
            rows=self.rows.tobytes(),
            tokens=self.tokens.tobytes(),
        )
        write_references(message, self._listed_references())
        return message

    def state(self) -> State:
        texts = {name: getattr(self, name).tolist() for name in ("ids", "texts", "authors")}
        texts["references"] = self._listed_references()
        return texts | {"times_ms": self.times_ms, "rows": self.rows, "tokens": self.tokens}

    @classmethod
    def restored(cls, state: State) -> Self:
        ids, texts, authors = (text_column(state[name]) for name in ("ids", "texts", "authors"))
        times_ms = typed(state["times_ms"], np.int64)
        rows, tokens = typed(state["rows"], ROW), typed(state["tokens"], TOKEN)
        return cls(ids, texts, authors, times_ms, rows, tokens, optional_column(state["references"]))

    @classmethod
    def from_message(cls, message: post_pb2.Posts) -> Self:
        return cls(
            text_column(message.ids[:]),
            text_column(message.texts[:]),
            text_column(message.authors[:]),
            np.array(message.times_ms[:], np.int64),
            unpack(message.rows, ROW),
            unpack(message.tokens, TOKEN),
            text_column(read_references(message)) if has_references(message) else None,
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if not parts:
            return cls.from_message(post_pb2.Posts())
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([part.ids for part in parts]),
            np.concatenate([part.texts for part in parts]),
            np.concatenate([part.authors for part in parts]),
            np.concatenate([part.times_ms for part in parts]),
            # Joining bytes is many times quicker than concatenating record arrays.
            np.concatenate([part.rows.view(np.uint8) for part in parts]).view(ROW),
            np.concatenate([part.tokens.view(np.uint8) for part in parts]).view(TOKEN),
            _joined_references(parts),
        )


def _joined_references(parts: Sequence[Posts]) -> Array | None:
    if all(part.references is None for part in parts):
        return None
    return np.concatenate(
        [np.full(len(part), "", object) if part.references is None else part.references for part in parts]
    )
