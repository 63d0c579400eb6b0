"""The options of every command that reads posts.

@with_read_options
def detect(files: Files, reading: ReadOptions, out: Path = ...) -> None:
    with open_and_tell(files, reading) as source: ...
"""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rosewire_shared.records.options import DateOrder, ReadOptions

if TYPE_CHECKING:
    from rosewire.readers import PostSource

__all__ = ["Files", "ReadOptions", "open_and_tell", "with_read_options"]

Files = Annotated[
    list[Path], typer.Argument(help="Files or folders of posts; - is standard input.", show_default=False)
]

_OPTIONS: dict[str, tuple[Any, str | None, str]] = {
    "text_field": (str, "NAME", "The column or key with the text."),
    "time_field": (str, "NAME", "The one with the time; '' to go by the order of the rows."),
    "id_field": (str, "NAME", "The one with the id; '' to number the posts."),
    "author_field": (str, "NAME", "The one with the author."),
    "stream_field": (str, "NAME", "The one that divides posts into independent streams."),
    "timezone": (str, "ZONE", "Of times that name none: Europe/Paris, +08:00. UTC, or Beijing for Weibo."),
    "date_order": (DateOrder, None, "How to read 01/02/2024, where no other date settles it."),
    "encoding": (str, "NAME", "Such as big5, if not UTF-8, UTF-16, GBK or Windows-1252."),
    "sheet": (str, "NAME", "Read only this sheet of a workbook."),
}


def open_and_tell(files: list[Path] | None, reading: ReadOptions) -> "PostSource":
    """Returns a source of posts that says on standard error which columns and zone it took."""
    from rosewire.readers import open_posts

    source = open_posts(files, reading)
    source.tell = lambda line: print(line, file=sys.stderr)
    return source


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces a command's parameter of type ReadOptions with an option for each of its fields."""
    signature = inspect.signature(command, eval_str=True)
    (target,) = (name for name, given in signature.parameters.items() if given.annotation is ReadOptions)
    parameters = [given for name, given in signature.parameters.items() if name != target]
    for name, (kind, metavar, text) in _OPTIONS.items():
        option = typer.Option(help=text, metavar=metavar, rich_help_panel="Reading posts")
        annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        )

    @wraps(command)
    def run(**arguments: Any) -> None:
        reading = ReadOptions(**{name: arguments.pop(name) for name in _OPTIONS})
        command(**arguments, **{target: reading})

    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {given.name: given.annotation for given in parameters}
    return run
