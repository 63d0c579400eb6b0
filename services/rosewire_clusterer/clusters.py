"""One tick's embedded trees, read and clustered."""

from collections.abc import Iterable

import numpy as np

from rosewire_clusterer.tracking import LeafNews
from rosewire_clusterer.tuning import NODE_WORDS
from rosewire_shared.kernels.compiled import Array, kernel
from rosewire_shared.messages.trees import EMBEDDING_SIZE, NODE, NONE
from rosewire_shared.messages.word_rows import WORD
from rosewire_shared.v1.pipeline_pb2 import TreeGroups

# Its parent's place, its size and its top terms.
ShownNode = tuple[int, int, list[int]]


class EmbeddedTrees:
    """One part of a tick."""

    def __init__(self, part: TreeGroups) -> None:
        self.nodes = np.frombuffer(part.nodes, NODE)
        self.embeddings = np.frombuffer(part.embeddings, np.float32).reshape(-1, EMBEDDING_SIZE)
        self.leaf_nodes = self.nodes["leaf"].nonzero()[0]
        self._words = part.words.words
        self._terms = np.frombuffer(self._words, WORD)["term"]
        self._starts = np.frombuffer(part.words.offsets, np.int64).tolist()

    def clusters(self) -> list[list[LeafNews]]:
        """Gives the leaves of each tree."""
        trees: dict[int, list[int]] = {}
        for position, root in enumerate(self.nodes["root"][self.leaf_nodes].tolist()):
            trees.setdefault(root, []).append(position)
        return self.grouped(trees.values())

    def grouped(self, clusters: Iterable[Iterable[int]]) -> list[list[LeafNews]]:
        """The leaves at these positions among the leaves."""
        ids, sizes = self.nodes["leaf"].tolist(), self.nodes["size"].tolist()
        words, starts, width = self._words, self._starts, WORD.itemsize
        news = [
            (ids[node], sizes[node], words[starts[node] * width : starts[node + 1] * width])
            for node in self.leaf_nodes.tolist()
        ]
        return [[news[position] for position in cluster] for cluster in clusters]

    def above(self, leaves: Array, first_place: int, embedding: Array) -> list[ShownNode]:
        """The rose trees of these leaf ids alone, from the roots down. Adds the leaves' vectors to `embedding`."""
        terms, starts = self._terms, self._starts
        return [
            (parent, size, terms[starts[node] : min(starts[node] + NODE_WORDS, starts[node + 1])].tolist())
            for node, parent, size in _above(
                self.nodes, self.embeddings, leaves, first_place, embedding
            ).tolist()
        ]


@kernel
def _above(nodes: Array, embeddings: Array, leaves: Array, first_place: int, embedding: Array) -> Array:
    """Rows of node, parent's place and size."""
    sizes, own = np.zeros(len(nodes), np.int64), np.zeros(len(nodes), np.bool_)
    for node in range(len(nodes)):
        if nodes[node].leaf:
            for leaf in leaves:
                own[node] |= leaf == nodes[node].leaf
            if own[node]:
                sizes[node] = nodes[node].size
                for axis in range(EMBEDDING_SIZE):
                    embedding[axis] += sizes[node] * embeddings[node, axis]
        else:
            sizes[node] = sizes[nodes[node].left] + sizes[nodes[node].right]
    shown, places = np.empty((len(nodes), 3), np.int64), np.empty_like(sizes)
    count = 0
    for node in range(len(nodes) - 1, -1, -1):
        above = nodes[node].merged_into
        places[node] = parent = NONE if above == NONE else places[above]
        forks = own[node] or (nodes[node].leaf == 0 and 0 < sizes[nodes[node].left] < sizes[node])
        if forks and not (nodes[node].dissolved and parent != NONE):
            shown[count, 0], shown[count, 1], shown[count, 2] = node, parent, sizes[node]
            places[node] = first_place + count
            count += 1
    return shown[:count]
