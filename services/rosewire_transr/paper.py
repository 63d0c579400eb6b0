"""UMH-TransR as Peng et al. print it (Section 4.3): from a random start, on the tree's triplets alone."""

import numpy as np
import torch
from torch import Tensor

from rosewire_shared.kernels.compiled import Array, unpack
from rosewire_shared.messages.trees import EMBEDDING_SIZE, NODE, NONE, RELATIONS
from rosewire_shared.v1.pipeline_pb2 import TreeGroups
from rosewire_transr.margin import Relations, margin_slopes, relation_columns

TOPIC_SIZE, RELATION_SIZE, MARGIN = 100, 50, 1.0
# The paper gives none of these.
EPOCHS, BATCH_TRIPLETS, RATE = 100, 120, 0.01


def embed(tree: TreeGroups, seed: int) -> Array:
    """Gives a row for each node, padded with zeros to the width of the message."""
    nodes = unpack(tree.nodes, NODE)
    if len(nodes) == 0:
        return np.zeros((0, EMBEDDING_SIZE), np.float32)
    random = np.random.default_rng([seed, tree.tick.number])
    model = TransR(len(nodes), random)
    right, wrong = triplet_pairs(nodes, unpack(tree.lookalikes, np.int32).reshape(len(nodes), -1))
    model.train(right, wrong, random)
    return np.pad(model.topics.numpy(), ((0, 0), (0, EMBEDDING_SIZE - TOPIC_SIZE)))


def triplet_pairs(nodes: Array, lookalikes: Array) -> tuple[list[list[int]], list[list[tuple[int, int]]]]:
    """Gives the tree's triplets as left, right and relation, and for each the ends of its possible wrong ones.

    A wrong triplet replaces one end by a similar topic. None can be true, as a node is merged only once.
    """
    true, wrong = [], []
    for left, right, relation in nodes[nodes["left"] != NONE][["left", "right", "relation"]].tolist():
        ends = [(other, right) for other in lookalikes[left].tolist() if other not in (left, right)]
        ends += [(left, other) for other in lookalikes[right].tolist() if other not in (left, right)]
        if ends:
            true.append([left, right, relation])
            wrong.append(ends)
    return true, wrong


class TransR:
    """Trains the embeddings of one batch. The start and the limits on lengths are those of Lin et al. (2015)."""

    def __init__(self, nodes: int, random: np.random.Generator) -> None:
        self.topics = _unit_rows(nodes, TOPIC_SIZE, random)
        self.relations = Relations(
            torch.eye(TOPIC_SIZE, RELATION_SIZE).repeat(1, RELATIONS),
            _unit_rows(RELATIONS, RELATION_SIZE, random).view(-1),
        )

    def step(self, pairs: Array) -> None:
        """Steps down the gradient of Equation 19. A row is left, right, relation, wrong left and wrong right."""
        lefts, rights = torch.from_numpy(pairs.T[[0, 3]]), torch.from_numpy(pairs.T[[1, 4]])
        differences, matrices = self.topics[lefts] - self.topics[rights], self.relations.matrices
        columns = torch.from_numpy(relation_columns(pairs[:, 2], RELATION_SIZE))
        slopes = margin_slopes(differences @ matrices, columns, self.relations, MARGIN)
        by_differences = slopes @ matrices.T
        for ends, rate in ((lefts, -RATE), (rights, RATE)):
            self.topics.index_add_(0, ends.flatten(), by_differences.flatten(0, 1), alpha=rate)
        self.relations.descend(differences[0].T @ slopes[0] + differences[1].T @ slopes[1], slopes, RATE)

    def train(
        self, true: list[list[int]], wrong: list[list[tuple[int, int]]], random: np.random.Generator
    ) -> None:
        """Runs stochastic gradient descent, with a fresh wrong triplet for each true one in every epoch."""
        for _ in range(EPOCHS if true else 0):
            picks = random.integers(list(map(len, wrong))).tolist()
            rows = [[*triplet, *ends[pick]] for triplet, ends, pick in zip(true, wrong, picks, strict=True)]
            for pairs in np.split(random.permutation(rows), range(BATCH_TRIPLETS, len(rows), BATCH_TRIPLETS)):
                self.step(pairs)
            self._limit_lengths()

    def _limit_lengths(self) -> None:
        matrices, translations = self.relations
        for vectors in (self.topics, translations.view(RELATIONS, -1)):
            vectors.div_(vectors.norm(dim=1, keepdim=True).clamp(min=1))
        longest = (self.topics @ matrices).view(-1, RELATIONS, RELATION_SIZE).norm(dim=2).amax(dim=0)
        matrices.div_(longest.clamp(min=1).repeat_interleave(RELATION_SIZE))


def _unit_rows(rows: int, size: int, random: np.random.Generator) -> Tensor:
    vectors = torch.from_numpy(random.uniform(-1, 1, (rows, size)).astype(np.float32))
    return torch.nn.functional.normalize(vectors)
