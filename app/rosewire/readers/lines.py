"""Blocks of UTF-8 as numbered lines."""

import re
from collections.abc import Iterable, Iterator

from rosewire.readers.limits import CHUNK_POSTS, MAX_LINE_BYTES

# Stands for a line over the limit. UTF-8 never has this byte.
OVERLONG = b"\xff" * 8
# Bytes that were not UTF-8, after decoding with "surrogateescape".
DAMAGE = re.compile("[\udc80-\udcff]")


def whole_lines(blocks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """The lines that each block completes, without their ends."""
    pending: list[bytes] = []
    size, after_return = 0, False
    for block in blocks:
        if after_return:
            block = block.removeprefix(b"\n")
        after_return = block.endswith(b"\r")
        if b"\r" in block:  # noqa: SIM108
            lines = block.splitlines() + [b""] * block.endswith((b"\r", b"\n"))
        else:
            lines = block.split(b"\n")  # Quicker.
        size += len(lines[0])
        pending.append(lines[0])
        if size > MAX_LINE_BYTES:
            pending = [OVERLONG]
        if len(lines) > 1:
            lines[0], pending, size = b"".join(pending), [lines[-1]], len(lines[-1])
            yield lines[:-1]
    if size:
        yield [b"".join(pending)]


def numbered_lines(blocks: Iterable[bytes]) -> Iterator[tuple[list[bytes], range]]:
    number = 1
    for lines in whole_lines(blocks):
        for start in range(0, len(lines), CHUNK_POSTS):
            part = lines[start : start + CHUNK_POSTS]
            yield part, range(number, number + len(part))
            number += len(part)
