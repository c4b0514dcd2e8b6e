"""Reading WebVTT, SubRip and plain-text transcripts as cues of plain text."""

import html
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise

import chardet
import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from earmark.errors import InputError
from earmark.records.media import MAX_DURATION_MS, MAX_HOURS, Cue

MAX_MEGABYTES = 32
MS_PER_CHARACTER = 65  # about 160 English words a minute
ROLLING_LINES = 4  # the most that roll-up captions show at once

_TIMING = re.compile(r"\s*-?\d[\d:.,; ]*(--?>|→)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>|</v>")
_MARKUP = re.compile(r"<rt>[^<]*|</?[A-Za-z][^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_TURN_MARK = re.compile(r"(>>+|[-‐–—](?![\d-]))\s*")
_NAME = re.compile(r"\[?([^\W\d_][^\s:,!?\[\]]{0,24}(?: [^\s:,!?\[\]]{1,24}){0,3})\]? ?(?::(?: |$)|：)")
_SOUND = re.compile(r"\[[^\[\]]{0,80}\]|[♪♫♬]")
_ASIDE = re.compile(r"\(([^()]{1,40})\)")
_SOUND_WORDS = re.compile(
    r"(laugh|chuckl|sigh|cough|cheer)(s|ing|ter)?|applause|music|inaudible|crosstalk|silence"
    r"|risas?|aplausos|música|naurua|musiikkia|aplodeja|संगीत|हँसी|तालियाँ",
    re.IGNORECASE,
)


@dataclass
class _Line:
    text: str
    speaker: str | None = None
    opens_turn: bool = False


@dataclass
class _Caption:
    start_ms: int
    end_ms: int
    lines: list[_Line]


def check_size(size: int) -> None:
    if size > MAX_MEGABYTES * 1_000_000:
        raise InputError(f"it is larger than the limit of {MAX_MEGABYTES} MB for a transcript")


def read_cues(data: bytes, suffix: str) -> list[Cue]:
    """What is said in a `.vtt`, `.srt` or `.txt` file, in order of time. Raises `InputError`."""
    return read_transcript_file(data, suffix)[0]


def read_transcript_file(data: bytes, suffix: str) -> tuple[list[Cue], bool]:
    """The cues, and whether their times are the file's own and not estimates."""
    check_size(len(data))
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", _decoded(data)))
    rows = re.split(r"\r*\n|\r", text)
    first = [row.strip() for row in rows if row.strip()][:2]
    if not first:
        return [], False

    is_vtt = first[0].startswith("WEBVTT")
    timed = is_vtt or suffix != ".txt" or bool(first[0].isdigit() and _TIMING.match(first[-1]))
    if timed:
        captions = _without_rolling(_subtitles(rows, "vtt" if is_vtt else "srt"))
    else:
        captions = [_Caption(0, 0, [_line(row)]) for row in rows if row.strip()]
    lines = [line for caption in captions for line in caption.lines]
    _find_names(lines)
    _unify_names(lines)
    cues = sorted((cue for caption in captions for cue in _cues(caption)), key=lambda cue: cue.start_ms)
    if not timed:
        edges = pairwise(accumulate(((len(cue.text) + 1) * MS_PER_CHARACTER for cue in cues), initial=0))
        cues = [cue.at(*times) for cue, times in zip(cues, edges, strict=True)]
    if any(cue.end_ms > MAX_DURATION_MS for cue in cues):
        raise InputError(f"it is longer than the limit of {MAX_HOURS} hours")
    return cues, timed


def _decoded(data: bytes) -> str:
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,  # With DOS and Mac code pages, short texts are misread.
        max_bytes=len(data) + 1,
        prefer_superset=True,
        no_match_encoding=None,
    )["encoding"]
    with suppress(UnicodeDecodeError):  # A file cut inside a character still has its encoding named.
        if encoding and "\0" not in (text := data.decode(encoding)).rstrip("\0"):
            return text
    raise InputError("it is not text in a known encoding, or is damaged: save it as UTF-8")


def _line(text: str, speaker: str | None = None) -> _Line:
    text = " ".join(text.split())
    mark = _TURN_MARK.match(text)
    return _Line(text[mark.end() :] if mark else text, speaker, bool(mark))


def _subtitles(rows: list[str], form: str) -> list[_Caption]:
    # A row of spaces is meant as an empty one, except as the first of a cue, where auto-captions put one.
    tidy = [row.strip() or (" " if row and "-->" in above else "") for above, row in pairwise(["", *rows])]
    try:
        parsed = webvtt.from_buffer(tidy[next(n for n, row in enumerate(tidy) if row) :], form).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise InputError("it does not begin as WebVTT or SubRip does: name plain text .txt") from error

    # The library passes over a cue that it cannot read, which would lose its words unnoticed.
    read = Counter(caption.lines[0] for caption in parsed if caption.lines)
    for number, (row, below, further) in enumerate(zip(tidy, tidy[1:], [*tidy[2:], ""], strict=False), 1):
        if _TIMING.match(row) and below.strip() and "-->" not in below + further:
            read[below] -= 1
            if read[below] < 0:
                raise InputError(f"the cue at line {number} cannot be read")

    captions = []
    for caption in parsed:
        start_ms, end_ms = caption.start_time.in_milliseconds(), caption.end_time.in_milliseconds()
        parts = _VOICE.split(re.sub(r"<br ?/?>|\\N", "\n", caption.raw_text))
        lines = []
        for voice, part in zip([None, *parts[1::2]], parts[::2], strict=True):
            speaker = " ".join(html.unescape(voice or "").split()) or None
            lines += [_line(html.unescape(row), speaker) for row in _MARKUP.sub("", part).split("\n")]
        captions.append(_Caption(start_ms, max(start_ms, end_ms), [line for line in lines if line.text]))
    return captions


