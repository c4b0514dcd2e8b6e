"""Phone and word times, term discovery, spoken search, and the dictionary's words: accuracy beside speed.

    python benchmarks/phonetics.py DATA {timing,terms,words,growth} [--work FOLDER]

DATA holds `check/speech` and `train/speech`, whose sets have a `manifest.jsonl`. With --work, the library and
the references' word times are kept for the next run, which then times only what it computes again.
"""

import argparse
import difflib
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import soundfile
from pydantic import TypeAdapter
from rapidfuzz.distance import Levenshtein
from threadpoolctl import threadpool_limits

import earmark
from earmark.audio import SAMPLE_RATE, SAMPLES_PER_MS
from earmark.metrics.phonetics import distances_ms, score_terms, words_in
from earmark.metrics.words import error_rates
from earmark.records.index import Index
from earmark.records.transcript import Word, spell
from earmark.text import content_lemmas, words
from earmark.timeline import Timeline, span
from earmark_phonetics import prosody, spotting
from earmark_phonetics.alignment import Aligner
from earmark_phonetics.dictionary_words import words_of
from earmark_phonetics.hearing import STEP_MS, hear
from earmark_phonetics.opening import opened
from earmark_phonetics.records import AlignedWord, Spoken

ALIGNED = TypeAdapter(list[AlignedWord])


def rows(data: Path, name: str) -> list[dict]:
    listed = map(json.loads, (data / name / "manifest.jsonl").read_text("utf-8").splitlines())
    return [row | {"audio": data / name / row["audio"]} for row in listed]


def indexed(path: Path, work: Path, only: list[str], **settings: object) -> Index:
    (outcome,) = earmark.index(path, out=work / "out", home=work / "home", only=only, settings=settings)
    return outcome.index


def samples_of(path: Path) -> np.ndarray:
    with opened(path) as (media, channels):
        return sum(audio.read(0, media.duration_ms) for audio in channels)


