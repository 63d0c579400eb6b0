"""Decides which aspects are announced, by a model that scripts/fit_developments.py fits."""

import math
from typing import NamedTuple

import numpy as np

from rosewire_detector.news import Appraisal
from rosewire_shared.knowledge.network import Network, probabilities_of

# A story with this `Appraisal.fatigue` has had a dozen announcements of late, and goes by the odds alone.
_TIRED = math.log(13)


class Editor(NamedTuple):
    network: Network
    # The log odds of being a key fact that an aspect needs. Lower tells more facts, and much more besides.
    least_odds: float = -2.75
    # It needs this much more for each unit of `Appraisal.fatigue`, so that the busiest day gives a few dozen.
    tiring: float = 0.7
    # And this much more for each unit of `Appraisal.haste`, so that one goal is not told six times.
    pausing: float = 0.1
    # And this much more if all of its words were in the last developments.
    repeating: float = 2.5
    # A post that is this much less of a report than the story's usual one is a prayer, a joke or an opinion.
    least_plainness: float = -0.3
    # No timeline opens with an aspect whose posts are less of reports than this, as in an event of prayers alone.
    # This holds only in the languages whose words are known.
    least_opening_report: float = 0.1
    # Otherwise the first aspect with this many posts is told whatever its odds, to open the timeline.
    opening_posts: float = 3.0
    # So is one with this many voices that are this share of the story's recent posts, if its words are new.
    sweeping_voices: float = 8.0
    sweeping_share: float = 0.1

    def would_tell(self, appraisal: Appraisal, is_legible: bool) -> bool:
        """Without `is_legible`, the aspect is in a language in which reports cannot be told from prayers."""
        is_no_opening = is_legible and appraisal.opening and appraisal.report < self.least_opening_report
        if appraisal.plainness < self.least_plainness or is_no_opening:
            return False
        voices = round(math.exp(appraisal.voices))
        if appraisal.opening and voices + round(math.expm1(appraisal.copies)) >= self.opening_posts:
            return True
        is_new = appraisal.news_share > 0.5 and appraisal.repeated < 0.1 and appraisal.fatigue < _TIRED
        if (
            is_new
            and voices >= self.sweeping_voices
            and math.exp(appraisal.prominence) >= self.sweeping_share
        ):
            return True
        against, fact = probabilities_of(self.network, np.array([appraisal], np.float32))[0].tolist()
        needed = self.least_odds + self.tiring * appraisal.fatigue + self.pausing * appraisal.haste
        needed += self.repeating * appraisal.repeated
        return bool(fact > against * math.exp(min(needed, 50.0)))
