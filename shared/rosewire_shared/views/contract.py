"""What a view is given, and what it must answer.

A view is a NamedTuple of its tuned numbers, with the methods of `View`. It may also have those of the
protocols below it. Nodes are numbered from 0: first the leaves, and then the merges in the order they are made.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from rosewire_shared.kernels.compiled import Array, also_kernel
from rosewire_shared.kernels.word_counts import WordCounts
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.word_rows import WordRows


class Links(NamedTuple):
    """Link i says that the leaves ends[2i] and ends[2i + 1] have posts[i] posts in common."""

    ends: Array
    posts: Array


@dataclass(eq=False)
class Leaves:
    """What is known of the things to be compared. They are a tree's leaves, or else whole trees, events or stories.

    Only a tree's leaves have links and times.
    """

    sizes: Array  # The number of posts in each.
    words: WordRows
    counts: WordCounts  # Of the same words.
    tags: Mapping[str, WordRows]  # By the name of the view that gave them.
    knowledge: Knowledge
    times: tuple[Array, Array] | None = None  # The mean and the variance of each one's times, in hours.
    links: Links | None = None

    @property
    def most_nodes(self) -> int:
        """How many nodes a view's summaries must have room for."""
        return 2 * len(self.sizes)

    def node_sizes(self) -> Array:
        """Gives the leaves' sizes, with room for those of the merges."""
        return np.concatenate((self.sizes, self.sizes))

    def tags_from(self, view: "View") -> WordRows:
        """Gives a row for each leaf: the heaviest of the tags that this view gave its posts, heaviest first."""
        return self.tags.get(name_of(view)) or WordRows.from_packed([b""] * len(self.sizes))


Opinion = tuple[float, float, float, float]


@also_kernel
def opinion(
    similarity: float = 0.0, weight: float = 0.0, factor: float = 1.0, evidence: float = 0.0
) -> Opinion:
    """Makes a view's answer about two nodes. With no arguments, the view has nothing to say.

    similarity: From 0 to 1. The views' similarities are averaged.
    weight: How much `similarity` counts in that average.
    factor: It multiplies the average. 0 vetoes the merge, whatever the other views say.
    evidence: It is added to the tree's log likelihood of the merge, for each unit of the smaller node's mass. The
        likelihood of the words alone refuses nodes that share no word, so a view that would join them gives some.
    """
    return float(similarity), float(weight), float(factor), float(evidence)


class View(Protocol):
    def summarise(self, leaves: Leaves) -> Any:
        """Gives a summary of each leaf, with room for the merges: an array by node, or a NamedTuple of arrays."""

    def merge(self, summaries: Any, left: int, right: int, merged: int) -> None:
        """Writes the summary of a new node from those of its two operands. It is an `inner_kernel`."""

    def compare(self, summaries: Any, left: int, right: int) -> Opinion:
        """Says how alike two nodes are, neither of which has been merged yet. It is an `inner_kernel`."""


@runtime_checkable
class ProposingView(View, Protocol):
    """A view that finds pairs to compare, beyond the pairs that share words."""

    @property
    def least_posts(self) -> int:
        """A tree of fewer posts neither asks it for trees to reopen, nor need be shown to it."""

    def candidates(self, summaries: Any, asking: Array, among: Array, count: int) -> Array:
        """Gives an int32 row of `count` nodes from `among` for each node in `asking`, padded with NONE.

        It is a `kernel`. It also chooses the trees that a changed leaf reopens.
        """


@runtime_checkable
class TaggingView(View, Protocol):
    """A view that needs more from posts than a leaf keeps of them."""

    def tags(self, posts: Posts, knowledge: Knowledge) -> WordRows:
        """Gives a row of tags for each post: any 64-bit terms, with positive weights. Each leaf keeps their sums."""


class LandmarkView(View, Protocol):
    """A view that has a part in the embeddings, beyond the shape that it gives the tree."""

    def landmarks(self, leaves: Leaves) -> WordRows:
        """Gives a row of terms for each leaf, each weighted by the posts that have it. Shared ones draw leaves near."""


Views = Sequence[View]


def name_of(view: View) -> str:
    """Gives the name that a view's tags are stored under."""
    return type(view).__name__
