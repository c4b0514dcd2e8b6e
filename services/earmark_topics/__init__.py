"""Sentence embeddings, and the chapters of a recording."""

import io

from earmark.embedding_settings import EmbeddingSettings
from earmark.files import Files
from earmark.records.sounds import Sounds
from earmark.records.topics import Embeddings, Topics
from earmark.records.transcript import Transcript
from earmark.stage import stage
from earmark.threads import spread
from earmark_topics.settings import TopicSettings

_SENTENCES_A_PIECE = 32


def _embedding_models(settings: EmbeddingSettings) -> dict[str, str]:
    from earmark.models.embedding import embedding_models

    return embedding_models(settings.embedding_model)


def _load_embedder(settings: EmbeddingSettings) -> object:
    from earmark.models.embedding import embedder

    return embedder(settings.embedding_model)


def _method_models(settings: TopicSettings) -> dict[str, str]:
    from earmark_topics.outline import method_models

    return method_models(settings)


@stage(version=2, models=_embedding_models, load=_load_embedder)
def embed(transcript: Transcript, settings: EmbeddingSettings, files: Files) -> Embeddings:
    import numpy as np

    from earmark.models.embedding import embedder

    texts = [segment.text for segment in transcript.segments]
    pieces = [texts[n : n + _SENTENCES_A_PIECE] for n in range(0, len(texts), _SENTENCES_A_PIECE)]
    model, file = embedder(settings.embedding_model), io.BytesIO()
    np.save(file, np.concatenate(spread(model.embed, pieces or [[]])))
    (fingerprint,) = _embedding_models(settings).values()
    return Embeddings(
        method=model.method, vectors=files.write(file.getvalue(), ".npy"), fingerprint=fingerprint
    )


@stage(version=2, models=_method_models)
def topics(
    transcript: Transcript, embed: Embeddings, sounds: Sounds | None, settings: TopicSettings, files: Files
) -> Topics:
    import numpy as np

    from earmark_topics.outline import outline

    vectors = np.load(io.BytesIO(files.read(embed.vectors)))
    return outline(transcript.segments, vectors, embed.fingerprint, sounds, settings)
