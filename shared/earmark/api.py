"""`earmark index` as a Python call."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from threadpoolctl import threadpool_limits

from earmark import tracing
from earmark.inputs import find_inputs
from earmark.orders import make_order
from earmark.results import Outcome
from earmark.runners import Watcher
from earmark.runners.local.batch import index_batch
from earmark.runners.local.library import Library

AnyPath = str | PathLike[str]


def index(
    paths: AnyPath | Sequence[AnyPath],
    *,
    out: AnyPath,
    only: Sequence[str] = (),
    transcript: AnyPath | None = None,
    settings: Mapping[str, object] | None = None,
    id: str | None = None,
    metadata: Mapping[str, object] | None = None,
    home: AnyPath | None = None,
    watcher: Watcher | None = None,
) -> list[Outcome]:
    """Index recordings, transcripts or folders of them on this machine.

    Args:
        paths: What to index.
        out: Each input's results go to a folder named after it in here.
        only: Run these stages, what they need, and `publish`. All stages run if it is empty.
        transcript: Existing text to time: a file for one recording, or a folder of files named like them.
        settings: By name, such as `{"language": "es"}`. They override `EARMARK_*` variables.
        id: Your own id for the recording. `{name}`, `{stem}` and `{path}` stand for those of each input.
        metadata: Your own names and values, which come back in results and events.
        home: The library of artifacts, in place of `EARMARK_HOME`.
        watcher: Told of progress.

    Returns:
        One outcome per input, in order. A refused input has an `error`, and the others go on.

    Raises:
        UsageError: A stage or setting is wrong.
        UnavailableError: A model cannot be had.
    """
    order = make_order(only, settings, id=id, metadata=metadata, trace=tracing.context())
    named = [paths] if isinstance(paths, str | PathLike) else paths
    inputs = find_inputs([Path(path) for path in named], Path(out), Path(transcript) if transcript else None)
    with threadpool_limits(1, "blas"), Library(Path(home) if home else None) as library:
        return index_batch(library, inputs, order, watcher or Watcher())
