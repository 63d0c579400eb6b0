"""`rosewire serve`: the dashboard and the gRPC API on a finished run."""

import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from rosewire.commands.kafka_options import on_stop_signals
from rosewire.commands.options import Config, settings_from
from rosewire.errors import UserError


def serve(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The output of `rosewire detect`.")],
    host: Annotated[
        str | None, typer.Option(help="Any address but loopback requires ROSEWIRE_GATEWAY_TOKEN.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="For gRPC: 50051 unless set; 0 picks a free one.")] = None,
    web_port: Annotated[
        int | None, typer.Option(help="For the dashboard: 100 above that unless set.")
    ] = None,
    config: Config = None,
) -> None:
    """Serve the dashboard and gRPC queries on the output of `rosewire detect`, without Kafka."""
    from rosewire.outputs.layout import check_version
    from rosewire_gateway.errors import SetupError
    from rosewire_gateway.queries.latest_run import LatestRun
    from rosewire_gateway.server import GatewayServer
    from rosewire_gateway.store.schema import DATABASE_NAME

    path = folder if folder.is_file() else folder / DATABASE_NAME

    def check_folder() -> None:
        try:
            check_version(path.parent)
        except UserError as error:
            raise SetupError(str(error)) from error

    if not path.is_file():
        check_version(path.parent)  # A newer release may keep its database under another name.
        raise UserError(f"there is no {path}; `rosewire detect FILE --out {folder}` makes one")
    stopped = threading.Event()
    settings = settings_from(config, gateway={"host": host, "port": port, "web_port": web_port})
    try:
        with (
            LatestRun(path, check_folder, settings.detection.knowledge) as store,
            GatewayServer(store, settings.gateway) as server,
        ):
            on_stop_signals(stopped.set)
            print(
                f"Serving {path} at {server.url} and over gRPC on {server.address} until Ctrl-C.",
                file=sys.stderr,
            )
            stopped.wait()
    except SetupError as error:
        raise UserError(str(error)) from error
