"""`rosewire status`: lag and health."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from rosewire.commands.kafka_options import Brokers, Config, kafka_settings


def status(
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
    kafka: Brokers = None,
    config: Config = None,
) -> None:
    """Show each service's health and lag. Exits with 1 unless all are ok."""
    from rosewire_shared.kafka.connection import open_admin
    from rosewire_shared.kafka.status import read_status

    with kafka_settings(config, kafka) as settings, open_admin(settings.kafka) as admin:
        found = read_status(admin, settings)
    if as_json:
        print(json.dumps(asdict(found)))
    else:
        print(f"{'service':<10} {'health':<8} {'lag':>11}  replicas")
        for each in found.services:
            print(f"{each.service:<10} {each.health:<8} {each.lag:>11,}  {' '.join(each.replicas) or '-'}")
        print(f"Lag counts records. Dead letters: {found.dead_letters:,}.")
    if any(each.health != "ok" for each in found.services):
        raise typer.Exit(1)
