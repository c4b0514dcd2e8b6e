"""The table with one row per call."""

from collections.abc import Iterable, Sequence

from earmark.records.call import PEOPLE, Call, Remark, Side
from earmark.records.index import Index
from earmark.tables import Cell
from earmark.timeline import Span

Row = dict[str, Cell]

_NO_CALL = Call(talk_share={})


def call_table(indexes: Iterable[Index]) -> tuple[list[str], list[list[Cell]]]:
    """The header and the rows. Recordings that were not indexed as calls are passed over.

    Each category and each key of metadata gets a column. A cell is None where its figure is unknown.
    """
    rows = [call_row(index, index.call) for index in indexes if index.call]
    fixed = ["id", "name", "language", "duration_s", *_review(_NO_CALL)]
    header = [*fixed, *sorted({name for row in rows for name in row}.difference(fixed))]
    return header, [[row.get(name) for name in header] for row in rows]


def call_row(index: Index, call: Call) -> Row:
    recording = index.recording
    return {
        "id": recording.id,
        "name": recording.name,
        "language": recording.language,
        "duration_s": _seconds(recording.duration_ms),
        **_review(call),
        **{f"category:{each.name}": len(each.matches) for each in call.categories},
        **{f"meta:{key}": value for key, value in recording.metadata.items()},
    }


def _review(call: Call) -> Row:
    row = _cited("issue", call.issue) | _cited("outcome", call.outcome)
    row["actions"] = " | ".join(f"{action.speaker}: {action.text}" for action in call.actions)
    for role in PEOPLE:
        side = call.sides.get(role) or Side(speakers=[], talk_ms=0)
        longest = side.longest_monologue
        row |= {
            f"{role}_names": " | ".join(side.names(role)),
            f"{role}_talk_share": call.talk_share.get(role),
            f"{role}_words_per_minute": side.words_per_minute,
            f"{role}_interruptions": _count(side.interruptions),
            f"{role}_longest_monologue_s": _total_s([longest] if longest else None),
            f"{role}_response_s": _seconds(side.response_ms),
        }
    return row | {
        "silences": _count(call.silences),
        "silence_s": _total_s(call.silences),
        "holds": _count(call.holds),
        "hold_s": _total_s(call.holds),
        "transfers": len(call.transfers),
        "missing_categories": " | ".join(it.name for it in call.categories if it.required and not it.matches),
    }


def _cited(name: str, remark: Remark | None) -> Row:
    cells = (remark.text, remark.speaker, _seconds(remark.start_ms)) if remark else (None, None, None)
    return dict(zip((name, f"{name}_speaker", f"{name}_at_s"), cells, strict=True))


def _seconds(time_ms: int | None) -> float | None:
    return None if time_ms is None else round(time_ms / 1000, 1)


def _count(spans: Sequence[Span] | None) -> int | None:
    return None if spans is None else len(spans)


def _total_s(spans: Sequence[Span] | None) -> float | None:
    return None if spans is None else _seconds(sum(each.duration_ms for each in spans))
