"""The settings of recognition."""

from typing import Literal

from pydantic import Field

from earmark.settings import LanguageSettings, RedactSwitch


class AsrSettings(LanguageSettings, RedactSwitch):
    asr_model: str = Field(
        "openai/whisper-small",
        description="A Whisper model's hub name or folder, in Transformers' or CTranslate2's format.",
    )
    asr_device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", description="Where recognition runs. `auto` takes a CUDA device if there is one."
    )
    asr_condense: bool = Field(
        True,
        description="Hear speech in fewer frames. Turned off, recognition is slower.",
    )
    asr_digits: bool = Field(
        False, description="Expect dictated numbers, and tend to spell them in words. `redact` does so too."
    )
    vocabulary: list[str] = Field([], max_length=10_000, description="Names and terms to spell as given.")
