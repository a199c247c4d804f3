"""Disarming what the engine does not store: work that ran in a kernel, and version 0.1.0's."""

import json
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import NbGraderPreprocessor

from qkv_grader.course.source import Cell, is_our_test, text_of
from qkv_grader.nbgrader.annotate import DISARMED, NOTICE_ID
from qkv_grader.nbgrader.marker_copy import add_mark_schemes, disarm
from qkv_grader.submission.cells.release import released_text


class Disarm(NbGraderPreprocessor):
    """For nbgrader's autograder, its feedback page and the formgrader's grading page."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        place = resources.get("nbgrader") or {}
        assignment = place.get("assignment") or resources.get("assignment_id", "")
        name = place.get("notebook") or resources.get("notebook_id", "")
        source = self._source_cells(assignment, name)
        # The engine gives a lesson the source's metadata and ids, so neither is the student's.
        is_lesson = not place and name == assignment and any(map(is_our_test, source))
        if not (is_lesson and nb.metadata.get(DISARMED)):
            notices = [cell for cell in nb.cells if is_lesson and cell.get("id") == NOTICE_ID]
            forms = (text_of, released_text)
            given = {form(cell).strip(): cell for cell in source + notices for form in forms}
            disarm(nb.cells, given)
        if is_lesson:
            add_mark_schemes(nb.cells, source)
        return nbformat.from_dict(nb), resources

    def _source_cells(self, assignment: str, name: str) -> list[Cell]:
        path = Path(self.config.CourseDirectory.root, "source", assignment, f"{name}.ipynb")
        try:
            return json.loads(path.read_bytes())["cells"]
        except (OSError, ValueError, LookupError):
            return []
