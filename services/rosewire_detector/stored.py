"""The detector stage's snapshot, and its upgrade steps."""

import numpy as np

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
_ASPECT_COUNT_2 = np.dtype([(name, "<u8") for name in ("term", "aspect", "count")])


def _to_version_2(old: State) -> State:
    """Bare bytes and lists by position became typed arrays and named fields."""
    live = [
        {"id": event_id, "version": event["version"], "model": _model_2(event["model"])}
        for event_id, event in old["live"].items()
    ]
    profiles = {"paper" if "hdp" in event["model"] else "default" for event in live}
    return {"profile": min(profiles, default=None), "losses": 0, "live": live, "closed": old["closed"]}


def _model_2(old: State) -> State:
    if "hdp" in old:
        hdp = old["hdp"]
        return old | {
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
        dtype = np.dtype([(field[:-3], f"<{field[-2:]}") for field in fields.split()])
        memory[name] = np.frombuffer(bytearray(old["memory"][name]), dtype).reshape(-1, *row_shape)
    return {
        "memory": memory,
        "ids": old["posts"][::3],
        "texts": old["posts"][1::3],
        "authors": old["posts"][2::3],
        "references": [""] * (len(old["posts"]) // 3),
    }


DETECTOR_SNAPSHOT = StoredKind("detector", (_to_version_2,))
