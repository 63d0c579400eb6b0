"""What is known of each spelling met so far, so that only new ones are stemmed in Python."""

from collections.abc import Sequence

import numpy as np

from rosewire_shared.compiled import Array, kernel
from rosewire_shared.key_table import ABSENT, expect, lookup, new_table, setdefault, table_of
from rosewire_shared.text.characters import hash_span, hash_texts, read_characters, spell
from rosewire_shared.text.lexicon import load_lexicon
from rosewire_shared.text.scanner import END, START
from rosewire_shared.text.stems import HANGUL_SYLLABLES, WordStemmer, initials_of

SPELLING = np.dtype(
    [
        ("term", "<u8"),
        ("lexicon_row", "<i4"),
        ("particle", "<u2"),  # Characters at its end that are not to be shown.
        ("ignored", "<u2"),
    ]
)
_CAPACITY = 1 << 19


class WordCache:
    """Entries are a pure function of the spelling, so emptying it when full changes no result."""

    def __init__(self, stop_words: Sequence[str]) -> None:
        self._stemmer = WordStemmer()
        folded = spell(read_characters([word.strip() for word in stop_words]).folded).replace("\0", "")
        self._stop_terms = table_of(hash_texts(["", *self._stemmer.stems(folded)]), len(folded) + 1)
        self._empty(_CAPACITY)

    def _empty(self, capacity: int) -> None:
        self._table = new_table(capacity)
        self._spellings = np.zeros(capacity, SPELLING)
        self._used = 0

    def spellings_of(self, folded: Array, spans: Array) -> Array:
        """A SPELLING record for each span."""
        if self._used + len(spans) > len(self._spellings):
            self._empty(max(_CAPACITY, 2 * len(spans)))
        entries, new_lines = _find(
            self._table, self._spellings, self._used, load_lexicon().rows, folded, spans
        )
        if len(new_lines):
            stems = self._stemmer.stems(spell(new_lines))
            initials = initials_of(stems)
            is_korean = (HANGUL_SYLLABLES[0] <= initials) & (initials <= HANGUL_SYLLABLES[1])
            shown = np.zeros(len(stems), np.int64)
            shown[is_korean] = [len(stems[index]) for index in np.flatnonzero(is_korean)]
            _complete(self._spellings[self._used :], new_lines, hash_texts(stems), shown, self._stop_terms)
            self._used += len(stems)
        return self._spellings.take(entries)


@kernel
def _find(
    table: Array, spellings: Array, used: int, lexicon_rows: Array, folded: Array, spans: Array
) -> tuple[Array, Array]:
    """Each span's entry, and the spellings that were new, a line each."""
    entries = np.empty(len(spans), np.int64)
    new_lines = np.empty((spans[:, END] - spans[:, START] + 1).sum(), np.uint32)
    filled = 0
    keys = np.empty(len(spans), np.uint64)
    for span in range(len(spans)):
        keys[span] = hash_span(folded, spans[span, START], spans[span, END])
    for span in range(len(spans)):
        key, coming = keys[span], keys[min(span + 16, len(spans) - 1)]
        expect(table, coming)
        expect(lexicon_rows, coming)
        entries[span] = setdefault(table, key, used)
        if entries[span] == used:
            spellings[used].lexicon_row = max(lookup(lexicon_rows, key), 0)
            used += 1
            for position in range(spans[span, START], spans[span, END]):
                new_lines[filled] = folded[position]
                filled += folded[position] != 0
            new_lines[filled] = ord("\n")
            filled += 1
    return entries, new_lines[:filled]


@kernel
def _complete(spellings: Array, lines: Array, terms: Array, shown: Array, stop_terms: Array) -> None:
    """Enter the new spellings' terms. `shown` is how many characters of each to show, or 0 for all."""
    entry = length = 0
    for code in lines:
        if code != ord("\n"):
            length += 1
            continue
        spelling = spellings[entry]
        spelling.term, spelling.ignored = terms[entry], lookup(stop_terms, terms[entry]) != ABSENT
        spelling.particle = length - shown[entry] if shown[entry] else 0
        entry, length = entry + 1, 0
