"""The leaves of the live forest. A leaf is a topic, with any small ones that were folded into it."""

from dataclasses import dataclass, field

import numpy as np

from rosewire_mvbrt.rose_tree import LEAF, LINK
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.views.groups import Group
from rosewire_shared.views.times import pooled


@dataclass(slots=True)
class Leaf:
    id: int
    topic: int
    tree: int = 0
    size: int = 0
    mean_hours: float = 0.0
    variance: float = 0.0
    last_hours: float = 0.0
    words: bytes = b""
    # For each of some other topics, how many of this leaf's posts are also about it.
    links: dict[int, float] = field(default_factory=dict)

    def add_posts(self, size: int, mean_hours: float, variance: float, last_hours: float) -> None:
        self.size += size
        self.mean_hours, self.variance = pooled(
            self.mean_hours, self.variance, mean_hours, variance, size / self.size
        )
        self.last_hours = max(self.last_hours, last_hours)

    def link(self, topic: int, most_links: int) -> None:
        """Counts one more post as also about `topic`."""
        if topic not in self.links and len(self.links) == most_links:
            del self.links[min(self.links, key=self.links.__getitem__)]
        self.links[topic] = self.links.get(topic, 0.0) + 1


@dataclass(slots=True)
class Tree:
    leaves: list[Leaf]
    words: bytes
    last_hours: float
    size: int  # When it was built.
    group: Group | None = None  # What the views are shown of it, once they have asked.


def add_words(leaves: list[Leaf], rows: list[bytes], targets: list[int], most_words: int) -> None:
    """Adds each row to the leaf at its target position."""
    both = WordRows.from_packed([leaf.words for leaf in leaves] + rows)
    sums = both.summed(np.array([*range(len(leaves)), *targets], np.int64), most_words)
    for leaf, words in zip(leaves, sums.packed(), strict=True):
        leaf.words = words


def as_arrays(leaves: list[Leaf]) -> tuple[Array, WordRows, Array]:
    """Gives the LEAF records, the words and the LINK records that `build_forest` takes."""
    positions = {leaf.topic: position for position, leaf in enumerate(leaves)}
    links = [
        (position, positions[topic], posts)
        for position, leaf in enumerate(leaves)
        for topic, posts in leaf.links.items()
        if topic in positions
    ]
    records = np.array([(leaf.id, leaf.size, leaf.mean_hours, leaf.variance) for leaf in leaves], LEAF)
    return records, WordRows.from_packed([leaf.words for leaf in leaves]), np.array(links, LINK)
