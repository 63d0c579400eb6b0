"""Judging how often a name means a place, and not a common word or a person.

A place is written about roughly in proportion to its people. Whatever a word list shows beyond that is another use.
"""

import importlib
import json
import math
import pkgutil
import re
import unicodedata
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import faker.providers.person
import jieba
import wordfreq
from huggingface_hub import hf_hub_download

from gazetteer.lists import WORD_LISTS

# Its vocabulary keeps case, which wordfreq does not.
CASED_VOCABULARY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# A place's share of a language's words, if all its speakers lived there. Higher trusts more names.
AT_HOME = 8e-3
ABROAD_PER_PERSON = 1.5e-12
RAREST = 3e-8  # Any name is taken to have other uses this common.
MOST_CHANCE = 0.95
# How often a name is written in lower case, and a common word with a capital or in capitals.
NAME_IN_LOWER_CASE, WORD_CAPITALISED = 0.2, 0.25
UNLISTED_PER_PERSON = 1.5e-11  # What speaks for a name that no list has.
COMMON, WELL_KNOWN_PEOPLE, FAMOUS_PEOPLE = 3e-6, 100_000, 500_000
# What a name's odds are multiplied by, if it is also one of these.
AS_PERSON, AS_COMMON_WORD, AS_ACRONYM, AS_FAMOUS_NAME = 0.5, 0.15, 0.1, 3.0
# jieba's dictionary tags places, which stands in for the capitals that Chinese lacks.
AS_TAGGED_PLACE, LEAST_TAGGED_PEOPLE = 10.0, 30_000
MOST_ODDS_OF_GIVEN_NAME = 2.5  # Posts speak of people more than the word lists' sources do.
UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]+")


def folded(word: str) -> str:
    word = word.lower().replace("ё", "е").replace("’", "'").replace("ı", "i")
    if word.isascii() or not unicodedata.name(word[0], "").startswith(("LATIN", "GREEK")):
        return word
    return "".join(each for each in unicodedata.normalize("NFD", word) if not unicodedata.combining(each))


class Bearer(NamedTuple):
    """A place that has a name."""

    label: str
    people: float  # Its prominence under that name.
    languages: frozenset[str]  # Those in which it is at home.


