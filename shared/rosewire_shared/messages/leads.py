"""Follows an event's `story` to the event that leads the story now."""

from collections.abc import Callable


def chain_from(event_id: str, named_by: Callable[[str], str | None]) -> tuple[list[str], list[str]]:
    """Gives the events on the way from this one to its lead, and then those at which the way ends.

    `named_by` gives the event that one names, and None if that is unknown. The way ends at one event, unless it loops.
    """
    places = {event_id: 0}
    while (named := named_by(event_id)) and named not in places:
        places[event_id := named] = len(places)
    chain = list(places)
    return chain, chain[places[named] if named else -1 :]
