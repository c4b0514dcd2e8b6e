"""The topics of many recordings, from their results."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from earmark.errors import InputError
from earmark.records.index import INDEX_FILE, Index
from earmark.records.phonetics import Term, TopicMap
from earmark.results import read_index
from earmark_phonetics import lda
from earmark_phonetics.discovery import signature_of
from earmark_phonetics.grouping import Inventory
from earmark_phonetics.settings import NETWORK

REMEMBERED_TERMS = 20_000


def result_folders(places: Sequence[Path]) -> dict[str, Path]:
    """Each results folder in some places, by its shortest name that no other has."""
    files = {file for place in places for file in (place.rglob(INDEX_FILE) if place.is_dir() else [place])}
    if others := sorted(file for file in files if file.name != INDEX_FILE):
        raise InputError(f"{others[0]} is neither a folder of results nor an {INDEX_FILE}")
    if not (folders := sorted({file.parent.resolve() for file in files})):
        raise InputError("no results were found there; run `earmark index` first")
    root = os.path.commonpath([folder.parent for folder in folders])
    return {
        os.fsencode(folder.relative_to(root).as_posix()).decode(errors="replace"): folder
        for folder in folders
    }


def collection_map(
    folders: dict[str, Path], count: int | None, by_terms: bool, skip: Callable[[str], None]
) -> TopicMap:
    """Over lemmas, unless `by_terms` is set or no recording has a transcript."""
    passages: list[lda.Passage] = []
    terms = _SharedTerms()
    for name, folder in folders.items():
        try:
            index = read_index(folder)
        except InputError as problem:
            skip(str(problem))
            continue
        if not by_terms:
            passages += lda.lemma_passages(index.segments, name)
        if not passages:
            terms.add(name, index)
    used = {it.at.recording for it in passages or terms.passages}
    for name in (name for name in folders if used and name not in used):
        skip(f"{name} has no {'transcript' if passages else 'recurring terms'}")
    if not used:
        raise InputError(
            "no recording has recurring terms; index them with `--only terms` or `--set phonetics=true`"
        )
    found = (
        lda.topic_map(passages, count) if passages else lda.topic_map(terms.passages, count, terms.examples)
    )
    if not found:
        raise InputError("too little is said for topics to be found: it takes a few minutes of speech")
    return found


class _SharedTerms:
    """Recordings' terms, with one name for those that sound alike."""

    def __init__(self) -> None:
        self.passages: list[lda.Passage] = []
        self.examples: dict[str, lda.Example] = {}
        self._inventory = Inventory(REMEMBERED_TERMS)
        self._network: str | None = None

    def add(self, recording: str, index: Index) -> None:
        if not (index.phonetics and index.phonetics.terms):
            return
        network = index.provenance["phones"].models[NETWORK]
        if network != (self._network or network):
            raise InputError(
                f"the terms of {recording} come from another version than the others'; index it again"
            )
        self._network = network
        named: dict[str, list[Term]] = defaultdict(list)
        for term in index.phonetics.terms:
            length_ms = fmean(at.duration_ms for at in term.occurrences)
            name = str(self._inventory.number(signature_of(term), length_ms, len(term.occurrences)))
            named[name].append(term)
            self.examples.setdefault(name, lda.example_of(term, recording))
        self.passages += lda.term_passages(named, recording)
