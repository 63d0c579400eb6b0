"""Live topics: each one's heaviest words, and for each word the topics it is strongest in."""

import math
from typing import NamedTuple

import numpy as np

from rosewire_lda.tuning import POSTING_FADE, POSTINGS, ROW_WORDS
from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel
from rosewire_shared.kernels.prefetch import prefetch

_FADE = np.float32(POSTING_FADE)
_NEGLIGIBLE = 1e-4

TOPIC = np.dtype(
    [
        ("id", "<u8"),  # 0 in a free slot.
        ("place", "<u8"),  # The term of the first place that its posts named, or 0.
        ("last_ms", "<i8"),
        ("last_waiting", "<i8"),  # The number of its latest post not yet sent on, or -1.
        ("mass", "<f8"),
        ("square_norm", "<f8"),
        ("topical", "<f8"),  # How many of its posts are expected to be reports or reactions.
        ("size", "<i4"),
        ("length", "<i4"),  # Of its row.
        ("passed", "<i4"),
        ("touched", "<i4"),
    ]
)
POSTING = np.dtype([("topic", "<i4"), ("strength", "<f4")])
TABLE_TOTALS = np.dtype([("slots_used", "<i8"), ("free", "<i8"), ("touched", "<i8"), ("next_id", "<u8")])


class TopicTable(NamedTuple):
    """A posting may name a slot since reused. That is harmless: postings only nominate, and rows decide."""

    topics: Array
    words: Array  # (topics, ROW_WORDS): slots in the vocabulary.
    weights: Array  # The same shape: the counts n_kw, in idf-weighted tokens.
    sent: Array  # The same shape: how much of each weight mvbrt has been told of.
    postings: Array  # (vocabulary, POSTINGS)
    free_slots: Array
    touched_slots: Array
    marks: Array  # Scratch, by word: its place in the post at hand, from 1; otherwise 0.
    totals: Array


@inner_kernel
def open_topic(table: TopicTable) -> int:
    totals = table.totals[0]
    if totals.free:
        totals.free -= 1
        slot = np.int64(table.free_slots[totals.free])
    else:
        slot = totals.slots_used
        totals.slots_used += 1
    topic = table.topics[slot]
    topic.id, topic.last_waiting, topic.last_ms = totals.next_id, -1, 0
    topic.mass = topic.square_norm = topic.topical = 0.0
    topic.place = 0
    topic.size = topic.length = topic.passed = 0
    totals.next_id += np.uint64(1)
    return int(slot)


@inner_kernel
def close_topic(table: TopicTable, slot: int) -> None:
    totals = table.totals[0]
    table.topics[slot].id = 0
    table.topics[slot].length = 0
    table.free_slots[totals.free] = slot
    totals.free += 1


@kernel
def close_topics(table: TopicTable, slots: Array) -> None:
    for slot in slots:
        close_topic(table, slot)


@inner_kernel
def prefetch_topic(table: TopicTable, slot: int) -> None:
    prefetch(table.topics, slot)
    prefetch(table.words, slot * ROW_WORDS)
    prefetch(table.weights, slot * ROW_WORDS)


@inner_kernel
def touch(table: TopicTable, slot: int) -> None:
    """Have the gate look at this topic."""
    totals = table.totals[0]
    if not table.topics[slot].touched:
        table.topics[slot].touched = 1
        table.touched_slots[totals.touched] = slot
        totals.touched += 1


@inner_kernel
def _column(table: TopicTable, slot: int, word: int) -> int:
    """Where the word is in the topic's row, or -1. Without a branch, so that it compiles to vector code."""
    row, wanted, found = table.words[slot], np.int32(word), np.int32(0)
    for column in range(table.topics[slot].length):
        found = np.int32(found + (np.int32(column + 1) if row[column] == wanted else np.int32(0)))
    return int(found - 1)


@inner_kernel
def mark(table: TopicTable, words: Array) -> None:
    for position in range(len(words)):
        table.marks[words[position]] = position + 1


@inner_kernel
def unmark(table: TopicTable, words: Array) -> None:
    for word in words:
        table.marks[word] = 0


@inner_kernel
def marked_weights(table: TopicTable, slot: int, found: Array) -> None:
    """The topic's n_kw for each marked word, at its mark. One pass over the row serves them all."""
    found[:] = 0
    words, weights = table.words[slot], table.weights[slot]
    for column in range(table.topics[slot].length):
        found[table.marks[np.uint32(words[column])]] = weights[column]


