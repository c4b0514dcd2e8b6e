"""What a caller asks for, and the job that it makes of one input."""

import json
import os
import re
import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import JsonValue, TypeAdapter, ValidationError

from earmark.config import resolve
from earmark.errors import InputError, UsageError
from earmark.files import describe, digest
from earmark.graph import check_names, select, stages
from earmark.inputs import Input
from earmark.job import Job
from earmark.records.index import Identity, Metadata
from earmark.records.media import Source

Lane = Literal["urgent", "batch"]

MAX_ID_LENGTH = 1024
MAX_METADATA_BYTES = 16 * 1024  # Every segment's event carries it.
_PLACEHOLDER = re.compile(r"\{(name|stem|path)\}")


@dataclass(frozen=True)
class Order:
    only: Sequence[str]
    settings: dict[str, JsonValue]
    id: str | None = None
    """The caller's id. `{name}`, `{stem}` and `{path}` in it stand for those of each input."""
    metadata: Metadata = field(default_factory=dict)
    lane: Lane = "batch"
    trace: Mapping[str, str] = field(default_factory=dict)
    """The caller's `traceparent` and `tracestate`."""

    def id_of(self, item: Input) -> str | None:
        place = Path(_readable(item.place or item.path.name))
        parts = {"name": place.name, "stem": place.stem, "path": place.as_posix()}
        return self.id and _PLACEHOLDER.sub(lambda found: parts[found[1]], self.id)

    def check_ids(self, inputs: Sequence[Input]) -> None:
        owners: dict[str, Input] = {}
        for item in inputs:
            if (name := self.id_of(item)) and owners.setdefault(name, item) is not item:
                raise UsageError(
                    f"{owners[name].path} and {item.path} would both have the id {name}; "
                    "put {path} in --id, or index them one by one"
                )


def make_order(
    only: Sequence[str] = (),
    settings: Mapping[str, object] | None = None,
    *,
    id: str | None = None,
    metadata: Mapping[str, object] | None = None,
    lane: Lane = "batch",
    trace: Mapping[str, str] | None = None,
) -> Order:
    """A checked order, with every setting resolved. Raises `UsageError`."""
    check_names(only)
    if id is not None and not (id.strip() and id.isprintable() and len(id) <= MAX_ID_LENGTH):
        raise UsageError(f"an id is 1 to {MAX_ID_LENGTH} printable characters")
    try:
        written = json.dumps(metadata or {}, ensure_ascii=False, allow_nan=False, sort_keys=True).encode()
        own = TypeAdapter(Metadata).validate_json(written) if metadata else {}
    except (ValidationError, ValueError, TypeError) as error:
        raise UsageError("metadata maps names to text, numbers, true or false") from error
    if len(written) > MAX_METADATA_BYTES:
        raise UsageError(f"metadata is limited to {MAX_METADATA_BYTES // 1024} KiB")
    return Order(only, resolve(settings or {}), id, own, lane, trace or {})


def make_job(item: Input, order: Order) -> tuple[Job, dict[str, str]]:
    """The job for an input, at revision 0, and where the user's files are, by blob name."""
    address, content = item.stored or (str(item.path.absolute()), None)
    try:
        if not content:
            _check_file(item.path)
        if item.folder.is_file():
            raise InputError(f"its results cannot go to {item.folder}, which is a file; choose another --out")
        script = describe(item.script) if item.script else None
        source = Source(content=content or describe(item.path), script=script)
    except OSError as error:
        raise InputError((error.strerror or str(error)).lower()) from error
    origins = {source.content.name: address}
    if script and item.script:
        origins[script.name] = str(item.script.absolute())
    recording = Identity(
        id=order.id_of(item) or source.content.digest,
        name=_readable((item.place or item.path).name),
        revision=0,
        metadata=order.metadata,
    )
    chosen = select(order.only, order.settings, is_text=source.is_text)
    release = digest(" ".join(f"{name} {stage.version}" for name, stage in stages().items()))
    hider = next((name for name in chosen if stages()[name].hides), None)
    job = Job(
        recording=recording,
        source=source,
        stages=chosen,
        settings=order.settings,
        release=release,
        hider=hider,
    )
    return job, origins


def _check_file(path: Path) -> None:
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        raise InputError("the folder holds no recording or transcript that can be read")
    if not stat.S_ISREG(mode):
        raise InputError("not a regular file")


def _readable(name: Path | str) -> str:
    return os.fsencode(name).decode(errors="replace")
