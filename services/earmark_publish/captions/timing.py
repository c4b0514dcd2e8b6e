"""When each cue is shown, and where that is too briefly to read."""

from earmark.records.base import Finding
from earmark.scripts import is_mark, width
from earmark.timeline import Record, Span, Timeline, clock, in_order
from earmark_publish.captions.cutting import Lines
from earmark_publish.captions.phrasing import DASH
from earmark_publish.settings import CaptionSettings

LEAD_MS = 300  # how early a cue may appear, to reach the shortest time
LINGER_MS = 400  # how long a cue stays after its last word
LONGEST_LINGER_MS = 1500  # the same, where reading needs it
FLICKER_MS = 300  # a shorter gap between cues is closed
SUSTAINED_MS = 3000  # fast cues closer than this form a stretch, and a shorter stretch is let pass
STRETCHES_LISTED = 5


class Line(Record):
    text: str
    speaker: str | None = None


class Caption(Span):
    lines: list[Line]


def schedule(cues: list[Lines], duration_ms: int, limits: CaptionSettings) -> list[Caption]:
    """Every cue gets its shortest time. Where speech leaves no room, later cues wait until it does."""
    starts = [duration_ms]
    for cue in reversed(cues):
        spoken_ms = min(line[0].start_ms for line in cue)
        starts.append(max(0, spoken_ms - LEAD_MS, min(spoken_ms, starts[-1] - limits.caption_min_ms)))
    starts.reverse()
    captions: list[Caption] = []
    for cue, wanted_ms, next_ms in zip(cues, starts, starts[1:], strict=False):
        lines = _spell(cue)
        start_ms = max(wanted_ms, captions[-1].end_ms if captions else 0)
        said_ms = max(token.end_ms for line in cue for token in line)
        read_ms = start_ms + _reading_ms(lines, limits)
        end_ms = min(max(said_ms + LINGER_MS, read_ms), said_ms + LONGEST_LINGER_MS)
        if end_ms > next_ms - FLICKER_MS:
            end_ms = next_ms
        end_ms = min(max(end_ms, start_ms + limits.caption_min_ms), start_ms + limits.caption_max_ms)
        captions.append(Caption(start_ms=start_ms, end_ms=end_ms, lines=lines))
    return captions


def too_fast(captions: list[Caption], limits: CaptionSettings) -> list[Finding]:
    """The longest stretches that outrun a reader, and a count if there are more."""
    fast = [caption for caption in captions if _reading_ms(caption.lines, limits) > caption.duration_ms]
    stretches = [part for part in Timeline(fast, SUSTAINED_MS).spans if part.duration_ms >= SUSTAINED_MS]
    longest = sorted(stretches, key=lambda part: -part.duration_ms)[:STRETCHES_LISTED]
    limit = f"over {limits.caption_reading_rate:g} characters a second"
    findings = [
        Finding(
            kind="fast_speech",
            message=f"Captions are too fast to read from {clock(part.start_ms)} to {clock(part.end_ms)}: "
            f"{limit}.",
            start_ms=part.start_ms,
            end_ms=part.end_ms,
        )
        for part in sorted(longest, key=in_order)
    ]
    if len(stretches) > len(longest):
        message = f"In all, {len(fast)} of {len(captions)} captions are too fast to read: {limit}."
        findings.append(Finding(kind="fast_speech", message=message))
    return findings


def _spell(cue: Lines) -> list[Line]:
    dash = DASH if cue[0][0].voice != cue[-1][0].voice else ""
    texts = ("".join(token.text if token.attached else f" {token.text}" for token in line) for line in cue)
    return [
        Line(text=dash + text.strip(), speaker=line[0].voice[0])
        for text, line in zip(texts, cue, strict=True)
    ]


def _reading_ms(lines: list[Line], limits: CaptionSettings) -> int:
    characters = sum(width(line.text) - sum(map(is_mark, line.text)) for line in lines)
    return round(1000 * characters / limits.caption_reading_rate)
