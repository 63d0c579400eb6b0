"""Abbreviations, which searches need and detection drops: WHO and US as stop words, U.S. as bare letters."""

import re
from collections.abc import Sequence
from itertools import chain

from rosewire_gateway.store.documents import spell_terms
from rosewire_shared.text.stems import WordStemmer

LONGEST_ABBREVIATION = 4
# Each starts with the character that it scans for and only then looks back, which is several times quicker.
_CAPITALS = re.compile(
    rf"[A-Z](?<![A-Za-z0-9À-ɏ/_].)[A-Z]{{1,{LONGEST_ABBREVIATION - 1}}}(?![A-Za-z0-9À-ɏ_])"
)
_DOTTED = re.compile(r"\.(?<=(?<![A-Za-z0-9À-ɏ./'’])([A-Za-z])\.)((?:[A-Za-z]\.)*[A-Za-z])(?![A-Za-z0-9À-ɏ])")


def dotted_in(text: str) -> list[str]:
    """Finds the likes of U.S., and gives them without their last dot."""
    return [f"{first}.{rest}" for first, rest in _DOTTED.findall(text)]


def abbreviations_in(text: str) -> list[str]:
    return _CAPITALS.findall(text) + dotted_in(text)


def abbreviation_terms(found: Sequence[Sequence[str]]) -> list[list[str]]:
    """Spells the terms of each text's abbreviations. They are those of the plain words, so U.K. is UK and uk."""
    distinct = list(set(chain.from_iterable(found)))
    if not distinct:
        return [[] for _ in found]
    lines = "".join(f"{each.replace('.', '')}\n" for each in ["", *distinct])
    no_term, *terms = spell_terms(WordStemmer().terms(lines)[0]).split()
    spelt = {each: term for each, term in zip(distinct, terms, strict=True) if term != no_term}
    return [[spelt[each] for each in own if each in spelt] if own else [] for own in found]


def with_abbreviations(terms: Sequence[str], texts: Sequence[str]) -> list[str]:
    """Adds the terms of each text's abbreviations to its spelt terms."""
    distinct = dict.fromkeys(texts)  # Many of an event's posts are reposts.
    added = dict(zip(distinct, abbreviation_terms(list(map(abbreviations_in, distinct))), strict=True))
    return [
        own + "".join(f"{term} " for term in dict.fromkeys(more) if term not in own) if more else own
        for own, more in zip(terms, map(added.__getitem__, texts), strict=True)
    ]
