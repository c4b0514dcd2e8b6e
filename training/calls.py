"""Fit the model of what a sentence does in a call: `python training/calls.py training/call_examples`.

The folder holds TOML files that list sentences by act. Each sentence is also learnt as a recogniser or a
hurried typist might give it, after a few words that lead in, and run together with a courtesy.
"""

import argparse
import random
import re
import tomllib
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from earmark.embedding_settings import DEFAULT_EMBEDDING_MODEL
from earmark.models.embedding import embedder, embedding_models
from earmark_call.acts import ACTS, WEIGHTS, features

LEAD_INS = {
    "en": [
        "Okay, so",
        "Yeah, um,",
        "Well,",
        "All right, and",
        "Hi,",
        "So, uh,",
        "Yes,",
        "Okay, thanks,",
        "Oh,",
    ],
    "es": ["Bueno, pues", "Sí, mire,", "Vale, eh,", "Muy bien,", "Hola,", "Entonces", "Y", "Ah, gracias,"],
}
# Run together with one of the first acts, a sentence of the second keeps its act.
RUN_TOGETHER = [
    (
        ("sympathy", "working", "explain"),
        ("ask", "hold", "transfer", "grant", "done", "refuse", "promise", "advise"),
    ),
    (("introduce", "detail", "protest"), ("problem", "request", "intend")),
]
MEANING_WEIGHT = 3.0


def variants(sentence: str, act: str, listed: dict[str, str], language: str) -> list[str]:
    rng = random.Random(sentence)
    lowered = sentence if re.match(r"I\b", sentence) else sentence[0].lower() + sentence[1:]
    others = [
        line
        for first, second in RUN_TOGETHER
        if act in second
        for it in first
        for line in listed[it].splitlines()
    ]
    leads = [rng.choice(LEAD_INS[language]), *([rng.choice(others)[:-1] + ","] if others else [])]
    return [sentence, re.sub(r"[¿?¡!.,]", "", sentence).lower(), *(f"{lead} {lowered}" for lead in leads)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--validate", action="store_true", help="Print cross-validated accuracy too.")
    arguments = parser.parse_args()

    examples = [
        (ACTS.index(act), sentence, text)
        for path in sorted(arguments.data.glob("*.toml"))
        for listed in [tomllib.loads(path.read_text("utf-8"))]
        for act, lines in listed.items()
        for sentence in lines.splitlines()
        for text in variants(sentence, act, listed, path.stem)
    ]
    acts, sentences, texts = zip(*examples, strict=True)
    found = list(map(features, texts))
    uses = Counter(
        name for name, _ in {(name, s) for row, s in zip(found, sentences, strict=True) for name in row}
    )
    vectoriser = DictVectorizer()
    words = vectoriser.fit_transform({n: v for n, v in row.items() if uses[n] > 1} for row in found)
    meaning = MEANING_WEIGHT * embedder(DEFAULT_EMBEDDING_MODEL).embed(texts)

    weights = {}
    for head, inputs in {"words": words, "full": sparse.hstack([words, meaning], "csr")}.items():
        model = LogisticRegression(max_iter=300, tol=1e-3).fit(inputs, acts)
        weights[f"{head}_features"] = model.coef_.T[: words.shape[1]]
        weights[f"{head}_bias"] = model.intercept_
        if arguments.validate:
            guessed = cross_val_predict(model, inputs, acts, groups=sentences, cv=GroupKFold(5))
            print(f"{head}: {np.mean(guessed == acts):.1%} of {len(set(sentences))} sentences' acts right")
    weights["full_meaning"] = MEANING_WEIGHT * model.coef_.T[words.shape[1] :]
    np.savez_compressed(
        WEIGHTS,
        features=np.array(vectoriser.feature_names_),
        embedded_by=embedding_models(DEFAULT_EMBEDDING_MODEL)[DEFAULT_EMBEDDING_MODEL],
        **{name: array.astype(np.float16) for name, array in weights.items()},
    )


if __name__ == "__main__":
    main()
