"""Finding names by their capitals, in the sentences where capitals mean something."""

import numpy as np

from rosewire_clusterer.name_words import ARTICLE, CREDIT, OUTSIDE, PARTICLE, THING, WEAK, word_roles
from rosewire_clusterer.spellings import are_independent
from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, scramble
from rosewire_shared.kernels.key_table import ABSENT, lookup, new_table, setdefault
from rosewire_shared.messages.rows import LANGUAGES
from rosewire_shared.places.gazetteer import (
    ADJECTIVE,
    CAPITALISED,
    GIVEN_NAME,
    IN_CAPITALS,
    IN_LOWER_CASE,
    LOCATIVE,
    Gazetteer,
    name_of,
)
from rosewire_shared.places.pieces import AFTER_JOINER, AFTER_SPACE, APART, PIECE, cut_into_pieces
from rosewire_shared.text.characters import (
    DIGIT,
    FNV_START,
    Characters,
    extend_hash,
    read_characters,
)

_COMMON_ZIPF = 51  # A word this common is no name alone. Higher lets in famous names, and common nouns.
_RARE_ZIPF = 30  # A word this rare may be a name even if it only ever opens a sentence.
_COMMON_ACRONYM_ZIPF = 47  # A word in capitals that is this common is being shouted.
_SHORTEST_NAME, _LONGEST_ACRONYM = 3, 5
_SURE_USES = (
    2  # A single word needs this many capitals that no sentence's start explains, as one may be a slip.
)
_MOST_WORDS = 4  # Longer runs of capitals are mostly headlines.
_PLACE_CHANCE = 25  # Out of 255. Lower loses people who share a town's name.
_LOCATED_SHARE = 0.3  # A name that follows "in" this often is a place that the gazetteer lacks.
_LOWER_SHARE = 0.5  # A word that the posts write in lower case this often is an ordinary word.
_GERMAN, _DOT = LANGUAGES.index("de") + 1, ord(".")
_STOP = 255  # The zipf of a word that has no token.
_NO_CASE = 3  # The case of a hashtag, a number, or a script without capitals.

# What is known of each distinct word of the posts.
_WORD = np.dtype([(field, "<i4") for field in ("uses", "lower", "zipf", "role", "flags", "is_place")])
# A name is `shared` by independent posts. `sure` weighs the uses in which only a name would have a capital.
_NAME = np.dtype(
    [(field, "<i8") for field in ("start", "end", "posts", "first", "last", "shared", "sure", "located")]
)


def capitalised_names(texts: list[str], rows: Array, tokens: Array, gazetteer: Gazetteer) -> dict[str, int]:
    """Gives the names that two independent posts use, each with the number of its posts."""
    characters, joined = read_characters(texts), "\n".join(texts)
    found = _find_names(gazetteer, word_roles(), characters, rows, tokens)
    return {joined[start:end]: posts for start, end, posts, *_ in found.tolist()}


@kernel
def _find_names(
    gazetteer: Gazetteer, roles: Array, characters: Characters, rows: Array, tokens: Array
) -> Array:
    pieces, starts = np.empty(len(characters.codes) + 2 * len(rows), PIECE), np.zeros(len(rows) + 1, np.int64)
    for post in range(len(rows)):
        starts[post + 1] = starts[post] + cut_into_pieces(characters, post, pieces[starts[post] :]) + 2
    words = _words_of(gazetteer, roles, characters, pieces, starts, rows, tokens)
    room = 1
    for piece in pieces[: starts[-1]]:
        room += 2 * (CAPITALISED <= piece.case <= IN_CAPITALS)
    table, names, count = new_table(room), np.zeros(room, _NAME), 0
    for post in range(len(rows)):
        first, is_plain = starts[post] + 1, False
        while first < starts[post + 1] - 1:
            if pieces[first].gap == APART:
                is_plain = _is_plain(pieces, words, first)
            end = _run_end(pieces, words, first) if is_plain else first
            # A sentence's first word has a capital anyway, so the run is tried with it and without.
            opens = pieces[first].gap == APART and words[first].role != THING
            for start in range(first, min(first + 1 + opens, end)):
                term = _term_of(characters.folded, pieces, start, end)
                if _look_up(gazetteer, term, pieces[start].case)[1]:
                    break  # Nor is the end of a place a name.
                if _may_be_name(pieces, words, start, end, rows[post].language == _GERMAN):
                    number = setdefault(table, term, count)
                    count += number == count
                    _note(names[number], pieces, words, start, end, rows, post)
            first = max(end, first + 1)
    kept = 0
    for name in names[:count]:
        if name.shared and name.sure >= _SURE_USES and name.located < _LOCATED_SHARE * name.posts:
            names[kept] = name
            kept += 1
    return names[:kept]


