"""Keeping users' text from running as a spreadsheet formula."""

import re


def as_text(cell: str) -> str:
    """`cell` in a form that no spreadsheet runs as a formula."""
    # ="..." is how Canvas and Excel users keep a cell as text, and a lone - is Moodle's blank.
    runs = re.match(r"\s*[=+\-@＝＋－＠].", cell, re.DOTALL) and not re.fullmatch(r'="[^"]*"', cell)
    return f"'{cell}" if runs else cell
