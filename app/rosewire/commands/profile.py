"""The option that chooses between the default and the papers as printed."""

from typing import Annotated, Literal

import typer

Profile = Annotated[
    Literal["default", "paper"] | None,
    typer.Option(help="With paper, the methods run as they were published. Slower, and less accurate."),
]
