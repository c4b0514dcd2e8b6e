"""What every method of summarising reads, and how a chosen statement is written down."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.records.summary import SummarySentence
from earmark.records.topics import Topic
from earmark.records.transcript import Transcript
from earmark.text import lexicon, words
from earmark.text.grammars import VERB_ROLES, Token, grammar
from earmark.text.lexicon import RAREST_ZIPF
from earmark.text.phrases import Phrase, is_doubtful
from earmark.text.reading import Reading, hidden_kinds
from earmark.text.tokens import count_words
from earmark_summary.exchanges import exchanges
from earmark_summary.fluency import STUB_ZIPF, written
from earmark_summary.grading import log_odds
from earmark_summary.reported import Spelling, report
from earmark_summary.sentences import has_stop, rejoined
from earmark_summary.statements import Statement, capitalised, statements
from earmark_summary.wording import wording

LONGEST_BRIEF = 400  # words: a short call or exchange
SAME_BREATH_MS = 30_000
COUNTABLE = 0.3  # the frequency of a plural, against that of its singular


class _Use(NamedTuple):
    """A way in which a noun phrase is said."""

    text: str
    article: str | None
    """The definite article that it has or could have."""
    opened: bool
    """A word beside it shows that it is a noun."""
    doubtful: bool
    countable: bool
    """It is an English singular that needs an article."""


class Material:
    def __init__(self, transcript: Transcript, vectors: NDArray[np.float32], embedded_by: str = "") -> None:
        """`embedded_by` is the fingerprint of the model that made the vectors."""
        self._embedded_by = embedded_by
        self.language = transcript.language
        self.vectors = vectors
        """One row a segment."""
        self.readings = rejoined([Reading(segment) for segment in transcript.segments])
        self.is_punctuated = sum(map(has_stop, self.readings)) > len(self.readings) / 3
        self.statements = statements(self.readings, self.is_punctuated)
        self.lemma_counts = Counter(lemma for statement in self.statements for lemma in statement.lemmas)
        self.words_by_speaker: Counter[str] = Counter()
        self.length = sum(statement.length for statement in self.statements)
        """In words."""
        self.is_brief = self.length < LONGEST_BRIEF
        for statement in self.statements:
            if statement.speaker:
                self.words_by_speaker[statement.speaker] += statement.length
        self.speaker_words = {word for speaker in self.words_by_speaker for word in words(speaker)}
        self.hidden = hidden_kinds(self.readings)
        self.is_call = "agent" in map(str.lower, self.words_by_speaker)

    def of(self, topic: Topic) -> list[Statement]:
        return _within(self.statements, topic)

    def quotable(self, topic: Topic) -> list[Statement]:
        """Its statements, but a question and an answer that needs it are one."""
        joined = _within(self._exchanges, topic)
        asked = {each.question.place for each in joined if each.question}
        alone = {each.place: each for each in self.of(topic) if each.place not in asked}
        for each in joined:
            alone.pop(next((place for place in alone if place[0] == each.segment), each.place), None)
        return sorted([*alone.values(), *joined], key=lambda each: each.place)

    @cached_property
    def _exchanges(self) -> list[Statement]:
        return list(exchanges(self.statements, self.readings))

    @cached_property
    def grades(self) -> dict[tuple[tuple[int, int], bool], float]:
        """The log odds that a statement is fit for a summary, by its place and if it has its question."""
        said = [*self.statements, *self._exchanges]
        odds = log_odds(said, self.vectors, self._embedded_by)
        return {(each.place, bool(each.question)): grade for each, grade in zip(said, odds, strict=True)}

    def attributed(self, statement: Statement, again: bool = False) -> str:
        """The statement, with who made it where several people speak. They may be speaking `again`."""
        forms = wording(self.language)
        if not statement.speaker or len(self.words_by_speaker) < 2:
            personal = (
                not lexicon(statement.language)
                .listed("personal")
                .isdisjoint(token.form.partition("'")[0] for token in statement.tokens)
            )
            return forms["quoted"].format(text=statement.text) if personal else statement.text
        called = self.called(statement.speaker)
        speaker, verb = capitalised(called), "adds" if again else "says"
        if statement.question:
            asker, question = (
                capitalised(self.called(statement.question.speaker or "")),
                statement.question.text,
            )
            return forms["answers"].format(
                asker=asker, question=question, speaker=called, text=statement.text
            )
        if self.language == statement.language == "en" and not statement.text.endswith("…"):
            others = [self.called(other) for other in self.words_by_speaker if other != statement.speaker]
            # In long talk "you" is mostly anyone.
            listener = others[0] if len(others) == 1 and (self.is_brief or self.is_call) else None
            spelt = Spelling(self.readings[statement.segment].text, self._spellings)
            if reported := report(statement, spelt, speaker, listener, verb):
                return reported
        return forms["asks" if statement.is_question else verb].format(speaker=speaker, text=statement.text)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {
            token.form: token.text
            for reading in self.readings
            for before, token in pairwise(reading.tokens)
            if before.role != "marks"
        }

    def called(self, name: str) -> str:
        """A speaker's name in running text: "Anna" for "Anna (Oslo)", and "the project manager"."""
        short = name.partition(" (")[0] or name
        role = short.lower().removeprefix("the ")
        is_role = self.language == "en" and role.rpartition(" ")[2] in wording("en")["roles"].split()
        return (
            f"the {role}" if is_role and role.replace(" ", "").isalpha() and short[1:2].islower() else short
        )

    def is_misheard(self, token: Token) -> bool:
        """Whether a word is in no dictionary and is said only once. Finnish and Hindi lists lack too many."""
        if token.role is not None or self.language not in ("en", "es") or not token.form.isalpha():
            return False
        if len(token.form) < 3:  # "th"
            return not token.text.isupper() and (
                token.entry.is_name or len(token.form) == 1 or token.entry.zipf < 5
            )
        unknown = token.entry.is_name and token.entry.zipf <= (
            RAREST_ZIPF if len(token.form) > 3 else STUB_ZIPF
        )
        return unknown and token.text.islower() and self.lemma_counts[token.entry.lemma] == 1

    def is_subject(self, text: str) -> bool:
        """Whether a phrase reads as a noun: it is a name, or is said after an article or a preposition."""
        uses = self._uses.get(text.lower())
        if text.lower() in self.hidden:
            return False
        if not uses:
            return True
        if uses.total() == 1 and next(iter(uses)).doubtful:
            return False
        return self.language not in ("en", "es") or not text.islower() or any(use.opened for use in uses)

    def with_article(self, keyword: str) -> str:
        """A keyword for running text: "the boiler" or "boilers", as the speakers mostly put it."""
        uses = self._uses.get(keyword.lower())
        if not uses:
            return keyword
        definite = Counter({use: count for use, count in uses.items() if use.article})
        if not (keyword.islower() or keyword.isupper()):  # A name has no article, but "the Tor node" has.
            counted = keyword.split()[-1].islower() and all(use.countable for use in uses)
            needs = self.language == "en" and (counted or definite.total() > uses.total() / 2)
            return f"the {keyword}" if needs else keyword
        if definite.total() >= uses.total() / 3:
            best = definite.most_common(1)[0][0]
            return f"{best.article} {best.text}"
        if self.language != "en" or not keyword.islower():
            return keyword
        longest = max(uses, key=lambda use: len(use.text))
        return f"the {longest.text}" if longest.countable else longest.text

    @cached_property
    def _uses(self) -> dict[str, Counter[_Use]]:
        """For each spelling of a phrase, the ways in which it is said in any spelling."""
        by_key: dict[tuple[str, ...], Counter[_Use]] = defaultdict(Counter)
        found = {}
        for reading in self.readings:
            for phrase in reading.phrases:
                if phrase.whole:
                    found[phrase.text.lower()] = by_key[phrase.key]
                    by_key[phrase.key][_use(phrase, reading)] += 1
        return found

    def cost(self, statement: Statement) -> int:
        """The words that quoting it takes."""
        return count_words(self.attributed(statement))

    def quote(self, statement: Statement, again: bool) -> SummarySentence:
        return SummarySentence(
            start_ms=statement.time.start_ms,
            end_ms=statement.time.end_ms,
            text=self.attributed(statement, again),
            speaker=statement.speaker,
        )

    def shortened(self, statement: Statement, words: int) -> Statement:
        """As much of a statement as can be quoted in so many words, with an ellipsis if that is not all."""
        short, tokens = statement, statement.tokens
        while self.cost(short) > words and len(tokens) > 1:
            tokens = tokens[:-1]
            if tokens[-1].role is None or len(tokens) == 1:
                text = capitalised(written(tokens, self.readings[statement.segment].text)) + "…"
                short = replace(statement, tokens=tokens, text=text, length=count_words(text))
        return short

    def best_that_fit(self, ranked: Sequence[Statement], words: int) -> list[SummarySentence]:
        """The first statements that fit into so many words, in the order in which they were spoken."""
        chosen: dict[str, Statement] = {}
        left = words
        for statement in ranked:
            if statement.text not in chosen and (cost := self.cost(statement)) <= left:
                chosen[statement.text] = statement
                left -= cost
        return self.in_order(
            chosen.values() or [self.shortened(statement, words) for statement in ranked[:1]]
        )

    def in_order(self, chosen: Iterable[Statement]) -> list[SummarySentence]:
        ordered = sorted(chosen, key=lambda statement: statement.place)
        return [
            self.quote(statement, n > 0 and _continues(ordered[n - 1], statement))
            for n, statement in enumerate(ordered)
        ]


