"""The catalogue of one state of the store, held in memory, and the filters over it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.records.index import key_of
from earmark.search.documents import Card
from earmark.search.meaning import Signs
from earmark.search.records import Entry, Facets, Filter, Sort
from earmark.search.store import NUMBER_SHIFT, STRAND_BITS, Session
from earmark.search.terms import bare
from earmark.settings import LanguageSettings

MOST_FACET_VALUES = 200
MOST_FACET_NAMES = 50


@dataclass
class Item:
    """A card, with its text in the form in which filters compare it."""

    number: int
    key: str
    card: Card

    @cached_property
    def metadata(self) -> dict[str, str]:
        return {name: bare(_as_text(value)) for name, value in self.card.entry.metadata.items()}

    @cached_property
    def speakers(self) -> dict[str | None, str]:
        return {speaker: bare(speaker) for speaker in self.card.entry.speakers}

    @cached_property
    def languages(self) -> set[str]:
        return {strand.language for strand in self.card.strands}

    @cached_property
    def name(self) -> str:
        return bare(self.card.entry.name)

    @cached_property
    def about(self) -> str:
        entry = self.card.entry
        return "\n".join([self.name, *map(bare, [entry.id, *entry.keywords]), *self.metadata.values()])


class Shelf:
    def __init__(self, session: Session, earlier: "Shelf | None") -> None:
        self.generation = session.generation
        known = (
            {(it.number, it.key, it.card.entry.revision): it for it in earlier.items.values()}
            if earlier
            else {}
        )
        self.items: dict[int, Item] = {
            number: known.get((number, key, revision))
            or Item(number, key, Card.model_validate_json(session.card(number)))
            for number, key, revision in session.listing()
        }
        self.languages = list(_commonest(it for item in self.items.values() for it in item.languages))
        self.fingerprints = Counter(
            item.card.fingerprint for item in self.items.values() if item.card.strands
        )
        self._signs: dict[str, Signs] = {}

    def signs(self, session: Session, fingerprint: str) -> Signs:
        """Of the vectors that one model made."""
        if fingerprint not in self._signs:
            ids, words = [np.empty(0, np.int64)], []
            for number in (it.number for it in self.items.values() if it.card.fingerprint == fingerprint):
                own, signs = session.signs(number)
                if own:
                    ids.append(np.frombuffer(own, "<i8") | number << NUMBER_SHIFT)
                    words.append(np.frombuffer(signs, np.uint64).reshape(len(ids[-1]), -1).T)
            joined = np.ascontiguousarray(np.hstack(words)) if words else np.empty((0, 0), np.uint64)
            self._signs[fingerprint] = Signs(np.concatenate(ids), joined)
        return self._signs[fingerprint]

    def passing(self, wanted: Filter) -> list[Item]:
        """The recordings that have, somewhere, each thing that the filter asks for."""
        found = list(self.items.values())
        if keys := set(map(key_of, wanted.recordings)):
            found = [it for it in found if it.key in keys]
        if wanted.since:
            found = [it for it in found if it.card.entry.date >= wanted.since]
        if wanted.until:
            found = [it for it in found if it.card.entry.date <= wanted.until]
        if pairs := {name: bare(value) for name, value in wanted.metadata.items()}.items():
            found = [it for it in found if pairs <= it.metadata.items()]
        if speakers := set(map(bare, wanted.speakers)):
            found = [it for it in found if not speakers.isdisjoint(it.speakers.values())]
        if languages := _codes(wanted):
            found = [it for it in found if languages & it.languages]
        if sounds := set(wanted.sounds):
            found = [it for it in found if not sounds.isdisjoint(it.card.sounds)]
        return found

    def strands(self, wanted: Filter) -> list[int] | None:
        """In order, those whose sentences pass the filter. None stands for all."""
        if wanted == Filter():
            return None
        speakers, languages, sounds = set(map(bare, wanted.speakers)), _codes(wanted), set(wanted.sounds)
        return [
            item.number << STRAND_BITS | n
            for item in self.passing(wanted)
            for n, (speaker, language, heard) in enumerate(item.card.strands)
            if (not speakers or item.speakers.get(speaker) in speakers)
            and (not languages or language in languages)
            and (not sounds or not sounds.isdisjoint(heard))
        ]

    def entries(self, wanted: Filter, text: str, sort: Sort, descending: bool) -> list[Entry]:
        found = self.passing(wanted)
        for word in set(bare(text).split()):
            found = [item for item in found if word in item.about]
        if sort == "name":
            found.sort(key=lambda item: item.name)
        elif sort == "duration":
            found.sort(key=lambda item: item.card.entry.duration_ms)
        else:
            found.sort(key=lambda item: item.card.entry.date)
        return [item.card.entry for item in (reversed(found) if descending else found)]

    def facets(self, wanted: Filter) -> Facets:
        found = self.passing(wanted)
        entries = [item.card.entry for item in found]
        values = defaultdict(list)
        for entry in entries:
            for name, value in entry.metadata.items():
                values[name].append(_as_text(value))
        names = sorted(values, key=lambda name: (-len(values[name]), name))[:MOST_FACET_NAMES]
        return Facets(
            speakers=_commonest(speaker for entry in entries for speaker in entry.speakers),
            languages=_commonest(language for item in found for language in item.languages),
            sounds=_commonest(sound for item in found for sound in item.card.sounds),
            metadata={name: _commonest(values[name]) for name in names},
            since=min((entry.date for entry in entries), default=None),
            until=max((entry.date for entry in entries), default=None),
        )


def _codes(wanted: Filter) -> set[str]:
    return set(LanguageSettings.model_construct(language=",".join(wanted.languages)).languages)


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _commonest(values: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(values).items(), key=lambda it: (-it[1], it[0]))[:MOST_FACET_VALUES])
