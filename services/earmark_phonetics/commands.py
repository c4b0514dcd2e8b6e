"""`earmark topics` and `earmark find`."""

import json
import os
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from typer import Argument, Option, echo

from earmark.errors import InputError, UsageError
from earmark.terminal import plain
from earmark.timeline import clock, span
from earmark_phonetics.settings import MOST_TOPICS

SHOWN_WORDS, SHOWN_PASSAGES = 10, 3
LEAST_SCORE = 0.6


def topics(
    results: Annotated[list[Path], Argument(exists=True, help="Folders that hold results, at any depth.")],
    out: Annotated[
        Path | None, Option(dir_okay=False, help="Write the interactive map to this HTML file.")
    ] = None,
    count: Annotated[
        int | None, Option(min=2, max=MOST_TOPICS, help="How many topics. Chosen if unset.")
    ] = None,
    terms: Annotated[
        bool, Option("--terms", help="Use discovered terms though there are transcripts.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the whole map.")] = False,
) -> None:
    """Map the topics of a recording or collection, by LDA over lemmas or discovered terms."""
    from earmark.records.index import REPORT_FILE
    from earmark.report.phonetics import topics_page
    from earmark_phonetics.collection import collection_map, result_folders

    if out and out.suffix.lower() not in (".html", ".htm"):
        raise UsageError("--out names the map's file, which ends in .html")
    if out and not out.parent.is_dir():
        raise UsageError(f"there is no folder {out.parent} to write {out.name} in")
    folders = result_folders(results)
    found = collection_map(
        folders, count, terms, lambda problem: echo(f"Skipped: {plain(problem)}", err=True)
    )
    if out:
        reports: dict[str | None, str] = {
            name: quote(
                os.fsencode(Path(os.path.relpath(folder / REPORT_FILE, out.parent.resolve())).as_posix())
            )
            for name, folder in folders.items()
        }
        title = f"Topics of {next(iter(folders)) if len(folders) == 1 else f'{len(folders)} recordings'}"
        out.write_text(topics_page(found, title, reports), "utf-8")
    if as_json:
        echo(found.model_dump_json(indent=2))
        return
    for number, topic in enumerate(found.topics, 1):
        words = ", ".join(word.text for word in topic.words[:SHOWN_WORDS])
        places = ", ".join(f"{it.recording} {clock(it.start_ms)}" for it in topic.passages[:SHOWN_PASSAGES])
        echo(f"{number:2} {topic.share:4.0%}  {plain(words)}\n         {plain(places)}")


def find(
    example: Annotated[
        Path, Argument(exists=True, help="A recording of a word or phrase, or a results folder.")
    ],
    recordings: Annotated[
        list[Path] | None,
        Argument(
            exists=True, help="Media files, or folders that hold results. By default, the example's own."
        ),
    ] = None,
    start: Annotated[str | None, Option(help="Where the example starts in its file: 83.2 or 1:23.2.")] = None,
    end: Annotated[str | None, Option(help="Where it ends.")] = None,
    least: Annotated[float, Option(min=0.2, max=1, help="The lowest score to show.")] = LEAST_SCORE,
    limit: Annotated[int, Option(min=1, help="The most occurrences to show.")] = 50,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Find where a spoken example recurs, best first, with no transcript."""
    from earmark_phonetics.collection import result_folders
    from earmark_phonetics.opening import opened
    from earmark_phonetics.spotting import example_of, search

    start_ms, end_ms = _milliseconds(start or "0"), _milliseconds(end) if end else None
    if end_ms is not None and end_ms <= start_ms:
        raise UsageError("--end must come after --start")
    if not (recordings or start or end):
        raise UsageError("name the recordings to search, or mark the example in one with --start and --end")
    places = [
        it
        for place in recordings or [example]
        for it in (result_folders([place]).values() if place.is_dir() else [place])
    ]
    with opened(example) as (media, channels):
        if start_ms >= media.duration_ms:
            raise UsageError(f"--start is past the end of {example}, at {clock(media.duration_ms)}")
        wanted = example_of(channels, span(start_ms, min(end_ms or media.duration_ms, media.duration_ms)))
    hits, unread = [], 0
    for place in dict.fromkeys(places):
        try:
            with opened(place) as (media, channels):
                name = os.path.relpath(place)
                hits += [
                    (hit, name)
                    for n, it in enumerate(channels)
                    for hit in search(wanted, it, media.whole, n, least)
                ]
        except InputError as problem:
            echo(f"Skipped: {plain(problem)}", err=True)
            unread += 1
    for hit, name in sorted(hits, key=lambda it: -it[0].score)[:limit]:
        if as_json:
            echo(json.dumps({"recording": name, **hit.at.model_dump(), "score": round(hit.score, 3)}))
        else:
            times = (f"{clock(ms)}.{ms % 1000 // 10:02}" for ms in (hit.at.start_ms, hit.at.end_ms))
            echo("{:.2f}  {:>10} {:>10}  {}".format(hit.score, *times, plain(name)))
    if unread:
        raise InputError(f"{unread} of {len(places)} recordings could not be searched")
    if not hits:
        echo(f"Nothing scores {least:g} or more. A lower --least finds looser matches.", err=True)


def _milliseconds(time: str) -> int:
    if not (parts := re.fullmatch(r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,6}(?:\.\d*)?)", time)):
        raise UsageError(f"{plain(time)} is not a time: write 83.2, 1:23.2 or 1:01:23.2")
    hours, minutes, seconds = (float(part or 0) for part in parts.groups())
    return round(1000 * (3600 * hours + 60 * minutes + seconds))
