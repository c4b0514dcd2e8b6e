"""Roles from what is said. Odds are log odds for the agent, and the thresholds are heuristics."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from earmark.records.base import Finding
from earmark.records.call import PEOPLE, Role
from earmark.records.media import Media
from earmark.records.transcript import Segment
from earmark_call.acts import Acts
from earmark_call.alternation import alternating

SIDE_ODDS = 4.0  # for the role whose channel is the only one heard
FIRST_ODDS = 0.5  # The agent answers the telephone.
SURE_ODDS = 4.0  # between two voices
ONE_SIDED_ODDS = 10.0  # With as much for the same role in every voice, nobody is made to play the other.
SMALL_VOICE = 0.08  # of the words


class Voice(NamedTuple):
    speaker: str | None
    channel: int


def voice_of(segment: Segment) -> Voice:
    return Voice(segment.speaker, segment.channel)


def infer_roles(
    segments: Sequence[Segment], acts: Acts, known: dict[Voice, Role], side: Role | None, media: Media
) -> tuple[list[Role | None], list[Finding]]:
    """Each sentence's role. `side` is the role of the only channel that is heard, if it has one."""
    own: defaultdict[Voice, list[int]] = defaultdict(list)
    for n, segment in enumerate(segments):
        own[voice_of(segment)].append(n)
    if len(own) > 1:  # Lines with no speaker, among lines with one, are headings and notes.
        own.pop(Voice(None, 0), None)
    by_sentence, announcing = acts.agent_odds, acts.of("announce")
    lean = {"agent": SIDE_ODDS, "caller": -SIDE_ODDS}.get(side or "", 0.0)
    odds = {voice: float(by_sentence[rows].sum()) + lean for voice, rows in own.items()}
    odds[next(iter(odds))] += FIRST_ODDS
    roles: dict[Voice, Role] = {
        voice: "system" if announcing[rows].mean() > 0.5 else _role(odds[voice])
        for voice, rows in own.items()
    }
    roles |= known

    words = {
        voice: sum(len(segments[n].words) for n in own[voice]) for voice in own if roles[voice] in PEOPLE
    }
    certain = bool(media.cues) or len({voice.channel for voice in words}) > 1  # that the voices are people
    people = [voice for voice in words if certain or words[voice] > SMALL_VOICE * sum(words.values())]
    free = [voice for voice in people if voice not in known]
    if free and len(people) > 1 and len({roles[voice] for voice in people}) == 1:
        weakest = min(free, key=lambda voice: odds[voice] * (1 if roles[voice] == "agent" else -1))
        if certain or not (side or abs(odds[weakest]) > ONE_SIDED_ODDS):
            roles[weakest] = "caller" if roles[weakest] == "agent" else "agent"

    found = [roles.get(voice_of(segment)) for segment in segments]
    if len({roles[voice] for voice in people}) == 1 and not known:
        rows = [n for n, role in enumerate(found) if role in PEOPLE]
        if split := alternating([segments[n] for n in rows], by_sentence[rows], media):
            for n, role in zip(rows, split, strict=True):
                found[n] = role
            message = "The speakers were not told apart, so each sentence's role comes from its words alone."
            return found, [Finding(kind="roles", message=message)]
    if side and {roles[voice] for voice in people} != set(PEOPLE):
        return [side if role in PEOPLE else role for role in found], []
    if media.channels and len({roles[voice] for voice in people}) == 1:
        message = "Only one party was heard. If the recording has two voices, index it with --speakers 2."
        return found, [Finding(kind="roles", message=message)]
    margin = abs(sum(odds[voice] * (1 if roles[voice] == "agent" else -1) for voice in people))
    message = "Little that is said tells the agent from the caller, so the roles may be the other way round."
    doubted = free and not known and margin < SURE_ODDS
    return found, [Finding(kind="roles", message=message)] if doubted else []


def _role(odds: float) -> Role:
    return "agent" if odds > 0 else "caller"
