"""The autograded notebook: the student's repaired work, with marks and messages as outputs."""

import html
import textwrap
from collections import defaultdict
from typing import Any

from qkv.display.report import item_text
from qkv.language import tr
from qkv.results import Item
from qkv_grader.course import Assignment
from qkv_grader.course.source import Cell, grade_id, nbgrader_of, text_of
from qkv_grader.feedback.handed_out import handed_out
from qkv_grader.gradebook.policy import graded_items
from qkv_grader.nbgrader.marker_copy import add_mark_schemes, disarm
from qkv_grader.results import Result
from qkv_grader.submission.cells.release import released_text

NOTICE_ID = "qkv-notice"
# In a notebook's metadata: that the student's HTML in it is text.
DISARMED = "qkv_disarmed"
# The formgrader cuts longer lines off.
LINE_WIDTH = 96


def marked_notebook(
    notebook: dict[str, Any], result: Result, assignment: Assignment
) -> dict[str, Any]:
    cell_of = graded_items(assignment)
    by_cell = defaultdict(list)
    for item in result.items:
        by_cell[cell_of[item.id][0]].append(item)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and (items := by_cell.get(grade_id(cell))):
            text = "".join(map(_line, items))
            output = {"output_type": "stream", "name": "stdout", "text": text}
            cell["outputs"] = [*cell.get("outputs", []), output]
    cells = [cell for cell in notebook["cells"] if cell.get("id") != NOTICE_ID]
    disarm(cells, handed_out(assignment))
    add_mark_schemes(cells, assignment.notebook["cells"])
    if result.repairs:
        cells.insert(0, notice(tr("Your file was repaired before grading."), result.repairs))
    return {**notebook, "cells": cells, "metadata": {**notebook["metadata"], DISARMED: True}}


def ungraded_notebook(result: Result, assignment: Assignment) -> dict[str, Any]:
    """The cause, and an empty box for each score, so that a person can still give marks."""
    cells = [notice(tr("This work could not be graded."), [result.message])]
    for cell in assignment.notebook["cells"]:
        marks = nbgrader_of(cell)
        if marks.get("grade") or marks.get("task"):
            box = {"cell_type": cell["cell_type"], "metadata": {"nbgrader": marks}, "source": ""}
            if marks.get("task"):
                box |= {key: cell[key] for key in ("source", "attachments") if key in cell}
            if cell["cell_type"] == "code":
                box |= {"outputs": [], "execution_count": None}
            cells.append({"id": f"box-{len(cells)}", **box})
    metadata = assignment.notebook.get("metadata", {})
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def untouched_answers(notebook: dict[str, Any], assignment: Assignment) -> list[str]:
    released = {grade_id(cell): cell for cell in assignment.notebook["cells"]}
    answers = [cell for cell in notebook["cells"] if nbgrader_of(cell).get("solution")]
    return [
        grade_id(cell)
        for cell in answers
        if text_of(cell).split() == released_text(released[grade_id(cell)]).split()
    ]


def notice(heading: str, lines: list[str], cell_id: str = NOTICE_ID) -> Cell:
    # One block of HTML, in which a file's name is neither markup nor Markdown.
    items = "".join(f"<li>{html.escape(' '.join(line.split()))}</li>" for line in lines)
    items = items.replace("$", "&#36;").replace("\\", "&#92;")
    source = f'<div class="alert alert-warning"><b>{heading}</b><ul>{items}</ul></div>'
    return {"id": cell_id, "cell_type": "markdown", "metadata": {}, "source": source}


def _line(item: Item) -> str:
    marks = f"{item.id}: {round(item.score, 2):g} / {round(item.max_score, 2):g}\n"
    told = item_text(item, details=True)
    lines = [part for line in told.splitlines() for part in _wrapped(line)]
    return marks + "".join(f"    {line}\n" for line in lines)


def _wrapped(line: str) -> list[str]:
    """Indented lines hold code or arrays, which keep their layout."""
    if not line or line.startswith(" "):
        return [line]
    return textwrap.wrap(line, LINE_WIDTH, break_on_hyphens=False)
