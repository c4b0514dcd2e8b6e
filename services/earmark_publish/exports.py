"""The index in other programs' formats. Users' text is kept from being read as markup in each."""

import html
import json
import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import groupby, pairwise
from pathlib import PurePath

from pysubs2 import SSAEvent, SSAFile

from earmark.records.index import Index
from earmark.records.sounds import Sound
from earmark.records.speakers import Turn
from earmark.records.summary import Chapter
from earmark.records.transcript import spell
from earmark.report import sound_name
from earmark.report.reading import passages
from earmark.scripts import direction, one_line
from earmark.tables import Cell, csv_lines
from earmark.timeline import Span, clock
from earmark_publish.captions.timing import Caption, Line

WORD_JOINER = "\u2060"
RIGHT_TO_LEFT_MARK = "\u200f"

# SubRip has no escapes, so an invisible character parts whatever players take for a tag or an arrow.
_SUBRIP_MARKUP = re.compile(r"<(?= */? *[A-Za-z])|\{(?=\\|[A-Za-z]:)|\\(?=[A-Za-z])|--(?=>)|&(?=#?\w+;)")


def captions_vtt(captions: list[Caption]) -> str:
    def voiced(lines: list[Line]) -> Iterable[str]:
        for speaker, own in groupby(lines, lambda line: line.speaker):
            text = "\n".join(_vtt_text(_directed(line)) for line in own)
            yield f"<v {_vtt_text(speaker)}>{text}</v>" if speaker and one_line(speaker) else text

    return _subtitles("vtt", ((caption, "\n".join(voiced(caption.lines))) for caption in captions))


def captions_srt(captions: list[Caption]) -> str:
    texts = ("\n".join(map(_directed, caption.lines)) for caption in captions)
    plain = (_SUBRIP_MARKUP.sub(rf"\g<0>{WORD_JOINER}", text) for text in texts)
    return _subtitles("srt", zip(captions, plain, strict=True))


def end_to_end(chapters: list[Chapter], duration_ms: int) -> list[Chapter]:
    """Chapters stretched over the pauses between them, since players expect one at every moment."""
    edges = [0, *(chapter.start_ms for chapter in chapters[1:]), max(duration_ms, chapters[-1].end_ms)]
    return [chapter.at(*times) for chapter, times in zip(chapters, pairwise(edges), strict=True)]


def chapters_vtt(chapters: list[Chapter]) -> str:
    return _subtitles("vtt", ((chapter, _vtt_text(chapter.title)) for chapter in chapters))


def chapters_json(chapters: list[Chapter]) -> str:
    """Podcasting 2.0 chapters."""
    entries = [
        {"startTime": chapter.start_ms / 1000, "endTime": chapter.end_ms / 1000, "title": chapter.title}
        for chapter in chapters
    ]
    return json.dumps({"version": "1.2.0", "chapters": entries}, ensure_ascii=False, indent=2) + "\n"


def rttm(turns: list[Turn], recording_name: str) -> str:
    """Scorers match files by name and channel, and references have everyone on channel 1."""

    def field(text: str) -> str:
        return one_line(text).replace(" ", "_") or "<NA>"

    name = field(PurePath(recording_name).stem)
    return "".join(
        f"SPEAKER {name} 1 {turn.start_ms / 1000:.3f} {turn.duration_ms / 1000:.3f} "
        f"<NA> <NA> {field(turn.speaker)} <NA> <NA>\n"
        for turn in turns
    )


def audacity_labels(labels: Iterable[tuple[Span, str]]) -> str:
    return "".join(
        f"{span.start_ms / 1000:.6f}\t{span.end_ms / 1000:.6f}\t{one_line(text)}\n" for span, text in labels
    )


def transcript_text(index: Index) -> str:
    """For reading: paragraphs with their times and speakers, under the chapters' titles."""
    blocks = []
    for passage in passages(index):
        opening = passage.opening
        if isinstance(opening, Chapter):
            title = one_line(opening.title)
            blocks.append(f"{title}\n{('=' if passage.kind == 'chapter' else '-') * len(title)}")
        elif isinstance(opening, Sound):
            blocks.append(f"[{clock(opening.start_ms)}] ({sound_name(opening)})")
        else:
            who = f"{opening.speaker}: " if opening.speaker else ""
            said = spell([word for segment in passage.segments for word in segment.words])
            blocks.append(one_line(f"[{clock(opening.start_ms)}] {who}{said}"))
    return "\n\n".join(blocks) + "\n"


def transcript_csv(index: Index) -> str:
    starts = [chapter.start_ms for chapter in index.chapters[1:]]
    titles = [chapter.title for chapter in index.chapters] or [""]
    header = ("segment", "start_ms", "end_ms", "speaker", "channel", "language", "chapter", "text")
    rows: Iterable[list[Cell]] = (
        [it.id, it.start_ms, it.end_ms, it.speaker, it.channel, it.language, title, it.text]
        for it in index.segments
        for title in [titles[bisect_right(starts, it.start_ms)]]
    )
    return "".join(csv_lines(header, rows))


def _subtitles(format_name: str, cues: Iterable[tuple[Span, str]]) -> str:
    file = SSAFile()
    file.events = [SSAEvent(start=span.start_ms, end=span.end_ms, text=text) for span, text in cues]
    return file.to_string(format_name, keep_ssa_tags=True)


def _vtt_text(text: str) -> str:
    """Escaped for WebVTT, and for pysubs2, to which a backslash before a letter is a command."""
    return re.sub(r"\\(?=[A-Za-z])", "&#92;", html.escape(one_line(text), quote=False))


def _directed(line: Line) -> str:
    """Players take a line's direction from its start, which may be a foreign name or a number."""
    return (
        RIGHT_TO_LEFT_MARK + line.text
        if direction(line.text) != direction(line.text[0]) == "ltr"
        else line.text
    )
