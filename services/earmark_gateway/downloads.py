"""A published file, whole or by range, from a folder or a bucket."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import BinaryIO
from urllib.parse import quote

from fastapi import HTTPException, Request, Response
from fastapi.responses import StreamingResponse

from earmark.desk.published import Published
from earmark.errors import NotFoundError

_CHUNK_BYTES = 512 * 1024
_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")
_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".m4a": "audio/mp4",
    ".rttm": "text/plain",
    ".srt": "text/plain",
    ".TextGrid": "text/plain",
    ".txt": "text/plain",
    ".vtt": "text/vtt",
}


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


def send_file(request: Request, published: Published, name: str) -> Response:
    if not (blob := published.publication.files.get(name)):
        raise NotFoundError(f"there is no {name}; the files are {', '.join(published.publication.files)}")
    tag = f'"{blob.digest}"'
    stem = PurePath(published.state.job.recording.name).stem
    headers = {"ETag": tag, "Accept-Ranges": "bytes"} | attachment(f"{stem}.{name}")
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    wanted = request.headers.get("if-range", tag) == tag and _range(
        request.headers.get("range", ""), blob.size
    )
    start, stop = wanted or (0, blob.size)
    if wanted:
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{blob.size}"
    return StreamingResponse(
        _chunks(published.open(name), start, stop) if request.method == "GET" else [],
        206 if wanted else 200,
        headers | {"Content-Length": str(stop - start)},
        _MEDIA_TYPES.get(PurePath(name).suffix, "application/octet-stream"),
    )


def _range(header: str, size: int) -> tuple[int, int] | None:
    """One range of RFC 9110. A server may ignore any other kind, and send the whole file."""
    first, last = found.groups() if (found := _RANGE.fullmatch(header)) else ("", "")
    if not (first or last) or (first and last and int(last) < int(first)):
        return None
    start = int(first) if first else max(size - int(last), 0)
    if start >= size:
        raise HTTPException(416, f"the file has {size} bytes", {"Content-Range": f"bytes */{size}"})
    return start, min(int(last) + 1, size) if first and last else size


def _chunks(file: BinaryIO, start: int, stop: int) -> Iterator[bytes]:
    with file:
        file.seek(start)
        for position in range(start, stop, _CHUNK_BYTES):
            yield file.read(min(_CHUNK_BYTES, stop - position))
