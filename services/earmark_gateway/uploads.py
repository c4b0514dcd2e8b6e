"""Receiving a form with files, in constant memory. Nothing of it outlasts the request."""

import os
import re
import shutil
import tempfile
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar, get_origin

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header

from earmark.errors import UsageError
from earmark.inputs import Input
from earmark.orders import Lane
from earmark.records.media import TRANSCRIPT_SUFFIXES
from earmark.scripts import one_line
from earmark_gateway.gateway import Gateway

F = TypeVar("F", bound=BaseModel)

_MULTIPART = "multipart/form-data"
_MOST_FIELDS, _MOST_FIELD_BYTES = 200, 512 * 1024
_BATCH_BYTES = 1024 * 1024
_LONGEST_NAME = 255
_RETRY_S = 60


@dataclass(frozen=True)
class Upload(Generic[F]):
    form: F
    item: Input


def described(kind: type[BaseModel], **files: str) -> dict[str, Any]:
    """The OpenAPI description of a form and its files, of which `file` is required."""
    schema = kind.model_json_schema()
    binary = {name: {"type": "string", "format": "binary", "description": it} for name, it in files.items()}
    schema |= {"properties": binary | schema["properties"], "required": ["file", *schema.get("required", [])]}
    return {"requestBody": {"required": True, "content": {_MULTIPART: {"schema": schema}}}}


def trace_of(request: Request) -> dict[str, str]:
    return {name: request.headers[name] for name in ("traceparent", "tracestate") if name in request.headers}


@asynccontextmanager
async def received(
    request: Request, gateway: Gateway, lane: Lane, kind: type[F], files: Collection[str]
) -> AsyncIterator[Upload[F]]:
    """What can be refused is refused before the body is read."""
    media_type, options = parse_options_header(request.headers.get("content-type"))
    if media_type.lower() != _MULTIPART.encode() or b"boundary" not in options:
        raise UsageError(f"send the recording as {_MULTIPART}, in the field `file`")
    await run_in_threadpool(_check_room, gateway, lane, int(request.headers.get("content-length", 0)))
    with tempfile.TemporaryDirectory(dir=gateway.scratch) as folder:
        parts = _Parts(Path(folder), files)
        try:
            await _read(request, gateway, parts.parser(options[b"boundary"]))
        except (FormParserError, UnicodeError) as error:
            raise UsageError(
                f"the form is not {_MULTIPART} in UTF-8 with at most {_MOST_FIELDS} fields "
                f"of {_MOST_FIELD_BYTES // 1024} KiB"
            ) from error
        if not parts.is_whole:  # The field that asks for redaction may be the one that is missing.
            raise UsageError("the form ends before its last boundary")
        yield Upload(parts.form(kind), parts.item())


def _check_room(gateway: Gateway, lane: Lane, size: int) -> None:
    _check_size(gateway, size)
    if gateway.desk.queue.length(lane) >= gateway.settings.max_queue:
        message = f"the {lane} lane is full with {gateway.settings.max_queue:,} jobs; try again later"
        raise HTTPException(429, message, {"Retry-After": str(_RETRY_S)})
    if 2 * size > shutil.disk_usage(gateway.scratch).free:  # The library's copy is made from this one.
        raise HTTPException(507, "the server's disk has no room for this upload")


def _check_size(gateway: Gateway, size: int) -> None:
    if size > gateway.settings.max_upload_bytes:
        limit = f"{gateway.settings.max_upload_gb:g} GB"
        raise HTTPException(413, f"an upload is limited to {limit}; EARMARK_MAX_UPLOAD_GB sets this")


async def _read(request: Request, gateway: Gateway, parser: FormParser) -> None:
    batch = bytearray()
    async for chunk in request.stream():
        batch += chunk
        _check_size(gateway, parser.bytes_received + len(batch))
        if len(batch) >= _BATCH_BYTES:
            await run_in_threadpool(parser.write, bytes(batch))
            batch.clear()
    await run_in_threadpool(parser.write, bytes(batch))


@dataclass
class _Parts:
    folder: Path
    expected: Collection[str]
    fields: dict[str, list[str]] = field(default_factory=dict)
    files: dict[str, tuple[Path, str]] = field(default_factory=dict)
    """Where each lies, and the name that it came with."""
    is_whole: bool = False

    def parser(self, boundary: bytes) -> FormParser:
        config = {
            "UPLOAD_DIR": str(self.folder),
            "UPLOAD_DELETE_TMP": False,
            "MAX_FIELDS": _MOST_FIELDS,
            "MAX_FIELD_SIZE": _MOST_FIELD_BYTES,
        }
        return FormParser(_MULTIPART, self._add_field, self._add_file, self._end, boundary, config=config)

    def form(self, kind: type[F]) -> F:
        lists = {
            it.alias or name for name, it in kind.model_fields.items() if get_origin(it.annotation) is list
        }
        for name, values in self.fields.items():
            if len(values) > 1 and name not in lists and not name.endswith("[]"):
                raise UsageError(f"the field {name} is given twice")
        try:
            return kind.model_validate(
                {name: it if name in lists else it[0] for name, it in self.fields.items()}
            )
        except ValidationError as error:
            raise RequestValidationError(
                [it | {"loc": ("body", *it["loc"])} for it in error.errors()]
            ) from error

    def item(self) -> Input:
        (path, name), (script, _) = self.files["file"], self.files.get("transcript", (None, ""))
        if not path.stat().st_size:
            raise UsageError(f"{name} is empty")
        if script and (
            script.suffix.lower() not in TRANSCRIPT_SUFFIXES or path.suffix.lower() in TRANSCRIPT_SUFFIXES
        ):
            raise UsageError("`transcript` is a .vtt, .srt or .txt file that goes with audio or video")
        return Input(path, self.folder, script, Path(name))

    def _add_field(self, part: Field) -> None:
        self.fields.setdefault((part.field_name or b"").decode(), []).append((part.value or b"").decode())

    def _add_file(self, part: File) -> None:
        with closing(part):
            role = (part.field_name or b"").decode()
            if role not in self.expected or role in self.files:
                raise UsageError(f"a request takes one file in each of: {', '.join(self.expected)}")
            if part.in_memory:
                part.flush_to_disk()
        given = one_line((part.file_name or b"").decode(errors="replace"))
        name = Path(re.split(r"[/\\]", given)[-1][-_LONGEST_NAME:]).name or "recording"
        suffix = "".join(re.findall(r"\.[A-Za-z0-9]{1,16}$", name))
        path = Path(os.fsdecode(part.actual_file_name or b"")).rename(self.folder / f"{role}{suffix}")
        self.files[role] = path, name

    def _end(self) -> None:
        if "file" not in self.files:
            raise UsageError("the form has no file in the field `file`")
        self.is_whole = True
