"""The tags that views give to posts, summed for each live leaf and kept from tick to tick."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.trees import FORGOTTEN
from rosewire_shared.messages.word_rows import WordRows, packed_total
from rosewire_shared.runtime.snapshot import State, typed
from rosewire_shared.v1.pipeline_pb2 import TreeGroups
from rosewire_shared.views.contract import TaggingView, View, Views, name_of

MOST_TAGS = 32  # A leaf, a tree or an event keeps this many of each view's tags: the heaviest.


class LeafTags:
    """Keeps the sum of each leaf's tags. It is false, and keeps nothing, if none of the views gives tags."""

    def __init__(self, views: Views, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._views = {name_of(view): view for view in views if isinstance(view, TaggingView)}
        self._rows: dict[str, dict[int, bytes]] = {name: {} for name in self._views}  # By view and leaf id.

    def __bool__(self) -> bool:
        return bool(self._views)

    def add(self, trees: TreeGroups, post_leaves: list[int]) -> None:
        """Adds the tags of each of a tick's posts to its leaf. Any that `trees` lacks are written into it."""
        given = {each.view: WordRows.from_message(each.rows) for each in trees.post_tags}
        if missing := [name for name in self._views if name not in given]:
            posts = Posts.from_message(trees.posts)
            for name in missing:
                given[name] = self._views[name].tags(posts, self._knowledge)
                trees.post_tags.add(view=name, rows=given[name].to_message())
        for name in self._views:
            tags = given[name]
            if (count := len(tags.offsets) - 1) != len(post_leaves):
                raise ValueError(f"{name} gave {count} rows of tags for {len(post_leaves)} posts")
            if len(tags.words):
                _add_rows(self._rows[name], tags, post_leaves)

    def retire(self, pairs: Collection[Sequence[int]]) -> None:
        """Moves each leaf's tags to the leaf that it is paired with, or drops them if that is FORGOTTEN."""
        for rows in self._rows.values():
            moved = [(rows.pop(leaf, b""), successor) for leaf, successor in pairs]
            if moved := [(row, successor) for row, successor in moved if row and successor != FORGOTTEN]:
                _add_rows(rows, WordRows.from_packed([row for row, _ in moved]), [leaf for _, leaf in moved])

    def has_any(self, view: View, ids: Iterable[int]) -> bool:
        """Says whether the view has anything to go by in these leaves. One that gives no tags always has."""
        rows = self._rows.get(name_of(view))
        return rows is None or not rows.keys().isdisjoint(ids)

    def of_leaves(self, ids: Sequence[int]) -> dict[str, WordRows]:
        """Gives each view's tags, with a row for each of these leaves."""
        return {
            name: WordRows.from_packed([rows.get(leaf, b"") for leaf in ids])
            for name, rows in self._rows.items()
        }

    def of_group(self, ids: Collection[int]) -> dict[str, bytes]:
        """Gives each view's tags for these leaves together, packed."""
        return {
            name: packed_total([rows[leaf] for leaf in ids if leaf in rows], MOST_TAGS)
            for name, rows in self._rows.items()
        }

    def state(self) -> State:
        """Gives the fields to add to its owner's state, which are none if no view gives tags."""
        return {
            f"tags_of_{name}": {"leaves": np.array(list(rows), np.int64)}
            | WordRows.from_packed(list(rows.values())).state()
            for name, rows in self._rows.items()
        }

    def restore(self, state: State) -> None:
        """Reads its owner's state. A view that was added since then starts with no tags."""
        for name in self._rows:
            if stored := state.get(f"tags_of_{name}"):
                leaves = typed(stored["leaves"], np.int64).tolist()
                self._rows[name] = dict(zip(leaves, WordRows.restored(stored).packed(), strict=True))


def _add_rows(rows: dict[int, bytes], added: WordRows, leaves: list[int]) -> None:
    places = {leaf: place for place, leaf in enumerate(dict.fromkeys(leaves))}
    both = WordRows.from_packed([rows.get(leaf, b"") for leaf in places]).followed_by(added)
    sums = both.summed(np.array([*places.values(), *map(places.__getitem__, leaves)], np.int64), MOST_TAGS)
    rows.update({leaf: row for leaf, row in zip(places, sums.packed(), strict=True) if row})
