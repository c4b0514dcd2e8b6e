"""What a supervisor needs to know of a call."""

from earmark.timeline import Record


class Call(Record):
    talk_share: dict[str, float]
