"""`earmark themes` and `earmark eval keywords`."""

from pathlib import Path
from statistics import fmean
from typing import Annotated

from typer import Argument, Option, echo

SHOWN_KEYWORDS, SHOWN_RECORDINGS = 10, 5


def themes(
    results: Annotated[list[Path], Argument(exists=True, help="Folders that hold results, at any depth.")],
    count: Annotated[int | None, Option(min=1, max=100, help="How many themes. Chosen if unset.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print all members and their places on a map.")] = False,
    embedding_model: Annotated[str | None, Option(help="As the setting of that name.")] = None,
) -> None:
    """Show the themes of a collection, by clustering its recordings' keywords."""
    from earmark.config import resolve
    from earmark.themes import find_themes, read_collection

    model = str(resolve({"embedding_model": embedding_model})["embedding_model"])
    found = find_themes(
        read_collection(results, lambda problem: echo(f"Skipped: {problem}", err=True)), model, count
    )
    if as_json:
        echo(found.model_dump_json(indent=2))
        return
    for theme in found.themes:
        echo(f"{theme.name} (in {len(theme.recordings)} of {found.recordings} recordings)")
        echo(f"  keywords    {_first([keyword.text for keyword in theme.keywords], SHOWN_KEYWORDS)}")
        echo(f"  recordings  {_first(theme.recordings, SHOWN_RECORDINGS)}\n")
    echo(f"Silhouette {found.silhouette:.2f}")


def _first(items: list[str], count: int) -> str:
    return ", ".join(items[:count]) + (f" and {len(items) - count} more" if len(items) > count else "")


def evaluate(
    results: Annotated[list[Path], Argument(help="Results folders, or their index.json files.")],
    reference: Annotated[
        Path,
        Option(
            exists=True,
            help="Your keywords, one a line: a text file for one recording, or a folder of .txt files "
            "named like the recordings.",
        ),
    ],
    first: Annotated[int, Option(min=1, help="How many of the best keywords are scored.")] = 10,
) -> None:
    """Score keywords against your own: F1 of the first ten, by stems."""
    from earmark.metrics.keywords import keyphrase_f1
    from earmark.text.references import with_references

    rows = []
    for index, wanted in with_references(results, reference, "keywords"):
        found = [keyword.text for keyword in index.keywords]
        rows.append((keyphrase_f1(wanted, found, index.recording.language, first), index.recording.name))
    if len(rows) > 1:
        rows.append((fmean(score for score, _ in rows), "mean"))
    echo(f"{f'F1@{first}':>7}  recording")
    for score, name in rows:
        echo(f"{score:7.1%}  {name}")
