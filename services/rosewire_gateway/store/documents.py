"""What is indexed for a text: hashed terms in hexadecimal, and Chinese and Japanese by character.

With single characters and their positions, any run of them can be found, however the text was segmented.
"""

import re
from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from rosewire_shared.kernels.compiled import Array, offsets_of

# Of each hash. Shorter terms index faster; longer ones collide less (now 1 in 100,000 of 10 million).
_TERM_BYTES = 5
_TERM_WIDTH = 2 * _TERM_BYTES + 1
_UNSPACED_RANGES = ((0x3041, 0x30FA), (0x30FC, 0x30FF), (0x3400, 0x9FFF), (0x20000, 0x323AF))
UNSPACED_RUN = re.compile("[" + "".join(f"{chr(low)}-{chr(high)}" for low, high in _UNSPACED_RANGES) + "]+")
_EDGES = np.array([(low, high + 1) for low, high in _UNSPACED_RANGES]).ravel()
# A token between runs, so that no phrase spans two.
GAP = "x"


def spell_terms(terms: Array | Sequence[int]) -> str:
    """Spells hashes as words in hexadecimal, with spaces between."""
    low_bytes = np.ascontiguousarray(terms, "<u8").view(np.uint8).reshape(-1, 8)[:, :_TERM_BYTES]
    return low_bytes.tobytes().hex(" ", _TERM_BYTES)


def unspaced_runs(text: str) -> list[str]:
    return [] if text.isascii() else UNSPACED_RUN.findall(text)


def document(terms: str, text: str) -> str:
    if not (runs := unspaced_runs(text)):
        return terms
    # Replacing the empty string puts a space around every character.
    return terms + GAP.join(runs).replace("", " ")[:-1]


def are_unspaced(first_codes: Array, last_codes: Array) -> Array:
    """Says of some words, given their first and last characters, whether they are Chinese or Japanese."""
    inside = _EDGES.searchsorted([first_codes, last_codes], side="right") % 2 == 1
    both: Array = inside[0] & inside[1]
    return both


def is_unspaced(texts: Sequence[str], tokens: Array, token_counts: Array) -> Array:
    """Says for each token whether it is indexed by its characters rather than by its term."""
    is_wide = ~np.fromiter(map(str.isascii, texts), np.bool_, len(texts))
    wide_texts, in_wide = list(compress(texts, is_wide.tolist())), np.repeat(is_wide, token_counts)
    codes = np.frombuffer("".join(wide_texts).encode("utf-32-le"), np.uint32)
    text_starts = offsets_of(np.fromiter(map(len, wide_texts), np.int64, len(wide_texts)))[:-1]
    firsts = np.repeat(text_starts, token_counts[is_wide]) + tokens["start"][in_wide]
    unspaced = np.zeros(len(tokens), np.bool_)
    unspaced[in_wide] = are_unspaced(codes[firsts], codes[firsts + tokens["length"][in_wide] - 1])
    return unspaced


def spaced_terms(texts: Sequence[str], tokens: Array, token_counts: Array) -> list[str]:
    """Spells each text's terms, as `document` takes them."""
    kept = ~is_unspaced(texts, tokens, token_counts)
    spelt = spell_terms(tokens["term"][kept]) + " "
    bounds = (offsets_of(kept)[offsets_of(token_counts)] * _TERM_WIDTH).tolist()
    return [spelt[start:end] for start, end in pairwise(bounds)]
