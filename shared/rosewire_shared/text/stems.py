"""From a folded word to the stem that its inflections share."""

import re
from collections.abc import Callable

import numpy as np
import Stemmer

from rosewire_shared.compiled import Array

# By script rather than by language, so that a name is the same term in every language that spells it alike.
_SCRIPT_STEMMERS = (
    (0x0370, 0x03FF, "greek"),
    (0x0400, 0x052F, "russian"),
    (0x0600, 0x06FF, "arabic"),
    (0x0900, 0x097F, "hindi"),
)
_LATIN = (0, 0x036F)
HANGUL_SYLLABLES = (0xAC00, 0xD7A3)
_KOREAN_PARTICLE = re.compile(
    "(?<=..)(?:에서는|으로는|에서|으로|에게|까지|부터|보다|처럼|에는|에도|했다|한다|이다|[은는이가을를의에도로와과만])$",
    re.MULTILINE,
)
_STRETCHED_LETTER = re.compile(r"([a-z])\1\1+")
# The microblog's own stop words, which no list made from prose has.
_MICROBLOG_NOISE = re.compile(
    r"\n(?:rt|mt|via|amp|ht|htt|https?|lo+l|lmf?ao+|omg|wtf|smh|xd|mdr|ptdr|im|ur|dont|cant|thats|gonna|wanna"
    r"|a?(?:h+[aeiu]+){2,}h?|a?(?:j+[ae]+){2,}j?|(?:rs){2,}|(?:wk){2,}|k{3,}|w{3,}|[\u1100-\u11ff]+"
    r"|[哈呵嘿嘻啊]+|转发|轉發|微博|回复|全文|展开|网页|链接|超话)(?=\n)"
)


class WordStemmer:
    """It works on many words at once, a line each: a call for each word would cost more than the stemming."""

    def __init__(self) -> None:
        english = Stemmer.Stemmer("english", 0)
        self._scripts: list[tuple[int, int, Callable[[list[str]], list[str]]]] = [
            (*_LATIN, lambda words: english.stemWords(_substitute(_STRETCHED_LETTER, r"\1", words))),
            (*HANGUL_SYLLABLES, lambda words: _substitute(_KOREAN_PARTICLE, "", words)),
            *((first, last, Stemmer.Stemmer(name, 0).stemWords) for first, last, name in _SCRIPT_STEMMERS),
        ]

    def stems(self, lines: str) -> list[str]:
        """A stem for each line, which ends in a line break; empty for a word that says nothing."""
        words = np.array(_MICROBLOG_NOISE.sub("\n", "\n" + lines.casefold()).split("\n")[1:-1], object)
        initials = initials_of(words)
        for first, last, stem in self._scripts:
            if len(chosen := np.flatnonzero((first <= initials) & (initials <= last))):
                words[chosen] = stem(words[chosen].tolist())
        stems: list[str] = words.tolist()
        return stems


def initials_of(words: Array | list[str]) -> Array:
    """The code point that each word starts with; 0 if it is empty."""
    return np.array(words, "<U1").view(np.uint32)


def _substitute(pattern: re.Pattern[str], replacement: str, words: list[str]) -> list[str]:
    return pattern.sub(replacement, "\n".join(words)).split("\n")
