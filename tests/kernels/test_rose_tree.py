"""In the exact versions a tree is a leaf's number or a tuple of trees, and probabilities are not in logs."""

import itertools
import math

import numpy as np
import pytest
from scipy.special import gammaln

from rosewire_mvbrt.marginal import EVIDENCE, best_merge, pooling_gain
from rosewire_mvbrt.rose_tree import LEAF
from rosewire_shared.kernels.neighbours import Numbering, nearest
from rosewire_shared.messages.trees import COLLAPSE, JOIN, LEFT_ABSORB, NONE, RIGHT_ABSORB
from sparse_rows import forest_of, random_rows, weights_in, word_rows


def log_marginal(counts, priors):
    """The Dirichlet-multinomial."""
    totals = gammaln(priors.sum()) - gammaln(priors.sum() + counts.sum())
    return totals + (gammaln(priors + counts) - gammaln(priors)).sum()


def leaves_of(tree):
    return [leaf for child in tree for leaf in leaves_of(child)] if isinstance(tree, tuple) else [tree]


def partitions(tree, gamma):
    """Every partition that the tree allows, with its prior."""
    if not isinstance(tree, tuple):
        return [(1.0, [[tree]])]
    split = (1 - gamma) ** (len(tree) - 1)
    return [(1 - split, [leaves_of(tree)])] + [
        (split * math.prod(prior for prior, _ in parts), [block for _, blocks in parts for block in blocks])
        for parts in itertools.product(*(partitions(child, gamma) for child in tree))
    ]


def log_probability(tree, counts, priors, gamma):
    """Relative to that of its leaves apart."""
    total = sum(
        prior * math.exp(sum(log_marginal(counts[block].sum(axis=0), priors) for block in blocks))
        for prior, blocks in partitions(tree, gamma)
    )
    return math.log(total) - sum(log_marginal(counts[leaf], priors) for leaf in leaves_of(tree))


def merges(left, right):
    options = {JOIN: (left, right)}
    if isinstance(left, tuple):
        options[LEFT_ABSORB] = (*left, right)
    if isinstance(right, tuple):
        options[RIGHT_ABSORB] = (left, *right)
    if isinstance(left, tuple) and isinstance(right, tuple):
        options[COLLAPSE] = (*left, *right)
    return options


def test_each_merge_is_the_likeliest_by_enumerated_partitions():
    rng, relations = np.random.default_rng(0), set()
    for _ in range(30):
        priors, gamma = rng.uniform(0.2, 2, 4), rng.uniform(0.1, 0.9)
        counts = rng.gamma(0.7, 3, (2, 4))[rng.integers(2, size=6)] * rng.uniform(0.5, 1.5, (6, 4))
        evidence, trees = np.zeros(11, EVIDENCE), dict(enumerate(range(6)))
        for merged in range(6, 11):
            left, right = rng.choice(list(trees), 2, replace=False)
            first, second = (counts[leaves_of(trees[node])].sum(axis=0) for node in (left, right))
            log_f = evidence["log_f"][[left, right]].sum() + sum(map(pooling_gain, priors, first, second))
            log_f -= pooling_gain(priors.sum(), first.sum(), second.sum())
            relation = best_merge(evidence, left, right, merged, log_f, gamma)

            options = merges(trees.pop(left), trees.pop(right))
            exact = {kind: log_probability(tree, counts, priors, gamma) for kind, tree in options.items()}
            assert evidence["log_p"][merged] == pytest.approx(exact[relation], abs=1e-9)
            assert exact[relation] == pytest.approx(max(exact.values()), abs=1e-9)
            trees[merged] = options[relation]
            relations.add(relation)
    assert relations == {JOIN, LEFT_ABSORB, RIGHT_ABSORB, COLLAPSE}


