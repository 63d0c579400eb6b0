"""Word vectors that many languages share, so that "séisme" lies near "earthquake".

They are kept by term, so that a post needs no second tokenizer, and any stage can look them up.
"""

from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel
from rosewire_shared.kernels.key_table import ABSENT, lookup, prefetch_key, table_of
from rosewire_shared.kernels.prefetch import prefetch

DIMENSIONS = 64
UNIT = 20.0  # One standard deviation of the stored numbers.
TERM_VECTOR = np.dtype([("term", "<u8"), ("vector", "i1", (DIMENSIONS,))])


class WordVectors(NamedTuple):
    """`places` maps a term to its TERM_VECTOR in `records`."""

    places: Array
    records: Array


def indexed(records: Array) -> WordVectors:
    return WordVectors(table_of(records["term"], len(records)), records)


@inner_kernel
def add_vector(vectors: WordVectors, term: np.uint64, weight: float, total: Array) -> bool:
    """Adds the term's vector to `total`, and says whether it has one."""
    place = lookup(vectors.places, term)
    if place == ABSENT:
        return False
    vector, scale = vectors.records[place].vector, np.float32(weight / UNIT)
    for axis in range(DIMENSIONS):
        total[axis] += scale * np.float32(vector[axis])
    return True


@inner_kernel
def prefetch_vector(vectors: WordVectors, term: np.uint64) -> None:
    """Starts loading a term's vector, which lies on two cache lines. Call `prefetch_key` on `places` well before."""
    vector = vectors.records[max(lookup(vectors.places, term), 0)].vector
    prefetch(vector, 0)
    prefetch(vector, DIMENSIONS - 1)


@inner_kernel
def add_vectors(vectors: WordVectors, words: Array, total: Array) -> None:
    """Adds the vectors of some WORDs to `total`, by their weights. The waits for memory overlap."""
    for word in words:
        prefetch_key(vectors.places, word.term)
    for word in words:
        prefetch_vector(vectors, word.term)
    for word in words:
        add_vector(vectors, word.term, word.weight, total)


@kernel
def direction_of(vectors: WordVectors, terms: Array, weights: Array) -> Array:
    """Gives the weighted sum of the terms' vectors at unit length, or zeros if none of them is known."""
    total = np.zeros(DIMENSIONS, np.float32)
    for place in range(len(terms)):
        add_vector(vectors, terms[place], weights[place], total)
    square_norm = 1e-12
    for value in total:
        square_norm += float(value * value)
    for axis in range(DIMENSIONS):
        total[axis] /= square_norm**0.5
    return total
