"""What the phonetic stages are asked for."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from earmark.files import describe
from earmark.settings import LanguageSettings, NameSettings, Settings

WEIGHTS = Path(__file__).with_name("network.npz")
NETWORK = "phone network"
MOST_TOPICS = 50


class PhoneticSettings(Settings):
    phonetics: bool = Field(
        False, description="Add phones, prosody, recurring terms, a topic map and sharper word times."
    )


class AnnotationSettings(LanguageSettings, NameSettings):
    term_chapters: bool = Field(
        False,
        description="With `phonetics`, take chapters from terms and prosody though there is a transcript.",
    )
    map_topics: int | None = Field(
        None, ge=2, le=MOST_TOPICS, description="The number of topics on the topic map. Chosen if unset."
    )
    dictionary_words: Literal["kmeans", "search"] | None = Field(
        None, description="With `phonetics`, also make words of the recognised phones, by this method."
    )


def fingerprints(_: Settings) -> dict[str, str]:
    from importlib.metadata import version

    return {NETWORK: describe(WEIGHTS).digest, "pocketsphinx en-us": version("pocketsphinx")}
