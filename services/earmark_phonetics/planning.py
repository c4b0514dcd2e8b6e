"""Cutting a recording into stretches that are examined apart."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

from earmark.files import Files
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.records.transcript import Transcript
from earmark.timeline import Timeline, span
from earmark_phonetics.hearing import STEP_MS
from earmark_phonetics.records import ChannelPlan, Spoken, Stretch, Stretches

STRETCH_MS = 300_000
LEEWAY_MS = 60_000  # A cut goes in the longest pause of this much before a full stretch's end.


def plan(media: Media, sounds: Sounds, transcript: Transcript | None, files: Files) -> Stretches:
    segments = transcript.segments if transcript else []
    speech = [Timeline(channel) for channel in sounds.speech]
    busy = Timeline(
        [*(it for channel in sounds.speech for it in channel), *(w for s in segments for w in s.words)]
    )
    cuts = [0]
    while (latest := cuts[-1] + STRETCH_MS) < media.duration_ms - LEEWAY_MS:
        gaps = busy.gaps(span(latest - LEEWAY_MS, latest))
        gap = max(gaps, key=lambda it: it.duration_ms, default=span(latest, latest))
        cuts.append((gap.start_ms + gap.end_ms) // 2 // STEP_MS * STEP_MS)
    words = defaultdict(list)
    for number, segment in enumerate(segments):
        for position, word in enumerate(segment.words):
            spoken = Spoken(word=word, language=segment.language, segment=number, position=position)
            words[bisect_right(cuts, word.start_ms) - 1, segment.channel].append(spoken)

    def planned(shard: int, channel: int, start_ms: int, end_ms: int) -> bytes:
        said = sorted(words[shard, channel], key=lambda it: it.word.start_ms)
        return (
            ChannelPlan(speech=speech[channel].crop(span(start_ms, end_ms)), words=said)
            .model_dump_json()
            .encode()
        )

    shards = [
        Stretch(
            start_ms=edges[0],
            end_ms=edges[1],
            channels=[
                files.write(planned(shard, channel, *edges), ".json") for channel in range(len(speech))
            ],
        )
        for shard, edges in enumerate(pairwise([*cuts, media.duration_ms]))
    ]
    return Stretches(method="pauses", shards=shards)
