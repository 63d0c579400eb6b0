"""Cutting a tick's trees into parts that transr can embed independently, with neighbours kept together."""

from collections.abc import Iterator

import numpy as np

from rosewire_mvbrt.rose_tree import Built
from rosewire_mvbrt.tuning import NEIGHBOUR_DOUBLINGS, PART_NODES
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.kernels.neighbours import Numbering, nearest
from rosewire_shared.messages.trees import NONE
from rosewire_shared.messages.word_rows import WordRows

_NODE_POINTERS = ("left", "right", "merged_into", "root")


def split_into_parts(trees: Built) -> Iterator[Built]:
    """There is at least one part, and a tree is never cut."""
    nodes, words, landmarks = trees
    if len(nodes) <= PART_NODES:
        yield trees
        return
    roots, tree_of, sizes = np.unique(nodes["root"], return_inverse=True, return_counts=True)
    order = _neighbours_together(words.take(roots))
    part_of = np.empty(len(roots), np.int64)
    part_of[order] = (np.cumsum(sizes[order]) - sizes[order]) // PART_NODES
    by_part = np.argsort(part_of[tree_of], kind="stable")
    renumbered = np.full(len(nodes) + 1, NONE, np.int32)  # The extra place is where NONE points.
    for members in np.split(by_part, np.flatnonzero(np.diff(part_of[tree_of][by_part])) + 1):
        renumbered[members] = np.arange(len(members))
        part = nodes.take(members)
        for pointer in _NODE_POINTERS:
            part[pointer] = renumbered[part[pointer]]
        yield Built(part, words.take(members), landmarks.take(members[part["leaf"] != 0]))


def _neighbours_together(roots: WordRows) -> Array:
    """Gives an order in which trees linked by being one another's nearest stand side by side."""
    numbering, trees = Numbering(roots), np.arange(len(roots.offsets) - 1)
    found, _ = nearest(numbering.vectors, trees, numbering.vectors, trees, len(numbering.words), 2, 0.0)
    other = np.where(found[:, 0] == trees, found[:, 1], found[:, 0])
    leader = np.where(other == NONE, trees, other)
    leader = np.where(leader[leader] == trees, np.minimum(leader, trees), leader)
    for _ in range(NEIGHBOUR_DOUBLINGS):
        leader = leader[leader]
    return np.argsort(leader, kind="stable")
