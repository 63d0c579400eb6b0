"""What replicas tell each other through the topic `state.alerts`, and how it is stored there."""

from contextlib import suppress

import msgspec

from rosewire_shared.runtime.kafka.connection import KafkaSetupError
from rosewire_shared.runtime.kafka.records import TYPE_HEADER, Headers, Record, header

# A settled alert is stored as its key alone. Any other entry is JSON.
_SETTLED_TYPE = b"rosewire.v1.SettledAlert"
_JSON_TYPE = b"rosewire.v1.AlertsEntry"


class Settled(msgspec.Struct, frozen=True):
    """The alert with this key was delivered, or is a dead letter."""

    key: str


class Claim(msgspec.Struct, frozen=True, tag="claim"):
    """The alert with this key asks to be the one for its story. The first claim in the topic wins."""

    key: str


class Withdrawal(msgspec.Struct, frozen=True, tag="withdrawal"):
    """The claim with this key has lost."""

    key: str


class Note(msgspec.Struct, frozen=True, tag="note"):
    """What other events' alerts need to know of an event. It quotes no post."""

    id: str
    version: int
    story: str
    merged_into: str
    detect_ms: int
    last_ms: int
    place: dict[str, str | float] | None
    languages: tuple[str, ...]


class Succession(msgspec.Struct, frozen=True, tag="succession"):
    """An event that ended while it led a story now counts as naming another."""

    former: str
    event: str


Entry = Settled | Claim | Withdrawal | Note | Succession
_decoder: msgspec.json.Decoder[Entry] = msgspec.json.Decoder(Claim | Withdrawal | Note | Succession)


def encode_entry(entry: Entry) -> tuple[bytes | None, bytes, Headers]:
    """Gives the key, the value and the headers of an entry's record."""
    if isinstance(entry, Settled):
        return entry.key.encode(), b"", [(TYPE_HEADER, _SETTLED_TYPE)]
    return None, msgspec.json.encode(entry), [(TYPE_HEADER, _JSON_TYPE)]


def decode_entry(record: Record) -> Entry:
    kind = header(record, TYPE_HEADER)
    if kind == _SETTLED_TYPE:
        return Settled((record.key or b"").decode())
    if kind == _JSON_TYPE:
        with suppress(msgspec.DecodeError):
            return _decoder.decode(record.value or b"")
    raise KafkaSetupError(f"{record.topic} has records that this release did not write")
