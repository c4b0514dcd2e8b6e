"""Names of people, places and organisations.

A name is found by its capitals. Its kind follows from a list of well-known names, from a given name, a title
or a word such as "University", or else from a ridge classifier over the embeddings of some examples, which
carries across languages. Where the text has no capitals, words that may be names are put to the classifier,
which must then be surer. A doubtful name is left unmarked.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from earmark.files import digest
from earmark.models import hub
from earmark.models.embedding import embedder, embedding_models
from earmark.records.keywords import Entity, EntityKind
from earmark.text import fold
from earmark.text.grammars import grammar
from earmark.text.reading import Reading
from earmark.themes.clusters import Vectors
from earmark.threads import once
from earmark_keywords.mentions import mentions
from earmark_keywords.names import KINDS, LISTS, name_cues, well_known
from earmark_keywords.terms import Term, gather

PERSON, PLACE = KINDS.index("person"), KINDS.index("place")
WORDS_PER_CANDIDATE = 8  # not counting stop words; bounds the embedding work: some 500 names an hour
FEWEST_CANDIDATES = 60
RIDGE = 0.5
MARGIN, WIDE_MARGIN = 0.2, 0.35  # the wide one is for acronyms and text without capitals
CUE_GAIN = 0.25
PRODUCT = re.compile(r"\d|(?<!\bM)(?<!\bMa)[a-z][A-Z]")  # "F2Pool" and "PayJoin", but not "McKenna"
_WEIGHTS = "names.npy"


def find_entities(readings: Sequence[Reading], model: str) -> list[Entity]:
    """The names in a recording, in order of first mention."""
    words = [token.text for reading in readings for token in reading.tokens[1:] if token.role is None]
    caseless = not any(word[0].isupper() for word in words) or (
        sum(word.upper() == word.lower() or word.isupper() for word in words) > len(words) / 2
    )
    names = _names(readings, caseless)
    found = {name.key: (name, kind) for name in names if (kind := _evident_kind(name, caseless))}
    names = [name for name in names if name.key not in found]
    names = names[: FEWEST_CANDIDATES + len(words) // WORDS_PER_CANDIDATE]
    texts = [name.text.title() if name.text.islower() else name.text for name in names]
    scores: Iterable[Vectors] = embedder(model).embed(texts) @ _classifier(model) if names else []
    people = {part for reading in readings for part in fold(reading.segment.speaker or "").split()}
    people |= {part for name, kind in found.values() if kind == "person" for part in name.key}
    for name, score in zip(names, scores, strict=True):
        score[PERSON] += 2 * CUE_GAIN * people.issuperset(name.key)
        if kind := _kind(name, score, readings, WIDE_MARGIN if caseless or name.text.isupper() else MARGIN):
            found[name.key] = name, kind
    return [
        Entity(
            text=name.phrase.text if name.text.islower() else name.text,
            kind=kind,
            segments=list({readings[use.segment].segment.id: 0 for use in name.uses}),
        )
        for name, kind in sorted(found.values(), key=lambda pair: pair[0].uses[0].segment)
    ]


def _evident_kind(name: Term, caseless: bool) -> EntityKind | None:
    cues, tokens = name_cues(), name.phrase.tokens
    if known := well_known(name.phrase.text if caseless else name.text, name.language):
        return known
    heads = [cues.heads[token.entry.lemma] for token in tokens if token.entry.lemma in cues.heads]
    if heads and len(tokens) > len(heads) and not caseless:
        return "organisation" if "organisation" in heads else "place"
    return "person" if tokens[0].form.removesuffix("'s") in cues.given and not heads else None


def _kind(name: Term, score: Vectors, readings: Sequence[Reading], margin: float) -> EntityKind | None:
    cues, rules, tokens = name_cues(), grammar(name.language), name.phrase.tokens
    if heads := [cues.heads[token.entry.lemma] for token in tokens if token.entry.lemma in cues.heads]:
        if len(heads) == len(tokens):
            return None
        score[KINDS.index("organisation" if "organisation" in heads else "place")] += 2 * CUE_GAIN
    gain = CUE_GAIN / len(name.uses)
    for use in name.uses:
        reading = readings[use.segment]
        before, after = reading.around(use.phrase.tokens)
        if before.text == "." and before.start:
            before, _ = reading.around([before])
        score[PERSON] += gain * (
            4 * (before.form in cues.titles)
            + 2 * (after.form in cues.doing)
            - 2 * (before.role == "determiners")
        )
        score[PLACE] += gain * rules.is_locative(use.phrase.tokens[-1], before, after)
    if PRODUCT.search(name.phrase.text):
        score[PERSON] = -1
    elif len(tokens) == 1 and not name.phrase.text[0].isupper():
        score[PERSON] -= CUE_GAIN  # Any foreign word sounds somewhat like a surname.
    second, best = np.argsort(score)[-2:]
    if best == len(KINDS) or score[best] - score[second] < margin:
        return None
    return None if best == PLACE and rules.is_demonym(tokens[-1]) else KINDS[best]


def _names(readings: Sequence[Reading], caseless: bool) -> list[Term]:
    """What could be a name, the likeliest first. A lone word that is often in lower case is not."""
    names = gather(readings, (mentions(reading, caseless) for reading in readings))
    if not caseless:
        lower = Counter(
            token.base for reading in readings for token in reading.tokens if token.text.islower()
        )
        names = [
            name
            for name in names
            if len(name.key) > 1 or (lower[name.key[0]] <= len(name.uses) / 4 and _is_name(name))
        ]
    cues = name_cues()

    def promise(name: Term) -> tuple[bool, bool, int]:
        before, after = readings[name.uses[0].segment].around(name.phrase.tokens)
        cued = before.form in cues.titles or after.form in cues.doing
        return cued, name.phrase.tokens[0].entry.is_name or not caseless, len(name.uses)

    return sorted(names, key=promise, reverse=True)


def _is_name(word: Term) -> bool:
    """Whether a lone word has its capital from more than the start of a sentence."""
    telling = not (word.text.islower() or grammar(word.language).capitalises_nouns)
    return telling or word.key[0] in name_cues().given or well_known(word.text, word.language) is not None


@once
def _classifier(model: str) -> Vectors:
    """Weights from an embedding to a score for each kind, and last for none of them. Fitted at first use."""

    def fit(folder: Path) -> None:
        examples = [name_cues().examples[kind] for kind in (*KINDS, "other")]
        vectors = embedder(model).embed([name for names in examples for name in names])
        wanted = np.repeat(np.eye(len(examples)), list(map(len, examples)), axis=0)
        weights = vectors.T @ np.linalg.solve(vectors @ vectors.T + RIDGE * np.eye(len(vectors)), wanted)
        np.save(folder / _WEIGHTS, weights.astype(np.float32))

    folder = hub.converted(LISTS, f"names-{digest(f'{RIDGE} {embedding_models(model)}')}", fit)
    weights: Vectors = np.load(folder / _WEIGHTS)
    return weights
