"""Trains UMH-TransR by gradient descent, on numpy or on torch.

K leaves give only K − 1 triplets, too few to place them from a random start. So training starts from what the
views know of the nodes and stays anchored there, and one more term draws each node to the merge that it went into.
"""

import numpy as np
from array_api_compat import array_namespace, to_device

from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.trees import EMBEDDING_SIZE, NONE, RELATIONS
from rosewire_transr.backends import Mover
from rosewire_transr.margin import Relations, Tensor, margin_gradient, relation_columns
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
    """Sums the gradients of the triplets' members by node. It gathers and never scatters, so a GPU repeats itself.

    A node is the MERGE of one triplet at most. It is also the LEFT or the RIGHT of one, unless it is a root, and
    only roots are WRONG.
    """

    def __init__(self, members: Array, nodes: int, move: Mover) -> None:
        count, roots = members.shape[1], np.unique(members[WRONG])
        # The rows of the gradient: LEFT, RIGHT and MERGE by triplet, the roots' sums, and one of zeros.
        as_merge, as_other = np.full((2, nodes), 3 * count + len(roots))
        as_merge[members[MERGE]] = 2 * count + np.arange(count)
        as_other[members[:MERGE].ravel()] = np.arange(2 * count)
        as_other[roots] = 3 * count + np.arange(len(roots))
        self._as_merge, self._as_other = move(as_merge), move(as_other)
        self._root_uses = move((np.append(roots, NONE)[:, None] == members[WRONG]).astype(np.float32))
        # A root can be the negative of any number of triplets, so a node's step is shared among its uses.
        uses = np.bincount(members.ravel(), minlength=nodes).clip(2).astype(np.float32)
        self._shares = move(2 / uses[:, None])

    def by_node(self, left: Tensor, right: Tensor, merge: Tensor, wrong: Tensor) -> Tensor:
        rows = array_namespace(left).concat([left, right, merge, self._root_uses @ wrong])
        return (rows[self._as_merge] + rows[self._as_other]) * self._shares


def train(nodes: Array, start: Array, tuning: EmbeddingTuning, move: Mover) -> Array:
    """Gives a unit vector for each node."""
    if len(nodes) == 0 or nodes["left"].max() == NONE:
        return start
    members = triplet_members(nodes, start)
    roles, ends = _Roles(members, len(nodes), move), move(members)
    columns = move(relation_columns(nodes["relation"][members[MERGE]], RELATION_SIZE))
    relations = Relations(move(_FIRST_MATRICES.copy()), move(np.zeros(RELATIONS * RELATION_SIZE, np.float32)))
    anchors = embeddings = move(start)
    xp = array_namespace(anchors)
    # A lone tree has no wrong triplets.
    margin = tuning.margin if (nodes["root"] != nodes["root"][0]).any() else -np.inf
    for _ in range(tuning.steps):
        vectors = embeddings[ends]
        # RIGHT and WRONG are the two ends that the margin compares LEFT with.
        by_differences, by_relations = margin_gradient(
            vectors[LEFT] - vectors[RIGHT::2], columns, relations, margin
        )
        true, wrong = by_differences / RELATIONS
        left_pull, right_pull = 2 * tuning.parent_pull * (vectors[:MERGE] - vectors[MERGE])
        gradient = roles.by_node(true + wrong + left_pull, right_pull - true, -left_pull - right_pull, -wrong)
        embeddings = embeddings - tuning.rate * (gradient + tuning.anchor * (embeddings - anchors))
        relations.descend(by_relations, tuning.rate / RELATIONS / len(columns))
    lengths = xp.sqrt(xp.sum(embeddings * embeddings, axis=1, keepdims=True))
    return np.asarray(to_device(embeddings / (lengths + 1e-12), "cpu"))
