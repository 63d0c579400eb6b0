"""The contract between a stage and whatever runs it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import Any, Generic, NamedTuple, TypeVar

Input = TypeVar("Input")


class Channel(StrEnum):
    """Where an output goes. Under Kafka, each that the topology's steps use is a topic."""

    FEEDS = "feeds"
    TERMS = "terms"
    TOPICS = "topics"
    TREES = "trees"
    EMBEDDINGS = "embeddings"
    EVENTS = "events"
    EVENT_POSTS = "event-posts"
    DEVELOPMENTS = "developments"
    DELETES = "deletes"
    REPEATS = "repeats"
    NOVELTY = "novelty"


class Output(NamedTuple):
    """A message from a stage. Those with one channel and key must reach one instance. On TERMS the key is the shard."""

    channel: Channel
    key: str
    message: Any  # A protobuf message, unless it has a form that is cheaper within one process.
    route: str = (
        ""  # If set, it stands in for the key in choosing the instance, and the record still has the key.
    )


class Aftermath(NamedTuple):
    """What the runner can tell a stage that has lost input."""

    losses: int  # How many times the partition has lost input, even if its snapshot is among the losses.
    read_notices: Callable[[], Iterable[int]]  # Gives the marks of the latest delete notices, of all streams.


class Stage(ABC, Generic[Input]):
    """Takes messages in, and gives others out. It knows nothing of Kafka, clocks or files, and it is deterministic.

    One instance serves one partition of its input, with every stream on it.
    """

    @abstractmethod
    def process(self, message: Input) -> Iterator[Output]:
        """Applies one message. The caller exhausts the iterator before any other call.

        It may compute for long, but never waits. Given a message again, a stage either ignores it or
        yields outputs that the next stage will ignore.
        """


class StatefulStage(Stage[Input]):
    """A stage that remembers."""

    @abstractmethod
    def snapshot(self) -> bytes:
        """Everything remembered so far. Called between messages; changes nothing."""

    @abstractmethod
    def restore(self, snapshot: bytes) -> None:
        """Continues from a snapshot, exactly as its maker would have. Called once, on a new instance."""

    @abstractmethod
    def carry_on_after_loss(self, aftermath: Aftermath) -> None:
        """Called between messages when some input is gone for good, before any that follows it.

        The stage may have answered that input before a crash, so it must never use an id or a version again
        that it could have given out then. The input may have held delete notices, which it must not miss.
        """
