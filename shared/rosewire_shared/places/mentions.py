"""Finding the names of places in texts, each with the chance that it means a place there.

The longest name wins at each word, or at each character of a script without spaces. The gazetteer gives its chance
for the case in which it is written, and the words beside it multiply the odds.
"""

import math
from collections.abc import Sequence

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, scramble
from rosewire_shared.kernels.key_table import ABSENT
from rosewire_shared.messages.word_rows import WORD, WordRows
from rosewire_shared.places.gazetteer import (
    ADJECTIVE,
    BEGINS_NAME,
    CAPITALISED,
    CERTAIN,
    DISTINCTIVE,
    GIVEN_NAME,
    IN_CAPITALS,
    IN_LOWER_CASE,
    LOCATIVE,
    SURNAME,
    WORDS,
    Gazetteer,
    name_of,
    passes,
    readings_of,
)
from rosewire_shared.places.pieces import (
    AFTER_COMMA,
    AFTER_JOINER,
    AFTER_SPACE,
    APART,
    ATTACHED,
    PIECE,
    cut_into_pieces,
)
from rosewire_shared.text.characters import FNV_START, Characters, extend_hash, hash_span, read_characters

LEAD_CHARACTERS = 1000  # An article says where it happened early, and names other places later.
LEAST_CHANCE = 0.03  # Lower keeps more doubtful names, which fill the summed rows.
_QUALIFIED_CHANCE = 0.95  # Of both names in "Reading, PA", where the one lies in the other.
_LEAST_WHEN_LOCATED = 0.06  # So that "in Reading" counts, however common the word is.
_SHORTEST_AFFIX, _LONGEST_TAG = 5, 40  # Shorter names turn up inside hashtags by accident.

_COUNTY = ord("县")

# What the odds of a name are multiplied by.
_AFTER_LOCATIVE = 8.0
_AS_HASHTAG = 3.0
_AFTER_GIVEN_NAME = 0.01  # "Michael Jordan"
_BEFORE_SURNAME = 0.01  # "Paris Jackson"
_AS_GIVEN_NAME = 0.1  # It is also a given name, and a capitalised word follows.
_AS_TAIL = 0.001  # The county 岚县, within the name of one that the gazetteer lacks, such as 青岚县.
_BESIDE_CAPITALISED = 0.4  # It may be part of a title or of a longer name.


def mentions_in(gazetteer: Gazetteer, texts: Sequence[str]) -> WordRows:
    """Gives a row for each text, with a word for each distinct name. Its weight is the chance of a place."""
    characters = read_characters([text[:LEAD_CHARACTERS] for text in texts])
    # No two names share a character. The pages that stay unused are never touched.
    offsets, words = np.zeros(len(texts) + 1, np.int64), np.empty(len(characters.codes) + 2, WORD)
    _find_mentions(gazetteer, characters, np.empty(LEAD_CHARACTERS + 2, PIECE), offsets, words)
    return WordRows(offsets, words[: offsets[-1]].copy())


@kernel
def _find_mentions(
    gazetteer: Gazetteer, characters: Characters, pieces: Array, offsets: Array, words: Array
) -> None:
    for text in range(len(offsets) - 1):
        count = cut_into_pieces(characters, text, pieces)
        found = _read_text(gazetteer, characters.folded, pieces[: count + 2], words[offsets[text] :])
        offsets[text + 1] = offsets[text] + found


@inner_kernel
def _read_text(gazetteer: Gazetteer, folded: Array, pieces: Array, row: Array) -> int:
    """Fills the start of the row with one text's names, and says how many there are."""
    found, first, previous, previous_flags = 0, 1, ABSENT, 0
    while first < len(pieces) - 1:
        name, end = _longest_name(gazetteer, folded, pieces, first)
        is_affix = name == ABSENT and pieces[first].in_hashtag
        if is_affix:
            name = _affix(gazetteer, folded, pieces[first].start, pieces[first].end)
        if name != ABSENT and len(readings_of(gazetteer, name)):
            chance = _chance(gazetteer, name, pieces, first, end, previous_flags)
            if previous == ABSENT and _may_be_tail(folded, pieces, first, end):
                chance *= _AS_TAIL
            if previous != ABSENT and _qualifies(gazetteer, previous, name, pieces[first]):
                chance = _QUALIFIED_CHANCE
                found = _note(row, found, gazetteer.names[previous].term, chance)
            if chance >= LEAST_CHANCE:
                found = _note(row, found, gazetteer.names[name].term, chance)
        previous_flags = 0 if name == ABSENT or is_affix else gazetteer.names[name].flags
        may_be_qualified = pieces[first].case != IN_LOWER_CASE or not pieces[first].has_case
        previous, first = name if may_be_qualified else ABSENT, end
    return found


@inner_kernel
def _longest_name(gazetteer: Gazetteer, folded: Array, pieces: Array, first: int) -> tuple[int, int]:
    """Gives the longest name that starts at a piece, or ABSENT, and the piece at which to go on."""
    best, end, last, words, state = ABSENT, first + 1, first, 1, pieces[first].state
    while pieces[first].may_open:
        term = scramble(state)
        name = name_of(gazetteer, term) if pieces[last].may_close else ABSENT
        if name != ABSENT and words <= gazetteer.names[name].flags & WORDS:
            best, end = name, last + 1
        last += 1
        if pieces[last].gap >= AFTER_COMMA or not passes(gazetteer.sieve, term, BEGINS_NAME):
            break
        words += pieces[last].gap != ATTACHED
        for position in range(pieces[last].start, pieces[last].end):
            state = extend_hash(state, folded[position])
    return best, end


