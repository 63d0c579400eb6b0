"""Rules out in one compiled pass the texts that lack either a number or a word with which figures are given."""

from functools import cache, reduce

import numpy as np

from rosewire_clusterer.chinese_claims import CUES
from rosewire_clusterer.claim_roles import folded
from rosewire_clusterer.claims import LEAD_CHARACTERS, ROLES
from rosewire_shared.kernels.compiled import Array, also_kernel, kernel
from rosewire_shared.text.characters import codes_of

_SLOTS = 2**18  # About one word in a thousand passes by chance.
_CUE, _NUMBER = 1, 2
_ZERO, _NINE, _POINT = map(ord, "09.")
_LATIN_END, _HAN_START = 0x250, 0x3400


def worth_reading(texts: list[str]) -> list[int]:
    """Gives the positions of the texts that may give a figure."""
    leads = [text[:LEAD_CHARACTERS] for text in texts]
    lengths = np.fromiter(map(len, leads), np.int64, len(leads))
    found: list[int] = _sift(codes_of("\n".join(leads) + "\n"), lengths, *_tables()).tolist()
    return found


@cache
def _tables() -> tuple[Array, Array]:
    """Gives each Latin letter's folded code, and a mark in the slot that each telling word hashes to."""
    letters = [ord(folded(chr(code))[0]) * chr(code).isalpha() for code in range(_LATIN_END)]
    sieve = np.zeros(_SLOTS, np.uint8)
    # Chinese numerals are too common to be worth looking for.
    marked = [(cue, _CUE | _NUMBER) for cue in CUES]
    for language in ROLES:
        marked += [(cue, _CUE) for cue in language.cues] + [(word, _NUMBER) for word in language.numbers]
    for word, mark in marked:
        sieve[reduce(_extended, map(ord, word), 0)] |= mark
    return np.array(letters, np.int64), sieve


@also_kernel
def _extended(slot: int, code: int) -> int:
    return (slot * 1021 + code) & (_SLOTS - 1)


@kernel
def _sift(codes: Array, lengths: Array, letters: Array, sieve: Array) -> Array:
    """One character that is no letter follows each text in `codes`."""
    passes, start = np.zeros(len(lengths), np.bool_), 0
    for text in range(len(lengths)):
        slot, previous, marks = 0, 0, 0
        for position in range(start, start + lengths[text] + 1):
            code = int(codes[position])
            if code < _LATIN_END and letters[code]:
                slot = _extended(slot, letters[code])
            else:
                marks |= sieve[slot]
                # A digit counts at the start of a word, and in "M7.6".
                if _ZERO <= code <= _NINE and (slot == 0 or codes[position + 1] == _POINT):
                    marks |= _NUMBER
                slot = 0
                if code >= _HAN_START:
                    marks |= sieve[_extended(0, code)] | sieve[_extended(previous, code)]
            previous = code
        passes[text], start = marks == _CUE | _NUMBER, start + lengths[text] + 1
    return np.flatnonzero(passes)
