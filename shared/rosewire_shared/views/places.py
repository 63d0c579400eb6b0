"""The place view: two earthquakes in different places are two."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, scramble, unpack
from rosewire_shared.kernels.shortlists import Shortlists, merge_shortlists, shortlists_of
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.trees import NONE
from rosewire_shared.messages.word_rows import WORD, WordRows
from rosewire_shared.places.mentions import mentions_in
from rosewire_shared.places.scenes import are_one_scene
from rosewire_shared.places.settling import settle
from rosewire_shared.views.contract import Leaves, Opinion, opinion

# A node is known by this many of its places.
_SPOTS = 6


class Spots(NamedTuple):
    lists: Shortlists  # The numbers of the places that each node names most, and how many of its posts name each.
    sizes: Array
    places: Array  # The gazetteer's.
    tuning: "PlaceView"


class PlaceView(NamedTuple):
    # The factor for two nodes that are sure of different places. Lower also parts a story's echoes abroad.
    floor: float = 0.02
    # How far they are sure and different is raised to this power. Higher parts only those that plainly are.
    caution: float = 1.0
    # A place that fewer than this share of a node's posts name is one that they only speak of, as in a debate.
    passing_share: float = 0.2
    # A node is sure of its place once this share of its posts name it.
    sure_share: float = 0.5

    def tags(self, posts: Posts, knowledge: Knowledge) -> WordRows:
        return mentions_in(knowledge.gazetteer, posts.texts.tolist())

    def summarise(self, leaves: Leaves) -> Spots:
        return spots_of(leaves, self)

    def landmarks(self, leaves: Leaves) -> WordRows:
        return WordRows(*_areas_of(spots_of(leaves, self), len(leaves.sizes)))

    @inner_kernel
    def merge(self, spots: Spots, left: int, right: int, merged: int) -> None:
        merge_spots(spots, left, right, merged)

    @inner_kernel
    def compare(self, spots: Spots, left: int, right: int) -> Opinion:
        agreement, sureness = compare_spots(spots, left, right)
        return opinion(factor=1 - (1 - self.floor) * (sureness * (1 - agreement)) ** self.caution)


def spots_of(leaves: Leaves, view: PlaceView) -> Spots:
    """Settles each leaf's place names. Without the place view no post is tagged, and no leaf has a place."""
    lists = shortlists_of(_settled(leaves, view), leaves.most_nodes, _SPOTS)
    return Spots(lists, leaves.node_sizes(), leaves.knowledge.gazetteer.places, view)


@lru_cache(1, typed=True)  # This view, its landmarks and the meaning view ask in turn.
def _settled(leaves: Leaves, view: PlaceView) -> WordRows:
    return settle(leaves.knowledge.gazetteer, leaves.tags_from(view))


def mentions_among(tags: Mapping[str, bytes]) -> Array:
    """Gives the place names among a group's tags."""
    return unpack(tags.get(PlaceView.__name__, b""), WORD)


def country_term(tags: Mapping[str, bytes], knowledge: Knowledge) -> int | None:
    """Gives a term for the country of the place that a group names most, which is the same in every language."""
    mentions = mentions_among(tags)
    if not len(places := settle(knowledge.gazetteer, WordRows(np.array([0, len(mentions)]), mentions)).words):
        return None
    return 1 + int(knowledge.gazetteer.places["country"][places["term"][0]])


@inner_kernel
def merge_spots(spots: Spots, left: int, right: int, merged: int) -> None:
    spots.sizes[merged] = spots.sizes[left] + spots.sizes[right]
    merge_shortlists(spots.lists, left, right, merged)


@inner_kernel
def compare_spots(spots: Spots, left: int, right: int) -> tuple[float, float]:
    """Gives how far two nodes' places agree, and how sure both are of their own. Both are from 0 to 1."""
    if spots.lists.weights[left, 0] == 0 or spots.lists.weights[right, 0] == 0:
        return 0.0, 0.0
    agreement, sureness = 0.0, 1.0
    for node, other in ((left, right), (right, left)):
        agreement, sureness = (
            max(agreement, _share_near(spots, node, other)),
            sureness * _sureness(spots, node),
        )
    return agreement, sureness


@inner_kernel
def _sureness(spots: Spots, node: int) -> float:
    """Goes by the share of a node's posts that name its first place, or one at the same scene."""
    share = _posts_near(spots, node, spots.lists.terms[node, 0]) / spots.sizes[node]
    passing, sure = spots.tuning.passing_share, spots.tuning.sure_share
    return float(min(max((share - passing) / (sure - passing), 0.0), 1.0))


@inner_kernel
def _posts_near(spots: Spots, node: int, place: int) -> float:
    numbers, posts = spots.lists
    near = 0.0
    for spot in range(_SPOTS):
        if posts[node, spot] > 0 and are_one_scene(spots.places, place, numbers[node, spot]):
            near += posts[node, spot]
    return near


@inner_kernel
def _share_near(spots: Spots, node: int, other: int) -> float:
    """Gives the share of a node's mentions that the other node's places bear out."""
    numbers, posts = spots.lists
    total = borne_out = 0.0
    for spot in range(_SPOTS):
        if posts[node, spot] > 0:
            near = _posts_near(spots, other, numbers[node, spot])
            total += posts[node, spot]
            borne_out += posts[node, spot] * min(near / posts[other, 0], 1.0)
    return borne_out / total


@kernel
def _areas_of(spots: Spots, leaves: int) -> tuple[Array, Array]:
    """Gives each leaf a row with its first place, and the region and the country that hold it."""
    offsets, areas, filled = np.zeros(leaves + 1, np.int64), np.zeros(3 * leaves, WORD), 0
    for leaf in range(leaves):
        number, posts = spots.lists.terms[leaf, 0], spots.lists.weights[leaf, 0]
        if posts > 0:
            for area in (np.int32(number), spots.places[number].region, spots.places[number].country):
                if area != NONE:
                    areas[filled].term, areas[filled].weight = scramble(area), posts
                    filled += 1
        offsets[leaf + 1] = filled
    return offsets, areas[:filled]
