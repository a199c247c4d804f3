"""The student's version of a source notebook, made by steps that nbgrader also runs."""

import dataclasses
import functools
import json
import re
from typing import Any
from urllib.parse import unquote

import nbformat
from nbgrader import preprocessors
from nbgrader.nbgraderformat import ValidationError

from qkv_grader.course import Assignment
from qkv_grader.course.regions import HIDDEN_TESTS, MARK_SCHEME, SOLUTION, Kind
from qkv_grader.course.source import grade_id
from qkv_grader.errors import UserError
from qkv_grader.publish.cell_schema import trust_the_schema
from qkv_grader.publish.markers import require_sound_markers
from qkv_grader.submission.cells.demonstrations import cut_demonstrations
from qkv_grader.submission.cells.release import without_regions, without_solutions
from qkv_grader.submission.editions.recognise import stamp

trust_the_schema()


def configured_kinds(parent: Any) -> tuple[Kind, Kind, Kind]:
    """The three kinds of region, with the markers that nbgrader's configuration gives them."""
    solutions = preprocessors.ClearSolutions(parent=parent)
    tests = preprocessors.ClearHiddenTests(parent=parent)
    scheme = preprocessors.ClearMarkScheme(parent=parent)

    def kind(usual: Kind, step: Any, word: str) -> Kind:
        begin, end = (getattr(step, f"{side}_{word}_delimeter") for side in ("begin", "end"))
        mark = usual.mark if step.enforce_metadata else None
        return dataclasses.replace(usual, begin=begin, end=end, mark=mark)

    return (
        kind(SOLUTION, solutions, "solution"),
        kind(HIDDEN_TESTS, tests, "test"),
        kind(MARK_SCHEME, scheme, "mark_scheme"),
    )


class ClearAnswers(preprocessors.ClearSolutions):
    @functools.cached_property
    def _kind(self) -> Kind:
        return configured_kinds(self)[0]

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> tuple[Any, Any]:
        stub = self.code_stub[resources["language"]] if cell.cell_type == "code" else self.text_stub
        cell.source = without_solutions(cell, stub, self._kind)
        return cell, resources


class ClearSecrets(preprocessors.NbGraderPreprocessor):
    """Removes hidden tests and mark schemes, and then what the remaining text does not show."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        kinds = configured_kinds(self)[1:]
        for cell in nb.cells:
            cell.source = without_regions(cell.source, kinds)
            attached = cell.pop("attachments", {})
            if shown := {name: attached[name] for name in attached if _shows(cell.source, name)}:
                cell.attachments = shown
        # The saved state of the widgets in the outputs, which are gone.
        nb.metadata.pop("widgets", None)
        return nb, resources


def _shows(text: str, attachment: str) -> bool:
    link = re.compile(rf"attachment:{re.escape(attachment)}(?![\w.-])")
    return any(map(link.search, (text, unquote(text))))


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
    ClearSecrets,
    preprocessors.ComputeChecksums,
    preprocessors.CheckCellMetadata,
)


def release_text(assignment: Assignment) -> str:
    require_sound_markers(assignment.path, assignment.notebook["cells"])
    resources: dict[str, Any] = {}
    try:
        notebook = nbformat.reads(json.dumps(assignment.notebook), as_version=4)
        for step in STEPS:
            notebook, resources = step().preprocess(notebook, resources)
    except (RuntimeError, ValueError, ValidationError) as error:
        raise UserError(f"{assignment.path}: nbgrader cannot release it: {error}") from error
    stamp(assignment, notebook)
    return nbformat.writes(notebook) + "\n"
