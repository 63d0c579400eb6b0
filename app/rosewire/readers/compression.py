"""Unpacks gzip, bzip2, xz and zstd, which it knows by their first bytes."""

import bz2
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from isal import isal_zlib

from rosewire.readers.limits import BLOCK_BYTES
from rosewire_shared.records.options import UnclearInputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_GZIP_SIGNATURE = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_ZSTD_WINDOW_BITS = 31  # Reddit's dumps are packed with a window of 2 GB, which is the most there is.
_DAMAGED: Any = (isal_zlib.error, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
_OPENERS: dict[bytes, Any] = {
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": partial(
        zstd.open, options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_BITS}
    ),
}


class Unpacked:
    """Yields a stream's unpacked bytes in large blocks or, if the stream is live, as they arrive."""

    def __init__(self, stream: IO[bytes], is_live: bool) -> None:
        self.is_cut_short = False
        self._least = 1 if is_live else BLOCK_BYTES
        self._stream: Any = io.BufferedReader(stream)

    def __iter__(self) -> Iterator[bytes]:
        pieces, size = [], 0
        try:
            for piece in _pieces(self._stream):
                pieces.append(piece)
                size += len(piece)
                if size >= self._least:
                    yield b"".join(pieces)
                    pieces, size = [], 0
        except EOFError:
            self.is_cut_short = True
        except _DAMAGED as error:
            raise UnclearInputError(f"it cannot be unpacked ({error})") from None
        if size:
            yield b"".join(pieces)


def _pieces(stream: Any) -> Iterator[bytes]:
    start = stream.peek(8)
    for signature, opener in _OPENERS.items():
        if re.match(signature, start):
            stream = opener(stream)
    pieces = iter(partial(stream.read1, BLOCK_BYTES), b"")
    return _gunzip(pieces) if start.startswith(_GZIP_SIGNATURE) else pieces


def _gunzip(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Unpacks gzip with ISA-L, but not with its file reader, which drops the last posts of a file cut short."""
    member = None
    for piece in pieces:
        # A file may be several joined, with zeros or a line break between.
        while member or (piece := piece.lstrip(b"\0\r\n")):
            member = member or isal_zlib.decompressobj(_GZIP_WINDOW)
            unpacked = member.decompress(piece, BLOCK_BYTES)
            yield unpacked
            if member.eof:
                piece, member = member.unused_data, None
            elif not (piece := member.unconsumed_tail) and len(unpacked) < BLOCK_BYTES:
                break
    if member:
        raise EOFError
