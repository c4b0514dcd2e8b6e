"""CSV that a spreadsheet shows as it is written."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

Cell = str | int | float | bool | None

_BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel reads UTF-8 as the machine's old code page.
# Where a cell may start, a formula may. In much of Europe a spreadsheet parts cells at semicolons.
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])')


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    """A table as RFC 4180 lines, to be written as UTF-8 with no newline translation.

    Text that would be run as a formula gets an apostrophe before it. Numbers stay numbers, and None is empty.
    """
    line = io.StringIO()
    line.write(_BYTE_ORDER_MARK)
    writer = csv.writer(line)
    for row in chain([header], rows):
        writer.writerow(_FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in row)
        yield line.getvalue()
        line.seek(0)
        line.truncate()
