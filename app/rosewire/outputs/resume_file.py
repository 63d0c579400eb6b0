"""The file in an output folder from which a run carries on.

It is a zstd stream of blocks: a header, the checkpoint, and then the journal. It holds all that the other files
are made from, so it is right by itself, however a run that was replacing them ended.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple, cast

from pydantic import ValidationError

from rosewire.engine.journal import DAMAGE, Journal, read_blocks, write_block
from rosewire.engine.running import Run
from rosewire.engine.steps import InputEnd, Rows
from rosewire.engine.stored import RUN_SNAPSHOT
from rosewire.errors import UserError
from rosewire.outputs.layout import RESUME_FILE, check_version
from rosewire_shared.runtime.snapshot import SnapshotError
from rosewire_shared.runtime.versions import NewerDataError
from rosewire_shared.settings.detection import DetectionSettings

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Higher levels save little, as much of the file is hashes.
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}


class Header(NamedTuple):
    settings: DetectionSettings
    skipped: int
    repeats: int  # Those that the stages dropped, which `skipped` leaves out.
    problems: list[str]


def write_run(run: Run, repeats: int, folder: Path) -> None:
    header = Header(run.settings, run.skipped, repeats, run.problems)._asdict()
    header["settings"] = run.settings.model_dump_json()
    with (folder / RESUME_FILE).open("wb") as file:
        with zstd.open(file, "wb", options=_OPTIONS) as packed:
            write_block(cast(IO[bytes], packed), RUN_SNAPSHOT.pack(header))
            write_block(cast(IO[bytes], packed), *run.checkpoint)
            run.journal.write(cast(IO[bytes], packed))
        file.flush()
        os.fsync(file.fileno())


def refuse_newer_run(folder: Path) -> None:
    """Raises UserError if a newer release wrote the folder or its resume file. A missing or damaged file passes."""
    check_version(folder)
    try:
        read_header(folder)
    except UserError as error:
        if isinstance(error.__context__, NewerDataError):
            raise


def read_header(folder: Path) -> Header:
    with _opened(folder) as (header, _):
        return header


def read_journal(folder: Path) -> Journal:
    with _opened(folder) as (_, file):
        next(read_blocks(file))
        (journal := Journal()).read(file)
        return journal


def read_run_to_continue(folder: Path, journal: Journal, with_rows: bool) -> Run:
    """Gives a folder's run as it was when its input ended, with the steps until then in this new journal."""
    with _opened(folder) as (header, file):
        checkpoint = next(read_blocks(file))
        journal.read(file, left_out=() if with_rows else (Rows,), until=InputEnd)
        file.read()  # The checksum is at the end.
        return Run(header.settings, journal, [checkpoint], header.skipped, header.problems)


@contextmanager
def _opened(folder: Path) -> Iterator[tuple[Header, IO[bytes]]]:
    check_version(folder)
    path = folder / RESUME_FILE
    try:
        with zstd.open(path) as file:
            header = RUN_SNAPSHOT.unpack(next(read_blocks(cast(IO[bytes], file)), b""))
            header["settings"] = DetectionSettings.model_validate_json(header["settings"])
            yield Header(**header), cast(IO[bytes], file)
    except FileNotFoundError:
        raise UserError(
            f"{folder} has no {RESUME_FILE}, which releases after 0.1.0 write; run `rosewire detect` on all the posts"
        ) from None
    except (zstd.ZstdError, EOFError, SnapshotError, *DAMAGE):
        raise UserError(f"{path} is damaged; run `rosewire detect` on all the posts") from None
    except NewerDataError as error:
        raise UserError(f"{path}: {error}") from None
    except ValidationError as error:
        raise UserError(f"{path}: its settings do not work here: {error.errors()[0]['msg']}") from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
