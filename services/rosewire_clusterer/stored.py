"""The clusterer stage's snapshot, and its upgrade steps."""

import numpy as np

from rosewire_shared.messages.version_1 import WORD_1, named_posts, named_ticks
from rosewire_shared.runtime.snapshot import State, StoredKind
from rosewire_shared.v1.event_pb2 import Event

_LEAF_2 = np.dtype([(name, "<i8") for name in ("id", "event", "size", "waiting")])
_POST_MARK_2 = np.dtype([("mark", "<u8"), ("wording", "<u8")])
_HOME_2 = np.dtype([("post", "<u8"), ("event", "<i8")])
_MERGE_2 = np.dtype([("merged", "<i8"), ("survivor", "<i8")])


def _to_version_2(old: State) -> State:
    """Lists by position became named fields, and delete notices, replies and stories are now remembered."""
    return {
        "profile": None,
        "gatherer": named_ticks(old["gatherer"]),
        "notices": {"runs": []},
        "losses": 0,
        "last_events": [],
        "streams": [
            {
                "name": name,
                "tracker": _tracker_2(stream["tracker"]),
                "events": [{"number": number} | _event_2(event) for number, event in stream["events"]],
                "replies": _replies_2(),
                "filed_ms": 0,
                "stories": [],  # Each event finds its story with its next post.
            }
            for name, stream in old["streams"].items()
        ],
    }


def _tracker_2(old: State) -> State:
    offsets, words = old["words"]
    return {
        "leaves": np.array(list(map(tuple, old["leaves"].tolist())), _LEAF_2),
        "words": {"offsets": offsets, "words": words},
        "waiting": named_posts(old["waiting"]),
        "members": [{"event": event, "leaves": leaves} for event, leaves in old["members"]],
        "last_event": old["last_event"],
    }


def _replies_2() -> State:
    return {
        "newer": np.zeros(0, _HOME_2),
        "older": np.zeros(0, _HOME_2),
        "merges": np.zeros(0, _MERGE_2),
        "orphans": named_posts(b""),
        "parents": np.zeros(0, np.uint64),
    }


def _event_2(old: State) -> State:
    counts = ("first_ms", "last_ms", "substance", "described_size", "deliveries")
    return dict(zip(counts, old["counts"], strict=True)) | {
        # Its next post has it enriched afresh, and so gives it a category.
        "size": Event.FromString(old["message"]).size,
        "described_size": 0,
        "sketched_size": 0,
        "dossier": None,
        "voices": None,
        "desk": None,
        "told_figures": [],
        "gist": None,
        "subject": np.zeros(0, WORD_1),
        "meaning": np.zeros(64, np.float32),
        "worth": 0.0,
        "message": {"layout": 1, "message": old["message"]},
        "recent": named_posts(old["recent"]),
        "typical": named_posts(old["typical"]),
        "terms": old["terms"],
        "spellings": old["spellings"],
        # Nothing says which posts it has had, so any notice may concern it.
        "register": {"marks": np.zeros(0, _POST_MARK_2), "is_whole": False},
    }


CLUSTERER_SNAPSHOT = StoredKind("clusterer", (_to_version_2,))
