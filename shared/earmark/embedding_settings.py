"""The choice of sentence embedder, for every stage that uses one."""

from pydantic import Field

from earmark.settings import Settings

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class EmbeddingSettings(Settings):
    embedding_model: str = Field(
        DEFAULT_EMBEDDING_MODEL,
        min_length=1,
        description="A BERT-type sentence-transformers model: a Hugging Face name or a folder. With the "
        "`torch` extra, `torch:NAME` runs any model through sentence-transformers, on a GPU if there is one.",
    )
