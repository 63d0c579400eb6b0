"""Blocks of UTF-8 as numbered lines."""

import re
from collections.abc import Iterable, Iterator

from rosewire.readers.limits import CHUNK_POSTS, MAX_LINE_BYTES

# Stands for a line over the limit. UTF-8 never has this byte.
OVERLONG = b"\xff" * 8
# Bytes that were not UTF-8, after decoding with "surrogateescape".
DAMAGE = re.compile("[\udc80-\udcff]")


def whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut only at line ends, and with every line end as \\n."""
    pending: list[bytes] = []
    size, after_return = 0, False
    for block in blocks:
        if after_return:
            block = block.removeprefix(b"\n")
        after_return = block.endswith(b"\r")
        if b"\r" in block:
            # Several times quicker than replacing.
            block = b"\n".join(block.splitlines() + [b""] * block.endswith((b"\r", b"\n")))
        first_end = block.find(b"\n")
        size += first_end if first_end >= 0 else len(block)
        if size > MAX_LINE_BYTES:
            pending, block = [OVERLONG], block[first_end:] if first_end >= 0 else b""
        if end := block.rfind(b"\n") + 1:
            yield b"".join([*pending, memoryview(block)[:end]])
            pending, size = [], len(block) - end
        pending.append(block[end:])
    if any(pending):
        yield b"".join([*pending, b"\n"])


def numbered_lines(blocks: Iterable[bytes]) -> Iterator[tuple[list[bytes], range]]:
    number = 1
    for block in whole_lines(blocks):
        lines = block.split(b"\n")[:-1]
        for start in range(0, len(lines), CHUNK_POSTS):
            part = lines[start : start + CHUNK_POSTS]
            yield part, range(number, number + len(part))
            number += len(part)
