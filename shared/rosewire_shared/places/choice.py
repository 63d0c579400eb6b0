"""Choosing the one place where an event happened, or none."""

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel
from rosewire_shared.kernels.key_table import ABSENT
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.places.gazetteer import COUNTRY, REGION, TOWN, Gazetteer, are_within, described
from rosewire_shared.places.settling import settle
from rosewire_shared.v1 import event_pb2

# Raising any of these gives fewer wrong places, and more events with a vaguer place or none.
_LEAST_POSTS = 1.6  # Two posts that clearly name it.
# A country, with all that lies in it, needs 2 of 20 posts, 8 of 100 or 300 of 10,000, as replies name no place.
_LEAST_SHARE_OF_POSTS, _POSTS_POWER = 0.2, 0.8
_LEAST_SHARE_OF_PLACES = 0.5  # For the country, among all the places named.
_LEAST_SHARE_INSIDE = 0.12  # For a region or a town, of its country's support.
_LEAD = 2.0  # How many times the support of its nearest rival a place needs.
_SUBURB_KM = 40.0  # Towns this close support each other.
_CANDIDATES = 16  # Only the heaviest places, and what they lie in, can win.


def place_of(
    gazetteer: Gazetteer, mentions: Array, posts: float, widest: int = COUNTRY
) -> event_pb2.Place | None:
    """Gives the most exact place that the summed mentions of so many posts support, if no wider than that."""
    rows = WordRows(np.array([0, len(mentions)]), mentions)
    # A name that may be in either of two countries supports neither, but still outweighs a passing mention.
    total = float(settle(gazetteer, rows).words["weight"].sum())
    number = _choose(gazetteer.places, settle(gazetteer, rows, _LEAD).words, total, float(posts))
    is_placed = number != ABSENT and gazetteer.places["kind"][number] <= widest
    return described(gazetteer, number) if is_placed else None


@kernel
def _choose(places: Array, settled: Array, total: float, posts: float) -> int:
    """Narrows the world to a country, a region and a town. A town may be clear where its region is not."""
    chosen = ABSENT
    needed = max(_LEAST_SHARE_OF_POSTS * posts**_POSTS_POWER, _LEAST_SHARE_OF_PLACES * total)
    for kind in range(COUNTRY, TOWN - 1, -1):
        leader, support = _leader(places, settled, kind, chosen, ABSENT)
        if (
            support >= max(needed, _LEAST_POSTS)
            and support >= _LEAD * _leader(places, settled, kind, chosen, leader)[1]
        ):
            chosen, needed = leader, _LEAST_SHARE_INSIDE * support if kind == COUNTRY else needed
        elif kind == COUNTRY:
            break
    return chosen


@inner_kernel
def _leader(places: Array, settled: Array, kind: int, inside: int, besides: int) -> tuple[int, float]:
    """Gives the best supported place of a kind inside another, apart from what supports `besides`."""
    best, most = ABSENT, 0.0
    for word in settled[:_CANDIDATES]:
        number = int(np.int64(word.term))
        place = places[number]
        candidate = place.country if kind == COUNTRY else place.region if kind == REGION else number
        if candidate in (ABSENT, best) or places[candidate].kind != kind:
            continue
        if inside != ABSENT and not _supports(places, candidate, inside):
            continue
        if best != ABSENT and _supports(places, candidate, best):
            continue  # Of a town and its suburbs, the most named one stands for all.
        support = 0.0
        for other in settled:
            voter = int(np.int64(other.term))
            if _supports(places, voter, candidate) and (
                besides == ABSENT or not _supports(places, voter, besides)
            ):
                support += other.weight
        if support > most:
            best, most = candidate, support
    return best, most


@inner_kernel
def _supports(places: Array, voter: int, place: int) -> bool:
    if places[place].kind == TOWN:
        return bool(places[voter].kind == TOWN and are_within(places, voter, place, _SUBURB_KM))
    return bool(places[voter].region == place or places[voter].country == place)
