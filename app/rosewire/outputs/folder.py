"""The folder that `rosewire detect` writes."""

import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import msgspec

from rosewire.engine.findings import Findings
from rosewire.engine.running import Run
from rosewire.engine.steps import Step, TakenPosts
from rosewire.errors import UserError
from rosewire.export import exports_in
from rosewire.outputs.drafts import draft_folder
from rosewire.outputs.layout import (
    RESUME_FILE,
    TABLE_FILES,
    VERSION_FILE,
    Table,
    stamp_of,
    write_version,
)
from rosewire.outputs.resume_file import refuse_newer_run, write_run
from rosewire.stopping import handling_stop_signals
from rosewire_gateway.errors import SetupError
from rosewire_gateway.page.report import REPORT_NAME, write_report
from rosewire_gateway.store.bulk import BulkWriter
from rosewire_gateway.store.records import Message
from rosewire_gateway.store.schema import DATABASE_NAME
from rosewire_gateway.store.upgrades import version_of
from rosewire_shared.closable import Closable
from rosewire_shared.runtime.versions import NewerDataError
from rosewire_shared.settings.detection import DetectionSettings

# In the order of their replacement. A run that is killed before the last two has changed nothing that counts for
# `--continue`. The events show that a folder has results, so they must not be there before the resume file.
_FILES = (
    *(VERSION_FILE, DATABASE_NAME, REPORT_NAME, TABLE_FILES["assignments"], TABLE_FILES["developments"]),
    *(RESUME_FILE, TABLE_FILES["events"]),
)


class _Assignment(msgspec.Struct, gc=False):
    id: str
    event: str | None


class OutputFolder(Closable):
    """Writes a run's results. They are drafted in a hidden folder, so a run that does not finish changes nothing."""

    def __init__(self, path: Path, settings: DetectionSettings) -> None:
        _refuse_newer(path)
        self._path = path
        self.removed_exports: list[Path] = []
        with ExitStack() as cleanup:
            self._draft = cleanup.enter_context(draft_folder(path, "draft"))
            self._database = BulkWriter(self._draft / DATABASE_NAME, settings)
            cleanup.callback(self._database.discard)
            self._cleanup = cleanup.pop_all()

    def close(self) -> None:
        self._cleanup.close()

    def add(self, steps: Iterable[Step]) -> None:
        add_messages(self._database, steps)

    def publish(self, run: Run, continued: object = None) -> Findings:
        """Replaces the earlier results. For a run that carries on from them, `continued` is their `stamp_of`."""
        self._database.close()
        write_report(self._draft / DATABASE_NAME, self._draft / REPORT_NAME)
        findings = Findings(run.journal.steps())
        self._write("events", [findings.events])
        self._write("developments", [findings.developments()])
        chunks = findings.assignments(run.journal.steps_of(TakenPosts))
        self._write("assignments", (map(_Assignment, ids, events) for ids, events in chunks))
        write_version(self._draft)
        if run.checkpoint:
            write_run(run, findings.repeats, self._draft)
        if continued is not None and continued != stamp_of(self._path):
            raise UserError(f"another run has written to {self._path} meanwhile; run this one again")
        self.removed_exports = _put_in_place(self._draft, self._path)
        return findings

    def _write(self, table: Table, chunks: Iterable[Iterable[Any]]) -> None:
        encoder = msgspec.json.Encoder()
        with (self._draft / TABLE_FILES[table]).open("wb") as file:
            file.writelines(map(encoder.encode_lines, chunks))


def add_messages(database: BulkWriter, steps: Iterable[Step]) -> None:
    for step in steps:
        if isinstance(step, Message):
            database.add(step)


def copy_results(source: Path, target: Path) -> None:
    _refuse_newer(target)
    with draft_folder(target, "draft") as draft:
        for name in _FILES:
            if (source / name).exists():
                shutil.copyfile(source / name, draft / name)
        _put_in_place(draft, target)


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Words whatever goes wrong in writing results for the user."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"{error.filename2 or error.filename or path}: {error.strerror}") from None
    except (sqlite3.Error, SetupError) as error:
        raise UserError(f"{path}: cannot write the results ({error})") from None


def _put_in_place(draft: Path, folder: Path) -> list[Path]:
    """Replaces a folder's results. It also removes their exports, which may quote posts deleted since."""
    _refuse_newer(folder)  # A newer release may have written there during the run.
    exports = exports_in(folder) if (folder / TABLE_FILES["events"]).exists() else []
    # The files belong together, so it is now too late to interrupt. Signals reach only the main thread.
    is_main = threading.current_thread() is threading.main_thread()
    with handling_stop_signals(lambda: None) if is_main else nullcontext():
        for export in exports:
            export.unlink(missing_ok=True)
        for name in _FILES:
            if (draft / name).exists():
                (draft / name).replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)
    return exports


def _refuse_newer(folder: Path) -> None:
    """Raises UserError if a newer release wrote the folder or a file in it. A missing or damaged file passes."""
    refuse_newer_run(folder)
    try:
        version_of(folder / DATABASE_NAME)
    except SetupError as error:
        if isinstance(error.__cause__, NewerDataError):
            raise UserError(str(error)) from None
