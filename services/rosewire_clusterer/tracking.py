"""Matching each tick's clusters to lasting events: which are announced, which merge, and where posts go.

A post is given to an event once, for good. A leaf can move on to another event, and takes only its later posts.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from rosewire_clusterer.newsworthiness import Judge
from rosewire_clusterer.singles import Single, restored_singles, singles_state, witnesses
from rosewire_clusterer.tuning import (
    AMPLE_POSTS,
    EVENT_WORDS,
    JUDGED_POSTS,
    MOST_WAITING,
    RAREST_JUDGING,
    SIZE_POWER,
    ClusterTuning,
)
from rosewire_shared.kernels.compiled import Array, kernel
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.trees import FORGOTTEN
from rosewire_shared.messages.word_rows import WordRows, total_of_packed
from rosewire_shared.runtime.snapshot import State, typed
from rosewire_shared.v1.pipeline_pb2 import TreeGroups
from rosewire_shared.views.asking import panel_of, similarities_among
from rosewire_shared.views.contract import Views
from rosewire_shared.views.groups import Group, as_leaves
from rosewire_shared.views.tags import LeafTags

NO_EVENT = 0
_STORED_LEAF = np.dtype([(name, "<i8") for name in ("id", "event", "size", "waiting")])

# A leaf's id, its number of posts, and its packed words.
LeafNews = tuple[int, int, bytes]


@dataclass(slots=True, eq=False)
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
    def __init__(
        self, tuning: ClusterTuning, views: Views, knowledge: Knowledge, last_event: int = NO_EVENT
    ) -> None:
        self._tuning, self._views, self._tags = tuning, views, LeafTags(views, knowledge)
        self._knowledge = knowledge
        self._leaves: dict[int, _Leaf] = {}
        self._members: dict[int, dict[int, _Leaf]] = {}
        self.last_event = last_event

    def waiting(self) -> list[Single]:
        """Gives the posts that are in no event yet."""
        return list(_waiting_in(self._leaves.values()))

    @property
    def events(self) -> Collection[int]:
        return self._members.keys()

    def loose_share(self) -> float:
        """Gives the share of the live leaves' posts that are in no event."""
        leaves = self._leaves.values()
        return _size(leaf for leaf in leaves if not leaf.event) / max(_size(leaves), 1)

    def let_go(self, keys: set[int]) -> None:
        """Stops the posts with these keys from waiting, as they have been given to events another way."""
        for leaf in self._leaves.values():
            if leaf.waiting:
                leaf.waiting = [post for post in leaf.waiting if post.key not in keys]

    def leaves_of(self, event: int) -> Iterable[int]:
        return self._members[event].keys()

    def words_of(self, event: int) -> Array:
        """Gives the event's word distribution, in which a leaf counts by its posts and a stray one for little."""
        leaves = self._members[event].values()
        rows = WordRows.from_packed([leaf.words for leaf in leaves])
        _weigh_by_size(rows.offsets, rows.words, np.array([leaf.size for leaf in leaves], np.int64))
        return rows.total(EVENT_WORDS)

    def tags_of(self, event: int) -> dict[str, bytes]:
        return self._tags.of_group(self._members[event])

    def update(
        self,
        news: list[list[LeafNews]],
        message: TreeGroups,
        posts: list[Single],
        post_leaves: list[int],
        retired: list[list[int]],
        judge: Judge,
    ) -> Changes:
        """Takes in a tick's clusters, its posts with the leaf of each, and the leaves that it retired."""
        changes, clusters = Changes(), list(map(self._refreshed, news))
        self._retire(retired, changes)
        self._tags.retire(retired)
        if self._tags and posts:
            self._tags.add(message, post_leaves)
        homes = list(map(self._leaves.__getitem__, post_leaves))
        for leaf, single in zip(homes, posts, strict=True):
            leaf.waiting.append(single)
        # A large cluster changes little with one more post, so it is judged at only some, chosen by their keys.
        grown = {
            leaf
            for leaf, single in zip(homes, posts, strict=True)
            if single.key % min(1 + len(leaf.waiting) // AMPLE_POSTS, RAREST_JUDGING) == 0
        }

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
                del leaf.waiting[:-MOST_WAITING]
        changes.ended = [event for event, leaves in self._members.items() if not leaves]
        for event in changes.ended:
            del self._members[event]
        return changes

    def _refreshed(self, news: list[LeafNews]) -> list[_Leaf]:
        cluster = []
        for leaf_id, size, words in news:
            leaf = self._leaves.get(leaf_id) or self._leaves.setdefault(leaf_id, _Leaf(leaf_id))
            leaf.size, leaf.words = size, words
            cluster.append(leaf)
        return cluster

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
        """Gives the events that have most of their posts in this cluster, the largest first."""
        held: dict[int, int] = {}
        for leaf in cluster:
            if leaf.event:
                held[leaf.event] = held.get(leaf.event, 0) + leaf.size
        if not held:
            return []
        heirs = [event for event in held if 2 * held[event] > _size(self._members[event].values())]
        return sorted(heirs, key=lambda event: -held[event])

    def _continue(self, cluster: list[_Leaf], events: list[int], changes: Changes) -> None:
        """Merges the events that a cluster continues, where the views agree, and gives them its other leaves."""
        main, apart = events[0], {}
        for event in events[1:]:
            # A merge cannot be undone, so one tick in the same cluster is not enough: the views must agree too.
            first, second = (self._group_of(self._members[each].values()) for each in (main, event))
            if self._similarities(first, [second])[0] >= self._tuning.merge_similarity:
                main = self._merge(main, event, changes)
            else:
                apart[event] = second
        if apart:
            apart[main] = self._group_of(self._members[main].values())
        for leaf in cluster:
            if leaf.event != main and leaf.event not in apart:
                self._move(leaf, self._nearest(leaf, apart) if apart else main)

    def _nearest(self, leaf: _Leaf, events: dict[int, Group]) -> int:
        return list(events)[int(self._similarities(self._group_of([leaf]), list(events.values())).argmax())]

    def _group_of(self, leaves: Collection[_Leaf]) -> Group:
        tags = self._tags.of_group([leaf.id for leaf in leaves])
        return Group(_size(leaves), _summed(leaves).tobytes(), tags)

    def _similarities(self, first: Group, others: list[Group]) -> Array:
        """Gives the similarity in all the views of one group to each of the others."""
        panel = panel_of(self._views, as_leaves([first, *others], self._knowledge))
        similarities: Array = np.multiply(*similarities_among(panel, 1 + len(others)))[0, 1:]
        return similarities

    def _consider(self, cluster: list[_Leaf], judge: Judge, grown: set[_Leaf]) -> None:
        """Announces a cluster that continues no event, or lets it wait."""
        event = NO_EVENT
        waiting = [] if grown.isdisjoint(cluster) else _latest_witnesses(cluster)
        if waiting and (
            (len(waiting) >= judge.least_posts and judge.is_news(_summed(cluster), waiting))
            or judge.is_follow_up(waiting)
        ):
            event = self.last_event = self.last_event + 1
            self._members[event] = {}
        for leaf in cluster:
            if leaf.event != event:
                self._move(leaf, event)

    def _merge(self, first: int, second: int, changes: Changes) -> int:
        """Makes two events one, and gives the survivor, which is the older."""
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
                [(leaf.id, leaf.event, leaf.size, len(leaf.waiting)) for leaf in leaves], _STORED_LEAF
            ),
            "words": WordRows.from_packed([leaf.words for leaf in leaves]).state(),
            "waiting": singles_state(self.waiting()),
            "members": [
                {"event": event, "leaves": np.array(list(members), np.int64)}
                for event, members in self._members.items()
            ],
            "last_event": self.last_event,
        } | self._tags.state()

    def restore(self, state: State, stream: str) -> None:
        self.last_event = state["last_event"]
        self._tags.restore(state)
        waiting, words = iter(restored_singles(state["waiting"], stream)), WordRows.restored(state["words"])
        stored = typed(state["leaves"], _STORED_LEAF).tolist()
        for (leaf_id, event, size, count), row in zip(stored, words.packed(), strict=True):
            self._leaves[leaf_id] = _Leaf(leaf_id, event, size, row, list(islice(waiting, count)))
        for members in state["members"]:
            self._members[members["event"]] = {
                each: self._leaves[each] for each in members["leaves"].tolist()
            }


