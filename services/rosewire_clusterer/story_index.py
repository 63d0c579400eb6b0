"""Finds the stories that an event may belong to, by its heaviest words and, for other languages, its country."""

from collections import defaultdict
from heapq import nlargest
from itertools import islice

import numpy as np

from rosewire_clusterer.story_tuning import COUNTRY_WEIGHT, INDEXED_WORDS, NEAR_STORIES, STORIES_PER_WORD
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.word_rows import WORD
from rosewire_shared.views.groups import Group
from rosewire_shared.views.places import country_term


class StoryIndex:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._stories: dict[int, dict[int, float]] = {}  # By term: its weight in each story, the latest last.
        self._terms: dict[int, list[int]] = {}  # By story.

    def add(self, story: int, group: Group) -> None:
        terms = self._terms_of(group)
        self._terms[story] = list(terms)
        for term, weight in terms.items():
            self._stories.setdefault(term, {})[story] = weight

    def remove(self, story: int) -> None:
        for term in self._terms.pop(story):
            del self._stories[term][story]
            if not self._stories[term]:
                del self._stories[term]

    def near(self, group: Group, besides: int | None = None) -> list[int]:
        """Gives a few stories, the likeliest first."""
        votes: dict[int, float] = defaultdict(float)
        for term, weight in self._terms_of(group).items():
            if stories := self._stories.get(term):
                for story, theirs in islice(reversed(stories.items()), STORIES_PER_WORD):
                    votes[story] += weight * theirs
        return nlargest(NEAR_STORIES, (story for story in votes if story != besides), key=votes.__getitem__)

    def _terms_of(self, group: Group) -> dict[int, float]:
        words = np.frombuffer(group.words, WORD)[:INDEXED_WORDS]
        weights = words["weight"] / np.sqrt(words["weight"].dot(words["weight"]) + 1e-12)
        terms = dict(zip(words["term"].tolist(), weights.tolist(), strict=True))
        if country := country_term(group.tags, self._knowledge):
            terms[country] = COUNTRY_WEIGHT
        return terms
