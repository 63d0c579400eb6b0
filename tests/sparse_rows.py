"""Rows of words from plain dictionaries, and back, and trees of them."""

import numpy as np

from rosewire_mvbrt.rose_tree import LINK, build_forest
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.knowledge.files import load_knowledge
from rosewire_shared.messages.word_rows import WORD, WordRows
from rosewire_shared.views import DEFAULT_VIEWS
from rosewire_shared.views.tags import LeafTags


def word_rows(rows, background=0.001):
    """Each row maps a term to its weight, and is stored heaviest first."""
    return WordRows.from_packed(
        [
            np.array(
                [(term, row[term], background, 0, 0) for term in sorted(row, key=row.get, reverse=True)], WORD
            ).tobytes()
            for row in rows
        ]
    )


def weights_in(row):
    return dict(row[["term", "weight"]].tolist())


def random_rows(rng, count, terms, length):
    return [
        dict(zip(rng.choice(terms, length, replace=False).tolist(), rng.uniform(0.1, 1, length), strict=True))
        for _ in range(count)
    ]


def forest_of(leaves, rows, links=(), **tuning):
    """Builds trees with the default views, from leaves that have no tags."""
    tags = LeafTags(DEFAULT_VIEWS, load_knowledge()).of_leaves(leaves["id"].tolist())
    links = np.array(list(links), LINK)
    return build_forest(leaves, rows, links, tags, TreeTuning(**tuning), DEFAULT_VIEWS, load_knowledge())
