"""One shard's way from windows to words: encode, tell the language, decode, repair."""

from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby

from earmark.audio import Audio
from earmark.files import Files
from earmark.records.media import Media
from earmark.threads import spread
from earmark.timeline import Timeline
from earmark_asr.engines import Encoded
from earmark_asr.languages import Languages
from earmark_asr.listener import Listener, Reading
from earmark_asr.records import Heard, Passage, Window
from earmark_asr.repair import missing, repaired
from earmark_asr.settings import AsrSettings
from earmark_asr.verbatim import read_verbatim, without_fillers
from earmark_asr.vocabulary import Vocabulary
from earmark_asr.whisper import whisper
from earmark_asr.writing import TOKEN_HUNGRY

_HUNGRY_WINDOW_MS = 11_000
# A window of mixed language is parted at such pauses, and into stretches no longer than this.
_SWITCH_PAUSE_MS, _STRETCH_MS = 500, 6000


def recognise(windows: list[Window], media: Media, settings: AsrSettings, files: Files) -> Heard:
    model = whisper(settings.asr_model, settings.asr_device)
    with ExitStack() as opened:
        channels = [opened.enter_context(Audio(files, [stream])) for stream in media.spoken]
        listener = Listener(model, channels, settings.asr_condense)
        readings = _Shard(listener, Languages.among(model, settings.languages), settings).hear(windows)
    return Heard(
        method=model.engine.method,
        passages=[
            Passage(channel=reading.window.channel, language=reading.language, words=words)
            for reading in readings
            if (words := without_fillers(reading.words, reading.language))
        ],
        findings=[finding for reading in readings for finding in missing(reading)],
    )


@dataclass(frozen=True)
class _Shard:
    listener: Listener
    languages: Languages
    settings: AsrSettings

    def hear(self, windows: list[Window]) -> list[Reading]:
        fixed = self.languages.fixed
        encoded = {} if fixed else self.listener.encode(windows)
        spoken = [(window, fixed) for window in windows] if fixed else self._by_language(windows, encoded)
        vocabulary, readings = Vocabulary(self.settings.vocabulary), []
        digits = self.settings.asr_digits or self.settings.redact
        for language in dict.fromkeys(language for _, language in spoken):
            own = [
                part for window, its in spoken if its == language for part in self._fitted(window, language)
            ]
            encoded |= self.listener.encode([window for window in own if window not in encoded])
            readings += read_verbatim({it: encoded[it] for it in own}, language, self.listener, digits=digits)
        readings = spread(lambda it: vocabulary.applied(repaired(it, self.listener), self.listener), readings)
        return sorted(readings, key=lambda reading: reading.window.extent.start_ms)

    def _follow(self, windows: list[Window], encoded: dict[Window, Encoded]) -> list[list[str]]:
        return self.languages.follow(spread(self.languages.evidence, [encoded[window] for window in windows]))

    def _by_language(self, windows: list[Window], encoded: dict[Window, Encoded]) -> list[tuple[Window, str]]:
        """Each window with its language. One of mixed language is parted, since Whisper would translate."""
        spoken = []
        for channel in dict.fromkeys(window.channel for window in windows):
            own = [window for window in windows if window.channel == channel]
            for window, heard in zip(own, self._follow(own, encoded), strict=True):
                spoken += [(window, heard[0])] if len(heard) == 1 else self._parted(window)
        return spoken

    def _parted(self, window: Window) -> list[tuple[Window, str]]:
        speech = Timeline(window.speech)
        stretches = [
            stretch
            for run in Timeline(window.speech, _SWITCH_PAUSE_MS).spans
            for stretch in self.listener.repack(window, speech.crop(run), _STRETCH_MS)
        ]
        heard = self._follow(stretches, self.listener.encode(stretches))
        return [
            (Window.joining([stretch for stretch, _ in run]), language)
            for language, run in groupby(zip(stretches, heard, strict=True), key=lambda pair: pair[1][0])
        ]

    def _fitted(self, window: Window, language: str) -> list[Window]:
        overflows = language in TOKEN_HUNGRY and window.duration_ms > _HUNGRY_WINDOW_MS
        return self.listener.repack(window, window.speech, _HUNGRY_WINDOW_MS) if overflows else [window]
