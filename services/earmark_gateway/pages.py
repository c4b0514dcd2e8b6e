"""The web library."""

import re
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from earmark import report
from earmark.errors import NotFoundError
from earmark.records.index import Playback, key_of
from earmark.search import records
from earmark.search.records import MOST_MATCHES, Filter, Mode, Sort
from earmark_gateway import access
from earmark_gateway.collection import Filtered, Text
from earmark_gateway.gateway import Position, RecordingName, Served
from earmark_gateway.jobs import cancelled_jobs
from earmark_gateway.rendering import page, templates

router = APIRouter()

_RECORDINGS, _HITS, _JOBS = 25, 20, 50  # on a page
_WATCHED_JOBS = 5
_EXAMPLES = 4  # recordings of a theme
_MAPPED = 80  # keywords of all themes
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/")
def library(
    request: Request,
    gateway: Served,
    filter: Filtered,
    q: Text = "",
    mode: Mode = "all",
    text: Text = "",
    sort: Sort = "date",
    offset: Position = 0,
) -> Response:
    search = gateway.search
    shown = {"filter": filter, "facets": search.facets(filter), "offset": offset, "q": q}
    if q.strip():
        query = records.Query(text=q, mode=mode, filter=filter, offset=min(offset, MOST_MATCHES), limit=_HITS)
        named = search.catalogue(filter, text=q.strip('" '), limit=1).total
        return page(
            request, "hits.html", found=search.find(query), named=named, mode=mode, size=_HITS, **shown
        )
    found = search.catalogue(
        filter, text=text, sort=sort, descending=sort != "name", offset=offset, limit=_RECORDINGS
    )
    return page(request, "recordings.html", found=found, text=text, sort=sort, size=_RECORDINGS, **shown)


@router.get("/themes")
def themes(request: Request, gateway: Served) -> Response:
    found = gateway.search.themes()
    keys = [key for theme in found.themes for key in theme.recordings[:_EXAMPLES]]
    entries = gateway.search.catalogue(Filter(recordings=keys), limit=None).entries if keys else []
    # The best keyword of each theme claims its label first.
    mapped = [
        (number, theme.keywords[rank])
        for rank in range(_MAPPED // max(len(found.themes), 1))
        for number, theme in enumerate(found.themes)
        if rank < len(theme.keywords)
    ]
    examples = {entry.key: entry for entry in entries}
    return page(request, "themes.html", found=found, mapped=mapped, examples=examples, most=_EXAMPLES)


@router.get("/jobs")
def jobs(request: Request, gateway: Served, offset: Position = 0) -> Response:
    desk = gateway.desk
    open_jobs = [view for _, view in desk.open_jobs(0, _JOBS)]
    failed = desk.failed_jobs(offset, _JOBS)
    return page(
        request,
        "jobs.html",
        overview=desk.overview(),
        open=open_jobs,
        failed=failed,
        offset=offset,
        size=_JOBS,
    )


@router.get("/jobs/cancelled")
def cancelled(request: Request, gateway: Served, offset: Position = 0) -> Response:
    views = cancelled_jobs(gateway.desk)
    return page(request, "cancelled.html", jobs=views, offset=offset, size=_JOBS)


@router.get("/activity")
def activity(
    request: Request,
    gateway: Served,
    own: Annotated[list[str], Query(max_length=50)] = [],  # noqa: B006
) -> Response:
    """A part of the library's page: the first open jobs, and those of the browser's own that went wrong."""
    desk = gateway.desk
    views = [view for _, view in desk.open_jobs(0, _WATCHED_JOBS) if not view.recording.is_passing]
    more = desk.queue.length("urgent") + desk.queue.length("batch") - _WATCHED_JOBS
    for key in own:
        with suppress(NotFoundError):
            if (view := desk.latest(key).view).status in ("failed", "cancelled"):
                views.append(view)
    return page(request, "activity.html", jobs=views, more=more)


@router.get("/recordings/{recording}")
def recording_page(recording: RecordingName, request: Request, gateway: Served) -> Response:
    job = gateway.desk.latest(key_of(recording)).view
    if not gateway.desk.recording(recording).published:
        return page(request, "unfinished.html", job=job)
    published = gateway.desk.published(recording)
    publication, player = published.publication, None
    if playback := published.artifact("playback", Playback):
        audio = next(name for name, blob in publication.files.items() if blob == playback.audio)
        player = report.Player(audio, published.files.read(playback.peaks))
    shown = report.context(published.index, player, publication.purposes, f"/v1/recordings/{job.key}/files/")
    return page(request, "recording.html", job=job, is_redacted=bool(published.state.job.hider), **shown)


@router.get("/static/{name}.js")
def script(name: Literal["library", "login", "recording"]) -> Response:
    return Response(templates().get_template(f"{name}.js").render(), media_type="text/javascript")


@router.get("/login")
def login_page(request: Request, gateway: Served) -> Response:
    return (
        page(request, "login.html", refused=False) if gateway.settings.token else RedirectResponse("/", 303)
    )


@router.post("/login")
def log_in(
    request: Request, gateway: Served, token: Annotated[str, Form()] = "", next: str = "/"
) -> Response:
    known = gateway.settings.token
    if not (known and access.is_token(token, known)):
        return page(request, "login.html", 403, refused=True)
    response = RedirectResponse(next if _OWN_PAGE.fullmatch(next) else "/", 303)
    access.start_session(request, response, known)
    return response


@router.post("/logout")
def log_out() -> Response:
    response = RedirectResponse("/login", 303)
    response.delete_cookie(access.COOKIE)
    return response
