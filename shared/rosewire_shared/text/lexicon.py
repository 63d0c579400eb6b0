"""How common words are in each major language, and which are stop words. From wordfreq and stopwords-iso."""

import unicodedata
from functools import cache
from importlib.metadata import version
from itertools import chain
from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import Array, kernel
from rosewire_shared.kernels.kept_arrays import kept_array
from rosewire_shared.kernels.key_table import new_table, setdefault
from rosewire_shared.messages.rows import LANGUAGES
from rosewire_shared.text.characters import hash_runs, read_characters

# Rows of a fixed, round width compile to a few vector instructions.
COLUMNS = 32
STOP = 255  # In place of a zipf.
UNLISTED_ZIPF = 27  # The lists end at 30, one use in a million words.
# The stop lists also hold words that make news ("fire", "bill"), so only their common entries count.
_LISTED_STOP_ZIPF = 54
_ALWAYS_STOP_ZIPF = 67
# These lists are of frequent words, the names of places among them; only their short words are grammar.
_FREQUENCY_LISTS = ("ru",)


class Lexicon(NamedTuple):
    """`rows` maps a folded word's hash to its row in `zipfs`, which has a column per language; 0 if unlisted."""

    rows: Array
    zipfs: Array


def word_hashes(words: list[str]) -> Array:
    characters = read_characters(words)
    return hash_runs(characters.folded, characters.offsets)


@cache
def load_lexicon() -> Lexicon:
    versions = (version("wordfreq"), version("stopwordsiso"), unicodedata.unidata_version)
    [lexicon] = kept_array(_lexicon_record, versions)
    return Lexicon(lexicon["rows"], lexicon["zipfs"])


def _lexicon_record() -> Array:
    """Builds both of a lexicon's arrays as the fields of one record, so that one file holds them."""
    import stopwordsiso
    import wordfreq

    paths = wordfreq.available_languages("small")
    hashes, zipfs = [], []
    for language in LANGUAGES:
        # Bin i holds the words with a frequency of 10^(-i/100).
        bins = wordfreq.read_cBpack(paths[language])
        zipf = np.repeat(90 - np.arange(len(bins)) // 10, list(map(len, bins))).astype(np.uint8)
        hashed = word_hashes(list(chain.from_iterable(bins)))
        common = np.count_nonzero(zipf >= _LISTED_STOP_ZIPF)
        stop_list = stopwordsiso.stopwords("tl" if language == "fil" else language)
        if language in _FREQUENCY_LISTS:
            stop_list = {word for word in stop_list if len(word) <= 4}
        listed = np.isin(hashed[:common], word_hashes(list(stop_list)))
        zipf[:common][listed | (zipf[:common] >= _ALWAYS_STOP_ZIPF)] = STOP
        hashes.append(hashed)
        zipfs.append(zipf)

    total = sum(map(len, hashes))
    lexicon = Lexicon(new_table(total), np.zeros((total + 1, COLUMNS), np.uint8))
    used = 1  # Row 0 stands for every unlisted word.
    for language_number, (hashed, zipf) in enumerate(zip(hashes, zipfs, strict=True)):
        used = _enter(lexicon.rows, lexicon.zipfs, used, language_number, hashed, zipf)
    parts = Lexicon(lexicon.rows, lexicon.zipfs[:used])
    layout = [(name, part.dtype, part.shape) for name, part in parts._asdict().items()]
    record = np.zeros(1, layout)
    record["rows"][0], record["zipfs"][0] = parts
    return record


@kernel
def _enter(rows: Array, table: Array, used: int, language: int, hashes: Array, zipfs: Array) -> int:
    for word in range(len(hashes)):
        row = setdefault(rows, hashes[word], used)
        used += row == used
        # Folding can make two words one; the commoner decides.
        table[row, language] = max(table[row, language], zipfs[word])
    return used
