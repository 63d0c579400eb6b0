"""`rosewire run`: one replica of one service."""

import logging
import os
import threading
from typing import Annotated

import typer

from rosewire.commands.kafka_options import Brokers, kafka_settings, on_stop_signals
from rosewire.commands.options import Config
from rosewire.errors import UserError
from rosewire.process import keep_releasing_memory, tune_memory, use_one_thread


def run(
    service: Annotated[
        str,
        typer.Argument(
            help="tokenizer, lda, mvbrt, transr, clusterer, detector, gateway or alerts.", show_default=False
        ),
    ],
    kafka: Brokers = None,
    config: Config = None,
) -> None:
    """Run one service on Kafka. Run it again, anywhere, for another replica."""
    use_one_thread()
    tune_memory()
    stop = threading.Event()
    keep_releasing_memory(stop)

    # A second signal ends it at once, which is as safe as the first.
    on_stop_signals(lambda: os._exit(1) if stop.is_set() else stop.set())

    from rosewire.cluster.service import run_service
    from rosewire_shared.runtime.kafka.logs import start_logging
    from rosewire_shared.runtime.kafka.topics import ALL_SERVICES

    if service not in ALL_SERVICES:
        raise UserError(f"there is no service {service!r}; there are {', '.join(ALL_SERVICES)}")
    try:
        with kafka_settings(config, kafka) as settings:
            start_logging(service, settings.service)
            run_service(service, settings, stop)
    except UserError:
        raise
    except Exception:
        logging.getLogger(__name__).exception("failed; nothing more was committed")
        raise typer.Exit(1) from None
