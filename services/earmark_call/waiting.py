"""Holds and silences."""

from bisect import bisect_right
from collections.abc import Iterator

from earmark.records.call import Hold, Role
from earmark.records.sounds import Sounds
from earmark.timeline import Span, Timeline, span
from earmark_call.conversation import Conversation
from earmark_call.wording import has

SHORTEST_HOLD_MS = 5000
SHORTEST_QUIET_HOLD_MS = 10_000
HEARD_MS = 2500  # of music or announcements, or twice the beep of a line that is held
TONE_MS = 400
CADENCE_MS = 10_000  # the longest gap between rings, beeps or tunes
CALLER_SHARE = 0.25  # With more talk than this from the caller, the sound comes from the caller's room.
SENTENCES_BACK = 2  # in which a hold is announced


def holds(talk: Conversation, speech: dict[Role, Timeline], sounds: Sounds, end_ms: int) -> list[Hold]:
    """The waits after the agent first speaks. What comes before that is the queue."""
    if not (spoken := speech["agent"].spans or speech["caller"].spans):
        return []
    heard = {label: Timeline(it for it in sounds.sounds if it.label == label) for label in ("music", "tone")}
    heard["announcement"] = speech["system"]
    said = [n for n, role in enumerate(talk.roles) if role == "agent" and talk.substantial[n]]
    found: list[Hold] = []
    for gap in speech["agent"].gaps(span(spoken[0].start_ms, end_ms)):
        if gap.duration_ms < SHORTEST_HOLD_MS:
            continue
        stop = bisect_right(said, gap.start_ms, key=lambda n: talk.segments[n].start_ms)
        before = [talk.plain[n] for n in said[max(0, stop - SENTENCES_BACK) : stop]]
        keyed = any(has("keypad", plain) for plain in before)
        audible = list(_audible(gap, heard, speech["caller"], keyed=keyed))
        quiet = max(speech["caller"].gaps(gap), key=lambda part: part.duration_ms, default=span(0, 0))
        announced = any(has("hold", plain) or has("transfer", plain) for plain in before)
        if not audible and announced and quiet.duration_ms >= SHORTEST_QUIET_HOLD_MS:
            audible = [Hold(**quiet.model_dump(), sound="silence")]
        found += audible
    return found


def _audible(gap: Span, heard: dict[str, Timeline], caller: Timeline, *, keyed: bool) -> Iterator[Hold]:
    kinds = {kind: line for kind, line in heard.items() if not (keyed and kind == "tone")}
    for part in Timeline((it for line in kinds.values() for it in line.crop(gap)), CADENCE_MS).spans:
        kind = max(kinds, key=lambda kind: kinds[kind].overlap_ms(part))
        enough = kinds[kind].overlap_ms(part) >= (TONE_MS if kind == "tone" else HEARD_MS)
        talking = caller.overlap_ms(part) > CALLER_SHARE * part.duration_ms
        if enough and part.duration_ms >= SHORTEST_HOLD_MS and not talking:
            yield Hold.model_validate({**part.model_dump(), "sound": kind})


def silences(speech: dict[Role, Timeline], held: list[Hold], shortest_ms: float) -> list[Span]:
    """Between the first word that a person says and the last."""
    people = Timeline([*speech["agent"].spans, *speech["caller"].spans]).spans
    filled = Timeline([*people, *speech["system"].spans, *held])
    gaps = filled.gaps(span(people[0].start_ms, people[-1].end_ms)) if people else []
    return [gap for gap in gaps if gap.duration_ms >= shortest_ms]
