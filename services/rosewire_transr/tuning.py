"""The constants of the transr stage."""

from typing import NamedTuple


class EmbeddingTuning(NamedTuple):
    ancestor_share: float = 0.7
    steps: int = 4
    rate: float = 0.1
    margin: float = 1.0
    parent_pull: float = 1.0
    anchor: float = 1.0
