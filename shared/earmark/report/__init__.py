"""`report.html`: one page that needs nothing but the playable copy beside it."""

import base64
import html
from dataclasses import dataclass
from typing import Any

from babel import Locale
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from earmark.records.index import PEAK_MS, Index
from earmark.records.sounds import Sound
from earmark.records.transcript import Segment
from earmark.report.keyword_map import place
from earmark.report.reading import Voice, passages, voices
from earmark.scripts import direction
from earmark.threads import once
from earmark.timeline import Span, clock

DOUBTFUL_BELOW = 0.5  # a word's confidence
RIGHT_TO_LEFT_ISOLATE = "\u2067"  # a canvas has no `dir` attribute
COLOURS = 8  # the stylesheet's --c0 to --c7
SPEAKER_LANES = 5  # with more speakers, those who say least share the last lane


@dataclass(frozen=True)
class Player:
    url: str
    peaks: bytes


@once
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clock=clock, direction=direction, sound_name=sound_name, colour=_colour)
    environment.filters.update(language_name=language_name, words=_words, place=place)
    return environment


def render(index: Index, player: Player | None, downloads: dict[str, str]) -> str:
    return templates().get_template("report.html").render(context(index, player, downloads))


def context(
    index: Index, player: Player | None, downloads: dict[str, str], folder: str = ""
) -> dict[str, Any]:
    """What `report.html` shows. `downloads` says what each file is, and `folder` is their address."""
    speakers = voices(index)
    return {
        "index": index,
        "player": player,
        "downloads": downloads,
        "folder": folder,
        "voices": speakers,
        "passages": passages(index),
        "segments": {segment.id: segment for segment in index.segments},
        "timeline": {
            "duration": index.recording.duration_ms,
            "peakMs": PEAK_MS,
            "peaks": base64.b64encode(player.peaks if player else b"").decode(),
            "lanes": _lanes(index, speakers),
        },
    }


def language_name(code: str) -> str:
    return str(Locale("en").languages.get(code, code))


def _words(segments: list[Segment]) -> Markup:
    """A paragraph. A template would take five times as long over the words of a long recording."""
    marked = []
    for segment in segments:
        line = f' data-line="{segment.start_ms} {segment.end_ms} {segment.channel}"'
        for word in segment.words:
            doubt = ""
            if word.confidence is not None and word.confidence < DOUBTFUL_BELOW:
                doubt = f' class="doubtful" title="Confidence {int(100 * word.confidence)}%"'
            space = "" if word.attached else " "
            marked.append(
                f'{space}<span data-t="{word.start_ms}"{line}{doubt}>{html.escape(word.text)}</span>'
            )
            line = ""
    return Markup("".join(marked))


def sound_name(sound: Sound) -> str:
    return "speech over music" if sound.music and sound.label == "speech" else sound.label.replace("_", " ")


def _colour(number: int) -> str:
    return f"c{number % COLOURS}"


def _lanes(index: Index, speakers: dict[str, Voice]) -> list[dict[str, Any]]:
    def block(span: Span, text: str, colour: str) -> tuple[int, int, str, str]:
        return span.start_ms, span.end_ms, RIGHT_TO_LEFT_ISOLATE * (direction(text) == "rtl") + text, colour

    def turns(group: list[Voice]) -> list[tuple[int, int, str, str]]:
        return [block(span, voice.name, _colour(voice.number)) for voice in group for span in voice.spans]

    chapters = [block(each, each.title, "aside" if each.off_topic else "chapter") for each in index.chapters]
    sounds = [block(each, sound_name(each), sound_name(each).replace(" ", "-")) for each in index.sounds]
    ranked = sorted(speakers.values(), key=lambda voice: -voice.share)
    others = ranked[SPEAKER_LANES - 1 :] if len(ranked) > SPEAKER_LANES else []
    lanes = [
        ("Chapters", "titled", chapters),
        ("Sounds", "titled", sounds),
        *((voice.name, "thin", turns([voice])) for voice in speakers.values() if voice not in others),
        ("Others", "thin", turns(others)),
    ]
    return [{"name": name, "kind": kind, "blocks": blocks} for name, kind, blocks in lanes if blocks]
