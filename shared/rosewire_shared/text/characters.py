"""Texts as arrays of code points, with each character's kind and its folded form."""

import sys
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, offsets_of, scramble

UNSEEN = 0
OTHER = 1
LOWER = 2  # And letters without case, in scripts that use spaces.
UPPER = 3
DIGIT = 4
SILENT = 5  # Accents and invisible joiners: part of a word, but not of its identity.
HAN = 6
HIRAGANA = 7
KATAKANA = 8
HANGUL = 9
UNSPACED = 10  # Thai, Lao, Khmer, Burmese.
UNSPACED_MARK = 11
USER_TERM = 12  # Set by the user's dictionary: the first character of a term, then the rest.
USER_TERM_REST = 13

_SCRIPT_KINDS = {
    "CJK": HAN,
    "IDEOGRAPHIC": HAN,
    "HIRAGANA": HIRAGANA,
    "KATAKANA": KATAKANA,
    "KATAKANA-HIRAGANA": KATAKANA,
    "HANGUL": HANGUL,
    "THAI": UNSPACED,
    "LAO": UNSPACED,
    "KHMER": UNSPACED,
    "MYANMAR": UNSPACED,
}
_OPTIONAL_MARKS = ("COMBINING", "ARABIC", "HEBREW", "VARIATION")
_SAME_AS = {"’": "'", "ʼ": "'", "‘": "'", "ı": "i", "ё": "е", "‐": "-", "‑": "-", "–": "-"}
FNV_START = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)

# Filled as characters are met: classifying all of Unicode would take seconds.
_KINDS = np.zeros(sys.maxunicode + 1, np.uint8)
_FOLDED = np.zeros(sys.maxunicode + 1, np.uint32)


class Characters(NamedTuple):
    """Texts end to end, each followed by a line break. Text i starts at offsets[i]."""

    codes: Array
    folded: Array
    kinds: Array
    offsets: Array


def _code_points(texts: Sequence[str]) -> tuple[Array, Array]:
    codes = codes_of("\n".join([*texts, ""]))
    return codes, offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)


def read_characters(texts: Sequence[str]) -> Characters:
    codes, offsets = _code_points(texts)
    folded, kinds = np.empty(len(codes), np.uint32), np.empty(len(codes), np.uint8)
    if not _translate(codes, _FOLDED, _KINDS, folded, kinds):
        for code in np.unique(codes[kinds == UNSEEN]).tolist():
            _FOLDED[code], _KINDS[code] = _classify(chr(code))
        _translate(codes, _FOLDED, _KINDS, folded, kinds)
    return Characters(codes, folded, kinds, offsets)


def hash_texts(texts: Sequence[str]) -> Array:
    """A 64-bit hash of each text exactly as written."""
    return hash_runs(*_code_points(texts))


def codes_of(text: str) -> Array:
    return np.array([text]).view(np.uint32)[: len(text)]  # Several times quicker than encoding it.


def spell(codes: Array) -> str:
    return str(codes.data, "utf-32-le")


def _classify(character: str) -> tuple[int, int]:
    """Its folded code point (0 if silent) and its kind."""
    plain = unicodedata.normalize("NFKC", character)
    if len(plain) != 1:
        plain = character
    plain = _SAME_AS.get(plain, plain)
    category = unicodedata.category(plain)
    script = unicodedata.name(plain, "?").split()[0]
    if category == "Cf" and character != "\u200b":
        return 0, SILENT
    if (category[0] == "M" and script in _OPTIONAL_MARKS) or plain == "\N{ARABIC TATWEEL}":
        return 0, SILENT
    if category == "Nd":
        return ord("0") + unicodedata.digit(plain), DIGIT
    if category[0] not in "LM":
        return ord(plain), OTHER
    if kind := _SCRIPT_KINDS.get(script):
        return ord(plain), UNSPACED_MARK if kind == UNSPACED and category[0] == "M" else kind
    lower = plain.lower()[0]
    if script in ("LATIN", "GREEK"):
        lower = unicodedata.normalize("NFD", lower)[0]
    return ord(_SAME_AS.get(lower, lower)), UPPER if plain.isupper() else LOWER


@kernel
def _translate(codes: Array, folded_table: Array, kind_table: Array, folded: Array, kinds: Array) -> bool:
    known = True
    for position in range(len(codes)):
        folded[position] = folded_table[codes[position]]
        kinds[position] = kind_table[codes[position]]
        known &= kinds[position] != UNSEEN
    return known


@inner_kernel
def extend_hash(state: np.uint64, code: int) -> np.uint64:
    """One step of FNV-1a, passing over silent characters."""
    return (state ^ np.uint64(code)) * _FNV_PRIME if code else state


@inner_kernel
def hash_span(codes: Array, start: int, end: int) -> np.uint64:
    state = FNV_START
    for position in range(start, end):
        state = extend_hash(state, codes[position])
    return scramble(state)


@kernel
def hash_runs(codes: Array, offsets: Array) -> Array:
    """The hash of each line, given where each starts."""
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for run in range(len(hashes)):
        hashes[run] = hash_span(codes, offsets[run], offsets[run + 1] - 1)
    return hashes
