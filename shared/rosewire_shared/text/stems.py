"""From a folded word to the stem that its inflections share."""

import re

import Stemmer

# By script rather than by language, so that a name is the same term in every language that spells it alike.
_SCRIPT_STEMMERS = (
    ("\u0370", "\u03ff", "greek"),
    ("\u0400", "\u052f", "russian"),
    ("\u0600", "\u06ff", "arabic"),
    ("\u0900", "\u097f", "hindi"),
)
_KOREAN_PARTICLE = re.compile(
    "(?<=..)(?:에서는|으로는|에서|으로|에게|까지|부터|보다|처럼|에는|에도|했다|한다|이다|[은는이가을를의에도로와과만])$"
)
_STRETCHED_LETTER = re.compile(r"([^\W\d])\1\1+")
# The microblog's own stop words, which no list made from prose has.
_MICROBLOG_NOISE = re.compile(
    r"rt|mt|via|amp|ht|htt|https?|lo+l|lmf?ao+|omg|wtf|smh|xd|mdr|ptdr|im|ur|dont|cant|thats|gonna|wanna"
    r"|a?(?:h+[aeiu]+){2,}h?|a?(?:j+[ae]+){2,}j?|(?:rs){2,}|(?:wk){2,}|k{3,}|w{3,}|[\u1100-\u11ff]+"
    r"|[哈呵嘿嘻啊]+|转发|轉發|微博|回复|全文|展开|网页|链接|超话"
)


class WordStemmer:
    def __init__(self) -> None:
        self._latin = Stemmer.Stemmer("english", 0)
        self._others = [(first, last, Stemmer.Stemmer(name, 0)) for first, last, name in _SCRIPT_STEMMERS]

    def stem(self, word: str) -> str:
        """Empty for a word that says nothing."""
        if not word or _MICROBLOG_NOISE.fullmatch(word):
            return ""
        if word[0] < "\u0370":
            return str(self._latin.stemWord(_STRETCHED_LETTER.sub(r"\1", word.casefold())))
        if is_hangul(word):
            return _KOREAN_PARTICLE.sub("", word)
        for first, last, stemmer in self._others:
            if first <= word[0] <= last:
                return str(stemmer.stemWord(word))
        return word


def is_hangul(word: str) -> bool:
    return "가" <= word[:1] <= "힣"
