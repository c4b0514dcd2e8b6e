"""One recording: its results, people's edits to it, and its deletion."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from earmark.desk.published import Published
from earmark.desk.states import JobView
from earmark.errors import ConflictError, UsageError
from earmark.graph import TRANSCRIPT
from earmark.records.edits import Correction, Edits
from earmark.records.index import INDEX_FILE, Identity, Index, key_of
from earmark.records.transcript import Transcript
from earmark.scripts import one_line
from earmark.timeline import Record
from earmark_gateway.downloads import send_file
from earmark_gateway.gateway import RecordingName, Served
from earmark_gateway.problems import refusals

router = APIRouter(prefix="/recordings/{recording}", tags=["recordings"], responses=refusals(404))

LONGEST_LINE, LONGEST_NAME = 5000, 200
Line = Annotated[str, AfterValidator(one_line)]

_ANY_FILE: dict[str, object] = {"content": {"*/*": {}}}


class File(Record):
    name: str
    size: int
    url: str


class Standing(Record):
    """A recording as it stands."""

    recording: Identity
    key: str
    job: JobView
    """Its latest."""
    published: int | None
    """The revision that the files belong to."""
    files: list[File]


class NewText(Correction):
    """This text replaces the words in this span, which is usually a segment's. Empty text removes them."""

    model_config = ConfigDict(extra="forbid", strict=True, defer_build=False)

    channel: int = Field(0, ge=0)
    text: Line = Field(max_length=LONGEST_LINE)


class NewName(BaseModel):
    model_config = ConfigDict(extra="forbid")

    speaker: str = Field(description="As the published transcript has it.")
    name: Line = Field(max_length=LONGEST_NAME, description="Another speaker's name joins the two.")


@router.get("")
def get_recording(recording: RecordingName, gateway: Served) -> Standing:
    """Its latest job, and the files of its newest results."""
    revision = gateway.desk.recording(recording).published
    job = gateway.desk.latest(key_of(recording)).view
    blobs = gateway.desk.published(recording).publication.files if revision else {}
    files = [
        File(name=name, size=blob.size, url=f"/v1/recordings/{job.key}/files/{name}")
        for name, blob in blobs.items()
    ]
    return Standing(recording=job.recording, key=job.key, job=job, published=revision, files=files)


@router.delete("", status_code=204)
def delete_recording(recording: RecordingName, gateway: Served) -> None:
    """Remove its audio, results, jobs, edits and events, and leave a tombstone event."""
    gateway.desk.delete(recording)


@router.get("/index", response_model=Index)
def get_index(recording: RecordingName, gateway: Served) -> Response:
    """`index.json` of its newest results."""
    with gateway.desk.published(recording).open(INDEX_FILE) as file:
        return Response(file.read(), media_type="application/json")


@router.get(
    "/files/{name}",
    response_class=Response,
    responses={200: _ANY_FILE, 206: _ANY_FILE, 304: {}} | refusals(416),
)
def get_file(
    recording: RecordingName,
    name: Annotated[str, Path(examples=["captions.vtt", "audio.m4a"])],
    request: Request,
    gateway: Served,
) -> Response:
    """Any file of its results folder. `Range`, `If-Range` and `If-None-Match` are honoured."""
    return send_file(request, gateway.desk.published(recording), name)


@router.get("/edits")
def get_edits(recording: RecordingName, gateway: Served) -> Edits:
    """Its corrections and renamings. Those of a redacted recording are worded as they were published."""
    desk, published = gateway.desk, gateway.desk.published(recording)
    edits = desk.read_edits(key_of(recording), desk.recording(recording).edits)
    return edits.as_in(_transcript(published)) if edits.corrections and published.state.job.hider else edits


@router.post("/corrections", status_code=202, responses=refusals(409))
def correct(recording: RecordingName, new: NewText, gateway: Served) -> JobView:
    """Correct a line. The job carries it to every export, to search and to events."""
    published = gateway.desk.published(recording)
    segments, correction = _transcript(published).segments, Correction(**new.model_dump())
    channels = {0, *(segment.channel for segment in segments)}
    if new.end_ms > published.state.duration_ms or new.channel not in channels:
        raise UsageError("the recording has no such span or channel")
    return gateway.desk.edit(recording, lambda edits: edits.correcting(correction, segments)).view


@router.post("/renamings", status_code=202, responses=refusals(409))
def rename(recording: RecordingName, new: NewName, gateway: Served) -> JobView:
    """Name a speaker throughout."""
    segments = _transcript(gateway.desk.published(recording)).segments
    if not new.name:
        raise UsageError("the name is empty")
    if all(segment.speaker != new.speaker for segment in segments):
        raise ConflictError(f"no line of the transcript is spoken by {new.speaker}")
    return gateway.desk.edit(recording, lambda edits: edits.renaming(new.speaker, new.name, segments)).view


@router.delete("/edits", status_code=202, responses=refusals(409))
def discard_edits(recording: RecordingName, gateway: Served) -> JobView:
    """Go back to the transcript as it was recognised."""
    if gateway.desk.published(recording).state.job.hider:
        raise ConflictError("a redacted recording keeps no earlier transcript to go back to")
    return gateway.desk.edit(recording, lambda _: Edits()).view


def _transcript(published: Published) -> Transcript:
    if not (transcript := published.artifact(TRANSCRIPT, Transcript)):
        raise ConflictError("the recording has no transcript")
    return transcript
