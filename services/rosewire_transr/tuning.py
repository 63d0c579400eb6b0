"""The tuned constants of the transr stage."""

from typing import NamedTuple


class EmbeddingTuning(NamedTuple):
    ancestor_share: float = (
        0.7  # Of a node's start, from the merge above it. Higher follows the tree more closely.
    )
    steps: int = 2  # Each costs a tick about a fifth of a millisecond.
    rate: float = 0.15
    margin: float = 2.0  # The paper's λ is 1, which hardly any triplet misses from this start.
    parent_pull: float = 1.0
    anchor: float = 1.0  # The pull back to the start, which keeps ticks comparable.
