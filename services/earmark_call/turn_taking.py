"""Who talks how much and how fast, who cuts in, and who keeps the other waiting."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from earmark.records.call import PEOPLE, Role, Side
from earmark.records.speakers import Turn
from earmark.records.transcript import Segment, Word
from earmark.timeline import Span, Timeline, in_order, span
from earmark_call.conversation import Conversation, role_of

PAUSE_MS = 500  # the longest within an utterance
BREAK_MS = 3000  # the longest within a monologue
OVERLAP_MS = 500  # Less is the ordinary overlap as a turn changes hands, or two people starting at once.
SUBSTANCE_MS = 600
WORDLESS_MS = 2000  # A longer turn with no words is noise or song.
RATE_WORDS = 8  # the fewest that have a rate


class Utterance(NamedTuple):
    role: Role
    time: Span
    substantial: bool
    asks: bool


@dataclass
class _Moments:
    monologues: list[Span] = field(default_factory=list)
    interruptions: list[Span] = field(default_factory=list)
    responses: list[Span] = field(default_factory=list)


def speech_of(role: Role, talk: Conversation, turns: Sequence[Turn]) -> Timeline:
    """When a role speaks: by the voices if there is sound, and else by the words."""
    said = Timeline(word for segment in _sentences(role, talk) for word in segment.words)
    heard = [turn for turn in turns if role_of(turn) == role]
    kept = [turn for turn in heard if turn.duration_ms < WORDLESS_MS or said.overlap_ms(turn)]
    return Timeline(kept if heard else said.spans, PAUSE_MS)


def sides(
    talk: Conversation, speech: dict[Role, Timeline], waits: Timeline, *, timed: bool
) -> dict[str, Side]:
    """The figures of each role that speaks. No response is timed across `waits`."""
    utterances = [each for role in PEOPLE for each in _utterances(role, talk, speech[role])]
    moments = _moments(sorted(utterances, key=lambda each: in_order(each.time)), speech, waits)
    channels = [{segment.channel for segment in _sentences(role, talk)} for role in PEOPLE]
    # In one channel, talk that overlaps is mostly heard as one voice, and a count of none would mislead.
    overlaps_show = (all(channels) and channels[0] != channels[1]) or any(
        m.interruptions for m in moments.values()
    )
    found: dict[str, Side] = {}
    for role, own in moments.items():
        if not own.monologues:
            continue
        sentences = _sentences(role, talk)
        names = list(dict.fromkeys(segment.speaker or role for segment in sentences))
        rates = {n: rate for n, segment in enumerate(sentences) if (rate := _rate([segment]))}
        fastest = sentences[max(rates, key=rates.__getitem__)] if rates else None
        found[role] = Side(speakers=names, talk_ms=speech[role].duration_ms)
        if timed:
            found[role] = Side(
                **found[role].model_dump(exclude_unset=True),
                words_per_minute=_rate(sentences),
                fastest=fastest and span(*in_order(fastest)),
                longest_monologue=max(own.monologues, key=lambda each: each.duration_ms),
                interruptions=own.interruptions if overlaps_show else None,
                responses=own.responses,
                response_ms=round(median(it.duration_ms for it in own.responses)) if own.responses else None,
            )
    return found


def _sentences(role: Role, talk: Conversation) -> list[Segment]:
    return [segment for segment, own in zip(talk.segments, talk.roles, strict=True) if own == role]


def _rate(sentences: list[Segment]) -> int | None:
    """Words a minute. A sentence with a placeholder has lost words, and a long figure is many in one."""
    words: list[Word] = [w for each in sentences if not re.search(r"\[|\d{4}", each.text) for w in each.words]
    duration_ms = Timeline(words, PAUSE_MS).duration_ms
    return round(60_000 * len(words) / duration_ms) if len(words) >= RATE_WORDS and duration_ms else None


def _utterances(role: Role, talk: Conversation, speech: Timeline) -> Iterator[Utterance]:
    rows = [n for n, own in enumerate(talk.roles) if own == role]
    substance = Timeline(talk.segments[n] for n in rows if talk.substantial[n])
    asked = sorted(talk.segments[n].end_ms for n in rows if talk.questions[n])
    for part in speech.spans:
        asks = bisect_left(asked, part.end_ms - 2 * PAUSE_MS) < bisect_left(asked, part.end_ms + PAUSE_MS)
        yield Utterance(role, part, substance.overlap_ms(part) >= SUBSTANCE_MS, asks)


def _moments(
    utterances: list[Utterance], speech: dict[Role, Timeline], waits: Timeline
) -> dict[Role, _Moments]:
    moments = {role: _Moments() for role in PEOPLE}
    latest: dict[Role, Utterance] = {}
    floor: Role | None = None
    for said in utterances:
        own, (start, end) = moments[said.role], in_order(said.time)
        other, earlier = latest.get("caller" if said.role == "agent" else "agent"), latest.get(said.role)
        if other and floor == other.role and _only_listens(said, other, speech[other.role]):
            continue
        if other and said.time.overlap_ms(other.time) >= OVERLAP_MS:
            if said.substantial and other.substantial and start - other.time.start_ms >= OVERLAP_MS:
                own.interruptions.append(span(start, min(end, other.time.end_ms)))
        elif other and other.time.end_ms > (earlier.time.end_ms if earlier else 0):
            wait = span(min(start, other.time.end_ms), start)
            if not waits.overlap_ms(wait):
                own.responses.append(wait)
        if floor == said.role and start - own.monologues[-1].end_ms <= BREAK_MS:
            own.monologues[-1] = span(own.monologues[-1].start_ms, end)
        else:
            own.monologues.append(said.time)
        floor, latest[said.role] = said.role, said
    for role, own in moments.items():
        own.monologues = own.monologues or speech[role].spans
    return moments


def _only_listens(said: Utterance, other: Utterance, others_speech: Timeline) -> bool:
    """An "okay" that answers no question, while the other goes on."""
    answers = other.asks and said.time.start_ms > other.time.end_ms - OVERLAP_MS
    after = span(said.time.end_ms, max(said.time.end_ms, other.time.end_ms + BREAK_MS))
    return not (said.substantial or answers) and others_speech.overlap_ms(after) > 0
