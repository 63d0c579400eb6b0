"""Whether the numbers in a title are current: a disaster's figures, or a match's score."""

import re
from collections import Counter

import numpy as np

from rosewire_clusterer.singles import Single
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.v1.event_pb2 import Event, Figure

# A title's merit is multiplied by the first if it gives the toll or the score, and by the second if an old one.
_CURRENT, _REPLACED = 1.5, 0.001
# The score is the one that the latest posts give most, if their weights add up to this.
_LEAST_SCORE_SUPPORT = 1.0
# Numbers and scores are looked for in this much of a post.
_READ_CHARACTERS = 300

_SMALL_NUMBERS = {
    word: float(value)
    for words in (
        "two three four five six seven eight nine ten eleven twelve",
        "dos tres cuatro cinco seis siete ocho nueve diez - doce",
        "deux trois quatre cinq six sept huit neuf dix onze douze",
        "dois três quatro cinco seis sete oito nove dez onze doze",
        "- tre quattro cinque sei sette otto nove dieci undici dodici",
        "两 三 四 五 六 七 八 九 十",
    )
    for value, word in enumerate(words.split(), 2)
    if word != "-"
}
_NUMBER = re.compile(
    r"\d+(?:[.,]\d+)*|[a-zê]{3,7}\b(?<!\w{8})|(?<![一二三四五六七八九十百])[两三四五六七八九十](?=[人死伤名级])"
)
_THOUSANDS = re.compile(r"[.,](?=\d{3}(?!\d))")
_SCORE = re.compile(r"\d(?<![\d:.,/-]\d)(?: ?[-–x] ?|[:比])\d(?![\d:%/-])")


class Numbers:
    """The numbers that an event now stands by, and those that it has given up."""

    def __init__(self, event: Event, posts: list[Single], weights: Array) -> None:
        """`weights` say how far each post is a report of this event, from 0 to 1."""
        self._posts = posts
        self._tolls = {each.value for each in event.figures if each.kind == Figure.DEAD}
        self._replaced = {earlier.value for each in event.figures for earlier in each.earlier}
        self._replaced -= {each.value for each in event.figures}
        self._scores = [_score_in(post.text) for post in posts] if event.category == Event.SPORT else []
        support = Counter[str]()
        for score, weight in zip(self._scores, weights.tolist(), strict=False):
            support[score] += weight if score else 0
        self._score = next((score for score, n in support.most_common(1) if n >= _LEAST_SCORE_SUPPORT), "")

    def worth_of(self, title: str) -> float:
        """Gives what a title's merit is multiplied by."""
        if self._score and (score := _score_in(title)):
            return _CURRENT if score == self._score else _REPLACED
        if not (self._tolls or self._replaced):
            return 1.0
        values = _values_in(title)
        return _REPLACED if values & self._replaced else _CURRENT if values & self._tolls else 1.0

    def prospects(self) -> Array:
        """Gives what `worth_of` is likely to give for each post's title, at far less cost."""
        if self._score:
            worths = {"": 1.0, self._score: _CURRENT}
            return np.array([worths.get(score, _REPLACED) for score in self._scores])
        if not (self._tolls or self._replaced):
            return np.ones(len(self._posts))
        return np.array(
            [self.worth_of(post.text[:_READ_CHARACTERS].partition("http")[0]) for post in self._posts]
        )


def _values_in(text: str) -> set[float]:
    values = set()
    for found in _NUMBER.findall(text.lower()):
        if found in _SMALL_NUMBERS:
            values.add(_SMALL_NUMBERS[found])
        elif found[0].isdecimal() and (digits := _THOUSANDS.sub("", found).replace(",", ".")).count(".") < 2:
            values.add(float(digits))
    return values


def _score_in(text: str) -> str:
    """Gives the two digits of a text's first score, the lower first, or nothing."""
    found = _SCORE.search(text, 0, _READ_CHARACTERS)
    return "".join(sorted(found[0][0] + found[0][-1])) if found else ""
