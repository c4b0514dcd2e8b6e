"""How well names are found, in English with and without capitals and punctuation, and in Hindi.

    python benchmarks/names.py DATA

DATA holds text/topic_sib200_{en,hi}/data.jsonl, and names.toml has the names in every fourth sentence. The
rules were tuned on the first half. A name is right if it is of the right kind and shares a word with one in
its sentence that no other has matched.
"""

import re
import sys
import tomllib
from pathlib import Path

from earmark.embedding_settings import DEFAULT_EMBEDDING_MODEL
from earmark.records.transcript import Segment
from earmark.text import words
from earmark.text.reading import Reading
from earmark_keywords.entities import find_entities
from keywords import rows

KINDS = {"@": "person", "^": "place", "&": "organisation"}
HALVES = {"tuned on": range(0, 400, 4), "held out": range(400, 800, 4)}
SENTENCES_A_RECORDING = 20


def compare(texts, labels, language):
    """The names that are right, wrong and missed."""
    segments = [
        Segment(id=str(n), start_ms=0, end_ms=0, speaker=None, language=language, text=text, words=[])
        for n, text in texts.items()
    ]
    missed = [
        (str(n), KINDS[mark], name.strip())
        for n in texts
        for mark, name in re.findall(r"([@^&])([^@^&]+)", labels.get(str(n), ""))
    ]
    right, wrong = [], []
    for first in range(0, len(segments), SENTENCES_A_RECORDING):
        readings = [Reading(segment) for segment in segments[first : first + SENTENCES_A_RECORDING]]
        for entity in find_entities(readings, DEFAULT_EMBEDDING_MODEL):
            for row in entity.segments:
                found, own = (row, entity.kind, entity.text), set(words(entity.text))
                same = [each for each in missed if each[:2] == found[:2] and own & set(words(each[2]))]
                (right if same else wrong).append(found)
                missed = [each for each in missed if each not in same[:1]]
    return right, wrong, missed


def cases(data):
    labels = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))
    for title, language, bare in (
        ("English", "en", False),
        ("lower case", "en", True),
        ("Hindi", "hi", False),
    ):
        texts = [row["text"] for row in rows(data, f"topic_sib200_{language}")]
        for half, numbers in HALVES.items():
            chosen = {n: " ".join(words(texts[n])) if bare else texts[n] for n in numbers}
            yield title, half, *compare(chosen, labels[language], language)


if __name__ == "__main__":
    print(f"{'text':12}{'half':10}{'names':>6}{'precision':>11}{'recall':>8}{'F1':>6}")
    for title, half, *found in cases(Path(sys.argv[1])):
        right, wrong, missed = map(len, found)
        scores = right / (right + wrong), right / (right + missed), 2 * right / (2 * right + wrong + missed)
        print("{:12}{:10}{:6}{:11.0%}{:8.0%}{:6.0%}".format(title, half, right + missed, *scores))
