"""Where the run behind a result is kept: in memory, or in an output folder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosewire.detection.searching import Archive
from rosewire.engine.journal import Journal
from rosewire.engine.labels import labels_from
from rosewire.engine.running import Run
from rosewire.errors import UserError
from rosewire.outputs.folder import OutputFolder, add_messages, copy_results, writing_to
from rosewire.outputs.layout import stamp_of
from rosewire.outputs.resume_file import read_journal
from rosewire_gateway.errors import SetupError
from rosewire_gateway.store.bulk import BulkWriter
from rosewire_gateway.store.schema import DATABASE_NAME
from rosewire_gateway.store.upgrades import copy_upgraded


class Keeper(ABC):
    """Works out what only some programs ask of a result, when they first do."""

    knowledge: Path | None

    @abstractmethod
    def journal(self) -> Journal: ...

    @abstractmethod
    def write_database(self, path: Path) -> None: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @cached_property
    def labels(self) -> list[str | None]:
        return labels_from(self.journal().steps())

    @cached_property
    def archive(self) -> Archive:
        # Open connections outlast the file's name, so not even a killed kernel leaves the posts on the disk.
        with TemporaryDirectory(prefix="rosewire-", ignore_cleanup_errors=True) as scratch:
            path = Path(scratch, DATABASE_NAME)
            with writing_to(path):
                self.write_database(path)
                return Archive(path, self.knowledge)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "archive"}


class InMemory(Keeper):
    def __init__(self, run: Run) -> None:
        self._run, self.knowledge = run, run.settings.knowledge

    def journal(self) -> Journal:
        return self._run.journal

    def write_database(self, path: Path) -> None:
        with BulkWriter(path, self._run.settings) as database:
            add_messages(database, self._run.journal.steps())

    def save(self, folder: Path) -> None:
        with writing_to(folder), OutputFolder(folder, self._run.settings) as output:
            output.add(self._run.journal.steps())
            output.publish(self._run)


class InFolder(Keeper):
    """Reads a folder, for as long as it holds the results that it held when `stamp` was taken."""

    def __init__(self, folder: Path, stamp: object, knowledge: Path | None) -> None:
        self._folder, self._stamp, self.knowledge = folder.resolve(), stamp, knowledge

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        try:
            yield
        finally:
            if stamp_of(self._folder) != self._stamp:
                raise UserError(
                    f"the results in {self._folder} have changed since they were loaded; load them again"
                )

    def journal(self) -> Journal:
        with self.unchanged():
            return read_journal(self._folder)

    def write_database(self, path: Path) -> None:
        with self.unchanged():
            try:
                copy_upgraded(self._folder / DATABASE_NAME, path)
            except SetupError as error:
                raise UserError(f"{self._folder / DATABASE_NAME} cannot be read: {error.__cause__}") from None

    def save(self, folder: Path) -> None:
        with self.unchanged():
            if folder.resolve() == self._folder:
                return
        with writing_to(folder):
            copy_results(self._folder, folder)
