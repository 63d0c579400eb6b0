"""Where training starts, and stays anchored: one fixed projection of the hashed terms, so ticks can be compared."""

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, scramble
from rosewire_shared.knowledge.vectors import WordVectors, add_vector
from rosewire_shared.messages.trees import EMBEDDING_SIZE, MEANING_AXES, NONE, WORD_AXES

_WORDS_END, _MEANING_END = WORD_AXES.stop, MEANING_AXES.stop

_BITS = (1 << np.arange(32)).astype(np.uint32)


@kernel
def project(offsets: Array, words: Array, known: WordVectors) -> Array:
    """Gives a unit vector for each row of words. A term's direction is the bits of its hash, as ±1."""
    vectors = np.zeros((len(offsets) - 1, EMBEDDING_SIZE), np.float32)
    for row in range(len(vectors)):
        for word in words[offsets[row] : offsets[row + 1]]:
            bits = word.term
            for block in range(0, _WORDS_END, 64):
                bits = scramble(bits)
                _add_signs(vectors[row, block : block + 32], np.uint32(bits), word.weight)
                _add_signs(
                    vectors[row, block + 32 : block + 64], np.uint32(bits >> np.uint64(32)), word.weight
                )
            add_vector(known, word.term, word.weight, vectors[row, _WORDS_END:_MEANING_END])
        _normalise(vectors[row, :_WORDS_END])
        _normalise(vectors[row, _WORDS_END:_MEANING_END])
        vectors[row, _WORDS_END:_MEANING_END] *= 0.6
        _normalise(vectors[row])
    return vectors


@inner_kernel
def _add_signs(axes: Array, bits: np.uint32, weight: np.float32) -> None:
    """Adds ±weight to each axis, by the bits. They are as wide as the floats, so it compiles to vector code."""
    for axis in range(len(axes)):
        axes[axis] += weight if np.uint32(bits & _BITS[axis]) else -weight


@kernel
def blend_with_ancestors(vectors: Array, nodes: Array, share: float) -> None:
    """Moves each node towards the merge above it, which supplies the words that a leaf of few posts lacks."""
    for node in range(len(nodes) - 1, -1, -1):
        above = nodes[node].merged_into
        if above != NONE:
            for axis in range(EMBEDDING_SIZE):
                vectors[node, axis] += np.float32(share) * (vectors[above, axis] - vectors[node, axis])
    for node in range(len(nodes)):
        _normalise(vectors[node])


@inner_kernel
def _normalise(vector: Array) -> None:
    square_norm = np.float32(1e-12)
    for value in vector:
        square_norm += value * value
    scale = np.float32(1) / np.sqrt(square_norm)
    for axis in range(len(vector)):
        vector[axis] *= scale
