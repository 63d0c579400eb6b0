"""Choosing which place each name stands for, by the other names that the same posts use."""

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel
from rosewire_shared.kernels.key_table import ABSENT
from rosewire_shared.messages.word_rows import WORD, WordRows
from rosewire_shared.places.gazetteer import (
    CERTAIN,
    TOWN,
    WHOLE_SHARE,
    Gazetteer,
    are_within,
    name_of,
    readings_of,
)

_WITNESSES = 12  # The heaviest names, by which all are settled. More take longer, and seldom change a choice.
_LEAST_SAY = 0.3  # A witness has its full say only from this share of the heaviest name, so that strays settle nothing.
# A name that is seldom a place keeps this little of its weight, unless its country's other names weigh a share of it.
_DOUBTFUL, _ALONE, _COMPANY = 0.25, 0.1, 0.1
_NEAR_KM = 100.0
# How many times likelier a reading is beside a related place that is named as often.
_CLOSE = 3000.0  # The two are near, or one is the other's region.
_IN_COUNTRY = 50.0  # One is the other's country.
_SAME_COUNTRY = 5.0


def settle(gazetteer: Gazetteer, mentions: WordRows, least_lead: float = 0.0) -> WordRows:
    """Turns rows of summed mentions, heaviest first, into rows of place numbers, heaviest first.

    A place's weight is that of all its names, less for a doubtful one that no other bears out.
    Terms that are no names are passed over. So is a name whose country is not `least_lead` times as likely as
    all others together.
    """
    offsets, words = np.zeros(len(mentions.offsets), np.int64), np.zeros(len(mentions.words), WORD)
    _settle_rows(gazetteer, mentions.offsets, mentions.words, least_lead, offsets, words)
    return WordRows(offsets, words[: offsets[-1]])


@kernel
def _settle_rows(
    gazetteer: Gazetteer, offsets: Array, words: Array, least_lead: float, new_offsets: Array, settled: Array
) -> None:
    names, weights = np.empty(len(words), np.int64), np.empty(len(words), np.float64)
    for row in range(len(offsets) - 1):
        count = most_readings = 0
        for word in words[offsets[row] : offsets[row + 1]]:
            name = name_of(gazetteer, word.term)
            if name != ABSENT and word.weight > 0 and len(readings_of(gazetteer, name)):
                names[count], weights[count] = name, word.weight
                count += 1
                most_readings = max(most_readings, int(np.int64(len(readings_of(gazetteer, name)))))
        places, found, scores = settled[new_offsets[row] :], 0, np.empty(most_readings)
        for index in range(count):
            witnesses = names[: min(count, _WITNESSES)]
            place, weight, sureness = _likeliest(
                gazetteer, names[index], weights[index], witnesses, weights, scores
            )
            if sureness >= least_lead * (1 - sureness):
                found = _add(places, found, place, weight)
        new_offsets[row + 1] = new_offsets[row] + found


@inner_kernel
def _likeliest(
    gazetteer: Gazetteer, name: int, weight: float, witnesses: Array, weights: Array, scores: Array
) -> tuple[int, float, float]:
    """Gives the place that a name stands for, the weight that it deserves, and how sure its country is."""
    positions, is_doubtful = (
        readings_of(gazetteer, name),
        max(gazetteer.names[name].chances) < _DOUBTFUL * CERTAIN,
    )
    best, best_score, best_company, full_say = 0, -1.0, 0.0, max(weight, _LEAST_SAY * weights[0])
    for rank, position in enumerate(positions):
        reading, support, company = gazetteer.readings[position], 1.0, 0.0
        for index in range(len(witnesses) if is_doubtful or len(positions) > 1 else 0):
            if witnesses[index] != name:
                for other_position in readings_of(gazetteer, witnesses[index]):
                    other = gazetteer.readings[other_position]
                    relation = _relation(gazetteer.places, reading.place, other.place)
                    support += min(weights[index] / full_say, 1.0) * other.share / WHOLE_SHARE * relation
                    company += weights[index] * other.share / WHOLE_SHARE * (relation > 0)
        scores[rank] = support * reading.share
        if scores[rank] > best_score:
            best, best_score, best_company = reading.place, scores[rank], company
    at_home = total = 1e-12
    for rank, position in enumerate(positions):
        country = gazetteer.places[gazetteer.readings[position].place].country
        at_home, total = (
            at_home + scores[rank] * (country == gazetteer.places[best].country),
            total + scores[rank],
        )
    is_alone = is_doubtful and best_company < _COMPANY * weight
    return int(best), weight * _ALONE if is_alone else weight, at_home / total


@inner_kernel
def _relation(places: Array, one: int, other: int) -> float:
    first, second = places[one], places[other]
    if first.country != second.country:
        return 0.0
    if first.country == one or first.country == other:
        return _IN_COUNTRY
    if first.region == other or second.region == one:
        return _CLOSE
    if first.kind == TOWN and second.kind == TOWN and are_within(places, one, other, _NEAR_KM):
        return _CLOSE
    return _SAME_COUNTRY


@inner_kernel
def _add(row: Array, found: int, place: int, weight: float) -> int:
    """Adds weight to a place in a row that is kept heaviest first, and gives the row's new length."""
    term, position = np.uint64(place), 0
    while position < found and row[position].term != term:
        position += 1
    if position < found:
        weight += row[position].weight
    else:
        found += 1
    while position and row[position - 1].weight < weight:
        row[position].term, row[position].weight = row[position - 1].term, row[position - 1].weight
        position -= 1
    row[position].term, row[position].weight = term, weight
    return found
