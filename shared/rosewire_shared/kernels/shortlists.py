"""The few heaviest terms of each of a tree's nodes, in arrays of a fixed width."""

from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, rank_into
from rosewire_shared.messages.word_rows import WordRows


class Shortlists(NamedTuple):
    """Each array has a row for each node, heaviest first. A weight of 0 marks an empty slot."""

    terms: Array  # int64
    weights: Array


def shortlists_of(leaves: WordRows, nodes: int, width: int) -> Shortlists:
    """Takes the start of each leaf's row, and leaves room for the merges."""
    lists = Shortlists(np.zeros((nodes, width), np.int64), np.zeros((nodes, width), np.float32))
    if len(leaves.words):
        _fill(lists, *leaves)
    return lists


@kernel
def _fill(lists: Shortlists, offsets: Array, words: Array) -> None:
    for leaf in range(len(offsets) - 1):
        for slot in range(min(offsets[leaf + 1] - offsets[leaf], lists.terms.shape[1])):
            word = words[offsets[leaf] + slot]
            lists.terms[leaf, slot], lists.weights[leaf, slot] = np.int64(word.term), word.weight


@inner_kernel
def weight_in(lists: Shortlists, node: int, term: int) -> float:
    weight = 0.0
    for slot in range(lists.terms.shape[1]):
        weight += lists.weights[node, slot] * (lists.terms[node, slot] == term)
    return weight


@inner_kernel
def merge_shortlists(lists: Shortlists, left: int, right: int, merged: int) -> None:
    for node in (left, right):
        for slot in range(lists.terms.shape[1]):
            term = lists.terms[node, slot]
            if lists.weights[node, slot] > 0 and (node == left or weight_in(lists, left, term) == 0):
                weight = weight_in(lists, left, term) + weight_in(lists, right, term)
                rank_into(lists.terms[merged], lists.weights[merged], term, weight)
