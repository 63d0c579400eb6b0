"""One figure of an event: the values that its posts give, and which of them is current.

Each wording votes once for its value, when it is first seen, so a stale repost has no vote. Votes fade with time and
with later votes. A value takes over when its votes outweigh those of the current one, and it needs more of them to
lower a toll, to multiply it or to bring an old value back.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from rosewire_clusterer.claim import MAGNITUDE, PLAIN, TOLL, WEAK, Claim
from rosewire_clusterer.singles import Single, quote
from rosewire_clusterer.support import Support, Witness
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.messages.credit import credit_original
from rosewire_shared.messages.feed import EARLIEST_TIME_MS
from rosewire_shared.messages.rows import UNTIMED
from rosewire_shared.runtime.snapshot import State, typed
from rosewire_shared.v1.event_pb2 import Figure

MOST_EARLIER = 12
_MOST_VALUES, _MOST_VOTES = 24, 40  # More would cost memory, and the oldest have faded anyway.
_FADING = 0.93  # What each later vote leaves of a vote. Lower follows a toll sooner, and flickers more.
# A vote also halves in this share of the figure's age, since a toll changes hourly at first and then daily.
_HALF_LIFE_SHARE, _LEAST_HALF_LIFE_MS = 0.08, 2 * HOUR_MS
# What a doubling of its reposters adds to a wording's weight, and the limit of that weight.
_ECHO, _MOST_ECHO = 0.2, 1.6
# How many times the current value's votes another needs. Higher flickers less, and is later.
_TO_RISE, _TO_FALL, _TO_RETURN = 1.0, 1.5, 3.5
_RETOLD_SHARE = 0.15  # Of all the voices for an old value, those that must be new for it to come back.
# A toll that grows this many times over, and by more than a small step, needs a second voice.
_LEAP, _SMALL_STEP = 3, 10
_JUMP = 1.8  # So does one that grows this much to a rough number, which is often a guess.
_ROUGHNESS = 2  # "More than 100" agrees with a toll of up to this many times that, and gives it a weak vote.
_ROUND = 50  # A multiple of this is taken to be rough, even without such words.
_LARGE = 1000  # One voice is too few for a first toll of this size.
# A toll that falls to under half is either a rumour's end or a smaller incident in the same story. The lower value
# needs this share of the voices for higher ones. It needs as many if the toll has stood this long with this many.
_STEEP, _STEEP_SHARE = 0.5, 0.1
_ESTABLISHED_MS, _ESTABLISHED_SOURCES = 12 * HOUR_MS, 20
_REVISION_SHARE = 1 / 3  # Of the current magnitude's voices, what a revision of it needs.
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

    def add(self, claim: Claim, witness: Witness, time_ms: int) -> None:
        post, opening, author, _ = witness
        self._vote(Vote(time_ms, post.key, opening, author, claim.value, claim.weight, claim.is_rough))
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
            if current is None:
                is_earned = value < _LARGE or self._supports[value].sources > 1
            elif self._kind == MAGNITUDE:
                is_earned = self._replaces_magnitude(value, current, scores)
            else:
                is_earned = self._replaces_toll(value, current, scores, least_voices)
            if is_earned:
                self._show(value)
                return

    def _scores(self, current: float | None) -> dict[float, float]:
        """Sums the votes for each value, as they have faded by the time of the last."""
        scores: dict[float, float] = {}
        if not self._votes:
            return scores
        now_ms = self._votes[-1].time_ms
        began_ms = min(map(self._first_ms, self._supports))
        half_life_ms = max(_LEAST_HALF_LIFE_MS, _HALF_LIFE_SHARE * (now_ms - began_ms))
        echoes = {
            value: min(1 + _ECHO * math.log2(self._supports[value].authors_per_source), _MOST_ECHO)
            for value in {vote.value for vote in self._votes}
        }
        for later, vote in enumerate(reversed(self._votes)):
            faded = _FADING**later * 0.5 ** ((now_ms - vote.time_ms) / half_life_ms)
            weight = vote.weight * echoes[vote.value] * faded
            if current and vote.value != current and _agrees(vote, current):
                scores[current] = scores.get(current, 0) + WEAK * weight
            else:
                scores[vote.value] = scores.get(vote.value, 0) + weight
        return scores

    def _replaces_magnitude(self, value: float, current: float, scores: dict[float, float]) -> bool:
        """An aftershock has the latest votes too, so a magnitude also needs voices over the whole event."""
        is_revision = abs(value - current) < _REVISION
        is_back = value in self._shown
        share = _REVISION_SHARE if is_revision and not is_back else 1
        has_voices = self._supports[value].sources > share * self._supports[current].sources
        return has_voices and scores[value] > (_TO_RETURN if is_back else _TO_FALL) * scores.get(current, 0)

    def _replaces_toll(
        self, value: float, current: float, scores: dict[float, float], least_voices: int
    ) -> bool:
        votes = [vote for vote in self._votes if vote.value == value and not _agrees(vote, current)]
        if len(votes) < least_voices:
            return False
        weight = sum(vote.weight for vote in votes)
        fresh = sum(vote.weight for vote in votes if vote.time_ms > self._changed_ms)
        score, held = scores[value], scores.get(current, 0)
        is_lone = self._supports[current].sources == 1
        if value < _STEEP * current and not self._may_plunge(votes, current):
            return False
        is_leap = value > max(_LEAP * current, current + _SMALL_STEP)
        if value in self._shown or (value < current and self._first_ms(value) < self._first_ms(current)):
            # People go on retelling an old value in their own words, the more so the better known it was.
            needed = max(2 * PLAIN, min(_RETOLD_SHARE * self._supports[value].sources, _MOST_VOTES / 4))
            if is_leap:
                needed = max(needed, min(self._supports[current].sources, _MOST_VOTES / 2))
            return fresh > needed and score > _TO_RETURN * held
        if value < current:
            return fresh > 0 and weight > (PLAIN if is_lone else TOLL) and score > _TO_FALL * held
        if value > _JUMP * current and len(votes) == 1 and votes[0].is_rough and not is_lone:
            return False
        needed = PLAIN if not is_leap else TOLL if is_lone else 2 * PLAIN
        return weight >= needed and score > _TO_RISE * held

    def _first_ms(self, value: float) -> int:
        return self._supports[value].witnesses[0].post.time_ms

    def _may_plunge(self, votes: list[Vote], current: float) -> bool:
        """Says whether the value of these votes has the voices to replace one that is far higher."""
        value, held_sources = votes[0].value, self._supports[current].sources
        if sum(vote.weight == TOLL for vote in votes) > 1:
            return True
        sources = self._supports[value].sources
        if held_sources >= _ESTABLISHED_SOURCES and votes[0].time_ms - self._changed_ms > _ESTABLISHED_MS:
            return sources >= held_sources
        higher = sum(support.sources for each, support in self._supports.items() if value < _STEEP * each)
        return sources >= _STEEP_SHARE * higher

    def _show(self, value: float) -> None:
        self._shown = [*(each for each in self._shown if each != value), value]
        self._changed_ms = self._votes[-1].time_ms
        if len(self._shown) > MOST_EARLIER + 1:
            # The first value and the one just replaced tell most. Of the rest, the least supported goes.
            self._shown.remove(min(self._shown[1:-2], key=lambda each: self._supports[each].sources))

    def figure(self, stream: str, least_voices: int) -> Figure | None:
        """Gives nothing while all its values together have too few voices, as when a small event has grown."""
        if sum(self._supports[value].sources for value in self._shown) < max(1, least_voices):
            return None
        *earlier, current = self._shown
        figure = Figure(kind=self._kind, value=current, sources=self._supports[current].sources)
        quote(self._supports[current].witnesses[0].post, stream, figure.post)
        credit_original(figure.post, [f"{current:g}"[-3:]])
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


def _agrees(vote: Vote, current: float) -> bool:
    return (vote.is_rough or vote.value % _ROUND == 0) and vote.value <= current <= _ROUGHNESS * vote.value
