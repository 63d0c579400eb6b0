"""From what a user typed to an FTS5 query. It holds only hexadecimal and CJK letters, so no operator."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import msgspec
import numpy as np

from rosewire_gateway.errors import InvalidRequestError
from rosewire_gateway.queries.stop_words import CERTAIN, DOUBTFUL, NEEDLESS, main_languages, standings
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.abbreviations import (
    LONGEST_ABBREVIATION,
    abbreviation_terms,
    abbreviations_in,
    dotted_in,
)
from rosewire_gateway.store.documents import are_unspaced, spell_terms, unspaced_runs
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


class Wanted(msgspec.Struct, gc=False):
    """Holds what a document must have, to have all of a query's words."""

    phrases: list[str]  # Each is a spelt term, or Chinese or Japanese characters with spaces between.
    is_doubtful: bool  # Beside other words, these would not be looked for.


class _Rated(NamedTuple):
    """Holds phrases in columns, as a report asks about a hundred thousand words at once."""

    askers: Array  # The place of the query that has each.
    phrases: list[str]
    standings: Array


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
    starts, ends, flags = words.spans.T
    askers = np.arange(len(texts)).repeat(np.diff(words.span_offsets))
    ratings = standings(words, languages)
    is_unspaced = are_unspaced(words.codes[starts], words.codes[ends - 1])
    # Without its parts, #FloodRelief also finds #floodrelief. Bare letters are not indexed.
    is_term = ~is_unspaced & (flags & PART == 0) & ((ends - starts > 1) | (flags & FROM_DICTIONARY != 0))
    abbreviated = abbreviation_terms(list(map(_meant_abbreviations, texts)))
    parts = (
        _columns([(asker, term, CERTAIN) for asker, own in enumerate(abbreviated) if own for term in own]),
        _Rated(askers[is_term], spell_terms(words.spellings["term"][is_term]).split(), ratings[is_term]),
        _columns(
            _unspaced_rows(
                texts, spell(words.codes), np.stack([askers, starts, ends, ratings])[:, is_unspaced]
            )
        ),
    )
    return _best_rated(len(texts), parts)


def _columns(rows: list[tuple[int, str, int]]) -> _Rated:
    askers, phrases, ratings = zip(*rows, strict=True) if rows else ((), (), ())
    return _Rated(np.array(askers, np.int64), list(phrases), np.array(ratings, np.int64))


def _best_rated(queries: int, parts: Sequence[_Rated]) -> list[Wanted]:
    """Gives each query its phrases of the best standing that it has, in the order of the parts."""
    best = np.full(queries, NEEDLESS)
    for part in parts:
        np.minimum.at(best, part.askers, part.standings)
    wanted = [Wanted([], is_doubtful) for is_doubtful in (best == DOUBTFUL).tolist()]
    for askers, phrases, ratings in parts:
        is_best = ratings == np.minimum(best[askers], DOUBTFUL)
        for asker, phrase in zip(askers[is_best].tolist(), compress(phrases, is_best.tolist()), strict=True):
            if phrase not in (own := wanted[asker].phrases):
                own.append(phrase)
    return wanted


def _unspaced_rows(texts: list[str], joined: str, spans: Array) -> list[tuple[int, str, int]]:
    """Rates the phrases in Chinese and Japanese. `spans` has the askers, starts, ends and standings of such words."""
    words: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for asker, start, end, standing in zip(*spans.tolist(), strict=True):
        words[asker][joined[start:end]] = standing
    return [
        (asker, *rated)
        for asker, text in enumerate(texts)
        for run in unspaced_runs(text)
        for rated in _unspaced_phrases(run, words[asker])
    ]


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
