"""How well events' main words fit the words of a text, as they are or by their meaning."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rosewire_gateway.queries.filters import Condition
from rosewire_gateway.queries.matches import matching_rows
from rosewire_gateway.queries.paging import MAX_PAGE_SIZE
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.documents import spell_terms
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.v1.event_pb2 import Event

# A word's zipf if it made up a whole language; what is left of it says how much the word tells.
_CERTAIN_ZIPF = 90
# Each word that is looked up by meaning costs a pass over the vectors.
MOST_MEANT_TERMS = 12
# Prospects are whole numbers, which SQLite reads faster. An event with the only word of a text gets this many.
_WHOLE_TEXT = 1000

# For each term of a text, the terms that may stand for it, each with a worth of at most 1.
StandIns = Mapping[int, Mapping[int, float]]


class Fit(NamedTuple):
    similarity: float  # The Bhattacharyya coefficient of the event's words and the text's.
    id: str
    number: int
    shared: int  # How many of the text's terms the event has.


def term_shares(tokens: Array) -> dict[int, float]:
    """Gives each term's share of a text, where rare words weigh more. The weightiest comes first."""
    weights = {term: max(_CERTAIN_ZIPF - zipf, 1) for term, zipf in tokens[["term", "zipf"]].tolist()}
    total = sum(weights.values())
    return {term: weights[term] / total for term in sorted(weights, key=lambda term: -weights[term])}


def fits(
    reading: StoreReading,
    shares: Mapping[int, float],
    stand_ins: StandIns,
    condition: Condition,
    least_shared: int,
    most: int = MAX_PAGE_SIZE,
) -> list[Fit]:
    """Scores the events that have stand-ins for at least so many of the terms. The best comes first.

    Only the `most` likeliest are scored: those that have the weightiest terms, and then those with the best scores.
    """
    meant = _best_meanings(stand_ins)
    candidates = reading.db.execute(
        f"""SELECT id, number, words FROM (
            SELECT events.id, number FROM json_each(?) CROSS JOIN events ON number = CAST(key AS INT)
            WHERE {condition.sql} ORDER BY value DESC, score DESC, events.id LIMIT {min(most, MAX_PAGE_SIZE)}
        ) CROSS JOIN details ON event = number""",
        (json.dumps(_prospects(reading.db, shares, stand_ins, least_shared)), *condition.values),
    )
    found = []
    for event_id, number, words in candidates:
        masses: defaultdict[int, float] = defaultdict(float)
        for word in Event.FromString(words).words:
            if word.term in meant:
                worth, term = meant[word.term]
                masses[term] += worth * word.weight
        similarity = sum(math.sqrt(mass * shares[term]) for term, mass in masses.items())
        found.append(Fit(similarity, event_id, number, len(masses)))
    return sorted(found, reverse=True)


def one_meaning_each(stand_ins: StandIns) -> StandIns:
    """Leaves each stand-in to the term that it fits best, so that one word cannot count as two."""
    parted: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for other, (worth, term) in _best_meanings(stand_ins).items():
        parted[term][other] = worth
    return parted


def _best_meanings(stand_ins: StandIns) -> dict[int, tuple[float, int]]:
    """Gives each stand-in's highest worth, and the term for which it has that."""
    meant: dict[int, tuple[float, int]] = {}
    for term, others in stand_ins.items():
        for other, worth in others.items():
            meant[other] = max((worth, term), meant.get(other, (0, 0)))
    return meant


def _prospects(
    db: sqlite3.Connection, shares: Mapping[int, float], stand_ins: StandIns, least_shared: int
) -> dict[int, int]:
    """Rates the events that have enough of the terms, by their numbers. FTS5's own ranking is far slower."""
    found = [
        matching_rows(db, "event_index", spell_terms(list(others)).replace(" ", " OR "))
        for others in stand_ins.values()
    ]
    if not found:
        return {}
    events, places, counts = np.unique(np.concatenate(found), return_inverse=True, return_counts=True)
    worths = np.repeat(
        [round(_WHOLE_TEXT * math.sqrt(shares[term])) for term in stand_ins], list(map(len, found))
    )
    sums, is_enough = np.bincount(places, worths).astype(np.int64), counts >= least_shared
    return dict(zip(events[is_enough].tolist(), sums[is_enough].tolist(), strict=True))
