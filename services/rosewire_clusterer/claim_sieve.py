"""Rules out, in one compiled pass, the many texts that have no word with which a figure is given."""

from functools import cache

import numpy as np

from rosewire_clusterer.chinese_claims import CUES
from rosewire_clusterer.claim_roles import folded
from rosewire_clusterer.claims import LANGUAGES, LEAD_CHARACTERS
from rosewire_shared.kernels.compiled import Array, also_kernel, kernel
from rosewire_shared.text.characters import codes_of

_SLOTS = 2**18  # About one word in a thousand passes by chance.
_LATIN_END, _HAN_START = 0x250, 0x3400


def worth_reading(texts: list[str]) -> list[int]:
    """Gives the positions of the texts that may give a figure."""
    leads = [text[:LEAD_CHARACTERS] for text in texts]
    lengths = np.fromiter(map(len, leads), np.int64, len(leads))
    found: list[int] = _sift(codes_of("\n".join(leads) + "\n"), lengths, *_tables()).tolist()
    return found


@cache
def _tables() -> tuple[Array, Array]:
    """Gives each Latin letter's folded code, and the slots that the cues hash to."""
    letters = [ord(folded(chr(code))[0]) * chr(code).isalpha() for code in range(_LATIN_END)]
    sieve = np.zeros(_SLOTS, np.bool_)
    for cue in (*CUES, *(cue for language in LANGUAGES for cue in language.cues)):
        slot = 0
        for character in cue:
            slot = _extended(slot, ord(character))
        sieve[slot] = True
    return np.array(letters, np.int64), sieve


@also_kernel
def _extended(slot: int, code: int) -> int:
    return (slot * 1021 + code) & (_SLOTS - 1)


@kernel
def _sift(codes: Array, lengths: Array, letters: Array, sieve: Array) -> Array:
    """One character that is no letter follows each text in `codes`."""
    passes, start = np.zeros(len(lengths), np.bool_), 0
    for text in range(len(lengths)):
        slot, previous, has_cue = 0, 0, False
        for position in range(start, start + lengths[text] + 1):
            code = int(codes[position])
            if code < _LATIN_END and letters[code]:
                slot = _extended(slot, letters[code])
            else:
                has_cue |= sieve[slot]
                slot = 0
                if code >= _HAN_START:
                    has_cue |= sieve[_extended(0, code)] | sieve[_extended(previous, code)]
            previous = code
        passes[text], start = has_cue, start + lengths[text] + 1
    return np.flatnonzero(passes)
