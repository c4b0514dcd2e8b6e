"""Long numbers that recognition has turned into a list of amounts or quantities.

"Nine" comes out as "times", "cuatro" as "cuadros", and "sixty-seven sixty-five" as 67.65. What gives them
away is that there is hardly anything but digits for as long as a card number lasts. The thresholds are
heuristics.
"""

import re
from dataclasses import replace

from earmark.timeline import Timeline
from earmark_redact.figures import Figure, Reading
from earmark_redact.runs import is_filler, passes_luhn
from earmark_redact.tokens import Tokens

_LEAST_DIGITS, _LEAST_BARE = 12, 7
_USUAL_QUANTITY = 3  # digits
_SURE = 0.85
_PAIRS = re.compile(r"\d\d[.:]\d\d")


def with_misheard_digits(tokens: Tokens, figures: list[Figure], answers: Timeline) -> list[Figure]:
    """The figures, of which those in such a stretch are now bare, and take in the word that follows.

    `answers` are the moments after a detail has been asked for.
    """
    chains: list[list[Figure]] = []
    for figure in figures:
        if not (chains and _follows(tokens, chains[-1][-1], figure)):
            chains.append([])
        chains[-1].append(figure)
    return [
        _bared(tokens, figure) if dictated else figure
        for chain in chains
        for dictated in [_is_dictated(tokens, chain, answers)]
        for figure in chain
    ]


def _follows(tokens: Tokens, earlier: Figure, later: Figure) -> bool:
    words = [n for n in range(earlier.stop, later.first) if not is_filler(tokens, n)]
    most = 1 + any(tokens[n].unsure for n in words)
    return len({tokens[n].text for n in words}) <= most and _is_money(tokens, earlier) == _is_money(
        tokens, later
    )


def _is_money(tokens: Tokens, figure: Figure) -> bool:
    return not tokens.among("money").isdisjoint((figure.first - 1, figure.stop))


def _is_dictated(tokens: Tokens, chain: list[Figure], answers: Timeline) -> bool:
    bare = "".join(it.digits for it in chain if it.reading is Reading.BARE)
    asked = len(chain) > 2 and answers.overlap_ms(tokens[chain[0].first].word) > 0
    if any(it.reading is Reading.DATE or (_is_money(tokens, it) and not asked) for it in chain):
        return False
    others = [it for it in chain if it.reading is not Reading.BARE]
    if others in ([chain[0]], [chain[-1]]) and len(others[0].digits.rstrip("0")) <= _USUAL_QUANTITY:
        return False  # One quantity may well stand beside a number.
    if len(bare) > _LEAST_DIGITS and passes_luhn(bare):
        return False
    doubted = any(token.confidence < _SURE for token in tokens[chain[0].first : chain[-1].stop + 1])
    length = sum(len(it.digits) + (it.reading is not Reading.BARE) for it in chain)
    paired = all(_PAIRS.fullmatch(it.text) for figure in chain for it in tokens[figure.first : figure.stop])
    return doubted and length >= _LEAST_DIGITS and (paired or asked or len(bare) >= _LEAST_BARE)


def _bared(tokens: Tokens, figure: Figure) -> Figure:
    if figure.reading is Reading.BARE:
        return figure
    has_unit = tokens.flows(figure.stop - 1) and tokens[figure.stop].text.isalpha()
    digits = figure.digits + "0" * has_unit  # It stands for the digit that is not known.
    return replace(figure, stop=figure.stop + has_unit, digits=digits, reading=Reading.BARE)