def forest(rows, links=(), hours=0.0, background=0.001, **tuning):
    leaves = np.zeros(len(rows), LEAF)
    leaves["id"], leaves["size"], leaves["mean_hours"] = np.arange(len(rows)) + 1, 4, hours
    return forest_of(leaves, word_rows(rows, background), links, **tuning)[:2]


def test_a_built_tree_has_the_likeliest_relations_and_summed_counts():
    rng, relations = np.random.default_rng(1), set()
    for _ in range(20):
        nodes, words = forest(
            random_rows(rng, 7, 8, 4), background=1 / 8, prior_mass=4.0, gamma=0.3, least_ratio=-100.0
        )
        counts = np.array(
            [[weights_in(words.row(n)).get(term, 0) for term in range(8)] for n in range(len(nodes))]
        )
        trees = list(range(7))
        for number, (left, right, relation) in enumerate(
            nodes[["left", "right", "relation"]][7:].tolist(), 7
        ):
            options = merges(trees[left], trees[right])
            exact = {
                kind: log_probability(tree, counts, np.full(8, 0.5), 0.3) for kind, tree in options.items()
            }
            assert exact[relation] == pytest.approx(max(exact.values()), abs=1e-4)
            assert counts[number] == pytest.approx(counts[left] + counts[right], rel=1e-5)
            assert nodes["size"][number] == nodes["size"][[left, right]].sum()
            trees.append(options[relation])
            relations.add(relation)
    assert len(relations) >= 3


def test_planted_groups_of_topics_become_one_tree_each():
    rng = np.random.default_rng(2)
    rows = [row for group in range(5) for row in random_rows(rng, 6, np.arange(8) + 100 * group, 6)]
    nodes, _ = forest(rows)
    roots = nodes["root"][:30].reshape(5, 6)
    assert (roots == roots[:, :1]).all()
    assert sorted(roots[:, 0]) == np.flatnonzero(nodes["merged_into"] == NONE).tolist()


@pytest.mark.parametrize("partner", [1, 2])
def test_shared_posts_or_nearness_in_time_decide_between_equal_words(partner):
    rows = [{1: 1, 2: 1, 3: 1, 4: 1}, {1: 1, 2: 1, 5: 1}, {3: 1, 4: 1, 6: 1}]
    apart = [0, 0, 30] if partner == 1 else [0, 30, 0]
    for nodes, _ in (forest(rows, links=[(0, partner, 3)]), forest(rows, hours=apart)):
        assert {nodes["left"][3], nodes["right"][3]} == {0, partner}


@pytest.mark.parametrize("least", [0.0, 0.3])
def test_nearest_agrees_with_brute_force(least):
    rng = np.random.default_rng(3)
    targets, queries = random_rows(rng, 60, 50, 6), random_rows(rng, 25, 60, 6)
    numbering, indexed, asking = Numbering(word_rows(targets)), np.arange(0, 60, 2), np.arange(5, 25)
    vectors = numbering.vectors_of(word_rows(queries))
    found, cosines = nearest(vectors, asking, numbering.vectors, indexed, len(numbering.words), 5, least)

    dense = np.array([[row.get(term, 0) for term in range(60)] for row in targets + queries])
    dense /= np.linalg.norm(dense, axis=1, keepdims=True)
    for row, exact in enumerate(dense[60 + asking] @ dense[indexed].T):
        best = [place for place in np.argsort(-exact)[:5] if exact[place] > least]
        assert found[row].tolist() == indexed[best].tolist() + [NONE] * (5 - len(best))
        assert cosines[row, : len(best)] == pytest.approx(exact[best], abs=1e-5)


def test_the_gain_of_pooling_agrees_with_the_exact_log_gamma():
    for prior, first, second in 10 ** np.random.default_rng(0).uniform(-7, 4, (2000, 3)):
        gammas = [math.lgamma(prior + count) for count in (first + second, first, second, 0)]
        exact = gammas[0] - gammas[1] - gammas[2] + gammas[3]
        assert pooling_gain(prior, first, second) == pytest.approx(exact, abs=1e-9)
