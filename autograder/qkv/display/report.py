"""Items as plain text and as HTML that reads in light and dark themes."""

import itertools
import re
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from qkv.language import tr
from qkv.results import Item, Matrix, Picture

MARKS = {"passed": "✓", "failed": "✗", "error": "✗", "timeout": "✗", "unattempted": "○"}
COLOURS = {"passed": "#2e9e5b", "unattempted": "#8a8a8a"}
WRONG_COLOUR = "#e0563f"
# Of the largest expected entry. A smaller gap is rounding.
VISIBLE_GAP = 1e-4


@dataclass(frozen=True, repr=False)
class Report:
    items: Sequence[Item]
    note: str = ""
    # What a failed item is called, where it is not the answer that is wrong.
    failure: str = ""

    def __repr__(self) -> str:
        lines = []
        for item in self.items:
            lines.append(f"{MARKS[item.status]} {item.id}: {headline(item, self.failure)}")
            lines += [textwrap.indent(item.message, "  ")] if item.message else []
        return "\n".join([*lines, self.note]).strip()

    def _repr_html_(self) -> str:
        note = f'<div style="opacity:.75">{escape(self.note)}</div>' if self.note else ""
        body = "".join(_item_html(item, self.failure) for item in self.items)
        return f'<div class="qkv-report tex2jax_ignore mathjax_ignore">{body}{note}</div>'


def show(report: Report) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        ipython.display.display(report)
    else:
        print(repr(report))


def headline(item: Item, failure: str = "") -> str:
    answered = tr("answered {options}").format(options=", ".join(map(str, item.chosen or [])))
    if item.status == "passed" and item.chosen and not item.max_score:
        return answered
    words = {
        "passed": tr("passed"),
        "failed": failure or tr("not right yet"),
        "error": tr("error"),
        "timeout": tr("took too long"),
        "unattempted": tr("still to do"),
    }
    marks = f" ({item.score:.3g}/{item.max_score:.3g})" if item.max_score else ""
    return words[item.status] + marks + (f" · {answered}" if item.chosen else "")


def message_html(message: str) -> str:
    """Indented lines are code or numbers, and backticks mark names. All else is text."""
    blocks = []
    for indented, lines in itertools.groupby(message.split("\n"), lambda s: s.startswith("    ")):
        text = escape("\n".join(lines))
        if indented:
            style = "margin:.2em 0 .2em 1em;overflow-x:auto;background:none"
            blocks.append(f'<pre style="{style}">{textwrap.dedent(text)}</pre>')
        else:
            text = re.sub(r"`([^`\n]+)`", r"<code>\1</code>", text)
            blocks.append(f'<div style="white-space:pre-wrap">{text}</div>')
    return "".join(blocks)


def picture_html(picture: Picture) -> str:
    """Both matrices on the expected one's colour scale, with the entries that differ outlined."""
    top, differing = _largest(picture), _differing(picture)
    panels = {
        tr("Expected"): _grid(picture.expected, top, set()),
        tr("Yours"): _grid(picture.got, top, differing),
    }
    drawn = "".join(
        f"<div><div>{escape(title)}</div>{grid}</div>" for title, grid in panels.items()
    )
    return f'<div style="display:flex;flex-wrap:wrap;gap:2em;margin:.5em 0">{drawn}</div>'


def _item_html(item: Item, failure: str) -> str:
    colour = COLOURS.get(item.status, WRONG_COLOUR)
    return (
        f'<div style="border-left:4px solid {colour};padding:.3em .8em;margin:.3em 0">'
        f'<b><span style="color:{colour}">{MARKS[item.status]}</span> {escape(item.id)}</b>: '
        f"{escape(headline(item, failure))}{_body_html(item)}</div>"
    )


def _body_html(item: Item) -> str:
    if not item.picture:
        return _paragraphs_html(item.message)
    before, after = _around_picture(item.message, item.picture)
    return _paragraphs_html(before) + picture_html(item.picture) + _paragraphs_html(after)


def _paragraphs_html(message: str) -> str:
    paragraphs = filter(None, message.strip("\n").split("\n\n"))
    return "".join(f'<div style="margin:.4em 0">{message_html(text)}</div>' for text in paragraphs)


def _around_picture(message: str, picture: Picture) -> tuple[str, str]:
    """The picture replaces the printed results where it shows all of them, or else follows them."""
    matrix = r"\n    \[\[[^\[\n].*(?:\n     .*)*"
    printed = rf"\n{re.escape(tr('Expected:'))}{matrix}\n{re.escape(tr('Got:'))}{matrix}"
    if _differing(picture) and (found := re.search(printed, message)):
        return message[: found.start()], message[found.end() :]
    example = re.search(r"\n    .*(?:\n.+)*", message)
    end = example.end() if example else len(message)
    return message[:end], message[end:]


def _largest(picture: Picture) -> float:
    return max((abs(x) for row in picture.expected for x in row if x), default=1)


def _differing(picture: Picture) -> set[tuple[int, int]]:
    top = _largest(picture)
    if list(map(len, picture.got)) != list(map(len, picture.expected)):
        return set()
    return {
        (i, j)
        for i, rows in enumerate(zip(picture.got, picture.expected, strict=True))
        for j, (got, wanted) in enumerate(zip(*rows, strict=True))
        if (
            got != wanted
            if got is None or wanted is None
            else abs(got - wanted) > VISIBLE_GAP * top
        )
    }


def _grid(matrix: Matrix, top: float, outlined: set[tuple[int, int]]) -> str:
    def cell(x: float | None, outline: bool) -> str:
        tint = "230,120,30" if x is None or x < 0 else "50,130,230"
        strength = 0.55 if x is None else 0.55 * min(abs(x) / top, 1)
        edge = f"2px {WRONG_COLOUR}" if outline else "1px rgba(128,128,128,.3)"
        style = (
            f"background:rgba({tint},{strength:.2f});box-shadow:inset 0 0 0 {edge};"
            "padding:.4em .6em;text-align:right"
        )
        return f'<div style="{style}">{"NaN/∞" if x is None else f"{x:.3g}"}</div>'

    cells = (cell(x, (i, j) in outlined) for i, row in enumerate(matrix) for j, x in enumerate(row))
    layout = f"display:grid;gap:1px;grid-template-columns:repeat({len(matrix[0])},1fr)"
    return f'<div style="{layout}">{"".join(cells)}</div>'
