"""The ways in which a place is written: which of its names to keep, and their inflections."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from babel.languages import get_official_languages
from opencc import OpenCC

from gazetteer.lists import SCRIPTS
from gazetteer.sources import Place
from gazetteer.usage import Usage
from rosewire_shared.places.gazetteer import TOWN

# The people that a town needs for these to be kept. Lower finds more, and makes the file larger.
FOR_FOREIGN_SCRIPTS, FOR_KNOWN_ALIASES, FOR_ALL_ALIASES = 100_000, 50_000, 2_000_000
FOR_INFLECTIONS_AT_HOME, FOR_INFLECTIONS_ABROAD = 15_000, 700_000
# How much of a place's prominence goes with a name.
ALIAS_FIT, SHORTENED_FIT = 0.1, 0.6
# Shorter names are too often something else.
FEWEST_LETTERS = {"CJK": 2, "HANGUL": 2, "KATAKANA": 2, "LATIN": 4, "THAI": 4}
SHORT_ALIAS = 5  # Up to this length, an alias must be a well-known proper noun, as Wien is.

HAN_SUFFIX = re.compile(r"(?<=..)(?:(?:维吾尔|壮族|回族)?自治[区州县]|特别行政区|[市省县区州県府都镇])$")
HANGUL_SUFFIX = re.compile(r"(?<=..) ?(?:특별시|광역시|[시군도])$")
# The endings of Russian cases, by the ending of the name. The first that fits is used.
CASES = {
    "ия": "ии ию ией",
    "ая": "ой ую",
    "ий": "ого ом ому его ем",
    "ый": "ого ом ому",
    "ые": "ых",
    "а": "ы и е у ой",
    "я": "и е ю ей",
    "ь": "и я е ю ью",
    "й": "я е ю",
    "ово": "ове ова",
}
SIMPLIFIED, TRADITIONAL = OpenCC("t2s").convert, OpenCC("s2t").convert


@cache
def languages_of(code: str) -> frozenset[str]:
    return frozenset(language.split("_")[0] for language in get_official_languages(code, de_facto=True))


def script_of(name: str) -> str:
    return unicodedata.name(name[0], "?").split()[0]


def spellings_of(place: Place, usage: Usage) -> dict[str, float]:
    """Gives each spelling its fit, which is the share of the place's prominence that goes with it."""
    fits = {}
    for name, fit in _kept_names(place, usage):
        for spelling in _forms(name, place):
            shortest = 3 if spelling == place.label else FEWEST_LETTERS.get(script_of(spelling), 3)
            if sum(map(str.isalpha, spelling)) >= shortest:
                fits[spelling] = max(fits.get(spelling, 0), fit)
    return fits


def _is_at_home(name: str, place: Place) -> bool:
    return not languages_of(place.code).isdisjoint(SCRIPTS.get(script_of(name), ()))


def _kept_names(place: Place, usage: Usage) -> Iterator[tuple[str, float]]:
    yield from ((name, 1.0) for name in place.names if name)
    people = max(place.people + place.suburban, FOR_ALL_ALIASES * place.is_capital / 2)
    for alias in place.aliases:
        script = script_of(alias)
        if re.search(r"[\d,،(/]|  ", alias):
            continue
        if script == "HIRAGANA" and not alias.endswith("市"):
            continue  # It spells how the name sounds, which is often how a common word does.
        if script == "LATIN":
            # Those in lower case are transliterations by machine, and those in capitals are airports.
            if not alias[0].isupper() or alias.isupper() or len(alias) < 4:
                continue
            if alias in place.label:
                # Frankfurt stands for Frankfurt am Main, but Gold does not for Gold Coast.
                if re.fullmatch(rf"(The )?{re.escape(alias)}( City|[ -][a-z(].*)?", place.label):
                    yield alias, SHORTENED_FIT
            elif len(alias) <= SHORT_ALIAS and not usage.is_proper_noun(alias):
                continue
            elif people >= FOR_ALL_ALIASES or (people >= FOR_KNOWN_ALIASES and usage.is_known(alias)):
                yield alias, SHORTENED_FIT if usage.is_translation(alias, place.label) else ALIAS_FIT
        elif _is_at_home(alias, place):
            yield alias, 1.0
        elif script in SCRIPTS and people >= (
            FOR_FOREIGN_SCRIPTS if script == "CJK" else _least_abroad(alias, usage)
        ):
            yield alias, SHORTENED_FIT


def _least_abroad(alias: str, usage: Usage) -> int:
    return FOR_KNOWN_ALIASES if usage.is_known(alias) else FOR_ALL_ALIASES


def _forms(name: str, place: Place) -> set[str]:
    script = script_of(name)
    least = FOR_INFLECTIONS_AT_HOME if _is_at_home(name, place) else FOR_INFLECTIONS_ABROAD
    is_inflected = place.people + place.suburban >= least or place.is_capital
    if script == "CJK":
        simple = SIMPLIFIED(name)
        forms = {name, simple, HAN_SUFFIX.sub("", name), HAN_SUFFIX.sub("", simple)}
        if place.kind == TOWN and place.people >= FOR_FOREIGN_SCRIPTS and _is_at_home(name, place):
            forms.add(HAN_SUFFIX.sub("", simple) + "市")
        return forms | set(map(TRADITIONAL, forms if place.people >= FOR_KNOWN_ALIASES else ()))
    if script == "HANGUL":
        return {name, HANGUL_SUFFIX.sub("", name)}
    if script == "CYRILLIC" and is_inflected and re.fullmatch("[а-яё -]+", name.lower()):
        return {name, *_cases(name)}
    if script == "ARABIC":
        forms = {name, re.sub("[أإآ]", "ا", name)}
        return forms | {each for form in forms for each in _prefixed(form) if is_inflected}
    short = re.sub(r"^Saint\b", "St", re.sub(r"^Fort ", "Ft ", name))
    return {name, short, re.sub(r"^St\b\.?", "Saint", name)}


def _cases(name: str) -> set[str]:
    """Declines the last word, and an adjective before it. The few wrong pairs that result are never met."""
    first, _, last = name.rpartition(" ")
    firsts = [first, *_declined(first)] if first.endswith(("ий", "ый", "ая")) else [first]
    return {f"{one} {other}".strip() for one in firsts for other in _declined(last)}


def _declined(word: str) -> list[str]:
    for ending, others in CASES.items():
        if word.endswith(ending):
            return [word.removesuffix(ending) + other for other in others.split()]
    return [] if word[-1:] in "еиоуыэю" else [word + ending for ending in ("а", "е", "у", "ом")]


def _prefixed(name: str) -> list[str]:
    """Attaches the Arabic for "and", "in" and "to"."""
    return ["و" + name, "ب" + name, "ل" + (name[1:] if name.startswith("ال") else name)]
