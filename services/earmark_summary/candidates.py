"""What each statement of a chapter would be worth in a summary. The weights are heuristics."""

import math
from collections import Counter
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from earmark.records.topics import Topic
from earmark.text import content_lemmas, lexicon
from earmark.text.grammars import Token, grammar
from earmark.text.phrases import is_vague
from earmark_summary.material import Material
from earmark_summary.statements import Statement

COUNT_POWER, OWN_POWER, LENGTH_POWER = 0.7, 0.2, 0.5
FULLY_TELLING = 1.5  # the information above which a rarer word is worth no more
VAGUE_WORD, TITLE_WORD = 0.3, 1.6
OPENING_LEMMAS = 10  # a chapter, and each speaker in it, tends to state the matter first
MOSTLY_NEW = 0.4
FIT_TO_PRINT, PLAIN_FAULT = -1.2, 0.4  # log odds: the least grade, and what a fault takes from a grade
# Long talk has statements to spare. One is printed only if it is sound and speaks of its chapter's subject.
FIT_IN_LONG_TALK, MOST_FAULTS = -0.5, 1.3
BEST_GRADE, SOUND, ON_SUBJECT, ANECDOTE = 1.5, 0.5, 0.7, 0.8  # log odds
PLEASANTRY, DENIAL, MISHEARD = 1.5, 1.5, 2.0  # faults


class Weights(NamedTuple):
    """In log odds."""

    near_the_centre: float
    opens_chapter: float
    speakers_first: float
    signal: float
    figure: float
    defines: float
    question: float
    exchange: float
    grade: float
    fault: float
    speaker_again: float
    """Not in log odds: how much less a speaker's further statements in a chapter are worth."""
    asked_word: float
    """Nor this: what a word of a question is worth beside one of its answer."""


# A brief exchange has few statements to choose from, and its first ones state the matter. In long talk a
# chapter opens with an announcement, and there is nearly always a well-formed statement to be had.
BRIEF = Weights(2.0, 0.7, 1.0, 0.35, 0.0, 0.0, -0.3, 0.1, 0.1, -0.4, 2.0, 1.0)
LONG = Weights(3.0, 0.5, 0.2, 0.2, 0.2, 0.4, -3.0, 0.0, 1.0, 0.0, 0.2, 0.5)


class Candidate(NamedTuple):
    statement: Statement
    weights: dict[str, float]
    """What each of its lemmas is worth to the chapter."""
    merit: float
    """A factor for all else: its place, its form and how near it is to the chapter's meaning."""
    fit_to_print: bool

    @property
    def value(self) -> float:
        """Its worth for its length."""
        return self.worth() / math.pow(self.statement.length + 3, LENGTH_POWER)

    def worth(self, covered: Set[str] = frozenset()) -> float:
        """What it adds to a summary that has these lemmas. Nothing, if it mostly repeats them."""
        new = sum(weight for lemma, weight in self.weights.items() if lemma not in covered)
        return self.merit * new if new > MOSTLY_NEW * sum(self.weights.values()) else 0.0


def candidates(
    material: Material, topic: Topic, title: str, keywords: Sequence[str], scale: Weights
) -> list[Candidate]:
    """A topic's statements and exchanges that are most worth their words, best first."""
    said = material.quotable(topic)
    counts = Counter(lemma for statement in material.of(topic) for lemma in statement.lemmas)
    titled = set(content_lemmas(title, material.language))
    subjects = [set(content_lemmas(it, material.language)) for it in keywords]
    vectors = material.vectors[[statement.segment for statement in said]]
    centre = np.array([len(statement.lemmas) for statement in said], np.float32) @ vectors
    asked_in = material.vectors[[(statement.question or statement).segment for statement in said]]
    nearness = np.maximum(vectors @ centre, asked_in @ centre) / (np.linalg.norm(centre) or 1)
    found, heard = [], Counter[str | None]()
    for statement, near in zip(said, nearness.tolist(), strict=True):
        rules = grammar(statement.language)
        asked = statement.question.tokens if statement.question else []
        weights = {
            lemma: math.pow(counts[lemma], COUNT_POWER)
            * math.pow(counts[lemma] / material.lemma_counts[lemma], OWN_POWER)
            * min(token.entry.information, FULLY_TELLING)
            * (VAGUE_WORD if is_vague(token, rules) else TITLE_WORD if lemma in titled else 1)
            * share
            for share, tokens in ((scale.asked_word, asked), (1, statement.tokens))
            for token in tokens
            if token.role is None and counts[lemma := token.entry.lemma]
        }
        if len(weights) >= 2 and (statement.length >= 4 or statement.question):
            faults = _faults(statement, material)
            grade = material.grades[statement.place, bool(statement.question)] - PLAIN_FAULT * faults
            odds = (
                scale.near_the_centre * near
                + scale.opens_chapter * math.exp(-heard.total() / OPENING_LEMMAS)
                + scale.speakers_first * math.exp(-heard[statement.speaker] / OPENING_LEMMAS)
                + scale.fault * faults
                - scale.grade * math.log1p(math.exp(-grade))
                + _interest(statement, scale)
            )
            fit = grade > FIT_TO_PRINT and statement.form.partial < 1.5 and not statement.is_question
            if material.is_long:
                named = sum(it <= weights.keys() for it in subjects)
                in_title = len(titled & weights.keys()) / max(1, len(titled))
                odds += SOUND * (min(grade, BEST_GRADE) - faults) + ON_SUBJECT * (bool(named) + in_title)
                odds -= ANECDOTE * _is_anecdote(statement)
                fit &= grade > FIT_IN_LONG_TALK and faults < MOST_FAULTS and bool(named or in_title)
            found.append(Candidate(statement, weights, math.exp(odds), fit))
        heard[statement.speaker] += len(statement.lemmas) * (not statement.is_pleasantry)
    found = [each for each in found if not each.statement.is_greeting] or found
    return sorted(found, key=lambda each: -each.value)


def _faults(statement: Statement, material: Material) -> float:
    denials = lexicon(statement.language).listed("denials")
    return (
        statement.form.faults
        + PLEASANTRY * statement.is_pleasantry
        + DENIAL * (bool(statement.question) and statement.tokens[0].form in denials)
        + MISHEARD * sum(map(material.is_misheard, statement.tokens)) * (not material.is_brief)
    )


def _is_anecdote(statement: Statement) -> bool:
    own = lexicon(statement.language).listed("own")
    return any(token.form.partition("'")[0] in own for token in statement.tokens)


def _interest(statement: Statement, scale: Weights) -> float:
    """The log odds that it decides, asks for or states something."""
    tokens = statement.tokens
    forms = {token.form for token in tokens} | set(statement.lemmas)
    return (
        scale.signal * bool(forms & lexicon(statement.language).listed("signals"))
        + scale.figure * any(token.role == "numbers" for token in tokens)
        + scale.defines * _defines(tokens)
        + scale.question * statement.is_question
        + scale.exchange * bool(statement.question)
    )


def _defines(tokens: Sequence[Token]) -> bool:
    """As "A heat pump is a ..." does."""
    verb = next((n for n, token in enumerate(tokens[:5]) if token.role == "auxiliaries"), 0)
    named = verb > 0 and tokens[verb - 1].tag == "noun" and verb + 1 < len(tokens)
    return named and tokens[verb + 1].form in ("a", "an", "un", "una")
