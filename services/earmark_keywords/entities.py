"""Names of people, places and organisations.

A name is found by its capitals. Its kind follows from a list of well-known names, from a title or a word
such as "University", or else from a ridge classifier over the embeddings of a few examples, which carries
across languages. Where the text has no capitals, words that may be names are put to the classifier, which
must then be surer. A doubtful name is left unmarked.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from earmark.models.embedding import embedder
from earmark.records.keywords import Entity, EntityKind
from earmark.text import fold
from earmark.text.grammars import Token, grammar
from earmark.text.phrases import Phrase
from earmark.text.reading import Reading
from earmark.themes.clusters import Vectors
from earmark.threads import once
from earmark_keywords.names import KINDS, name_cues, well_known
from earmark_keywords.terms import Term, gather

PERSON, PLACE = KINDS.index("person"), KINDS.index("place")
LONGEST_NAME = 5  # words
WORDS_PER_CANDIDATE = 12  # not counting stop words; bounds the embedding work: some 300 names an hour
FEWEST_CANDIDATES = 40
RIDGE = 0.2
MARGIN, WIDE_MARGIN = 0.25, 0.5  # the wide one is for acronyms and text without capitals
CUE_GAIN = 0.3
PARTICLES = frozenset({"van", "von", "der", "de", "del", "la", "da", "bin", "al", "of"})


def find_entities(readings: Sequence[Reading], model: str) -> list[Entity]:
    """The names in a recording, in order of first mention."""
    words = [token.text for reading in readings for token in reading.tokens[1:] if token.role is None]
    caseless = not any(word[0].isupper() for word in words) or (
        sum(word.upper() == word.lower() or word.isupper() for word in words) > len(words) / 2
    )
    names = _names(readings, caseless)
    # Without capitals, a well-known name may be any part of a noun phrase.
    listed = gather(readings, (reading.phrases for reading in readings)) if caseless else names
    found = {
        name.key: (name, kind) for name in listed if (kind := well_known(name.phrase.text, name.language))
    }
    names = [name for name in names if name.key not in found][
        : FEWEST_CANDIDATES + len(words) // WORDS_PER_CANDIDATE
    ]
    scores: Iterable[Vectors] = (
        embedder(model).embed([name.text for name in names]) @ _classifier(model) if names else []
    )
    speakers = {part for reading in readings for part in fold(reading.segment.speaker or "").split()}
    for name, score in zip(names, scores, strict=True):
        score[PERSON] += CUE_GAIN * speakers.issuperset(name.key)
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


def _kind(name: Term, score: Vectors, readings: Sequence[Reading], margin: float) -> EntityKind | None:
    cues, rules, tokens = name_cues(), grammar(name.language), name.phrase.tokens
    if heads := [cues.heads[token.entry.lemma] for token in tokens if token.entry.lemma in cues.heads]:
        return None if len(tokens) == 1 else "organisation" if "organisation" in heads else "place"
    gain = CUE_GAIN / len(name.uses)
    for use in name.uses:
        reading = readings[use.segment]
        before, _ = reading.around(use.phrase.tokens)
        if before.text == "." and before.start:
            before, _ = reading.around([before])
        score[PERSON] += 3 * gain * (before.form in cues.titles) - 2 * gain * (before.role == "determiners")
        score[PLACE] += gain * rules.is_locative(use.phrase.tokens[-1], before)
    second, best = np.argsort(score)[-2:]
    if best == len(KINDS) or score[best] - score[second] < margin:
        return None
    return None if best == PLACE and len(tokens) == 1 and rules.is_demonym(tokens[0]) else KINDS[best]


def _names(readings: Sequence[Reading], caseless: bool) -> list[Term]:
    """What could be a name, the likeliest first. A lone word that is often in lower case is not."""
    names = gather(readings, (_runs(reading, caseless) for reading in readings))
    if not caseless:
        lower = Counter(
            token.base for reading in readings for token in reading.tokens if token.text.islower()
        )
        names = [
            name
            for name in names
            if len(name.key) > 1 or (lower[name.key[0]] <= len(name.uses) / 4 and _is_name(name))
        ]
    titled = name_cues().titles

    def promise(name: Term) -> tuple[bool, int, bool]:
        before, _ = readings[name.uses[0].segment].around(name.phrase.tokens)
        return before.form in titled, len(name.uses), name.phrase.tokens[0].entry.is_name

    return sorted(names, key=promise, reverse=True)


def _is_name(word: Term) -> bool:
    """Whether a lone word has its capital from more than the start of a sentence."""
    telling = not (word.text.islower() or grammar(word.language).capitalises_nouns)
    return telling or well_known(word.text, word.language) is not None


def _runs(reading: Reading, caseless: bool) -> Iterator[Phrase]:
    rules, cues = grammar(reading.segment.language), name_cues()
    runs: list[list[Token]] = [[]]
    for token in reading.tokens:
        run, is_head = runs[-1], token.entry.lemma in cues.heads
        marked = rules.may_be_name(token) or (is_head and run) if caseless else token.text[0].isupper()
        if marked and token.is_nominal and token.form not in cues.titles:
            run.append(token)
            if token.form.endswith("'s"):
                runs.append([])
        elif run and token.form in PARTICLES and (token.form != "of" or run[-1].form in cues.heads):
            run.append(token)
        elif run and is_head and reading.segment.language == "fi":  # "Helsingin yliopisto"
            runs += [[run.pop(), token], []]
        elif run:
            runs.append([])
    for run in runs:
        while run and run[-1].form in PARTICLES:
            run.pop()
        if 0 < len(run) <= LONGEST_NAME and len(run[-1].text) > 1:
            yield Phrase(tuple(run), rules.cite(run, reading.text), True, False)


@once
def _classifier(model: str) -> Vectors:
    """Weights from an embedding to a score for each kind, and last for none of them."""
    examples = [name_cues().examples[kind] for kind in (*KINDS, "other")]
    vectors = embedder(model).embed([name for names in examples for name in names])
    wanted = np.repeat(np.eye(len(examples)), list(map(len, examples)), axis=0)
    weights = vectors.T @ np.linalg.solve(vectors @ vectors.T + RIDGE * np.eye(len(vectors)), wanted)
    return np.asarray(weights, np.float32)
