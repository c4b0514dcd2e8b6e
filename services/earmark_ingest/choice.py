"""Which tracks are heard, and which of their channels belong together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, permutations, product
from typing import Literal

import numpy as np

from earmark.errors import InputError
from earmark.records.base import Finding
from earmark_ingest.levels import Channel, Survey
from earmark_ingest.tracks import FULL_SCALE, Track

FAINT_DB = 45  # below the loudest channel
RELATED = 0.15  # the likeness from which one channel holds some of another
SAME_SPEECH = 0.35  # the likeness from which tracks are no dubs over a shared music bed
SEPARATION_DB = 30  # both ways together, from which leaks can be muted without harm to the talkers
CALL_SEPARATION_DB = 8  # the same in a call, where knowing the sides is worth a little of the other voice
SURROUND_WEIGHT = 0.35  # against the centre's 1: dialogue stays on top, and a voice elsewhere is still heard


@dataclass(frozen=True)
class Stream:
    """One output: a weighted sum of channels."""

    weights: dict[Channel, float]
    automatic: bool = False
    """Polarity is corrected, and what is only a copy of another stream is muted."""
    leaks: list[tuple[Channel, Channel]] = field(default_factory=list)
    """Channels of other streams that leak into this one, each with the channel that picks it up."""
    closeness: float = 0
    """From 0 for the sides of a call that are well apart, to 1 if they were to sound alike."""


def _numbers(noun: str, numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    return f"{noun}s {', '.join(others)} and {last}" if others else f"{noun} {last}"


def _in_use(channels: Sequence[Channel]) -> list[Channel]:
    """Without the silent and steady channels, unless there is nothing else."""
    varying = [c for c in channels if c.varies] or [c for c in channels if c.peak] or list(channels[:1])
    loudest_db = max(channel.speaking_db for channel in varying)
    return [channel for channel in varying if channel.speaking_db > loudest_db - FAINT_DB]


def _likeness(a: Channel, b: Channel) -> float:
    return max(a.leak_into(b).likeness, b.leak_into(a).likeness)


def _language(track: Track) -> str | None:
    if not track.language:
        return None
    import langcodes

    return langcodes.get(track.language).language if langcodes.tag_is_valid(track.language) else None


def _why_not(mine: list[Channel], theirs: list[Channel]) -> str | None:
    """Why a track, given as its channels in use, should not be heard together with a chosen one."""
    track, chosen = mine[0].track, theirs[0].track
    if track.is_extra:
        return "is commentary or audio description"
    if len({_language(track), _language(chosen)} - {None}) == 2:
        return f"is in another language ({_language(track)})"
    pairs = list(product(mine, theirs))
    if any(_likeness(a, b) > SAME_SPEECH for a, b in pairs):
        is_mono = len(track.channels) == len(chosen.channels) == 1
        return None if is_mono else f"repeats track {chosen.number}"
    if any(min(a.leak_into(b).overlap, b.leak_into(a).overlap) > 0.6 for a, b in pairs):
        return f"sounds at the same time as track {chosen.number}, like a dub or a music track"
    return None


def choose_tracks(survey: Survey, tracks: list[Track], languages: list[str]) -> tuple[list[Track], Finding]:
    """The main track, and those that add to it: its other loudspeakers, microphones or call legs."""
    in_use = _in_use(survey.channels)
    channels = {track.number: [c for c in in_use if c.track is track] for track in tracks}
    speech = {number: max((c.syllables for c in used), default=0) for number, used in channels.items()}

    def preference(track: Track) -> tuple[bool, ...]:
        little_speech = speech[track.number] < max(speech.values()) / 2
        asked_for = bool(languages) and _language(track) in languages
        return track.is_extra, not asked_for, little_speech, not track.is_default

    reasons = {number: "is silent or holds a steady sound" for number, used in channels.items() if not used}
    chosen: list[Track] = []
    for track in sorted((track for track in tracks if channels[track.number]), key=preference):
        objections = (_why_not(channels[track.number], channels[other.number]) for other in chosen)
        if reason := next(filter(None, objections), None):
            reasons[track.number] = reason
        else:
            chosen.append(track)
    chosen.sort(key=lambda track: track.number)
    told = [f"Read {_numbers('track', [track.number for track in chosen])}."]
    told += [f"Track {number} {reason}." for number, reason in sorted(reasons.items())]
    return chosen, Finding(kind="tracks", message=" ".join([*told, "Set audio_tracks to choose."]))


def _is_surround(track: Track) -> bool:
    return len(track.channels) > 2 and "FC" in track.channels


def only_side(survey: Survey) -> Literal["left", "right"] | None:
    """Of two channels, the one that is heard, if the other is silent or steady."""
    in_use = _in_use(survey.channels)
    if len(survey.channels) != 2 or len(in_use) != 1 or not in_use[0].varies:
        return None
    return "left" if in_use[0] is survey.channels[0] else "right"


def _separation_db(a: Channel, b: Channel) -> float:
    """How much softer each one's sound is in the other, added up."""
    return -a.leak_into(b).gain_db - b.leak_into(a).gain_db


