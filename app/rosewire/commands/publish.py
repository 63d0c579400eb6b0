"""`rosewire publish`: posts into Kafka, from files, standard input or Bluesky."""

import sys
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rosewire.commands.kafka_options import Brokers, kafka_settings
from rosewire.commands.options import Config
from rosewire.commands.reading import ReadOptions, open_and_tell, with_read_options
from rosewire.errors import UserError

if TYPE_CHECKING:
    from rosewire.client.publishing import Publisher
    from rosewire.publishing.receipts import Receipts
    from rosewire.readers import PostSource
    from rosewire_shared.messages.feed import Feed

_BLUESKY = "Following Bluesky"


@with_read_options
def publish(
    reading: ReadOptions,
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Files or folders of posts; - is standard input.", show_default=False),
    ] = None,
    rate: Annotated[
        float | None, typer.Option(min=0.01, metavar="N", help="Posts per second. Unset: at full speed.")
    ] = None,
    stream: Annotated[
        str,
        typer.Option(metavar="NAME", help="For posts that name none. Give each replay of old posts its own."),
    ] = "",
    allow_late: Annotated[
        bool, typer.Option("--allow-late", help="Even if the stream has already seen much later posts.")
    ] = False,
    bluesky: Annotated[
        bool, typer.Option("--bluesky", help="Every new public post, until Ctrl-C.", rich_help_panel=_BLUESKY)
    ] = False,
    language: Annotated[
        list[str] | None,
        typer.Option(metavar="TAG", help="Only these languages, such as en,ja.", rich_help_panel=_BLUESKY),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option(help="Another Jetstream server than Bluesky's own.", rich_help_panel=_BLUESKY),
    ] = None,
    kafka: Brokers = None,
    config: Config = None,
) -> None:
    """Publish posts to Kafka, in the order of their times."""
    if bluesky == bool(files):
        raise UserError("give either files, or - for standard input, or --bluesky")
    if (language or url) and not bluesky:
        raise UserError("--language and --url go with --bluesky")
    if bluesky and rate:
        raise UserError("--rate is for files; Bluesky comes at its own")

    from rosewire.client.publishing import Publisher
    from rosewire.publishing.lateness import first_time_given, unless_late
    from rosewire.publishing.receipts import Receipts
    from rosewire.publishing.replay import at_rate, dated_in_order, dated_like_neighbours, name_by_content
    from rosewire.readers.bluesky import follow

    with kafka_settings(config, kafka) as settings, ExitStack() as opened:
        publisher = opened.enter_context(Publisher(settings.kafka, stream=stream))
        source = None
        if bluesky:
            feeds = opened.enter_context(closing(follow(url, language or ())))  # type: ignore[type-var]
        else:
            source = open_and_tell(files, reading)
            source.name_posts = name_by_content
            source.aliases = None  # The tokenizer resolves them, for the notices of later runs too.
            opened.enter_context(source)
            feeds = dated_like_neighbours(source.feeds(), source.time_sample_ms)
            if not allow_late:
                feeds = unless_late(feeds, source.time_sample_ms, stream, settings.kafka)
            if rate:
                feeds = at_rate(feeds, rate)
            if source.total and not source.timed_total:
                earlier_ms = (
                    first_time_given(source.feeds(), stream, settings.kafka, rate) if allow_late else None
                )
                feeds = dated_in_order(feeds, source.total, rate, earlier_ms)
        _send(feeds, publisher, opened.enter_context(Receipts(settings.kafka)), source)


def _send(
    feeds: Iterable["Feed"], publisher: "Publisher", receipts: "Receipts", source: "PostSource | None"
) -> None:
    notices, has_warned = 0, False
    try:
        for feed in feeds:
            receipts.follow(publisher.publish_feed(feed))
            notices += len(feed.deletions)
            if receipts.refused and not has_warned:
                print(f"Posts are being refused: {receipts.reason}.", file=sys.stderr)
                has_warned = True
        receipts.wait()
    finally:
        summary = f"Published {max(publisher.published - receipts.refused, 0):,} posts"
        summary += f" and {notices:,} delete notices" if notices else ""
        summary += f"; skipped {source.skipped:,}" if source and source.skipped else ""
        print(*(source.problems if source else ()), f"{summary}.", sep="\n", file=sys.stderr)
        if not receipts.are_complete:
            print(
                "The tokenizer has yet to read some; `rosewire status` will show any that it refuses.",
                file=sys.stderr,
            )
        if receipts.refused:
            raise UserError(
                f"{receipts.refused:,} posts were refused, and are dead letters: {receipts.reason}"
            )
