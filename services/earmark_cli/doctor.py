"""Saying what is missing on this machine, and what to do about it."""

import ctypes
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import typer

from earmark.desk.opening import uses_cluster
from earmark.errors import EarmarkError
from earmark.terminal import plain
from earmark_cli.models import Pairs, on_disk, settings_from

Verdict = tuple[Literal["ok", "warning", "missing"], str]
Verdicts = Iterator[Verdict]

_GB = 1e9
_ENOUGH_MEMORY, _ENOUGH_DISK = 2 * _GB, 3 * _GB
_COMPILED = "av", "ctranslate2", "onnxruntime", "soundfile", "tokenizers"
_CUBLAS = "cublas64_12.dll" if platform.system() == "Windows" else "libcublas.so.12"


def doctor(pairs: Pairs = None) -> None:
    """Say what is missing on this machine, and exit 1 if anything is. Nothing is downloaded."""
    from earmark.models.hub import cache_folder
    from earmark.runners.local.library import LibrarySettings

    checks: dict[str, Callable[[], Verdicts]] = {
        "machine": _machine,
        "library": partial(_folder, LibrarySettings().home.expanduser(), "EARMARK_HOME"),
        "cache": partial(_folder, cache_folder(), "EARMARK_CACHE"),
        "models": partial(_models, pairs),
        "packages": _packages,
        "gpu": partial(_gpu, pairs),
        "cluster": _cluster,
    }
    missing = False
    for subject, check in checks.items():
        for state, remark in _guarded(check):
            print(plain(f"{state:<8} {subject:<9} {remark}"), flush=True)
            missing |= state == "missing"
    if missing:
        raise typer.Exit(1)


def _guarded(check: Callable[[], Verdicts]) -> Verdicts:
    try:
        yield from check()
    except (EarmarkError, ImportError, OSError) as error:
        yield "missing", str(error)


def _machine() -> Verdicts:
    import psutil

    from earmark.threads import cores

    memory = psutil.virtual_memory().total
    system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    yield "ok", f"Earmark {version('earmark')}, {system}, {cores()} cores, {memory / _GB:.0f} GB of memory"
    if memory < _ENOUGH_MEMORY:
        yield "warning", "the default models need about 2 GB. Choose a smaller asr_model."


def _folder(folder: Path, variable: str) -> Verdicts:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        yield "missing", f"{folder} cannot be written ({error.strerror}). Set {variable} to another folder."
        return
    free = shutil.disk_usage(existing).free
    yield "ok" if free > _ENOUGH_DISK else "warning", f"{folder}, {free / _GB:.1f} GB free"


def _models(pairs: list[str] | None) -> Verdicts:
    for stock in on_disk(pairs):
        if stock.problem:  # A machine that only submits to a cluster needs none.
            yield "warning" if uses_cluster() else "missing", f"{stock.stage}: {stock.problem}"
        elif stock.doubt:
            yield "warning", f"{stock.stage}: {stock.doubt}"
        elif stock.models:
            yield "ok", f"{stock.stage}: {', '.join(stock.models)}"


def _packages() -> Verdicts:
    for name in _COMPILED:
        try:
            import_module(name)
        except (ImportError, OSError) as error:
            yield "missing", f"{name} cannot be loaded ({error}). Install Earmark in a new environment."
            return
    yield "ok", ", ".join(f"{name} {version(name)}" for name in _COMPILED)


def _gpu(pairs: list[str] | None) -> Verdicts:
    from ctranslate2 import get_cuda_device_count

    device = settings_from(pairs)["asr_device"]
    if device == "cpu" or (device == "auto" and not get_cuda_device_count()):
        yield "ok", "none in use; recognition runs on the processor"
    elif not get_cuda_device_count():
        yield "missing", "asr_device is cuda, but no CUDA device was found. Check the driver."
    else:
        try:
            ctypes.CDLL(_CUBLAS)
        except OSError:
            yield "missing", f"CUDA needs {_CUBLAS}. Put it on the library path, or set asr_device to cpu."
        else:
            yield "ok", "recognition runs on CUDA"


def _cluster() -> Verdicts:
    if not uses_cluster():
        yield "ok", "none in use; jobs run on this machine"
        return
    from earmark.graph import stages
    from earmark.runners.cluster.connection import cluster_desk
    from earmark.runners.cluster.streams import TASKS, Stream

    with cluster_desk() as desk:
        yield "ok", "NATS and the object store answer, and accept the credentials"
        queues = Stream(desk.link, TASKS)
        # A worker is either waiting for a task or holding one.
        absent = [
            stage.service
            for name, stage in stages().items()
            if not (
                (it := queues.consumer(f"tasks-{name}-urgent")) and (it.num_waiting or it.num_ack_pending)
            )
        ]
    for service in dict.fromkeys(absent):
        yield "missing", f"{service} has no worker. Start one with `earmark worker {service}`."
