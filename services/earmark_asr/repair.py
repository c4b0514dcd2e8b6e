"""Second thoughts: speech that no words cover is heard again, and words that no speech backs are dropped."""

from dataclasses import replace
from itertools import groupby, takewhile
from operator import itemgetter

from earmark.records.base import Finding
from earmark.records.transcript import Word
from earmark.timeline import Span, Timeline, clock, span
from earmark_asr.listener import Listener, Reading
from earmark_asr.records import Window
from earmark_asr.writing import bare, is_digits

# Heuristics. Whisper leaves out hesitations, so a short stretch with no words is usual.
_WORD_REACH_MS = 150
_REPORTED_MS = 2500
_CERTAIN_MS = 4000
_NEW_WORTH = 0.8  # more than one sure word
_HESITATIONS = frozenset({"um", "umm", "uh", "ah", "eh", "em", "er", "hm", "hmm", "mm", "mhm", "öö"})
_RETRIES = (1200, 15_000), (_REPORTED_MS, 6000)  # the speech that a hole must hold, and the window length
_NO_SPEECH, _STRAY, _UNSURE = 0.6, 0.2, 0.5


def repaired(reading: Reading, listener: Listener) -> Reading:
    """Phrases with missing words are heard again, uncondensed, in shorter and shorter windows."""
    reading = _believed(reading)
    for least_ms, limit_ms in _RETRIES:
        holes = Timeline(
            _with_neighbours(hole, reading.words) for hole in _skipped(reading, least_ms, listener)
        )
        if not holes.duration_ms:
            break
        marked = [(phrase, holes.overlap_ms(phrase) > 0) for phrase in reading.window.speech]
        for suspect, run in groupby(marked, key=itemgetter(1)):
            if suspect:
                parts = listener.repack(reading.window, [phrase for phrase, _ in run], limit_ms)
                again = _hear(parts, reading.language, listener, condensed=False)
                reading = replace(reading, words=_spliced(reading.words, again, Window.joining(parts).extent))
    return reading


def _hear(windows: list[Window], language: str, listener: Listener, *, condensed: bool) -> list[Word]:
    readings = listener.hear(windows, language, condensed=condensed)
    return [word for reading in readings for word in _believed(reading).words]


def is_whole(reading: Reading) -> bool:
    return reading.no_speech <= _NO_SPEECH and not missing(_believed(reading))


def fuller(plain: Reading, other: Reading) -> Reading:
    """Whether there is speech at all is for the plain reading to say."""
    is_speech = plain.no_speech <= _NO_SPEECH and _believed(plain).words
    return other if is_speech and _worth(other.words) > _worth(plain.words) else plain


def missing(reading: Reading) -> list[Finding]:
    return [
        Finding(
            kind="missing_words",
            message=f"A voice has no recognised words from {clock(hole.start_ms)} to {clock(hole.end_ms)}.",
            start_ms=hole.start_ms,
            end_ms=hole.end_ms,
        )
        for hole in _holes(reading, _REPORTED_MS)
    ]


def _believed(reading: Reading) -> Reading:
    """Given noise or a tone, Whisper says that it hears no speech or writes a stray word, and is unsure."""
    # It grows sure of any word by repeating it, so only first uses count.
    firsts = {bare(word.text): word for word in reversed(reading.words)}.values()
    covered = Timeline(firsts).duration_ms / Timeline(reading.window.speech).duration_ms
    unsure = sum(word.confidence or 0 for word in firsts) < _UNSURE * len(firsts)
    return (
        replace(reading, words=[])
        if unsure and (reading.no_speech > _NO_SPEECH or covered < _STRAY)
        else reading
    )


def _holes(reading: Reading, least_ms: int) -> list[Span]:
    """The stretches between words that hold at least so much speech."""
    speech = Timeline(reading.window.speech)
    covered = Timeline(
        span(max(0, w.start_ms - _WORD_REACH_MS), w.end_ms + _WORD_REACH_MS) for w in reading.words
    )
    voiced = (speech.crop(gap) for gap in covered.gaps(reading.window.extent))
    return [
        span(parts[0].start_ms, parts[-1].end_ms)
        for parts in voiced
        if sum(p.duration_ms for p in parts) >= least_ms
    ]


def _skipped(reading: Reading, least_ms: int, listener: Listener) -> list[Span]:
    """The holes in which new words are heard when each is tried alone. Most hold only hesitations."""
    speech, skipped = Timeline(reading.window.speech), []
    for hole in _holes(reading, least_ms):
        if speech.overlap_ms(hole) < _CERTAIN_MS:
            alone = listener.repack(reading.window, speech.crop(hole))
            around = _with_neighbours(hole, reading.words)
            known = _HESITATIONS | {
                bare(w.text) for w in reading.words if w.overlap_ms(around) and not is_digits(w.text)
            }
            heard = _hear(alone, reading.language, listener, condensed=True)
            if _worth([word for word in heard if bare(word.text) not in known]) < _NEW_WORTH:
                continue
        skipped.append(hole)
    return skipped


def _with_neighbours(hole: Span, words: list[Word]) -> Span:
    """The words next to skipped speech are often timed inside it."""
    before = [word for word in words if word.end_ms <= hole.start_ms][-2:]
    after = [word for word in words if word.start_ms >= hole.end_ms][:2]
    return span(before[0].start_ms if before else hole.start_ms, after[-1].end_ms if after else hole.end_ms)


def _spliced(words: list[Word], again: list[Word], within: Span) -> list[Word]:
    """The second hearing replaces the first if it finds more that it is sure of."""
    before = [word for word in words if word.start_ms + word.end_ms < 2 * within.start_ms]
    after = [word for word in words if word.start_ms + word.end_ms > 2 * within.end_ms]
    old = words[len(before) : len(words) - len(after)]
    if _worth(again) <= _worth(old) + (_NEW_WORTH if old else 0):
        return words
    # A word next to a hole may have been timed on the wrong side of a pause, and is now there twice.
    before = before[: len(before) - _shared(before, again)]
    after = after[_shared(again, after) :]
    return [
        *(word.at(word.start_ms, min(word.end_ms, within.start_ms)) for word in before),
        *again,
        *(word.at(max(word.start_ms, within.end_ms), word.end_ms) for word in after),
    ]


def _worth(words: list[Word]) -> float:
    return sum((word.confidence or 0) - 0.25 for word in words)


def _shared(first: list[Word], second: list[Word]) -> int:
    """How many words end the first run and also start the second."""
    ending = [bare(word.text) for word in first[-4:]]
    opening = [bare(word.text) for word in takewhile(lambda word: not is_digits(word.text), second[:4])]
    return max((n for n in range(1, len(ending) + 1) if ending[-n:] == opening[:n]), default=0)