class Usage:
    def __init__(self) -> None:
        self._frequencies = defaultdict(dict)
        self._starts, self._ends, self._inside = Counter(), Counter(), Counter()
        for language in WORD_LISTS:
            for word, frequency in wordfreq.get_frequency_dict(language).items():
                if frequency < RAREST:
                    break
                entry = self._frequencies[folded(word)]
                entry[language] = entry.get(language, 0) + frequency
                if language in ("zh", "ja"):
                    self._starts[language, word[0]] += frequency
                    self._ends[language, word[-1]] += frequency
                    for start in range(len(word) - 1 if len(word) > 2 else 0):
                        self._inside[word[start : start + 2]] += WORD_LISTS[language][0] * frequency
        pieces = json.loads(Path(hf_hub_download(CASED_VOCABULARY, "tokenizer.json")).read_bytes())["model"][
            "vocab"
        ]
        self._lower, self._upper = Counter(), Counter()
        for piece, score in pieces:
            if piece.startswith("▁") and len(piece) > 1:
                (self._lower if piece.islower() else self._upper)[folded(piece[1:])] += math.exp(score)
        with jieba.get_dict_file() as entries:
            self._tagged_places = {
                entry.split()[0].decode() for entry in entries if entry.split()[-1] == b"ns"
            }
        self.given_names, self.surnames = _people()

    def is_known(self, name: str) -> bool:
        return all(word in self._frequencies for word in re.split("[ -]", folded(name)))

    def is_translation(self, alias: str, label: str) -> bool:
        """Says whether an alias resembles a town's name, as Roma does Rome, and so is no former name or nickname."""
        return SequenceMatcher(None, folded(alias), folded(label)).ratio() >= 0.5

    def is_word(self, name: str) -> bool:
        word = folded(name).replace(".", "")
        return self._lower[word] > 0

    def is_proper_noun(self, name: str) -> bool:
        return self._lower_share(folded(name)) < 0.2

    def is_person(self, name: str) -> bool:
        return folded(name) in self.given_names or folded(name) in self.surnames

    def is_phrase(self, name: str) -> bool:
        """Says whether the words of a name often meet by chance."""
        return max(self._observed(folded(name)).values(), default=0) > COMMON

    def chances(self, name: str, bearers: list[Bearer]) -> tuple[float, float, float]:
        """Gives the chances in lower case, capitalised and in capitals."""
        word, people = folded(name), sum(bearer.people for bearer in bearers)
        as_place, as_other = people * UNLISTED_PER_PERSON, RAREST + self._accidents(word)
        # A Chinese name that several towns have is a common word too, whatever its tag.
        is_tagged = word in self._tagged_places and len(bearers) <= 2
        if (people < FAMOUS_PEOPLE or len(bearers) > 3) and not is_tagged:
            as_other += self._inside[
                word
            ]  # The longer words that have a famous name are mostly about the place.
        observed = self._observed(word)
        for language, frequency in observed.items():
            expected = sum(self._expected(word, bearer, language) for bearer in bearers)
            # A word far commoner than expected is probably not the place even as often as expected.
            own = frequency * min(expected / frequency, 1) ** 1.3
            as_place += WORD_LISTS[language][0] * own
            as_other += WORD_LISTS[language][0] * (frequency - own)
        odds = as_place / as_other
        if self.is_person(name) and people < FAMOUS_PEOPLE:
            odds *= AS_PERSON
        if is_tagged and people >= LEAST_TAGGED_PEOPLE:
            odds *= AS_TAGGED_PLACE
        if name.lower() == name.upper():
            return (_chance(odds),) * 3
        words = re.split("[ -]", word)
        in_lower_case = min(map(self._lower_share, words))
        if in_lower_case > 0.6 and len(words) == 1 and max(observed.values(), default=0) > COMMON:
            odds *= AS_COMMON_WORD
        elif in_lower_case < 0.2 and people >= FAMOUS_PEOPLE:
            odds *= AS_FAMOUS_NAME
        if word in self.given_names:
            odds = min(odds, MOST_ODDS_OF_GIVEN_NAME)
        lower = odds * NAME_IN_LOWER_CASE / (in_lower_case + (1 - in_lower_case) * NAME_IN_LOWER_CASE)
        lower *= min(people / WELL_KNOWN_PEOPLE, 1)  # In lower case, a small town's name is more often slang.
        upper = odds / (1 - in_lower_case + in_lower_case * WORD_CAPITALISED)
        is_acronym = len(word) <= 4 and people < FAMOUS_PEOPLE
        return _chance(lower), _chance(upper), _chance(upper) * (AS_ACRONYM if is_acronym else 1)

    def _expected(self, word: str, bearer: Bearer, language: str) -> float:
        """Gives how often a language would use the word if it meant only this place."""
        if language in bearer.languages:
            return bearer.people * AT_HOME / 1e6 / WORD_LISTS[language][1]
        expected, label = bearer.people * ABROAD_PER_PERSON, folded(bearer.label)
        if word.isascii() and word != label and label in self._frequencies:
            # Another name for it is no commoner abroad than its English one is, and is rare in English.
            return min(
                expected, self._frequencies[label].get("en", RAREST) * (0.1 if language == "en" else 2)
            )
        return expected

    def _observed(self, word: str) -> dict[str, float]:
        """Gives a name's frequency in each language. That of several words is a guess from theirs."""
        if word in self._frequencies:
            return self._frequencies[word]
        parts = [self._frequencies.get(part, {}) for part in re.split(r"[ .'-]+", word) if part]
        if len(parts) < 2:
            return {}
        languages = [language for language in parts[0] if all(language in part for part in parts)]
        together = {each: math.prod(min(30 * part[each], 1) for part in parts) / 30 for each in languages}
        return {language: frequency for language, frequency in together.items() if frequency > 0}

    def _accidents(self, word: str) -> float:
        """Estimates how often two characters meet because one ends a word and the other starts the next."""
        if len(word) != 2 or not UNSPACED.fullmatch(word):
            return 0.0
        return sum(
            WORD_LISTS[each][0] * self._ends[each, word[0]] * self._starts[each, word[1]]
            for each in ("zh", "ja")
        )

    def _lower_share(self, word: str) -> float:
        lower, upper = self._lower[word], self._upper[word]
        return lower / (lower + upper) if lower or upper else 0.5


def _chance(odds: float) -> float:
    return MOST_CHANCE * odds / (1 + odds)


def _people() -> tuple[set[str], set[str]]:
    """Gives Faker's given names and surnames, for the languages that count."""
    given, surnames = set(), set()
    for module in pkgutil.iter_modules(faker.providers.person.__path__):
        if module.name in (
            "en_US",
            "en_GB",
            "es_ES",
            "es_MX",
            "pt_BR",
            "fr_FR",
            "de_DE",
            "it_IT",
            "ru_RU",
            "ja_JP",
        ):
            provider = importlib.import_module(f"faker.providers.person.{module.name}").Provider
            given |= set(map(folded, provider.first_names))
            surnames |= set(map(folded, provider.last_names))
    return given, surnames
