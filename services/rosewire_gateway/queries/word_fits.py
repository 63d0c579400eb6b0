"""How well events' main words fit the words of a text, as they are or by their meaning."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rosewire_gateway.queries.filters import Condition
from rosewire_gateway.queries.paging import MAX_PAGE_SIZE
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.documents import spell_terms
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.v1.event_pb2 import Event

# A word's zipf if it made up a whole language; what is left of it says how much the word tells.
_CERTAIN_ZIPF = 90
# Each word that is looked up by meaning costs a pass over the vectors.
MOST_MEANT_TERMS = 12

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
    needs_all: bool = False,
    most: int = MAX_PAGE_SIZE,
) -> list[Fit]:
    """Scores the events that have a stand-in for any term or, with `needs_all`, for each. The best comes first.

    Only the `most` likeliest are scored: by the index's ranking or, with `needs_all`, by their own score.
    """
    meant: dict[int, tuple[float, int]] = {}
    for term, others in stand_ins.items():
        for other, worth in others.items():
            meant[other] = max((worth, term), meant.get(other, (0, 0)))
    if not meant:
        return []
    expression = " AND ".join(map(_any_of, stand_ins.values())) if needs_all else _any_of(meant)
    candidates = reading.db.execute(
        f"""SELECT id, number, words FROM (
            SELECT id, number FROM event_index CROSS JOIN events ON number = event_index.rowid
            WHERE event_index MATCH ? AND {condition.sql}
            ORDER BY {"score DESC, id" if needs_all else "bm25(event_index)"} LIMIT {min(most, MAX_PAGE_SIZE)}
        ) CROSS JOIN details ON event = number""",
        (expression, *condition.values),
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


def _any_of(terms: Iterable[int]) -> str:
    return f"({spell_terms(list(terms)).replace(' ', ' OR ')})"
