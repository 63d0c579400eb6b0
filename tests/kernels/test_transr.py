import numpy as np
import pytest
import torch

from rosewire_mvbrt.rose_tree import LEAF, LINK, build_forest
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.trees import EMBEDDING_SIZE, NONE, RELATIONS
from rosewire_transr import transr
from rosewire_transr.starting_point import project
from rosewire_transr.transr import RELATION_SIZE, Triplets, make_triplets, margin_loss, train
from rosewire_transr.tuning import EmbeddingTuning
from sparse_rows import random_rows, word_rows

CPU = torch.device("cpu")


def embedded_forest(groups, topics_each=6):
    rng = np.random.default_rng(0)
    rows = [
        row for group in range(groups) for row in random_rows(rng, topics_each, np.arange(9) + 9 * group, 6)
    ]
    leaves = np.array([(number + 1, 4, 0, 0) for number in range(len(rows))], LEAF)
    nodes, words = build_forest(leaves, word_rows(rows), np.array([], LINK), TreeTuning())
    return nodes, project(*words)


def test_the_margin_loss_agrees_with_a_plain_loop():
    rng, relations, margin = np.random.default_rng(0), np.arange(40) % RELATIONS, 1.5
    members = rng.normal(size=(4, 40, EMBEDDING_SIZE))
    matrices = rng.normal(scale=0.05, size=(RELATIONS, EMBEDDING_SIZE, RELATION_SIZE))
    translations = rng.normal(size=(RELATIONS, RELATION_SIZE))

    def score(head, relation, tail):
        return ((head @ matrices[relation] + translations[relation] - tail @ matrices[relation]) ** 2).sum()

    losses = [
        max(0, margin + score(left, relation, right) - score(left, relation, wrong))
        for left, right, _, wrong, relation in zip(*members, relations, strict=True)
    ]
    triplets = Triplets(None, torch.tensor(relations), torch.ones(1))
    parameters = torch.tensor(np.hstack(matrices)), torch.tensor(translations)
    assert 0 < np.count_nonzero(losses) < len(losses)
    assert margin_loss(torch.tensor(members), triplets, *parameters, margin).item() == pytest.approx(
        sum(losses)
    )


def test_the_negative_is_the_most_similar_other_tree():
    nodes, start = embedded_forest(4)
    roots = np.flatnonzero(nodes["merged_into"] == NONE)
    triplets = make_triplets(nodes, start, CPU).members.T.tolist()
    assert len(triplets) == len(nodes) - 24 > 0
    for left, right, merged, wrong in triplets:
        assert (left, right) == (nodes["left"][merged], nodes["right"][merged])
        assert wrong == max(
            roots[roots != nodes["root"][merged]], key=lambda root: start[root] @ start[right]
        )


def test_training_lowers_the_margin_loss_by_its_own_gradient(monkeypatch):
    losses = []

    def recorded(*arguments):
        loss = margin_loss(*arguments)
        losses.append(loss.item())
        return loss

    monkeypatch.setattr(transr, "margin_loss", recorded)
    train(*embedded_forest(4), EmbeddingTuning(steps=10, margin=3.0, parent_pull=0.0), CPU)
    assert losses[-1] < 0.5 * losses[0]


@pytest.mark.parametrize("groups", [1, 4])
def test_training_draws_the_leaves_of_a_tree_together(groups):
    nodes, start = embedded_forest(groups)
    trained = train(nodes, start.copy(), EmbeddingTuning(), CPU)
    assert np.linalg.norm(trained, axis=1) == pytest.approx(1, abs=1e-5)
    assert (trained[:6] @ trained[:6].T).mean() > (start[:6] @ start[:6].T).mean()


def test_trees_of_one_leaf_stay_where_they_start():
    nodes, start = embedded_forest(3, topics_each=1)
    np.testing.assert_array_equal(train(nodes, start.copy(), EmbeddingTuning(), CPU), start)


def test_the_projection_roughly_keeps_cosines():
    rows = random_rows(np.random.default_rng(1), 30, 20, 8)
    dense = np.array([[row.get(term, 0) for term in range(20)] for row in rows])
    dense /= np.linalg.norm(dense, axis=1, keepdims=True)
    projected = project(*word_rows(rows))
    assert np.abs(projected @ projected.T - dense @ dense.T).mean() < EMBEDDING_SIZE**-0.5
