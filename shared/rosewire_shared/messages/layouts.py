"""The version of the messages that Rosewire writes to Kafka, and the upgrade steps for older ones.

It covers what protobuf cannot tell a reader: the packed records in bytes fields, and what a field must hold.
"""

from typing import Any, TypeVar

from google.protobuf.message import Message

from rosewire_shared.runtime.snapshot import State
from rosewire_shared.runtime.versions import upgraded
from rosewire_shared.v1.pipeline_pb2 import TopicTick, TreeGroups

Kind = TypeVar("Kind", bound=Message)
_EMBEDDING_BYTES_1 = 512


def _to_layout_2(message: Any) -> Any:
    """Ticks got serials, and embeddings got as many axes again, for meaning and landmarks."""
    if isinstance(message, TopicTick | TreeGroups):
        message.tick.serial, message.tick.previous = message.tick.number, message.tick.number - 1
    if isinstance(message, TreeGroups):
        rows = (
            message.embeddings[at : at + _EMBEDDING_BYTES_1]
            for at in range(0, len(message.embeddings), _EMBEDDING_BYTES_1)
        )
        message.embeddings = b"".join(row + bytes(_EMBEDDING_BYTES_1) for row in rows)
    return message


_STEPS = (_to_layout_2,)
LAYOUT = len(_STEPS) + 1


def in_present_layout(message: Kind, layout: int, what: str) -> Kind:
    """Raises NewerDataError, which names `what`, for a layout that this release does not know."""
    return upgraded(what, message, layout, _STEPS)


def message_state(message: Message) -> State:
    """For a snapshot that holds a message as it came."""
    return {"layout": LAYOUT, "message": message.SerializeToString()}


def restored_message(kind: type[Kind], state: State) -> Kind:
    return in_present_layout(kind.FromString(state["message"]), state["layout"], "a message in the snapshot")
