"""Matching each tick's clusters to lasting events: which are announced, which merge, and where posts go.

A post is given to an event once, for good. A leaf can move on to another event, and takes only its later posts.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from rosewire_clusterer.newsworthiness import Judge
from rosewire_clusterer.tuning import ClusterTuning
from rosewire_shared.compiled import Array, kernel
from rosewire_shared.posts import Posts, Single
from rosewire_shared.snapshot import State
from rosewire_shared.trees import FORGOTTEN
from rosewire_shared.word_rows import WordRows, cosine

NO_EVENT = 0
EVENT_WORDS = 64
_SIZE_POWER = 0.6  # Under 1, so that an event's smaller strands keep a keyword or two.
_MOST_WAITING = 1000  # Per leaf; beyond it the oldest become chatter.

# A leaf's id, its number of posts, and its packed words.
LeafNews = tuple[int, int, bytes]


@dataclass(slots=True)
class _Leaf:
    id: int
    event: int = NO_EVENT
    size: int = 0
    words: bytes = b""
    waiting: list[Single] = field(default_factory=list)


@dataclass
class Changes:
    """What a tick did. Events are numbered in the order of their announcement."""

    gains: dict[int, list[Single]] = field(default_factory=lambda: defaultdict(list))
    merged_into: dict[int, int] = field(default_factory=dict)
    ended: list[int] = field(default_factory=list)


class Tracker:
    def __init__(self, tuning: ClusterTuning, judge: type[Judge] = Judge) -> None:
        self._tuning, self._judge = tuning, judge
        self._leaves: dict[int, _Leaf] = {}
        self._members: dict[int, dict[int, _Leaf]] = {}
        self._last_event = NO_EVENT

    def leaves_of(self, event: int) -> Iterable[int]:
        return self._members[event].keys()

    def words_of(self, event: int) -> Array:
        """The event's word distribution, in which a leaf counts by its posts and a stray one for little."""
        leaves = self._members[event].values()
        rows = WordRows.from_packed([leaf.words for leaf in leaves])
        _weigh_by_size(rows.offsets, rows.words, np.array([leaf.size for leaf in leaves]))
        return rows.summed(np.zeros(len(leaves), np.int64), EVENT_WORDS).words

    def _tree_words(self, event: int) -> Array:
        return _summed(self._members[event].values())

    def update(
        self,
        news: list[list[LeafNews]],
        posts: Posts,
        post_leaves: Array,
        retired: Array,
        event_share: float,
        timed: bool,
    ) -> Changes:
        changes, judge = Changes(), self._judge(event_share, timed, self._tuning)
        clusters = [[self._refresh(*leaf) for leaf in cluster] for cluster in news]
        self._retire(retired.tolist(), changes)
        for leaf_id, single in zip(post_leaves.tolist(), posts.singles(), strict=True):
            self._leaves[leaf_id].waiting.append(single)
        grown = set(post_leaves.tolist())

        # Heirs are found before any leaf moves, so that the order of clusters does not matter.
        heirs = list(map(self._heirs, clusters))
        for cluster, events in zip(clusters, heirs, strict=True):
            if events:
                self._continue(cluster, events, changes)
            else:
                self._consider(cluster, judge, grown)
        for cluster in clusters:
            for leaf in cluster:
                if leaf.event and leaf.waiting:
                    changes.gains[leaf.event] += leaf.waiting
                    leaf.waiting = []
                del leaf.waiting[:-_MOST_WAITING]
        changes.ended = [event for event, leaves in self._members.items() if not leaves]
        for event in changes.ended:
            del self._members[event]
        return changes

    def _refresh(self, leaf_id: int, size: int, words: bytes) -> _Leaf:
        leaf = self._leaves.get(leaf_id) or self._leaves.setdefault(leaf_id, _Leaf(leaf_id))
        leaf.size, leaf.words = size, words
        return leaf

    def _retire(self, pairs: list[list[int]], changes: Changes) -> None:
        for leaf_id, successor_id in pairs:
            if (leaf := self._leaves.pop(leaf_id, None)) is None:
                continue
            if successor_id != FORGOTTEN:
                successor = self._leaves[successor_id]
                successor.waiting += leaf.waiting
                if leaf.event and not successor.event:
                    self._move(successor, leaf.event)
                elif leaf.event and len(self._members[leaf.event]) == 1:
                    self._merge(leaf.event, successor.event, changes)  # All of it is now inside the other.
            self._move(leaf, NO_EVENT)

    def _heirs(self, cluster: list[_Leaf]) -> list[int]:
        """The events that have most of their posts in this cluster, the largest first."""
        held: dict[int, int] = {}
        for leaf in cluster:
            if leaf.event:
                held[leaf.event] = held.get(leaf.event, 0) + leaf.size
        heirs = [event for event in held if 2 * held[event] > _size(self._members[event].values())]
        return sorted(heirs, key=lambda event: -held[event])

    def _continue(self, cluster: list[_Leaf], events: list[int], changes: Changes) -> None:
        main, apart = events[0], {}
        for event in events[1:]:
            # A merge cannot be undone, so one tick in the same cluster is not enough: their words must agree too.
            if cosine(self._tree_words(main), words := self._tree_words(event)) >= self._tuning.merge_cosine:
                main = self._merge(main, event, changes)
            else:
                apart[event] = words
        if apart:
            apart[main] = self._tree_words(main)
        for leaf in cluster:
            if leaf.event != main and leaf.event not in apart:
                self._move(leaf, _nearest(_summed([leaf]), apart) if apart else main)

    def _consider(self, cluster: list[_Leaf], judge: Judge, grown: set[int]) -> None:
        """A cluster that continues no event is announced, or waits."""
        event = NO_EVENT
        if (
            sum(len(leaf.waiting) for leaf in cluster) >= judge.least_posts
            and any(leaf.id in grown for leaf in cluster)
            and judge.is_news(_summed(cluster), [single for leaf in cluster for single in leaf.waiting])
        ):
            event = self._last_event = self._last_event + 1
            self._members[event] = {}
        for leaf in cluster:
            self._move(leaf, event)

    def _merge(self, first: int, second: int, changes: Changes) -> int:
        """The older survives."""
        survivor, merged = sorted((first, second))
        for leaf in list(self._members[merged].values()):
            self._move(leaf, survivor)
        del self._members[merged]
        changes.merged_into[merged] = survivor
        return survivor

    def _move(self, leaf: _Leaf, event: int) -> None:
        if leaf.event:
            del self._members[leaf.event][leaf.id]
        leaf.event = event
        if event:
            self._members[event][leaf.id] = leaf

    def state(self) -> State:
        leaves = self._leaves.values()
        return {
            "leaves": np.array(
                [(leaf.id, leaf.event, leaf.size, len(leaf.waiting)) for leaf in leaves], np.int64
            ),
            "words": list(WordRows.from_packed([leaf.words for leaf in leaves])),
            "waiting": Posts.from_singles([single for leaf in leaves for single in leaf.waiting]).to_bytes(),
            "members": [
                [event, np.array(list(members), np.int64)] for event, members in self._members.items()
            ],
            "last_event": self._last_event,
        }

    def restore(self, state: State) -> None:
        self._last_event = state["last_event"]
        waiting, words = (
            iter(Posts.from_bytes(state["waiting"]).singles()),
            WordRows(*state["words"]).packed(),
        )
        for (leaf_id, event, size, count), row in zip(state["leaves"].tolist(), words, strict=True):
            self._leaves[leaf_id] = _Leaf(leaf_id, event, size, row, list(islice(waiting, count)))
        for event, leaf_ids in state["members"]:
            self._members[event] = {leaf_id: self._leaves[leaf_id] for leaf_id in leaf_ids.tolist()}


def _size(leaves: Iterable[_Leaf]) -> int:
    return sum(leaf.size for leaf in leaves)


def _summed(leaves: Iterable[_Leaf]) -> Array:
    rows = [leaf.words for leaf in leaves]
    return WordRows.from_packed(rows).summed(np.zeros(len(rows), np.int64), EVENT_WORDS).words


@kernel
def _weigh_by_size(offsets: Array, words: Array, sizes: Array) -> None:
    for leaf in range(len(sizes)):
        row = words[offsets[leaf] : offsets[leaf + 1]]
        top = row[0].weight if len(row) else 1.0
        for word in row:
            word.weight *= sizes[leaf] ** _SIZE_POWER / top


def _nearest(words: Array, events: dict[int, Array]) -> int:
    return max(events, key=lambda event: cosine(words, events[event]))
