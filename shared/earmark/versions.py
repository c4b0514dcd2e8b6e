"""Reading stored records, which say which version of their format they have."""

from typing import TypeVar

from pydantic import ValidationError

from earmark.errors import EarmarkError
from earmark.timeline import Record

R = TypeVar("R", bound=Record)


class NewerFormatError(EarmarkError):
    def __init__(self, what: object, version: object) -> None:
        super().__init__(
            f"{what} has format version {version}, which a newer Earmark wrote. Upgrade Earmark to read it."
        )


def load(kind: type[R], content: bytes, what: object = "a stored record") -> R:
    try:
        return kind.model_validate_json(content)
    except ValidationError as error:
        for problem in error.errors():
            if problem["loc"] == ("format_version",) and isinstance(problem["input"], int):
                raise NewerFormatError(what, problem["input"]) from None
        raise