def _belong_together(a: Channel, b: Channel, apart_db: float) -> bool:
    if not (a.varies and b.varies) or (a.track is b.track and _is_surround(a.track)):
        return True
    has_speech = max(a.syllables, b.syllables) > 0
    return _separation_db(a, b) < apart_db and (_likeness(a, b) > RELATED or not has_speech)


def _leaks(source: Channel, channel: Channel) -> bool:
    """Less proof is needed where the two take turns, since muting then costs nothing."""
    leak = source.leak_into(channel)
    return leak.likeness > (RELATED / 3 if leak.overlap < 0.2 else RELATED)


def _groups(channels: list[Channel], apart_db: float) -> list[list[Channel]]:
    """The connected sets of channels that belong together, in the order of their first members."""
    label = {channel: n for n, channel in enumerate(channels)}
    for a, b in combinations(channels, 2):
        if label[a] != label[b] and _belong_together(a, b, apart_db):
            kept, dropped = sorted((label[a], label[b]))
            label = {channel: kept if n == dropped else n for channel, n in label.items()}
    return [[channel for channel in channels if label[channel] == n] for n in sorted(set(label.values()))]


def _mix(survey: Survey, group: list[Channel]) -> dict[Channel, float]:
    """Weights under which the sum is as loud as its loudest channel, as far as it can be without clipping."""
    off_centre = [_is_surround(c.track) and c.track.channels[c.position] != "FC" for c in group]
    weights, products = np.where(off_centre, SURROUND_WEIGHT, 1.0), survey.products(group)
    if len(group) == 1 or not products.any():
        return {group[0]: 1.0}
    level = np.sqrt(products.diagonal().max() / (weights @ products @ weights))
    headroom = FULL_SCALE / (weights @ [channel.peak for channel in group])
    return dict(zip(group, (weights * min(level, headroom)).tolist(), strict=True))


def _as_asked(channels: list[Channel], asked: str) -> list[Stream]:
    if asked == "split":
        return [Stream({channel: 1.0}) for channel in channels]
    streams = []
    for part in asked.split(","):
        terms = list(map(int, re.findall(r"-?\d+", part)))
        if (highest := max(map(abs, terms))) > len(channels):
            raise InputError(f"audio_channels names channel {highest}, but there are only {len(channels)}")
        streams.append(Stream({channels[abs(n) - 1]: (1 if n > 0 else -1) / len(terms) for n in terms}))
    return streams


def choose_streams(
    survey: Survey, tracks: list[Track], asked: str, *, is_call: bool
) -> tuple[list[Stream], list[Finding]]:
    """One stream for each independent source of sound, left first. `asked` is the audio_channels setting."""
    channels = [channel for track in tracks for channel in survey.of(track)]
    if asked not in ("auto", "mix"):
        return _as_asked(channels, asked), []
    in_use = _in_use(channels)
    groups = [in_use] if asked == "mix" else _groups(in_use, CALL_SEPARATION_DB if is_call else SEPARATION_DB)
    streams = [Stream(_mix(survey, group), automatic=True) for group in groups]
    for (source, _), (group, stream) in permutations(zip(groups, streams, strict=True), 2):
        stream.leaks.extend((a, b) for a, b in product(source, group) if _leaks(a, b))
    if is_call:
        nearest_db = min([SEPARATION_DB, *(_separation_db(*pair) for it in streams for pair in it.leaks)])
        streams = [replace(it, closeness=1 - max(0, nearest_db) / SEPARATION_DB) for it in streams]
    if asked == "mix" or len(channels) == 1:
        return streams, []

    def named(some: Sequence[Channel]) -> str:
        return _numbers("channel", [channels.index(channel) + 1 for channel in some])

    told = []
    if unused := [channel for channel in channels if channel not in in_use]:
        told.append(f"Left out {named(unused)}, with only silence or a steady sound.")
    for group in groups:
        if len(group) > 1:
            why = "with the centre on top" if _is_surround(group[0].track) else "which carry the same sound"
            told.append(f"Mixed {named(group)}, {why}.")
    if len(groups) > 1:
        told.append(f"Transcribed apart, as independent: {'; '.join(map(named, groups))}.")
    if leaky := [c for c in channels if any(c is b for stream in streams for _, b in stream.leaks)]:
        told.append(f"Muted the others' echo in {named(leaky)}.")
    return streams, [Finding(kind="channels", message=" ".join([*told, "Set audio_channels to choose."]))]
