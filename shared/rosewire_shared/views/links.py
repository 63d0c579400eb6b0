"""The link view: posts that pass on one address, or that answer, quote or repost one post, are about one thing."""

import re
from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, offsets_of
from rosewire_shared.kernels.key_table import lookup, new_table, setdefault
from rosewire_shared.kernels.shortlists import Shortlists, merge_shortlists, shortlists_of, weight_in
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.trees import NONE
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.text.characters import hash_texts
from rosewire_shared.views.contract import Leaves, Opinion, opinion

# A node is known by this many of its links.
_LINKS = 4
# One page has many addresses, which differ in these. A site's front page is no subject, and goes whole.
_TRIMMINGS = re.compile(
    r"^https?://(?:[^/?]*/?(?:[?#].*)?$|www\.|m\.)?|(?:[?&]utm_[^&#]*)+(?=#|$)|(?<=[?&])utm_[^&#]*&|#.*|/$"
)


class Targets(NamedTuple):
    lists: Shortlists  # What each node's posts point to, and how many of them do.
    sizes: Array


class LinkView(NamedTuple):
    # Its weight where all of the smaller node's posts point where the other's do. The others' weights sum to 1.
    weight: float = 0.3
    # What it then adds to the tree's likelihood, which would refuse nodes with few words in common.
    evidence: float = 1.0
    # Even a single post looks for the tree that has its link.
    least_posts: int = 1

    def tags(self, posts: Posts, knowledge: Knowledge) -> WordRows:
        if not posts.has_links:
            return WordRows.of_terms(np.zeros(len(posts), np.uint64))
        targets = [sorted({_TRIMMINGS.sub("", link) for link in links} - {""}) for links in posts.linked()]
        terms = WordRows.of_terms(hash_texts([target for each in targets for target in each]))
        return WordRows(offsets_of(np.fromiter(map(len, targets), np.int64, len(targets))), terms.words)

    def summarise(self, leaves: Leaves) -> Targets:
        return Targets(shortlists_of(leaves.tags_from(self), leaves.most_nodes, _LINKS), leaves.node_sizes())

    def landmarks(self, leaves: Leaves) -> WordRows:
        return leaves.tags_from(self)

    @inner_kernel
    def merge(self, targets: Targets, left: int, right: int, merged: int) -> None:
        targets.sizes[merged] = targets.sizes[left] + targets.sizes[right]
        merge_shortlists(targets.lists, left, right, merged)

    @inner_kernel
    def compare(self, targets: Targets, left: int, right: int) -> Opinion:
        lists, sizes, shared = targets.lists, targets.sizes, 0.0
        small, large = (left, right) if sizes[left] <= sizes[right] else (right, left)
        for slot in range(_LINKS):
            if lists.weights[small, slot] > 0 and weight_in(lists, large, lists.terms[small, slot]) > 0:
                shared += lists.weights[small, slot]
        share = min(shared / sizes[small], 1.0)
        return opinion(1.0, share * self.weight, evidence=share * self.evidence)

    @kernel
    def candidates(self, targets: Targets, asking: Array, among: Array, count: int) -> Array:
        """Gives for each of a node's links the first node that has it."""
        lists, found = targets.lists, np.full((len(asking), count), NONE, np.int32)
        firsts = new_table(_LINKS * len(among))
        for node in among:
            for slot in range(_LINKS):
                if lists.weights[node, slot] > 0:
                    setdefault(firsts, np.uint64(lists.terms[node, slot]), node)
        for row in range(len(asking)):
            for slot in range(min(_LINKS, count)):
                if lists.weights[asking[row], slot] > 0:
                    found[row, slot] = lookup(firsts, np.uint64(lists.terms[asking[row], slot]))
        return found
