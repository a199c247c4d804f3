"""Items as plain text and as HTML that reads in light and dark themes."""

import itertools
import math
import re
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from qkv.checking.typed_numbers import written
from qkv.language import tr
from qkv.results import Item, Matrix, Picture, RuleResult

MARKS = {"passed": "✓", "failed": "✗", "error": "✗", "timeout": "✗", "unattempted": "○"}
COLOURS = {"passed": "#2e9e5b", "unattempted": "#8a8a8a"}
WRONG_COLOUR = "#e0563f"
# Of the largest expected entry. A smaller gap is rounding.
VISIBLE_GAP = 1e-4
# The first sentence of each fault, in a message that has several.
FAULT_HEADING = r"(?m)^\d+\. (?:`[^`\n]*`|.)+?(?:\.(?= )|。|$)"


@dataclass(frozen=True)
class GuidedItem(Item):
    """An item with a line on what to do next, which is shown last."""

    next_step: str = ""


@dataclass(frozen=True, repr=False)
class Report:
    items: Sequence[Item]
    note: str = ""
    # What a failed item is called, where it is not the answer that is wrong.
    failure: str = ""

    def __repr__(self) -> str:
        return self.as_text()

    def as_text(self, details: bool = False) -> str:
        lines = []
        for item in self.items:
            lines.append(f"{MARKS[item.status]} {item.id}: {headline(item, self.failure)}")
            body = "\n\n".join(filter(None, (item_text(item, details), _next_step(item))))
            lines += [textwrap.indent(body, "  ")] if body else []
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
        print(report.as_text(details=True))


def headline(item: Item, failure: str = "") -> str:
    answer = written(item.typed) if item.typed else ", ".join(map(str, item.chosen or []))
    answered = tr("answered {options}").format(options=answer)
    if item.status == "passed" and answer and not item.max_score:
        return answered
    words = {
        "passed": tr("passed"),
        "failed": failure or tr("not right yet"),
        "error": tr("error"),
        "timeout": tr("took too long"),
        "unattempted": tr("still to do"),
    }
    marks = f" ({item.score:.3g}/{item.max_score:.3g})" if item.max_score else ""
    return words[item.status] + marks + (f" · {answered}" if answer else "")


def shown_rules(item: Item) -> list[RuleResult]:
    return [] if item.status in ("passed", "unattempted") else item.rules


def rule_mark(rule: RuleResult) -> str:
    return MARKS["passed" if rule.held else "failed"]


def rule_note(rule: RuleResult) -> str:
    """What follows the rule's text on its line."""
    return f" · {rule.note}" if rule.note else ""


def item_text(item: Item, details: bool = False) -> str:
    """The message and a line for each rule. `details` is for a place where nothing can fold."""
    rules = [f"{rule_mark(rule)} {rule.text}{rule_note(rule)}" for rule in shown_rules(item)]
    opened = "\n".join(filter(None, (item.message, *rules)))
    return "\n\n".join(filter(None, (opened, item.details if details else "")))


def with_faults_apart(message: str) -> str:
    """Each numbered fault as a paragraph."""
    return re.sub(r"\n+(?=\d+\. )", "\n\n", message)


def details_title() -> str:
    return tr("The example in full")


def findings_html(item: Item) -> str:
    """The message, the rules, and the example with its picture, folded away.

    It is empty for an item with neither rules nor details, which has any example in its message.
    """
    if not (item.rules or item.details):
        return ""
    html = _paragraphs_html(with_faults_apart(item.message), bold_faults=True)
    if rules := "".join(map(_rule_html, shown_rules(item))):
        html += f'<div role="list" style="margin:.4em 0">{rules}</div>'
    if example := _illustrated_html(item.details, item.picture):
        title = f'<summary style="cursor:pointer">{escape(details_title())}</summary>'
        html += f'<details style="margin:.4em 0">{title}{example}</details>'
    return html


def message_html(message: str, bold_faults: bool = False) -> str:
    """Indented lines are code or numbers, and backticks mark names. All else is text."""
    blocks = []
    for indented, lines in itertools.groupby(message.split("\n"), lambda s: s.startswith("    ")):
        text = escape("\n".join(lines))
        if indented:
            style = "margin:.2em 0 .2em 1em;overflow-x:auto;background:none"
            blocks.append(f'<pre style="{style}">{textwrap.dedent(text)}</pre>')
        else:
            text = re.sub(FAULT_HEADING, r"<b>\g<0></b>", text) if bold_faults else text
            blocks.append(f'<div style="white-space:pre-wrap">{_with_names(text)}</div>')
    return "".join(blocks)


