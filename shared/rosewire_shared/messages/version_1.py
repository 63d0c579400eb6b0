"""What the snapshots of version 1 had in common, for the upgrade steps of each stage. Nothing here may change."""

import numpy as np

from rosewire_shared.runtime.snapshot import State
from rosewire_shared.v1.post_pb2 import Posts

_ROW = np.dtype(
    [
        *(("key", "<u8"), ("sequence", "<i8"), ("tick_end_ms", "<i8"), ("opening", "<u8"), ("author", "<u8")),
        # The count of tokens and the flags had four bytes each. Their zeros now stand for no language and no manner.
        *(("tokens", "<u2"), ("language", "<u2"), ("flags", "u1"), ("manner", "u1", (3,))),
    ]
)
_TOKEN = np.dtype([("term", "<u8"), ("start", "<u4"), ("length", "<u2"), ("zipf", "u1"), ("flags", "u1")])
WORD_1 = np.dtype([("term", "<u8"), *((name, "<f4") for name in ("weight", "background", "burst", "zipf"))])


def named_posts(data: bytes) -> State:
    """Posts were stored as a message, whose packed records had no names."""
    posts = Posts.FromString(data)
    return {
        "ids": posts.ids[:],
        "texts": posts.texts[:],
        "authors": posts.authors[:],
        "references": [],
        "times_ms": np.array(posts.times_ms[:], np.int64),
        "rows": np.frombuffer(bytearray(posts.rows), _ROW),
        "tokens": np.frombuffer(bytearray(posts.tokens), _TOKEN),
    }


def named_messages(messages: list[bytes]) -> list[State]:
    return [{"layout": 1, "message": message} for message in messages]


def named_ticks(gatherer: State) -> State:
    """A tick's number was its serial."""
    live = [{"stream": stream, "serial": number} for stream, number in gatherer["applied"].items()]
    return {"applied": {"live": live, "dropped": []}, "waiting": named_messages(gatherer["waiting"])}
