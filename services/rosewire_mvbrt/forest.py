"""One stream's live forest. A tick rebuilds the trees that changed and their neighbours, and no others.

Trees are rebuilt from their leaves, so a topic placed badly when it had one post can move once it has ten.
That stays cheap because a tree's small, stale leaves are folded into its others.
"""

import math
from collections import defaultdict
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from rosewire_mvbrt.leaves import Leaf, Tree, add_words, as_arrays
from rosewire_mvbrt.neighbours import nearest_leaves, trees_near_in_words, trees_proposed
from rosewire_mvbrt.rose_tree import NO_TREES, Built, build_forest
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.trees import FORGOTTEN, NONE
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.runtime.snapshot import State, typed
from rosewire_shared.v1.pipeline_pb2 import TreeGroups
from rosewire_shared.views.contract import ProposingView, Views
from rosewire_shared.views.groups import Group
from rosewire_shared.views.tags import LeafTags

_STORED_LEAF = np.dtype(
    [
        *((name, "<i8") for name in ("id", "topic", "tree", "size")),
        *((name, "<f8") for name in ("mean_hours", "variance", "last_hours")),
    ]
)
_STORED_LINK = np.dtype([("leaf", "<i8"), ("topic", "<i8"), ("posts", "<f8")])


class TopicNews(NamedTuple):
    """A tick's changes from all shards: packed word rows by topic, and each post with its mixture and time."""

    topic_ids: list[int]
    words: list[bytes]
    mixtures: Array
    times_ms: Array
    tick: TreeGroups  # It has the posts, and is given their tags.


class Rebuilt(NamedTuple):
    trees: Built
    post_leaves: Array
    # The id of each leaf that is gone, with the one that took it in or FORGOTTEN.
    retired: list[tuple[int, int]]


