"""One announced event: what is remembered of it, and the messages that tell of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Self

from rosewire_clusterer.dossier import Dossier
from rosewire_clusterer.enrichment import Enrichment, Evidence, keep_names_in, locate
from rosewire_clusterer.newsworthiness import burst_of
from rosewire_clusterer.register import Register
from rosewire_clusterer.singles import (
    Single,
    bearing,
    quote,
    restored_singles,
    singles_state,
    write_singles,
)
from rosewire_clusterer.sketch import Sketch
from rosewire_clusterer.tuning import RECENT_POSTS
from rosewire_clusterer.voices import Voices
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.feed import EARLIEST_TIME_MS
from rosewire_shared.messages.layouts import message_state, restored_message
from rosewire_shared.messages.notices import marks_on
from rosewire_shared.messages.quotations import blank_posts
from rosewire_shared.messages.rows import FOLLOWER
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.runtime.ticks import SKIPPED_AFTER_LOSS
from rosewire_shared.settings.detection import DEFAULT_STREAM
from rosewire_shared.v1.event_pb2 import Event, EventPosts
from rosewire_shared.v1.pipeline_pb2 import Tick
from rosewire_shared.v1.post_pb2 import Posts

# This keeps a message well under Kafka's 1 MB, so that any consumer can read it whole.
_RUN_BYTES = 200_000
# Readers remember the earlier ones, from earlier versions.
_MOST_FORMER_LEADS = 1000


def event_id(stream: str, number: int) -> str:
    return f"e{number}" if stream == DEFAULT_STREAM else f"e{number}-{stream}"


class LiveEvent:
    def __init__(self, message: Event) -> None:
        self._message = message
        self._recent: list[Single] = []
        self._inherited: list[Single] = []
        self._enrichment = Enrichment()
        self._first_ms = self._last_ms = self._deliveries = 0
        self.register = Register()
        self._dossier, self._voices = Dossier(), Voices()
        # Names its story to the detector. It is None in an event of version 1, whose messages go where they always did.
        self._desk: str | None = ""
        self._told_figures: dict[int, float] = {}  # By kind.

    @classmethod
    def announced(cls, number: int, tick: Tick) -> Self:
        message = Event(id=event_id(tick.stream, number), stream=tick.stream)
        if tick.timed:
            message.detect_time.FromMilliseconds(tick.end_ms)
        return cls(message)

    @property
    def began_ms(self) -> int | None:
        return self._first_ms if self._message.size else None

    def absorb(self, other: "LiveEvent") -> None:
        other._message.merged_into = self._message.id
        if self._extend(other._first_ms, other._last_ms, other._message.size):
            self._message.ClearField("first_post")
            if other._message.HasField("first_post"):
                self._message.first_post.CopyFrom(other._message.first_post)
        self.register.absorb(other.register)
        self._message.burst = max(self._message.burst, other._message.burst)
        self._enrichment.absorb(other._enrichment)
        self._dossier.absorb(other._dossier)
        self._voices.absorb(other._voices)
        self._inherited = _latest(self._inherited + other._inherited + other._recent)

    def _extend(self, first_ms: int, last_ms: int, size: int) -> bool:
        """True if the event now has another first post."""
        is_first = self._message.size == 0 or first_ms < self._first_ms
        if is_first:
            self._first_ms = first_ms
        self._last_ms = max(self._last_ms, last_ms)
        self._message.size += size
        return is_first

    def grow(self, posts: list[Single], now_ms: int, evidence: Evidence) -> None:
        """Take in a tick's posts, which are in time order, and the event's words as they now stand."""
        message = self._message
        # A post that is dated ahead of its tick must not carry the event's times with it.
        last_ms = max([post.time_ms for post in posts if post.time_ms < now_ms], default=now_ms - 1)
        # Followers count in its size, but neither open it nor say what it is about.
        telling = [post for post in posts if not post.flags & FOLLOWER]
        first_ms = min(telling[0].time_ms, last_ms) if telling else self._first_ms
        if posts and self._extend(first_ms, last_ms, len(posts)):
            message.ClearField("first_post")
            if telling[0].text:
                quote(telling[0], message.stream, message.first_post)
        self.register.add(message.stream, posts)
        known = self._recent + telling
        self._recent = _latest(known)
        self._enrichment.size += len(telling)
        message.burst = max(message.burst, burst_of(evidence.words))
        self._voices.read(telling)
        message.sources = len(self._voices)
        self._dossier.read(telling, message, evidence.words, evidence.judge.knowledge)
        # A title must not go on giving a figure that has been replaced.
        if self._dossier.write(message) or self._enrichment.is_due:
            self._enrichment.apply(message, evidence, known)
        message.score = message.size * self._enrichment.worth

    def sit_at(self, desk: int) -> None:
        if self._desk is not None:
            self._desk = event_id(self._message.stream, desk)

    def speak_for(self, other: "LiveEvent") -> bool:
        """As its story's lead, takes in what another of the story's events has established. True if that changes it."""
        self._dossier.absorb(other._dossier)
        if is_changed := self._dossier.write(self._message):
            self._enrichment.correct_title(self._message, self._recent)
        return is_changed

    @property
    def is_due_for_story(self) -> bool:
        return self._enrichment.is_due_for_story

    def sketch(self, tags: dict[str, bytes], knowledge: Knowledge) -> tuple[Sketch, float]:
        """Gives what its story is found by, and its claim to lead that story."""
        span_ms = self._first_ms, self._last_ms
        return self._enrichment.sketch(
            self._message, tags, self._recent, span_ms, knowledge
        ), self._message.score

    def join(self, lead: int, former_leads: Sequence[int], spoken_for: Sketch, knowledge: Knowledge) -> bool:
        """Names its story's lead, and takes the place of what it speaks for. True if that changes it."""
        message = self._message
        before = message.story, message.place.SerializeToString()
        message.story = event_id(message.stream, lead)
        message.former_leads.extend([event_id(message.stream, number) for number in former_leads])
        del message.former_leads[:-_MOST_FORMER_LEADS]
        locate(message, spoken_for, knowledge)
        return bool(former_leads) or (message.story, message.place.SerializeToString()) != before

    def bearing(self, marks: set[int]) -> list[Single]:
        """The posts that it holds and that these marks withdraw."""
        return bearing(self._enrichment.typical + self._recent, marks)

    def on_file(self) -> list[Single]:
        """The posts in its dossier. Some may be those of other events, which its register does not know."""
        return self._dossier.held()

    def refile(self) -> bool:
        """Writes the dossier again, after posts in it have been withdrawn. True if that changes it."""
        before = self._message.SerializeToString()
        self._dossier.write(self._message)
        return self._message.SerializeToString() != before

    def do_without(self, texts: list[str], marks: set[int], words: Array, knowledge: Knowledge) -> bool:
        """Describes the event without the posts just withdrawn, which had these texts. True if that changes it."""
        message, first = self._message, self._message.first_post
        before = message.SerializeToString()
        if first.text and not marks.isdisjoint(marks_on(message.stream, first.id, first.text, first.author)):
            texts = [*texts, first.text]
            message.ClearField("first_post")
        if texts:
            self._enrichment.withdraw(message, words, self._recent, texts)
        keep_names_in(message, self._recent, knowledge)
        return message.SerializeToString() != before

    def report(self, tick: Tick | None, status: "Event.Status" = Event.UPDATED) -> Event:
        """The event's next version, at the end of a tick or between two."""
        message = self._message
        message.version += 1
        message.status = Event.NEW if message.version == 1 else status
        if tick and tick.timed:
            message.update_time.FromMilliseconds(tick.end_ms)
            message.last_time.FromMilliseconds(self._last_ms)
            if self._first_ms >= EARLIEST_TIME_MS:
                message.first_time.FromMilliseconds(self._first_ms)
        report = Event()
        report.CopyFrom(message)
        return report

    def deliver(self, posts: list[Single], tick: Tick) -> Iterator[EventPosts]:
        if self._inherited:
            message = self._delivery(tick)
            _write_public(self._inherited, message.inherited)
            self._inherited = []
            yield message
        for run in _runs(posts):
            message = self._delivery(tick)
            _write_public(run, message.posts)
            yield message
        event, told = self._message, self._told_figures
        if event.story == event.id and (
            new := [each for each in event.figures if told.get(each.kind) != each.value]
        ):
            told.update((each.kind, each.value) for each in new)
            message = self._delivery(tick)
            message.new_figures.extend(new)
            yield message

    def close(self, tick: Tick) -> EventPosts:
        message = self._delivery(tick)
        message.closed = True
        return message

    def pass_on(self, marks: list[int]) -> EventPosts:
        """Tells the detector of delete notices."""
        message = self._delivery(None)
        message.notices.extend(marks)
        return message

    def _delivery(self, tick: Tick | None) -> EventPosts:
        self._deliveries += 1
        event = self._message
        message = EventPosts(
            event_id=event.id,
            stream=event.stream,
            version=self._deliveries,
            category=event.category,
            desk=self._desk,
        )
        if tick and tick.timed:
            message.tick_end.FromMilliseconds(tick.end_ms)
        return message

    def skip_versions(self) -> None:
        self._message.version += SKIPPED_AFTER_LOSS
        self._deliveries += SKIPPED_AFTER_LOSS

    def state(self) -> State:
        return {
            "message": message_state(self._message),
            "recent": singles_state(self._recent),
            **self._enrichment.state(),
            "register": self.register.state(),
            "dossier": self._dossier.state(),
            "voices": self._voices.state(),
            "desk": self._desk,
            "told_figures": [{"kind": kind, "value": value} for kind, value in self._told_figures.items()],
            "first_ms": self._first_ms,
            "last_ms": self._last_ms,
            "deliveries": self._deliveries,
        }

    @classmethod
    def restored(cls, state: State) -> Self:
        event = cls(message := restored_message(Event, state["message"]))
        event._recent = restored_singles(state["recent"], message.stream)
        event._enrichment.restore(state, message.stream)
        event.register.restore(state["register"])
        if state["dossier"]:  # Version 1 had none.
            event._dossier.restore(state["dossier"], message.stream)
            event._voices.restore(state["voices"])
        event._first_ms, event._last_ms = state["first_ms"], state["last_ms"]
        event._deliveries, event._desk = state["deliveries"], state["desk"]
        event._told_figures = {each["kind"]: each["value"] for each in state["told_figures"]}
        return event


def _write_public(posts: list[Single], message: Posts) -> None:
    """Others read this message, so a withdrawn post goes without its hashed terms too."""
    write_singles(posts, message)
    blank_posts(message, [place for place, post in enumerate(posts) if not post.text])


def _runs(posts: list[Single]) -> Iterator[list[Single]]:
    """The posts, as many at a time as one message may hold."""
    start, ends = 0, list(accumulate([post.most_bytes for post in posts]))
    while start < len(posts):
        end = bisect_left(ends, (ends[start] // _RUN_BYTES + 1) * _RUN_BYTES)
        yield posts[start:end]
        start = end


def _latest(posts: list[Single]) -> list[Single]:
    """The last few posts, as many as one message may hold."""
    totals = list(accumulate([post.most_bytes for post in reversed(posts[-RECENT_POSTS:])]))
    return posts[len(posts) - bisect_right(totals, _RUN_BYTES) :]