def _waiting_in(leaves: Iterable[_Leaf]) -> Iterator[Single]:
    return chain.from_iterable([leaf.waiting for leaf in leaves])


def _latest_witnesses(leaves: list[_Leaf]) -> list[Single]:
    """Gives as many of the last witnesses among the waiting posts as the judge reads."""
    latest_first = chain.from_iterable([reversed(leaf.waiting) for leaf in reversed(leaves)])
    found: list[Single] = []
    while some := list(islice(latest_first, JUDGED_POSTS - len(found))):
        found += witnesses(some)
    return found[::-1]


def _size(leaves: Iterable[_Leaf]) -> int:
    return sum([leaf.size for leaf in leaves])


def _summed(leaves: Collection[_Leaf]) -> Array:
    """Gives the heaviest words of the leaves together."""
    return total_of_packed([leaf.words for leaf in leaves], EVENT_WORDS)


@kernel
def _weigh_by_size(offsets: Array, words: Array, sizes: Array) -> None:
    """Scales each row so that the weight of its heaviest word depends only on its size."""
    for leaf in range(len(sizes)):
        row = words[offsets[leaf] : offsets[leaf + 1]]
        top = row[0].weight if len(row) else 1.0
        scale = sizes[leaf] ** SIZE_POWER / top
        for word in row:
            word.weight *= scale
