"""What the store takes in."""

from typing import NamedTuple

from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts


class Source(NamedTuple):
    """An ordered log. The store only compares these names."""

    topic: str
    partition: int


class Delete(NamedTuple):
    """A notice that a post was deleted. An empty stream means the default one."""

    stream: str
    post_id: str


Message = Event | EventPosts | Development | Delete


class Record(NamedTuple):
    """Watch cursors are made of sources and offsets, so these must be the same on every replica."""

    message: Message
    source: Source
    offset: int
