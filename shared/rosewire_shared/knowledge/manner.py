"""The features from which a model tells a post's manner: a report, a promotion, chatter or a reaction.

They are the sum of its word vectors, in which "I" and "you" count too, and a few marks of style.
"""

import math

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, scramble
from rosewire_shared.kernels.key_table import LOOKAHEAD, prefetch_key
from rosewire_shared.knowledge.vectors import DIMENSIONS, WordVectors, add_vector, prefetch_vector
from rosewire_shared.messages.rows import CAPITALISED, CASELESS, HASHTAG, MENTION, NUMBER, PART
from rosewire_shared.text.characters import FNV_START, LOWER, OTHER, UPPER
from rosewire_shared.text.scanner import FLAGS, START, link_end_at
from rosewire_shared.text.words import Words

# A longer text is judged by its beginning, as an article is by its lead.
_LEAD_CHARACTERS = 300
# The sum is divided by the root of the number of words and this, so that one word says less than a sentence.
_PRIOR_WORDS = 2.0

_SIGNS = {
    "exclamations": "!¡",
    "questions": "?¿",
    "colons": ":",
    "full stops": ".。…",
    "commas": ",、;",
    "quotes": '"“”«»「」《》',
    "apostrophes": "'",
    "dashes": "-—|",
    "brackets": "()[]",
    "headline brackets": "【】",
    "prices": "$€£¥%",
}
MARKS = (
    *_SIGNS,
    *("other symbols", "links", "doubled characters"),
    *("words", "unknown words", "numbers", "hashtags", "mentions", "slang"),
    *(
        "capital letters",
        "capitalised words",
        "caseless words",
        "opens in lower case",
        "opens with a mention",
    ),
)
_SYMBOLS, _LINKS, _DOUBLED, _WORDS, _UNKNOWN, _NUMBERS, _HASHTAGS, _MENTIONS, _SLANG = range(
    len(_SIGNS), len(_SIGNS) + 9
)
# The marks from here on are shares, and those before are counts.
_CAPITALS, _CAPITALISED, _CASELESS, _OPENS_LOWER, _OPENS_MENTION = range(_SLANG + 1, len(MARKS))
_AT, _COLON, _HASH, _SPACE = map(ord, "@:# ")
_MARK_OF_CODE = np.full(0x3100, _SYMBOLS, np.uint8)
for _mark, _signs in enumerate(_SIGNS.values()):
    _MARK_OF_CODE[list(map(ord, _signs))] = _mark
_LOG_OF_COUNT = np.log1p(np.arange(2 * _LEAD_CHARACTERS + 1), dtype=np.float32)
FEATURES = DIMENSIONS + len(MARKS)


@kernel
def manner_features(words: Words, vectors: WordVectors) -> Array:
    """Gives a row for each text: its meaning, and then its MARKS."""
    features = np.zeros((len(words.offsets) - 1, FEATURES), np.float32)
    for text in range(len(features)):
        start, end, marks = words.offsets[text], words.offsets[text + 1], features[text, DIMENSIONS:]
        _count_characters(words.folded[start:end], words.kinds[start:end], marks)
        _count_words(words, text, vectors, features[text, :DIMENSIONS], marks)
        for mark in range(_CAPITALS):
            marks[mark] = _LOG_OF_COUNT[int(marks[mark])]
    return features


@inner_kernel
def _count_characters(text: Array, kinds: Array, marks: Array) -> None:
    position = letters = 0
    marks[_OPENS_LOWER], marks[_OPENS_MENTION] = kinds[0] == LOWER, text[0] == _AT
    while position < min(len(text) - 1, _LEAD_CHARACTERS):
        code, kind = text[position], kinds[position]
        end = link_end_at(text, position) if code == _COLON else position
        if kind != OTHER:
            letters += 1
            marks[_CAPITALS] += kind == UPPER
        elif end > position:
            marks[_LINKS] += 1
            position = end - 1
        elif code > _SPACE and code != _AT and code != _HASH:
            marks[_MARK_OF_CODE[code] if code < len(_MARK_OF_CODE) else _SYMBOLS] += 1
            marks[_DOUBLED] += code == text[position + 1]
        position += 1
    marks[_CAPITALS] /= letters + 1


@inner_kernel
def _count_words(words: Words, text: int, vectors: WordVectors, meaning: Array, marks: Array) -> None:
    known, no_term = 0, scramble(FNV_START)  # Laughter and the like have the term of the empty word.
    for span in range(words.span_offsets[text], words.span_offsets[text + 1]):
        if words.spans[span, START] >= words.offsets[text] + _LEAD_CHARACTERS:
            break
        prefetch_key(vectors.places, words.spellings[min(span + LOOKAHEAD, len(words.spans) - 1)].term)
        prefetch_vector(vectors, words.spellings[min(span + LOOKAHEAD // 2, len(words.spans) - 1)].term)
        flags, spelling = words.spans[span, FLAGS], words.spellings[span]
        if flags & MENTION:
            marks[_MENTIONS] += not flags & PART
        elif flags & NUMBER:
            marks[_NUMBERS] += 1
        elif spelling.term == no_term:
            marks[_SLANG] += 1
        else:
            is_known = add_vector(vectors, spelling.term, 1.0, meaning)
            known += is_known
            if flags & HASHTAG:
                marks[_HASHTAGS] += not flags & PART
            else:
                marks[_WORDS] += 1
                marks[_UNKNOWN] += not is_known
                marks[_CAPITALISED] += (flags & CAPITALISED) != 0
                marks[_CASELESS] += (flags & CASELESS) != 0
    for mark in (_CAPITALISED, _CASELESS):
        marks[mark] /= marks[_WORDS] + 1
    scale = np.float32(1 / math.sqrt(known + _PRIOR_WORDS))
    for axis in range(DIMENSIONS):
        meaning[axis] *= scale
