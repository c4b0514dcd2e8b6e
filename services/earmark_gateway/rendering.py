"""The library's templates, which build on the report's."""

from datetime import date
from pathlib import PurePath
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader

from earmark import report
from earmark.records.media import TRANSCRIPT_SUFFIXES
from earmark.threads import once


@once
def templates() -> Environment:
    shared = report.templates()
    assert shared.loader
    environment = shared.overlay(loader=ChoiceLoader([PackageLoader(__package__), shared.loader]))
    environment.filters = shared.filters | {
        "length_of_time": _length_of_time,
        "day": _day,
        "has_audio": _has_audio,
    }
    return environment


def page(request: Request, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
    asked = [(name, value) for name, value in request.query_params.multi_items() if value]

    def changed(**values: object) -> str:
        """This page's address with other values, or without those that are None."""
        kept = [pair for pair in asked if pair[0] not in (*values, "offset")]
        return "?" + urlencode([*kept, *((name, it) for name, it in values.items() if it is not None)])

    def toggled(name: str, value: str) -> str:
        kept = [pair for pair in asked if pair != (name, value) and pair[0] != "offset"]
        return "?" + urlencode(kept if (name, value) in asked else [*kept, (name, value)])

    settings = request.app.state.gateway.settings
    common = {"asked": asked, "changed": changed, "toggled": toggled, "path": request.scope["path"]}
    limits = {"has_token": bool(settings.token), "max_upload_bytes": settings.max_upload_bytes}
    return HTMLResponse(templates().get_template(template).render(common | limits | context), status)


def _length_of_time(time_ms: int) -> str:
    hours, minutes = divmod(round(time_ms / 60_000), 60)
    if time_ms < 60_000:
        return f"{time_ms // 1000} s"
    return f"{hours:,} h" if hours >= 100 else f"{hours} h {minutes} min" if hours else f"{minutes} min"


def _day(day: date) -> str:
    return f"{day.day} {day:%b} {day.year}"


def _has_audio(name: str) -> bool:
    return PurePath(name).suffix.lower() not in TRANSCRIPT_SUFFIXES
