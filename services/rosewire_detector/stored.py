"""The detector stage's snapshot, and its upgrade steps."""

import numpy as np
from numpy.lib.recfunctions import require_fields

from rosewire_shared.runtime.snapshot import State, StoredKind

# Version 1 stored the bytes of these arrays alone. Each has its fields, and the shape of one of its rows.
_MEMORY_1 = {
    "totals": (
        "now_ms:i8 posts:i8 uses:i8 words:i8 aspects:i8 free_aspect:i8 announced:i8 age:f8 recent:f8 fatigue:f8",
        (),
    ),
    "words": (
        "term:u4 uses:u4 weight:f4 recent:f4 age:f8 told_until_ms:i8 last_post:i8 last_place:i4 telling:f4",
        (),
    ),
    "posts": (
        "time_ms:i8 echoed_ms:i8 opening:u8 author:u8 earlier_voice:i8 novelty:f4 aspect:i2 terms:u1 untimed:u1",
        (),
    ),
    "uses": ("term:u4 start:u4 gap:u2 place:u1 length:u1", (32,)),
    "aspects": (
        "last_ms:i8 last_voice:i8 uses:i8 voices:i8 age:f8 recent:f4 members:i2 next_free:i2 terms:i4 told:i4",
        (),
    ),
    "counts": ("term:u4 uses:u4", (32,)),
}
_MEMORY_2 = {
    "totals": "now_ms:i8 posts:i8 uses:i8 words:i8 aspects:i8 free_aspect:i8 announced:i8 announced_ms:i8 age:f8 "
    "recent:f8 fatigue:f8 haste:f8 reports:f8 usual_gap_ms:f8 latest_gap_ms:f8",
    "words": "term:u4 uses:u4 weight:f4 recent:f4 age:f8 told_until:f8 last_post:i8 "
    "last_place:i2 is_number:i2 telling:f4",
    "posts": _MEMORY_1["posts"][0] + " report:u8",
    "aspects": _MEMORY_1["aspects"][0] + " copies:i4 appraised:i4 reports:f8",
}
_ASPECT_COUNT_2 = np.dtype([(name, "<u8") for name in ("term", "aspect", "count")])


def _to_version_2(old: State) -> State:
    """Bare bytes and lists by position became typed arrays and named fields. Each event is a desk of its own."""
    live, desks = [], []
    for event_id, event in old["live"].items():
        model = _model_2(event["model"], event_id)
        told = (
            event["model"]["announced"] if "hdp" in model else int(model["memory"]["totals"]["announced"][0])
        )
        live.append({"id": event_id, "version": event["version"], "told": told, "desks": [event_id]})
        desks.append({"name": event_id, "model": model})
    profile = min({"paper" if "hdp" in desk["model"] else "default" for desk in desks}, default=None)
    return {"profile": profile, "losses": 0, "live": live, "desks": desks, "closed": old["closed"]}


def _dtype_of(fields: str) -> np.dtype:
    return np.dtype([(field[:-3], f"<{field[-2:]}") for field in fields.split()])


def _model_2(old: State, event_id: str) -> State:
    if "hdp" in old:
        hdp = old["hdp"]
        return {
            "hdp": {
                "epochs": hdp["epochs"],
                **dict(zip(("gamma", "alpha"), hdp["concentrations"], strict=True)),
                **dict(zip(("tables", "customers"), hdp["totals"], strict=True)),
                "counts": np.frombuffer(hdp["counts"].tobytes(), _ASPECT_COUNT_2),
                "dominating": hdp["dominating"],
            }
        }
    memory = {}
    for name, (fields, row_shape) in _MEMORY_1.items():
        rows = np.frombuffer(bytearray(old["memory"][name]), _dtype_of(fields)).reshape(-1, *row_shape)
        memory[name] = require_fields(rows, _dtype_of(_MEMORY_2.get(name, fields)))
        if name == "words":  # A word was told until a time, and now is until an age.
            totals = memory["totals"][0]
            memory[name]["told_until"] = np.where(
                rows["told_until_ms"] > totals["now_ms"], totals["age"] + 3, -1
            )
    return {
        "memory": memory,
        "figures": [],
        "shown": [],
        "events": [event_id] * (len(old["posts"]) // 3),
        "ids": old["posts"][::3],
        "texts": old["posts"][1::3],
        "authors": old["posts"][2::3],
        "references": [""] * (len(old["posts"]) // 3),
    }


DETECTOR_SNAPSHOT = StoredKind("detector", (_to_version_2,))
