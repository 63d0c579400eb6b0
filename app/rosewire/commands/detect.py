"""`rosewire detect`: every stage, in one process, on files."""

import sqlite3
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rosewire.categories import chosen_categories
from rosewire.commands.options import Categories, Config, ProfileName, settings_from
from rosewire.commands.reading import Files, ReadOptions, open_and_tell, with_read_options
from rosewire.errors import UserError
from rosewire.process import tune_memory, use_one_thread
from rosewire.stopping import WindingDown, abort, handling_stop_signals

if TYPE_CHECKING:
    from rosewire_shared.settings.detection import DetectionSettings


@with_read_options
def detect(
    files: Files,
    reading: ReadOptions,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")] = Path("out"),
    tick: Annotated[
        str | None,
        typer.Option(
            metavar="LENGTH", help="How often results go out, such as 5m. By default, from the file's rate."
        ),
    ] = None,
    detail: Annotated[
        Literal["coarse", "normal", "fine"] | None,
        typer.Option(help="Fewer and larger events, or more and smaller ones. By default, normal."),
    ] = None,
    dictionary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Terms to keep whole, one a line.")
    ] = None,
    stop_words: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Words to ignore, one a line.")
    ] = None,
    top: Annotated[int, typer.Option(min=0, help="How many stories to print.")] = 20,
    category: Categories = None,
    profile: ProfileName = None,
    config: Config = None,
) -> None:
    """Find the stories and events in posts, and the developments in each."""
    if out.is_file():
        raise UserError(f"{out} is a file; --out names a folder for the results")
    categories = chosen_categories(category)
    use_one_thread()
    tune_memory()
    # A file can be read again, so a run on files gives up at once. What came through a pipe cannot.
    winding_down = WindingDown("Writing the results so far; Ctrl-C again gives them up.")
    with handling_stop_signals(winding_down if Path("-") in files else abort):
        from rosewire.outputs.layout import check_version
        from rosewire_gateway.errors import SetupError

        check_version(out)  # Before the files, which can take minutes to read.
        settings = _settings(config, profile, tick, detail, dictionary, stop_words)
        try:
            _detect(files, reading, settings, out, top, categories, winding_down.asked)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise UserError(f"{error.filename2 or error.filename or out}: {error.strerror}") from None
        except (sqlite3.Error, SetupError) as error:
            raise UserError(f"{out}: cannot write the results ({error})") from None


def _settings(
    config: Path | None,
    profile: str | None,
    tick: str | None,
    detail: str | None,
    dictionary: Path | None,
    stop_words: Path | None,
) -> "DetectionSettings":
    from rosewire.word_lists import read_word_list

    options = {
        "profile": profile,
        "tick": tick,
        "detail": detail,
        "dictionary": dictionary and read_word_list(dictionary),
        "stop_words": stop_words and read_word_list(stop_words),
    }
    return settings_from(config, detection=options).detection


def _detect(
    files: list[Path],
    reading: ReadOptions,
    settings: "DetectionSettings",
    out: Path,
    top: int,
    categories: tuple[str, ...],
    stop: threading.Event,
) -> None:
    from rosewire.engine.second_core import SecondCore, has_second_core
    from rosewire.outputs.terminal import progress_bar, show_findings, show_news

    source = open_and_tell(files, reading)
    with ExitStack() as stack:
        # Live input cannot be read ahead.
        second_core = stack.enter_context(SecondCore()) if has_second_core() and not source.is_live else None
        progress = stack.enter_context(progress_bar())
        task = progress.add_task("Reading", total=None, events=0)
        stack.enter_context(source)
        progress.update(task, description="Starting (the first run compiles, for a minute)")
        # These take seconds, which a file that cannot be read should not wait for.
        from rosewire.engine.findings import Findings
        from rosewire.engine.profiles import profile_for
        from rosewire.engine.running import run_source
        from rosewire.engine.tick_choice import with_tick_for
        from rosewire.outputs.folder import OutputFolder
        from rosewire_gateway.page.report import REPORT_NAME
        from rosewire_shared.durations import format_duration
        from rosewire_shared.messages.feed import Feed

        settings, findings = with_tick_for(source, settings), Findings()
        folder = stack.enter_context(OutputFolder(out, settings))
        try:
            for step in run_source(source, profile_for(settings), findings, second_core, stop):
                folder.add(step)
                if source.is_live:
                    show_news(progress.console, step, categories)
                if isinstance(step, Feed):
                    progress.update(task, advance=len(step), events=len(findings))
                    if len(findings):
                        progress.update(task, description="Detecting", total=source.total)
        except UserError as error:
            if not (source.is_live and len(findings)):
                raise
            folder.publish(findings)
            raise UserError(f"{error}. The results up to there are in {out}") from None
        if stop.is_set() and not findings.in_events + findings.chatter:
            raise UserError(f"stopped before any post came, so nothing in {out} has changed")
        progress.update(task, description="Writing")
        folder.publish(findings)
    ticks = f", at a tick of {format_duration(settings.tick)}" if source.timed_total else ""
    closing = f"Results are in {out}{ticks}. To read them, open {out / REPORT_NAME}"
    if folder.removed_exports:
        closing = (
            f"The earlier run's CSV files are removed; `rosewire export {out}` writes new ones.\n{closing}"
        )
    show_findings(findings, source, top, categories, closing)
