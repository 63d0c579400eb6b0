"""Reading what `rosewire detect` wrote, and feeding its standard input."""

import io
import json
import sys

from rosewire.outputs.layout import RESUME_FILE
from rosewire.outputs.resume_file import zstd

RESULTS = ["events.jsonl", "assignments.jsonl", "developments.jsonl"]


def records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def contents(folder):
    """Each file's bytes. The resume file is unpacked, so that a search for a text can find it there."""
    files = {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}
    return files | ({RESUME_FILE: zstd.decompress(files[RESUME_FILE])} if RESUME_FILE in files else {})


def pipe_in(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
