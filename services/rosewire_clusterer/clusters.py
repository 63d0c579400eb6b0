"""One tick's embedded trees, read and clustered."""

import numpy as np

from rosewire_clusterer.spectral import spectral_clusters
from rosewire_clusterer.tracking import LeafNews
from rosewire_clusterer.tuning import ClusterTuning
from rosewire_shared.compiled import Array, kernel, unpack
from rosewire_shared.trees import EMBEDDING_SIZE, NODE, NONE
from rosewire_shared.v1.pipeline_pb2 import TreeGroups
from rosewire_shared.word_rows import WordRows


class EmbeddedTrees:
    """One part of a tick."""

    def __init__(self, part: TreeGroups) -> None:
        self.nodes = unpack(part.nodes, NODE)
        self.words = WordRows.from_message(part.words)
        self.embeddings = unpack(part.embeddings, np.float32).reshape(-1, EMBEDDING_SIZE)
        self.leaf_nodes = np.flatnonzero(self.nodes["leaf"])

    def clusters(self, tuning: ClusterTuning) -> list[list[LeafNews]]:
        return self.grouped(spectral_clusters(self.embeddings[self.leaf_nodes], tuning))

    def grouped(self, clusters: list[Array]) -> list[list[LeafNews]]:
        """The leaves at these positions among the leaves."""
        leaves = self.nodes.take(self.leaf_nodes)
        words = self.words.take(self.leaf_nodes).packed()
        news = list(zip(leaves["leaf"].tolist(), leaves["size"].tolist(), words, strict=True))
        return [[news[position] for position in cluster.tolist()] for cluster in clusters]

    def above(self, leaves: Array) -> tuple[Array, Array, Array, Array]:
        """The rose trees of these leaf ids alone: nodes, their parents' places and sizes; and the leaves' nodes."""
        return _above(self.nodes, leaves)


@kernel
def _above(nodes: Array, leaves: Array) -> tuple[Array, Array, Array, Array]:
    sizes, own = np.zeros(len(nodes), np.int64), np.zeros(len(nodes), np.bool_)
    for node in range(len(nodes)):
        if nodes[node].leaf:
            for leaf in leaves:
                own[node] |= leaf == nodes[node].leaf
            sizes[node] = nodes[node].size * own[node]
        else:
            sizes[node] = sizes[nodes[node].left] + sizes[nodes[node].right]
    shown, parents, places = np.empty_like(sizes), np.empty_like(sizes), np.empty_like(sizes)
    count = 0
    for node in range(len(nodes) - 1, -1, -1):
        above = nodes[node].merged_into
        places[node] = parents[count] = NONE if above == NONE else places[above]
        forks = own[node] or (nodes[node].leaf == 0 and 0 < sizes[nodes[node].left] < sizes[node])
        if forks and not (nodes[node].dissolved and places[node] != NONE):
            shown[count], places[node] = node, count
            count += 1
    return shown[:count], parents[:count], sizes[shown[:count]], np.flatnonzero(own)