def _continues(first: Statement, second: Statement) -> bool:
    return first.speaker == second.speaker and second.time.start_ms - first.time.end_ms < SAME_BREATH_MS


def _within(said: list[Statement], topic: Topic) -> list[Statement]:
    first, stop = (
        bisect_left(said, edge, key=lambda each: each.segment) for edge in (topic.first, topic.stop)
    )
    return said[first:stop]


def _use(phrase: Phrase, reading: Reading) -> _Use:
    known, head = lexicon(reading.segment.language), phrase.tokens[-1]
    before, after = reading.around(phrase.tokens)
    while before.is_nominal:  # "the old bridge"
        before, _ = reading.around([before])
    article = "the" if before.form in known.listed("definites") else before.form
    singular = head.base == head.form and not head.form.endswith("ing")
    return _Use(
        phrase.text if phrase.text.isupper() else phrase.text.lower(),
        article if article in known.listed("articles") else None,
        before.role in ("determiners", "prepositions", "numbers")
        or before.tag == "verb"
        or after.role in VERB_ROLES,
        is_doubtful(phrase.tokens, grammar(reading.segment.language)),
        singular
        and (
            before.form in ("a", "an")
            or known.frequency(f"{head.form}s") > COUNTABLE * known.frequency(head.form) > 0
        ),
    )
