"""Giving each sentence and turn its role: by the speakers' labels, by channel, or by what is said."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from earmark.models.embedding import embedder, embedding_models
from earmark.records.base import Artifact, Finding
from earmark.records.call import PEOPLE, Role, Roles
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.records.speakers import Speakers, Turn
from earmark.records.transcript import Segment, Transcript
from earmark.timeline import in_order
from earmark_call import RoleSettings
from earmark_call.acts import classify
from earmark_call.announcements import announcements
from earmark_call.inference import Voice, infer_roles, voice_of

LABELS: dict[Role, str] = {
    "system": r"ivr|system|sistema|(chat|voice)?bot|autom[aá]t\w+|recording|locuci[oó]n|virtual",
    "agent": r"agente?|rep|representative|representante|csr|operator|operadora?|advis[eo]r|asesora?|support"
    r"|soporte|service|servicio|supervisora?|associate|receptionist|ejecutiv[oa]|atenci[oó]n",
    "caller": r"caller|customer|cust|cliente?|user|usuari[oa]|llamante|member|patient|paciente|guest",
}
THIRD_VOICE_WORDS = 15  # With fewer, a further voice is more likely a slip in telling voices apart.
CONTRARY_ODDS = 8.0


class Party(NamedTuple):
    role: Role | None
    name: str | None


def cast(
    media: Media,
    transcript: Transcript,
    speakers: Speakers | None,
    sounds: Sounds | None,
    settings: RoleSettings,
) -> Roles:
    segments, sides = transcript.segments, _sides(media, settings)
    voices = list(dict.fromkeys(map(voice_of, segments)))
    labelled = {voice: role for voice in voices if (role := _role_named(voice.speaker))}
    apart = len({voice.channel for voice in voices}) > 1
    known = {voice: sides[voice.channel] for voice in voices if apart and voice.channel in sides} | labelled
    texts = [segment.text for segment in segments]

    roles: list[Role | None]
    if len(known) == len(voices):
        method, roles = "labels" if labelled else "channels", [known[voice_of(each)] for each in segments]
        findings = [] if labelled else _contradiction(texts, roles)
    else:
        (fingerprint,) = embedding_models(settings.embedding_model).values()
        acts = classify(texts, embedder(settings.embedding_model).embed(texts), fingerprint)
        side = None if apart else sides.get(voices[0].channel)
        method, (roles, findings) = "words", infer_roles(segments, acts, known, side, media)
    for n in announcements(segments, roles, sounds):
        roles[n] = "system"

    parties = _parties(segments, roles, settings)
    revised: dict[str, Artifact] = {
        "transcript": transcript.model_copy(
            update={
                "segments": [
                    segment.model_copy(update={"role": role, "speaker": name and settings.name_of(name)})
                    for segment, (role, name) in zip(segments, parties, strict=True)
                ]
            }
        )
    }
    if speakers:
        turns = _recast(speakers.turns, segments, parties, sides if len(sides) > 1 else {}, settings)
        revised["speakers"] = speakers.model_copy(update={"turns": sorted(turns, key=in_order)})
    in_file = {cue.speaker for cue in media.cues}
    played = dict.fromkeys((role, it.speaker) for it, role in zip(segments, roles, strict=True))
    labels: dict[str, list[str]] = {
        role: [name for own, name in played if own == role and name and name in in_file] for role in PEOPLE
    }
    return Roles(method=method, findings=findings, revised=revised, labels=labels)


def _sides(media: Media, settings: RoleSettings) -> dict[int, Role]:
    """The role on each stream, where the setting tells it."""
    if settings.agent_channel == "auto":
        return {}
    if len(media.spoken) > 1:
        agent = int(settings.agent_channel == "right")
        return {agent: "agent", 1 - agent: "caller"} if len(media.spoken) == 2 else {agent: "agent"}
    return {0: "agent" if media.only_side == settings.agent_channel else "caller"} if media.only_side else {}


def _role_named(speaker: str | None) -> Role | None:
    """Such as the agent for "Customer Service" and "AGENT_1"."""
    words = re.findall(r"[^\W\d_]+", (speaker or "").lower())
    return next((role for role, it in LABELS.items() if any(re.fullmatch(it, word) for word in words)), None)


def _contradiction(texts: list[str], roles: list[Role | None]) -> list[Finding]:
    odds = classify(texts).agent_odds
    agent, caller = (sum(it for it, own in zip(odds, roles, strict=True) if own == role) for role in PEOPLE)
    message = "The agent's side talks like a caller, and the other like an agent. Check agent_channel."
    return [Finding(kind="roles", message=message)] if agent < 0 < caller > agent + CONTRARY_ODDS else []


def _parties(
    segments: Sequence[Segment], roles: Sequence[Role | None], settings: RoleSettings
) -> list[Party]:
    """A role's first voice is named after it, and further ones are numbered. The user's names stand."""
    words: Counter[tuple[Role | None, Voice]] = Counter()
    for segment, role in zip(segments, roles, strict=True):
        words[role, voice_of(segment)] += len(segment.words)
    names: dict[tuple[Role | None, Voice], str | None] = {}
    numbered: Counter[Role] = Counter()
    for (role, voice), count in words.items():
        if role is None or voice.speaker in settings.speaker_names.values():
            names[role, voice] = voice.speaker
        elif role == "system" or count < THIRD_VOICE_WORDS:
            names[role, voice] = "ivr" if role == "system" else role
        else:
            numbered[role] += 1
            names[role, voice] = f"{role} {numbered[role]}" if numbered[role] > 1 else role
    return [Party(role, names[role, voice_of(each)]) for each, role in zip(segments, roles, strict=True)]


def _recast(
    turns: list[Turn],
    segments: Sequence[Segment],
    parties: list[Party],
    sides: dict[int, Role],
    settings: RoleSettings,
) -> Iterator[Turn]:
    """Each moment of a turn goes to the party of the nearest sentence in that voice, or on that channel."""
    said: defaultdict[str | int | None, list[tuple[Segment, Party]]] = defaultdict(list)
    for pair in zip(segments, parties, strict=True):
        said[pair[0].speaker].append(pair)
        said[pair[0].channel].append(pair)
    stretches = {key: _stretches(pairs) for key, pairs in said.items()}
    for turn in turns:
        side = sides.get(turn.channel)
        edges, owners = (
            stretches.get(settings.name_of(turn.speaker))
            or stretches.get(turn.channel)
            or ([], [Party(side, side)])
        )
        first, last = bisect_right(edges, turn.start_ms), bisect_right(edges, turn.end_ms - 1)
        times = pairwise([turn.start_ms, *edges[first:last], turn.end_ms])
        for (start, end), (role, name) in zip(times, owners[first:], strict=False):
            yield turn.at(start, end).model_copy(update={"role": role, "speaker": name or turn.speaker})


def _stretches(said: list[tuple[Segment, Party]]) -> tuple[list[int], list[Party]]:
    """The times at which the party changes, and the parties before, between and after them."""
    runs = [(party, [segment for segment, _ in run]) for party, run in groupby(said, lambda pair: pair[1])]
    edges = [(before[-1].end_ms + after[0].start_ms) // 2 for (_, before), (_, after) in pairwise(runs)]
    return sorted(edges), [party for party, _ in runs]
