"""Numbers that stand side by side, and whether they read as an amount, a quantity, a date or a time.

All thresholds are heuristics.
"""

import re
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from earmark_redact.numbers import Number, numbers_in
from earmark_redact.tokens import Tokens

_SHORT = 6  # The digits of an amount, at most, when it is said in parts: "twelve forty-nine fifty".
_LONGEST_AMOUNT = 11  # digits, not counting the zeros at its end
_SURE = 0.8
_ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th", "s", "k", "m", "bn"})
_YEAR = r"(19|20)\d\d"
_FORMED = re.compile(
    rf"[1-9]\d*00|{_YEAR}|\d{{1,3}}([.,]\d{{3}}){{1,2}}([.,]\d\d?)?|\d+[.,]\d+|\d\d?(:\d\d){{1,2}}"
)
_DATE = re.compile(rf"[0-3]?\d[-./][0-3]?\d[-./](19|20)?\d\d|{_YEAR}[-./][01]?\d[-./][0-3]?\d")
_TIME = re.compile(r"(2[0-3]|[01]?\d)([0-5]\d)?")


class Reading(Enum):
    MEASURE = auto()
    """It has a unit, a currency or a verb of payment, or is a year after its preposition."""
    DATE = auto()
    """It has the name of a month."""
    LIKELY_MEASURE = auto()
    """It only has the form of one, as a year or a round number does. So may a part of a card number."""
    BARE = auto()


@dataclass(slots=True)
class Figure:
    first: int
    stop: int
    digits: str
    reading: Reading
    parts: int = 1


def figures_in(tokens: Tokens, asked: Container[int]) -> Iterator[Figure]:
    """`asked` holds the position after each request for a detail."""
    for row in _rows(tokens):
        for part in _parted(tokens, row):
            yield _figure(tokens, part, asked)


def _rows(tokens: Tokens) -> Iterator[list[Number]]:
    """A currency's sign does not end a row of amounts: recognition writes "forty-two forty-two" as $42.42."""
    row: list[Number] = []
    for number in numbers_in(tokens):
        if row:
            priced = _is_sign(tokens, number.first - 1) and _is_sign(tokens, row[0].first - 1)
            if number.first > row[-1].stop + priced or tokens[row[-1].stop - 1].last:
                yield row
                row = []
        row.append(number)
    if row:
        yield row


def _parted(tokens: Tokens, row: list[Number]) -> list[list[Number]]:
    """An amount or a day that follows or precedes a long number is no part of it."""
    if len(row) == 1 or sum(len(number.digits) for number in row) <= _SHORT:
        return [row]
    if _DATE.fullmatch(_as_written(tokens, row)):
        return [row]
    if (len(row[-1].digits) > 1 and _has_unit(tokens, row[-1].stop)) or _month_after(tokens, row[-1].stop):
        return [row[:-1], row[-1:]]
    head = row[0]
    priced = _is_sign(tokens, head.first - 1) and not _is_sign(tokens, row[1].first - 1)
    return [row[:1], row[1:]] if priced and tokens[head.stop - 1].pauses and len(row) > 2 else [row]


def _figure(tokens: Tokens, row: list[Number], asked: Container[int]) -> Figure:
    first, stop, digits = row[0].first, row[-1].stop, "".join(number.digits for number in row)
    fits = len(digits.rstrip("0")) <= _LONGEST_AMOUNT if len(row) == 1 else len(digits) <= _SHORT
    fits &= not len(digits) == len(row) > 2  # No amount is said digit by digit.
    led = tokens.flows(first - 1)
    paid = led and first - 1 in tokens.among("amount_before") and _is_sum(row)
    signed = _is_sign(tokens, first - 1)
    answers = tokens.flows(first - 2) and (first - 1 in asked or first - 2 in asked)
    year = led and first - 1 in tokens.among("year_before") and re.fullmatch(_YEAR, digits)
    if fits and (_has_unit(tokens, stop) or paid or ((signed or year) and not (answers or first in asked))):
        doubted = tokens[stop if _has_unit(tokens, stop) else first].unsure
        reading = Reading.LIKELY_MEASURE if doubted else Reading.MEASURE
    elif len(digits) <= _SHORT and (month := _month_before(tokens, first)) is not None:
        first, reading = month, Reading.DATE
    elif len(digits) <= 2 and _month_after(tokens, stop):
        reading = Reading.DATE
    elif (
        _has_measured_form(tokens, row)
        or (led and first - 1 in tokens.among("time_before") and _TIME.fullmatch(digits))
        or (len(digits) <= _SHORT and _is_counted(tokens, stop))
    ):
        reading = Reading.LIKELY_MEASURE
    else:
        reading = Reading.BARE
    return Figure(first, stop, digits, reading, len(row))


def _is_sum(row: list[Number]) -> bool:
    return len(row[0].digits) <= _SHORT or bool(_FORMED.fullmatch(row[0].written))


def _has_measured_form(tokens: Tokens, row: list[Number]) -> bool:
    digits, values = "".join(number.digits for number in row), [number.digits[:9] for number in row]
    steps = {int(later) - int(earlier) for earlier, later in pairwise(values)}
    counts = len(row) > 2 and len(steps) == 1 and 0 not in steps
    thousands = 1 < len(row) <= 3 and values[0][0] != "0" and set(values[1:]) <= {"000", "1000", "100"}
    spelt_year = len(row) == 2 and re.fullmatch(_YEAR, digits)
    years = re.fullmatch(rf"{_YEAR}[-–](19|20)?\d\d", _as_written(tokens, row))
    if counts or thousands or spelt_year or years or _DATE.fullmatch(_as_written(tokens, row)):
        return True
    # Recognition puts points between the digits of a long number, and is then less sure than of a real list.
    pointed = [tokens[number.first] for number in row if number.written != number.digits]
    guessed = len(pointed) > 1 and len(digits) > _SHORT and min(it.confidence for it in pointed) < _SURE
    return not guessed and all(_FORMED.fullmatch(number.written) for number in row)


def _as_written(tokens: Tokens, row: list[Number]) -> str:
    return "".join(number.written + (tokens[number.stop - 1].after or " ") for number in row).rstrip(".,?! ")


def _is_sign(tokens: Tokens, n: int) -> bool:
    """Whether this is a currency's sign that belongs to the number after it."""
    return tokens.flows(n) and unicodedata.category(tokens[n].text[0]) == "Sc"


def _has_unit(tokens: Tokens, stop: int) -> bool:
    if not tokens.flows(stop - 1):
        return False
    after = tokens[stop]
    is_sign = after.text == "%" or (unicodedata.category(after.text[0]) == "Sc" and not after.glued)
    ending = tokens[stop - 1].glued and after.text in _ORDINAL_ENDINGS and not after.capitals
    return is_sign or stop in tokens.among("units") or (ending and not _month_before(tokens, stop - 1))


def _is_counted(tokens: Tokens, stop: int) -> bool:
    plural = tokens.flows(stop - 1) and len(tokens[stop].text) > 2 and tokens[stop].text.endswith("s")
    return plural and stop not in tokens.among("not_counted")


def _month_before(tokens: Tokens, first: int) -> int | None:
    at = first - 2 if first - 1 in tokens.among("within_dates") else first - 1
    return at if at in tokens.among("months") and not tokens[at].last else None


def _month_after(tokens: Tokens, stop: int) -> bool:
    at = stop + 1 if stop in tokens.among("within_dates") else stop
    return tokens.flows(stop - 1) and at in tokens.among("months")
