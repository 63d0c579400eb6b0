"""The snapshots of a `Detector` and of a finished run, with their upgrade steps. Each stage's has its own."""

import numpy as np

from rosewire_lda.stored import LDA_SNAPSHOT
from rosewire_shared.records.aliases import Aliases
from rosewire_shared.runtime.snapshot import State, StoredKind
from rosewire_shared.settings.detection import DetectionSettings

# A `Detector` remembers the outcome of this many posts, unless it is told otherwise. More take more memory.
REMEMBERED_POSTS = 1_000_000


def _to_version_2(old: State) -> State:
    """The stages got names. A journal is now kept, and so are the other names of posts and accounts."""
    stages = old["pipeline"]["stages"]
    shards = [f"lda {shard}" for shard in range(len(stages) - 4)]
    names = ["tokenizer", *shards, "mvbrt", "clusterer", "detector"]
    table = {"keys": np.zeros(0, np.uint64), "ends": np.zeros(0, np.int64), "values": b""}
    recent = {"newer": table, "older": table}
    no_keys: State = {"runs": []}
    return old | {
        "next_row": old["pipeline"]["posts_taken"] + 1,
        "journal": b"",
        "remember": REMEMBERED_POSTS,
        "aliases": {
            "meanings": recent,
            "first_versions": recent,
            "noticed": no_keys,
            "for_every_stream": no_keys,
        },
        "pipeline": old["pipeline"] | {"stages": dict(zip(names, stages, strict=True))},
    }


PIPELINE_SNAPSHOT = StoredKind("pipeline", (_to_version_2,))
# What opens a run's resume file. A change to the journal's frames needs a step for both kinds.
RUN_SNAPSHOT = StoredKind("run")


def stream_times(pipeline: State) -> dict[str, int]:
    """Gives the streams of a stored pipeline, and the time that each has reached. That is 0 without times."""
    streams = LDA_SNAPSHOT.unpack(pipeline["stages"]["lda 0"])["assembler"]["streams"]
    return {stream["name"]: int(stream["clock"]["latest_ms"].max()) for stream in streams}


def pack_checkpoint(
    settings: DetectionSettings,
    aliases: Aliases,
    pipeline: State,
    next_row: int,
    journal: bytes = b"",
    remember: int | None = None,
) -> list[bytes]:
    """Packs what is needed to carry on. A finished run keeps its journal apart, and whole.

    It stays in pieces, as joining them would copy every stage's snapshot.
    """
    pieces = PIPELINE_SNAPSHOT.pieces(
        {
            "settings": settings.model_dump_json(),
            "aliases": aliases.state(),
            "pipeline": pipeline,
            "next_row": next_row,
            "journal": journal,
            "remember": remember,
        }
    )
    return list(map(bytes, pieces))
