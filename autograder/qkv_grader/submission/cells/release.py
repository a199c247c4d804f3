"""What the cells of a source notebook look like to a student.

Releasing and grading both use this. It refuses nothing, so that work is still graded while a
source has a flawed marker. `publish.markers` refuses to release such a source.
"""

from collections.abc import Iterable

from qkv_grader.course.regions import HIDDEN_TESTS, MARK_SCHEME, SOLUTION, Kind, Line, cut_regions
from qkv_grader.course.source import (
    Cell,
    grade_id,
    is_id_cell,
    is_quiz_answer,
    nbgrader_of,
    text_of,
)

# nbgrader's defaults.
CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
TEXT_STUB = "YOUR ANSWER HERE"


def released_text(cell: Cell) -> str:
    """The source cell without its solutions, hidden tests and mark scheme."""
    may_hold_secrets = any(map(nbgrader_of(cell).get, ("solution", "grade", "task")))
    if cell["cell_type"] == "code" and not may_hold_secrets:
        # Answers rely on such code, so a stray marker must not take any of it from grading.
        return text_of(cell)
    stub = CODE_STUB if cell["cell_type"] == "code" else TEXT_STUB
    return without_regions(without_solutions(cell, stub), (HIDDEN_TESTS, MARK_SCHEME))


def without_solutions(cell: Cell, stub: str, kind: Kind = SOLUTION) -> str:
    if is_quiz_answer(cell):
        # A quiz cell runs at once, so its stub is `None` rather than a `raise`.
        return f"{grade_id(cell)} = None"
    stub = f'{grade_id(cell)} = ""' if is_id_cell(cell) else stub
    cut = cut_regions(numbered(text_of(cell)), kind, stub)
    return stub if nbgrader_of(cell).get("solution") and not cut.first_marker else _text(cut.kept)


def without_regions(text: str, kinds: Iterable[Kind]) -> str:
    lines = numbered(text)
    for kind in kinds:
        lines = cut_regions(lines, kind).kept
    return _text(lines)


def numbered(text: str) -> list[Line]:
    return list(enumerate(text.split("\n"), 1))


def _text(lines: list[Line]) -> str:
    return "\n".join(text for _, text in lines)
