"""Matching each tick's clusters to lasting events: which are announced, which merge, and where posts go.

A post is given to an event once, for good. A leaf can move on to another event, and takes only its later posts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rosewire_clusterer.newsworthiness import is_news
from rosewire_clusterer.tuning import ClusterTuning
from rosewire_shared.compiled import Array
from rosewire_shared.posts import Posts
from rosewire_shared.snapshot import State
from rosewire_shared.trees import FORGOTTEN
from rosewire_shared.word_rows import WordRows, cosine

NO_EVENT = 0
EVENT_WORDS = 64
_MOST_WAITING = 2000  # Per leaf; beyond it the oldest become chatter.


@dataclass(slots=True)
class _Leaf:
    event: int = NO_EVENT
    size: int = 0
    words: bytes = b""
    waiting: list[Posts] = field(default_factory=list)


class LeafNews(NamedTuple):
    id: int
    size: int
    words: bytes


@dataclass
class Changes:
    """What a tick did. Events are numbered in the order of their announcement."""

    gains: dict[int, list[Posts]] = field(default_factory=lambda: defaultdict(list))
    merged_into: dict[int, int] = field(default_factory=dict)
    ended: list[int] = field(default_factory=list)


class Tracker:
    def __init__(self, tuning: ClusterTuning) -> None:
        self._tuning = tuning
        self._leaves: dict[int, _Leaf] = {}
        self._members: dict[int, dict[int, _Leaf]] = {}
        self._last_event = NO_EVENT

    def leaves_of(self, event: int) -> Iterable[int]:
        return self._members[event].keys()

    def words_of(self, event: int) -> Array:
        return _summed(self._members[event].values())

    def update(
        self,
        clusters: list[list[LeafNews]],
        posts: Posts,
        post_leaves: Array,
        retired: Array,
        event_share: float,
    ) -> Changes:
        changes = Changes()
        for cluster in clusters:
            for news in cluster:
                leaf = self._leaves.get(news.id) or self._leaves.setdefault(news.id, _Leaf())
                leaf.size, leaf.words = news.size, news.words
        self._retire(retired.tolist(), changes)
        arrivals = defaultdict(list)
        for position, leaf_id in enumerate(post_leaves.tolist()):
            arrivals[leaf_id].append(position)

        members = [{news.id: self._leaves[news.id] for news in cluster} for cluster in clusters]
        # Heirs are judged before any leaf moves, so that the order of clusters does not matter.
        sizes = {
            event: sum(leaf.size for leaf in self._members[event].values()) for event in _events_in(members)
        }
        heirs = [self._heirs(cluster, sizes) for cluster in members]
        for cluster, events in zip(members, heirs, strict=True):
            if events:
                self._continue(cluster, events, changes)
        for cluster, events in zip(members, heirs, strict=True):
            if not events:
                self._consider(cluster, posts, arrivals, event_share)
        self._deliver(members, posts, arrivals, changes)
        for event in [event for event, leaves in self._members.items() if not leaves]:
            del self._members[event]
            changes.ended.append(event)
        return changes

    def _retire(self, pairs: list[list[int]], changes: Changes) -> None:
        for leaf_id, successor_id in pairs:
            if (leaf := self._leaves.get(leaf_id)) is None:
                continue
            if successor_id != FORGOTTEN:
                successor = self._leaves[successor_id]
                successor.waiting += leaf.waiting
                if leaf.event and (not successor.event or len(self._members[leaf.event]) == 1):
                    self._inherit(successor_id, leaf.event, changes)
            self._move(leaf_id, NO_EVENT)
            del self._leaves[leaf_id]

    def _inherit(self, leaf_id: int, event: int, changes: Changes) -> None:
        """An event's leaf was folded into this one."""
        owner = self._leaves[leaf_id].event
        if not owner:
            self._move(leaf_id, event)
        elif owner != event:
            self._merge(min(owner, event), max(owner, event), changes)

    def _heirs(self, cluster: dict[int, _Leaf], sizes: dict[int, int]) -> list[int]:
        """The events that have most of their posts in this cluster, the largest first."""
        held: Counter[int] = Counter()
        for leaf in cluster.values():
            held[leaf.event] += leaf.size
        return [
            event
            for event, size in held.most_common()
            if event and size > self._tuning.merge_share * sizes[event]
        ]

    def _continue(self, cluster: dict[int, _Leaf], events: list[int], changes: Changes) -> None:
        main, apart = events[0], {}
        for event in events[1:]:
            # A merge cannot be undone, so one tick in the same cluster is not enough: their words must agree too.
            if cosine(self.words_of(main), words := self.words_of(event)) >= self._tuning.merge_cosine:
                main, merged = min(main, event), max(main, event)
                self._merge(main, merged, changes)
            else:
                apart[event] = words
        if apart:
            apart[main] = self.words_of(main)
        for leaf_id, leaf in cluster.items():
            if leaf.event != main and leaf.event not in apart:
                words = _summed([leaf]) if apart else None
                self._move(
                    leaf_id, main if words is None else max(apart, key=lambda e: cosine(words, apart[e]))
                )

    def _consider(
        self, cluster: dict[int, _Leaf], posts: Posts, arrivals: dict[int, list[int]], event_share: float
    ) -> None:
        """Announce a cluster that continues no event, if it is news."""
        tuning = self._tuning
        size = sum(leaf.size for leaf in cluster.values())
        positions = [position for leaf_id in cluster for position in arrivals.get(leaf_id, ())]
        if size < tuning.least_dense_posts or not positions:
            return
        rows = [part.rows for leaf in cluster.values() for part in leaf.waiting] + [
            posts.rows.take(positions)
        ]
        if is_news(_summed(cluster.values()), rows, event_share, tuning):
            self._last_event += 1
            self._members[self._last_event] = {}
            for leaf_id in cluster:
                self._move(leaf_id, self._last_event)
        elif size >= tuning.split_posts:
            for leaf_id in cluster:
                self._move(leaf_id, NO_EVENT)

    def _deliver(
        self, clusters: list[dict[int, _Leaf]], posts: Posts, arrivals: dict[int, list[int]], changes: Changes
    ) -> None:
        gained = defaultdict(list)
        for cluster in clusters:
            for leaf_id, leaf in cluster.items():
                positions = arrivals.get(leaf_id)
                if leaf.event:
                    if leaf.waiting:
                        changes.gains[leaf.event] += leaf.waiting
                        leaf.waiting = []
                    if positions:
                        gained[leaf.event] += positions
                elif positions:
                    waiting = Posts.joined([*leaf.waiting, posts.take(np.array(positions))])
                    if len(waiting) > _MOST_WAITING:
                        waiting = waiting.take(waiting.time_order()[-_MOST_WAITING:])
                    leaf.waiting = [waiting]
        for event, positions in gained.items():
            changes.gains[event].append(posts.take(np.array(positions)))

    def _merge(self, survivor: int, merged: int, changes: Changes) -> None:
        for leaf_id in list(self._members[merged]):
            self._move(leaf_id, survivor)
        del self._members[merged]
        changes.merged_into[merged] = survivor

    def _move(self, leaf_id: int, event: int) -> None:
        leaf = self._leaves[leaf_id]
        if leaf.event:
            del self._members[leaf.event][leaf_id]
        leaf.event = event
        if event:
            self._members[event][leaf_id] = leaf

    def state(self) -> State:
        leaves = [
            [leaf_id, leaf.event, leaf.size, leaf.words, [part.to_bytes() for part in leaf.waiting]]
            for leaf_id, leaf in self._leaves.items()
        ]
        members = [[event, list(leaves)] for event, leaves in self._members.items()]
        return {"leaves": leaves, "members": members, "last_event": self._last_event}

    def restore(self, state: State) -> None:
        self._last_event = state["last_event"]
        for leaf_id, event, size, words, waiting in state["leaves"]:
            self._leaves[leaf_id] = _Leaf(event, size, words, list(map(Posts.from_bytes, waiting)))
        for event, leaf_ids in state["members"]:
            self._members[event] = {leaf_id: self._leaves[leaf_id] for leaf_id in leaf_ids}


def _events_in(clusters: list[dict[int, _Leaf]]) -> set[int]:
    return {leaf.event for cluster in clusters for leaf in cluster.values()} - {NO_EVENT}


def _summed(leaves: Iterable[_Leaf]) -> Array:
    rows = [leaf.words for leaf in leaves]
    return WordRows.from_packed(rows).summed(np.zeros(len(rows), np.int64), EVENT_WORDS).words
