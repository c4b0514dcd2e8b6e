"""Chapter titles and summaries."""

from typing import Literal

from pydantic import Field

from earmark.files import Files
from earmark.language_model import LanguageModelSettings
from earmark.records.keywords import Keywords
from earmark.records.summary import Digest
from earmark.records.topics import Embeddings, Topics
from earmark.records.transcript import Transcript
from earmark.stage import stage


class SummarySettings(LanguageModelSettings):
    summary_words: int | None = Field(
        None,
        ge=5,
        le=5000,
        description="The most words in the summary. If unset, about 100, and more for many chapters.",
    )
    summary_method: Literal["coverage", "word_frequency", "pagerank"] = Field(
        "coverage",
        description="How the summary's sentences are chosen. `coverage` covers every chapter.",
    )


@stage(version=4)
def summary(
    transcript: Transcript,
    embed: Embeddings,
    topics: Topics,
    keywords: Keywords,
    settings: SummarySettings,
    files: Files,
) -> Digest:
    import io

    import numpy as np

    from earmark_summary.digest import digest
    from earmark_summary.material import Material

    material = Material(transcript, np.load(io.BytesIO(files.read(embed.vectors))), embed.fingerprint)
    return digest(material, topics.topics, keywords, settings)
