"""Keyword methods and clustering side by side.

    python benchmarks/keywords.py DATA

DATA holds text/kw_semeval2017_{en,es}, text/seg_btc_talks and text/topic_sib200_{en,es,hi}, each with a
data.jsonl. Times are processor seconds of the keywords stage per hour of speech, at 2.7 words a second.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

import numpy as np

from earmark.embedding_settings import EmbeddingSettings
from earmark.files import Files
from earmark.metrics.keywords import keyphrase_f1, share_in_titles, silhouette, v_measure
from earmark.models.embedding import embedder
from earmark.records.media import Cue, Media
from earmark.records.topics import Topics
from earmark.settings import NameSettings
from earmark.stores.folder import FolderStore
from earmark.themes.clusters import cluster, k_means
from earmark_asr import transcript
from earmark_keywords import KeywordSettings, keywords
from earmark_topics import embed

MS_A_WORD = 370
METHODS = ("phrases", "word_counts")


def rows(data, name):
    return [
        json.loads(line)
        for line in (data / "text" / name / "data.jsonl").read_text("utf-8").split("\n")
        if line
    ]


def spoken(lines, speakers, language):
    """The transcript of lines spoken at an even pace."""
    edges = np.cumsum([0, *(MS_A_WORD * len(line.split()) for line in lines)]).tolist()
    cues = [
        Cue(start_ms=edges[n], end_ms=edges[n + 1], text=line, speaker=speakers[n] if speakers else None)
        for n, line in enumerate(lines)
    ]
    media = Media(method="benchmark", duration_ms=edges[-1], cues=cues, language=language)
    return transcript.run(ingest=media, asr=None, speakers=None, settings=NameSettings())


def read(lines, speakers, language, files):
    """What the stages before `topics` make of those lines, as a stage's arguments."""
    text = spoken(lines, speakers, language)
    return {
        "transcript": text,
        "embed": embed.run(transcript=text, settings=embed.settings(), files=files),
        "files": files,
    }


def timed(run, inputs, **more):
    """A stage's artifact for each input, and its processor seconds per hour."""
    run(**inputs[0], **more)  # Models and word lists load once for a process.
    started = time.process_time()
    made = [run(**given, **more) for given in inputs]
    hours = sum(given["transcript"].segments[-1].end_ms for given in inputs) / 3_600_000
    return made, (time.process_time() - started) / hours


def compare_methods(data, files):
    print(f"{'set':22}{'method':14}{'score, %':>9}{'silhouette':>12}{'s an hour':>11}")
    for name, language in (("kw_semeval2017_en", "en"), ("kw_semeval2017_es", "es"), ("seg_btc_talks", "en")):
        found = rows(data, name)
        inputs = [read(row.get("sentences") or [row["text"]], None, language, files) for row in found]
        for method in METHODS:
            settings, no_topics = KeywordSettings(keyword_method=method), Topics(method="none", topics=[])
            made, seconds = timed(keywords.run, inputs, topics=no_topics, settings=settings)
            texts = ([keyword.text for keyword in each.keywords] for each in made)
            score = fmean(
                share_in_titles(row["titles"], got, language)
                if "titles" in row
                else keyphrase_f1(row["keyphrases"], got, language)
                for row, got in zip(found, texts, strict=True)
            )
            apart = fmean(each.silhouette for each in made)
            print(f"{name:22}{method:14}{100 * score:9.1f}{apart:12.2f}{seconds:11.1f}", flush=True)


def compare_clusters(data, files):
    print("\nseven clusters         V-measure  of plain k-means  keyword silhouette  unreduced")
    model = embedder(EmbeddingSettings().embedding_model)
    for language in ("hi", "en", "es"):
        found = rows(data, f"topic_sib200_{language}")
        texts, labels = [row["text"] for row in found], [row["label"] for row in found]
        vectors = model.embed(texts)
        ours, plain = (v_measure(labels, got) for got in (cluster(vectors, 7).labels, k_means(vectors, 7)))
        given = read(texts, None, language, files)
        made = keywords.run(**given, topics=Topics(method="none", topics=[]), settings=KeywordSettings())
        phrases = model.embed([keyword.text for keyword in made.keywords])
        raw = silhouette(phrases, np.array([keyword.cluster for keyword in made.keywords]))
        print(f"{'topic_sib200_' + language:22}{ours:10.3f}{plain:18.3f}{made.silhouette:20.2f}{raw:11.2f}")


def run_on(*comparisons):
    with tempfile.TemporaryDirectory() as folder:
        for compare in comparisons:
            compare(Path(sys.argv[1]), Files(FolderStore(Path(folder) / "store"), "benchmark", Path(folder)))


if __name__ == "__main__":
    run_on(compare_methods, compare_clusters)
