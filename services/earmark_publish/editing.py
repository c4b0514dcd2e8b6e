"""Applying people's edits to a transcript, which may have been recognised anew since they were made."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from earmark.records.base import Artifact, Finding
from earmark.records.edits import Anchor, Correction, Edits
from earmark.records.media import Media
from earmark.records.speakers import Speakers, Turn
from earmark.records.transcript import Segment, Transcript, Word, spell
from earmark.settings import NameSettings
from earmark.timeline import in_order
from earmark_publish.naming import named
from earmark_publish.rewording import reword


def apply(
    edits: Edits, media: Media, transcript: Transcript, speakers: Speakers | None, settings: NameSettings
) -> Artifact:
    turns = speakers.turns if speakers else []
    named_turns = named(turns, transcript.segments, settings)
    segments, names, findings = list(transcript.segments), {}, []
    for renaming in edits.renamings:
        if speaker := _heard_in(renaming, segments) or _heard_in(renaming, named_turns):
            names[speaker] = renaming.name
        else:
            findings.append(_unplaced(renaming, "A speaker's name is not used, since nobody speaks here."))
    for correction in edits.corrections:
        if correction.channel >= max(len(media.spoken), 1) or correction.end_ms > media.duration_ms:
            findings.append(_unplaced(correction, "A correction is not used, since its audio is gone."))
        else:
            _correct(segments, correction, named_turns, transcript.language)
    segments = [
        segment.model_copy(update={"speaker": names[segment.speaker]})
        if segment.speaker in names
        else segment
        for segment in sorted(segments, key=lambda segment: segment.start_ms)
    ]
    revised: dict[str, Artifact] = {"transcript": transcript.model_copy(update={"segments": segments})}
    if speakers:
        renamed = [
            turn.model_copy(update={"speaker": names.get(shown.speaker, turn.speaker)})
            for turn, shown in zip(turns, named_turns, strict=True)
        ]
        revised["speakers"] = speakers.model_copy(update={"turns": renamed})
    return Artifact(method="by hand", findings=findings, revised=revised)


def _heard_in(anchor: Anchor, parts: Sequence[Segment | Turn]) -> str | None:
    """Who is heard for longest in a span. Of two who fill it, the one who says less beyond it."""
    within: Counter[str] = Counter()
    in_all: Counter[str] = Counter()
    for part in parts:
        if part.speaker and anchor.touches(part):
            within[part.speaker] += part.overlap_ms(anchor)
            in_all[part.speaker] += part.duration_ms
    return max(within, key=lambda speaker: (within[speaker], -in_all[speaker]), default=None)


def _correct(
    segments: list[Segment], correction: Correction, turns: list[Turn], language: str | None
) -> None:
    places = correction.places(segments)
    reworded = reword([segments[number].words[position] for number, position in places], correction)
    if not places:
        if reworded:
            segments.append(
                _missed_line(correction, [word for _, word in reworded], segments, turns, language)
            )
        return
    new: dict[int, list[Word]] = defaultdict(list)
    for source, word in reworded:
        new[places[source][0]].append(word)
    for number in sorted({number for number, _ in places}, reverse=True):
        own = [position for other, position in places if other == number]
        line = segments[number]
        words = [*line.words[: own[0]], *new[number], *line.words[own[-1] + 1 :]]
        segments[number : number + 1] = [_saying(line, words)] if words else []


def _missed_line(
    correction: Correction,
    words: list[Word],
    segments: list[Segment],
    turns: list[Turn],
    language: str | None,
) -> Segment:
    """A line for a correction where the recogniser now hears nothing."""
    speaker = _heard_in(correction, turns) or _heard_in(correction, segments)
    like = next((segment for segment in segments if segment.speaker == speaker), None)
    own = {"id": f"e{correction.channel}-{correction.start_ms}", "channel": correction.channel}
    blank = {"start_ms": 0, "end_ms": 0, "text": "", "words": [], "speaker": speaker}
    model = (like.model_dump() if like else {}) | blank | own | {"language": language or "und"}
    return _saying(Segment.model_validate(model), words)


def _saying(line: Segment, words: list[Word]) -> Segment:
    timed = line.at(min(word.start_ms for word in words), max(word.end_ms for word in words))
    return timed.model_copy(update={"text": spell(words), "words": words})


def _unplaced(anchor: Anchor, message: str) -> Finding:
    start_ms, end_ms = in_order(anchor)
    return Finding(kind="edit_not_applied", message=message, start_ms=start_ms, end_ms=end_ms)
