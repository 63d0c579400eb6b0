"""Carrying on from the results in a folder, for `rosewire detect --continue`."""

import json
from pathlib import Path

from rosewire.engine.earlier_posts import EarlierPosts
from rosewire.engine.journal import Journal
from rosewire.engine.running import Run
from rosewire.errors import UserError
from rosewire.outputs.layout import RESUME_FILE, TABLE_FILES, stamp_of
from rosewire.outputs.resume_file import read_run_to_continue
from rosewire.results import counted
from rosewire_shared.settings.detection import DetectionSettings

# These settings shape nothing that is stored, so each run may have its own.
_FREE_SETTINGS = {"idle", "muted_authors", "muted_phrases"}
# So few posts are stragglers. More, if they are most of the input, are a file given out of turn.
_MOST_STRAGGLERS = 100


class Continuation:
    """Holds the run in a folder as it was when its input ended, or a new run if the folder has no results yet."""

    def __init__(self, folder: Path, asked: DetectionSettings, journal: Journal) -> None:
        self._folder = folder
        self.stamp = stamp_of(folder)
        if (folder / RESUME_FILE).exists() or (folder / TABLE_FILES["events"]).exists():
            # Labels are those of the latest input, so that a growing file's rows are not stored over and over.
            self.run = read_run_to_continue(folder, journal, with_rows=False)
            self.run.settings = self._settings(self.run.settings, asked)
        else:
            self.run = Run(asked, journal)

    def _settings(self, stored: DetectionSettings, asked: DetectionSettings) -> DetectionSettings:
        for name in sorted(asked.model_fields_set - _FREE_SETTINGS):
            if getattr(asked, name) != getattr(stored, name):
                value = json.dumps(stored.model_dump(mode="json")[name], ensure_ascii=False)
                raise UserError(
                    f"the results in {self._folder} were made with {name} = {value[:80]}, which --continue cannot "
                    "change; leave it out, or run on all the posts without --continue"
                )
        return stored.model_copy(update={name: getattr(asked, name) for name in asked.model_fields_set})

    def notes(self, earlier: EarlierPosts | None, is_live: bool) -> list[str]:
        """Says what the new input came to. Raises UserError if it belongs before the earlier run's end."""
        if earlier is None:
            return [f"There were no results in {self._folder} to continue, so these are the first."]
        if earlier.late > max(_MOST_STRAGGLERS, earlier.new / 2) and not is_live:
            raise UserError(
                f"{earlier.late:,} of the {earlier.new:,} new posts are older than the last tick in {self._folder}, "
                "which is unchanged; --continue only goes forward, so run on all the posts without it"
            )
        notes = [f"These totals include the earlier runs. This one added {counted(earlier.new, 'post')}."]
        if earlier.late:
            notes.append(
                f"  {counted(earlier.late, 'post')} came too late for a tick, and joined the open one"
            )
        return notes
