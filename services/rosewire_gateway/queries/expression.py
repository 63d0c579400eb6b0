"""From what a user typed to an FTS5 query. It holds only hexadecimal and CJK letters, so no operator."""

import rjieba

from rosewire_gateway.errors import InvalidRequestError
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.documents import UNSPACED_RUN, is_unspaced, spell_terms
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.rows import PART

MAX_QUERY_CHARACTERS = 500
# A lone word says little of its language, and "war" is a stop word in German. These make it read as English.
_ENGLISH_HINT = " the of and"


def match_expression(reading: StoreReading, query: str) -> str:
    """Builds an FTS5 query for the documents that have all of a user's words."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise InvalidRequestError(f"query is over the limit of {MAX_QUERY_CHARACTERS} characters")
    phrases = _phrases(reading, query) or _phrases(reading, query + _ENGLISH_HINT)
    if not phrases:
        raise InvalidRequestError(
            "query has no word to look for: stop words, links and emoji are not indexed"
        )
    return " ".join(f'"{phrase}"' for phrase in dict.fromkeys(phrases))


def query_tokens(reading: StoreReading, query: str) -> Array:
    """Gives the tokens of a user's words, without the parts of hashtags and mentions."""
    tokens = reading.store.analyse(query).tokens
    if not len(tokens):
        tokens = reading.store.analyse(query + _ENGLISH_HINT).tokens
    whole: Array = tokens[tokens["flags"] & PART == 0]
    return whole


def _phrases(reading: StoreReading, query: str) -> list[str]:
    texts, tokens, counts, *_ = reading.store.analyse(query)
    unspaced = is_unspaced(texts, tokens, counts)
    # Without its parts, #FloodRelief also finds #floodrelief.
    phrases = spell_terms(tokens["term"][~unspaced & (tokens["flags"] & PART == 0)]).split()
    spans = tokens[["start", "length"]][unspaced].tolist()
    content = [texts[0][start : start + length] for start, length in spans]
    for run in UNSPACED_RUN.findall(texts[0]):
        # Here even stop words are indexed, so only the single characters among them are let go.
        words = [word for word in rjieba.cut(run) if len(word) > 1] + [
            word for word in content if word in run
        ]
        phrases += map(" ".join, words if any(len(word) > 1 for word in words) else [run])
    return phrases
