"""Finds an event's first report: the first post that states the happening.

An event's words show only later what it is about, so a few candidates are kept and judged again as it grows.
A post's strength is its share of the event's gist, weighed by its chance of being a report. The first strong
post marks when the news broke, and the first report is the earliest adequate post from shortly before that.
"""

import numpy as np

from rosewire_clusterer.gist import Gist, coverage_of
from rosewire_clusterer.singles import (
    TIME_ORDER,
    Single,
    quotable,
    quote,
    records_of,
    restored_singles,
    singles_state,
    witnesses,
)
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.kernels.compiled import Array, kernel
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.credit import credit_original
from rosewire_shared.messages.references import unpack
from rosewire_shared.messages.reposts import layers_of
from rosewire_shared.messages.rows import CERTAIN, REPORT
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.v1.event_pb2 import Event

# A post is strong, or adequate, with this share of the strongest one's strength. Lower is earlier and less sure.
_STRONG, _ADEQUATE = 0.55, 0.2
# An adequate post counts if a strong one follows within this time. Longer lets in strays.
_LEAD_UP_MS = 2 * HOUR_MS
# A post that is surely no report keeps this much of its strength, as witnesses do not write like the press.
_LEAST_MANNER = 0.2
# A question keeps this much of its strength.
_QUESTION = 0.3
# A post that has fewer of the gist's words outside its tags keeps this much of its strength.
_LEAST_WORDS, _BARE = 2, 0.4
# Another event's candidates count if it has this share of this one's size, or of its gist.
_LARGE, _ALIKE = 0.1, 0.25
# An event keeps this many candidates.
MOST_CANDIDATES = 32
# Of the posts that lead up to the first strong one, this many are kept, in case the first are deleted.
_UNDERSTUDIES = 4
# A repost may be cut short, so only this much of it is compared with an original.
_COMPARED_CHARACTERS = 80
_WHOLE_TEXT, _NEVER_MS = 1 << 30, 1 << 62


class Origin:
    def __init__(self) -> None:
        self._candidates: list[Single] = []  # In time order.
        self._gist, self._size = Gist(), 0
        self._first: Single | None = None

    def read(self, posts: list[Single], event: Event, words: Array, knowledge: Knowledge) -> None:
        """Takes in a tick's posts, in time order. `words` are the event's, heaviest first."""
        self._size += len(posts)
        self._gist.follow(words, self._size)
        self._judge(witnesses(posts))

    def absorb(self, other: "Origin") -> None:
        """Judges another event's candidates by this one's words. That one is left as it is."""
        first = self._first
        until_ms = first.time_ms if first and first.text else _NEVER_MS
        earlier = [post for post in other._candidates if post.time_ms <= until_ms and post.text]
        if earlier and (other._size >= _LARGE * self._size or self._gist.overlap(other._gist) >= _ALIKE):
            self._judge(earlier)

    def _judge(self, arrivals: list[Single]) -> None:
        posts = quotable(self._candidates)
        known = {post.key for post in posts}
        posts += [post for post in arrivals if post.key not in known]
        posts.sort(key=TIME_ORDER)
        times = np.array([post.time_ms for post in posts], np.int64)
        questions = np.array([_asks(post.text) for post in posts], np.bool_)
        first, kept = _sift(self._gist.words, *records_of(posts), times, questions)
        first = _original_among(posts, first) if first > 0 else first
        self._candidates = [posts[place] for place in sorted({first, *kept.tolist()}) if place >= 0]
        self._first = posts[first] if first >= 0 else None

    def held(self) -> list[Single]:
        """Gives the posts that it keeps. A delete notice blanks them in place."""
        return self._candidates

    def write(self, event: Event) -> None:
        """Brings the event's first_report up to date."""
        if self._first and not self._first.text:
            self._judge([])
        if not self._first or self._first.id != event.first_report.id or not event.first_report.text:
            event.ClearField("first_report")
            if self._first:
                quote(self._first, event.stream, event.first_report)
                credit_original(event.first_report)

    def state(self) -> State:
        return {
            "candidates": singles_state(self._candidates),
            "first": self._candidates.index(self._first) if self._first else -1,
            "gist": self._gist.state(),
            "size": self._size,
        }

    def restore(self, state: State, stream: str) -> None:
        self._candidates, self._size = restored_singles(state["candidates"], stream), state["size"]
        self._first = self._candidates[state["first"]] if state["first"] >= 0 else None
        self._gist.restore(state["gist"])


def _original_among(posts: list[Single], place: int) -> int:
    """Gives the place of the earlier post that this one passes on, or else its own. The posts are in time order."""
    post = posts[place]
    if not place or not ("@" in post.text or post.references):
        return place
    author, start, _ = layers_of(post.text)[-1]
    opening, original_id = post.text[start : start + _COMPARED_CHARACTERS], unpack(post.references).repost_of
    for earlier, other in enumerate(posts[:place]):
        if other.id == original_id or (author and opening and other.text[:_COMPARED_CHARACTERS] == opening):
            return earlier
    return place


def _asks(text: str) -> bool:
    """Says whether a text begins with a question. A question mark within a link does not count."""
    if "?" not in text and "？" not in text:
        return False
    opening = text.partition(". ")[0].partition("。")[0].partition("\n")[0]
    return "? " in opening or "？" in opening or opening.endswith("?")


@kernel
def _sift(words: Array, rows: Array, tokens: Array, times: Array, questions: Array) -> tuple[int, Array]:
    """Gives the place of the first report, or -1, and the places of the posts that may yet prove to be it.

    Those are the ones that lead up to the first strong post, those stronger than all before them, and those
    that are the first to bring one of the words.
    """
    strengths, is_kept = np.zeros(len(rows)), np.zeros(len(rows), np.bool_)
    best, brought, end = 0.0, 0, 0
    for post in range(len(rows)):
        start, end = end, end + rows[post].tokens
        share, plain = coverage_of(words, tokens[start:end], _WHOLE_TEXT)
        strength = share * (_LEAST_MANNER + (1 - _LEAST_MANNER) * rows[post].manner[REPORT] / CERTAIN)
        count = 0
        for place in range(len(words)):
            count += plain >> place & 1
        is_statement = count >= _LEAST_WORDS and not questions[post]
        strength *= (_QUESTION if questions[post] else 1.0) * (_BARE if count < _LEAST_WORDS else 1.0)
        is_kept[post] = strength > best or (is_statement and plain & ~brought != 0)
        strengths[post], best = strength, max(best, strength)
        brought |= plain if is_statement else 0
    if best == 0:
        return -1, np.arange(min(len(rows), _UNDERSTUDIES))
    strong, first, found = np.argmax(strengths >= _STRONG * best), -1, 0
    for post in range(len(rows)):
        leads_up = times[post] >= times[strong] - _LEAD_UP_MS
        if leads_up and found < _UNDERSTUDIES and strengths[post] >= _ADEQUATE * best:
            first, found, is_kept[post] = post if first < 0 else first, found + 1, True
    kept = np.flatnonzero(is_kept)
    while len(kept) >= MOST_CANDIDATES:  # One place is left for a repost's original.
        weakest = np.argmin(strengths[kept] + (kept == first) + (kept == strong))
        kept = kept[kept != kept[weakest]]
    return first, kept
