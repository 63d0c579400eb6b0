"""`rosewire brief`: stories as Markdown."""

from pathlib import Path
from typing import Annotated

import typer

from rosewire.commands.options import Categories, Config, settings_from
from rosewire_shared.briefs.request import POINTS_ALONE, POINTS_AMONG_OTHERS, TOP_STORIES


def brief(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The output of `rosewire detect`.")],
    event: Annotated[
        str | None, typer.Argument(help="The id of any event of a story. Unset: the top stories.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help=f"How many stories: {TOP_STORIES} unless set.")
    ] = None,
    category: Categories = None,
    place: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Only stories in this country, region or town, such as JP or Texas."
        ),
    ] = None,
    points: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help=f"The most points in a timeline: {POINTS_ALONE} for an event, or else {POINTS_AMONG_OTHERS}.",
        ),
    ] = None,
    config: Config = None,
) -> None:
    """Print a briefing in Markdown: headline, figures, first report and timeline."""
    from rosewire import briefing

    knowledge = settings_from(config).detection.knowledge if place or config else None
    markdown = briefing.brief(
        folder, event, top=top, categories=category, place=place, points=points, knowledge=knowledge
    )
    typer.echo(markdown.encode(), nl=False)  # In UTF-8, whatever the locale.