def joined(clips: list[dict], path: Path) -> dict:
    """The clips as one recording, at one level and half a second apart."""
    parts, segments, now = [], [], 0.0
    for clip in clips:
        samples = np.pad(samples_of(clip["audio"]), SAMPLE_RATE // 4)
        parts.append(0.7 * samples / np.abs(samples).max())
        segments.append(
            {"start": now, "end": (now := now + len(samples) / SAMPLE_RATE), "text": clip["text"]}
        )
    soundfile.write(path, np.concatenate(parts), SAMPLE_RATE)
    return {"audio": path, "segments": segments, "language": clips[0]["language"]}


def reference(row: dict, work: Path) -> list[AlignedWord]:
    """The true text, timed by forced alignment within each of its segments."""
    if not (kept := work / f"{row['audio'].stem}.words.json").exists():
        found = []
        with opened(row["audio"]) as (_, [audio]):
            aligner = Aligner(audio)
            for it in row["segments"]:
                said = [Word(text=text, start_ms=0, end_ms=0) for text in words(it["text"])]
                spoken = [Spoken(word=word, language=row["language"]) for word in said]
                fitted = aligner.fit(spoken, round(1000 * it["start"]), round(1000 * it["end"]))
                found += [
                    AlignedWord(
                        word=word.at(own[0].start_ms, own[-1].end_ms), language=row["language"], phones=own
                    )
                    for word, own in zip(said, fitted, strict=False)
                ]
        kept.write_bytes(ALIGNED.dump_json(found))
    return ALIGNED.validate_json(kept.read_bytes())


def timing(data: Path, work: Path) -> None:
    print("| Stages | Word edges, median error | Phone starts within 25 ms | Phones found over labelled |")
    for stage in "asr", "phonetics", "phones":
        errors, near, count = [], [], 0
        for row in rows(data, "check/speech/aligned_words"):
            index = indexed(row["audio"], work, [stage], language="en")
            both = row["words"], [word.model_dump() for it in index.segments for word in it.words]
            spelt = ([" ".join(words(it["text"])) for it in side] for side in both)
            for i, j, size in difflib.SequenceMatcher(None, *spelt).get_matching_blocks():
                for a, b in zip(both[0][i : i + size], both[1][j : j + size], strict=True):
                    errors += [abs(1000 * a[edge] - b[f"{edge}_ms"]) for edge in ("start", "end")]
            if starts := [phone.start_ms for phone in index.phones]:
                near += [
                    it <= 25 for it in distances_ms((1000 * it["start"] for it in row["phonemes"]), starts)
                ]
                count += len(starts)
        edges = f"{np.median(errors):.0f} ms" if errors else ""
        print(f"| {stage} | {edges} |", f"{np.mean(near):.0%} | {count / len(near):.2f} |" if near else "| |")


def terms(data: Path, work: Path) -> None:
    print("| Recording | Groups | Pairs | Same words | Same longest word | Coverage | Phone errors | CPU s |")
    readings, vectors = {}, {}
    for row in rows(data, "train/speech/librispeech_chapters"):
        name, aligned = row["audio"].stem, reference(row, work)
        readings[name], began = [it.word for it in aligned], time.process_time()
        index = indexed(row["audio"], work, ["terms"])
        seconds, groups = time.process_time() - began, [term.occurrences for term in index.phonetics.terms]
        score = score_terms(groups, readings[name])
        covered = (
            Timeline(at for it in groups for at in it).duration_ms / Timeline(readings[name]).duration_ms
        )
        wanted = [phone.symbol for it in aligned for phone in it.phones]
        wrong = Levenshtein.distance(wanted, [phone.symbol for phone in index.phones]) / len(wanted)
        print(
            f"| {name}, {row['duration']:.0f} s | {len(groups)} | {score.pairs} | "
            f"{score.same / score.pairs:.0%} | {score.same_longest / score.pairs:.0%} | "
            f"{covered:.0%} | {wrong:.0%} | {seconds:.1f} |"
        )
        with opened(row["audio"]) as (media, [audio]):
            vectors[name] = hear(audio, media.whole, Timeline([media.whole])).vectors
    search(readings, vectors)


def search(readings: dict[str, list[Word]], vectors: dict[str, np.ndarray]) -> None:
    """An example is the first use of a word of 0.4 s or more. Names start with the reader's."""
    searches = defaultdict(list)
    for name, said in readings.items():
        long = {w.text: w for w in reversed(said) if w.duration_ms >= 400 and content_lemmas(w.text, "en")}
        for other, there in readings.items():
            counts = Counter(it.text for it in there)
            kind = "same reader" if name.split("-")[0] == other.split("-")[0] else "other reader"
            for word in [it for it in long.values() if counts[it.text] > (name == other)][::4]:
                example = vectors[name][word.start_ms // STEP_MS : word.end_ms // STEP_MS]
                hits = [
                    (score, word.text in words_in(at, there))
                    for first, stop, score in spotting.spot(example, vectors[other], 0.4)[:100]
                    for at in [span(first * STEP_MS, stop * STEP_MS)]
                    if name != other or not at.overlap_ms(word)
                ]
                searches[kind].append((*np.reshape(hits, (-1, 2)).T, counts[word.text] - (name == other)))
    print("\n| Example by | Searches | First hit right | Mean average precision | Precision, recall |")
    for kind, own in searches.items():
        first = np.mean([right[:1].sum() for _, right, _ in own])
        average = np.mean([right.cumsum() / np.arange(1, len(right) + 1) @ right / n for _, right, n in own])
        scores, right = (np.concatenate([it[column] for it in own]) for column in (0, 1))
        wanted = sum(n for *_, n in own)
        cuts = (
            f"{right[scores >= least].mean():.0%}, {right[scores >= least].sum() / wanted:.0%} at {least}"
            for least in (0.65, 0.7, 0.75)
        )
        print(f"| {kind} | {len(own)} | {first:.0%} | {average:.0%} | {'; '.join(cuts)} |")


def dictionary(data: Path, work: Path) -> None:
    for name in "librispeech_other", "common_voice_es":
        row = joined(rows(data, f"check/speech/{name}")[::2], work / f"{name}.flac")
        language, text = row["language"], " ".join(it["text"] for it in row["segments"])
        index = indexed(row["audio"], work, ["phonetics"], language=language)
        found = {"Whisper": " ".join(segment.text for segment in index.segments)}
        for method in "kmeans", "search":
            own = indexed(row["audio"], work, ["phones"], language=language, dictionary_words=method)
            found[f"Recognised phones, {method}"] = own.phonetics.dictionary_words
        aligned = reference(row, work)
        phones = [phone for it in aligned for phone in it.phones]
        with opened(row["audio"]) as (media, [audio]):
            contours, _ = prosody.measure(audio, media.whole, Timeline(phones, 200))
        scores = (contours - np.nanmean(contours, axis=0)) / np.nanstd(contours, axis=0)
        for method in "kmeans", "search":
            found[f"The true text's phones, {method}"] = spell(
                words_of(phones, scores, media.whole, language, method)
            )
        print(f"\n{name}: {len(aligned)} of {len(words(text))} true words align.")
        print(
            *(it.message for it in index.findings if it.kind == "not_aligned"),
            "| Route | WER | CER |",
            sep="\n",
        )
        for route, said in found.items():
            rates = error_rates(text, said, language)
            print(f"| {route} | {100 * rates.words:.1f} | {100 * rates.characters:.1f} |")


def growth(data: Path, work: Path, minutes: tuple[int, ...] = (30, 120)) -> None:
    """The whole `--only terms` command on the chapters, repeated at slightly different speeds."""
    speech = np.concatenate(
        [samples_of(row["audio"]) for row in rows(data, "train/speech/librispeech_chapters")]
    )
    print("| Minutes | CPU s | Times real time | Peak MB | index.json, MB |")
    spent = 0.0
    for length in minutes:
        with soundfile.SoundFile(path := work / f"{length}.flac", "w", SAMPLE_RATE, 1) as file:
            for minute in range(length):
                steps = (minute * 60_000 * SAMPLES_PER_MS + np.arange(60 * SAMPLE_RATE)) * (
                    1 + minute // 50 / 40
                )
                first, rest = np.divmod(steps % (len(speech) - 1), 1)
                file.write((1 - rest) * speech[first.astype(int)] + rest * speech[first.astype(int) + 1])
        call = "import earmark, sys; a = sys.argv; earmark.index(a[1], out=a[2], home=a[3], only=['terms'])"
        peak = "; print(next(it for it in open('/proc/self/status') if 'VmHWM' in it).split()[1])"
        with tempfile.TemporaryDirectory() as home:
            kilobytes = subprocess.check_output([sys.executable, "-c", call + peak, path, work / "out", home])
        seconds, size = (
            sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - spent,
            work / "out" / path.name,
        )
        spent += seconds
        print(
            f"| {length} | {seconds:.0f} | {60 * length / seconds:.0f} | {int(kilobytes) / 1024:.0f} | "
            f"{(size / 'index.json').stat().st_size / 1e6:.1f} |"
        )


def main() -> None:
    parts = {"timing": timing, "terms": terms, "words": dictionary, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        (work := arguments.work or Path(scratch)).mkdir(parents=True, exist_ok=True)
        parts[arguments.part](arguments.data, work)


if __name__ == "__main__":
    main()
