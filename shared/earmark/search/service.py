"""What can be asked of the search store. Every method blocks, and is safe in threads."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import islice

from filelock import Timeout

from earmark.config import Environment, read_environment
from earmark.desk.books import Books
from earmark.embedding_settings import DEFAULT_EMBEDDING_MODEL
from earmark.errors import UnavailableError, cause_of
from earmark.models.embedding import embedder, embedding_models
from earmark.search import updating
from earmark.search.hits import hit_of, ranked
from earmark.search.records import MOST_MATCHES, Catalogue, Facets, Filter, Hits, Match, Query, Sort
from earmark.search.shelf import Shelf
from earmark.search.store import Session, Store
from earmark.search.wording import Wording
from earmark.themes import Themes, find_themes
from earmark.themes.clusters import Vectors

log = logging.getLogger(__name__)

_SHORT_BACKLOG = 10  # events, which a query waits for
_PATIENCE_S = 10
_POLL_S = 1
_PAUSE_S = 5
_BEHIND = "The search store is catching up with the library, so some recordings are missing."
_ANY = Filter()


class _Embedding(Environment):
    """The model for queries is the one that jobs get by default."""

    embedding_model: str = DEFAULT_EMBEDDING_MODEL


class Search:
    def __init__(self, desk: Books, store: Store) -> None:
        self._desk, self._store = desk, store
        self._followed = False
        self._shelf: Shelf | None = None
        self._themes: tuple[int, Themes] | None = None
        self._keywords: dict[str, Vectors] = {}
        self._shelving, self._theming = threading.Lock(), threading.Lock()

    def find(self, query: Query) -> Hits:
        """The whole query spoken just so, then its words in any order and inflection, then its meaning."""
        notes = self._catch_up()
        # Models load before the transaction starts, since an open one holds up erasing.
        with self._store.reading() as session:
            shelf = self._current(session)
        wording = Wording(query.text, shelf.languages)
        if not (wording.whole and shelf.languages):
            return Hits(hits=[], total=0, capped=False, notes=notes)
        fingerprint = None
        if query.mode == "meaning" or (query.mode == "all" and not wording.quotes):
            fingerprint = self._fingerprint(shelf, notes, needed=query.mode == "meaning")
        vector = embedder(self._model).embed([query.text])[0] if fingerprint else None

        found: dict[int, Match] = {}
        similarities: dict[int, float] = {}
        capped = False
        with self._store.reading() as session:
            shelf = self._current(session)
            strands = shelf.strands(query.filter)
            if query.mode != "meaning" and strands != []:
                found, capped = _by_words(session, wording, strands)
            if fingerprint and vector is not None and strands != [] and not capped:
                nearest = shelf.signs(session, fingerprint).nearest(session, vector, strands)
                similarities = {it: similarity for it, similarity in nearest.items() if it not in found}
                found |= dict.fromkeys(similarities, "meaning")
            page = list(found.items())[query.offset : query.offset + query.limit]
            hits = [hit_of(session, shelf, wording, it, match, similarities.get(it)) for it, match in page]
        return Hits(
            hits=list(filter(None, hits)), total=len(found) - hits.count(None), capped=capped, notes=notes
        )

    def catalogue(
        self,
        filter: Filter = _ANY,
        text: str = "",
        sort: Sort = "date",
        descending: bool = True,
        offset: int = 0,
        limit: int | None = 50,
    ) -> Catalogue:
        """The published recordings. Each word of `text` must be part of a name, id, keyword or metadata."""
        shelf, notes = self._fresh()
        entries = shelf.entries(filter, text, sort, descending)
        duration_ms = sum(entry.duration_ms for entry in entries)
        return Catalogue(
            entries=entries[offset:][:limit], total=len(entries), duration_ms=duration_ms, notes=notes
        )

    def facets(self, filter: Filter = _ANY) -> Facets:
        return self._fresh()[0].facets(filter)

    def themes(self) -> Themes:
        """The collection's themes, with their recordings by key. They are kept until the library changes."""
        with self._theming:
            shelf, _ = self._fresh()
            if not self._themes or self._themes[0] != shelf.generation:
                collection = [
                    (
                        it.key,
                        it.card.entry.language,
                        list(zip(it.card.entry.keywords, it.card.scores, strict=True)),
                    )
                    for it in shelf.items.values()
                    if it.card.scores
                ]
                none = Themes(recordings=0, silhouette=0, themes=[])
                self._themes = (
                    shelf.generation,
                    find_themes(collection, self._model, known=self._keywords) if collection else none,
                )
            return self._themes[1]

    def updates(self, *, rebuild: bool = False) -> Iterator[None]:
        """Bring the store up to date, or make it anew, yielding after each recording."""
        if rebuild:
            self._store.clear()
        return updating.updates(self._desk, self._store)

    @contextmanager
    def following(self) -> Iterator[None]:
        stop = threading.Event()

        def follow() -> None:
            warm = False
            while not stop.is_set():
                try:
                    with suppress(Timeout):
                        if any(stop.is_set() for _ in updating.updates(self._desk, self._store, _POLL_S)):
                            return
                    shelf = self._fresh()[0]  # This also drops what was deleted from memory.
                    if shelf.languages and not warm:
                        warm = True
                        self.find(Query(text="warm up"))
                except Exception as error:
                    log.warning("search is behind", extra={"cause": cause_of(error, "updating")})
                    stop.wait(_PAUSE_S)
                stop.wait(_POLL_S)

        thread = threading.Thread(target=follow, name="earmark-search", daemon=True)
        self._followed = True
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(_PATIENCE_S)

    @cached_property
    def _model(self) -> str:
        return read_environment(_Embedding).embedding_model

    def _catch_up(self) -> list[str]:
        waiting = len(updating.backlog(self._desk, self._store, _SHORT_BACKLOG + 1))
        if self._followed and waiting > _SHORT_BACKLOG:
            return [_BEHIND]
        patience_s, most = (_PATIENCE_S, waiting) if self._followed else (-1, None)
        try:
            with closing(updating.updates(self._desk, self._store, patience_s)) as updates:
                list(islice(updates, most if waiting else 0))
        except Timeout:
            return [_BEHIND]
        return []

    def _fresh(self) -> tuple[Shelf, list[str]]:
        notes = self._catch_up()
        with self._store.reading() as session:
            return self._current(session), notes

    def _current(self, session: Session) -> Shelf:
        with self._shelving:
            if not self._shelf or self._shelf.generation != session.generation:
                self._shelf = Shelf(session, self._shelf)
            return self._shelf

    def _fingerprint(self, shelf: Shelf, notes: list[str], needed: bool) -> str | None:
        """That of the model that embeds queries, if any recording has vectors from it."""
        fingerprint = None
        try:
            if any(shelf.fingerprints):
                fingerprint = embedding_models(self._model)[self._model]
        except UnavailableError as error:
            if needed:
                raise
            notes.append(f"Only words were searched: {error}")
            return None
        usable = shelf.fingerprints[fingerprint] if fingerprint else 0
        if left := shelf.fingerprints.total() - usable:
            notes.append(
                f"{left:,} of {shelf.fingerprints.total():,} recordings cannot be searched by meaning: "
                f"they were indexed without the embedding model {self._model}."
            )
        return fingerprint if usable else None


def _by_words(session: Session, wording: Wording, strands: list[int] | None) -> tuple[dict[int, Match], bool]:
    """The matching sentences, best first, and whether there are more."""
    found: dict[int, Match] = {}
    groups: dict[Match, str | None] = {"phrase": wording.exact, "words": wording.loose}
    for match, expression in groups.items():
        if expression:
            ids = [it for it in session.matching(expression, strands, MOST_MATCHES + 1) if it not in found]
            room = MOST_MATCHES - len(found)
            found |= dict.fromkeys(ranked(ids[:room]), match)
            if len(ids) > room:
                return found, True
    return found, False
