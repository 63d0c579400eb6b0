"""Two small views that tag each post with its author, which is a number."""

from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import inner_kernel, kernel
from rosewire_shared.messages.trees import NONE
from rosewire_shared.views.contract import opinion
from sparse_rows import word_rows


def _tags(self, posts, knowledge):
    return word_rows([{int(author): 1} if author else {} for author in posts.authors])


def _summarise(self, leaves):
    """A node's summary has a bit for each of its authors."""
    tags, authors = leaves.tags_from(self), np.zeros(leaves.most_nodes, np.int64)
    for leaf in range(len(leaves.sizes)):
        authors[leaf] = sum(1 << author for author in tags.row(leaf)["term"].tolist())
    return authors


@inner_kernel
def _merge(self, authors, left, right, merged):
    authors[merged] = authors[left] | authors[right]


class SameAuthor(NamedTuple):
    """Joins nodes that have an author in common."""

    weight: float = 1.0
    least_posts: int = 1

    tags, summarise, merge = _tags, _summarise, _merge

    @inner_kernel
    def compare(self, authors, left, right):
        if authors[left] & authors[right]:
            return opinion(1.0, self.weight, evidence=1.0)
        return opinion()

    @kernel
    def candidates(self, authors, asking, among, count):
        found = np.full((len(asking), count), NONE, np.int32)
        for row, node in enumerate(asking):
            same = among[authors[among] & authors[node] != 0][:count]
            found[row, : len(same)] = same
        return found


class OtherAuthors(NamedTuple):
    """Vetoes the merge of nodes that both have authors, but none in common."""

    tags, summarise, merge = _tags, _summarise, _merge

    @inner_kernel
    def compare(self, authors, left, right):
        if authors[left] and authors[right] and not authors[left] & authors[right]:
            return opinion(factor=0.0)
        return opinion()
