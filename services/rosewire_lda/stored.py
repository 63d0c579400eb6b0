"""The lda stage's snapshot, and its upgrade steps."""

import numpy as np
from numpy.lib.recfunctions import require_fields

from rosewire_shared.messages.version_1 import named_messages, named_posts
from rosewire_shared.runtime.snapshot import State, StoredKind

_PARTITION_2 = np.dtype(
    [(name, "<i8") for name in ("arrived_ms", "applied_ms", "listened_ms", "last_sequence")]
)
_POSTING_2 = np.dtype([("topic", "<i4"), ("strength", "<f4")])
_COUNTER_2 = np.dtype(
    [("key", "<u8"), ("low", "<u8"), ("high", "<u8"), ("last_ms", "<i8"), ("count", "<f4"), ("author", "<u4")]
)
_AUTHOR_TOTALS_2 = np.dtype([("last_ms", "<i8"), ("posts", "<f8"), ("authors", "<f8")])
_TOPIC_2 = np.dtype(
    [
        *(("id", "<u8"), ("place", "<u8"), ("last_ms", "<i8"), ("last_waiting", "<i8")),
        *((name, "<f8") for name in ("mass", "square_norm", "topical")),
        *((name, "<i4") for name in ("size", "length", "passed", "touched")),
    ]
)
_EARLIEST_TIME_MS = 2 * 86_400_000


def _to_version_2(old: State) -> State:
    """The streams' clocks came here from the tokenizer, and lists by position became named fields."""
    assembler, streams = old["assembler"], old["streams"]
    now_ms = assembler["now_ms"]
    partitions = [
        # All of the log's clock had counted as listening, and the round at `now_ms` may still be to come.
        (arrived_ms, min(arrived_ms, now_ms), now_ms, sequence)
        for arrived_ms, sequence in zip(assembler["clocks_ms"], assembler["last_sequences"], strict=True)
    ]
    profiles = {"default" if stream["model"] else "paper" for stream in streams.values()}
    return {
        "profile": min(profiles, default=None),
        "shard": old["shard"],
        "notices": {"runs": []},
        "assembler": {
            "now_ms": now_ms,
            "partitions": np.array(partitions, _PARTITION_2),
            "rounds": named_messages(assembler["rounds"]),
            "streams": [
                _open_stream_2(name, stream, streams.get(name, {"ticks": 0, "model": {}}))
                for name, stream in assembler["streams"].items()
            ],
        },
        "streams": [_stream_2(name, stream) for name, stream in streams.items()],
    }


def _open_stream_2(name: str, old: State, learnt: State) -> State:
    waiting = [{"end_ms": end_ms, "posts": named_posts(data)} for end_ms, data in old["waiting"]]
    learnt_ms = (
        learnt["model"]["vocabulary_totals"]["now_ms"][0] if learnt["model"] else old["closed_end_ms"] - 1
    )
    reached_ms = max([learnt_ms, *(tick["posts"]["times_ms"].max() for tick in waiting)])
    readings_ms = np.minimum(old["open_ends_ms"] - 1, reached_ms)
    is_timed = readings_ms >= _EARLIEST_TIME_MS
    return {
        "name": name,
        "clock": {
            "latest_ms": np.where(is_timed, readings_ms, 0),
            "untimed_posts": np.where(is_timed, 0, readings_ms // 1000 + 1),
            "recent_ms": np.unique(readings_ms[is_timed]),
            "held": [],
        },
        "closed_end_ms": old["closed_end_ms"],
        "waiting": waiting,
        "heard_ms": old["heard_ms"],
        "is_admitted": old["open_ends_ms"] > 0,
        "serial": learnt["ticks"],
    }


def _stream_2(name: str, old: State) -> State:
    model = old["model"]
    if model:
        model = model | {
            "floods": {"counters": np.zeros(0, _COUNTER_2), "totals": np.zeros(1, _AUTHOR_TOTALS_2)},
            "ids": {"small_talk": {"runs": []}, "others": {"runs": []}},
            "postings": model["postings"].view(_POSTING_2),
            "topics": require_fields(model["topics"], _TOPIC_2),
            "waiting": _waiting_room_2(model["waiting"]),
        }
    runs = [np.sort(old["repeats"][age]) for age in ("previous", "current") if len(old["repeats"][age])]
    return {"name": name, "ticks": old["ticks"], "model": model, "repeats": {"runs": runs}}


def _waiting_room_2(old: State) -> State:
    """`earlier` was the whole ring, which only a model of the same size could read."""
    numbers = np.arange(min(old["starts"], default=old["next_number"]), old["next_number"])
    return {
        "earlier": old["earlier"].take(numbers % max(len(old["earlier"]), 1)),
        "next_number": old["next_number"],
        "blocks": [
            {"posts": named_posts(posts), "mixtures": mixtures, "places": places}
            for posts, mixtures, places in old["blocks"]
        ],
    }


LDA_SNAPSHOT = StoredKind("lda", (_to_version_2,))
