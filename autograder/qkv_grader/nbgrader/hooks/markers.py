"""`nbgrader generate_assignment` checks the markers, and keeps the release that it replaces."""

from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.converters import GenerateAssignment

from qkv_grader.course import Course, editions
from qkv_grader.gradebook import layout
from qkv_grader.nbgrader.hooks import without_traceback
from qkv_grader.publish.markers import require_sound_markers
from qkv_grader.publish.release import configured_kinds


class CheckingExporter(NotebookExporter):
    def __init__(self, parent: GenerateAssignment, **settings: Any) -> None:
        super().__init__(parent=parent, **settings)
        kinds = configured_kinds(parent)
        with without_traceback(parent.log):
            for paths in parent.assignments.values():
                for path in sorted(paths):
                    require_sound_markers(path, nbformat.read(path, as_version=4).cells, kinds)
            course = Course(Path(parent.coursedir.root))
            for name in {Path(folder).name for folder in parent.assignments}:
                if layout.uses_engine(course, name):
                    editions.remember_earlier(course.assignment(name))
