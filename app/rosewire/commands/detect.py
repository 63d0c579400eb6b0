"""`rosewire detect`: every stage, in one process, on files."""

import tempfile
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
    continues: Annotated[
        bool,
        typer.Option("--continue", help="Add these posts to the results in that folder, with its settings."),
    ] = False,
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

        check_version(out)  # Before the files, which can take minutes to read.
        settings = _settings(config, profile, tick, detail, dictionary, stop_words)
        _detect(files, reading, settings, out, continues, top, categories, winding_down.asked)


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
    continues: bool,
    top: int,
    categories: tuple[str, ...],
    stop: threading.Event,
) -> None:
    from rosewire.engine.second_core import SecondCore, is_worth_second_core

    source = open_and_tell(files, reading)
    with ExitStack() as stack:
        # Live input cannot be read ahead.
        is_shared = not source.is_live and is_worth_second_core(files)
        second_core = stack.enter_context(SecondCore()) if is_shared else None
        from rosewire.engine.journal import Journal
        from rosewire.engine.profiles import profile_for
        from rosewire.engine.running import Run, Runner
        from rosewire.engine.tick_choice import with_tick_for
        from rosewire.outputs.continuing import Continuation
        from rosewire.outputs.folder import OutputFolder, writing_to
        from rosewire.outputs.layout import TABLE_FILES
        from rosewire.outputs.progress import STARTING, Progress
        from rosewire.outputs.terminal import show_findings, show_news

        stack.enter_context(writing_to(out))
        progress = stack.enter_context(Progress())
        journal = Journal(spill=stack.enter_context(tempfile.TemporaryFile()))
        continuation = Continuation(out, settings, journal) if continues else None
        runner = Runner(source, run := continuation.run if continuation else Run(settings, journal))
        runner.prepare()
        stack.enter_context(source)
        progress.say(STARTING)
        run.settings = with_tick_for(source, run.settings)
        stamp = continuation.stamp if continuation else None
        folder = stack.enter_context(OutputFolder(out, run.settings))
        folder.add(journal.steps())
        try:
            steps = runner.steps(profile_for(run.settings), second_core, stop)
            for step in progress.following(steps, source.total):
                folder.add([step])
                if source.is_live:
                    show_news(progress.console, step, categories)
        except UserError as error:
            if not (source.is_live and progress.events):
                raise
            folder.publish(run, stamp)
            raise UserError(f"{error}. The results up to there are in {out}") from None
        if not (journal.posts or runner.earlier):
            if stop.is_set():
                raise UserError(f"stopped before any post came, so nothing in {out} has changed")
            if (out / TABLE_FILES["events"]).exists():
                raise UserError(f"the input has no posts, so the earlier results in {out} are kept")
        notes = continuation.notes(runner.earlier, source.is_live) if continuation else []
        progress.say("Writing")
        findings = folder.publish(run, stamp)
    if folder.removed_exports:
        notes.append(f"The earlier run's exports are removed; `rosewire export {out}` writes new ones.")
    closing = _where_to_look(out, run.settings if source.timed_total else None)
    show_findings(findings, run, top, categories, "\n".join([*notes, closing]))


def _where_to_look(out: Path, timed: "DetectionSettings | None") -> str:
    from rosewire_gateway.page.report import REPORT_NAME
    from rosewire_shared.durations import format_duration

    ticks = f", at a tick of {format_duration(timed.tick)}" if timed else ""
    return f"Results are in {out}{ticks}. To read them, open {out / REPORT_NAME}"
