"""Keyphrases, the names among them, and their clusters."""

from typing import Literal

from pydantic import Field

from earmark.embedding_settings import EmbeddingSettings
from earmark.files import Files
from earmark.records.keywords import Keywords
from earmark.records.topics import Embeddings, Topics
from earmark.records.transcript import Transcript
from earmark.stage import stage


class KeywordSettings(EmbeddingSettings):
    keyword_method: Literal["phrases", "word_counts"] = Field(
        "phrases",
        description="`phrases` ranks noun phrases by use, rarity and meaning; `word_counts` lists the "
        "commonest words.",
    )
    keyword_count: int = Field(30, ge=1, le=500, description="The most keywords that a recording gets.")


def _models(settings: KeywordSettings) -> dict[str, str]:
    from earmark.models.embedding import embedding_models

    return embedding_models(settings.embedding_model)


@stage(version=3, models=_models)
def keywords(
    transcript: Transcript, embed: Embeddings, topics: Topics, settings: KeywordSettings, files: Files
) -> Keywords:
    import io

    import numpy as np

    from earmark_keywords.extraction import extract

    return extract(transcript, np.load(io.BytesIO(files.read(embed.vectors))), topics.topics, settings)
