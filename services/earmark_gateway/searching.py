"""`earmark search`, `earmark events` and `earmark export opensearch`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, echo, style

from earmark.errors import UsageError
from earmark.terminal import plain

if TYPE_CHECKING:
    from earmark.search.records import Hit, Hits

After = Annotated[
    int, Option(min=0, max=2**62, metavar="POSITION", help="Only what came after this position.")
]
Day = ["%Y-%m-%d"]

_REQUEST_BYTES = 10 * 2**20


def search(
    words: Annotated[
        list[str] | None, Argument(help='What to find. A part in "double quotes" must be exact.')
    ] = None,
    mode: Annotated[Literal["all", "words", "meaning"], Option(help="What counts as a match.")] = "all",
    speaker: Annotated[list[str] | None, Option(help="Only what this speaker says.")] = None,
    sound: Annotated[
        list[str] | None, Option(help="Only with this sound, such as music or applause.")
    ] = None,
    language: Annotated[
        list[str] | None, Option(metavar="CODE", help="Only what is in this language.")
    ] = None,
    since: Annotated[datetime | None, Option(formats=Day, help="The first day.")] = None,
    until: Annotated[datetime | None, Option(formats=Day, help="The last day.")] = None,
    meta: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="Only with this metadata.")] = None,
    recording: Annotated[list[str] | None, Option(metavar="ID", help="Only in this recording.")] = None,
    limit: Annotated[int, Option(help="How many hits are shown.")] = 20,
    offset: Annotated[int, Option(help="How many are skipped.")] = 0,
    as_json: Annotated[bool, Option("--json", help="Print JSON, one hit a line.")] = False,
    rebuild: Annotated[
        bool, Option("--rebuild", help="Make the search store anew from the library.")
    ] = False,
) -> None:
    """Find moments in the library, by words, phrases and meaning."""
    from pydantic import ValidationError

    from earmark.desk.opening import open_desk
    from earmark.search import open_search
    from earmark.search.records import Query

    if not (words or rebuild):
        raise UsageError("say what to search for, or give --rebuild")
    if not all("=" in pair for pair in meta or []):
        raise UsageError("--meta takes KEY=VALUE")
    wanted = {
        "recordings": recording or [],
        "speakers": speaker or [],
        "languages": language or [],
        "sounds": sound or [],
        "since": since,
        "until": until,
        "metadata": dict(pair.split("=", 1) for pair in meta or []),
    }
    try:
        query = Query.model_validate(
            {
                "text": plain(" ".join(words or [])),
                "mode": mode,
                "filter": wanted,
                "offset": offset,
                "limit": limit,
            }
        )
    except ValidationError as error:
        problem = error.errors()[0]
        name = next(part for part in reversed(problem["loc"]) if isinstance(part, str))
        raise UsageError(f"wrong {name}: {problem['msg']}") from error

    with open_desk() as desk, open_search(desk) as library:
        for count, _ in enumerate(library.updates(rebuild=rebuild), 1):
            if count % 100 == 0:
                echo(f"Updating the search store: {count:,} recordings so far", err=True)
        if words:
            _show(library.find(query), as_json)
        else:
            echo(f"The search store holds {library.catalogue(limit=0).total:,} recordings.")


def _show(found: "Hits", as_json: bool) -> None:
    for hit in found.hits:
        echo(hit.model_dump_json() if as_json else _told(hit))
    for note in found.notes:
        echo(plain(note), err=True)
    total = f"{'over ' if found.capped else ''}{found.total:,}"
    echo(f"Showing {len(found.hits):,} of {total} hits." if found.total else "Nothing was found.", err=True)


def _told(hit: "Hit") -> str:
    from earmark.timeline import clock

    facts = [
        hit.recording.name,
        clock(hit.start_ms),
        hit.speaker,
        hit.similarity and f"by meaning, {hit.similarity:.2f}",
    ]
    text = "".join(
        style(plain(it.text), bold=True, underline=True) if it.matched else plain(it.text)
        for it in hit.pieces
    )
    return f"{style(plain('  '.join(map(str, filter(None, facts)))), fg='cyan')}\n    {text}"


def events(
    after: After = 0,
    kind: Annotated[
        Literal["segment", "chapter", "recording"] | None, Option(help="Only events of this kind.")
    ] = None,
    following: Annotated[bool, Option("--follow", "-f", help="Go on as more come.")] = False,
) -> None:
    """Print the events for search systems: a CloudEvent a line, with its position as `sequence`."""
    from earmark.desk.opening import open_desk
    from earmark.events.following import follow

    with open_desk() as desk:
        for page in follow(desk.events, after, kind):
            if not (page or following):
                return
            sys.stdout.buffer.writelines(
                b'{"sequence":"%020d",%b\n' % (position, body[1:]) for position, body in page
            )
            sys.stdout.buffer.flush()


def opensearch(
    index: Annotated[str, Option(help="The name of the OpenSearch index.")] = "earmark",
    after: After = 0,
    out: Annotated[
        Path | None,
        Option(
            file_okay=False, help="An empty folder, for files of one request each. The position is printed."
        ),
    ] = None,
) -> None:
    """Print the library, or what has changed in it, for OpenSearch's bulk API."""
    from earmark.desk.opening import open_desk
    from earmark.events.opensearch import bulk_actions

    position, request, written = after, bytearray(), 0

    def send() -> None:
        nonlocal written
        written += 1
        if not out:
            sys.stdout.buffer.write(request)
        elif request:
            (out / f"{written:06}.ndjson").write_bytes(request)
        request.clear()

    if out:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise UsageError(f"{out} is not empty, and old requests would be mixed with the new")
    with open_desk() as desk:
        for position, action in bulk_actions(desk, index, after):  # noqa: B007
            if len(request) + len(action) > _REQUEST_BYTES:
                send()
            request += action
    send()
    echo(position if out else f"For later changes, add --after {position}", err=not out)
