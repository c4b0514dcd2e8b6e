"""How likely a statement is to be fit for a summary: whole, clear without its context, and telling.

A logistic model judges from the statement's form and from its sentence's vector. training/statements.py
fits it.
"""

import json
import math
from collections.abc import Sequence
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from earmark.text import lexicon
from earmark.text.grammars import grammar
from earmark.text.phrases import is_vague
from earmark.threads import once
from earmark_summary.form import length_of
from earmark_summary.statements import Statement

WEIGHTS_FILE = "grading.json"
FIELD_SHARE = 0.5


def log_odds(said: Sequence[Statement], vectors: NDArray[np.float32], embedded_by: str) -> list[float]:
    """`vectors` has a row for each segment, from the model with the fingerprint `embedded_by`."""
    if not said:
        return []
    fitted = _fitted()
    rows = np.array([list(features(statement).values()) for statement in said])
    if embedded_by != fitted["embedding_fingerprint"]:
        return list(rows @ fitted["form_alone"])
    meaning = (vectors @ np.array(fitted["meaning"], np.float32))[[statement.segment for statement in said]]
    # Much of it tells the recording's field, and no field is less fit than another.
    meaning -= FIELD_SHARE * meaning.mean()
    return list(rows @ fitted["form"] + meaning)


def features(statement: Statement) -> dict[str, float]:
    rules, listed = grammar(statement.language), lexicon(statement.language).listed
    asked = statement.question.tokens if statement.question else []
    words = [token for token in (*asked, *statement.tokens) if token.role != "marks"]
    stems = [token.form.partition("'")[0] for token in statement.tokens if token.role != "marks"]
    telling = [token for token in words if token.role is None and not is_vague(token, rules)]
    nouns = [token for token in telling if token.tag == "noun"]
    form, length = statement.form, length_of(words, statement.language)
    return {
        "bias": 1,
        **{name: min(faults, 3) for name, faults in form._asdict().items()},
        "faultless": form.faults < 0.5,
        "length": math.log(min(length, 25) / 14),
        "short": length < 8,
        "nouns": math.log1p(min(len(nouns), 6)),
        "telling share": min(len(telling) / length, 0.5),
        "information": math.log1p(min(20, sum(min(token.entry.information, 3) for token in telling))),
        "vague words": min(3, sum(token.role is None for token in words) - len(telling)),
        "names": any(token.text[0].isupper() for token in nouns if token is not words[0]),
        "figures": any(token.role == "numbers" for token in words),
        "names its subject": any(token in nouns for token in words[:3]),
        "opens with a person": stems[0] in listed("personal"),
        "opens with a condition": stems[0] in listed("subordinators"),
        "addresses": min(2, sum(stem in listed("addressed") for stem in stems)),
        "persons": min(3, sum(stem in listed("personal") for stem in stems)),
        "pronouns": min(2, sum(stem in listed("anaphors") for stem in stems)),
        "demonstratives": min(2, sum(stem in listed("demonstratives") and stem != "that" for stem in stems)),
        "hedges": min(2, sum(stem in listed("hedges") for stem in stems)),
        "commas": min(3, sum(token.text == "," for token in statement.tokens)),
        "signals": not listed("signals").isdisjoint([*stems, *statement.lemmas]),
    }


@once
def _fitted() -> dict[str, list[float] | str]:
    fitted: dict[str, list[float] | str] = json.loads(
        (files("earmark_summary") / WEIGHTS_FILE).read_text("utf-8")
    )
    return fitted
