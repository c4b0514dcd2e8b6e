"""How things are said."""

from earmark.timeline import Record, Span


class Phone(Span):
    symbol: str


class Phonetics(Record):
    pauses: list[Span]
