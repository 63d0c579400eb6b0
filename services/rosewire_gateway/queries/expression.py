"""From what a user typed to an FTS5 query. It holds only hexadecimal and CJK letters, so no operator."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from rosewire_gateway.errors import InvalidRequestError
from rosewire_gateway.queries.stop_words import CERTAIN, DOUBTFUL, main_languages, standings
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.abbreviations import (
    LONGEST_ABBREVIATION,
    abbreviation_terms,
    abbreviations_in,
    dotted_in,
)
from rosewire_gateway.store.documents import UNSPACED_RUN, spell_terms
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.rows import LANGUAGES, PART
from rosewire_shared.text.characters import spell
from rosewire_shared.text.chinese import quick_cut
from rosewire_shared.text.plain import plain_texts
from rosewire_shared.text.scanner import FROM_DICTIONARY
from rosewire_shared.text.words import Words

MAX_QUERY_CHARACTERS = 500
NO_WORD = (
    "query has no word to look for: stop words, links and emoji are not indexed, but WHO or US in capitals is"
)
# A lone word says little of its language, and "war" is a stop word in German. These make it read as English.
_ENGLISH_HINT = " the of and"
# People type these from habit, and mean no abbreviation.
_OPERATORS = ("AND", "OR", "NOT")
_LONG_CAPITALS = re.compile(f"[A-Z]{{{LONGEST_ABBREVIATION + 1}}}")

WordsOf = Callable[[Sequence[str]], Words]


class Wanted(NamedTuple):
    """Holds what a document must have, to have all of a query's words."""

    phrases: list[str]  # Each is a spelt term, or Chinese or Japanese characters with spaces between.
    is_doubtful: bool  # Beside other words, these would not be looked for.


class _Span(NamedTuple):
    start: int
    end: int
    flags: int
    term: str
    standing: int


def query_phrases(reading: StoreReading, query: str) -> list[str]:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise InvalidRequestError(f"query is over the limit of {MAX_QUERY_CHARACTERS} characters")
    [told] = reading.store.analyse(query).languages.tolist()
    languages = [*main_languages(reading.db), *([LANGUAGES[told - 1]] if told else [])]
    [wanted] = wanted_by([query], reading.store.words_of, languages)
    if not wanted.phrases:
        raise InvalidRequestError(NO_WORD)
    return wanted.phrases


def match_expression(reading: StoreReading, query: str) -> str:
    """Builds an FTS5 query for the documents that have all of a user's words."""
    return " ".join(f'"{phrase}"' for phrase in query_phrases(reading, query))


def query_tokens(reading: StoreReading, query: str) -> Array:
    """Gives the tokens of a user's words, without the parts of hashtags and mentions."""
    tokens = reading.store.analyse(query).tokens
    if not len(tokens):
        tokens = reading.store.analyse(query + _ENGLISH_HINT).tokens
    whole: Array = tokens[tokens["flags"] & PART == 0]
    return whole


def wanted_by(queries: Sequence[str], words_of: WordsOf, languages: Sequence[str]) -> list[Wanted]:
    """Works out what each query asks for, in a store with these main languages."""
    words = words_of(texts := plain_texts(queries))
    joined, terms = spell(words.codes), spell_terms(words.spellings["term"]).split()
    spans = list(
        map(
            _Span._make,
            zip(*words.spans.T.tolist(), terms, standings(words, languages).tolist(), strict=True),
        )
    )
    abbreviated = abbreviation_terms(list(map(_meant_abbreviations, texts)))
    return [
        _wanted(text, [(joined[each.start : each.end], each) for each in spans[first:last]], more)
        for text, (first, last), more in zip(
            texts, pairwise(words.span_offsets.tolist()), abbreviated, strict=True
        )
    ]


def _wanted(text: str, words: list[tuple[str, _Span]], abbreviated: list[str]) -> Wanted:
    rated, unspaced = [(term, CERTAIN) for term in abbreviated], {}
    for word, span in words:
        if UNSPACED_RUN.match(word) and UNSPACED_RUN.match(word[-1]):
            unspaced[word] = span.standing
        # Without its parts, #FloodRelief also finds #floodrelief. Bare letters are not indexed.
        elif not span.flags & PART and (len(word) > 1 or span.flags & FROM_DICTIONARY):
            rated.append((span.term, span.standing))
    for run in UNSPACED_RUN.findall(text):
        rated += _unspaced_phrases(run, unspaced)
    for best in (CERTAIN, DOUBTFUL):
        if phrases := {phrase: None for phrase, standing in rated if standing == best}:
            return Wanted(list(phrases), best == DOUBTFUL)
    return Wanted([], False)


def _meant_abbreviations(query: str) -> list[str]:
    if query.islower() and "." not in query:
        return []
    if query.isupper() and _LONG_CAPITALS.search(query):  # Where all is in capitals, they say nothing.
        return dotted_in(query)
    return [each for each in abbreviations_in(query) if each not in _OPERATORS]


def _unspaced_phrases(run: str, words: dict[str, int]) -> list[tuple[str, int]]:
    """Rates the phrases of a run of Chinese or Japanese, given the standings of the analyser's words."""
    # Here even stop words are indexed, so only the single characters among them are let go.
    kept = [word for word in quick_cut(run) if len(word) > 1]
    kept += [word for word, standing in words.items() if standing == CERTAIN and word in run]
    if any(len(word) > 1 for word in kept):
        return [(" ".join(word), CERTAIN) for word in kept]
    return [(" ".join(run), min(words.get(run, CERTAIN), DOUBTFUL))]
