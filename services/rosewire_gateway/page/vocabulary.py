"""The words that a report's reader may type although none of its posts has them, such as a plural or a stop word."""

from collections.abc import Collection, Container, Iterator, Sequence
from functools import cache
from itertools import chain, compress

import rjieba
import stopwordsiso
import wordfreq

from rosewire_gateway.store.abbreviations import LONGEST_ABBREVIATION
from rosewire_gateway.store.documents import UNSPACED_RUN, spell_terms
from rosewire_shared.messages.rows import LANGUAGES
from rosewire_shared.text.analyser import Analyser
from rosewire_shared.text.characters import read_characters, spell
from rosewire_shared.text.lexicon import STOP, load_lexicon
from rosewire_shared.text.stems import WordStemmer


def likely_spellings(
    written: Collection[str], languages: Sequence[str], terms: Container[str]
) -> Iterator[str]:
    """Yields other spellings of these terms: the listed words of these languages, and plurals and singulars."""
    # The store finds 地震 within 地震局.
    yield from rjieba.cut_for_search(
        " ".join(word for word in written if len(word) > 2 and UNSPACED_RUN.match(word))
    )
    # Names are in no list.
    plurals = [word[:-1] if word.endswith("s") else f"{word}s" for word in written if word.isalpha()]
    for words, own_terms in [*map(_listed_words, languages), (plurals, _terms_of(plurals))]:
        yield from compress(words, map(terms.__contains__, own_terms))


@cache
def common_words() -> frozenset[str]:
    """Gives the words that may be stop words in some language, and the short ones in capitals too."""
    listed = [word for word in stopwordsiso.stopwords([*LANGUAGES, "tl"]) if word.isalpha()]
    words = Analyser().words_of(listed)
    is_stop = (load_lexicon().zipfs[words.spellings["lexicon_row"]] == STOP).any(axis=1)
    text = spell(words.codes)
    stops = [text[start:end] for start, end, _ in words.spans[is_stop].tolist()]
    capitals = [word.upper() for word in stops if word.isascii() and 1 < len(word) <= LONGEST_ABBREVIATION]
    return frozenset(stops + capitals)


@cache
def _listed_words(language: str) -> tuple[list[str], list[str]]:
    words = list(chain.from_iterable(wordfreq.get_frequency_list(language, "small")))
    return words, _terms_of(words)


def _terms_of(words: Sequence[str]) -> list[str]:
    folded = spell(read_characters(words).folded).replace("\0", "")
    return spell_terms(WordStemmer().terms(folded)[0]).split()