class Forest:
    def __init__(self, horizon_ms: int, tuning: TreeTuning, views: Views, knowledge: Knowledge) -> None:
        self._horizon_hours, self._tuning = horizon_ms / HOUR_MS, tuning
        self._views, self._tags, self._knowledge = views, LeafTags(views, knowledge), knowledge
        self._proposing_views = [view for view in views if isinstance(view, ProposingView)]
        self._leaves: dict[int, Leaf] = {}  # By topic.
        self._trees: dict[int, Tree] = {}  # By the id of the first leaf.
        self._last_id = 0
        self._expired_hours = 0.0

    def update(self, news: TopicNews, now_ms: int, event_share: float, timed: bool) -> Rebuilt:
        """Takes in a tick's news, and gives the trees that it rebuilt."""
        tuning = self._tuning.for_stream(event_share, timed)
        now_hours = now_ms / HOUR_MS
        retired = self._expire(now_hours)
        self._tags.retire(retired)
        if not len(news.mixtures):
            return Rebuilt(NO_TREES, np.zeros(0, np.uint64), retired)
        changed, post_leaves = self._take_in(news)
        if self._tags:
            self._tags.add(news.tick, post_leaves.tolist())
        leaves = self._open_trees(changed, tuning)
        trees = _grouped(leaves, [leaf.tree or -leaf.id for leaf in leaves])
        folded: dict[int, int] = {}
        # A tree that comes out with too many leaves is folded and built once more.
        for _ in range(2):
            newly = self._fold(trees, now_hours)
            self._tags.retire(newly.items())
            folded = {leaf: newly.get(into, into) for leaf, into in folded.items()} | newly
            leaves = [leaf for leaf in leaves if leaf.id not in newly]
            records, rows, links = as_arrays(leaves)
            tags = self._tags.of_leaves(records["id"].tolist())
            nodes, words, _ = built = build_forest(
                records, rows, links, tags, tuning, self._views, self._knowledge
            )
            trees = _grouped(leaves, nodes["root"][: len(leaves)].tolist())
            if max(map(len, trees.values()), default=0) <= tuning.urgent_leaves:
                break
        retired += folded.items()
        post_leaves = np.array([folded.get(leaf, leaf) for leaf in post_leaves.tolist()], np.uint64)
        roots = np.flatnonzero(nodes["merged_into"] == NONE)
        root_words = dict(zip(roots.tolist(), words.take(roots).packed(), strict=True))
        for root, members in trees.items():
            self._plant(members, root_words[root])
        return Rebuilt(built, post_leaves, retired)

    def _plant(self, leaves: list[Leaf], words: bytes) -> None:
        self._trees[leaves[0].id] = Tree(
            leaves, words, max(leaf.last_hours for leaf in leaves), _size(leaves)
        )
        for leaf in leaves:
            leaf.tree = leaves[0].id

    def _take_in(self, news: TopicNews) -> tuple[list[Leaf], Array]:
        """Adds the news to the leaves. Gives those that changed, and the id of each post's leaf."""
        topics, of_post, sizes = np.unique(news.mixtures["topic"], return_inverse=True, return_counts=True)
        hours = news.times_ms / HOUR_MS
        means = np.bincount(of_post, hours) / sizes
        variances = np.bincount(of_post, (hours - means[of_post]) ** 2) / sizes
        lasts = np.zeros(len(topics))
        np.maximum.at(lasts, of_post, hours)
        changed = []
        for topic, size, mean, variance, last in zip(
            *(column.tolist() for column in (topics, sizes, means, variances, lasts)), strict=True
        ):
            leaf = self._leaves.get(topic)
            if leaf and mean - leaf.mean_hours <= self._tuning.episode_hours:
                leaf.add_posts(size, mean, variance, last)
            else:
                if leaf:
                    # An old topic may have caught a new story, so the tree gets to judge its new posts apart.
                    leaf.topic = -leaf.id
                    self._leaves[leaf.topic] = self._leaves.pop(topic)
                self._last_id += 1
                leaf = self._leaves[topic] = Leaf(self._last_id, topic, 0, size, mean, variance, last)
            changed.append(leaf)

        positions = {leaf.topic: position for position, leaf in enumerate(changed)}
        gains = [
            (row, positions[topic])
            for topic, row in zip(news.topic_ids, news.words, strict=True)
            if topic in positions
        ]
        add_words(
            changed, [row for row, _ in gains], [position for _, position in gains], self._tuning.leaf_words
        )
        shared = news.mixtures.compress(news.mixtures["second_share"] > self._tuning.delta)
        for topic, second in zip(shared["topic"].tolist(), shared["second_topic"].tolist(), strict=True):
            if second in self._leaves:  # Most second topics are chatter, which never comes here.
                self._leaves[topic].link(second, self._tuning.leaf_links)
        return changed, np.array([leaf.id for leaf in changed], np.uint64)[of_post]

    def _open_trees(self, changed: list[Leaf], tuning: TreeTuning) -> list[Leaf]:
        """Takes down the trees that hold or resemble these leaves, and gives all the leaves to be placed."""
        opened = [self._trees.pop(tree) for tree in dict.fromkeys(leaf.tree for leaf in changed) if tree]
        fresh = [leaf for leaf in changed if not leaf.tree]
        if self._trees:
            ids, trees = list(self._trees), list(self._trees.values())
            words = [tree.words for tree in opened] + [leaf.words for leaf in changed]
            near = trees_near_in_words(words, trees, tuning)
            near += self._proposed(opened + [Tree([leaf], leaf.words, 0, 0) for leaf in fresh], trees)
            opened += [self._trees.pop(ids[position]) for position in sorted(set(near))]
        # The latest come last, so that each word's burst and background are taken from them.
        return sorted(
            [leaf for tree in opened for leaf in tree.leaves] + fresh, key=lambda leaf: leaf.last_hours
        )

    def _proposed(self, changed: list[Tree], trees: list[Tree]) -> list[int]:
        """Gives the positions of the trees that the views propose for those that have grown by a step."""
        growth, tuning = self._tuning.proposing_growth, self._tuning
        grown = [
            tree
            for tree in changed
            if int(math.log(_size(tree.leaves), growth)) > math.log(tree.size or 0.5, growth)
        ]
        asks = [[self._can_ask(view, tree.leaves) for view in self._proposing_views] for tree in grown]
        seekers = [
            self._group_of(tree.leaves, tree.words) for tree, own in zip(grown, asks, strict=True) if any(own)
        ]
        if not seekers:
            return []
        views = [view for view, *own in zip(self._proposing_views, *asks, strict=True) if any(own)]
        least_posts = max(tuning.proposed_posts, min(view.least_posts for view in views))
        positions, groups = [place for place, tree in enumerate(trees) if tree.size >= least_posts], []
        for tree in map(trees.__getitem__, positions):
            tree.group = tree.group or self._group_of(tree.leaves, tree.words)
            groups.append(tree.group)
        found = trees_proposed(views, seekers, groups, self._knowledge, tuning.open_trees)
        return [positions[each] for each in found]

    def _can_ask(self, view: ProposingView, leaves: list[Leaf]) -> bool:
        return _size(leaves) >= view.least_posts and self._tags.has_any(view, (leaf.id for leaf in leaves))

    def _group_of(self, leaves: list[Leaf], words: bytes) -> Group:
        return Group(_size(leaves), words, self._tags.of_group([leaf.id for leaf in leaves]))

    def _fold(self, trees: dict[int, list[Leaf]], now_hours: float) -> dict[int, int]:
        """Folds the lesser leaves of each overgrown tree into the nearest of the rest. Gives their ids, paired."""
        folded = {}
        for members in trees.values():
            if len(members) <= self._tuning.most_leaves:
                continue
            members.sort(
                key=lambda leaf: -leaf.size / (1 + (now_hours - leaf.last_hours) / self._tuning.stale_hours)
            )
            kept, lesser = members[: self._tuning.kept_leaves], members[self._tuning.kept_leaves :]
            targets = nearest_leaves(lesser, kept)
            add_words(kept, [leaf.words for leaf in lesser], targets, self._tuning.leaf_words)
            for leaf, target in zip(lesser, targets, strict=True):
                kept[target].add_posts(leaf.size, leaf.mean_hours, leaf.variance, leaf.last_hours)
                folded[leaf.id] = kept[target].id
                del self._leaves[leaf.topic]
        return folded

    def _expire(self, now_hours: float) -> list[tuple[int, int]]:
        """Forgets the trees that have been quiet for the horizon, and more if there are too many leaves."""
        excess = len(self._leaves) - self._tuning.most_live_leaves
        interval_hours = self._horizon_hours / self._tuning.expiries_per_horizon
        if excess <= 0 and now_hours - self._expired_hours < interval_hours:
            return []
        self._expired_hours = now_hours
        quiet = {key: now_hours - tree.last_hours for key, tree in self._trees.items()}
        doomed = [key for key, hours in quiet.items() if hours > self._horizon_hours]
        if excess > 0:
            worth = {
                key: sum(leaf.size for leaf in self._trees[key].leaves) / (hours + 1e-3)
                for key, hours in quiet.items()
            }
            doomed += sorted(worth, key=worth.__getitem__)[: int(self._tuning.evicted_share * len(worth)) + 1]
        gone = [leaf for key in dict.fromkeys(doomed) for leaf in self._trees.pop(key).leaves]
        for leaf in gone:
            del self._leaves[leaf.topic]
        return [(leaf.id, FORGOTTEN) for leaf in gone]

    def state(self) -> State:
        leaves = [leaf for tree in self._trees.values() for leaf in tree.leaves]
        links = [(place, *link) for place, leaf in enumerate(leaves) for link in leaf.links.items()]
        return {
            "leaves": np.array(list(map(attrgetter(*_STORED_LEAF.names or ()), leaves)), _STORED_LEAF),
            "leaf_words": WordRows.from_packed([leaf.words for leaf in leaves]).state(),
            "links": np.array(links, _STORED_LINK),
            "tree_words": WordRows.from_packed([tree.words for tree in self._trees.values()]).state(),
            "last_id": self._last_id,
            "expired_hours": self._expired_hours,
        } | self._tags.state()

    def restore(self, state: State) -> None:
        self._last_id, self._expired_hours = state["last_id"], state["expired_hours"]
        self._tags.restore(state)
        stored, words = typed(state["leaves"], _STORED_LEAF), WordRows.restored(state["leaf_words"]).packed()
        leaves = [
            Leaf(**dict(zip(stored.dtype.names or (), fields, strict=True)), words=row)
            for fields, row in zip(stored.tolist(), words, strict=True)
        ]
        for place, topic, posts in typed(state["links"], _STORED_LINK).tolist():
            leaves[place].links[topic] = posts
        self._leaves = {leaf.topic: leaf for leaf in leaves}
        trees = _grouped(leaves, [leaf.tree for leaf in leaves]).values()
        for members, row in zip(trees, WordRows.restored(state["tree_words"]).packed(), strict=True):
            self._plant(members, row)


def _size(leaves: list[Leaf]) -> int:
    return sum([leaf.size for leaf in leaves])


def _grouped(leaves: list[Leaf], trees: list[int]) -> dict[int, list[Leaf]]:
    members = defaultdict(list)
    for leaf, tree in zip(leaves, trees, strict=True):
        members[tree].append(leaf)
    return members