@inner_kernel
def add_weight(table: TopicTable, slot: int, word: int, amount: float) -> float:
    """Change n_kw, and give its new value. What is taken away may already have been dropped as too light."""
    topic = table.topics[slot]
    column = _column(table, slot, word)
    if column < 0 and amount > 0:
        return add_word(table, slot, word, amount)
    topic.mass = max(topic.mass + amount, 0.0)
    return _change(table, slot, column, amount) if column >= 0 else 0.0


@inner_kernel
def add_word(table: TopicTable, slot: int, word: int, amount: float) -> float:
    """As `add_weight`, for a word known not to be in the row."""
    topic = table.topics[slot]
    topic.mass += amount
    if topic.length == ROW_WORDS:
        _drop_lightest(table, slot)
    column = topic.length
    topic.length += 1
    table.words[slot, column], table.weights[slot, column] = word, 0.0
    if topic.passed:
        table.sent[slot, column] = 0.0
    return _change(table, slot, column, amount)


@inner_kernel
def _change(table: TopicTable, slot: int, column: int, amount: float) -> float:
    topic = table.topics[slot]
    before = table.weights[slot, column]
    table.weights[slot, column] = before + amount if before + amount > _NEGLIGIBLE else 0.0
    after = table.weights[slot, column]
    topic.square_norm = max(topic.square_norm + after * after - before * before, 0.0)
    return float(after)


@inner_kernel
def _drop_lightest(table: TopicTable, slot: int) -> None:
    """Free a quarter or so of a full row at once, so that newcomers have time to prove themselves."""
    weights = table.weights[slot]
    low, high = 0.0, table.topics[slot].mass / (ROW_WORDS // 2)
    for _ in range(12):
        middle = (low + high) / 2
        lighter = 0
        for weight in weights:
            lighter += weight <= middle
        low, high = (middle, high) if lighter < ROW_WORDS // 4 else (low, middle)
    allowed = ROW_WORDS // 2
    for column in range(ROW_WORDS):
        if allowed and (weights[column] <= high or column == ROW_WORDS - 1):
            table.words[slot, column] = -1
            allowed -= 1
    _compact(table, slot)


@inner_kernel
def _compact(table: TopicTable, slot: int) -> None:
    """Close the gaps where words were set to -1."""
    topic = table.topics[slot]
    kept, square_norm = 0, 0.0
    for column in range(topic.length):
        if table.words[slot, column] >= 0:
            table.words[slot, kept] = table.words[slot, column]
            table.weights[slot, kept] = table.weights[slot, column]
            if topic.passed:
                table.sent[slot, kept] = table.sent[slot, column]
            square_norm += table.weights[slot, kept] ** 2
            kept += 1
    topic.length, topic.square_norm = kept, square_norm


@kernel
def renumber_words(table: TopicTable, new_slots: Array) -> None:
    """Follow a pruning of the vocabulary; -1 marks a word that is gone."""
    for slot in range(table.totals[0].slots_used):
        for column in range(table.topics[slot].length):
            table.words[slot, column] = new_slots[table.words[slot, column]]
        _compact(table, slot)


@inner_kernel
def post_word(table: TopicTable, slot: int, word: int, weight: float) -> None:
    """Enter the topic in the word's postings, if it is strong enough there."""
    strength = weight / math.sqrt(table.topics[slot].square_norm + _NEGLIGIBLE)
    postings = table.postings[word]
    place = _place_for(postings, slot) if postings[0].strength else 0
    posting = postings[place]
    if posting.topic == slot or strength > posting.strength or posting.strength == 0:
        posting.topic, posting.strength = slot, max(strength, _NEGLIGIBLE)
    else:
        for place in range(POSTINGS):
            postings[place].strength = max(postings[place].strength * _FADE, np.float32(_NEGLIGIBLE))


@inner_kernel
def _place_for(postings: Array, slot: int) -> int:
    """The topic's own place, or else the first of the weakest. Without a branch, as none could be predicted."""
    least = 1 << 62
    for place in range(POSTINGS):
        # Floats that are not negative order as their bits do.
        bits = int(np.float32(postings[place].strength).view(np.int32))
        least = min(least, (0 if postings[place].topic == slot else bits) * POSTINGS + place)
    return least & (POSTINGS - 1)
