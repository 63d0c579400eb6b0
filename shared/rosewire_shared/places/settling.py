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

# One reading of a witness, with its name's weight.
_TESTIMONY = np.dtype(
    [("name", "<i8"), ("place", "<i4"), ("country", "<i4"), ("share", "<f8"), ("weight", "<f8")]
)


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
    testimony, scores = np.empty(0, _TESTIMONY), np.empty(0)
    for row in range(len(offsets) - 1):
        count = readings = found = 0
        for word in words[offsets[row] : offsets[row + 1]]:
            name = name_of(gazetteer, word.term)
            if name != ABSENT and word.weight > 0 and len(readings_of(gazetteer, name)):
                names[count], weights[count] = name, word.weight
                count, readings = count + 1, readings + int(np.int64(len(readings_of(gazetteer, name))))
        if readings > len(scores):
            testimony, scores = np.empty(2 * readings, _TESTIMONY), np.empty(2 * readings)
        heard = testimony[: _hear(gazetteer, names[: min(count, _WITNESSES)], weights, testimony)]
        for index in range(count):
            place, weight, sureness = _likeliest(gazetteer, names[index], weights[index], heard, scores)
            if sureness >= least_lead * (1 - sureness):
                found = _add(settled[new_offsets[row] :], found, place, weight)
        new_offsets[row + 1] = new_offsets[row] + found


@inner_kernel
def _hear(gazetteer: Gazetteer, witnesses: Array, weights: Array, testimony: Array) -> int:
    """Lists and counts the witnesses' readings, as every reading of every name is checked against them."""
    count = 0
    for index in range(len(witnesses)):
        for position in readings_of(gazetteer, witnesses[index]):
            reading, entry = gazetteer.readings[position], testimony[count]
            entry.name, entry.place, entry.country = (
                witnesses[index],
                reading.place,
                gazetteer.places[reading.place].country,
            )
            entry.share, entry.weight = reading.share / WHOLE_SHARE, weights[index]
            count += 1
    return count


@inner_kernel
def _likeliest(
    gazetteer: Gazetteer, name: int, weight: float, testimony: Array, scores: Array
) -> tuple[int, float, float]:
    """Gives the place that a name stands for, the weight that it deserves, and how sure its country is."""
    positions, chances = readings_of(gazetteer, name), gazetteer.names[name].chances
    is_doubtful = max(chances[0], chances[1], chances[2]) < _DOUBTFUL * CERTAIN
    best, best_score, best_company, full_say = 0, -1.0, 0.0, max(weight, _LEAST_SAY * testimony[0].weight)
    for rank, position in enumerate(positions):
        reading, support, company = gazetteer.readings[position], 1.0, 0.0
        country = gazetteer.places[reading.place].country
        for index in range(len(testimony) if is_doubtful or len(positions) > 1 else 0):
            other = testimony[index]
            if other.country == country and other.name != name:
                relation = _relation(gazetteer.places, reading.place, other.place)
                support += min(other.weight / full_say, 1.0) * other.share * relation
                company += other.weight * other.share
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
    """Gives how many times likelier a place is beside another of its country."""
    first, second = places[one], places[other]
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
