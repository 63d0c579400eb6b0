"""The words that a report's reader may type although none of its posts has them, such as a plural or a stop word."""

from collections.abc import Collection, Container, Iterator, Sequence
from functools import cache
from importlib.metadata import version
from itertools import chain, compress

import numpy as np

from rosewire_gateway.store.abbreviations import LONGEST_ABBREVIATION
from rosewire_gateway.store.documents import UNSPACED_RUN, spell_terms
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.kernels.kept_arrays import kept_array
from rosewire_shared.messages.rows import LANGUAGES
from rosewire_shared.text.analyser import Analyser
from rosewire_shared.text.characters import read_characters, spell
from rosewire_shared.text.lexicon import STOP, load_lexicon
from rosewire_shared.text.stems import WordStemmer

_COMMON = "common"


def likely_spellings(
    written: Collection[str], languages: Sequence[str], terms: Container[str]
) -> Iterator[str]:
    """Yields other spellings of these terms: the listed words of these languages, and plurals and singulars."""
    if compounds := [word for word in written if len(word) > 2 and UNSPACED_RUN.match(word)]:
        import rjieba  # Its dictionary takes time and memory that other languages need not spend.

        # The store finds 地震 within 地震局.
        yield from rjieba.cut_for_search(" ".join(compounds))
    # Names are in no list.
    plurals = [word[:-1] if word.endswith("s") else f"{word}s" for word in written if word.isalpha()]
    for words, own_terms in [*map(_word_list, languages), (plurals, _terms_of(plurals))]:
        yield from compress(words, map(terms.__contains__, spell_terms(own_terms).split()))


def common_words() -> list[str]:
    """Gives the words that may be stop words in some language, and the short ones in capitals too."""
    return _word_list(_COMMON)[0]


def _word_list(name: str) -> tuple[list[str], Array]:
    """Gives the words and terms of a language's list, or of the common words."""
    listed = _kept_lists()[name]
    return listed["lines"].tobytes().decode().split("\n"), listed["terms"]


@cache
def _kept_lists() -> Array:
    [lists] = kept_array(_lists_record, [version(each) for each in ("wordfreq", "stopwordsiso", "PyStemmer")])
    return lists  # type: ignore[no-any-return]


def _lists_record() -> Array:
    """Builds all the lists as the fields of one record. Reading and stemming them for each report would be slow."""
    import wordfreq

    paths = wordfreq.available_languages("small")
    lists = {each: list(chain.from_iterable(wordfreq.read_cBpack(paths[each]))) for each in LANGUAGES}
    fields = {
        name: (np.frombuffer("\n".join(words).encode(), np.uint8), _terms_of(words))
        for name, words in (lists | {_COMMON: _stop_words()}).items()
    }
    layout = [
        (name, [("lines", lines.dtype, lines.shape), ("terms", terms.dtype, terms.shape)])
        for name, (lines, terms) in fields.items()
    ]
    return np.array([tuple(fields.values())], layout)


def _stop_words() -> list[str]:
    import stopwordsiso

    listed = [word for word in stopwordsiso.stopwords([*LANGUAGES, "tl"]) if word.isalpha()]
    words = Analyser().words_of(listed)
    is_stop = (load_lexicon().zipfs[words.spellings["lexicon_row"]] == STOP).any(axis=1)
    text = spell(words.codes)
    stops = [text[start:end] for start, end, _ in words.spans[is_stop].tolist()]
    capitals = [word.upper() for word in stops if word.isascii() and 1 < len(word) <= LONGEST_ABBREVIATION]
    return sorted({*stops, *capitals})


def _terms_of(words: Sequence[str]) -> Array:
    folded = spell(read_characters(words).folded).replace("\0", "")
    return WordStemmer().terms(folded)[0]
