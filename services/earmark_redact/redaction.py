"""From the artifacts that may hold personal details to ones that do not."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

import regex

from earmark.audio import Audio
from earmark.files import Files
from earmark.records.base import Artifact, Finding
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.records.speakers import Speakers
from earmark.records.transcript import Segment, Transcript, Word
from earmark.timeline import Span, Timeline, clock, span
from earmark_redact.bleeps import AFTER_MS, BEFORE_MS, Bleeps, bleeped, to_bleep, widened
from earmark_redact.keypad import keypad_tones
from earmark_redact.lexicon import Kind
from earmark_redact.numbers import LANGUAGES
from earmark_redact.patterns import compiled
from earmark_redact.text import cleaned
from earmark_redact.tokens import placeholders

_ONE_FINDING_MS = 4000
_ONE_BLEEP_MS = 300
_RESPEAKING_MS = 15_000  # A respeaker is at most this far behind.
_KEYPAD = "keypad_tones"


def redacted(
    media: Media,
    sounds: Sounds | None,
    speakers: Speakers | None,
    transcript: Transcript,
    own_patterns: list[str],
    files: Files,
) -> Artifact:
    patterns = compiled(own_patterns)
    turns = speakers.turns if speakers else []
    names = _clean_names(
        [*(it.speaker for it in transcript.segments), *(it.speaker for it in turns)], patterns
    )
    segments = [
        it.model_copy(update={"speaker": names.get(it.speaker)})
        for it in cleaned(transcript.segments, patterns)
    ]
    transcript = transcript.model_copy(update={"segments": segments})
    bleeps = to_bleep(transcript, sounds.speech) if sounds else Bleeps([], [])
    revised: dict[str, Artifact] = {
        "transcript": transcript,
        "ingest": _clean_media(media, [*bleeps.details, *bleeps.wordless], files),
    }
    if sounds:
        revised["sounds"] = sounds
    if speakers:
        turns = [turn.model_copy(update={"speaker": names[turn.speaker]}) for turn in turns]
        revised["speakers"] = speakers.model_copy(update={"turns": turns})
    return Artifact(method="rules", findings=list(_findings(segments, bleeps.wordless)), revised=revised)


def _clean_names(names: Iterable[str | None], patterns: list[regex.Pattern]) -> dict[str | None, str]:
    """Meeting software names those who dial in by their number or address. They become S1, S2 and so on."""
    given = dict.fromkeys(filter(None, names))
    free = (name for n in count(1) if (name := f"S{n}") not in given)

    def is_clean(name: str) -> bool:
        words = [Word(text=text, start_ms=0, end_ms=0) for text in name.split()]
        alone = [Segment(id="", speaker=None, language="en", text=name, words=words, start_ms=0, end_ms=0)]
        return regex.fullmatch(r"S\d{1,4}|agent|caller", name) or cleaned(alone, patterns) == alone

    return {name: name if is_clean(name) else next(free) for name in given}


def _clean_media(media: Media, spoken: list[Span], files: Files) -> Media:
    """Every channel is bleeped at once, since a faint echo can be turned up."""
    found: list[Span] = []
    for stream in [*media.channels, *filter(None, [media.respoken])]:
        with Audio(files, [stream]) as audio:
            found += keypad_tones(audio, media.duration_ms)
    keyed = Timeline(found, _ONE_FINDING_MS).spans

    def bleeps(lead_ms: int) -> Timeline:
        early = [widened(it, lead_ms, 0) for it in spoken]
        padded = (widened(it, BEFORE_MS, AFTER_MS) for it in [*early, *found])
        return Timeline(padded, _ONE_BLEEP_MS)

    heard = bleeps(_RESPEAKING_MS if media.respoken else 0)
    # The tones cannot be found a second time, so their findings travel with the audio.
    tones = [_finding(_KEYPAD, "Keypad tones were bleeped", it) for it in keyed]
    return media.model_copy(
        update={
            "channels": [bleeped(stream, heard, media.duration_ms, files) for stream in media.channels],
            "respoken": media.respoken and bleeped(media.respoken, bleeps(0), media.duration_ms, files),
            "cues": [],
            "findings": media.findings + tones,
        }
    )


def _findings(segments: list[Segment], wordless: list[Span]) -> Iterator[Finding]:
    by_kind: defaultdict[Kind, list[Span]] = defaultdict(list)
    for segment in segments:
        for n, kind in placeholders(segment.words):
            start, end = segment.words[n].start_ms, segment.words[n + 1].end_ms
            by_kind[kind].append(span(start, max(end, start + 1)))
    removed = [(it, kind) for kind, spans in by_kind.items() for it in Timeline(spans, _ONE_FINDING_MS).spans]
    for where, kind in sorted(removed, key=lambda pair: pair[0].start_ms):
        yield _finding("redacted", f"Removed and marked [{kind}]", where)
    for where in Timeline(wordless, _ONE_FINDING_MS).spans:
        yield _finding("redacted", "A voice with no recognised words was bleeped", where)
    if others := sorted({segment.language for segment in segments} - {"en", "es"}):
        unread = "" if LANGUAGES.issuperset(others) else ", and numbers spelt out in words"
        message = f"In {', '.join(others)}, redaction can miss short numbers such as security codes{unread}."
        yield Finding(kind="redaction_limited", message=message)


def _finding(kind: str, what: str, where: Span) -> Finding:
    return Finding(kind=kind, message=f"{what} at {clock(where.start_ms)}.", **where.model_dump())
