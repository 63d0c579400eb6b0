"""Training UMH-TransR by gradient descent.

K leaves give only K − 1 triplets, too few to place them from a random start. So training starts from the nodes'
words and stays anchored there, and one more term draws each node to the merge that it went into.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from rosewire_shared.compiled import Array, offsets_of
from rosewire_shared.trees import EMBEDDING_SIZE, NONE, RELATIONS
from rosewire_transr.margin import Relations, margin_gradient, relation_columns
from rosewire_transr.tuning import EmbeddingTuning

RELATION_SIZE = 16
LEFT, RIGHT, MERGE, WRONG = range(4)
# The loss depends on four differences of a triplet's members: two for the margin, and two for the pull.
_DIFFERENCES = ((LEFT, RIGHT), (LEFT, WRONG), (LEFT, MERGE), (RIGHT, MERGE))
# Each relation starts as a different, equally wide view of the topic space, scaled to keep distances.
_VIEWS = (
    np.eye(EMBEDDING_SIZE, RELATIONS * RELATION_SIZE, dtype=np.float32)
    * (EMBEDDING_SIZE / RELATION_SIZE) ** 0.5
)


def triplet_members(nodes: Array, start: Array) -> Array:
    """Rows of node numbers: LEFT, RIGHT, their MERGE, and a WRONG right.

    That is the root of another tree that is most like the right one: a hard negative.
    """
    merges, roots = np.flatnonzero(nodes["left"] != NONE), np.flatnonzero(nodes["merged_into"] == NONE)
    left, right = nodes["left"][merges], nodes["right"][merges]
    likeness = start[right] @ start[roots].T
    likeness[np.arange(len(merges)), np.searchsorted(roots, nodes["root"][merges])] = -np.inf
    return np.stack([left, right, merges, roots[likeness.argmax(axis=1)]])


class _Differences:
    """From nodes to their differences, and back. Sums of rows in a fixed order, so a GPU repeats itself too."""

    def __init__(self, members: Array, nodes: int, device: torch.device) -> None:
        ends = members[np.array(_DIFFERENCES)].transpose(0, 2, 1).ravel()
        signs = np.tile(np.array([1, -1], np.float32), len(ends) // 2)
        by_node = np.argsort(ends, kind="stable")
        # A root can be the negative of any number of triplets, so a node's step is shared among its uses.
        shares = 2 / np.bincount(members.ravel(), minlength=nodes).clip(2).astype(np.float32)
        forward = ends, np.arange(0, len(ends), 2), signs
        back = (
            by_node // 2,
            offsets_of(np.bincount(ends, minlength=nodes))[:-1],
            (signs * shares[ends])[by_node],
        )
        self._forward, self._back = (
            [torch.from_numpy(each).to(device) for each in way] for way in (forward, back)
        )

    def of(self, embeddings: Tensor) -> Tensor:
        return _weighted_sums(embeddings, *self._forward).view(len(_DIFFERENCES), -1, EMBEDDING_SIZE)

    def to_nodes(self, gradient: Tensor) -> Tensor:
        return _weighted_sums(gradient.view(-1, EMBEDDING_SIZE), *self._back)


def _weighted_sums(rows: Tensor, chosen: Tensor, starts: Tensor, weights: Tensor) -> Tensor:
    return embedding_bag(chosen, rows, starts, mode="sum", per_sample_weights=weights)


@torch.inference_mode()
def train(nodes: Array, start: Array, tuning: EmbeddingTuning, device: torch.device) -> Array:
    """A unit vector for each node."""
    if len(nodes) == 0 or nodes["left"].max() == NONE:
        return start
    members = triplet_members(nodes, start)
    differences = _Differences(members, len(nodes), device)
    columns = relation_columns(nodes["relation"][members[MERGE]], RELATION_SIZE).to(device)
    relations = Relations(torch.tensor(_VIEWS, device=device), torch.zeros(_VIEWS.shape[1], device=device))
    anchors = torch.from_numpy(start).to(device)
    embeddings = anchors.clone()
    # A lone tree has no wrong triplets.
    margin = tuning.margin if (nodes["root"] != nodes["root"][0]).any() else -np.inf
    for _ in range(tuning.steps):
        gradient = differences.of(embeddings)
        losing, by_differences, by_relations = margin_gradient(gradient[:2], columns, relations, margin)
        gradient[:2].zero_().index_copy_(1, losing, by_differences / RELATIONS)
        gradient[2:] *= 2 * tuning.parent_pull
        embeddings.lerp_(anchors, tuning.rate * tuning.anchor).sub_(
            differences.to_nodes(gradient), alpha=tuning.rate
        )
        relations.descend(by_relations, tuning.rate / RELATIONS / len(columns))
    return normalize(embeddings).cpu().numpy()
