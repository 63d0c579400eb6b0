"""Whether a rule matches an event or a development."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import Stemmer

from rosewire_shared.messages.categories import category_of
from rosewire_shared.places.distance import kilometres
from rosewire_shared.settings.alerts import Rule
from rosewire_shared.settings.root import Settings, SettingsError
from rosewire_shared.text.plain import plain_texts
from rosewire_shared.v1.event_pb2 import Development, Event, Place

if TYPE_CHECKING:
    from rosewire_shared.places.areas import Area

Subject = Event | Development

# Thai, Lao, Burmese, Khmer, kana, Han, and Hangul with its attached particles: a word may start anywhere.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
# Punctuation is kept, so that no phrase is found across it.
_PIECE = re.compile(rf"[^\W_{_UNSPACED}]+|[^\s#-]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_stemmer = Stemmer.Stemmer("english")


def _spell(text: str) -> str:
    """Folds and stems a text, and puts a space on either side of each word or unspaced character."""
    folded = "".join(unicodedata.normalize("NFKD", character) for character in text).casefold()
    [plain] = plain_texts([_ACCENTS.sub("", folded)])
    return f" {' '.join(_stemmer.stemWords(_PIECE.findall(plain)))} "


class Candidate:
    """Holds a subject, whose words are worked out at most once for all rules."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject

    @cached_property
    def wording(self) -> str:
        subject = self.subject
        if isinstance(subject, Development):
            texts = [*subject.keywords, subject.post.text]
        else:
            keywords = (keyword.word for keyword in subject.keywords)
            texts = [*keywords, subject.title, *(post.text for post in subject.posts)]
        return "\n".join(map(_spell, texts))

    def has_any(self, phrases: Sequence[str]) -> bool:
        """Says whether it has one of these spelt phrases, or there are none."""
        return not phrases or any(phrase in self.wording for phrase in phrases)


def place_of(event: Event) -> Place | None:
    return event.place if event.HasField("place") else None


class Matcher:
    def __init__(self, rule: Rule, areas: Sequence["Area"]) -> None:
        """`areas` are those that the rule's places name."""
        self._rule, self._areas = rule, areas
        self.asks_where = bool(rule.places or rule.near)
        self.asks_where_or_language = self.asks_where or bool(rule.languages)
        self._phrases = list(map(_spell, rule.keywords))
        self._followed_phrases = list(map(_spell, rule.then.keywords)) if rule.then else []

    def matches(self, candidate: Candidate) -> bool:
        """A development's record has no place or languages, so its event's are left to `fits`."""
        rule, subject = self._rule, candidate.subject
        if isinstance(subject, Development) and rule.then:
            return subject.support >= rule.then.min_size and candidate.has_any(self._followed_phrases)
        if isinstance(subject, Development):
            is_enough = rule.on == "developments" and subject.support >= rule.min_size
        else:
            is_enough = (
                rule.on != "developments"
                and subject.status in (Event.NEW, Event.UPDATED)
                and subject.size >= rule.min_size
                and (rule.min_burst is None or subject.burst >= rule.min_burst)
            )
        return (
            is_enough
            and rule.stream in (None, subject.stream)
            and (not rule.categories or category_of(subject) in rule.categories)
            and candidate.has_any(self._phrases)
            and (isinstance(subject, Development) or self.fits(place_of(subject), subject.languages))
        )

    def fits(self, place: Place | None, languages: Collection[str]) -> bool:
        """Says whether an event is where the rule asks, and in one of its languages."""
        rule, near = self._rule, self._rule.near
        if rule.languages and set(languages).isdisjoint(rule.languages):
            return False
        if place is None:
            return not self.asks_where
        if near and kilometres(near.lat, near.lon, place.lat, place.lon) > near.km:
            return False
        return not self._areas or any(area.contains(place) for area in self._areas)


def matchers_for(settings: Settings) -> dict[str, Matcher]:
    """Gives each rule's matcher. Raises SettingsError if a rule names an unknown place."""
    matchers = {}
    for name, rule in settings.alerts.rules.items():
        try:
            matchers[name] = Matcher(
                rule, [_area(place, settings.detection.knowledge) for place in rule.places]
            )
        except ValueError as error:
            raise SettingsError(f"alerts.rules.{name}.places: {error}") from None
    return matchers


def _area(name: str, knowledge: Path | None) -> "Area":
    # These load numba, which rules without places need not wait for.
    from rosewire_shared.knowledge.files import load_gazetteer
    from rosewire_shared.places.areas import area_named

    return area_named(load_gazetteer(knowledge), name)
