"""A cluster's artifacts in an S3 bucket, through plain calls that any such store answers."""

import io
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Literal
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.datatypes import Object
from minio.deleteobjects import DeleteObject
from minio.error import MinioException, S3Error

from earmark.errors import InputError, OutageError
from earmark.files import describe_as, digest
from earmark.records.base import Blob

_RANGE_BYTES = 512 * 1024


class BucketStore:
    def __init__(
        self, url: str, access_key: str, secret_key: str, bucket: str, tls: ssl.SSLContext | None
    ) -> None:
        address = urlsplit(url)
        # The SDK would wait five minutes for an answer.
        http = urllib3.PoolManager(
            timeout=urllib3.Timeout(connect=3, read=60), retries=urllib3.Retry(1), maxsize=16, ssl_context=tls
        )
        self._client = Minio(
            address.netloc, access_key, secret_key, secure=address.scheme == "https", http_client=http
        )
        self._url, self._bucket = url, bucket
        self.outage: OutageError | None = None
        """The last failure. Media libraries swallow the errors of a file, so tasks check here."""

    def prepare(self) -> None:
        with self._reaching():
            try:
                if not self._client.bucket_exists(self._bucket):
                    self._client.make_bucket(self._bucket)
            except S3Error as error:
                if error.code != "BucketAlreadyOwnedByYou":
                    raise

    def put(self, key: str, path: Path) -> None:
        with self._reaching():
            self._client.fput_object(self._bucket, key, str(path))

    def open(self, key: str) -> BinaryIO:
        """The first range also tells the size, so a small blob takes one request."""
        with self._reaching():
            try:
                with self._client.get_object(self._bucket, key, 0, _RANGE_BYTES) as reply:
                    start, whole = bytes(reply.read()), reply.headers.get("Content-Range", "")
            except S3Error as error:
                if error.code == "NoSuchKey":
                    raise FileNotFoundError(f"{key} is not in the bucket {self._bucket}") from None
                if error.code != "InvalidRange":  # An empty object has no range.
                    raise
                return io.BytesIO()
        size = int(whole.rpartition("/")[2] or len(start))
        return io.BytesIO(start) if size == len(start) else self._reader(self._bucket, key, size, start)

    def has(self, key: str) -> bool:
        return self._find(self._bucket, key) is not None

    def remove(self, key: str) -> None:
        with self._reaching():
            self._client.remove_object(self._bucket, key)

    def erase(self, prefix: str, keep: str | None = None) -> None:
        with self._reaching():
            listed = self._client.list_objects(self._bucket, f"{prefix}/", recursive=True)
            doomed = [DeleteObject(it.object_name) for it in listed if it.object_name not in (keep, None)]
            for error in self._client.remove_objects(self._bucket, doomed):
                raise OutageError(f"the object store at {self._url} did not delete a file ({error.code})")

    def listing(self, url: str) -> Iterator[tuple[str, Blob]]:
        """The address and description of each of a user's objects under `s3://BUCKET/PREFIX`."""
        bucket, prefix = _parts(url)
        with self._reaching(url):
            for found in self._client.list_objects(bucket, prefix, recursive=True):
                if not found.is_dir:
                    yield f"s3://{bucket}/{found.object_name}", _described(found)

    def open_theirs(self, url: str, expected: str) -> BinaryIO:
        """A user's object, if it is still the blob of that name."""
        found = self._find(*_parts(url), theirs=url)
        if found is None or _described(found).name != expected:
            raise InputError(f"{url} was {'changed' if found else 'removed'} after it was submitted")
        return self._reader(*_parts(url), found.size or 0)

    def _reader(self, bucket: str, key: str, size: int, start: bytes = b"") -> BinaryIO:
        def read(offset: int, length: int) -> bytes:
            if offset + length <= len(start):
                return start[offset : offset + length]
            with self._reaching(), self._client.get_object(bucket, key, offset, length) as reply:
                return bytes(reply.read())

        return io.BufferedReader(_Ranges(read, size), _RANGE_BYTES)

    def _find(self, bucket: str, key: str, theirs: str | None = None) -> Object | None:
        with self._reaching(theirs):
            try:
                return self._client.stat_object(bucket, key)
            except S3Error as error:
                if error.code == "NoSuchKey":
                    return None
                raise

    @contextmanager
    def _reaching(self, theirs: str | None = None) -> Iterator[None]:
        try:
            yield
        except (MinioException, urllib3.exceptions.HTTPError) as error:
            code = error.code if isinstance(error, S3Error) else None
            if theirs and code in ("NoSuchBucket", "AccessDenied"):
                raise InputError(f"{theirs} cannot be read ({code})") from error
            problem = f"refused the request ({code})" if code else "does not answer"
            self.outage = OutageError(
                f"the object store at {self._url} is full. Delete recordings, or give it more room."
                if code == "XMinioStorageFull"
                else f"the object store at {self._url} {problem}. Start it with `make up`, or check "
                "EARMARK_S3_URL, EARMARK_S3_ACCESS_KEY and EARMARK_S3_SECRET_KEY."
            )
            raise self.outage from error


@dataclass(frozen=True)
class TheirObject:
    """A user's object, read where it lies."""

    store: BucketStore
    url: str
    blob_name: str

    def open(self, mode: Literal["rb"], /) -> BinaryIO:
        return self.store.open_theirs(self.url, self.blob_name)


def _parts(url: str) -> tuple[str, str]:
    bucket, _, key = url.removeprefix("s3://").partition("/")
    return bucket, key


def _described(found: Object) -> Blob:
    """The entity tag stands for the content, which would otherwise have to be downloaded to be hashed."""
    return describe_as(Path(found.object_name or ""), digest(f"{found.etag} {found.size}"), found.size or 0)


class _Ranges(io.RawIOBase):
    """An object as a seekable file."""

    def __init__(self, read: Callable[[int, int], bytes], size: int) -> None:
        self._read, self._size, self._position = read, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = (
            offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        )
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._take(self._size)

    def _take(self, length: int) -> bytes:
        length = min(length, self._size - self._position)
        data = self._read(self._position, length) if length > 0 else b""
        self._position += len(data)
        return data
