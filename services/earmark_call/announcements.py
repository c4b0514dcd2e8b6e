"""Menus, announcements and songs that play on the agent's side. Heuristics."""

from collections.abc import Iterator, Sequence

from earmark.records.call import Role
from earmark.records.sounds import Sounds
from earmark.records.transcript import Segment
from earmark.timeline import Timeline, span
from earmark_call.acts import classify
from earmark_call.wording import has, normalised

LEAD_IN = 3  # sentences, such as a welcome, before the first that only a machine would say
MUSIC_MS = 2000  # alone, before and after a voice that is part of a hold
CALLER_SHARE = 0.1  # With more talk than this from the caller, the music plays in the caller's room.


def announcements(
    segments: Sequence[Segment], roles: Sequence[Role | None], sounds: Sounds | None
) -> set[int]:
    """Which of the agent's sentences are recorded ones."""
    agent = {n: segment for n, segment in enumerate(segments) if roles[n] == "agent"}
    caller = Timeline(segment for segment, role in zip(segments, roles, strict=True) if role == "caller")
    return {*_menus(agent), *(_amid_music(agent, caller, sounds) if sounds else ())}


def _menus(agent: dict[int, Segment]) -> Iterator[int]:
    """A machine speaks before anyone answers, and after a hold or transfer. Elsewhere "press 1" is advice."""
    unsure: list[int] | None = []
    playing = False
    for n, segment in agent.items():
        plain = normalised(segment.text)
        if unsure is not None and (
            has("menu", plain) or (playing and classify([segment.text]).of("announce")[0] > 0.5)
        ):
            yield from [*unsure, n]
            unsure, playing = [], True
        elif has("hold", plain) or has("transfer", plain):
            unsure, playing = [], False
        elif unsure is None or len(unsure) == LEAD_IN or has("naming", plain) or has("invitation", plain):
            unsure = None
        else:
            unsure.append(n)


def _amid_music(agent: dict[int, Segment], caller: Timeline, sounds: Sounds) -> Iterator[int]:
    alone = Timeline(sound for sound in sounds.sounds if sound.label == "music")
    playing = Timeline((sound for sound in sounds.sounds if sound.label == "music" or sound.music), 1000)
    inner = []
    for piece in playing.spans:
        heard = [part for part in alone.crop(piece) if part.duration_ms >= MUSIC_MS]
        if heard and caller.overlap_ms(piece) < CALLER_SHARE * piece.duration_ms:
            inner.append(span(heard[0].start_ms, heard[-1].end_ms))
    held = Timeline(inner)
    return (n for n, segment in agent.items() if held.overlap_ms(segment) == segment.duration_ms > 0)
