import numpy as np
import pytest
import torch

from rosewire_mvbrt.rose_tree import LEAF
from rosewire_shared.knowledge.files import load_vectors
from rosewire_shared.messages.trees import NODE, NONE, RELATIONS, WORD_AXES
from rosewire_shared.text.analyser import Analyser
from rosewire_transr.backends import on_numpy, on_torch
from rosewire_transr.starting_point import project
from rosewire_transr.transr import _FIRST_MATRICES, train, triplet_members
from rosewire_transr.tuning import RELATION_SIZE, EmbeddingTuning
from sparse_rows import forest_of, random_rows, word_rows


def embedded_forest(groups, topics_each=6):
    rng = np.random.default_rng(0)
    rows = [
        row for group in range(groups) for row in random_rows(rng, topics_each, np.arange(9) + 9 * group, 6)
    ]
    leaves = np.array([(number + 1, 4, 0, 0) for number in range(len(rows))], LEAF)
    built = forest_of(leaves, word_rows(rows))
    return built.nodes, project(*built, load_vectors(), EmbeddingTuning())


def trained_by_autograd(nodes, start, tuning):
    """The loss written a triplet at a time. Also gives the margin's part of it at each step."""
    members, anchors = triplet_members(nodes, start), torch.tensor(start)
    views = torch.tensor(_FIRST_MATRICES)
    weights = [anchors.clone(), torch.stack(views.chunk(RELATIONS, 1)), torch.zeros(RELATIONS, RELATION_SIZE)]
    embeddings, matrices, translations = (each.requires_grad_() for each in weights)
    uses, margin_losses = (
        torch.tensor(np.bincount(members.ravel(), minlength=len(nodes)).clip(2)[:, None] / 2),
        [],
    )

    def score(head, relation, tail):
        projected = embeddings[[head, tail]] @ matrices[relation]
        return (projected[0] + translations[relation] - projected[1]).square().sum()

    for _ in range(tuning.steps):
        margin_loss = pull = 0
        for left, right, merge, wrong in members.T.tolist():
            relation = nodes["relation"][merge]
            margin_loss += (
                tuning.margin + score(left, relation, right) - score(left, relation, wrong)
            ).relu()
            pull += (embeddings[[left, right]] - embeddings[merge]).square().sum()
        margin_losses.append(margin_loss.item())
        gradients = torch.autograd.grad(margin_loss / RELATIONS + tuning.parent_pull * pull, weights)
        with torch.no_grad():
            embeddings -= tuning.rate * (tuning.anchor * (embeddings - anchors) + gradients[0] / uses)
            matrices -= tuning.rate * gradients[1] / members.shape[1]
            translations -= tuning.rate * gradients[2] / members.shape[1]
    return torch.nn.functional.normalize(embeddings.detach()).numpy(), margin_losses


@pytest.mark.parametrize("backend", [on_numpy, on_torch])
@pytest.mark.parametrize("tuning", [EmbeddingTuning(), EmbeddingTuning(steps=6, margin=3.0, parent_pull=0.0)])
def test_training_agrees_with_autograd_and_repeats_itself(tuning, backend):
    nodes, start = embedded_forest(4)
    expected, margin_losses = trained_by_autograd(nodes, start, tuning)
    assert margin_losses[-1] < 0.7 * margin_losses[0]
    with backend() as place:
        first, second = (train(nodes, start.copy(), tuning, place) for _ in range(2))
    np.testing.assert_allclose(first, expected, atol=1e-5)
    np.testing.assert_array_equal(first, second)


def test_the_margin_alone_puts_wrong_ends_further_than_true_ones():
    """No pull can do this: it is switched off, and only the margin moves a root away from other trees' nodes."""
    nodes, start = embedded_forest(4)
    left, right, _, wrong = triplet_members(nodes, start)

    def gap(margin):
        tuning = EmbeddingTuning(steps=6, margin=margin, parent_pull=0.0)
        trained = train(nodes, start.copy(), tuning, np.asarray)
        return np.vecdot(trained[left], trained[right]).mean(), np.vecdot(
            trained[left], trained[wrong]
        ).mean()

    (true_before, wrong_before), (true_after, wrong_after) = gap(-np.inf), gap(3.0)
    assert true_after > true_before
    assert wrong_after < wrong_before - 0.01


def test_the_negative_is_the_most_similar_other_tree():
    nodes, start = embedded_forest(4)
    roots = np.flatnonzero(nodes["merged_into"] == NONE)
    triplets = triplet_members(nodes, start).T.tolist()
    assert len(triplets) == len(nodes) - 24 > 0
    for left, right, merged, wrong in triplets:
        assert (left, right) == (nodes["left"][merged], nodes["right"][merged])
        assert wrong == max(
            roots[roots != nodes["root"][merged]], key=lambda root: start[root] @ start[right]
        )


@pytest.mark.parametrize("groups", [1, 4])
def test_training_draws_the_leaves_of_a_tree_together(groups):
    nodes, start = embedded_forest(groups)
    trained = train(nodes, start.copy(), EmbeddingTuning(), np.asarray)
    assert np.linalg.norm(trained, axis=1) == pytest.approx(1, abs=1e-5)
    assert (trained[:6] @ trained[:6].T).mean() > (start[:6] @ start[:6].T).mean()


def test_trees_of_one_leaf_stay_where_they_start():
    nodes, start = embedded_forest(3, topics_each=1)
    np.testing.assert_array_equal(train(nodes, start.copy(), EmbeddingTuning(), np.asarray), start)


def test_the_projection_roughly_keeps_cosines():
    rows = random_rows(np.random.default_rng(1), 30, 20, 8)
    dense = np.array([[row.get(term, 0) for term in range(20)] for row in rows])
    dense /= np.linalg.norm(dense, axis=1, keepdims=True)
    projected = lone_leaves(rows, [{}] * len(rows))
    assert np.abs(projected @ projected.T - dense @ dense.T).mean() < WORD_AXES.stop**-0.5


def lone_leaves(words, landmarks, **tuning):
    nodes = np.zeros(len(words), NODE)
    nodes["size"], nodes["merged_into"] = 10, NONE
    return project(nodes, word_rows(words), word_rows(landmarks), load_vectors(), EmbeddingTuning(**tuning))


def test_meaning_and_landmarks_each_draw_leaves_with_no_word_in_common_near():
    texts = ["earthquake victims rescue", "地震 遇难 救援", "football goal referee"]
    words = [dict.fromkeys(Analyser().analyse([text]).tokens["term"].tolist(), 1) for text in texts]
    quake, translated, match = lone_leaves(words, [{}] * 3)
    by_words = lone_leaves(words, [{}] * 3, meaning=0.0)
    assert quake @ (translated - match) > by_words[0] @ (by_words[1] - by_words[2]) + 0.1
    here, _, also_here = lone_leaves(words, [{7: 10}] * 3)
    assert here @ also_here > quake @ match + 0.1
