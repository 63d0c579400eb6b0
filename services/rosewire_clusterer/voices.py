"""Counts an event's independent sources.

A post with a wording that the event has not had is a voice: that of the author whom it credits, or else its own.
So an author counts once, and reposts and copies count once, for their original.
"""

from itertools import islice

import numpy as np
from xxhash import xxh3_64_intdigest

from rosewire_clusterer.singles import Single, records_of, witnesses
from rosewire_shared.kernels.compiled import Array, kernel, scramble
from rosewire_shared.messages.reposts import layers_of
from rosewire_shared.messages.rows import HASHTAG, MENTION
from rosewire_shared.runtime.snapshot import State, typed

# The count is exact up to this many voices. Beyond, it is estimated from a sample, to within about 2%.
MOST_VOICES = 4096
# A copy is known if its original is among this many of the latest wordings, or up to twice as many.
REMEMBERED_WORDINGS = 2048
# A wording is known by this many terms, as copies differ in their ends. Fewer take like reports for copies.
_WORDING_TERMS = 7
# Anybody may write the same few terms without having copied them.
_LEAST_WORDING_TERMS = 3
_NO_WORDING = 0
_HASH_BITS = 64


class Voices:
    def __init__(self) -> None:
        self._wordings: dict[int, int] = {}  # The voice that first used each, oldest first.
        self._voices: set[int] = set()  # Those whose hashes begin with as many zero bits as `_halvings`.
        self._halvings = 0

    def __len__(self) -> int:
        return len(self._voices) << self._halvings

    def read(self, posts: list[Single]) -> None:
        if not (posts := witnesses(posts)):
            return
        known, voices = self._wordings, []
        for post, wording in zip(posts, _wordings_of(*records_of(posts)).tolist(), strict=True):
            if wording not in known:
                author = ("@" in post.text and layers_of(post.text)[-1][0]) or post.author
                name = author.removeprefix("@").casefold()
                voices.append(xxh3_64_intdigest(name.encode()) if name else wording or post.key)
                if wording != _NO_WORDING:
                    known[wording] = voices[-1]
        self._add(voices)

    def absorb(self, other: "Voices") -> None:
        """Takes in a merged event's voices, but for those that only copied what this event has had."""
        fresh = {
            wording: voice for wording, voice in other._wordings.items() if wording not in self._wordings
        }
        copiers = set(other._wordings.values()).difference(fresh.values())
        self._wordings |= fresh
        self._thin_to(max(self._halvings, other._halvings))
        self._add(list(other._voices - copiers))

    def _add(self, voices: list[int]) -> None:
        bound = 1 << (_HASH_BITS - self._halvings)
        self._voices.update([voice for voice in voices if voice < bound])
        while len(self._voices) > MOST_VOICES:
            self._thin_to(self._halvings + 1)
        if (count := len(self._wordings)) > 2 * REMEMBERED_WORDINGS:
            self._wordings = dict(islice(self._wordings.items(), count - REMEMBERED_WORDINGS, None))

    def _thin_to(self, halvings: int) -> None:
        self._halvings, bound = halvings, 1 << (_HASH_BITS - halvings)
        self._voices = {voice for voice in self._voices if voice < bound}

    def state(self) -> State:
        return {
            "wordings": np.array(list(self._wordings), np.uint64),
            "first_voices": np.array(list(self._wordings.values()), np.uint64),
            "voices": np.array(sorted(self._voices), np.uint64),
            "halvings": self._halvings,
        }

    def restore(self, state: State) -> None:
        wordings, first_voices, voices = (
            typed(state[name], np.uint64).tolist() for name in ("wordings", "first_voices", "voices")
        )
        self._wordings = dict(zip(wordings, first_voices, strict=True))
        self._voices, self._halvings = set(voices), state["halvings"]


@kernel
def _wordings_of(rows: Array, tokens: Array) -> Array:
    """Hashes the first terms of each post, but for those in hashtags and mentions."""
    wordings, end = np.zeros(len(rows), np.uint64), 0
    for post in range(len(rows)):
        start, end = end, end + rows[post].tokens
        wording, count = np.uint64(0), 0
        for token in tokens[start:end]:
            if count < _WORDING_TERMS and not token.flags & (HASHTAG | MENTION):
                wording, count = scramble(wording ^ token.term), count + 1
        if count >= _LEAST_WORDING_TERMS:
            wordings[post] = wording
    return wordings
