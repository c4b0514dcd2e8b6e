"""`earmark serve`, and the catalogue of a collection."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

_PARTING_S = 5  # for requests that are under way when the server is told to stop


def serve(
    host: Annotated[
        str, Option(help="Any address but loopback needs EARMARK_TOKEN.", metavar="ADDRESS")
    ] = "127.0.0.1",
    port: Annotated[int, Option(help="0 takes a free one.", metavar="N", min=0, max=65535)] = 8000,
) -> None:
    """Serve the web library and the HTTP API, over a cluster if one is in use and else on this machine."""
    import signal

    import uvicorn

    from earmark import tracing
    from earmark.config import read_environment
    from earmark.logs import log_as_json
    from earmark_gateway.access import listen
    from earmark_gateway.app import make_app
    from earmark_gateway.gateway import GatewaySettings, open_gateway

    settings = read_environment(GatewaySettings)
    log_as_json("gateway")
    tracing.start("gateway")
    with listen(host, port, settings) as listener, open_gateway(settings) as gateway:
        server = uvicorn.Server(
            uvicorn.Config(
                make_app(gateway),
                log_config=None,
                access_log=False,  # It would hold what people search for.
                server_header=False,
                timeout_graceful_shutdown=_PARTING_S,
            )
        )
        gateway.is_stopping = lambda: server.should_exit
        # Uvicorn raises its signal again when it has stopped, which would skip all that is left to close.
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, server.handle_exit)
        shown = f"[{host}]" if ":" in host else host
        print(f"Earmark is at http://{shown}:{listener.getsockname()[1]}", flush=True)
        server.run([listener])


def catalogue(
    out: Annotated[
        Path | None,
        Option(help="Write to this file, not to standard output.", metavar="FILE", dir_okay=False),
    ] = None,
) -> None:
    """Write a CSV with one row for each recording of the library."""
    from earmark.desk.opening import open_desk
    from earmark.search import open_search
    from earmark.search.records import Filter
    from earmark_gateway.catalogue import catalogue_csv

    with open_desk() as desk, open_search(desk) as search:
        table = catalogue_csv(search.catalogue(Filter(), limit=None).entries).encode()
    if out:
        out.write_bytes(table)
    else:
        sys.stdout.buffer.write(table)
