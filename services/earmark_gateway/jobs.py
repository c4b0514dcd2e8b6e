"""Submitting recordings, and following, cancelling and retrying their jobs."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field, Json

from earmark.desk.states import JobView, Overview
from earmark.desk.verbs import Desk
from earmark.errors import NotFoundError, UsageError
from earmark.orders import MAX_ID_LENGTH, Lane, Order, make_order
from earmark.records.index import PASSING, Metadata
from earmark.timeline import Record
from earmark_gateway.gateway import Position, Served
from earmark_gateway.problems import refusals
from earmark_gateway.uploads import described, received, trace_of

router = APIRouter(tags=["jobs"])

CALLERS_SETTINGS = frozenset(
    """audio_tracks audio_channels audio_clock respoken_track raw_sample_rate sound_method
    speaker_method speakers min_speakers max_speakers speaker_names vocabulary
    chapter_method chapter_detail chapter_threshold keyword_method keyword_count summary_method summary_words
    agent_channel call_categories call_silence_s phonetics term_chapters map_topics dictionary_words
    caption_line_length caption_lines caption_min_ms caption_max_ms caption_reading_rate""".split()  # noqa: SIM905
)
"""None names a file, a model or an address, or weakens redaction. The rest are the operator's."""

JobName = Annotated[str, Path(description="The job's id, or a recording's id or key for its latest job.")]


class Submission(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    id: str | None = Field(None, min_length=1, max_length=MAX_ID_LENGTH)
    """Your own id. The default is the hash of the file."""
    metadata: Json[Metadata] = {}
    """Your own names and values, as a JSON object. They come back in results and events."""
    profile: Literal["archive", "call"] | None = None
    redact: bool = False
    """Remove personal details from text and audio. If the operator has set it, it stays on."""
    language: str | None = None
    """A language's code, or a list to choose among such as `en,es`. Detected if unset."""
    only: str = ""
    """Run these stages, with commas between them, what they need, and `publish`."""
    settings: Json[dict[str, Any]] = {}
    """A JSON object, such as `{"speakers": 2}`. Files, models and addresses are the operator's to set."""

    def order(self, lane: Lane, trace: dict[str, str]) -> Order:
        if refused := sorted(self.settings.keys() - CALLERS_SETTINGS):
            allowed = ", ".join(sorted(CALLERS_SETTINGS))
            raise UsageError(f"`settings` cannot hold {', '.join(refused)}. It takes {allowed}.")
        named = {"profile": self.profile, "language": self.language or None, "redact": self.redact or None}
        only = self.only.replace(",", " ").split()
        return make_order(
            only, self.settings | named, id=self.id, metadata=self.metadata, lane=lane, trace=trace
        )


class Admission(BaseModel):
    model_config = ConfigDict(extra="forbid")  # `?redact=true` must not pass unnoticed.

    lane: Lane = Field("batch", description="In the address, so that a full lane refuses before the upload.")


class Jobs(Record):
    jobs: list[JobView]
    next: int | None
    """Pass it as `after` for the next page."""


def cancelled_jobs(desk: Desk) -> list[JobView]:
    """No other list has a recording whose only job was cancelled. This reads the whole library's ledger."""
    views = []
    for recording in desk.recordings():
        with suppress(NotFoundError):
            if recording.last and recording.published != recording.revision:
                views.append(desk.state(recording.last.id).view)
    return [view for view in views if view.status == "cancelled"]


@router.post(
    "/recordings",
    status_code=202,
    responses=refusals(413, 429, 507),
    openapi_extra=described(
        Submission,
        file="Audio, video, or a transcript named .vtt, .srt or .txt.",
        transcript="Existing text, to be timed in place of the recognised words.",
    ),
)
async def submit(
    admission: Annotated[Admission, Query()], request: Request, response: Response, gateway: Served
) -> JobView:
    """Upload a recording and queue its job. The same file with the same fields gives the same job."""
    async with received(request, gateway, admission.lane, Submission, ["file", "transcript"]) as upload:
        order = await run_in_threadpool(upload.form.order, admission.lane, trace_of(request))
        if (order.id_of(upload.item) or "").startswith(PASSING):
            raise UsageError(f"ids that start with {PASSING} are Earmark's own")
        state = await run_in_threadpool(gateway.desk.submit, upload.item, order)
    response.headers["Location"] = f"/v1/jobs/{state.job.id}"
    return state.view


@router.get("/jobs")
def list_jobs(
    gateway: Served,
    status: Literal["open", "failed", "cancelled"] = "open",
    after: Position = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> Jobs:
    """The queued and running jobs, oldest first, or each recording's latest job if it ended so."""
    if status == "open":
        found = gateway.desk.open_jobs(after, limit)
    elif status == "failed":
        found = list(enumerate(gateway.desk.failed_jobs(after, limit), after + 1))
    else:
        found = list(enumerate(cancelled_jobs(gateway.desk)[after:][:limit], after + 1))
    return Jobs(jobs=[view for _, view in found], next=found[-1][0] if len(found) == limit else None)


@router.get("/jobs/{job}", responses=refusals(404))
async def get_job(
    job: JobName,
    request: Request,
    gateway: Served,
    wait: Annotated[float, Query(ge=0, le=60, description="Seconds to wait for the job to end.")] = 0,
) -> JobView:
    """A job's status, progress and stages."""
    return (await gateway.wait_for(job, request, wait)).view


@router.post("/jobs/{job}/cancel", responses=refusals(404, 409))
def cancel_job(job: JobName, gateway: Served) -> JobView:
    """The recording keeps any earlier results."""
    return gateway.desk.cancel(job).view


@router.post("/jobs/{job}/retry", status_code=202, responses=refusals(404, 409))
def retry_job(job: JobName, gateway: Served) -> JobView:
    """Queue a failed or cancelled job again, as a new job that starts from the work that was done."""
    return gateway.desk.retry(job).view


@router.get("/status")
def get_status(gateway: Served) -> Overview:
    """The backlog, failures, throughput and time left."""
    return gateway.desk.overview()
