"""From the examined stretches to the index's phonetic part, the TextGrids and the topic map."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from earmark.files import Files
from earmark.metrics.phonetics import words_in
from earmark.records.base import Export, Finding
from earmark.records.phonetics import Phone, Phonetics, Term, TopicMap
from earmark.records.sounds import Sounds
from earmark.records.speakers import Speakers, Turn
from earmark.records.transcript import Segment, Transcript, Word, spell
from earmark.report import sound_name
from earmark.report.phonetics import TOPICS_FILE, topics_page
from earmark.timeline import Span, Timeline, clock, in_order, span
from earmark_phonetics import arrays, lda
from earmark_phonetics.chapters import Phrase, chapters_of, phrases_of
from earmark_phonetics.dictionary_words import words_of
from earmark_phonetics.edges import retimed
from earmark_phonetics.emphasis import Emphasis
from earmark_phonetics.plotting import Plot
from earmark_phonetics.pronunciation import LANGUAGES, is_placeholder
from earmark_phonetics.records import AlignedWord, Annotation, Examined, Terms
from earmark_phonetics.settings import AnnotationSettings
from earmark_phonetics.textgrid import Grid, feature_tiers, labelled
from earmark_phonetics.voices import Voices

STRETCHES_A_GRID = 14  # a little over an hour
TERMS_KEPT = 1000
STRETCHES_LISTED, FEWEST_WORDS_LISTED = 5, 3


def annotate(
    shards: list[Examined],
    terms: Terms | None,
    sounds: Sounds,
    speakers: Speakers | None,
    transcript: Transcript | None,
    settings: AnnotationSettings,
    files: Files,
) -> Annotation:
    segments, found = transcript.segments if transcript else [], terms.terms if terms else []
    turns = (
        [it.model_copy(update={"speaker": settings.name_of(it.speaker)}) for it in speakers.turns]
        if speakers
        else []
    )
    language = (transcript and transcript.language) or next(iter(settings.languages), "en")
    reading = _Reading(shards, turns, segments, language, settings, files)
    exports = []
    for number, first in enumerate(range(0, len(shards), STRETCHES_A_GRID), 1):
        grid = reading.read(shards[first : first + STRETCHES_A_GRID], found[:TERMS_KEPT])
        for name in dict.fromkeys(turn.speaker for turn in turns):
            grid.add(f"speaker {name}", (labelled(turn, name) for turn in turns if turn.speaker == name))
        grid.add("sounds", (labelled(sound, sound_name(sound)) for sound in sounds.sounds))
        exports.append(grid.export(number, files))
    found = [_named(term, reading.words) for term in found]
    if topics := _topics(segments, found[:TERMS_KEPT], settings.map_topics):
        page = topics_page(topics, "Topics")
        exports.append(
            Export(name=TOPICS_FILE, purpose="Topic map", blob=files.write(page.encode(), ".html"))
        )
    speech = Timeline(reading.speech)
    ends = (speech.spans[0].start_ms, speech.spans[-1].end_ms) if speech.duration_ms else (0, 0)
    with_chapters = terms and (settings.term_chapters or transcript is None)
    return Annotation(
        method="praat_dtw_lda",
        findings=[*_findings(segments, reading.unaligned, language, settings)],
        exports=exports,
        phones=sorted(reading.phones, key=in_order),
        chapters=chapters_of(reading.phrases, found) if with_chapters else None,
        phonetics=Phonetics(
            pauses=speech.gaps(span(*ends)),
            prosody=[plot.written() for plot in reading.plots],
            voices=reading.voices.described(),
            emphasis=reading.emphasis.scores(),
            terms=found[:TERMS_KEPT],
            topic_map=topics,
            dictionary_words=spell(sorted(reading.guessed, key=in_order)) if reading.method else None,
        ),
    )


class _Reading:
    """What is gathered from the stretches, of which one is in memory at a time."""

    def __init__(
        self,
        shards: list[Examined],
        turns: list[Turn],
        segments: list[Segment],
        language: str,
        settings: AnnotationSettings,
        files: Files,
    ) -> None:
        channels = shards[0].channels
        self._files, self._language = files, language
        self.method = settings.dictionary_words if language in LANGUAGES else None
        self.voices, self.emphasis = Voices(turns, len(channels)), Emphasis(segments)
        self.plots = [Plot(shards[-1].stretch.end_ms) for _ in channels]
        self.words: list[list[Word]] = [[] for _ in channels]
        self.phones, self.phrases, self.guessed = list[Phone](), list[Phrase](), list[Word]()
        self.speech, self.unaligned = list[Span](), list[list[Word]]()
        for shard in shards:
            for n, channel in enumerate(shard.channels):
                self.voices.learn(arrays.load(channel.contours, files), channel.read(files), shard.stretch, n)

    def read(self, shards: list[Examined], terms: Sequence[Term]) -> Grid:
        grid = Grid(span(shards[0].stretch.start_ms, shards[-1].stretch.end_ms))
        for n in range(len(self.plots)):
            suffix = f" {n + 1}" if len(self.plots) > 1 else ""
            for shard in shards:
                for tier, labels in self._read_channel(shard, n):
                    grid.add(tier + suffix, labels)
            heard = (labelled(at, term.id) for term in terms for at in term.occurrences if at.channel == n)
            grid.add("terms" + suffix, heard)
        return grid

    def _read_channel(self, shard: Examined, n: int) -> Iterator[tuple[str, list[tuple[int, int, str]]]]:
        stretch, phonation = shard.stretch, shard.channels[n].read(self._files)
        contours = arrays.load(shard.channels[n].contours, self._files)
        scores = self.voices.scored(contours, stretch, n)
        words = list(retimed(phonation.words, stretch))
        self.emphasis.add(phonation, scores, stretch)
        self.plots[n].add(scores, stretch)
        self.words[n] += words
        self.phones += phonation.phones
        self.speech += phonation.speech
        self.phrases += phrases_of(phonation.speech, contours, scores, stretch)
        self.unaligned += (
            [it.word for it in run] for failed, run in groupby(phonation.words, _failed) if failed
        )
        yield "words", [labelled(word, word.text) for word in words]
        yield "phones", [labelled(phone, phone.symbol) for phone in phonation.phones]
        yield from feature_tiers(phonation.phones, contours, scores, stretch)
        if self.method:
            guessed = words_of(phonation.free, scores, stretch, self._language, self.method)
            self.guessed += guessed
            yield "dictionary words", [labelled(word, word.text) for word in guessed]


def _failed(it: AlignedWord) -> bool:
    spoken = any(map(str.isalnum, it.word.text)) and not is_placeholder(it.word.text)
    return spoken and it.language in LANGUAGES and not it.phones


def _named(term: Term, words: list[list[Word]]) -> Term:
    said = Counter(" ".join(words_in(at, words[at.channel])) for at in term.occurrences)
    return term.model_copy(update={"text": max(filter(None, said), key=said.__getitem__, default=None)})


def _topics(segments: list[Segment], terms: list[Term], count: int | None) -> TopicMap | None:
    if segments:
        return lda.topic_map([*lda.lemma_passages(segments)], count)
    passages = lda.term_passages({term.id: [term] for term in terms})
    return lda.topic_map([*passages], count, {term.id: lda.example_of(term) for term in terms})


def _findings(
    segments: list[Segment], unaligned: list[list[Word]], language: str, settings: AnnotationSettings
) -> Iterator[Finding]:
    if others := sorted({segment.language for segment in segments} - LANGUAGES):
        yield Finding(
            kind="not_aligned",
            message=f"Only English and Spanish are aligned. Words in {', '.join(others)} keep the "
            "recogniser's times, and their phones are the nearest English ones.",
        )
    if settings.dictionary_words and language not in LANGUAGES:
        yield Finding(kind="no_dictionary", message=f"There is no pronouncing dictionary for {language}.")
    longest = sorted((run for run in unaligned if len(run) >= FEWEST_WORDS_LISTED), key=len, reverse=True)
    for run in sorted(longest[:STRETCHES_LISTED], key=lambda run: run[0].start_ms):
        yield Finding(
            kind="not_aligned",
            message=f"{len(run)} words from {clock(run[0].start_ms)} do not fit the sound.",
            start_ms=run[0].start_ms,
            end_ms=run[-1].end_ms,
        )
    if unaligned:
        count, total = sum(map(len, unaligned)), sum(len(segment.words) for segment in segments)
        yield Finding(
            kind="not_aligned",
            message=f"{count} of {total} words would not align and keep the recogniser's times.",
        )
