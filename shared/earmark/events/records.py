"""The shape of each event. `docs/events.schema.json` is made from these."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter

from earmark.records.index import Metadata
from earmark.timeline import Record, Span

MOST_KEYWORDS = 20


def _cut_at(length: int) -> tuple[Any, Any]:
    return Field(max_length=length), BeforeValidator(lambda text: text[:length])


# Even if every character needs an escape, an event stays under the 1 MiB that NATS accepts.
Text = Annotated[str, *_cut_at(100_000)]
Label = Annotated[str, *_cut_at(1000)]
Keywords = Annotated[list[Label], *_cut_at(MOST_KEYWORDS)]


class Reference(Record):
    """One revision of a recording."""

    id: str = Field(description="The caller's id, or else the hash of the file's content.")
    key: str = Field(pattern="^[0-9a-f]{32}$", description="The id in a form that is safe in addresses.")
    revision: int = Field(ge=1, description="Rises with each job on the recording, and with its deletion.")


class Named(Reference):
    """A revision with its file's name and the caller's metadata."""

    name: Label
    metadata: Metadata


class Described(Named):
    """A revision that has results."""

    duration_ms: int
    language: str | None


class Heading(Span):
    """A chapter."""

    id: str
    title: Label
    keywords: Keywords


class SegmentData(Span):
    """One sentence by one speaker."""

    recording: Described
    id: str = Field(description="As in index.json.")
    speaker: Label | None
    channel: int
    language: str
    text: Text
    chapter: Heading | None
    keywords: Keywords = Field(description="Those of the recording that are spoken here, best first.")


class ChapterData(Heading):
    """A chapter with its summary."""

    recording: Described
    summary: Text
    off_topic: bool


class FinishedData(Record):
    """The completion marker: this revision is whole, and replaces all earlier ones."""

    recording: Described
    segments: int = Field(description="How many segment events the revision has.")
    chapters: int = Field(description="How many chapter events the revision has.")
    keywords: Keywords
    summary: Text | None


class FailedData(Record):
    """A job failed. Whatever has been finished stands."""

    recording: Named
    cause: Label


class DeletedData(Record):
    """The tombstone: all earlier revisions are withdrawn."""

    recording: Reference


class CloudEvent(Record):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    specversion: Literal["1.0"] = "1.0"
    source: Literal["earmark"] = "earmark"
    datacontenttype: Literal["application/json"] = "application/json"
    formatversion: Literal[1] = 1
    id: str = Field(description="The same each time this event is sent, and unlike any other event's.")
    subject: str = Field(description="The id of a search document: it has no revision in it.")
    time: datetime


class SegmentIndexed(CloudEvent):
    type: Literal["earmark.segment.indexed"] = "earmark.segment.indexed"
    data: SegmentData


class ChapterIndexed(CloudEvent):
    type: Literal["earmark.chapter.indexed"] = "earmark.chapter.indexed"
    data: ChapterData


class RecordingFinished(CloudEvent):
    type: Literal["earmark.recording.finished"] = "earmark.recording.finished"
    data: FinishedData


class RecordingFailed(CloudEvent):
    type: Literal["earmark.recording.failed"] = "earmark.recording.failed"
    data: FailedData


class RecordingDeleted(CloudEvent):
    type: Literal["earmark.recording.deleted"] = "earmark.recording.deleted"
    data: DeletedData


Indexed = SegmentIndexed | ChapterIndexed | RecordingFinished
AnyEvent = Indexed | RecordingFailed | RecordingDeleted


def json_schema() -> dict[str, Any]:
    """In draft 7, which AsyncAPI reads."""
    schema = TypeAdapter(AnyEvent).json_schema(mode="serialization", ref_template="#/definitions/{model}")
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "An Earmark event"}
    return heading | {"anyOf": schema["anyOf"], "definitions": schema["$defs"]}