def picture_html(picture: Picture) -> str:
    """Both matrices on the expected one's colour scale, with the entries that differ outlined."""
    top, differing = _largest(picture), _differing(picture)
    digits = _digits(picture, differing)
    panels = {
        tr("Expected"): _grid(picture.expected, top, set(), digits),
        tr("Yours"): _grid(picture.got, top, differing, digits),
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
    body = findings_html(item) or _illustrated_html(item.message, item.picture)
    return body + _paragraphs_html(_next_step(item))


def _next_step(item: Item) -> str:
    return item.next_step if isinstance(item, GuidedItem) else ""


def _rule_html(rule: RuleResult) -> str:
    colour = COLOURS["passed"] if rule.held else WRONG_COLOUR
    mark = f'<b style="color:{colour};min-width:1.3em">{rule_mark(rule)}</b>'
    # It goes to the next line as a whole.
    note = (
        f' <span style="display:inline-block;opacity:.75">· {_with_names(escape(rule.note))}</span>'
    )
    words = f"<span>{_with_names(escape(rule.text))}{note if rule.note else ''}</span>"
    return f'<div role="listitem" style="display:flex">{mark}{words}</div>'


def _with_names(escaped: str) -> str:
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escaped)


def _illustrated_html(text: str, picture: Picture | None) -> str:
    if not picture:
        return _paragraphs_html(text)
    before, after = _around_picture(f"\n{text}", picture)
    return _paragraphs_html(before) + picture_html(picture) + _paragraphs_html(after)


def _paragraphs_html(message: str, bold_faults: bool = False) -> str:
    paragraphs = filter(None, message.strip("\n").split("\n\n"))
    blocks = (message_html(text, bold_faults) for text in paragraphs)
    return "".join(f'<div style="margin:.4em 0">{block}</div>' for block in blocks)


def _around_picture(message: str, picture: Picture) -> tuple[str, str]:
    """The picture replaces the printed results where it shows all of them, or else follows them."""
    matrix = r"\n    \[\[[^\[\n].*(?:\n     .*)*"
    printed = rf"\n{re.escape(tr('Expected:'))}({matrix})\n{re.escape(tr('Got:'))}{matrix}"
    found = re.search(printed, message)
    if found and _is_print_of(found[1], picture.expected):
        if _differing(picture):
            return message[: found.start()], message[found.end() :]
    elif "`result[" in message:
        return f"{message}\n\n{tr('Another part that differs:')}", ""
    example = re.search(r"\n    .*(?:\n.+)*", message)
    end = example.end() if example else len(message)
    return message[:end], message[end:]


def _is_print_of(text: str, matrix: Matrix) -> bool:
    """Prints are rounded to four decimals or more."""
    rows = [row.split(",") for row in re.findall(r"\[([^\[\]]+)\]", text)]
    truths = {"True": "1", "False": "0"}
    rows = [[truths.get(entry.strip(), entry) for entry in row] for row in rows]
    try:
        return all(
            entry is None or math.isclose(float(shown), entry, rel_tol=1e-4, abs_tol=1e-4)
            for both in zip(rows, matrix, strict=True)
            for shown, entry in zip(*both, strict=True)
        )
    except ValueError:
        return False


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


def _digits(picture: Picture, differing: set[tuple[int, int]]) -> int:
    """The fewest at which no entry that differs prints like the expected one."""
    pairs = [(picture.got[i][j], picture.expected[i][j]) for i, j in differing]
    return next(
        digits
        for digits in itertools.count(3)
        if all(_entry(got, digits) != _entry(wanted, digits) for got, wanted in pairs)
    )


def _entry(x: float | None, digits: int) -> str:
    return "NaN/∞" if x is None else f"{x:.{digits}g}"


def _grid(matrix: Matrix, top: float, outlined: set[tuple[int, int]], digits: int) -> str:
    def cell(x: float | None, outline: bool) -> str:
        tint = "230,120,30" if x is None or x < 0 else "50,130,230"
        strength = 0.55 if x is None else 0.55 * min(abs(x) / top, 1)
        edge = f"2px {WRONG_COLOUR}" if outline else "1px rgba(128,128,128,.3)"
        style = (
            f"background:rgba({tint},{strength:.2f});box-shadow:inset 0 0 0 {edge};"
            "padding:.4em .6em;text-align:right"
        )
        return f'<div style="{style}">{_entry(x, digits)}</div>'

    cells = (cell(x, (i, j) in outlined) for i, row in enumerate(matrix) for j, x in enumerate(row))
    layout = f"display:grid;gap:1px;grid-template-columns:repeat({len(matrix[0])},1fr)"
    return f'<div style="{layout}">{"".join(cells)}</div>'
