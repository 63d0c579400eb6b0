"""Finds the files that a path stands for: itself, or those in a folder or an archive."""

import re
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, cast

from rosewire.errors import UserError
from rosewire.outputs.layout import TABLE_FILES, VERSION_FILE

STANDARD_INPUT = Path("-")
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$")
_SUFFIXES = ".csv .tsv .tab .txt .json .jsonl .ndjson .parquet .xlsx .xlsm .xlsb .xls .ods .rss .atom"
_TWITTER_ARCHIVE = re.compile(r"tweets?(-part\d+)?\.js")
_NOT_POSTS = re.compile(r"(?i)[.]|~\$|__MACOSX$|(readme|licen[cs]e)\b")
# An output folder of version 1 may lack the version file.
_SIGNS_OF_RESULTS = (VERSION_FILE, TABLE_FILES["assignments"])


class FoundFile(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]]
    is_repeatable: bool = True


def suffix_of(name: str) -> str:
    """Returns the name's suffix in lower case, ignoring one for compression: ".csv" for "a.CSV.gz"."""
    return PurePosixPath(_COMPRESSED.sub("", name.lower())).suffix


def find_files(path: Path) -> Iterator[FoundFile]:
    """Yields the files of posts at a path. Read each before asking for the next, which may close its archive."""
    if path == STANDARD_INPUT:
        # Not the buffer, whose lock Python needs in order to exit while a thread still waits for input.
        stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        yield FoundFile("standard input", lambda: stream, is_repeatable=False)
    elif path.is_dir():
        names = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
        for name in _with_posts(path, names):
            yield from find_files(path / name)
    else:
        try:
            yield from _files_in(path)
        except (OSError, EOFError, zipfile.BadZipFile, tarfile.TarError) as error:
            raise UserError(f"{path}: the archive cannot be read ({error})") from None


def _files_in(path: Path) -> Iterator[FoundFile]:
    if suffix_of(path.name) == ".zip":
        with zipfile.ZipFile(path) as zipped:
            if any(member.flag_bits & 1 for member in zipped.infolist()):
                raise UserError(f"{path} needs a password; unpack it first")
            for name in _with_posts(path, sorted(zipped.namelist())):
                yield FoundFile(f"{path}/{name}", partial(zipped.open, name))
    elif suffix_of(path.name) in (".tar", ".tgz"):
        with tarfile.open(path) as packed:
            members = {member.name: member for member in packed if member.isfile()}
            for name in _with_posts(path, list(members)):
                opener = partial(packed.extractfile, members[name])
                yield FoundFile(f"{path}/{name}", cast(Callable[[], IO[bytes]], opener))
    else:
        yield FoundFile(str(path), lambda: path.open("rb", buffering=0), path.is_file())


def _with_posts(container: Path, names: list[str]) -> list[str]:
    paths = {name: PurePosixPath(name) for name in names}
    # Twitter's archive also has private messages, which must stay out.
    if tweets := [name for name, path in paths.items() if _TWITTER_ARCHIVE.fullmatch(path.name)]:
        archives = {
            paths[name].parent.parent if paths[name].parent.name == "data" else None for name in tweets
        }
        paths = {name: path for name, path in paths.items() if archives.isdisjoint(path.parents)}
    results = {path.parent for path in paths.values() if path.name in _SIGNS_OF_RESULTS}
    suffixes = {
        name: suffix_of(name)
        for name, path in paths.items()
        if not any(map(_NOT_POSTS.match, path.parts)) and results.isdisjoint(path.parents)
    }
    wanted = [*_SUFFIXES.split(), *([".zip"] if container.is_dir() else [])]
    # Reddit's dumps have no suffix but that of their compression.
    chosen = tweets + [
        name
        for name, suffix in suffixes.items()
        if suffix in wanted or (not suffix and _COMPRESSED.search(name))
    ]
    # Beside other files of posts, XML is more often a manifest than a feed.
    chosen = chosen or [name for name, suffix in suffixes.items() if suffix == ".xml"]
    if not chosen:
        raise UserError(f"{container} has no files of posts; their names must end in one of {_SUFFIXES}")
    return chosen