@kernel
def _words_of(
    gazetteer: Gazetteer,
    roles: Array,
    characters: Characters,
    pieces: Array,
    starts: Array,
    rows: Array,
    tokens: Array,
) -> Array:
    """Gives a _WORD for each piece. Pieces that are no plain words, such as hashtags, lose their case."""
    table, words, count = new_table(starts[-1]), np.zeros(starts[-1] + 1, _WORD), 1
    words[0].role = ABSENT
    numbers, token, end = np.zeros(starts[-1], np.int64), 0, 0
    for post in range(len(rows)):
        token, end = end, end + rows[post].tokens
        for position in range(starts[post] + 1, starts[post + 1] - 1):
            piece = pieces[position]
            if piece.gap == AFTER_JOINER:
                piece.gap = _joining(
                    characters.folded, pieces[position - 1], piece, words[numbers[position - 1]].role
                )
            if piece.in_hashtag or not piece.has_case or characters.kinds[piece.start] == DIGIT:
                piece.case = _NO_CASE
                continue
            numbers[position] = setdefault(table, scramble(piece.state), count)
            word = words[numbers[position]]
            if not word.uses:
                count += 1
                word.zipf, word.role = _STOP, lookup(roles, scramble(piece.state))
            if word.uses == word.lower and (piece.case != IN_LOWER_CASE or piece.end - piece.start <= 4):
                word.flags, word.is_place = _look_up(gazetteer, scramble(piece.state), piece.case)
            word.uses, word.lower = word.uses + 1, word.lower + (piece.case == IN_LOWER_CASE)
            start = piece.start - characters.offsets[post]
            while token < end and tokens[token].start < start:
                token += 1
            if token < end and tokens[token].start == start:
                word.zipf = tokens[token].zipf if word.zipf == _STOP else max(word.zipf, tokens[token].zipf)
    return words[numbers]


@inner_kernel
def _joining(folded: Array, before: np.record, piece: np.record, role_before: int) -> int:
    """Gives the gap at a dash or a full stop. With a space it ends a sentence, unless after an initial or a title."""
    is_short = before.end - before.start == 1 or role_before == OUTSIDE
    is_joined = piece.start - before.end == 1 or (is_short and folded[before.end] == _DOT)
    return AFTER_JOINER if is_joined else APART


@inner_kernel
def _look_up(gazetteer: Gazetteer, term: np.uint64, case: int) -> tuple[int, bool]:
    """Gives the gazetteer's flags for a term, and whether it is a place or a nationality."""
    name = name_of(gazetteer, term)
    if name == ABSENT:
        return 0, False
    record = gazetteer.names[name]
    return int(record.flags), record.flags & ADJECTIVE != 0 or record.chances[case] >= _PLACE_CHANCE


@inner_kernel
def _is_plain(pieces: Array, words: Array, first: int) -> bool:
    """Says whether the sentence that starts here is neither in Title Case nor shouted."""
    lower = telling = capitals = 0
    position = first
    while position == first or pieces[position].gap != APART:
        case = pieces[position].case
        lower += case == IN_LOWER_CASE
        telling += case == IN_LOWER_CASE and words[position].zipf != _STOP
        capitals += position > first and CAPITALISED <= case <= IN_CAPITALS
        position += 1
    return capitals <= 3 * telling + lower


