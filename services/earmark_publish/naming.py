"""Giving turns the names that the transcript has for their speakers."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from earmark.records.speakers import Turn
from earmark.records.transcript import Segment
from earmark.settings import NameSettings
from earmark.timeline import Timeline


def named(turns: Sequence[Turn], segments: Sequence[Segment], settings: NameSettings) -> list[Turn]:
    """By the settings, or else by the name that a user's own transcript gives to most of a voice's time."""
    names = {turn.speaker: settings.name_of(turn.speaker) for turn in turns}
    lines: dict[tuple[str, int], list[Segment]] = defaultdict(list)
    for segment in segments:
        if segment.speaker and segment.speaker not in names.values():
            lines[segment.speaker, segment.channel].append(segment)
    timelines = {who: Timeline(own) for who, own in lines.items()}
    for label in [label for label, name in names.items() if name == label and timelines]:
        own = [turn for turn in turns if turn.speaker == label]
        shared: Counter[str] = Counter()
        for (name, channel), timeline in timelines.items():
            shared[name] += sum(timeline.overlap_ms(turn) for turn in own if turn.channel == channel)
        ((name, shared_ms),) = shared.most_common(1)
        if 2 * shared_ms > sum(turn.duration_ms for turn in own):
            names[label] = name
    return [turn.model_copy(update={"speaker": names[turn.speaker]}) for turn in turns]
