"""`rosewire publish`: posts into Kafka, from files, standard input or a live source."""

import sys
from collections.abc import Iterable
from contextlib import ExitStack, closing
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rosewire.commands.kafka_options import Brokers, kafka_settings
from rosewire.commands.options import Config
from rosewire.commands.reading import ReadOptions, open_and_tell, with_read_options
from rosewire.errors import UserError
from rosewire.process import tune_memory
from rosewire_shared.durations import format_duration, parse_duration

if TYPE_CHECKING:
    from rosewire.client.publishing import Publisher
    from rosewire.publishing.receipts import Receipts
    from rosewire.readers import PostSource
    from rosewire_shared.messages.feed import Feed

_LIVE = "Following a live source, until Ctrl-C"
# News items come minutes after their dates, and days of them at the start. Among other posts they would be late.
_RSS_STREAM = "rss"
_USUAL_POLLING, _QUICKEST_POLLING = timedelta(minutes=5), timedelta(minutes=1)


def _live(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=_LIVE)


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
        bool, typer.Option("--bluesky", help="Every new public post on Bluesky.", rich_help_panel=_LIVE)
    ] = False,
    url: Annotated[str | None, _live("URL", "Another Jetstream server than Bluesky's own.")] = None,
    mastodon: Annotated[str | None, _live("SERVER", "Every new public post that this server sees.")] = None,
    token_file: Annotated[
        Path | None, _live("FILE", "Holds Mastodon's access token. Unset: ROSEWIRE_MASTODON_TOKEN does.")
    ] = None,
    language: Annotated[
        list[str] | None, _live("TAG", "Only these languages of Bluesky or Mastodon, such as en,ja.")
    ] = None,
    rss: Annotated[
        list[str] | None,
        _live("URL|FILE", "An RSS or Atom feed, or a list of them as lines or OPML. May be repeated."),
    ] = None,
    every: Annotated[str | None, _live("LENGTH", "How often each feed is asked. Unset: 5m.")] = None,
    oldest: Annotated[
        str | None, _live("LENGTH", "The greatest age of a feed's item. Unset: the horizon, 3d.")
    ] = None,
    kafka: Brokers = None,
    config: Config = None,
) -> None:
    """Publish posts to Kafka, in the order of their times."""
    if sum(map(bool, (files, bluesky, mastodon, rss))) != 1:
        raise UserError(
            "give either files, or - for standard input, or one of --bluesky, --mastodon and --rss"
        )
    for is_misplaced, advice in (
        (url and not bluesky, "--url goes with --bluesky"),
        (token_file and not mastodon, "--token-file goes with --mastodon"),
        (language and not (bluesky or mastodon), "--language goes with --bluesky or --mastodon"),
        ((every or oldest) and not rss, "--every and --oldest go with --rss"),
        (rate and not files, "--rate is for files; a live source comes at its own"),
    ):
        if is_misplaced:
            raise UserError(advice)

    from rosewire.client.publishing import Publisher
    from rosewire.publishing.lateness import first_time_given, unless_late
    from rosewire.publishing.receipts import Receipts
    from rosewire.publishing.replay import at_rate, dated_in_order, dated_like_neighbours, name_by_content

    tune_memory()
    with kafka_settings(config, kafka) as settings, ExitStack() as opened:
        horizon, source = settings.detection.horizon, None
        if bluesky:
            from rosewire.following.bluesky import follow_bluesky

            live = follow_bluesky(url, language or ())
        elif mastodon:
            from rosewire.following.mastodon import follow_mastodon, read_token

            live = follow_mastodon(mastodon, read_token(token_file), horizon, language or ())
        elif rss:
            from rosewire.following.feed_lists import feed_addresses
            from rosewire.following.rss import follow_rss

            pause, age = _length("--every", every, _USUAL_POLLING), _length("--oldest", oldest, horizon)
            if pause < _QUICKEST_POLLING:
                raise UserError(
                    f"--every is at least {format_duration(_QUICKEST_POLLING)}, to spare the servers"
                )
            live, stream = follow_rss(feed_addresses(rss), pause, age, reading), stream or _RSS_STREAM
        publisher = opened.enter_context(Publisher(settings.kafka, stream=stream))
        if not files:
            feeds: Iterable[Feed] = opened.enter_context(closing(live))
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


def _length(option: str, given: str | None, usual: timedelta) -> timedelta:
    try:
        return parse_duration(given) if given else usual
    except (ValueError, OverflowError) as error:
        raise UserError(f"{option}: {error}") from None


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
