"""The flaws in a source's markers, any of which stops its release."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from qkv_grader.course import regions
from qkv_grader.course.regions import Flaw, Kind, Problem, cut_regions, lone_label
from qkv_grader.course.source import Cell, grade_id, nbgrader_of, text_of
from qkv_grader.errors import UserError
from qkv_grader.submission.cells.release import numbered

# In the order in which they are cut.
KINDS = (regions.SOLUTION, regions.HIDDEN_TESTS, regions.MARK_SCHEME)

_CELL_TYPES = {
    "solution": "Autograded answer or Manually graded answer",
    "grade": "Autograded tests",
    "task": "Manually graded task",
}
_WORDS = {
    Problem.MISSPELT: (
        "is no marker, so it hides nothing. Write exactly `{begin}` and `{end}`, or reword it."
    ),
    Problem.NOT_OPENED: "closes nothing. Put `{begin}` above the secret lines, in this cell.",
    Problem.NOT_CLOSED: "is never closed. Put `{end}` on a line of its own, in this cell.",
    Problem.NESTED: "stands inside a region that is still open. Put `{end}` above it.",
    Problem.WRONG_CELL: "belongs in a cell of the type {type}. Move it, or change the type.",
}


def require_sound_markers(
    path: Path | str, cells: Sequence[Cell], kinds: Sequence[Kind] = KINDS
) -> None:
    if complaints := list(marker_complaints(cells, kinds)):
        listed = "".join(f"\n  {complaint}" for complaint in complaints)
        raise UserError(f"{path} is not released, since secret text could get out:{listed}")


def marker_complaints(cells: Sequence[Cell], kinds: Sequence[Kind] = KINDS) -> Iterator[str]:
    for position, cell in enumerate(cells, 1):
        place = f"Cell {position}" + (f" ({grade_id(cell)})" if grade_id(cell) else "")
        for flaw in _flaws(cell, kinds):
            kind, (number, text) = flaw.kind, flaw.line
            words = _WORDS[flaw.problem].format(
                begin=kind.begin, end=kind.end, type=_CELL_TYPES.get(kind.mark or "")
            )
            yield f"{place}, line {number}: `{text.strip()}` {words}"


def _flaws(cell: Cell, kinds: Sequence[Kind]) -> list[Flaw]:
    """Those of the first kind that has any. What follows from them would only confuse."""
    lines, marks = numbered(text_of(cell)), nbgrader_of(cell)
    for kind in kinds:
        cut, belongs = cut_regions(lines, kind), marks.get(kind.mark or "")
        if cut.flaws:
            return [flaw for flaw in cut.flaws if flaw.problem is Problem.MISSPELT] or cut.flaws
        if cut.first_marker and kind.mark and not belongs:
            return [Flaw(Problem.WRONG_CELL, kind, cut.first_marker)]
        if not cut.first_marker and marks.get("solution") and kind is kinds[0]:
            # The whole cell is the solution, and none of it is released.
            return []
        if not cut.first_marker and belongs and (label := lone_label(lines, kind)):
            return [Flaw(Problem.MISSPELT, kind, label)]
        lines = cut.kept
    return []
