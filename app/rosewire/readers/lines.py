"""Blocks of text or of UTF-8, cut at the ends of lines."""

import io
from collections.abc import Iterable, Iterator
from typing import Any, AnyStr

from rosewire.readers.encoding import MARK_DAMAGE
from rosewire.readers.limits import CHUNK_POSTS, MAX_LINE_BYTES

# Stands for a line over the limit. UTF-8 never has this byte.
OVERLONG = b"\xff" * 8
OVERLONG_TEXT = OVERLONG.decode(errors=MARK_DAMAGE)
_MARKS: dict[type, Any] = {bytes: (b"\n", b"\r", OVERLONG), str: ("\n", "\r", OVERLONG_TEXT)}


def whole_lines(blocks: Iterable[AnyStr]) -> Iterator[AnyStr]:
    """The lines that each block completes, in one piece."""
    pending: list[AnyStr] = []
    size, after_return = 0, False
    for block in filter(None, blocks):
        line_feed, line_return, overlong = _MARKS[type(block)]
        join: Any = block[:0].join
        if after_return:
            block = block.removeprefix(line_feed)
        after_return = block.endswith(line_return)
        ends = [at for at in (block.find(line_feed), block.find(line_return)) if at >= 0]
        first_end = min(ends, default=len(block))
        size += first_end
        if size > MAX_LINE_BYTES:
            pending, block = [overlong], block[first_end:]
        if end := max(block.rfind(line_feed), block.rfind(line_return)) + 1:
            yield join([*pending, block[:end]])
            pending, size = [], len(block) - end
        pending.append(block[end:])
    if size:
        yield join([*pending, line_feed])


def numbered_lines(blocks: Iterable[bytes]) -> Iterator[tuple[list[bytes], range]]:
    """A line may still have its end."""
    number = 1
    for piece in whole_lines(blocks):
        lines = piece.splitlines() if b"\r" in piece else io.BytesIO(piece).readlines()  # Quicker.
        for start in range(0, len(lines), CHUNK_POSTS):
            part = lines[start : start + CHUNK_POSTS]
            yield part, range(number, number + len(part))
            number += len(part)
