"""Keeps a post out of a topic about another place. The tree can join two topics, but can never part one."""

from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel
from rosewire_shared.kernels.key_table import ABSENT
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.rows import CERTAIN, REPORT
from rosewire_shared.places.gazetteer import Gazetteer, name_of, readings_of
from rosewire_shared.places.mentions import mentions_in
from rosewire_shared.places.scenes import are_one_scene

# A post is searched for places if it has this chance of being a report.
_LEAST_REPORT = 0.25


class PostPlaces(NamedTuple):
    """Post i has the place names from offsets[i] up to offsets[i + 1]."""

    offsets: Array
    names: Array
    gazetteer: Gazetteer


def places_in(gazetteer: Gazetteer, posts: Posts) -> PostPlaces:
    """Only posts that may be reports are searched. That keeps chatter cheap, and fans name places in passing."""
    texts = np.where(posts.rows["manner"][:, REPORT] >= _LEAST_REPORT * CERTAIN, posts.texts, "")
    return PostPlaces(*mentions_in(gazetteer, texts.tolist()), gazetteer)


@inner_kernel
def surest_place(places: PostPlaces, post: int, least_chance: float) -> np.uint64:
    """Gives the term of the post's name that is likeliest to be a place, or 0 if none is likely enough."""
    surest = np.uint64(0)
    for name in places.names[places.offsets[post] : places.offsets[post + 1]]:
        if name.weight > least_chance:
            surest, least_chance = name.term, name.weight
    return surest


@inner_kernel
def may_be_at(places: PostPlaces, post: int, term: np.uint64) -> bool:
    """Says whether any of the post's places is at the scene of this one. A term that is no place rules out nothing."""
    gazetteer = places.gazetteer
    there = _likeliest_reading(gazetteer, term)
    for name in places.names[places.offsets[post] : places.offsets[post + 1]]:
        here = _likeliest_reading(gazetteer, name.term)
        if there == ABSENT or (here != ABSENT and are_one_scene(gazetteer.places, here, there)):
            return True
    return False


@inner_kernel
def _likeliest_reading(gazetteer: Gazetteer, term: np.uint64) -> int:
    name = name_of(gazetteer, term)
    if name != ABSENT:
        for position in readings_of(gazetteer, name):
            return int(gazetteer.readings[position].place)
    return ABSENT
