"""The command's verbs and its exit codes. Each verb imports what it needs only when it runs."""

import os
import sys
from importlib.metadata import entry_points
from itertools import groupby
from typing import Annotated

import typer

from earmark.errors import EarmarkError, UsageError
from earmark.memory import tune_memory
from earmark_cli import cluster, indexing, jobs

_ADDED_VERBS = {
    "eval": "Score results against your own references.",
    "fit": "Fit a model on your own labelled data.",
    "serve": "Serve the web library and the HTTP API.",
    "search": "Find moments in the library.",
    "events": "Print the events for search systems.",
    "export": "Export a whole collection.",
    "models": "Fetch and list models.",
    "doctor": "Say what is missing on this machine.",
    "calls": "Write a table with one row per call.",
    "topics": "Map the topics of a recording or collection.",
    "find": "Find where a spoken example recurs.",
    "themes": "Show the themes of a collection.",
}
_INTERRUPTED = 130


def _application(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        help="Index recordings: sounds, speakers, words, chapters, keywords and a summary.",
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        add_completion=False,
        no_args_is_help=True,
    )
    app.callback()(_common)
    managing = jobs.status, jobs.cancel, jobs.retry, jobs.delete
    for verb in (indexing.index, cluster.submit, cluster.worker, *managing, indexing.settings):
        app.command()(verb)
    # Services add verbs: the entry point `eval.words` becomes `earmark eval words`. Only one in use loads.
    points = sorted(entry_points(group="earmark.commands"), key=lambda point: point.name)
    for added, own in groupby(points, key=lambda point: point.name.partition(".")[0]):
        group = typer.Typer(help=_ADDED_VERBS.get(added), no_args_is_help=True)
        wanted = list(own) if added in arguments else []
        if [point.name for point in wanted] == [added]:
            app.command(added)(wanted[0].load())
            continue
        for point in wanted:
            group.command(point.name.partition(".")[2])(point.load())
        app.add_typer(group, name=added)
    return app


def _common(
    debug: Annotated[bool, typer.Option("--debug", help="Log the traceback of each failure.")] = False,
) -> None:
    if debug:
        import logging

        logging.basicConfig()
        logging.getLogger("earmark").setLevel(logging.DEBUG)


def main() -> None:
    # Tasks fill the cores. This has to be said before the numerical libraries load.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    tune_memory()
    try:
        _application(sys.argv[1:])()
    except EarmarkError as error:
        _leave(f"earmark: {error}", 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        _leave(f"earmark: {error}", 1)
    except SystemExit as stop:
        if stop.code != _INTERRUPTED:
            raise
        _leave("Stopped. Finished tasks are kept, and the same command resumes.", _INTERRUPTED)


def _leave(message: str, status: int) -> None:
    """Exit without waiting for the tasks in flight, which cannot be interrupted and corrupt nothing."""
    sys.stdout.flush()
    print(message, file=sys.stderr, flush=True)
    os._exit(status)
