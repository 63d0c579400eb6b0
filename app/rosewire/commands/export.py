"""`rosewire export`: results as CSV and GeoJSON."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rosewire.commands.reading import ReadOptions, with_read_options


@with_read_options
def export(
    folder: Annotated[Path, typer.Argument(help="What `rosewire detect --out` wrote.", show_default=False)],
    reading: ReadOptions,
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="The run's input, to write its posts beside their events.", show_default=False),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Of the input's other columns, only this. May be repeated."),
    ] = None,
    geojson: Annotated[
        bool,
        typer.Option("--geojson", help="Also write the events and stories that have a place, for a map."),
    ] = False,
    out: Annotated[Path | None, typer.Option(help="Where to write. Unset: in the same folder.")] = None,
    separator: Annotated[
        Literal[",", ";"], typer.Option(help="Excel expects ';' where decimals are written with a comma.")
    ] = ",",
) -> None:
    """Write events, assignments, developments and stories as CSV, with the input's posts and a map if asked."""
    from rosewire.export import to_csv, to_geojson

    print(*to_csv(folder, out, separator, posts=files or (), columns=column or (), reading=reading), sep="\n")
    if geojson:
        print(*to_geojson(folder, out), sep="\n")
