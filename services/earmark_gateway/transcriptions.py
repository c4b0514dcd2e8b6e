"""OpenAI's transcription endpoint. As there, nothing is kept once the answer has been made."""

import json
import math
import uuid
import zlib
from collections.abc import Iterator
from contextlib import suppress
from statistics import fmean
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.sse import format_sse_event
from pydantic import BaseModel, ConfigDict, Field

from earmark.desk.published import Published
from earmark.errors import InputError, NotFoundError, UnavailableError
from earmark.graph import FIRST, TRANSCRIPT
from earmark.job import Task
from earmark.orders import Order, make_order
from earmark.records.index import PASSING, Index, key_of
from earmark.records.transcript import Segment, spell
from earmark.report import language_name
from earmark.timeline import Span
from earmark_gateway.gateway import PASSING_SUFFIX, Served
from earmark_gateway.problems import refusals
from earmark_gateway.uploads import described, received, trace_of

router = APIRouter(tags=["OpenAI"])

_LONGEST_TERM = 4  # words


class Asked(BaseModel):
    """Other fields of OpenAI's, such as `temperature` and `chunking_strategy`, are accepted and ignored."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    model: str = ""
    """Any name. The operator chooses the model."""
    language: str = ""
    languages: list[str] = Field([], alias="languages[]")
    prompt: str = ""
    """If it is a list of terms with commas between them, they are spelt as given. Prose is ignored."""
    keywords: list[str] = Field([], alias="keywords[]")
    response_format: Literal["json", "text", "srt", "vtt", "verbose_json", "diarized_json"] = "json"
    timestamp_granularities: list[Literal["word", "segment"]] = Field([], alias="timestamp_granularities[]")
    stream: bool = False
    """The events are sent together, when the whole file has been recognised."""
    known_speaker_names: list[str] = Field([], alias="known_speaker_names[]", max_length=0)
    """Not supported."""

    def order(self, id: str, trace: dict[str, str]) -> Order:
        terms = [term.strip(" .\n") for term in self.prompt.split(",")]
        is_list = all(0 < len(term.split()) <= _LONGEST_TERM for term in terms)
        settings = {
            "language": self.language or ",".join(self.languages) or None,
            "vocabulary": [*self.keywords, *(terms if is_list else [])] or None,
            "profile": "archive",
        }
        only = [TRANSCRIPT, *(["speakers"] if self.response_format == "diarized_json" else [])]
        return make_order(only, settings, id=id, lane="urgent", trace=trace)


@router.post(
    "/audio/transcriptions",
    responses={200: {"content": {"text/plain": {}, "text/event-stream": {}}}} | refusals(413, 429, 507),
    openapi_extra=described(Asked, file="Audio or video."),
)
async def transcribe(request: Request, gateway: Served) -> Response:
    """Transcribe a file in the urgent lane and answer when it is done, as OpenAI's endpoint does."""
    desk, name = gateway.desk, f"{PASSING}{uuid.uuid4().hex}"
    mark = gateway.scratch / f"{key_of(name)}{PASSING_SUFFIX}"
    mark.touch()
    try:
        async with received(request, gateway, "urgent", Asked, ["file"]) as upload:
            order = await run_in_threadpool(upload.form.order, name, trace_of(request))
            state = await run_in_threadpool(desk.submit, upload.item, order)
        state = await gateway.wait_for(state.job.id, request, math.inf)
        if not state.ended_at:
            raise HTTPException(503, "the request was broken off before the transcript was made")
        if state.cause:
            raise (InputError if Task(stage=FIRST).name in state.failures else UnavailableError)(state.cause)
        return await run_in_threadpool(_answer, upload.form, Published(state, desk.store))
    finally:
        with suppress(NotFoundError):
            await run_in_threadpool(desk.delete, name)
        mark.unlink()


def _answer(asked: Asked, published: Published) -> Response:
    if asked.response_format in ("srt", "vtt"):
        with published.open(f"captions.{asked.response_format}") as captions:
            return PlainTextResponse(captions.read())
    index = published.index
    text = spell([word for segment in index.segments for word in segment.words])
    seconds = index.recording.duration_ms / 1000
    whole: dict[str, Any] = {"text": text, "usage": {"type": "duration", "seconds": math.ceil(seconds)}}
    if asked.stream:
        events = (format_sse_event(data_str=json.dumps(event)) for event in _events(asked, index, text))
        return Response(b"".join(events), media_type="text/event-stream")
    if asked.response_format == "text":
        return PlainTextResponse(text + "\n")
    if asked.response_format == "diarized_json":
        whole |= {"task": "transcribe", "duration": seconds, "segments": _diarized(index)}
    if asked.response_format == "verbose_json":
        language = language_name(index.recording.language or "und").lower()
        segments = [_verbose(number, segment) for number, segment in enumerate(index.segments)]
        whole |= {"task": "transcribe", "duration": seconds, "language": language, "segments": segments}
        if "word" in asked.timestamp_granularities:
            whole["words"] = [
                {"word": word.text, **_times(word)} for it in index.segments for word in it.words
            ]
    return JSONResponse(whole)


def _times(span: Span) -> dict[str, float]:
    return {"start": span.start_ms / 1000, "end": span.end_ms / 1000}


def _verbose(number: int, segment: Segment) -> dict[str, object]:
    """Sentences are not the decoder's windows, so they have no `seek`, `tokens` or `no_speech_prob`."""
    logs = [math.log(max(word.confidence, 1e-3)) for word in segment.words if word.confidence is not None]
    text = segment.text.encode()
    return {
        "id": number,
        **_times(segment),
        "text": segment.text if segment.words[0].attached else f" {segment.text}",
        "avg_logprob": round(fmean(logs or [0]), 4),
        "compression_ratio": round(len(text) / len(zlib.compress(text)), 4),
        "seek": 0,
        "tokens": [],
        "temperature": 0,
        "no_speech_prob": 0,
    }


def _diarized(index: Index) -> list[dict[str, object]]:
    """OpenAI names speakers A, B, C, in the order in which they first speak."""
    speakers = dict.fromkeys(segment.speaker for segment in index.segments)
    letters = {it: chr(ord("A") + n % 26) * (1 + n // 26) for n, it in enumerate(speakers)}
    kind = "transcript.text.segment"
    return [
        {"type": kind, "id": it.id, **_times(it), "speaker": letters[it.speaker], "text": it.text}
        for it in index.segments
    ]


def _events(asked: Asked, index: Index, text: str) -> Iterator[dict[str, object]]:
    if asked.response_format == "diarized_json":
        yield from _diarized(index)
    else:
        yield {"type": "transcript.text.delta", "delta": text}
    yield {"type": "transcript.text.done", "text": text}
