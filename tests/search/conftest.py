from dataclasses import dataclass
from datetime import date

import numpy as np
import pytest

from builders import make_transcript
from earmark.records.index import Index, Recording
from earmark.runners.local.library import Library
from earmark.search import STORE
from earmark.search.documents import document_of
from earmark.search.records import Filter, Query
from earmark.search.service import Search
from earmark.search.store import Store


@dataclass
class Bench:
    """A search store that is filled by hand, with no jobs."""

    store: Store
    search: Search

    def add(self, name, sentences=(), speakers=None, language="en", day=date(2020, 1, 1), **more):
        segments = more.get("segments") or make_transcript(sentences, speakers, language).segments
        recording = Recording(
            id=name,
            name=f"{name}.wav",
            revision=more.get("revision", 1),
            metadata=more.get("metadata", {}),
            duration_ms=segments[-1].end_ms if segments else 0,
            language=language,
        )
        index = Index(recording=recording, segments=segments, sounds=more.get("sounds", []))
        vectors = more.get("vectors", np.empty((len(segments), 0), np.float32))
        with self.store.writing() as session:
            session.add(document_of(index, day, vectors, more.get("fingerprint")))

    def hits(self, text, **wanted):
        return self.search.find(Query(text=text, mode="words", filter=Filter(**wanted), limit=1000)).hits

    def marked(self, text, **wanted):
        return [
            "".join(f"[{it.text}]" if it.matched else it.text for it in hit.pieces)
            for hit in self.hits(text, **wanted)
        ]


@pytest.fixture
def desk(tmp_path):
    with Library(tmp_path / "home") as library:
        yield library.desk


@pytest.fixture
def bench(desk):
    store = Store(desk.folder / STORE)
    yield Bench(store, Search(desk, store))
    store.close()
