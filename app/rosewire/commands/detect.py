"""`rosewire detect`: every stage, in one process, on files."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rosewire.commands.kafka_options import Config, use_one_thread
from rosewire.commands.reading import Files, ReadOptions, with_read_options
from rosewire.errors import UserError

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
    dictionary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Terms to keep whole, one a line.")
    ] = None,
    stop_words: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Words to ignore, one a line.")
    ] = None,
    top: Annotated[int, typer.Option(min=0, help="How many events to print.")] = 20,
    config: Config = None,
) -> None:
    """Find the events in posts, and the developments in each."""
    use_one_thread()
    settings = _settings(config, tick, dictionary, stop_words)
    # Being told to stop should tidy up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _detect(files, reading, settings, out, top)
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise UserError(f"{error.filename or out}: {error.strerror}") from None


def _settings(
    config: Path | None, tick: str | None, dictionary: Path | None, stop_words: Path | None
) -> "DetectionSettings":
    from rosewire.word_lists import read_word_list
    from rosewire_shared.settings.root import SettingsError, load_settings

    options = {
        "tick": tick,
        "dictionary": dictionary and read_word_list(dictionary),
        "stop_words": stop_words and read_word_list(stop_words),
    }
    try:
        return load_settings(config, {"detection": options}).detection
    except SettingsError as error:
        raise UserError(str(error)) from None


def _detect(
    files: list[Path], reading: ReadOptions, settings: "DetectionSettings", out: Path, top: int
) -> None:
    from rosewire.readers import open_posts
    from rosewire.terminal import progress_bar, show_findings

    source = open_posts(files, reading)
    with progress_bar() as progress:
        task = progress.add_task("Reading", total=None, events=0)
        with source:
            progress.update(task, description="Starting (the first run compiles, for a minute)")
            from rosewire.findings import Findings
            from rosewire.output import OutputFolder
            from rosewire.running import run_source
            from rosewire.tick_choice import with_tick_for
            from rosewire_gateway.page.report import REPORT_NAME
            from rosewire_shared.durations import format_duration
            from rosewire_shared.feed import Feed

            settings, findings = with_tick_for(source, settings), Findings()
            with OutputFolder(out, settings) as folder:
                for step in run_source(source, settings, findings):
                    folder.add(step)
                    if isinstance(step, Feed) and len(findings):
                        progress.update(
                            task, description="Detecting", total=source.total, events=len(findings)
                        )
                    if isinstance(step, Feed):
                        progress.advance(task, len(step))
                progress.update(task, description="Writing")
                folder.publish(findings)
    ticks = f", at a tick of {format_duration(settings.tick)}" if source.timed_total else ""
    show_findings(
        findings, source, top, f"Results are in {out}{ticks}. To read them, open {out / REPORT_NAME}"
    )
