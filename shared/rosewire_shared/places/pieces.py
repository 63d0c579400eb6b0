"""Cutting a text into the pieces of which place names are made, without its links and @names.

A piece is a word, a part of a hashtag such as #PrayForBoston, or one character of a script without spaces.
"""

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel
from rosewire_shared.places.gazetteer import CAPITALISED, IN_CAPITALS, IN_LOWER_CASE
from rosewire_shared.text.characters import (
    DIGIT,
    FNV_START,
    HAN,
    HANGUL,
    KATAKANA,
    LOWER,
    OTHER,
    SILENT,
    UPPER,
    Characters,
    extend_hash,
)
from rosewire_shared.text.scanner import link_end_at

# What lies between a piece and the one before it. A name can span the first three.
ATTACHED, AFTER_SPACE, AFTER_JOINER, AFTER_COMMA, APART = range(5)
PIECE = np.dtype(
    [
        ("state", "<u8"),  # The hash of its letters, before it is scrambled.
        ("start", "<i8"),
        ("end", "<i8"),
        ("gap", "u1"),
        ("case", "u1"),
        ("has_case", "?"),
        ("in_hashtag", "?"),
        ("may_open", "?"),  # A name may start with it.
        ("may_close", "?"),
    ],
    align=True,
)
_AT, _HASH, _DOT, _SLASH, _COLON, _HYPHEN, _UNDERSCORE, _SPACE, _W = map(ord, "@#./:-_ w")
_FIRST_CASELESS = 0x590  # Hebrew, which follows Latin, Greek, Cyrillic and Armenian.
_GAP_OF_CODE = np.full(0x3100, APART, np.uint8)
for _gap, _signs in ((AFTER_SPACE, " #_"), (AFTER_JOINER, "-.'·・"), (AFTER_COMMA, ",،(")):
    _GAP_OF_CODE[list(map(ord, _signs))] = _gap


@inner_kernel
def cut_into_pieces(characters: Characters, text: int, pieces: Array) -> int:
    """Writes a text's pieces between two blank ones, and gives their number."""
    folded, kinds = characters.folded, characters.kinds
    position, limit = characters.offsets[text], characters.offsets[text + 1] - 1
    count, gap, in_hashtag, last_kind = 0, APART, False, OTHER
    while position < limit:
        code, kind, end = folded[position], kinds[position], position + 1
        if code == _AT:
            gap, end = APART, _handle_end(folded, kinds, end)
        elif kind == OTHER:
            gap = max(gap, _GAP_OF_CODE[code] if code < len(_GAP_OF_CODE) else APART)
            in_hashtag = code == _HASH or (in_hashtag and code == _UNDERSCORE)
            # A full stop ends a sentence, unless it follows a short word such as "St".
            if code == _DOT and count and position - pieces[count].start > 3:
                gap = APART
        elif kind != SILENT:
            piece = pieces[count + 1]
            end = _read_piece(folded, kinds, position, in_hashtag, piece)
            piece.gap, piece.in_hashtag = gap, in_hashtag
            # Katakana names are whole runs. Korean ones start a word, and may have a particle attached.
            piece.may_open = kind != last_kind or (kind != KATAKANA and kind != HANGUL)
            piece.may_close = kind != KATAKANA or kinds[end] != KATAKANA
            link_end = _link_end(folded, kinds, position, end) if kind < HAN else end
            count, gap, end = (count, APART, link_end) if link_end > end else (count + 1, ATTACHED, end)
        position, last_kind = end, kind
    for blank in (0, count + 1):
        pieces[blank].gap, pieces[blank].case = APART, IN_LOWER_CASE
    return count


@inner_kernel
def _read_piece(folded: Array, kinds: Array, start: int, in_hashtag: bool, piece: np.record) -> int:
    """Notes the letters and case of the piece that starts here, and gives its end."""
    end, state, capitals = start + 1, extend_hash(FNV_START, folded[start]), int(kinds[start] == UPPER)
    while kinds[start] < HAN and LOWER <= kinds[end] <= SILENT:
        kind, last = kinds[end], kinds[end - 1]
        if in_hashtag and (
            (kind == DIGIT) != (last == DIGIT)
            or (kind == UPPER and (last == LOWER or kinds[end + 1] == LOWER))
        ):
            break
        state, capitals, end = extend_hash(state, folded[end]), capitals + (kind == UPPER), end + 1
    piece.state, piece.start, piece.end = state, start, end
    piece.has_case = folded[start] < _FIRST_CASELESS
    piece.case = IN_CAPITALS if capitals == end - start else CAPITALISED if capitals else IN_LOWER_CASE
    return end


@inner_kernel
def _handle_end(folded: Array, kinds: Array, position: int) -> int:
    """Gives the end of the @name that starts here. Weibo's may be in Chinese."""
    while kinds[position] != OTHER or folded[position] == _UNDERSCORE or folded[position] == _HYPHEN:
        position += 1
    return position


@inner_kernel
def _link_end(folded: Array, kinds: Array, start: int, end: int) -> int:
    """Gives the end of the link that a word begins, as in "http://", "www." or "paris.fr/", or else of the word."""
    if folded[end] == _COLON:
        return link_end_at(folded, end)
    if folded[end] != _DOT or kinds[end + 1] != LOWER:
        return end
    is_link = end - start == 3 and folded[start] == folded[start + 1] == folded[start + 2] == _W
    position = end
    while _SPACE < folded[position] < 127:
        is_link |= folded[position] == _SLASH
        position += 1
    return position if is_link else end
