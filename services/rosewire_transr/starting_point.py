"""Where training starts, and stays anchored: fixed projections of what the views know, so ticks can be compared."""

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, scramble
from rosewire_shared.knowledge.vectors import WordVectors, add_vectors
from rosewire_shared.messages.trees import EMBEDDING_SIZE, MEANING_AXES, NONE, WORD_AXES
from rosewire_shared.messages.word_rows import WordRows
from rosewire_transr.tuning import EmbeddingTuning

_WORDS_END, _MEANING_END = WORD_AXES.stop, MEANING_AXES.stop
# The norm that landmarks have for each post, where half of the posts have one.
_FULL_LANDMARKS = 0.5 * (EMBEDDING_SIZE - _MEANING_END) ** 0.5
_BITS = (1 << np.arange(32)).astype(np.uint32)


@kernel
def project(
    nodes: Array, words: WordRows, landmarks: WordRows, known: WordVectors, tuning: EmbeddingTuning
) -> Array:
    """Gives a unit vector for each node, from its words, their meaning, and the landmarks of its leaves."""
    vectors = np.zeros((len(nodes), EMBEDDING_SIZE), np.float32)
    marks = np.zeros((len(nodes), EMBEDDING_SIZE - _MEANING_END), np.float32)
    for node in range(len(nodes)):
        vector, own = vectors[node], words.words[words.offsets[node] : words.offsets[node + 1]]
        _add_terms(vector[:_WORDS_END], own)
        add_vectors(known, own, vector[_WORDS_END:_MEANING_END])
        if node + 1 < len(landmarks.offsets):
            _add_terms(marks[node], landmarks.words[landmarks.offsets[node] : landmarks.offsets[node + 1]])
        above = nodes[node].merged_into
        for axis in range(marks.shape[1]):
            vector[_MEANING_END + axis] = marks[node, axis]
            if above != NONE:
                marks[above, axis] += marks[node, axis]
        _scale(vector[:_WORDS_END], 1.0)
        _scale(vector[_WORDS_END:_MEANING_END], tuning.meaning)
        # A place that few of a node's posts name says little of it.
        _scale(vector[_MEANING_END:], tuning.landmarks, _FULL_LANDMARKS * nodes[node].size)
        _scale(vector, 1.0)
    return vectors


@inner_kernel
def _add_terms(axes: Array, words: Array) -> None:
    """A term's direction is the bits of its hash, as ±1."""
    for word in words:
        bits = word.term
        for block in range(0, len(axes), 64):
            bits = scramble(bits)
            _add_signs(axes[block : block + 32], np.uint32(bits), word.weight)
            _add_signs(axes[block + 32 : block + 64], np.uint32(bits >> np.uint64(32)), word.weight)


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
        _scale(vectors[node], 1.0)


@inner_kernel
def _scale(vector: Array, length: float, least_norm: float = 1e-6) -> None:
    """Gives the vector this length, or less in proportion if it is shorter than `least_norm`."""
    square_norm = np.float32(0)
    for value in vector:
        square_norm += value * value
    scale = np.float32(length / max(np.sqrt(square_norm), least_norm))
    for axis in range(len(vector)):
        vector[axis] *= scale
