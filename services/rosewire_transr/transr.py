"""UMH-TransR: Equations 17 to 19 of Peng et al., trained by gradient descent.

K leaves give only K − 1 triplets, too few to place them from a random start. So training starts from the nodes'
words and stays anchored there, and one more term draws each node to the merge that it went into.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss, normalize

from rosewire_shared.compiled import Array
from rosewire_shared.trees import EMBEDDING_SIZE, NONE, RELATIONS
from rosewire_transr.tuning import EmbeddingTuning

RELATION_SIZE = 16


class Triplets(NamedTuple):
    """Row i of `members` holds node numbers: left, right, the merge they made, and a wrong right."""

    members: Tensor
    relations: Tensor
    has_negative: Tensor


def make_triplets(nodes: Array, start: Array, device: torch.device) -> Triplets:
    """The wrong triplet swaps in the root of another tree that is most like the right one: a hard negative."""
    merges, roots = np.flatnonzero(nodes["left"] != NONE), np.flatnonzero(nodes["merged_into"] == NONE)
    left, right = nodes["left"][merges], nodes["right"][merges]
    likeness = start[right] @ start[roots].T
    likeness[nodes["root"][merges, None] == roots] = -np.inf
    members = np.stack([left, right, merges, roots[likeness.argmax(axis=1)]])
    columns = (members, nodes["relation"][merges].astype(np.int64), np.array([len(roots) > 1], np.float32))
    return Triplets(*(torch.from_numpy(column).to(device) for column in columns))


def margin_loss(
    members: Sequence[Tensor], triplets: Triplets, projections: Tensor, translations: Tensor, margin: float
) -> Tensor:
    """Equation 19, given the embeddings of the triplets' members."""
    left, right, _, wrong = members
    # Equation 17 is linear, so differences can be projected, and by all four relations in one product.
    projected = torch.stack([left - right, left - wrong]) @ projections + translations.view(-1)
    by_relation = projected.view(2, -1, *translations.shape).square().sum(-1)  # Equation 18
    scores = by_relation.gather(2, triplets.relations.view(1, -1, 1).expand(2, -1, 1))
    return ((margin + scores[0] - scores[1]).relu() * triplets.has_negative).sum()


def train(nodes: Array, start: Array, tuning: EmbeddingTuning, device: torch.device) -> Array:
    """A unit vector for each node."""
    if len(nodes) == 0 or nodes["left"].max() == NONE:
        return start
    triplets = make_triplets(nodes, start, device)
    anchors = torch.from_numpy(start).to(device)
    embeddings = anchors.clone().requires_grad_()
    # Each relation starts as a different, equally wide view of the topic space, scaled to keep distances.
    views = torch.eye(EMBEDDING_SIZE, RELATIONS * RELATION_SIZE, device=device)
    projections = (views * (EMBEDDING_SIZE / RELATION_SIZE) ** 0.5).requires_grad_()
    translations = torch.zeros(RELATIONS, RELATION_SIZE, device=device, requires_grad=True)
    # A root can be the negative of any number of triplets, and the relations are in all of them.
    uses = torch.bincount(triplets.members.view(-1), minlength=len(nodes)).clamp(min=2)[:, None] / 2
    for _ in range(tuning.steps):
        members = embeddings.index_select(0, triplets.members.view(-1)).view(4, -1, EMBEDDING_SIZE).unbind()
        loss = margin_loss(members, triplets, projections, translations, tuning.margin) / RELATIONS
        for operand in members[:2]:
            loss = loss + tuning.parent_pull * mse_loss(operand, members[2], reduction="sum")
        gradients = torch.autograd.grad(loss, (embeddings, projections, translations))
        with torch.no_grad():
            embeddings.lerp_(anchors, tuning.rate * tuning.anchor).addcdiv_(
                gradients[0], uses, value=-tuning.rate
            )
            projections.sub_(gradients[1], alpha=tuning.rate / len(triplets.relations))
            translations.sub_(gradients[2], alpha=tuning.rate / len(triplets.relations))
    return normalize(embeddings.detach()).cpu().numpy()
