"""Writing for a spreadsheet, where users' text must not run as a formula."""

import csv
import io
import re
from collections.abc import Iterable


def as_text(cell: str) -> str:
    """`cell` in a form that no spreadsheet runs as a formula."""
    # ="..." is how Canvas and Excel users keep a cell as text, and a lone - is Moodle's blank.
    runs = re.match(r"\s*[=+\-@＝＋－＠].", cell, re.DOTALL) and not re.fullmatch(r'="[^"]*"', cell)
    return f"'{cell}" if runs else cell


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    # Without the byte-order mark, Excel reads Japanese names in the system's code page.
    return text.getvalue().encode("utf-8-sig")
