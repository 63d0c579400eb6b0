"""Finds the text, time and id by their values, in columns whose names are not among the usual ones.

>>> from rosewire_shared.records.sample import columns_of
>>> rows = [{"wann": f"2024-03-14 21:0{n}", "beitrag": f"Feuer im Hafen, Meldung {n}"} for n in range(3)]
>>> guess = guess_fields(columns_of(rows), ReadOptions())
>>> guess.text, guess.time
('beitrag', 'wann')
"""

import re
from collections.abc import Sequence
from typing import Any

from rosewire_shared.records.fields import Guess, best_named, find_asked
from rosewire_shared.records.ids import clock_of, ids_in
from rosewire_shared.records.name_hints import Hint, hints_in
from rosewire_shared.records.options import ReadOptions
from rosewire_shared.records.sample import LEAST_ROWS, Columns, are_most, given
from rosewire_shared.records.time_columns import TimeChoice, choose_time, is_written_time
from rosewire_shared.records.times import NUMBER
from rosewire_shared.records.values import strings

# Scripts that put no spaces between words have about two characters to a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}|(?<!\S)[^\w\s]?[^\W\d_]{2}")
_LEAST_WORDS = 3
_JUDGED_CHARACTERS = 2000
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-?[0-9a-f]{4}){4}[0-9a-f]{0,8}")
_NOT_THE_POSTS = {Hint.PERSON, Hint.RELATED}


def guess_fields(columns: Columns, options: ReadOptions) -> Guess:
    """Returns what the values add to the names. What the options name is never guessed."""
    names = tuple(columns)
    named = {
        role: best_named(role, names) if asked is None else find_asked(asked, names)
        for role, asked in (
            ("text", options.text_field),
            ("time", options.time_field),
            ("id", options.id_field),
            ("author", options.author_field),
            ("stream", options.stream_field),
        )
    }
    taken = {name for found in named.values() for name in found}
    free = {name: values for name, values in columns.items() if name not in taken}
    text = title = post_id = None
    if free and options.text_field is None:
        if all(_holds_numbers(columns[name]) for name in named["text"]):
            text = _text_column(free)
        title = _title_column(free)
    if options.id_field is None and not named["id"]:
        post_id = _id_column(free, columns)
    choice = TimeChoice()
    if options.time_field is None:
        spare = {name: values for name, values in free.items() if name not in (text, post_id)}
        choice = choose_time({name: columns[name] for name in named["time"]} | spare, named["time"])
    # A record or two with some words in them and no time may be a server's error message.
    if text and len(columns[text]) < LEAST_ROWS and not (choice.time or named["time"]):
        text = None
    return Guess(text, choice.time, post_id, choice.day, title, choice.passed_over)


def is_prose(value: Any) -> bool:
    return _words(value) >= _LEAST_WORDS


def _words(value: Any) -> int:
    if not isinstance(value, str) or value.startswith(("{", "['", '["', "[{", "<a ")):
        return 0
    return len(_WORD.findall(value[:_JUDGED_CHARACTERS]))


def _holds_numbers(values: Sequence[Any]) -> bool:
    """A column called `comments` may be their count."""
    return are_most([bool(NUMBER.fullmatch(str(value))) for value in given(values)[:10]])


def _holds_prose(values: Sequence[Any]) -> bool:
    present = given(values)
    return 2 * sum(map(is_prose, present)) > len(present) > 0 and not is_written_time(present[0])


def _text_column(columns: Columns) -> str | None:
    """Returns the column that has by far the most words, not counting repeats, or that alone is named for text."""
    words = {
        name: sum(map(_words, set(strings(values))))
        for name, values in columns.items()
        if not hints_in(name) & _NOT_THE_POSTS and _holds_prose(values)
    }
    most = max(words.values(), default=0)
    rivals = [name for name in words if 2 * words[name] > most]
    if len(rivals) > 1:
        rivals = [name for name in rivals if Hint.TEXT in hints_in(name)]
    # A table with no header has its first post where the name should be.
    if len(rivals) != 1 or (is_prose(rivals[0]) and not _is_label(rivals[0])):
        return None
    return rivals[0]


def _is_label(name: str) -> bool:
    return name.endswith(("?", "？")) or (Hint.TEXT in hints_in(name) and _words(name) <= 4)


def _title_column(columns: Columns) -> str | None:
    """Returns the column of the posts' own titles. One that rows share is that of a thread or a video."""
    for name in best_named("title", tuple(columns)):
        titles = strings(given(columns[name]))
        if len(titles) >= LEAST_ROWS and len(set(titles)) >= 0.9 * len(titles) and _holds_prose(titles):
            return name
    return None


def _id_column(free: Columns, columns: Columns) -> str | None:
    """Returns the first column that tells the rows apart, and is named for an id or holds a platform's or UUIDs."""
    found = []
    for name, values in free.items():
        hints = hints_in(name)
        if len(values) < LEAST_ROWS or hints & {*_NOT_THE_POSTS, Hint.TIME, Hint.AMOUNT} or "." in name:
            continue
        ids = ids_in(given(values))
        if len(ids) < 0.9 * len(values) or any(" " in each for each in ids):
            continue
        is_likely = Hint.ID in hints or clock_of(ids) or all(map(_UUID.fullmatch, ids))
        if is_likely and _tells_apart(values, columns):
            found.append(name)
    return max(found, key=lambda name: Hint.TEXT in hints_in(name), default=None)


def _tells_apart(ids: Sequence[Any], columns: Columns) -> bool:
    """Tells whether only copies of a row share an id. Otherwise it is that of a page or a thread."""
    rows = zip(*map(strings, columns.values()), strict=True)
    distinct = {(post_id, row) for post_id, row in zip(strings(ids), rows, strict=True) if post_id}
    return len(distinct) == len(dict(distinct)) >= LEAST_ROWS
