"""How likely each word of a chapter is to be in its title.

A small network judges from where and how a word is used, never from which word it is, so it carries
over to other subjects and languages. training/summaries.py fits it.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.text import lexicon
from earmark.text.grammars import Token, grammar
from earmark.text.phrases import is_vague
from earmark.threads import once
from earmark_summary.material import Material
from earmark_summary.statements import Statement

WEIGHTS_FILE = "title_words.json"
OPENING = 60  # tokens
ANNOUNCED_WITHIN = 10  # tokens after a word such as "about"
QUOTES = frozenset('"“”«»')


class Use(NamedTuple):
    token: Token
    at: int
    statement: int
    announced: bool
    quoted: bool
    asked: bool


def is_title_word(token: Token) -> bool:
    return token.role is None or (token.role == "numbers" and not token.form.isalpha())


def chances(material: Material, said: Sequence[Statement]) -> dict[str, float]:
    """For the lemma of each word in a chapter's statements, the probability that its title has it."""
    lemmas, rows = features(material, said)
    if not lemmas:
        return {}
    hidden, hidden_bias, out, out_bias = _network()
    odds = np.maximum(rows @ hidden + hidden_bias, 0) @ out + out_bias
    return dict(zip(lemmas, (1 / (1 + np.exp(-odds.ravel()))).tolist(), strict=True))


def features(material: Material, said: Sequence[Statement]) -> tuple[list[str], NDArray[np.float64]]:
    uses, length = _uses(said)
    counts = Counter({lemma: len(found) for lemma, found in uses.items()})
    shares = {lemma: count / max(count, material.lemma_counts[lemma]) for lemma, count in counts.items()}
    salience = {
        lemma: counts[lemma] * uses[lemma][0].token.entry.information * shares[lemma] ** 0.3 for lemma in uses
    }
    ranks = {lemma: n for n, lemma in enumerate(sorted(uses, key=lambda lemma: -salience[lemma]))}
    rows = []
    for lemma, found in uses.items():
        first, count = found[0], len(found)
        early = [use for use in found if use.at < 2 * OPENING]
        opener = said[first.statement]
        rows.append(
            [
                math.log(count),
                shares[lemma],
                math.log1p(material.lemma_counts[lemma]),
                math.log1p(ranks[lemma]),
                math.log1p(first.at),
                math.log1p(first.statement),
                math.log1p(sum(use.at < OPENING for use in found)),
                math.log1p(len(early)),
                (found[-1].at - first.at) / length,
                math.log(length),
                first.token.entry.information,
                first.token.role == "numbers",
                first.token.role == "numbers" and len(first.token.form) > 3,
                is_vague(first.token, grammar(opener.language)),
                lemma in material.speaker_words,
                sum(use.token.tag == "noun" for use in found) / count,
                sum(use.token.tag == "verb" for use in found) / count,
                sum(use.token.start > 0 and not use.token.text.islower() for use in found) / count,
                any(use.announced for use in early),
                any(use.quoted for use in early),
                any(use.asked for use in early),
                opener.is_pleasantry,
                math.log(opener.length),
                len(opener.lemmas) / opener.length,
            ]
        )
    return list(uses), np.array(rows, np.float64)


def _uses(said: Sequence[Statement]) -> tuple[dict[str, list[Use]], int]:
    uses: dict[str, list[Use]] = defaultdict(list)
    at = 0
    for n, statement in enumerate(said):
        announcers = lexicon(statement.language).listed("announcers")
        announced_until, quoted = -1, False
        for token in statement.tokens:
            quoted ^= token.text in QUOTES
            if token.form in announcers:
                announced_until = at + ANNOUNCED_WITHIN
            elif is_title_word(token):
                use = Use(token, at, n, at <= announced_until, quoted, statement.is_question)
                uses[token.entry.lemma].append(use)
            at += 1
    return uses, at


@once
def _network() -> list[NDArray[np.float64]]:
    layers = json.loads((files("earmark_summary") / WEIGHTS_FILE).read_text("utf-8"))
    return [np.array(layers[name]) for name in ("hidden", "hidden_bias", "out", "out_bias")]