def _repeated_words(earlier: _Caption, later: _Caption) -> int:
    """How many words at the start of a caption are the last lines of the one before."""
    if later.start_ms > earlier.end_ms + 500:
        return 0
    words = [word for line in later.lines for word in line.text.split()]
    for count in range(ROLLING_LINES, 0, -1):
        shown = [word for line in earlier.lines[-count:] for word in line.text.split()]
        if words[: len(shown)] == shown:
            return len(shown)
    return 0


def _without_rolling(captions: list[_Caption]) -> list[_Caption]:
    """Live and automatic captions show each line again as it scrolls up or grows. Keep its first showing."""
    repeats = [_repeated_words(*pair) for pair in pairwise(captions)]
    sizes = [sum(len(line.text.split()) for line in caption.lines) for caption in captions[1:]]
    extended = sum(0 < repeat < size for repeat, size in zip(repeats, sizes, strict=True))
    if extended < max(2, len(repeats) / 4):  # People repeat themselves too, but not so often.
        return captions
    for caption, repeat in zip(captions[1:], repeats, strict=True):
        for line in caption.lines:
            words = line.text.split()
            line.text, repeat = " ".join(words[repeat:]), max(0, repeat - len(words))
        caption.lines = [line for line in caption.lines if line.text]
    return captions


def _find_names(lines: list[_Line]) -> None:
    """Turn "Name:" prefixes into speakers, if the file uses them so. A name holds until the next turn."""
    if any(line.speaker for line in lines):
        return
    matches = [_NAME.match(line.text) for line in lines]
    counts = Counter(match[1] for match in matches if match)
    repeated = {name for name, count in counts.items() if count > 1 and not _reads_as_clause(name)}
    prefixed = sum(counts[name] for name in repeated)
    opens_with_name = bool(matches and matches[0] and matches[0][1] in repeated)
    every_line = len(lines) > 1 and all(matches)
    if not (every_line or opens_with_name or prefixed > len(lines) / (20 if len(repeated) > 1 else 2)):
        return
    speaker = None
    for line, match in zip(lines, matches, strict=True):
        if match and (match[1] in repeated or _is_title_case(match[1]) or every_line):
            speaker, line.text = match[1], line.text[match.end() :]
        elif line.opens_turn:
            speaker = None
        line.speaker = speaker


def _unify_names(lines: list[_Line]) -> None:
    """A name in another letter case is the same speaker, who gets the commonest spelling."""
    spellings = Counter(line.speaker for line in lines if line.speaker).most_common()
    usual = {name.casefold(): name for name, _ in reversed(spellings)}
    for line in lines:
        line.speaker = line.speaker and usual[line.speaker.casefold()]


def _is_title_case(name: str) -> bool:
    return name[0].isupper() and not any(word[0].islower() for word in name.split())


def _reads_as_clause(name: str) -> bool:
    """Such as "He said", where "agent" and "Ana de Armas" are names."""
    return " " in name and name.split()[-1][0].islower()


def _spoken(text: str) -> str:
    """Without descriptions of sounds. Round brackets may also hold speech, which stays."""

    def aside(match: re.Match[str]) -> str:
        in_capitals = match[1].isupper() and (match.start() == 0 or " " in match[1])
        return "" if match[0] == text or in_capitals or _SOUND_WORDS.fullmatch(match[1].strip()) else match[0]

    return " ".join(_SOUND.sub(" ", _ASIDE.sub(aside, text)).split())


def _cues(caption: _Caption) -> list[Cue]:
    """One cue for each turn in a caption. They share its time by their lengths."""
    turns: list[list[_Line]] = []
    for line in caption.lines:
        if not turns or line.opens_turn or line.speaker != turns[-1][0].speaker:
            turns.append([])
        turns[-1].append(line)
    said = [(_spoken(" ".join(line.text for line in turn).strip()), turn[0].speaker) for turn in turns]
    said = [(text, speaker) for text, speaker in said if text]
    sizes = list(accumulate((len(text) for text, _ in said), initial=0))
    edges = [
        caption.start_ms + (caption.end_ms - caption.start_ms) * size // (sizes[-1] or 1) for size in sizes
    ]
    return [
        Cue(start_ms=start, end_ms=end, text=text, speaker=speaker)
        for (text, speaker), (start, end) in zip(said, pairwise(edges), strict=True)
    ]
