"""Search on a large library: latency, the recall of the vector shortlist, and meaning across languages.

    python benchmarks/search.py DATA WORK [--hours 1000] [--real 10000]

DATA holds train/ and check/, with text/seg_* and text/topic_sib200_{en,es,hi}. The library is made of
their transcripts, repeated as often as it takes, and is kept in WORK for the next run. Half of it is
recordings of an hour, and the rest is so many short ones that there are ten recordings an hour.
Embedding it all would take an hour, so `--real` sentences have their own vectors, and each of the others
has a real one, moved at random by half the difference between two more.
"""

import argparse
import json
import random
import time
from datetime import date, timedelta
from itertools import accumulate, cycle, islice
from pathlib import Path

import numpy as np

from earmark.embedding_settings import DEFAULT_EMBEDDING_MODEL as MODEL
from earmark.models.embedding import embedder, embedding_models
from earmark.records.index import Index
from earmark.runners.local.library import Library
from earmark.search import STORE, forget, open_search
from earmark.search.documents import FEWEST_MEANINGFUL_WORDS, document_of
from earmark.search.meaning import LEAST_SIMILARITY
from earmark.search.records import Filter, Query
from earmark.search.store import Store
from earmark.text.tokens import count_words
from earmark.themes.clusters import unit

SENTENCES_AN_HOUR, RECORDINGS_AN_HOUR = 700, 10
QUERIES = 100
FIRST_DAY = date(2015, 1, 1)


