"""Says in which countries a claim is set, so that another country's disaster can be left out."""

from rosewire_shared.kernels.compiled import Array
from rosewire_shared.places.gazetteer import ADJECTIVE, TOWN, Gazetteer
from rosewire_shared.places.mentions import mentions_in

# The chances of being a place from which a name settles the matter. A town may have an unlisted namesake.
_SURE_AREA, _SURE_TOWN = 0.5, 0.85


def countries_of(gazetteer: Gazetteer, clauses: list[str], text: str) -> list[list[str]]:
    """Gives for each clause the codes of the countries that it names or, failing that, those of its whole text."""
    if not clauses:
        return []
    rows = mentions_in(gazetteer, [text, *clauses])
    return [
        _countries(gazetteer, rows.row(place)) or _countries(gazetteer, rows.row(0))
        for place in range(1, len(clauses) + 1)
    ]


def _countries(gazetteer: Gazetteer, mentions: Array) -> list[str]:
    """Gives every country that the names may lie in, or none unless one of them is surely a place."""
    names, labels, is_sure = gazetteer.names, gazetteer.labels, False
    countries: set[str] = set()
    for term, chance in zip(mentions["term"], mentions["weight"].tolist(), strict=True):
        bucket = int(term) * (len(gazetteer.buckets) - 1) >> 64
        first, last = gazetteer.buckets[bucket : bucket + 2].tolist()
        name = first + int(names["term"][first:last].searchsorted(term))
        start, end = names["first_reading"][name : name + 2].tolist()
        places = gazetteer.places[gazetteer.readings["place"][start:end]]
        countries.update(labels[label : label + 2].tobytes().decode() for label in places["label"].tolist())
        # Victims have nationalities wherever they die.
        if not names["flags"][name] & ADJECTIVE:
            is_sure |= chance >= (_SURE_TOWN if places["kind"][0] == TOWN else _SURE_AREA)
    return sorted(countries) if is_sure else []
