"""Whether the numbers in a title are current: a disaster's figures, or a match's score."""

import re
from collections import Counter

import numpy as np

from rosewire_clusterer.claim import Claim
from rosewire_clusterer.claims import claims_in
from rosewire_clusterer.singles import Single
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.v1.event_pb2 import Event, Figure

# A title's merit is multiplied by the first if it gives the score, and by the second if an old score or figure.
CURRENT, REPLACED = 1.5, 1e-6
# It is multiplied by this if it gives the toll. Higher tells more, and changes the title with each new toll.
_WITH_TOLL = 1.15
# The score is the one that the latest posts give most, if their weights add up to this.
_LEAST_SCORE_SUPPORT = 1.0
# "More than 200" still holds if it is this share of the figure.
_LEAST_ROUGH = 0.8
# Scores are looked for in this much of a post.
_READ_CHARACTERS = 300

_DECIMAL = re.compile(r"(?<![\d.])\d\.\d(?!\d)")
_SCORE = re.compile(r"\d(?<![\d:.,/-]\d)(?: ?[-–x] ?|[:比])\d(?![\d:%/-])")


class Numbers:
    """The numbers that an event now stands by, and those that it has given up."""

    def __init__(self, event: Event, posts: list[Single], weights: Array) -> None:
        """`weights` say how far each post is a report of this event, from 0 to 1."""
        self._posts = posts
        self._figures = {figure.kind: figure for figure in event.figures}
        # A magnitude is often given with no word that marks it as one, and its decimal tells it well enough.
        self._old_magnitudes = {
            f"{earlier.value:.1f}"
            for figure in event.figures
            for earlier in figure.earlier
            if figure.kind == Figure.MAGNITUDE and earlier.value != figure.value
        }
        self._scores = [post.once(_score_of) for post in posts] if event.category == Event.SPORT else []
        support = Counter[str]()
        for score, weight in zip(self._scores, weights.tolist(), strict=False):
            support[score] += weight if score else 0
        self._score = next((score for score, n in support.most_common(1) if n >= _LEAST_SCORE_SUPPORT), "")

    def worth_of(self, title: str) -> float:
        """Gives what a title's merit is multiplied by."""
        if self._score and (score := _score_in(title)):
            return CURRENT if score == self._score else REPLACED
        if self._old_magnitudes.intersection(_DECIMAL.findall(title.replace(",", "."))):
            return REPLACED
        claims = [each for each in claims_in(title, 0) if each.kind in self._figures] if self._figures else []
        if not all(_agrees(claim, self._figures[claim.kind]) for claim in claims):
            return REPLACED
        return _WITH_TOLL if any(claim.kind == Figure.DEAD for claim in claims) else 1.0

    def prospects(self) -> Array:
        """Gives what `worth_of` is likely to give for each post's title, at far less cost."""
        if self._score:
            worths = {"": 1.0, self._score: CURRENT}
            return np.array([worths.get(score, REPLACED) for score in self._scores])
        if Figure.DEAD not in self._figures:
            return np.ones(len(self._posts))
        toll = f"{self._figures[Figure.DEAD].value:.0f}"[-3:]
        return np.array([_WITH_TOLL if toll in post.text else 1.0 for post in self._posts])


def _agrees(claim: Claim, figure: Figure) -> bool:
    if claim.value == figure.value:
        return True
    is_near = claim.is_rough and _LEAST_ROUGH * figure.value <= claim.value < figure.value
    return is_near and all(claim.value != earlier.value for earlier in figure.earlier)


def _score_of(post: Single) -> str:
    return _score_in(post.text)


def _score_in(text: str) -> str:
    """Gives the two digits of a text's first score, the lower first, or nothing."""
    found = _SCORE.search(text, 0, _READ_CHARACTERS)
    return "".join(sorted(found[0][0] + found[0][-1])) if found else ""