@inner_kernel
def _affix(gazetteer: Gazetteer, folded: Array, start: int, end: int) -> int:
    """Gives the longest distinctive name that begins or ends a hashtag's run of letters, or ABSENT."""
    best, longest, state = ABSENT, 0, FNV_START
    for length in range(1, end - start - 1 if end - start <= _LONGEST_TAG else 0):
        state = extend_hash(state, folded[start + length - 1])
        for side in range(2 if length >= _SHORTEST_AFFIX else 0):
            name = name_of(gazetteer, hash_span(folded, end - length, end) if side else scramble(state))
            if name != ABSENT and gazetteer.names[name].flags & DISTINCTIVE and length > longest:
                best, longest = name, length
    return best


@inner_kernel
def _chance(
    gazetteer: Gazetteer, name: int, pieces: Array, first: int, end: int, previous_flags: int
) -> float:
    """Gives the chance that the name in pieces[first:end] means a place."""
    before, piece, after, record = pieces[first - 1], pieces[first], pieces[end], gazetteer.names[name]
    case = min(piece.case, pieces[end - 1].case)
    follows, precedes = piece.gap <= AFTER_SPACE, after.gap <= AFTER_SPACE
    is_shouted = (follows and before.case == IN_CAPITALS) or (precedes and after.case == IN_CAPITALS)
    chance = record.chances[case] / CERTAIN
    # The case says little where any word would have it.
    if (
        (case == IN_CAPITALS and is_shouted)
        or (case == CAPITALISED and piece.gap == APART and end == first + 1 and not piece.in_hashtag)
        or (case == IN_LOWER_CASE and piece.in_hashtag)
    ):
        chance = math.sqrt(float(record.chances[IN_LOWER_CASE]) * record.chances[CAPITALISED]) / CERTAIN
    if record.flags & ADJECTIVE:
        return float(chance)
    factor = _AS_HASHTAG if piece.in_hashtag and piece.gap != ATTACHED and after.gap != ATTACHED else 1.0
    is_located = follows and previous_flags & LOCATIVE != 0
    if case == CAPITALISED and follows and before.case == CAPITALISED and not is_located:
        factor *= _AFTER_GIVEN_NAME if previous_flags & GIVEN_NAME else _BESIDE_CAPITALISED
    if case == CAPITALISED and precedes and after.case == CAPITALISED:
        factor *= _before_capitalised(gazetteer, record.flags, after)
    elif is_located and (case == CAPITALISED or piece.in_hashtag or not piece.has_case):
        factor *= _AFTER_LOCATIVE
        if case == CAPITALISED and after.gap != AFTER_JOINER:
            chance = max(chance, _LEAST_WHEN_LOCATED)
    return float(chance * factor / (chance * factor + 1 - chance))


@inner_kernel
def _may_be_tail(folded: Array, pieces: Array, first: int, end: int) -> bool:
    """Says whether a county's name of one character has another just before it. Most counties' names have two."""
    is_short_county = end - first == 2 and folded[pieces[first + 1].start] == _COUNTY
    return bool(is_short_county and pieces[first].gap == ATTACHED and not pieces[first - 1].has_case)


@inner_kernel
def _before_capitalised(gazetteer: Gazetteer, flags: int, after: np.record) -> float:
    name = name_of(gazetteer, scramble(after.state))
    if name != ABSENT and gazetteer.names[name].flags & SURNAME:
        return _BEFORE_SURNAME
    return _AS_GIVEN_NAME if flags & GIVEN_NAME else _BESIDE_CAPITALISED


@inner_kernel
def _qualifies(gazetteer: Gazetteer, inner: int, outer: int, piece: np.record) -> bool:
    """Says whether a name and the one before it are an address, such as "Waco, TX" or 四川雅安."""
    names = gazetteer.names
    if piece.gap > AFTER_COMMA or inner == outer or (names[inner].flags | names[outer].flags) & ADJECTIVE:
        return False
    if not piece.has_case and piece.gap == ATTACHED:
        inner, outer = outer, inner
    elif names[outer].chances[piece.case] == 0:
        return False
    if piece.gap != AFTER_COMMA and names[inner].chances[CAPITALISED] < LEAST_CHANCE * CERTAIN:
        return False  # "West Texas" and 中国文化 are no addresses, though there are such towns.
    for small in readings_of(gazetteer, inner):
        number = gazetteer.readings[small].place
        for large in readings_of(gazetteer, outer):
            place, around = gazetteer.places[number], gazetteer.readings[large].place
            if around != number and around in (place.region, place.country):
                return True
    return False


@inner_kernel
def _note(row: Array, found: int, term: np.uint64, chance: float) -> int:
    """Adds a name to the row, or raises its weight if it is there, and gives the row's new length."""
    for word in row[:found]:
        if word.term == term:
            word.weight = max(word.weight, chance)
            return found
    word = row[found]
    word.term, word.weight, word.background, word.burst, word.zipf = term, chance, 0, 0, 0
    return found + 1
