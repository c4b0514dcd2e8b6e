"""Settings that several stages read. Each stage declares the rest of its own."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """The settings that affect one stage.

    Names are shared by all stages: a field `x` is set by `--set x=VALUE` or `EARMARK_X`.
    They are stored with results, so a secret is never a setting. One with `repr=False` is kept with the
    job but left out of its results.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)


class LanguageSettings(Settings):
    language: str | None = Field(
        None,
        pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*(, ?[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*)*$",
        description="The language's code, or a list to choose among, such as `en,es`. Detected if unset.",
    )

    @property
    def languages(self) -> list[str]:
        """The allowed codes without their regions. Empty allows all."""
        codes = self.language.lower().replace("_", "-").split(",") if self.language else []
        return list(dict.fromkeys(code.strip().partition("-")[0] for code in codes))


class NameSettings(Settings):
    speaker_names: dict[str, str] = Field({}, description='Names for speakers, such as `{"S1": "Host"}`.')

    def name_of(self, speaker: str) -> str:
        return self.speaker_names.get(speaker, speaker)


class RedactSwitch(Settings):
    redact: bool = Field(False, description="Remove personal details from the text and the audio.")


class ProfileSettings(Settings):
    profile: Literal["archive", "call"] = Field(
        "archive", description="`call` adds roles, call figures, and the issue, outcome and actions."
    )
