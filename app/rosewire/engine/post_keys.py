"""Hashes by which a post is known again, after sorting, renaming or the end of a run. They hold nothing legible."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

import numpy as np

from rosewire.engine.steps import TakenPosts
from rosewire_shared.kernels.recent_keys import Keys
from rosewire_shared.messages.feed import MAX_NAME_CHARACTERS, Feed
from rosewire_shared.settings.detection import DEFAULT_STREAM
from rosewire_shared.text.characters import hash_texts

# What the readers add to an id that different posts share, and how much of the id that always leaves.
_SUFFIXES = re.compile(r"(?<=.)(#[0-9a-f]{12})+\Z", re.DOTALL)
_KEPT_CHARACTERS = MAX_NAME_CHARACTERS - 13
# Odd factors, so that two fields cannot stand in for each other.
_STREAM, _AUTHOR, _TIME, _ID = map(np.uint64, (3, 5, 0x9E3779B97F4A7C15, 7))


class PostKeys(NamedTuple):
    ids: list[str]
    streams: list[str]  # Empty if all the posts are in the default stream.
    wordings: Keys  # Of the text, or of the identity for a post that has one.
    circumstances: Keys  # Of the time and the author. It is 0 just for the posts that have an identity.

    @classmethod
    def of(cls, feed: Feed) -> Self:
        wordings, times = hash_texts(feed.texts), np.array(feed.times_ms, np.int64).view(np.uint64)
        circumstances = (_AUTHOR * hash_texts(feed.authors) + _TIME * times) << np.uint64(1) | np.uint64(1)
        if any(feed.identities):
            has_identity = np.array(list(map(bool, feed.identities)))
            wordings[has_identity] = ~hash_texts(feed.identities)[has_identity]
            circumstances[has_identity] = 0
        return cls(feed.ids, feed.streams if any(feed.streams) else [], wordings, circumstances)

    @classmethod
    def stored_in(cls, step: TakenPosts) -> Self:
        wordings, circumstances = (
            np.frombuffer(keys, np.uint64) for keys in (step.wordings, step.circumstances)
        )
        return cls(step.ids, step.streams, wordings, circumstances)

    def taken(self, first: int) -> TakenPosts:
        return TakenPosts(
            first, self.ids, self.streams, self.wordings.tobytes(), self.circumstances.tobytes()
        )

    def contents(self) -> Keys:
        """These are equal for posts that differ only in their ids."""
        return self._stream_keys() + self.wordings + self.circumstances

    def exact(self) -> Keys:
        """These are equal for posts that were given alike in every way, and for the versions of one post."""
        return self.contents() + self._id_keys(given_ids(self.ids))

    def repeating(self) -> Keys:
        """These are equal for posts that count once."""
        return self._stream_keys() + self.sharing()

    def sharing(self) -> Keys:
        """These are equal for posts that may share an id, as they are one post in several streams."""
        return self.wordings + self._id_keys(self.ids)

    def names(self) -> Keys:
        """These are equal for posts that were given one id."""
        return hash_texts(given_ids(self.ids))

    def _id_keys(self, ids: list[str]) -> Keys:
        keys: Keys = _ID * hash_texts(ids) * (self.circumstances != 0)
        return keys

    def _stream_keys(self) -> Keys:
        keys: Keys = _STREAM * hash_texts([name or DEFAULT_STREAM for name in self.streams or [""]])
        return keys


def joined_keys(steps: Iterable[TakenPosts], *kinds: Callable[[PostKeys], Keys]) -> list[Keys]:
    """Gives an array for each kind of key, over all the posts of some steps."""
    parts = [[kind(posts) for kind in kinds] for posts in map(PostKeys.stored_in, steps)]
    return list(map(np.concatenate, zip([np.zeros(0, np.uint64)] * len(kinds), *parts, strict=True)))


def given_ids(ids: list[str]) -> list[str]:
    """Gives the ids as they were before any renaming."""
    if "#" not in "".join(ids) and max(map(len, ids), default=0) <= _KEPT_CHARACTERS:
        return ids
    return [_SUFFIXES.sub("", each)[:_KEPT_CHARACTERS] for each in ids]


def places_among(keys: Keys, wanted: Keys) -> np.ndarray:
    """Gives the first place in `keys` of each wanted one, or -1."""
    distinct, firsts = np.unique(keys, return_index=True)
    if not len(distinct):
        return np.full(len(wanted), -1)
    nearest = np.minimum(distinct.searchsorted(wanted), len(distinct) - 1)
    return np.where(distinct[nearest] == wanted, firsts[nearest], -1)
