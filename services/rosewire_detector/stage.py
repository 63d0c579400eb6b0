"""The detector stage."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field

from rosewire_detector.model import Model, NewModel
from rosewire_detector.stored import DETECTOR_SNAPSHOT
from rosewire_shared.runtime.snapshot import check_profile, profile_of
from rosewire_shared.runtime.stage import Aftermath, Channel, Output, StatefulStage
from rosewire_shared.runtime.ticks import SKIPPED_AFTER_LOSS
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import Development, EventPosts

# Closed events whose redelivered messages are still recognised. A replay reaches back far less than this.
MAX_TOMBSTONES = 20_000


@dataclass
class _LiveEvent:
    version: int = 0
    told: int = 0  # Its developments so far.
    desks: list[str] = field(default_factory=list)  # Those whose models have had its posts.


@dataclass
class _Desk:
    model: Model
    events: int = 0  # The live ones that have used it.


class DetectorStage(StatefulStage[EventPosts]):
    """Keeps a model for each story's desk, so that its events do not repeat one another. Desks share nothing."""

    def __init__(self, settings: DetectionSettings, new_model: NewModel, by_story: bool = True) -> None:
        self._settings, self._new_model, self._by_story = settings, new_model, by_story
        self._live: dict[str, _LiveEvent] = {}
        self._desks: dict[str, _Desk] = {}
        self._closed: OrderedDict[str, None] = OrderedDict()
        self._losses = 0

    def process(self, message: EventPosts) -> Iterator[Output]:
        event_id = message.event_id
        if event_id in self._closed:
            return
        event = self._live.setdefault(event_id, _LiveEvent())
        if message.version <= event.version:
            return
        event.version = message.version
        for desk in event.desks if message.notices else ():
            self._desks[desk].model.withdraw(message.stream, set(message.notices))
        if message.HasField("posts") or message.HasField("inherited") or message.new_figures:
            for development in self._read(message, self._model_for(message, event)):
                yield self._output(development, message)
        if message.closed:
            self._close(event_id)

    def _model_for(self, message: EventPosts, event: _LiveEvent) -> Model:
        name = (self._by_story and message.desk) or message.event_id
        if name not in self._desks:
            self._desks[name] = _Desk(self._new_model(len(message.posts.ids)))
        if name not in event.desks:
            event.desks.append(name)
            self._desks[name].events += 1
        return self._desks[name].model

    @staticmethod
    def _read(message: EventPosts, model: Model) -> list[Development]:
        if message.HasField("inherited"):
            model.read(message.inherited, message.event_id, inherited=True)
        found = model.read(message.posts, message.event_id).developments if message.HasField("posts") else []
        return found + model.tell_figures(message.new_figures, message.event_id)

    def _output(self, development: Development, message: EventPosts) -> Output:
        """A development belongs to the event of its post, which need not be the one that this message is about."""
        event = self._live[development.event_id]
        event.told += 1
        development.id = f"{development.event_id}-{event.told + self._losses * SKIPPED_AFTER_LOSS}"
        development.category = message.category
        development.stream = development.post.stream = message.stream
        if message.HasField("tick_end"):
            development.detect_time.CopyFrom(message.tick_end)
        return Output(Channel.DEVELOPMENTS, development.event_id, development)

    def _close(self, event_id: str) -> None:
        """No more delete notices will come for a closed event's posts, so their texts go too."""
        for name in self._live.pop(event_id).desks:
            desk = self._desks[name]
            desk.events -= 1
            if desk.events:
                desk.model.forget_texts(event_id)
            else:
                del self._desks[name]
        self._closed[event_id] = None
        if len(self._closed) > MAX_TOMBSTONES:
            self._closed.popitem(last=False)

    def carry_on_after_loss(self, aftermath: Aftermath) -> None:
        """Makes every event begin afresh, since the messages that closed some of them may be among those lost."""
        self._losses = max(self._losses + 1, aftermath.losses)
        self._live.clear()
        self._desks.clear()

    def snapshot(self) -> bytes:
        return DETECTOR_SNAPSHOT.pack(
            {
                "profile": profile_of(self._settings),
                "losses": self._losses,
                "live": [{"id": event_id} | vars(event) for event_id, event in self._live.items()],
                "desks": [{"name": name, "model": desk.model.state()} for name, desk in self._desks.items()],
                "closed": list(self._closed),
            }
        )

    def restore(self, snapshot: bytes) -> None:
        state = DETECTOR_SNAPSHOT.unpack(snapshot)
        check_profile(state["profile"], self._settings)
        self._losses, self._closed = state["losses"], OrderedDict.fromkeys(state["closed"])
        for desk in state["desks"]:
            self._desks[desk["name"]] = _Desk(self._new_model(0))
            self._desks[desk["name"]].model.restore(desk["model"])
        for event in state["live"]:
            self._live[event["id"]] = _LiveEvent(event["version"], event["told"], event["desks"])
            for name in event["desks"]:
                self._desks[name].events += 1
