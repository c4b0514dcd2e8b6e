"""How a user describes a category of call."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

MOST_CATEGORIES = 200
MOST_CHARACTERS = 200_000  # They travel with every job.


def _has_words(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError(f"the phrase or example {text!r} has no words")
    return text


Wording = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=1000), AfterValidator(_has_words)
]


class Rule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    phrases: list[Wording] = []
    """Matched by their words."""
    examples: list[Wording] = []
    """Matched by their meaning."""
    unless: list[Wording] = []
    """What must not match: a sentence that holds one of these, or means it more nearly than any example."""
    speaker: Literal["agent", "caller", "system"] | None = None
    first_s: float | None = Field(None, gt=0)
    last_s: float | None = Field(None, gt=0)
    required: bool = False
    similarity: float = Field(0.6, gt=0, le=1)

    @model_validator(mode="before")
    @classmethod
    def _from_phrases(cls, given: object) -> object:
        if isinstance(given, dict) and (unknown := given.keys() - cls.model_fields.keys()):
            raise ValueError(f"a category has {', '.join(cls.model_fields)}, but no {min(unknown)}")
        return {"phrases": given} if isinstance(given, list) else given

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        if not (self.phrases or self.examples):
            raise ValueError("a category needs phrases or examples")
        return self


def _within_limits(rules: dict[str, Rule]) -> dict[str, Rule]:
    size = sum(len(text) for rule in rules.values() for text in rule.phrases + rule.examples + rule.unless)
    if len(rules) > MOST_CATEGORIES or size > MOST_CHARACTERS:
        raise ValueError(
            f"the limit is {MOST_CATEGORIES} categories with {MOST_CHARACTERS:,} characters in all"
        )
    return rules


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Rules = Annotated[dict[Name, Rule], AfterValidator(_within_limits)]
