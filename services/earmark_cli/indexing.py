"""The verbs of one machine."""

import json
from pathlib import Path

from earmark.errors import UsageError
from earmark_cli.options import Request, taking_request


@taking_request
def index(request: Request) -> None:
    """Index recordings on this machine."""
    from earmark import tracing
    from earmark.inputs import find_inputs
    from earmark.runners.local.batch import index_batch
    from earmark.runners.local.library import Library
    from earmark_cli.display import Display

    if any(path.startswith("s3://") for path in request.paths):
        raise UsageError("a bucket is read by a cluster; use `earmark submit`")
    order, paths = request.order(), list(map(Path, request.paths))
    if tracing.is_exported():
        tracing.start("index")
    with Library() as library:
        for inputs in request.batches(lambda: find_inputs(paths, request.out, request.transcript)):
            with Display() as display:
                outcomes = index_batch(library, inputs, order, display.watcher)
            display.conclude(outcomes, request.out, going_on=request.watch)


def settings() -> None:
    """List every setting with its present value."""
    from earmark.config import fields, resolve

    for name, value in resolve({}).items():
        print(f"{name} = {json.dumps(value, ensure_ascii=False)}\n    {fields()[name].description}")
