"""`rosewire watch`: events and developments, as they happen."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from rosewire.commands.kafka_options import Brokers, kafka_settings
from rosewire.commands.options import Categories, Config
from rosewire.outputs.lines import UNSAFE, text_line
from rosewire_shared.messages.categories import with_named_category
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts

if TYPE_CHECKING:
    from rosewire.client.subscribing import Change


def watch(
    from_start: Annotated[
        bool, typer.Option("--from-start", help="Begin with all that Kafka still has.")
    ] = False,
    stream: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this stream. May be repeated.")
    ] = None,
    category: Categories = None,
    updates: Annotated[
        bool, typer.Option("--updates", help="Also each time an event grows or ends.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Whole messages, a JSON object a line.")] = False,
    until_quiet: Annotated[
        float | None, typer.Option(min=1, metavar="SECONDS", help="Exit once nothing has come for this long.")
    ] = None,
    kafka: Brokers = None,
    config: Config = None,
) -> None:
    """Print new events, merges and developments as they happen."""
    from rosewire.client.subscribing import Subscriber

    with (
        kafka_settings(config, kafka) as settings,
        Subscriber(
            settings.kafka, from_start=from_start, streams=stream or (), categories=category or ()
        ) as subscriber,
    ):
        changes = subscriber.changes(until_quiet or math.inf)
        for change in changes if updates else _without_updates(changes, keep_first=bool(category)):
            assert not isinstance(change, EventPosts)
            print(_json_line(change) if as_json else text_line(change), flush=True)


def _without_updates(changes: Iterable["Change"], keep_first: bool) -> Iterator["Change"]:
    """Leaves out the versions in which an event grows or ends.

    `keep_first` keeps an update that is the first seen of its event, which may just have entered a wanted category.
    """
    shown: set[str] = set()  # The live events that have been printed.
    for change in changes:
        if not isinstance(change, Event):
            yield change
            continue
        is_first = keep_first and change.id not in shown
        if change.status in (Event.NEW, Event.MERGED) or (is_first and change.status == Event.UPDATED):
            yield change
        if change.status in (Event.MERGED, Event.ENDED):
            shown.discard(change.id)
        elif is_first:
            shown.add(change.id)


def _json_line(change: Event | Development) -> str:
    whole = json.dumps({type(change).__name__.lower(): with_named_category(change)}, ensure_ascii=False)
    return UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", whole)
