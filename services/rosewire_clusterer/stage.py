"""The clusterer stage."""

from collections.abc import Iterable, Iterator

import numpy as np

from rosewire_clusterer.gathering import Gathered, PartGatherer
from rosewire_clusterer.singles import Single, bearing, singles_of, withdraw
from rosewire_clusterer.stored import CLUSTERER_SNAPSHOT
from rosewire_clusterer.stream_events import ClustererParts, News, StreamEvents
from rosewire_shared.kernels.recent_keys import Keys
from rosewire_shared.knowledge.files import load_knowledge
from rosewire_shared.messages.notices import Notices, wording_notices
from rosewire_shared.messages.quotations import scrub_posts
from rosewire_shared.runtime.snapshot import check_profile, profile_of
from rosewire_shared.runtime.stage import Aftermath, Channel, Output, StatefulStage
from rosewire_shared.runtime.ticks import SKIPPED_AFTER_LOSS, is_only_notices
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import Event
from rosewire_shared.v1.pipeline_pb2 import Tick, TreeGroups


class ClustererStage(StatefulStage[TreeGroups]):
    def __init__(self, settings: DetectionSettings, parts: ClustererParts = ClustererParts()) -> None:
        self._settings = settings
        merge_similarity = settings.fineness * parts.tuning.merge_similarity
        self._parts = parts._replace(tuning=parts.tuning._replace(merge_similarity=merge_similarity))
        self._knowledge = load_knowledge(settings.knowledge)
        self._gatherer = PartGatherer()
        self._notices = Notices()
        self._streams: dict[str, StreamEvents] = {}
        # For streams that were dropped after they had events, the last event's number, so that no id is used again.
        self._last_events: dict[str, int] = {}
        self._losses = 0

    def process(self, message: TreeGroups) -> Iterator[Output]:
        if is_only_notices(message.tick):
            yield from self._withdraw(message.tick.stream, self._notices.add(message.notices), [])
            return
        for gathered in self._gatherer.add(message):
            yield from self._apply(gathered)

    def _apply(self, gathered: Gathered) -> Iterator[Output]:
        tick, posts, replies = gathered.parts[0].tick, gathered.parts[0].posts, gathered.parts[0].replies
        if tick.last or not gathered.follows:
            earlier = self._streams.get(tick.stream)
            yield from self._drop(tick)
            if earlier and not tick.last:
                self._stream(tick.stream).take_stories_of(earlier)
        if not tick.last:
            stream, arrivals = self._stream(tick.stream), singles_of(posts, tick.stream)
            answers = singles_of(replies, tick.stream) if replies.ids else []
            yield from self._screen(tick.stream, arrivals + answers)
            yield from _outputs(stream.apply(gathered.parts, arrivals, answers))

    def _drop(self, tick: Tick) -> Iterator[Output]:
        """Ends the stream's events, whose trees mvbrt no longer has or can no longer be told from new ones."""
        if stream := self._streams.pop(tick.stream, None):
            yield from _outputs(stream.end_all(tick))
            if stream.last_event:
                self._last_events[tick.stream] = stream.last_event

    def _screen(self, stream: str, arrivals: list[Single]) -> Iterator[Output]:
        """Applies the notices to posts that were already on their way when the notices came."""
        if self._notices:
            marks = np.array([mark for post in arrivals for mark in post.marks], np.uint64)
            wordings = withdraw(
                bearing(arrivals, set(self._notices.known(marks).tolist())), stream, self._notices
            )
            yield from wording_notices(stream, wordings)
            yield from self._withdraw(stream, wordings, arrivals)

    def _withdraw(self, stream: str, fresh: Keys, arrivals: list[Single]) -> Iterator[Output]:
        if len(fresh) and stream in self._streams:
            news, wordings = self._streams[stream].withdraw(fresh, self._notices, arrivals)
            yield from wording_notices(stream, wordings)
            yield from _outputs(news)
        for part in self._gatherer.waiting(stream) if len(fresh) else ():
            if scrub_posts(part.posts, stream, self._notices):
                del part.post_tags[:]  # They are then worked out again, from the posts that are left.
            scrub_posts(part.replies, stream, self._notices)

    def _stream(self, name: str) -> StreamEvents:
        if name not in self._streams:
            last_event = max(self._last_events.pop(name, 0), self._losses * SKIPPED_AFTER_LOSS)
            self._streams[name] = StreamEvents(name, self._parts, self._knowledge, last_event)
        return self._streams[name]

    def carry_on_after_loss(self, aftermath: Aftermath) -> None:
        """A stream that has lost a tick shows it with its next one, and its events end then."""
        self._losses = max(self._losses + 1, aftermath.losses)
        fresh = self._notices.add(aftermath.read_notices())
        self._gatherer.forget()
        self._last_events = {name: number + SKIPPED_AFTER_LOSS for name, number in self._last_events.items()}
        for stream in self._streams.values():
            stream.withdraw(fresh, self._notices, [])
            stream.skip_numbers()

    def snapshot(self) -> bytes:
        return CLUSTERER_SNAPSHOT.pack(
            {
                "profile": profile_of(self._settings),
                "gatherer": self._gatherer.state(),
                "notices": self._notices.state(),
                "losses": self._losses,
                "last_events": [{"stream": name, "number": last} for name, last in self._last_events.items()],
                "streams": [stream.state() for stream in self._streams.values()],
            }
        )

    def restore(self, snapshot: bytes) -> None:
        state = CLUSTERER_SNAPSHOT.unpack(snapshot)
        check_profile(state["profile"], self._settings)
        self._gatherer.restore(state["gatherer"])
        self._notices.restore(state["notices"])
        self._losses = state["losses"]
        self._last_events = {each["stream"]: each["number"] for each in state["last_events"]}
        for stream in state["streams"]:
            self._stream(stream["name"]).restore(stream)


def _outputs(news: Iterable[News]) -> Iterator[Output]:
    for each in news:
        if isinstance(each, Event):
            yield Output(Channel.EVENTS, each.id, each)
        else:
            # A story's events must reach one detector, and an event can change its story.
            yield Output(Channel.EVENT_POSTS, each.event_id, each, each.stream if each.desk else "")
