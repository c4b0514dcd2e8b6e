"""`index.json`: everything known about one recording."""

import re
from typing import Any, Literal

from pydantic import JsonValue
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from earmark.files import DIGEST_LENGTH, digest
from earmark.records.base import Artifact, Blob, Finding
from earmark.records.call import Call
from earmark.records.keywords import Cluster, Entity, Keyword
from earmark.records.phonetics import Phone, Phonetics
from earmark.records.sounds import Sound
from earmark.records.speakers import Turn
from earmark.records.summary import Chapter, Summary
from earmark.records.transcript import Segment
from earmark.timeline import Record

INDEX_FILE = "index.json"
REPORT_FILE = "report.html"
PEAK_MS = 50
PASSING = "earmark-passing:"
"""Starts the id of a recording that is read once and deleted, of which no event tells."""

Metadata = dict[str, bool | int | float | str]


def key_of(recording_id: str) -> str:
    """A recording's name in stores, subjects and addresses. A key is its own key."""
    return (
        recording_id if re.fullmatch(f"[0-9a-f]{{{DIGEST_LENGTH}}}", recording_id) else digest(recording_id)
    )


class Identity(Record):
    id: str
    """The caller's id, or else the hash of the file's content."""
    name: str
    revision: int
    """Rises with each job on this recording, and with its deletion."""
    metadata: Metadata = {}
    """The caller's own."""

    @property
    def key(self) -> str:
        return key_of(self.id)

    @property
    def is_passing(self) -> bool:
        return self.id.startswith(PASSING)


class Recording(Identity):
    duration_ms: int
    language: str | None


class Provenance(Record):
    """How one stage made its part."""

    version: int
    method: str
    models: dict[str, str]
    """The fingerprint of each model's weights, by name."""
    settings: dict[str, JsonValue]


class Index(Record):
    """A part whose stage did not run is empty or null."""

    format_version: Literal[1] = 1
    recording: Recording
    sounds: list[Sound] = []
    turns: list[Turn] = []
    segments: list[Segment] = []
    chapters: list[Chapter] = []
    phones: list[Phone] = []
    keywords: list[Keyword] = []
    keyword_clusters: list[Cluster] = []
    entities: list[Entity] = []
    summary: Summary | None = None
    call: Call | None = None
    phonetics: Phonetics | None = None
    findings: list[Finding] = []
    provenance: dict[str, Provenance] = {}
    extensions: dict[str, list[dict[str, JsonValue]]] = {}
    """The artifacts of stages that other packages add, by stage: a list with one per shard."""


class _AsWritten(GenerateJsonSchema):
    def field_is_required(self, field: Any, total: bool) -> bool:
        return True  # Defaults are written too, so a reader can count on every key.

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> JsonSchemaValue:
    """The JSON Schema of `index.json`."""
    schema = Index.model_json_schema(mode="serialization", schema_generator=_AsWritten)
    return {"$schema": _AsWritten.schema_dialect, **schema}


class Playback(Artifact):
    audio: Blob
    """All channels in one small file that browsers play."""
    peaks: Blob
    """One byte per `PEAK_MS`: the square root of the highest amplitude, with full scale at 255."""


class Publication(Artifact):
    files: dict[str, Blob]
    """What goes into the recording's results folder, by file name."""
    purposes: dict[str, str]
    """What each of the files to download is."""
