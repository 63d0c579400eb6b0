"""Decides which aspects are announced, by a model that scripts/fit_developments.py fits."""

import math
from typing import NamedTuple

import numpy as np

from rosewire_detector.news import Appraisal
from rosewire_shared.knowledge.network import Network, probabilities_of


class Editor(NamedTuple):
    network: Network
    # The log odds of being a key fact that an aspect needs. Lower tells more facts, and much more besides.
    least_odds: float = -2.75
    # It needs this much more for each unit of `Appraisal.fatigue`, so that the busiest day gives a few dozen.
    tiring: float = 0.7
    # And this much more for each unit of `Appraisal.haste`, so that one goal is not told six times.
    pausing: float = 0.1
    # A post that is this much less of a report than the story's usual one is a prayer, a joke or an opinion.
    least_plainness: float = -0.3
    # And this much more if all of its words were in the last developments.
    repeating: float = 2.5
    # The first aspect with this many posts opens the timeline, whatever its odds.
    opening_posts: float = 3.0

    def would_tell(self, appraisal: Appraisal) -> bool:
        if appraisal.plainness < self.least_plainness:
            return False
        if (
            appraisal.opening
            and round(math.exp(appraisal.voices) + math.expm1(appraisal.copies)) >= self.opening_posts
        ):
            return True
        against, fact = probabilities_of(self.network, np.array([appraisal], np.float32))[0].tolist()
        needed = self.least_odds + self.tiring * appraisal.fatigue + self.pausing * appraisal.haste
        needed += self.repeating * appraisal.repeated
        return bool(fact > against * math.exp(min(needed, 50.0)))
