"""The events nearest to another event, or to a text."""

import heapq
from collections.abc import Sequence
from itertools import islice

import numpy as np

from rosewire_gateway.errors import InvalidRequestError
from rosewire_gateway.queries.events import find_event, summaries
from rosewire_gateway.queries.filters import event_condition
from rosewire_gateway.queries.paging import clamped, fitting
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.queries.word_fits import MOST_MEANT_TERMS, fits, one_meaning_each, term_shares
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.feed import MAX_TEXT_CHARACTERS
from rosewire_shared.messages.trees import WORD_AXES
from rosewire_shared.v1 import gateway_pb2 as api

DEFAULT_LIMIT = 10
_EMBEDDINGS_AT_ONCE = 4096
# One shared word is chance, unless the text has no other.
_LEAST_SHARED_TERMS = 2
# Any text has some words that mean the same as some of an event's. Below this, that is all they have in common.
_LEAST_SIMILARITY_BY_MEANING = 0.2
# So many events are scored by meaning, beyond those asked for. More miss fewer, and take longer.
_SCORED_BY_MEANING = 40


def find_related_events(reading: StoreReading, request: api.FindRelatedEventsRequest) -> api.SimilarEvents:
    """Ranks other events by the cosine of their embeddings."""
    limit = clamped(request.limit, DEFAULT_LIMIT, "limit")
    number = find_event(reading, request.event_id).shown
    condition, values = event_condition(reading.db, request.filter)
    [(embedding,)] = reading.db.execute("SELECT embedding FROM details WHERE event = ?", (number,))
    own = np.frombuffer(embedding, "<f4")
    rows = reading.db.execute(
        f"""SELECT number, embedding FROM events CROSS JOIN details ON event = number
        WHERE {condition} AND survivor != ? AND length(embedding)""",
        (*values, number),
    )
    best: list[tuple[float, int]] = []
    while len(own) and (some := rows.fetchmany(_EMBEDDINGS_AT_ONCE)):
        for length in {len(row[1]) for row in some}:
            numbers, embeddings = zip(*[row for row in some if len(row[1]) == length], strict=True)
            cosines = _cosines(np.frombuffer(b"".join(embeddings), "<f4").reshape(len(numbers), -1), own)
            best = heapq.nlargest(limit, [*best, *zip(cosines.tolist(), numbers, strict=True)])
    return api.SimilarEvents(results=fitting(_results(reading, best)))


def _cosines(others: Array, own: Array) -> Array:
    """Compares unit vectors. Version 0.1.0's have only the word axes, so they meet the later ones on those alone."""
    if others.shape[1] == len(own):
        return np.asarray(others @ own)
    if min(others.shape[1], len(own)) != WORD_AXES.stop:
        return np.zeros(len(others))
    others, own = others[:, WORD_AXES], own[WORD_AXES]
    return np.asarray(others @ own / np.maximum(np.linalg.norm(others, axis=1) * np.linalg.norm(own), 1e-9))


def match_text(reading: StoreReading, request: api.MatchTextRequest) -> api.SimilarEvents:
    """Ranks the events that have a text's words, and then those that have their meaning."""
    limit = clamped(request.limit, DEFAULT_LIMIT, "limit")
    if not 0 < len(request.text) <= MAX_TEXT_CHARACTERS:
        raise InvalidRequestError(f"text must have from 1 to {MAX_TEXT_CHARACTERS:,} characters")
    condition = event_condition(reading.db, request.filter)
    shares = term_shares(reading.store.analyse(request.text).tokens)
    least_shared = min(_LEAST_SHARED_TERMS, len(shares))
    stand_ins = {term: {term: 1.0} for term in shares}
    worded = [
        fit for fit in fits(reading, shares, stand_ins, condition, least_shared) if fit.shared >= least_shared
    ]
    results = _results(reading, [(fit.similarity, fit.number) for fit in worded[:limit]])
    if len(results) < limit and not request.words_only:
        stand_ins |= {term: reading.store.thesaurus.alike(term) for term in islice(shares, MOST_MEANT_TERMS)}
        known, ceiling = {fit.number for fit in worded}, results[-1].similarity if results else 1
        parted, most = one_meaning_each(stand_ins), _SCORED_BY_MEANING + limit
        meant = [
            (min(fit.similarity, ceiling), fit.number)
            for fit in fits(reading, shares, parted, condition, least_shared, most)
            if fit.number not in known
            and fit.shared >= least_shared
            and fit.similarity >= _LEAST_SIMILARITY_BY_MEANING
        ]
        results += _results(reading, meant[: limit - len(results)], by_meaning=True)
    return api.SimilarEvents(results=fitting(results))


def _results(
    reading: StoreReading, ranked: Sequence[tuple[float, int]], by_meaning: bool = False
) -> list[api.SimilarEvents.Result]:
    ranked = [(similarity, number) for similarity, number in ranked if similarity > 0]
    events = summaries(reading, [number for _, number in ranked])
    return [
        api.SimilarEvents.Result(event=event, similarity=min(similarity, 1), by_meaning=by_meaning)
        for event, (similarity, _) in zip(events, ranked, strict=True)
    ]
