"""Texts in, tokens out: each post's distinct terms, without the stop words of its language."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, scramble
from rosewire_shared.kernels.prefetch import prefetch
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.knowledge.manner import manner_features
from rosewire_shared.knowledge.network import probabilities_of
from rosewire_shared.messages.rows import CERTAIN, HASHTAG, MENTION, NUMBER, PART, REACTION, TOKEN
from rosewire_shared.text.characters import HAN, hash_runs, read_characters
from rosewire_shared.text.chinese import Cut, cut_runs, quick_cut
from rosewire_shared.text.dictionary import UserDictionary
from rosewire_shared.text.lexicon import COLUMNS, STOP, UNLISTED_ZIPF, load_lexicon
from rosewire_shared.text.plain import plain_texts
from rosewire_shared.text.scanner import END, FLAGS, FROM_DICTIONARY, START, scan
from rosewire_shared.text.word_cache import WordCache
from rosewire_shared.text.words import Words

MAX_TERMS = 512  # Per post; a long article's later words are dropped.
_OPENING_WORDS = 3
_STOP_ZIPF = 65  # What a stop word counts for in telling the language.
_TELLING_LEAD = (
    20  # In zipf: a text is said to be in a language that makes it 100 times as likely as any other.
)
_SHORT_NUMBER_ZIPF, _LONG_NUMBER_ZIPF = 53, 43


class Analysis(NamedTuple):
    texts: list[str]  # As the tokens' positions count them.
    tokens: Array
    token_counts: Array
    openings: Array
    hashes: Array  # Of the texts.
    manners: Array  # As in a ROW.
    languages: Array  # As in a ROW.


class Analyser:
    """What it gives for a text depends on that text alone. Not safe to share between threads."""

    def __init__(
        self,
        dictionary: Sequence[str] = (),
        stop_words: Sequence[str] = (),
        cut: Cut = quick_cut,
        repeats: bool = False,
        knowledge: Knowledge | None = None,
    ) -> None:
        """With `repeats`, a term has a token for each of its uses. Without `knowledge`, no manner is told."""
        self._cut, self._repeats, self._knowledge = cut, repeats, knowledge
        dictionary, stop_words = plain_texts(dictionary), plain_texts(stop_words)
        # A stop word that would be cut in pieces has to be kept whole to be recognised.
        whole = [word for word in stop_words if not (word.isascii() and word.isalnum()) and len(word) > 2]
        self._dictionary = UserDictionary([*dictionary, *whole])
        self._words = WordCache(stop_words)

    def words_of(self, texts: Sequence[str]) -> Words:
        characters = read_characters(texts)
        self._dictionary.mark(characters)
        spans, span_offsets = cut_runs(
            characters.folded, *scan(characters.folded, characters.kinds, characters.offsets), self._cut
        )
        return Words(*characters, spans, span_offsets, self._words.spellings_of(characters.folded, spans))

    def analyse(self, texts: Sequence[str]) -> Analysis:
        words = self.words_of(plain := plain_texts(texts))
        tokens, counts, openings, languages = _choose_tokens(
            words.kinds,
            words.offsets,
            words.spans,
            words.span_offsets,
            words.spellings,
            load_lexicon().zipfs,
            self._repeats,
        )
        hashes = hash_runs(words.codes, words.offsets)
        return Analysis(plain, tokens, counts, openings, hashes, self._manners_of(words), languages)

    def _manners_of(self, words: Words) -> Array:
        if not self._knowledge:
            return np.zeros((len(words.offsets) - 1, REACTION), np.uint8)
        chances = probabilities_of(self._knowledge.manner, manner_features(words, self._knowledge.vectors))
        return (CERTAIN * chances[:, :REACTION]).astype(np.uint8)


@kernel
def _choose_tokens(
    kinds: Array,
    offsets: Array,
    spans: Array,
    span_offsets: Array,
    spellings: Array,
    zipfs: Array,
    repeats: bool,
) -> tuple[Array, Array, Array, Array]:
    tokens = np.empty(len(spans), TOKEN)
    counts = np.zeros(len(offsets) - 1, np.uint32)
    openings, languages = np.zeros(len(counts), np.uint64), np.zeros(len(counts), np.uint16)
    votes = np.empty(COLUMNS, np.int32)
    filled = 0
    for text in range(len(counts)):
        first, last = span_offsets[text], span_offsets[text + 1]
        for coming in range(last, span_offsets[min(text + 2, len(counts))]):
            prefetch(zipfs, spellings[coming].lexicon_row * COLUMNS)
        language, lead = _language(spellings[first:last], zipfs, votes)
        languages[text] = (language + 1) * (lead >= _TELLING_LEAD)
        openings[text] = _opening(spans[first:last], spellings[first:last])
        text_start = filled
        for span in range(first, last):
            start, flags, spelling = spans[span, START], spans[span, FLAGS], spellings[span]
            length = spans[span, END] - start - spelling.particle
            zipf = _zipf(zipfs[spelling.lexicon_row], language, length, flags)
            is_bare_letter = length == 1 and kinds[start] != HAN and not flags & FROM_DICTIONARY
            if spelling.ignored or zipf == STOP or is_bare_letter or filled - text_start == MAX_TERMS:
                continue
            slot = filled if repeats else text_start
            while slot < filled and tokens[slot].term != spelling.term:
                slot += 1
            token = tokens[slot]
            # A repeat takes over only from a part, which cannot be shown.
            if slot == filled or token.flags & PART:
                token.term, token.start, token.length = spelling.term, start - offsets[text], length
                token.zipf, token.flags = zipf, flags & 0xFF
            filled += slot == filled
        counts[text] = filled - text_start
    return tokens[:filled], counts, openings, languages


@inner_kernel
def _language(spellings: Array, zipfs: Array, votes: Array) -> tuple[int, int]:
    """Gives the likeliest language by naive Bayes on word frequencies, and its lead over the next."""
    votes[:] = 0
    for spelling in spellings:
        row = zipfs[spelling.lexicon_row]
        for language in range(len(row)):
            votes[language] += min(max(row[language], np.uint8(UNLISTED_ZIPF)), np.uint8(_STOP_ZIPF))
    best = 0
    for language in range(len(votes)):
        if votes[language] > votes[best]:
            best = language
    lead = votes[best]
    for language in range(len(votes)):
        if language != best:
            lead = min(lead, votes[best] - votes[language])
    return best, lead


@inner_kernel
def _zipf(by_language: Array, language: int, length: int, flags: int) -> int:
    if flags & FROM_DICTIONARY:
        return UNLISTED_ZIPF
    if flags & NUMBER:
        return _SHORT_NUMBER_ZIPF if length <= 2 else _LONG_NUMBER_ZIPF
    if by_language[language]:
        return int(by_language[language])
    # A word from another language, in a mixed post.
    zipf = UNLISTED_ZIPF
    for other in by_language:
        zipf = max(zipf, other)
    return zipf


@inner_kernel
def _opening(spans: Array, spellings: Array) -> np.uint64:
    opening = np.uint64(0)
    words = 0
    for span in range(len(spans)):
        is_plain = (
            not spans[span, FLAGS] & (MENTION | HASHTAG | NUMBER | PART) and not spellings[span].ignored
        )
        if is_plain and words < _OPENING_WORDS:
            opening = scramble(opening ^ spellings[span].term)
            words += 1
    return opening
