"""An event's figures: the dead, the injured, the missing and a magnitude, as its posts report them."""

from collections.abc import Iterator
from zlib import crc32

import numpy as np

from rosewire_clusterer.claim import Claim
from rosewire_clusterer.claim_places import countries_of
from rosewire_clusterer.claim_sieve import worth_reading
from rosewire_clusterer.claims import claims_in
from rosewire_clusterer.running_figure import RunningFigure
from rosewire_clusterer.singles import Single, witnesses
from rosewire_clusterer.support import Witness
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.rows import LANGUAGES, ROW, UNTIMED
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.v1.event_pb2 import Event, Figure

_GRAVE = (Event.DISASTER, Event.CRIME, Event.CONFLICT)
_LIGHT = (Event.SPORT, Event.ENTERTAINMENT)
# From each of these sizes, a value needs one more voice: among more posts, more numbers stray in.
_SIZES = (2000, 5000, 15_000, 50_000)
_POSTS_PER_VOICE = 500  # Deaths at the match itself would be in far more of its posts than one in so many.
_GRACE_MS = 60 * 24 * HOUR_MS  # For this long into a year, the year before is not yet history.
_YEAR_MS = 8766 * HOUR_MS
_NO_YEAR = 9999  # Without a time to compare it with, any year is history.
_MOST_ABSORBED = 64  # Forgetting one only costs absorbing it again.


class Tally:
    def __init__(self) -> None:
        self._figures: dict[Figure.Kind, RunningFigure] = {}
        self._country = ""  # The event's, when it was last written.
        self._least_voices = 0  # What a value then needed.
        self._is_settled = True
        # The stamp changes with every claim taken in, so a lead can tell that there is nothing new.
        self._stamp = 0
        self._absorbed: list[int] = []

    def read(self, posts: list[Single], event: Event, words: Array, knowledge: Knowledge) -> None:
        """Takes in a tick's posts, in time order. `words` are the event's, heaviest first."""
        for claim, witness in _claims_of(posts, knowledge):
            if witness.stands_in(event.place.country):
                self._figure(claim.kind).add(claim, witness, _heard_ms(witness.post))
                self._note(witness.post.key)

    def absorb(self, other: "Tally") -> None:
        """Takes in what another event has found. That one is left as it is, and may be absorbed again."""
        if other._figures and other._stamp not in self._absorbed:
            self._absorbed = [*self._absorbed, other._stamp][-_MOST_ABSORBED:]
            for kind, figure in other._figures.items():
                self._figure(kind).absorb(figure, self._country)
            self._note(other._stamp)

    def _figure(self, kind: Figure.Kind) -> RunningFigure:
        if kind not in self._figures:
            self._figures[kind] = RunningFigure(kind)
        return self._figures[kind]

    def _note(self, news: int) -> None:
        self._stamp, self._is_settled = crc32(news.to_bytes(8), self._stamp), False

    def held(self) -> list[Single]:
        """Gives the posts that it keeps. A delete notice blanks them in place."""
        return [post for figure in self._figures.values() for post in figure.held()]

    def write(self, event: Event) -> None:
        """Brings the event's figures up to date."""
        if not self._figures:
            return
        terms = event.place.country, _least_voices(event)
        is_unchanged = self._is_settled and terms == (self._country, self._least_voices)
        is_outgrown = any(figure.sources < _crowd_voices(event) for figure in event.figures)
        if is_unchanged and not is_outgrown and all(post.text for post in self.held()):
            return
        (self._country, self._least_voices), self._is_settled = terms, True
        del event.figures[:]
        for _, running in sorted(self._figures.items()):
            running.purge(self._country)
            running.settle(self._least_voices)
            # One voice fewer keeps a figure than earns it, so a change of category does not make it flicker.
            if figure := running.figure(event.stream, max(self._least_voices - 1, _crowd_voices(event))):
                event.figures.append(figure)

    def state(self) -> State:
        if not self._figures:
            return {}
        return {
            "figures": [figure.state() for figure in self._figures.values()],
            "country": self._country,
            "least_voices": self._least_voices,
            "is_settled": self._is_settled,
            "stamp": self._stamp,
            "absorbed": np.array(self._absorbed, np.uint32),
        }

    def restore(self, state: State, stream: str) -> None:
        if state:
            self._figures = {each["kind"]: RunningFigure.restored(each, stream) for each in state["figures"]}
            self._country, self._least_voices = state["country"], state["least_voices"]
            self._is_settled, self._stamp = state["is_settled"], state["stamp"]
            self._absorbed = state["absorbed"].tolist()


def _least_voices(event: Event) -> int:
    """Gives how many independent voices a value needs. The category is often wrong, so it only adds to that."""
    doubt = (event.category not in _GRAVE) + (event.category in _LIGHT)
    return 1 + doubt + sum(event.size >= size for size in _SIZES)


def _crowd_voices(event: Event) -> int:
    """Gives the voices that a match or a show needs for a figure. Its tags are also put on news from elsewhere."""
    return event.size // _POSTS_PER_VOICE if event.category in _LIGHT else 0


def _claims_of(posts: list[Single], knowledge: Knowledge) -> Iterator[tuple[Claim, Witness]]:
    known: dict[tuple[str, int], list[tuple[Claim, list[str]]]] = {}  # Reposts are read once.
    for post in witnesses(posts[place] for place in worth_reading([post.text for post in posts])):
        row, year = np.frombuffer(post.row, ROW)[0], _year_of(post)
        if (post.text, year) not in known:
            claims = claims_in(post.text, year, ("", *LANGUAGES)[row["language"]])
            countries = countries_of(knowledge.gazetteer, [claim.clause for claim in claims], post.text)
            known[post.text, year] = list(zip(claims, countries, strict=True))
        for claim, where in known[post.text, year]:
            yield claim, Witness(post, int(row["opening"]), int(row["author"] or row["opening"]), where)


def _heard_ms(post: Single) -> int:
    """A post that is dated ahead of its tick must not make every later vote look old."""
    return min(post.time_ms, int(np.frombuffer(post.row, ROW)["tick_end_ms"][0]))


def _year_of(post: Single) -> int:
    return _NO_YEAR if post.flags & UNTIMED else 1970 + (post.time_ms - _GRACE_MS) // _YEAR_MS
