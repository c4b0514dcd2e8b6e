"""Fit the model that tells which statements are fit for a summary.

    python training/statements.py DATA

DATA holds text/SET/data.jsonl for each set in statement_grades.toml. All of them allow commercial use;
docs/summaries.md credits them. It also prints how well the model ranks statements of recordings that it
was not fitted on.
"""

import json
import sys
import tomllib
import zlib
from pathlib import Path

import numpy as np
from chapters import sentences_of
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import earmark_summary
from earmark.embedding_settings import DEFAULT_EMBEDDING_MODEL
from earmark.models.embedding import embedder, embedding_models
from earmark.records.transcript import Segment
from earmark.text.reading import Reading
from earmark_summary.grading import WEIGHTS_FILE, features
from earmark_summary.statements import statements

MEANING_SCALE = 0.7  # of the vectors against the other features, which sets how far they are trusted
FOLDS = 5


def examples(data):
    """Each graded statement with its sentence, its grade and its recording's row."""
    for name, grades in tomllib.loads(Path(__file__).with_name("statement_grades.toml").read_text()).items():
        rows = (data / "text" / name / "data.jsonl").read_text("utf-8").split("\n")
        for number, crc, clause, grade in (entry.split(":") for entry in grades.split()):
            row = json.loads(rows[int(number)])
            lines = row.get("sentences") or [turn["text"] for turn in row["turns"]]
            texts = (text for line in lines for text in sentences_of(" ".join(line.split())))
            text = next(text for text in texts if zlib.crc32(text.encode()) == int(crc, 16))
            segment = Segment(id="", start_ms=0, end_ms=0, speaker=None, language="en", text=text, words=[])
            for statement in statements([Reading(segment)], punctuated=True)[int(clause) :][:1]:
                yield statement, text, int(grade), int(number)


def fit(rows, grades):
    """A grade of 1 counts as half fit."""
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    return model.fit(np.vstack([rows, rows]), np.concatenate([grades > 0, grades > 1])).coef_[0]


def main(data):
    said, texts, grades, numbers = zip(*examples(data), strict=True)
    grades, folds = np.array(grades), np.array(numbers) % FOLDS
    form = np.array([list(features(statement).values()) for statement in said], float)
    both = np.hstack([form, MEANING_SCALE * embedder(DEFAULT_EMBEDDING_MODEL).embed(texts)])
    for name, rows in (("form", form), ("form and meaning", both)):
        odds = np.zeros(len(rows))
        for fold in range(FOLDS):
            odds[folds == fold] = rows[folds == fold] @ fit(rows[folds != fold], grades[folds != fold])
        best = grades[np.argsort(-odds)[: len(odds) // 10]]
        print(
            f"{name}: AUC {roc_auc_score(grades > 0, odds):.3f}; clear or better are {np.mean(best > 0):.0%} "
            f"of the best tenth and {np.mean(grades > 0):.0%} of all {len(grades)}"
        )
    weights, size = fit(both, grades), form.shape[1]
    fitted = {
        "features": list(features(said[0])),
        "form": weights[:size].round(3).tolist(),
        "form_alone": fit(form, grades).round(3).tolist(),
        "meaning": (MEANING_SCALE * weights[size:]).round(3).tolist(),
        "embedding_fingerprint": embedding_models(DEFAULT_EMBEDDING_MODEL)[DEFAULT_EMBEDDING_MODEL],
    }
    Path(earmark_summary.__file__).with_name(WEIGHTS_FILE).write_text(json.dumps(fitted) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
