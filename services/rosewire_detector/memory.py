"""What the detector remembers of one event: arrays that start small and double up to a limit."""

from typing import NamedTuple

import numpy as np

from rosewire_detector import tuning
from rosewire_shared.kernels.compiled import Array, kernel, unpack
from rosewire_shared.kernels.key_table import new_table, table_of
from rosewire_shared.runtime.snapshot import State, typed

NONE = -1

TOTALS = np.dtype(
    [
        ("now_ms", "<i8"),  # The latest time seen.
        ("posts", "<i8"),  # Ever put in the window. Post number n has slot n % WINDOW.
        ("uses", "<i8"),  # Their terms.
        ("words", "<i8"),
        ("aspects", "<i8"),  # Slots ever used.
        ("free_aspect", "<i8"),
        ("announced", "<i8"),
        ("announced_ms", "<i8"),  # When it last was.
        ("age", "<f8"),  # Every "recent" count fades by e for each unit of this.
        ("recent", "<f8"),  # Posts.
        ("fatigue", "<f8"),  # Announcements, fading with time.
        ("haste", "<f8"),  # Announcements, fading as recent counts do.
        ("reports", "<f8"),  # How many of the posts are expected to be reports.
        ("usual_gap_ms", "<f8"),  # The mean time between posts, over several times the recent ones.
        ("latest_gap_ms", "<f8"),  # The same, over a few of the last.
    ]
)
WORD = np.dtype(
    [
        ("term", "<u4"),
        ("uses", "<u4"),
        ("weight", "<f4"),
        ("recent", "<f4"),
        ("age", "<f8"),  # When `recent` was right.
        ("told_until", "<f8"),  # Having been announced, it is no news before this age.
        ("last_post", "<i8"),
        ("last_place", "<i2"),
        ("is_number", "<i2"),
        ("telling", "<f4"),  # From 0 to 1: how much it says as a keyword.
    ]
)
POST = np.dtype(
    [
        ("time_ms", "<i8"),
        ("echoed_ms", "<i8"),  # The time of its latest copy.
        ("opening", "<u8"),
        ("author", "<u8"),
        ("earlier_voice", "<i8"),  # The number of the one before it in its aspect.
        ("novelty", "<f4"),
        ("aspect", "<i2"),
        ("terms", "u1"),
        ("untimed", "u1"),
        ("report", "<u8"),  # Its chance of being one, out of CERTAIN.
    ]
)
# One term of a post in the window. `gap` and `place` chain the uses of a word into an inverted index.
# `start` and `length` find it in the text; `length` is 0 if it cannot be shown.
USE = np.dtype([("term", "<u4"), ("start", "<u4"), ("gap", "<u2"), ("place", "u1"), ("length", "u1")])
ASPECT = np.dtype(
    [
        ("last_ms", "<i8"),
        ("last_voice", "<i8"),
        ("uses", "<i8"),
        ("voices", "<i8"),  # Its posts that were independent of the others. Only they are counted.
        ("age", "<f8"),  # When `recent` was right.
        ("recent", "<f4"),
        ("members", "<i2"),  # In the window. With none left, the slot is free.
        ("next_free", "<i2"),
        ("terms", "<i4"),
        ("told", "<i4"),
        ("copies", "<i4"),  # Its posts that were no voices.
        ("appraised", "<i4"),  # Its voices and copies when it was last appraised.
        ("reports", "<f8"),  # How many of its voices are expected to be reports.
    ]
)
COUNT = np.dtype([("term", "<u4"), ("uses", "<u4")])


class Memory(NamedTuple):
    totals: Array  # One TOTALS.
    words: Array
    table: Array  # From a term to its place in `words`.
    posts: Array
    uses: Array  # [post slot, POST_TERMS]
    aspects: Array
    counts: Array  # [aspect, ASPECT_TERMS]


def new_memory(expected_posts: int) -> Memory:
    wanted = min(max(expected_posts, tuning.FEWEST_FIRST_POSTS), tuning.MOST_FIRST_POSTS)
    posts = 1 << (wanted - 1).bit_length()
    totals, words = np.zeros(1, TOTALS), np.zeros(posts * tuning.POST_TERMS // 2, WORD)
    totals["free_aspect"] = NONE
    return Memory(
        totals,
        words,
        new_table(len(words)),
        np.zeros(posts, POST),
        np.zeros((posts, tuning.POST_TERMS), USE),
        np.zeros(posts, ASPECT),
        np.zeros((posts, tuning.ASPECT_TERMS), COUNT),
    )


@kernel
def shortages(memory: Memory) -> tuple[bool, bool, bool]:
    """Says whether the next post might not fit in the words, in the window and in the aspects."""
    totals = memory.totals[0]
    return (
        totals.words + tuning.POST_TERMS > len(memory.words),
        totals.posts == len(memory.posts) < tuning.WINDOW,
        totals.aspects == len(memory.aspects) and totals.free_aspect == NONE,
    )


def with_room(memory: Memory) -> Memory:
    totals, words, table, posts, uses, aspects, counts = memory
    needs_words, needs_posts, needs_aspects = shortages(memory)
    if needs_words:
        if len(words) < tuning.MAX_WORDS:
            words = _doubled(words)
        else:
            totals["words"] = _forget_half(words[: totals["words"][0]])
        table = _index(words, totals["words"][0])
    if needs_posts:
        posts, uses = _doubled(posts), _doubled(uses)
    if needs_aspects:
        aspects, counts = _doubled(aspects), _doubled(counts)
    return Memory(totals, words, table, posts, uses, aspects, counts)


def _doubled(array: Array) -> Array:
    return unpack(array.tobytes() + bytes(array.nbytes), array.dtype).reshape(-1, *array.shape[1:])


def _index(words: Array, count: int) -> Array:
    return table_of(words["term"][:count].astype(np.uint64), len(words))


def _forget_half(words: Array) -> int:
    """Moves the words worth keeping to the front, and counts them."""
    worth = words["last_post"] + tuning.POSTS_PER_DOUBLING * np.frexp(words["uses"])[1]
    kept = np.argsort(worth, kind="stable")[len(words) // 2 :]
    words[: len(kept)] = words.take(kept)
    return len(kept)


def memory_state(memory: Memory) -> State:
    return {name: array for name, array in memory._asdict().items() if name != "table"}


def restored_memory(state: State) -> Memory:
    totals, words = typed(state["totals"], TOTALS), typed(state["words"], WORD)
    return Memory(
        totals,
        words,
        _index(words, totals["words"][0]),
        typed(state["posts"], POST),
        typed(state["uses"], USE),
        typed(state["aspects"], ASPECT),
        typed(state["counts"], COUNT),
    )
