"""Trains UMH-TransR by gradient descent, on numpy or on torch.

K leaves give only K − 1 triplets, too few to place them from a random start. So training starts from what the
views know of the nodes and stays anchored there, and one more term draws each node to the merge that it went into.
"""

import numpy as np
from array_api_compat import array_namespace, to_device

from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.trees import EMBEDDING_SIZE, NONE, RELATIONS
from rosewire_transr.backends import Mover
from rosewire_transr.margin import Relations, Tensor, margin_slopes, relation_columns
from rosewire_transr.tuning import RELATION_SIZE, EmbeddingTuning

LEFT, RIGHT, MERGE, WRONG = range(4)
# Each relation starts as a different sample of the axes, drawn evenly from all the views and scaled to keep distances.
_AXES = np.arange(0, EMBEDDING_SIZE, EMBEDDING_SIZE // (RELATIONS * RELATION_SIZE)).reshape(-1, RELATIONS)
_FIRST_MATRICES = np.eye(EMBEDDING_SIZE, dtype=np.float32).take(_AXES.T.ravel(), axis=1)
_FIRST_MATRICES *= (EMBEDDING_SIZE / RELATION_SIZE) ** 0.5


def triplet_members(nodes: Array, start: Array) -> Array:
    """Gives rows of node numbers: LEFT, RIGHT, their MERGE, and a WRONG right.

    That is the root of another tree that is most like the right one: a hard negative.
    """
    merges, roots = np.flatnonzero(nodes["left"] != NONE), np.flatnonzero(nodes["merged_into"] == NONE)
    left, right = nodes["left"][merges], nodes["right"][merges]
    likeness = start[right] @ start[roots].T
    likeness[np.arange(len(merges)), np.searchsorted(roots, nodes["root"][merges])] = -np.inf
    return np.stack([left, right, merges, roots[likeness.argmax(axis=1)]])


class _Roles:
    """Says what each node's step is made of. It gathers and never scatters, so a GPU repeats itself.

    A node is the MERGE of one triplet at most. It is also the LEFT or the RIGHT of one, unless it is a root, and
    only roots are WRONG.
    """

    def __init__(self, members: Array, nodes: int, move: Mover) -> None:
        count, roots = members.shape[1], np.flatnonzero(np.bincount(members[WRONG]))
        # The rows of the slopes: LEFT and RIGHT by triplet, the roots' sums, and one of zeros.
        rows = np.full(nodes, 2 * count + len(roots))
        rows[members[:MERGE].ravel()] = np.arange(2 * count)
        rows[roots] = 2 * count + np.arange(len(roots))
        self._rows = move(rows)
        self._root_uses = move((np.append(roots, NONE)[:, None] == members[WRONG]).astype(np.float32))
        # Each node's two operands and its merge. A node takes the place of any that it lacks, which exerts no pull.
        relatives = np.arange(nodes)[None].repeat(3, axis=0)
        relatives[:MERGE, members[MERGE]], relatives[MERGE, members[:MERGE]] = members[:MERGE], members[MERGE]
        self._relatives = move(relatives)
        # A root can be the negative of any number of triplets, so a node's step is shared among its uses.
        uses = np.maximum(np.bincount(members.ravel()), 2).astype(np.float32)
        self.shares = move(2 / uses[:, None])

    def by_node(self, slopes: Tensor) -> Tensor:
        """Turns the slopes of the triplets' differences into those of the nodes."""
        true, wrong = slopes
        return array_namespace(slopes).concat([true + wrong, -true, -(self._root_uses @ wrong)])[self._rows]

    def sum_of_relatives(self, embeddings: Tensor) -> Tensor:
        total = embeddings[self._relatives[LEFT]]
        for relative in (RIGHT, MERGE):
            total += embeddings[self._relatives[relative]]
        return total


def train(nodes: Array, start: Array, tuning: EmbeddingTuning, move: Mover) -> Array:
    """Gives a unit vector for each node. Those that are in no triplet keep their start."""
    if len(nodes) == 0 or nodes["left"].max() == NONE:
        return start
    members = triplet_members(nodes, start)
    kinds, is_used = nodes["relation"][members[MERGE]], np.bincount(members.ravel(), minlength=len(nodes)) > 0
    # A lone tree has no wrong triplets.
    margin = tuning.margin if (nodes["root"] != nodes["root"][0]).any() else -np.inf
    trained, places = start.copy(), is_used.cumsum() - 1
    trained[is_used] = _descend(start[is_used], places[members], kinds, margin, tuning, move)
    return trained


def _descend(
    start: Array, members: Array, kinds: Array, margin: float, tuning: EmbeddingTuning, move: Mover
) -> Array:
    """Takes the steps down the gradient. The margin's is worked out on the projections, which are far smaller."""
    roles, columns = _Roles(members, len(start), move), move(relation_columns(kinds, RELATION_SIZE))
    # RIGHT and WRONG are the two ends that the margin compares LEFT with.
    lefts, ends = move(members[LEFT]), move(members[RIGHT::2].copy())
    relations = Relations(move(_FIRST_MATRICES.copy()), move(np.zeros(RELATIONS * RELATION_SIZE, np.float32)))
    embeddings = move(start)
    # A step moves a node by these shares of the way to its start, and to each of its three relatives.
    to_start, to_relative = tuning.rate * tuning.anchor, tuning.rate * 2 * tuning.parent_pull * roles.shares
    anchors, kept = to_start * embeddings, 1 - to_start - 3 * to_relative
    for step in range(tuning.steps):
        projected = embeddings @ relations.matrices
        slopes = margin_slopes(projected[lefts] - projected[ends], columns, relations, margin)
        by_projections = roles.by_node(slopes)
        moved = roles.sum_of_relatives(embeddings)
        moved *= to_relative
        moved += anchors
        moved += kept * embeddings
        moved -= (by_projections * (tuning.rate / RELATIONS * roles.shares)) @ relations.matrices.T
        if step + 1 < tuning.steps:
            relations.descend(embeddings.T @ by_projections, slopes, tuning.rate / RELATIONS / len(kinds))
        embeddings = moved
    xp = array_namespace(embeddings)
    embeddings /= xp.sqrt(xp.vecdot(embeddings, embeddings))[:, None] + 1e-12
    return np.asarray(to_device(embeddings, "cpu"))
