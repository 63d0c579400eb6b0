"""`rosewire export`: results as CSV."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def export(
    folder: Annotated[Path, typer.Argument(help="What `rosewire detect --out` wrote.", show_default=False)],
    out: Annotated[Path | None, typer.Option(help="Where to write. Unset: in the same folder.")] = None,
    separator: Annotated[
        Literal[",", ";"], typer.Option(help="Excel expects ';' where decimals are written with a comma.")
    ] = ",",
) -> None:
    """Write events, assignments, developments and stories as CSV for a spreadsheet."""
    from rosewire.export import to_csv

    print(*to_csv(folder, out, separator), sep="\n")
