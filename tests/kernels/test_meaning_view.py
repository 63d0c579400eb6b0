"""The meaning view's quick search for candidates, against a comparison of all pairs."""

import numpy as np
import pytest

from rosewire_shared.knowledge.files import load_knowledge
from rosewire_shared.messages.word_rows import WORD
from rosewire_shared.views.groups import Group, as_leaves
from rosewire_shared.views.meaning import _MOST_PROPOSED, MeaningView

NODES, WANTED = 80, 4


def packed(terms, weights):
    words = np.zeros(len(terms), WORD)
    words["term"], words["weight"] = terms, weights
    return words.tobytes()


def random_group(rng, terms):
    """Some groups are too small to count, some are in one language, and some mix two."""
    posts = rng.integers(1, 12, 2) * [1, rng.integers(2)]
    languages = packed(1 + rng.choice(3, 2, replace=False), posts)
    words = packed(rng.choice(terms, 3, replace=False), np.sort(rng.random(3))[::-1])
    return Group(int(posts.sum()), words, {"MeaningView": languages})


@pytest.mark.parametrize("seed", range(3))
def test_the_candidates_are_the_likest_of_all_pairs(seed):
    rng, view, knowledge = np.random.default_rng(seed), MeaningView(), load_knowledge()
    terms = rng.choice(knowledge.vectors.records["term"], 12, replace=False)
    senses = view.summarise(as_leaves([random_group(rng, terms) for _ in range(NODES)], knowledge))
    found = view.candidates(senses, np.arange(NODES), np.arange(NODES), WANTED)
    for node in range(NODES):
        evidence = np.array([view.compare(senses, other, node)[3] for other in range(NODES)])
        likest = [other for other in np.argsort(-evidence, kind="stable")[:WANTED] if evidence[other] > 0]
        assert found[node].tolist() == likest + [-1] * (WANTED - len(likest))
    assert 0.1 < np.mean(found >= 0) < 0.9


def test_among_very_many_nodes_only_the_largest_are_proposed():
    knowledge, view, nodes = load_knowledge(), MeaningView(), _MOST_PROPOSED + 50
    words = packed(knowledge.vectors.records["term"][:3], [3, 2, 1])
    groups = [Group(10 + n, words, {"MeaningView": packed([1 + n % 2], [10 + n])}) for n in range(nodes)]
    senses = view.summarise(as_leaves(groups, knowledge))
    found = view.candidates(senses, np.arange(nodes), np.arange(nodes), WANTED)
    assert found.min() == 50
