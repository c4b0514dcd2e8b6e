"""Cues such as [music], for what a viewer who cannot hear would miss."""

from earmark.records.index import Index
from earmark.records.sounds import SoundLabel, notable
from earmark.timeline import Timeline
from earmark_publish.captions.timing import Caption, Line
from earmark_publish.settings import CaptionSettings

_NAMES: dict[SoundLabel, dict[str | None, str]] = {
    "music": {"en": "music", "es": "música", "fi": "musiikkia", "hi": "संगीत"},
    "applause": {"en": "applause", "es": "aplausos", "fi": "suosionosoituksia", "hi": "तालियाँ"},
    "clapping": {"en": "clapping", "es": "palmadas", "fi": "taputusta", "hi": "ताली"},
    "laughing": {"en": "laughter", "es": "risas", "fi": "naurua", "hi": "हँसी"},
    "whistling": {"en": "whistling", "es": "silbidos", "fi": "vihellystä", "hi": "सीटी"},
    "tone": {"en": "tone", "es": "tono", "fi": "äänimerkki", "hi": "बीप"},
}


def sound_captions(index: Index, spoken: list[Caption], limits: CaptionSettings) -> list[Caption]:
    """One cue per event, at its first moment that is free of speech for long enough."""
    taken = Timeline(spoken)
    captions = []
    for event in notable(index.sounds):
        free = next((gap for gap in taken.gaps(event) if gap.duration_ms >= limits.caption_min_ms), None)
        if free:
            names = _NAMES[event.label]
            line = Line(text=f"[{names.get(index.recording.language, names['en'])}]")
            end_ms = min(free.end_ms, free.start_ms + limits.caption_max_ms)
            captions.append(Caption(start_ms=free.start_ms, end_ms=end_ms, lines=[line]))
    return captions
