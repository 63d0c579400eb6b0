"""The searches of the live forest: which trees a changed leaf reopens, and which leaf a folded one goes into."""

import numpy as np

from rosewire_mvbrt.leaves import Leaf, Tree
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.kernels.neighbours import Numbering, nearest
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.trees import NONE
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.views.contract import ProposingView
from rosewire_shared.views.groups import Group, as_leaves


def trees_near_in_words(seekers: list[bytes], trees: list[Tree], tuning: TreeTuning) -> list[int]:
    """Gives the positions of the trees that are among the nearest to any of these packed rows of words."""
    # The seekers are few and the trees many, so the seekers are indexed and the trees scanned.
    indexed = Numbering(WordRows.from_packed(seekers))
    found, cosines = nearest(
        indexed.vectors_of(WordRows.from_packed([tree.words for tree in trees])),
        np.arange(len(trees)),
        indexed.vectors,
        np.arange(len(seekers)),
        len(indexed.words),
        tuning.neighbours,
        tuning.open_cosine,
    )
    near, ranks = np.nonzero(found != NONE)
    order = np.lexsort((-cosines[near, ranks], found[near, ranks]))
    seeker_of = found[near, ranks][order]
    is_best = np.arange(len(order)) - np.searchsorted(seeker_of, seeker_of) < tuning.open_trees
    positions: list[int] = near[order[is_best]].tolist()
    return positions


def trees_proposed(
    views: list[ProposingView], seekers: list[Group], trees: list[Group], knowledge: Knowledge, count: int
) -> list[int]:
    """Gives the positions of the trees that any of these views proposes for a seeker."""
    known = as_leaves(trees + seekers, knowledge)
    among, asking = np.arange(len(trees)), len(trees) + np.arange(len(seekers))
    found = np.hstack([view.candidates(view.summarise(known), asking, among, count) for view in views])
    positions: list[int] = found[found != NONE].tolist()
    return positions


def nearest_leaves(asking: list[Leaf], among: list[Leaf]) -> list[int]:
    """Gives for each asking leaf the position of the nearest by words in `among`, or 0 if none shares a word."""
    numbering = Numbering(WordRows.from_packed([leaf.words for leaf in among + asking]))
    vectors, indexed, queries = numbering.vectors, np.arange(len(among)), len(among) + np.arange(len(asking))
    found, _ = nearest(vectors, queries, vectors, indexed, len(numbering.words), 1, 0.0)
    positions: list[int] = found[:, 0].clip(0).tolist()
    return positions
