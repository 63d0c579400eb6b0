"""What a released version stored, from the bundled sample. specimens/write.py makes these files."""

import json
import lzma
from pathlib import Path

import msgspec

from streaming import SAMPLE

RELEASES = ["bf78f73"]
SPECIMENS = Path(__file__).parent / "specimens"
POSTS = list(map(json.loads, SAMPLE.read_text("utf-8").splitlines()))


def specimen(release, name):
    path = SPECIMENS / release / f"{name}.msgpack.xz"
    return msgspec.msgpack.decode(lzma.decompress(path.read_bytes()))
