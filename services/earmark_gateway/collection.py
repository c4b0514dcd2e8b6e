"""The whole library: its list, search, themes and tables."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BeforeValidator, StringConstraints

from earmark.call_table import call_table
from earmark.errors import NotFoundError
from earmark.events.opensearch import bulk_actions
from earmark.records.call import CallReview
from earmark.records.index import Index, key_of
from earmark.records.sounds import SoundLabel
from earmark.search import records
from earmark.search.records import LONGEST_QUERY, MOST_MATCHES, Catalogue, Facets, Filter, Hits, Mode, Sort
from earmark.tables import csv_lines
from earmark.themes import Themes
from earmark_gateway.catalogue import catalogue_csv
from earmark_gateway.downloads import attachment
from earmark_gateway.gateway import Position, Served

router = APIRouter(tags=["library"])

_MOST_VALUES = 100
_ACTIONS_A_CHUNK = 500

Day = Annotated[date | None, BeforeValidator(date.fromisoformat)]  # Pydantic would take a number too.
Values = Annotated[list[str], Query(max_length=_MOST_VALUES)]
Text = Annotated[str, Query(max_length=LONGEST_QUERY)]
Part = Annotated[str, Query(max_length=LONGEST_QUERY, description="Of a name, id, keyword or metadata.")]
Pair = Annotated[str, StringConstraints(pattern="^[^=]+=")]


def filter_of(
    gateway: Served,
    recording: Values = [],  # noqa: B006
    speaker: Values = [],  # noqa: B006
    language: Values = [],  # noqa: B006
    sound: Annotated[list[SoundLabel], Query(max_length=_MOST_VALUES)] = [],  # noqa: B006
    meta: Annotated[list[Pair], Query(max_length=_MOST_VALUES, description="NAME=VALUE")] = [],  # noqa: B006
    since: Day = None,
    until: Day = None,
    theme: Text = "",
) -> Filter:
    if theme:
        keys = {key for it in gateway.search.themes().themes if it.name == theme for key in it.recordings}
        # An empty list would let every recording pass.
        recording = list(keys.intersection(map(key_of, recording)) if recording else keys) or [key_of("")]
    return Filter(
        recordings=recording,
        speakers=speaker,
        languages=language,
        sounds=sound,
        since=since,
        until=until,
        metadata=dict(pair.partition("=")[::2] for pair in meta),
    )


Filtered = Annotated[Filter, Depends(filter_of)]


class Table(Response):
    media_type = "text/csv"


class Lines(StreamingResponse):
    media_type = "application/x-ndjson"


@router.get("/recordings")
def list_recordings(
    gateway: Served,
    filter: Filtered,
    text: Part = "",
    sort: Sort = "date",
    order: Literal["descending", "ascending"] = "descending",
    offset: Position = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Catalogue:
    """The recordings that have results."""
    return gateway.search.catalogue(
        filter, text=text, sort=sort, descending=order == "descending", offset=offset, limit=limit
    )


@router.get("/search")
def search(
    gateway: Served,
    filter: Filtered,
    q: Text,
    mode: Mode = "all",
    offset: Annotated[int, Query(ge=0, le=MOST_MATCHES)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
) -> Hits:
    """Moments, by words, by a phrase in double quotes, and by meaning."""
    return gateway.search.find(records.Query(text=q, mode=mode, filter=filter, offset=offset, limit=limit))


@router.get("/facets")
def get_facets(gateway: Served, filter: Filtered) -> Facets:
    """The values that there are to filter by."""
    return gateway.search.facets(filter)


@router.get("/themes")
def get_themes(gateway: Served) -> Themes:
    """Clusters of the library's keywords, each with the keys of its recordings."""
    return gateway.search.themes()


@router.get("/exports/catalogue.csv", response_class=Table)
def export_catalogue(gateway: Served, filter: Filtered, text: Part = "") -> Table:
    """One row for each recording."""
    entries = gateway.search.catalogue(filter, text, limit=None).entries
    return Table(catalogue_csv(entries), headers=attachment("catalogue.csv"))


@router.get("/exports/calls.csv", response_class=Table)
def export_calls(gateway: Served, filter: Filtered, text: Part = "") -> Table:
    """One row for each recording that was indexed with the call profile."""

    def calls() -> Iterator[Index]:
        for entry in gateway.search.catalogue(filter, text, limit=None).entries:
            with suppress(NotFoundError, FileNotFoundError):  # It has just been deleted.
                if review := gateway.desk.published(entry.key).artifact("call", CallReview):
                    yield Index(recording=entry, call=review.call)

    return Table("".join(csv_lines(*call_table(calls()))), headers=attachment("calls.csv"))


@router.get("/exports/opensearch.ndjson", response_class=Lines)
def export_opensearch(gateway: Served, index: str = "earmark") -> Lines:
    """The whole library as actions for OpenSearch's bulk API."""
    actions = bulk_actions(gateway.desk, index)

    def chunks() -> Iterator[bytes]:
        while batch := list(islice(actions, _ACTIONS_A_CHUNK)):
            yield b"".join(lines for _, lines in batch)

    return Lines(chunks(), headers=attachment("opensearch.ndjson"))
