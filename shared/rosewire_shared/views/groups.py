"""Whole trees, events and stories, described to the views as if each were one leaf."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.neighbours import Numbering
from rosewire_shared.kernels.word_counts import counts_of_leaves
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.views.contract import Leaves


class Group(NamedTuple):
    size: int
    words: bytes  # Packed, heaviest first.
    tags: Mapping[str, bytes]  # Packed, by the name of the view that gave them.


def as_leaves(groups: Sequence[Group], knowledge: Knowledge, flattening: float = 1.0) -> Leaves:
    """Word weights are raised to the power `flattening`."""
    sizes, words, tags = zip(*groups, strict=True)
    rows = WordRows.from_packed(words)
    return Leaves(
        np.array(sizes),
        rows,
        counts_of_leaves(Numbering(rows, flattening), np.ones(len(sizes))),
        {
            name: WordRows.from_packed([each.get(name, b"") for each in tags])
            for name in sorted(set().union(*tags))
        },
        knowledge,
    )
