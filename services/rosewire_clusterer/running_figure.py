"""One figure of an event: the values that its posts give, and which of them is current.

Each wording votes once for its value, when it is first seen, so a stale repost has no vote. Votes fade with time and
with later votes. A value takes over when its votes outweigh those of the current one, and it needs more of them to
lower a toll, to multiply it or to bring an old value back.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from rosewire_clusterer.claim import MAGNITUDE, PLAIN, TOLL, Claim
from rosewire_clusterer.singles import Single, quote
from rosewire_clusterer.support import Support, Witness
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.messages.feed import EARLIEST_TIME_MS
from rosewire_shared.messages.rows import UNTIMED
from rosewire_shared.runtime.snapshot import State, typed
from rosewire_shared.v1.event_pb2 import Figure

MOST_EARLIER = 12
_MOST_VALUES, _MOST_VOTES = 24, 40  # More would cost memory, and the oldest have faded anyway.
_FADING = 0.9  # What each later vote leaves of a vote. Lower follows a toll sooner, and flickers more.
# A vote also halves in this share of the figure's age, since a toll changes hourly at first and then daily.
_HALF_LIFE_SHARE, _LEAST_HALF_LIFE_MS = 0.08, HOUR_MS // 2
_ECHO, _MOST_ECHO = (
    0.2,
    1.6,
)  # What a doubling of its reposters adds to a wording's weight, and the limit of that.
# How many times the current value's votes another needs. Higher flickers less, and is later.
_TO_RISE, _TO_FALL, _TO_RETURN = 0.8, 1.5, 2.5
_LEAP = (
    3  # A toll that grows more than this many times over, and by more than _SMALL_STEP, needs a second voice.
)
_SMALL_STEP = 10
_ROUGHNESS = 1.3  # "More than 100" agrees with a toll of up to this many times that.
_REVISION = 0.55  # A magnitude further than this from the current one is that of another quake.


class Vote(NamedTuple):
    time_ms: int
    key: int
    opening: int
    author: int
    value: float
    weight: float
    is_rough: bool


_VOTE = np.dtype(list(zip(Vote._fields, ("<i8", "<u8", "<u8", "<u8", "<f8", "<f8", "?"), strict=True)))


class RunningFigure:
    def __init__(self, kind: Figure.Kind) -> None:
        self._kind = kind
        self._supports: dict[float, Support] = {}
        self._votes: list[Vote] = []  # In time order.
        self._shown: list[float] = []  # The values that have been current, with the present one last.
        self._changed_ms = 0  # The time of the last vote when the present one took over.

    def held(self) -> list[Single]:
        return [each.post for support in self._supports.values() for each in support.witnesses]

    def add(self, claim: Claim, witness: Witness) -> None:
        post, opening, author, _ = witness
        self._vote(Vote(post.time_ms, post.key, opening, author, claim.value, claim.weight, claim.is_rough))
        self._supports.setdefault(claim.value, Support()).add(witness)
        self._trim()

    def absorb(self, other: "RunningFigure", country: str) -> None:
        standing = {
            value: support
            for value, support in other._supports.items()
            if any(each.stands_in(country) for each in support.witnesses)
        }
        for vote in other._votes:
            if vote.value in standing:
                self._vote(vote)
        for value, support in standing.items():
            self._supports.setdefault(value, Support()).absorb(support, country)
        if not self._shown:
            self._shown = [value for value in other._shown if value in standing]
            self._changed_ms = other._changed_ms
        self._trim()

    def _vote(self, vote: Vote) -> None:
        if vote.value in self._supports and vote.opening in self._supports[vote.value].openings:
            return
        rivals = (each for each in self._votes if each.value == vote.value)
        if all(each.opening != vote.opening and each.author != vote.author for each in rivals):
            self._votes = sorted([*self._votes, vote])[-_MOST_VOTES:]

    def _trim(self) -> None:
        if (excess := len(self._supports) - _MOST_VALUES) > 0:
            # A value without a vote goes first. Stray numbers must not push out one that many are giving.
            scores = self._scores(None)
            spare = sorted(
                self._supports.keys() - self._shown, key=lambda value: (scores.get(value, 0), value)
            )
            self._drop(spare[:excess])

    def _drop(self, values: list[float]) -> None:
        for value in values:
            del self._supports[value]
        self._votes = [vote for vote in self._votes if vote.value in self._supports]
        self._shown = [value for value in self._shown if value in self._supports]

    def purge(self, country: str) -> None:
        """Forgets the posts that are deleted or about another country."""
        if gone := {key for support in self._supports.values() for key in support.purge(country)}:
            self._votes = [vote for vote in self._votes if vote.key not in gone]
            self._drop([value for value, support in self._supports.items() if not support.witnesses])

    def settle(self, least_voices: int) -> None:
        """Lets the best of the values that have earned it take over."""
        current = self._shown[-1] if self._shown else None
        scores = self._scores(current)
        for value in sorted(scores, key=lambda value: (scores[value], value), reverse=True):
            if value == current or self._supports[value].sources < least_voices:
                continue
            if current is None or self._replaces(value, current, scores, least_voices):
                self._show(value)
                return

    def _scores(self, current: float | None) -> dict[float, float]:
        """Sums the votes for each value, as they have faded by the time of the last."""
        scores: dict[float, float] = {}
        if not self._votes:
            return scores
        now_ms = self._votes[-1].time_ms
        began_ms = min(support.witnesses[0].post.time_ms for support in self._supports.values())
        half_life_ms = max(_LEAST_HALF_LIFE_MS, _HALF_LIFE_SHARE * (now_ms - began_ms))
        for later, vote in enumerate(reversed(self._votes)):
            echo = min(1 + _ECHO * math.log2(self._supports[vote.value].authors_per_source), _MOST_ECHO)
            weight = vote.weight * echo * _FADING**later * 0.5 ** ((now_ms - vote.time_ms) / half_life_ms)
            value = current if current and self._agrees(vote, current) else vote.value
            scores[value] = scores.get(value, 0) + weight
        return scores

    def _agrees(self, vote: Vote, current: float) -> bool:
        return vote.is_rough and vote.value <= current <= _ROUGHNESS * vote.value

    def _replaces(self, value: float, current: float, scores: dict[float, float], least_voices: int) -> bool:
        votes = [vote for vote in self._votes if vote.value == value and not self._agrees(vote, current)]
        fresh = sum(vote.weight for vote in votes if vote.time_ms > self._changed_ms)
        score, held = scores[value], scores.get(current, 0)
        sources, held_sources = self._supports[value].sources, self._supports[current].sources
        if self._kind == MAGNITUDE:
            is_revision = abs(value - current) < _REVISION and value not in self._shown
            return score > _TO_FALL * held and sources > held_sources * (1 / 3 if is_revision else 1)
        if len(votes) < least_voices:
            return False
        if value in self._shown:
            return fresh > 2 * PLAIN and score > _TO_RETURN * held
        weight = sum(vote.weight for vote in votes)
        if value < current:
            # Whoever gave a lower number before the current one took over was only earlier.
            return fresh > 0 and weight > (TOLL if held_sources > 1 else PLAIN) and score > _TO_FALL * held
        if value > max(_LEAP * current, current + _SMALL_STEP):
            return weight >= (2 * PLAIN if held_sources > 1 else PLAIN) and score > _TO_RISE * held
        return weight >= PLAIN and score > _TO_RISE * held

    def _show(self, value: float) -> None:
        self._shown = [*(each for each in self._shown if each != value), value]
        self._changed_ms = self._votes[-1].time_ms
        if len(self._shown) > MOST_EARLIER + 1:
            # The first value and the one just replaced tell most. Of the rest, the least supported goes.
            self._shown.remove(min(self._shown[1:-2], key=lambda each: self._supports[each].sources))

    def figure(self, stream: str) -> Figure | None:
        if not self._shown:
            return None
        *earlier, current = self._shown
        figure = Figure(kind=self._kind, value=current, sources=self._supports[current].sources)
        quote(self._supports[current].witnesses[0].post, stream, figure.post)
        for value in earlier:
            former = figure.earlier.add(value=value, sources=self._supports[value].sources)
            post = self._supports[value].witnesses[0].post
            if not post.flags & UNTIMED and post.time_ms >= EARLIEST_TIME_MS:
                former.time.FromMilliseconds(post.time_ms)
        return figure

    def state(self) -> State:
        return {
            "kind": self._kind,
            "values": np.array(list(self._supports), np.float64),
            "supports": [support.state() for support in self._supports.values()],
            "votes": np.array(self._votes, _VOTE),
            "shown": np.array(self._shown, np.float64),
            "changed_ms": self._changed_ms,
        }

    @classmethod
    def restored(cls, state: State, stream: str) -> Self:
        running = cls(state["kind"])
        supports = (Support.restored(support, stream) for support in state["supports"])
        running._supports = dict(zip(state["values"].tolist(), supports, strict=True))
        running._votes = list(map(Vote._make, typed(state["votes"], _VOTE).tolist()))
        running._shown, running._changed_ms = state["shown"].tolist(), state["changed_ms"]
        return running