def rows(data, pattern):
    files = sorted(data.glob(f"*/text/{pattern}/data.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text("utf-8").split("\n") if line]


def index_of(number, sentences):
    """Sentences, each with its language, spoken at an even pace by a host and some of 500 guests."""
    chance, slot = random.Random(number), 3_600_000 // SENTENCES_AN_HOUR
    speakers = ["Host", *(f"Guest {n}" for n in chance.sample(range(500), 2))]
    segments, sounds = [], []
    for n, (text, language) in enumerate(sentences):
        times, pace = {"start_ms": n * slot, "end_ms": (n + 1) * slot}, slot // max(1, len(text.split()))
        words = [
            {"text": word, "start_ms": n * slot + k * pace, "end_ms": n * slot + (k + 1) * pace}
            for k, word in enumerate(text.split())
        ]
        segments.append(
            times
            | {
                "id": f"s{n}",
                "speaker": speakers[n // 5 % 3],
                "language": language,
                "text": text,
                "words": words,
            }
        )
        sounds.append(times | {"label": "speech", "music": chance.random() < 0.03})
    recording = {"id": f"r{number}", "name": f"talk {number}.mp3", "revision": 1, "language": sentences[0][1]}
    recording |= {"duration_ms": len(sentences) * slot, "metadata": {"series": number % 20}}
    return Index.model_validate({"recording": recording, "segments": segments, "sounds": sounds})


def add(store, index, vectors, day=FIRST_DAY):
    document = document_of(index, day, vectors, embedding_models(MODEL)[MODEL])
    with store.writing() as session:
        session.add(document)


def recordings(pool, real, hours):
    """The sentences and vectors of each recording."""
    short = hours * RECORDINGS_AN_HOUR - hours // 2
    sizes = [SENTENCES_AN_HOUR] * (hours // 2) + [
        round((hours - hours // 2) * SENTENCES_AN_HOUR / short)
    ] * short
    random.Random(0).shuffle(sizes)
    chance, sentences = np.random.default_rng(0), cycle(pool)
    for size, end in zip(sizes, accumulate(sizes), strict=True):
        base, one, other = real[chance.integers(len(real), size=(3, size))]
        vectors, own = base + (one - other) / 2, real[end - size : end]
        vectors[: len(own)] = own
        yield list(islice(sentences, size)), unit(vectors)


def real_vectors(pool, count, file):
    if not file.exists():
        texts = list(dict.fromkeys(text for text, _ in pool))
        np.save(file, embedder(MODEL).embed(random.Random(0).sample(texts, count)))
    return np.load(file).astype(np.float32)


def queries(talks, pool):
    chance = random.Random(1)

    def run_of(length):
        start = chance.randrange(len(pool) - 10)
        words = " ".join(text for text, _ in pool[start : start + 10]).replace('"', "").split()
        return " ".join(words[(first := chance.randrange(len(words) - length)) : first + length])

    titles = [title for talk in talks for title in talk["titles"] or [] if title]
    return {
        "one word, as often as it is said": [run_of(1) for _ in range(QUERIES)],
        "a chapter's title": chance.sample(titles, QUERIES),
        "2 to 6 words in quotes": [f'"{run_of(chance.randint(2, 6))}"' for _ in range(QUERIES)],
        "5 to 15 words": [run_of(chance.randint(5, 15)) for _ in range(QUERIES)],
    }


def filters(hours):
    chance = random.Random(2)
    while True:
        yield Filter(speakers=[f"Guest {chance.randrange(500)}"])
        yield Filter(speakers=["Host"], since=FIRST_DAY + timedelta(chance.randrange(3650)))
        yield Filter(languages=[chance.choice(["en", "es"])])
        yield Filter(sounds=["music"])
        yield Filter(metadata={"series": str(chance.randrange(20))})
        yield Filter(recordings=[f"r{chance.randrange(hours * RECORDINGS_AN_HOUR)}"])


def timed(call, *arguments):
    """The answer, and milliseconds of processor and clock."""
    before = time.process_time(), time.perf_counter()
    answer = call(*arguments)
    return answer, 1000 * (np.array([time.process_time(), time.perf_counter()]) - before)


def tell(name, times):
    (median, _), (processor, clock) = np.percentile(times, [50, 95], axis=0)
    print(f"{name:44}{median:8.0f}{processor:8.0f}{np.max(times, axis=0)[0]:8.0f}{clock:11.0f}", flush=True)


def measure_latency(search, asked, hours):
    _, (cold, _) = timed(search.find, Query(text="warming up"))
    print(f"The first query of a process: {cold / 1000:.1f} processor seconds")
    print(f"{'processor ms':44}{'median':>8}{'95%':>8}{'most':>8}{'clock, 95%':>11}")
    every, narrowing = [], filters(hours)
    for name, texts in asked.items():
        for filtered in (False, True):
            batch = [Query(text=text, filter=next(narrowing) if filtered else Filter()) for text in texts]
            times = [timed(search.find, query)[1] for query in batch]
            tell("  the same, filtered" if filtered else name, times)
            every += times
    tell("all queries", every)
    orders = zip(narrowing, ["date", "name", "duration"] * 20, strict=False)
    tell(
        "a page of the catalogue",
        [timed(search.catalogue, wanted, "talk", sort)[1] for wanted, sort in orders],
    )
    tell("facets", [timed(search.facets)[1] for _ in range(10)])


def measure_recall(search, texts, library):
    """Against exact cosines. A hit counts if it is as near as the tenth nearest, since sentences tie."""
    asked, exact = embedder(MODEL).embed(texts), {}
    for number, (sentences, vectors) in enumerate(library):
        telling = [count_words(text) >= FEWEST_MEANINGFUL_WORDS for text, _ in sentences]
        exact[f"r{number}"] = asked @ vectors.T * np.array(telling, np.float32)
    right = wanted = 0
    for n, text in enumerate(texts):
        best = np.sort(np.concatenate([own[n] for own in exact.values()]))[-10:]
        hits = search.find(Query(text=text, mode="meaning", limit=10)).hits
        right += sum(exact[hit.recording.id][n, int(hit.segment[1:])] >= best[0] for hit in hits)
        wanted += sum(best >= LEAST_SIMILARITY)
    print(f"Recall of the ten nearest sentences: {right / wanted:.1%}")


def measure_languages(data, home):
    english = {row["id"]: row["text"] for row in rows(data, "topic_sib200_en")}
    with Library(home) as library:
        if not (home / STORE).exists():
            texts = list(english.values())
            add(
                Store(home / STORE),
                index_of(0, [(text, "en") for text in texts]),
                embedder(MODEL).embed(texts),
            )
        with open_search(library.desk) as search:
            for language in ("es", "hi"):
                asked = rows(data, f"topic_sib200_{language}")[: 2 * QUERIES]
                first = [search.find(Query(text=row["text"], mode="meaning", limit=1)).hits for row in asked]
                right = [
                    [hit.text for hit in hits] == [english[row["id"]]]
                    for hits, row in zip(first, asked, strict=True)
                ]
                print(f"Asked in {language}, the English is first of {len(english)}: {np.mean(right):.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--hours", type=int, default=1000)
    parser.add_argument("--real", type=int, default=10_000)
    given = parser.parse_args()
    talks, home = rows(given.data, "seg_*"), given.work / f"{given.hours}-hours"
    pool = [(text, talk["language"]) for talk in talks for text in talk["sentences"]]
    with Library(home) as library:
        store = Store(home / STORE)
        real = real_vectors(pool, given.real, given.work / f"{given.real}-vectors.npy")
        if not (home / STORE).exists():
            spent = 0
            for number, (sentences, vectors) in enumerate(recordings(pool, real, given.hours)):
                day = FIRST_DAY + timedelta(number * 7 % 3650)
                spent += timed(add, store, index_of(number, sentences), vectors, day)[1][0]
            print(f"Built in {spent / 1000:.0f} processor seconds")
        print(
            f"{given.hours} hours from {len(pool):,} sentences: {(home / STORE).stat().st_size / 1e6:.0f} MB"
        )
        asked = queries(talks, pool)
        with open_search(library.desk) as search:
            measure_latency(search, asked, given.hours)
            measure_recall(search, asked["a chapter's title"], recordings(pool, real, given.hours))
        extra = index_of(-1, pool[:SENTENCES_AN_HOUR])
        add(store, extra, real[:SENTENCES_AN_HOUR])
        _, (erasing, _) = timed(forget, home, extra.recording.key, 2)
        print(f"Erasing an hour: {erasing / 1000:.1f} processor seconds")
    measure_languages(given.data, given.work / "languages")


if __name__ == "__main__":
    main()
