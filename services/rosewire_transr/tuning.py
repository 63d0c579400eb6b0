"""The tuned constants of the transr stage."""

from typing import NamedTuple

# Each relation projects the embeddings onto this many axes. More costs time in every step.
RELATION_SIZE = 16


class EmbeddingTuning(NamedTuple):
    # The length of a node's meaning in its start, where that of its words is 1. Higher joins all like things.
    meaning: float = 0.6
    # The length of its landmarks there: its places and links.
    landmarks: float = 0.6
    # The share of a node's start that comes from the merge above it. Higher follows the tree more closely.
    ancestor_share: float = 0.7
    steps: int = 2  # Each costs a tick about a fifth of a millisecond.
    rate: float = 0.15
    margin: float = 2.0  # The paper's λ is 1, which hardly any triplet misses from this start.
    parent_pull: float = 1.0
    anchor: float = 1.0  # The pull back to the start, which keeps ticks comparable.