@inner_kernel
def _is_part(pieces: Array, words: Array, position: int) -> bool:
    """Says whether a piece may be a word of a name."""
    piece, word = pieces[position], words[position]
    length = piece.end - piece.start
    if word.role == OUTSIDE or word.role == CREDIT:
        return False
    if piece.case == IN_CAPITALS:
        is_shouted = pieces[position - 1].case == IN_CAPITALS and piece.gap == AFTER_SPACE
        is_shouted |= pieces[position + 1].case == IN_CAPITALS and pieces[position + 1].gap == AFTER_SPACE
        return bool(length <= _LONGEST_ACRONYM and word.zipf < _COMMON_ACRONYM_ZIPF and not is_shouted)
    return bool(piece.case == CAPITALISED and (word.zipf != _STOP or word.role == WEAK))


@inner_kernel
def _run_end(pieces: Array, words: Array, first: int) -> int:
    """Gives the end of the run of capitalised words that starts here, or `first`."""
    end = position = first
    while position == first or AFTER_SPACE <= pieces[position].gap <= AFTER_JOINER:
        piece = pieces[position]
        is_initial = piece.case == IN_CAPITALS and piece.end - piece.start == 1
        is_link = words[position].role == PARTICLE or (
            is_initial and pieces[position + 1].gap == AFTER_JOINER
        )
        if words[position].role == ARTICLE:
            is_link = piece.case == CAPITALISED or words[position - 1].role == PARTICLE
        if _is_part(pieces, words, position):
            end = position + 1
        elif not is_link or (position == first and not is_initial):
            break
        position += 1
    return end


@inner_kernel
def _term_of(folded: Array, pieces: Array, first: int, end: int) -> np.uint64:
    state = FNV_START
    for piece in pieces[first:end]:
        for position in range(piece.start, piece.end):
            state = extend_hash(state, folded[position])
    return scramble(state)


@inner_kernel
def _may_be_name(pieces: Array, words: Array, first: int, end: int, is_german: bool) -> bool:
    if end - first > _MOST_WORDS or words[first - 1].role == CREDIT or pieces[first].case == IN_LOWER_CASE:
        return False
    is_person = end - first > 1 and words[first].flags & GIVEN_NAME != 0
    if is_german and not is_person and pieces[first].case != IN_CAPITALS:
        return False  # German gives every noun a capital.
    if pieces[end - 1].end - pieces[first].start < _SHORTEST_NAME:
        return False
    is_telling = False
    for word in words[first:end]:
        if word.role == THING:
            return False
        is_ordinary = word.role != ABSENT or word.zipf == _STOP or word.lower >= _LOWER_SHARE * word.uses
        is_telling |= not (is_ordinary or word.is_place)
    if end - first == 1:
        return bool(is_telling and words[first].zipf < _COMMON_ZIPF)
    return is_telling or is_person


@inner_kernel
def _note(name: np.record, pieces: Array, words: Array, first: int, end: int, rows: Array, post: int) -> None:
    """Counts a post's use of a name."""
    piece, word = pieces[first], words[first]
    if not name.posts:
        name.start, name.end, name.first = piece.start, pieces[end - 1].end, post
    if not name.posts or name.last != post:
        name.posts, name.last = name.posts + 1, post
        name.located += piece.gap != APART and words[first - 1].flags & LOCATIVE != 0
        name.shared |= are_independent(rows[name.first], rows[post])
    is_sure = piece.gap != APART or piece.case == IN_CAPITALS or word.zipf <= _RARE_ZIPF
    if end - first == 1:
        name.sure += is_sure
    elif is_sure or word.flags & GIVEN_NAME:
        name.sure += _SURE_USES
