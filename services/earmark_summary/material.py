"""What every method of summarising reads, and how a chosen statement is written down."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from earmark.records.summary import SummarySentence
from earmark.records.topics import Topic
from earmark.records.transcript import Transcript
from earmark.text import lexicon, words
from earmark.text.grammars import Token
from earmark.text.lexicon import RAREST_ZIPF
from earmark.text.reading import Reading
from earmark.text.tokens import count_words
from earmark_summary.exchanges import exchanges
from earmark_summary.fluency import STUB_ZIPF, written
from earmark_summary.grading import log_odds
from earmark_summary.reported import Spelling, report
from earmark_summary.sentences import has_stop, rejoined
from earmark_summary.statements import Statement, capitalised, statements
from earmark_summary.usage import Usage
from earmark_summary.wording import wording

SHORTEST_LONG = 2000  # words: a talk, a programme or a meeting
LONGEST_BRIEF = 400  # words: a short call or exchange
SHORT_WORD_ZIPF = 5.0  # a real word of two letters is at least this common
SAME_BREATH_MS = 30_000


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
        self.is_long = self.length >= SHORTEST_LONG
        for statement in self.statements:
            if statement.speaker:
                self.words_by_speaker[statement.speaker] += statement.length
        self.speaker_words = {word for speaker in self.words_by_speaker for word in words(speaker)}
        self.usage = Usage(self.readings, self.language)
        self.is_call = "agent" in map(str.lower, self.words_by_speaker)

    def of(self, topic: Topic) -> list[Statement]:
        return _within(self.statements, topic)

    def quotable(self, topic: Topic) -> list[Statement]:
        """Its statements, but a question and an answer that needs it are one."""
        joined = _within(self._exchanges, topic)
        used = {each.question.place for each in joined if each.question}
        said = self.of(topic)
        first_in = {each.segment: each.place for each in reversed(said)}
        used |= {first_in[each.segment] for each in joined if each.segment in first_in}
        alone = [each for each in said if each.place not in used]
        return sorted([*alone, *joined], key=lambda each: each.place)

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
            stems = (token.form.partition("'")[0] for token in statement.tokens)
            personal = not lexicon(statement.language).listed("personal").isdisjoint(stems)
            return forms["quoted"].format(text=statement.text) if personal else statement.text
        called = self.called(statement.speaker)
        speaker, verb = capitalised(called), "adds" if again else "says"
        if asked := statement.question:
            asker = capitalised(self.called(asked.speaker or ""))
            return forms["answers"].format(
                asker=asker, question=asked.text, speaker=called, text=statement.text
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
        entry, size = token.entry, len(token.form)
        if size < 3:  # "th"
            return not token.text.isupper() and (entry.is_name or size == 1 or entry.zipf < SHORT_WORD_ZIPF)
        unknown = entry.is_name and entry.zipf <= (RAREST_ZIPF if size > 3 else STUB_ZIPF)
        return unknown and token.text.islower() and self.lemma_counts[entry.lemma] == 1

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
