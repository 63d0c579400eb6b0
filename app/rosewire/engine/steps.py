"""What happens in a run, one step at a time, and the bytes that each step is stored as."""

from typing import Any, cast

import msgspec
from google.protobuf.message import Message

from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts
from rosewire_shared.v1.feeds_pb2 import Deletion


class Rows(msgspec.Struct, frozen=True):
    """Some rows of the input, in the order that they were given."""

    keys: bytes  # For each, its post's exact key as uint64, or 0 if it gave no post.


class TakenPosts(msgspec.Struct, frozen=True):
    """Some posts, in the order that the stages took them. `post_keys` explains their keys."""

    first: int  # The running number of the first, from 0.
    ids: list[str]
    streams: list[str]
    wordings: bytes
    circumstances: bytes


class Repeats(msgspec.Struct, frozen=True):
    """Posts that lda dropped because they had come before."""

    sequences: bytes  # Their running numbers, as int64.


class InputEnd(msgspec.Struct, frozen=True):
    """The input ran out. What follows comes of closing the open ticks, which a continued run leaves open."""


Result = Event | EventPosts | Development | Deletion | Repeats
Step = Result | Rows | TakenPosts | InputEnd

# A frame is a step's place in this list, as one byte, and then its fields. Only ever add to the end.
KINDS: tuple[Any, ...] = (Rows, TakenPosts, Repeats, InputEnd, Event, EventPosts, Development)


def frame_of(step: Step) -> bytes:
    fields = step.SerializeToString() if isinstance(step, Message) else msgspec.msgpack.encode(step)
    return bytes([KINDS.index(type(step))]) + fields


def step_in(frame: bytes) -> Step:
    kind, fields = KINDS[frame[0]], frame[1:]
    step = kind.FromString(fields) if issubclass(kind, Message) else msgspec.msgpack.decode(fields, type=kind)
    return cast(Step, step)
