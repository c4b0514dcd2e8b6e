"""The user's categories: phrases are matched by their words, and examples by their meaning."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import product

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from earmark.models.embedding import embedder
from earmark.records.call import PEOPLE, Category, Remark
from earmark.text.stems import stems
from earmark.timeline import Span, Timeline, span
from earmark_call.acts import Floats
from earmark_call.conversation import Conversation
from earmark_call.rules import Rule
from earmark_call.wording import has, normalised

LETTERS_A_SLIP = 7  # A phrase may differ from what was recognised by one letter in so many.
NEGATION_COST = 0.15  # in similarity. Embeddings put "I want to cancel" close to "I don't want to cancel".
LONE_COST = 0.1  # the most that being near one example only can cost
CLAUSE_WORDS = 3
_CLAUSE_ENDS = r"[,;:] ", r"[,;:] | (?:and|but|because|so|y|pero|porque|así que) "


def _terms(plain: str, language: str) -> list[tuple[str, bool]]:
    """Each word's stem without accents, and whether the word is a figure or a negation."""
    return [
        (
            re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", stem)),
            word.isdigit() or has("negation", word),
        )
        for word in plain.split()
        for stem in stems(word, language)
    ]


@lru_cache(20_000)
def _example_vector(model: str, example: str) -> Floats:
    return np.asarray(embedder(model).embed([example])[0])


class _Speech:
    """One speaker's words in one language, across sentences."""

    def __init__(self, talk: Conversation, rows: list[int]) -> None:
        self._language = talk.segments[rows[0]].language
        by_row = [(n, term) for n in rows for term in _terms(talk.plain[n], self._language)]
        self._rows, self._terms = [n for n, _ in by_row], [term for _, term in by_row]
        self._runs: dict[int, list[str]] = {}

    def _runs_of(self, size: int) -> list[str]:
        if size not in self._runs:
            found = [stem for stem, _ in self._terms]
            self._runs[size] = ["".join(found[n : n + size]) for n in range(len(found) - size + 1)]
        return self._runs[size]

    def saying(self, phrase: str) -> Iterator[list[int]]:
        """The sentences of each match. Spaces count for nothing, since names are split and joined at will."""
        wanted = _terms(normalised(phrase), self._language)
        letters = "".join(stem for stem, _ in wanted)
        slips = len(letters) // LETTERS_A_SLIP if len(wanted) > 2 else 0
        matches = sorted(
            (distance, start, start + size)
            for size in (range(max(1, len(wanted) - 1), len(wanted) + 2) if wanted else ())
            for _, distance, start in process.extract_iter(
                letters, self._runs_of(size), scorer=Levenshtein.distance, score_cutoff=slips
            )
        )
        taken: set[int] = set()
        for distance, start, stop in matches:
            if taken.isdisjoint(range(start, stop)) and not (
                distance and _differ(wanted, self._terms[start:stop])
            ):
                taken.update(range(start, stop))
                yield sorted(set(self._rows[start:stop]))


def _differ(wanted: list[tuple[str, bool]], heard: list[tuple[str, bool]]) -> bool:
    """Whether a small difference changes the sense: a figure, a "not", or "deactivate" for "activate"."""
    missing, extra = set(wanted) - set(heard), set(heard) - set(wanted)
    pairs = (sorted((a, b), key=len) for (a, _), (b, _) in product(missing, extra))
    prefixed = any(len(short) > 3 and long.endswith(short) for short, long in pairs)
    return (prefixed and len(wanted) == len(heard)) or any(matters for _, matters in missing | extra)


class Matcher:
    def __init__(self, talk: Conversation, embedding_model: str) -> None:
        self._talk, self._model = talk, embedding_model

    def category(self, name: str, rule: Rule) -> Category:
        vetoed = {n for rows in self._saying(rule.unless) for n in rows}
        windows = self._windows(rule)
        matches: list[Remark] = []
        for rows in [*self._saying(rule.phrases), *([n] for n in self._meaning(rule))]:
            first = self._talk.segments[rows[0]]
            in_time = windows is None or windows.overlap_ms(span(first.start_ms, first.end_ms + 1))
            if in_time and vetoed.isdisjoint(rows) and rule.speaker in (None, self._talk.roles[rows[0]]):
                vetoed.update(rows)
                matches.append(self._talk.quote(rows, whole=True))
        return Category(
            name=name, required=rule.required, matches=sorted(matches, key=lambda it: it.start_ms)
        )

    def _windows(self, rule: Rule) -> Timeline | None:
        """Counted from the first word that a person says and the last, so that the queue does not count."""
        talk = self._talk
        said: list[Span] = [it for it, role in zip(talk.segments, talk.roles, strict=True) if role in PEOPLE]
        if not said or not (rule.first_s or rule.last_s):
            return None
        agent = [it for it, role in zip(talk.segments, talk.roles, strict=True) if role == "agent"]
        start, end = (agent or said)[0].start_ms, max(it.end_ms for it in said)
        first = [span(0, start + round(1000 * rule.first_s))] if rule.first_s else []
        last = [span(max(0, end - round(1000 * rule.last_s)), 2 * end)] if rule.last_s else []
        return Timeline(first + last)

    @cached_property
    def _speeches(self) -> list[_Speech]:
        rows: defaultdict[tuple[str | None, str], list[int]] = defaultdict(list)
        for n, segment in enumerate(self._talk.segments):
            rows[segment.speaker, segment.language].append(n)
        return [_Speech(self._talk, own) for own in rows.values()]

    def _saying(self, phrases: list[str]) -> Iterator[list[int]]:
        return (rows for phrase in phrases for speech in self._speeches for rows in speech.saying(phrase))

    @cached_property
    def _pieces(self) -> tuple[list[int], Floats, list[bool]]:
        """The sentences and their clauses: each one's sentence and vector, and whether it is negated."""
        talk = self._talk
        clauses = [
            (n, clause)
            for n, segment in enumerate(talk.segments)
            for clause in dict.fromkeys(it for end in _CLAUSE_ENDS for it in re.split(end, segment.text))
            if len(clause.split()) >= CLAUSE_WORDS and clause != segment.text
        ]
        plain = [*talk.plain, *(normalised(clause) for _, clause in clauses)]
        return (
            [*range(len(talk.segments)), *(n for n, _ in clauses)],
            np.concatenate([talk.vectors, embedder(self._model).embed([clause for _, clause in clauses])]),
            [has("negation", text) for text in plain],
        )

    def _similarity(self, examples: list[str]) -> Floats:
        """Of each piece to the nearest example and to the centre of them all, averaged."""
        _, vectors, negated = self._pieces
        if not examples:
            return np.zeros(len(vectors), np.float32)
        given = np.array([_example_vector(self._model, example) for example in examples])
        contrary = np.not_equal.outer(negated, [has("negation", normalised(it)) for it in examples])
        nearest = (vectors @ given.T - NEGATION_COST * contrary).max(1)
        centre = vectors @ given.sum(0) / np.linalg.norm(given.sum(0)) - NEGATION_COST * contrary.all(1)
        return np.asarray(np.maximum((nearest + centre) / 2, nearest - LONE_COST), np.float32)

    def _meaning(self, rule: Rule) -> list[int]:
        if not rule.examples:
            return []
        near = self._similarity(rule.examples) >= np.maximum(rule.similarity, self._similarity(rule.unless))
        return [self._pieces[0][piece] for piece in np.flatnonzero(near)]
