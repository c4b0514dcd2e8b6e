"""`report.html`: one page that needs nothing but the playable copy beside it."""

import base64
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from earmark.records.index import PEAK_MS, Index
from earmark.records.sounds import Sound
from earmark.report.keyword_map import HEIGHT, WIDTH, place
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
    return environment


def render(index: Index, player: Player | None, downloads: dict[str, str]) -> str:
    """`downloads` says what each file is, by its address relative to the page."""
    speakers = voices(index)
    page = templates().get_template("report.html")
    return page.render(
        index=index,
        player=player,
        downloads=downloads,
        voices=speakers,
        passages=passages(index),
        segments={segment.id: segment for segment in index.segments},
        keyword_map={"width": WIDTH, "height": HEIGHT, "points": place(index.keywords)},
        doubtful_below=DOUBTFUL_BELOW,
        timeline={
            "duration": index.recording.duration_ms,
            "peakMs": PEAK_MS,
            "peaks": base64.b64encode(player.peaks if player else b"").decode(),
            "lanes": _lanes(index, speakers),
        },
    )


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
