"""Sparse vectors over hashed terms: the words of topics, nodes and events, wherever they travel."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import Array, cut_bytes, kernel, offsets_of, run_positions, unpack
from rosewire_shared.kernels.key_table import new_table, setdefault
from rosewire_shared.kernels.ranking import heaviest_first
from rosewire_shared.runtime.snapshot import State, typed
from rosewire_shared.v1 import pipeline_pb2

WORD = np.dtype(
    [
        ("term", "<u8"),
        ("weight", "<f4"),
        ("background", "<f4"),  # The word's share of the whole stream's words.
        ("burst", "<f4"),  # How far it has lately stood above its usual rate, in standard deviations.
        ("zipf", "<f4"),
    ]
)


class WordRows(NamedTuple):
    """Row i is words[offsets[i] : offsets[i + 1]]."""

    offsets: Array
    words: Array

    def row(self, index: int) -> Array:
        return self.words[self.offsets[index] : self.offsets[index + 1]]

    def take(self, indices: Array) -> "WordRows":
        lengths = self.offsets[indices + 1] - self.offsets[indices]
        return WordRows(offsets_of(lengths), self.words.take(run_positions(self.offsets, indices)))

    def followed_by(self, other: "WordRows") -> "WordRows":
        offsets = np.concatenate((self.offsets, other.offsets[1:] + self.offsets[-1]))
        return WordRows(offsets, unpack(self.words.tobytes() + other.words.tobytes(), WORD))

    def summed(self, groups: Array, limit: int) -> "WordRows":
        """Gives a row for each group number: the `limit` heaviest words of the sum of its rows, heaviest first.

        Where rows differ on a word's background or burst, the last one counts.
        """
        order = np.argsort(groups, kind="stable")
        return WordRows(*_sum_groups(self.offsets, self.words, order, offsets_of(np.bincount(groups)), limit))

    def total(self, limit: int) -> Array:
        """Gives the `limit` heaviest words of the sum of all the rows, heaviest first."""
        return _total(self.words, limit)

    def packed(self) -> list[bytes]:
        return cut_bytes(self.words, self.offsets)

    def state(self) -> State:
        return self._asdict()

    @staticmethod
    def restored(state: State) -> "WordRows":
        return WordRows(typed(state["offsets"], np.int64), typed(state["words"], WORD))

    def to_message(self) -> pipeline_pb2.WordRows:
        return pipeline_pb2.WordRows(offsets=self.offsets.tobytes(), words=self.words.tobytes())

    @staticmethod
    def from_message(message: pipeline_pb2.WordRows) -> "WordRows":
        return WordRows(unpack(message.offsets, np.int64), unpack(message.words, WORD))

    @staticmethod
    def of_terms(terms: Array) -> "WordRows":
        """Gives a row for each term, with a weight of 1. The row of a 0 is empty."""
        present = terms[terms != 0]
        words = np.zeros(len(present), WORD)
        words["term"], words["weight"] = present, 1
        return WordRows(offsets_of((terms != 0).astype(np.int64)), words)

    @staticmethod
    def from_packed(rows: Sequence[bytes]) -> "WordRows":
        lengths = np.fromiter(map(len, rows), np.int64, len(rows)) // WORD.itemsize
        return WordRows(offsets_of(lengths), np.frombuffer(bytearray().join(rows), WORD))


def total_of_packed(rows: Sequence[bytes], limit: int) -> Array:
    """Gives the `limit` heaviest words of the sum of some packed rows, heaviest first."""
    return _total(np.frombuffer(bytearray().join(rows), WORD), limit)


def packed_total(rows: Sequence[bytes], limit: int) -> bytes:
    """Gives the same, packed."""
    return total_of_packed(rows, limit).tobytes() if any(rows) else b""


@kernel
def _sum_groups(offsets: Array, words: Array, order: Array, bounds: Array, limit: int) -> tuple[Array, Array]:
    """Does the work of `WordRows.summed`. Group i has the rows order[bounds[i] : bounds[i + 1]]."""
    kept, kept_offsets = np.empty(len(words), WORD), np.zeros(len(bounds), np.int64)
    for group in range(len(bounds) - 1):
        positions = run_positions(offsets, order[bounds[group] : bounds[group + 1]])
        own = np.empty(len(positions), WORD)
        for place in range(len(positions)):
            own[place] = words[positions[place]]
        filled = kept_offsets[group]
        for word in _total(own, limit):
            kept[filled] = word
            filled += 1
        kept_offsets[group + 1] = filled
    return kept_offsets, kept[: kept_offsets[-1]]


@kernel
def _total(words: Array, limit: int) -> Array:
    places, firsts = new_table(len(words)), np.empty(len(words), np.int64)
    lasts, weights = np.empty(len(words), np.int64), np.zeros(len(words), np.float32)
    distinct = 0
    for position in range(len(words)):
        place = setdefault(places, words[position].term, distinct)
        if place == distinct:
            firsts[place] = position
            distinct += 1
        lasts[place] = position
        weights[place] += words[position].weight
    heaviest = heaviest_first(weights[:distinct])[:limit]
    sums = np.empty(len(heaviest), WORD)
    for rank, place in enumerate(heaviest):
        sums[rank], last = words[firsts[place]], words[lasts[place]]
        sums[rank].weight, sums[rank].background, sums[rank].burst = (
            weights[place],
            last.background,
            last.burst,
        )
    return sums
