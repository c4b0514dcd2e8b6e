"""The table of a collection, with one row for each recording."""

from collections.abc import Sequence

from earmark.search.records import Entry
from earmark.tables import Cell, csv_lines

_COLUMNS = (
    "id",
    "name",
    "date",
    "duration_s",
    "language",
    "speakers",
    "keywords",
    "summary",
    "key",
    "revision",
)


def catalogue_csv(entries: Sequence[Entry]) -> str:
    """Each name in the recordings' metadata gets a column."""
    names = sorted({name for entry in entries for name in entry.metadata})

    def row(entry: Entry) -> list[Cell]:
        return [
            entry.id,
            entry.name,
            entry.date.isoformat(),
            entry.duration_ms / 1000,
            entry.language,
            " | ".join(entry.speakers),
            " | ".join(entry.keywords),
            entry.summary,
            entry.key,
            entry.revision,
            *map(entry.metadata.get, names),
        ]

    return "".join(csv_lines([*_COLUMNS, *(f"meta:{name}" for name in names)], map(row, entries)))
