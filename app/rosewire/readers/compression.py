"""A file's bytes, unpacked if need be."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from rosewire.readers.limits import BLOCK_BYTES
from rosewire_shared.records.options import UnclearInputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_OPENERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": zstd.open,
}


class Unpacked:
    """Gives large blocks, or from a live stream whatever has arrived."""

    def __init__(self, stream: IO[bytes], is_live: bool) -> None:
        self.is_cut_short = False
        self._least = 1 if is_live else BLOCK_BYTES
        self._stream: Any = io.BufferedReader(stream)
        start = self._stream.peek(8)
        for signature, opener in _OPENERS.items():
            if re.match(signature, start):
                self._stream = opener(self._stream)

    def __iter__(self) -> Iterator[bytes]:
        pieces, size = [], 0
        while piece := self._read():
            pieces.append(piece)
            size += len(piece)
            if size >= self._least:
                yield b"".join(pieces)
                pieces, size = [], 0
        if pieces:
            yield b"".join(pieces)

    def _read(self) -> bytes:
        try:
            return bytes(self._stream.read1(BLOCK_BYTES))
        except EOFError:
            self.is_cut_short = True
            return b""
        except (zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile) as error:
            raise UnclearInputError(f"it cannot be unpacked ({error})") from None
