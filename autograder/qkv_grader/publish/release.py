"""The student's version of a source notebook, made by nbgrader's own preprocessors."""

import json
from typing import Any

import nbformat
from nbgrader import preprocessors
from nbgrader.nbgraderformat import ValidationError

from qkv_grader.course import Assignment
from qkv_grader.course.source import grade_id, is_quiz_answer
from qkv_grader.errors import UserError
from qkv_grader.submission.cells.demonstrations import cut_demonstrations


class ClearAnswers(preprocessors.ClearSolutions):
    """A quiz cell runs at once, so its stub is `None` rather than a `raise`."""

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> tuple[Any, Any]:
        if is_quiz_answer(cell):
            cell.source = f"{grade_id(cell)} = None"
            return cell, resources
        return super().preprocess_cell(cell, resources, cell_index)


class CutDemonstrations(preprocessors.NbGraderPreprocessor):
    """Leaves out those that wait for an exercise which the notebook no longer has."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        left = cut_demonstrations(nb.cells)
        nb.cells = [cell for cell in nb.cells if left.get(grade_id(cell)) != ""]
        for cell in nb.cells:
            cell.source = left.get(grade_id(cell), cell.source)
        return nb, resources


# generate_assignment's steps, less those that need a gradebook or a kernel.
STEPS = (
    CutDemonstrations,
    preprocessors.LockCells,
    ClearAnswers,
    preprocessors.ClearOutput,
    preprocessors.CheckCellMetadata,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
    preprocessors.CheckCellMetadata,
)


def release_text(assignment: Assignment) -> str:
    resources: dict[str, Any] = {}
    try:
        notebook = nbformat.reads(json.dumps(assignment.notebook), as_version=4)
        for step in STEPS:
            notebook, resources = step().preprocess(notebook, resources)
    except (RuntimeError, ValueError, ValidationError) as error:
        raise UserError(f"{assignment.path}: nbgrader cannot release it: {error}") from error
    return nbformat.writes(notebook) + "\n"
