"""The verbs of a cluster."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from earmark.errors import InputError
from earmark_cli.options import Request, taking_request


@taking_request
def submit(
    request: Request,
    wait: Annotated[bool, Option("--wait", help="Wait for the results and write them to DIR.")] = False,
    urgent: Annotated[bool, Option("--urgent", help="Do not wait behind the batch lane's backlog.")] = False,
) -> None:
    """Index recordings on a cluster. A PATH may also be s3://BUCKET/PREFIX, which is read in place."""
    from earmark import tracing
    from earmark.inputs import Input, find_inputs
    from earmark.runners.cluster import client
    from earmark.runners.cluster.connection import cluster_desk
    from earmark_cli.display import Display

    order = request.order("urgent" if urgent else "batch")
    urls = [path for path in request.paths if path.startswith("s3://")]
    paths = [Path(path) for path in request.paths if path not in urls]

    def find() -> list[Input]:
        found = find_inputs(paths, request.out, request.transcript)
        for url in urls:
            objects = list(client.find_objects(desk.store, url, request.out))
            if not (objects or request.watch):
                raise InputError(f"{url} holds no recording or transcript")
            found += objects
        return found

    tracing.start("submit")
    with cluster_desk() as desk:
        for inputs in request.batches(find):
            with Display("indexed" if wait else "queued") as display:
                outcomes = client.submit(desk, inputs, order, wait=wait, watcher=display.watcher)
            display.conclude(outcomes, request.out if wait else None, going_on=request.watch)


def worker(
    stages: Annotated[
        list[str], Argument(help="A service's name stands for all its stages.", metavar="STAGE...")
    ],
) -> None:
    """Add a replica of a stage to a cluster."""
    import asyncio

    from earmark import tracing
    from earmark.graph import hosted_by
    from earmark.logs import log_as_json
    from earmark.runners.cluster.settings import cluster_settings
    from earmark.runners.cluster.worker import Worker

    hosted, service = hosted_by(stages), "-".join(stages)
    log_as_json(service)
    tracing.start(service)
    asyncio.run(Worker(hosted, cluster_settings()).serve())
