"""Answers that mean nothing alone, each joined to its question."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from earmark.text import lexicon
from earmark.text.reading import Reading
from earmark.timeline import span
from earmark_summary.form import Form
from earmark_summary.statements import Statement, statement

LONGEST_QUESTION, LONGEST_ANSWER = 16, 22  # words
LONGEST_WAIT_MS = 10_000
STANDS_ALONE = 1.0  # faults


def exchanges(said: Sequence[Statement], readings: Sequence[Reading]) -> Iterator[Statement]:
    for question, following in zip(said, [*said[1:], None], strict=False):
        n = question.segment + 1
        if not question.is_question or question.length > LONGEST_QUESTION or n == len(readings):
            continue
        reply = readings[n]
        if (following and following.segment < n) or not question.lemmas or question.is_pleasantry:
            continue
        if reply.segment.speaker in (None, question.speaker) or not question.speaker:
            continue
        answer = _answer(n, reply, following if following and following.segment == n else None)
        if not answer or answer.is_question or answer.length > LONGEST_ANSWER:
            continue
        if answer.time.start_ms - question.time.end_ms > LONGEST_WAIT_MS or answer.is_pleasantry:
            continue
        asked, form = question.form, answer.form
        tells = (
            not form.idle
            and not answer.text.endswith("!")
            and any(token.role in (None, "numbers") for token in answer.tokens)
        )
        if _is_reply(answer) or (tells and form.partial + form.leaning >= STANDS_ALONE):
            yield replace(
                answer,
                question=question,
                time=span(question.time.start_ms, max(question.time.end_ms, answer.time.end_ms)),
                form=Form(asked.garbled + form.garbled, 0, asked.leaning, form.idle + asked.idle),
            )


def _is_reply(answer: Statement) -> bool:
    return answer.tokens[0].form in lexicon(answer.language).listed("replies")


def _answer(n: int, reply: Reading, first: Statement | None) -> Statement | None:
    """A reply's first statement, with the "yes" that a statement would lose."""
    spoken = [token for token in reply.tokens if token.role not in ("hesitations", "marks")]
    if not spoken or spoken[0].form not in lexicon(reply.segment.language).listed("replies"):
        return first
    if first and first.tokens[0] is spoken[0]:
        return first
    if not first:
        return statement(n, reply, spoken[:1])
    lead = [token for token in reply.tokens if spoken[0].start <= token.start < first.tokens[0].start]
    kept = lead[:2] + [token for token in lead[2:] if token.role == "conjunctions"]  # "Yes, but"
    return statement(n, reply, [token for token in kept if token.role != "hesitations"] + first.tokens)
