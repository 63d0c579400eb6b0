"""Finds a development's event in Kafka. The notes cannot hold its headline, as they must quote no post."""

from contextlib import suppress

from rosewire_shared.records.options import BadRecordError
from rosewire_shared.runtime.kafka.log_reader import LogReader
from rosewire_shared.runtime.kafka.records import Record, decode
from rosewire_shared.runtime.stage import Channel
from rosewire_shared.v1.event_pb2 import Event

# The records that each look further back reads. A development follows a version of its event, so one look mostly does.
_REACHES = (64, 512, 4096)


def event_before(reader: LogReader, event_id: str, development: Record) -> Event | None:
    """Gives the event's last version written before the development, so every attempt and replica finds the same."""
    numbers = sorted(reader.partitions(Channel.EVENTS), key=lambda number: number != development.partition)
    for number in numbers:
        held = reader.bounds(Channel.EVENTS, number)
        later = reader.first_after(Channel.EVENTS, number, development.timestamp, held.stop)
        unread = range(held.start, held.stop if later is None else later)
        for reach in _REACHES:
            records = reader.read(Channel.EVENTS, number, unread[-reach:]) if unread else ()
            for record in reversed([each for each in records if each.key == event_id.encode()]):
                with suppress(BadRecordError):
                    return decode(record, Event)
            unread = unread[:-reach]
    return None
