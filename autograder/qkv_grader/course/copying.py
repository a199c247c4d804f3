"""A lesson of the package, as a course takes it: in its language, and under its name."""

import copy
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from qkv_grader.course.digests import cell_digests, file_digest
from qkv_grader.course.folder import Course, stock_course
from qkv_grader.course.lesson import EXAMPLES_FILE, content_of
from qkv_grader.course.origin import ORIGIN_FILE, Origin
from qkv_grader.course.source import Assignment, read_assignment, text_of
from qkv_grader.course.translation import translate_notebook
from qkv_grader.errors import UserError
from qkv_grader.places import STARTER
from qkv_grader.version import VERSION
from qkv_grader.writing import as_json, replace_file

STARTER_NOTEBOOK = STARTER / "starter.ipynb"


@dataclass(frozen=True)
class LessonCopy:
    # The stock lesson's id. None for the starter, which is the instructor's own from then on.
    lesson: str | None
    notebook: dict[str, Any]
    files: dict[str, bytes]

    @property
    def origin(self) -> Origin:
        if not self.lesson:
            return Origin(lesson=None, package_version=VERSION)
        return Origin(
            lesson=self.lesson,
            package_version=VERSION,
            files={name: file_digest(content) for name, content in self.files.items()},
            cells=cell_digests(self.notebook["cells"]),
        )

    def clashes(self, folder: Path) -> list[Path]:
        """Other files under the names of these."""
        present = [folder / name for name in self.files if (folder / name).exists()]
        return [path for path in present if content_of(path) != self.files[path.name]]

    def write(self, course: Course, assignment_id: str) -> None:
        """The notebook comes last, so a run that was cut short can be repeated."""
        lesson = course.lesson(assignment_id)
        if not lesson.origin:
            if clashes := self.clashes(lesson.folder):
                raise UserError(
                    f"The lesson has a file of the same name as {clashes[0]}. Rename yours."
                )
            for name, content in self.files.items():
                replace_file(lesson.folder / name, content)
            if not course.is_stock:
                replace_file(lesson.folder / ORIGIN_FILE, self.origin.to_bytes())
        replace_file(course.notebook_path("source", assignment_id), as_json(self.notebook))


def starter() -> Assignment:
    return replace(read_assignment(STARTER.name, STARTER_NOTEBOOK), lesson_folder=STARTER)


def copy_lesson(stock_id: str | None, assignment_id: str, language: str) -> LessonCopy:
    """With no `stock_id`, of the starter."""
    source = stock_course().assignment(stock_id) if stock_id else starter()
    lesson = source.lesson
    notebook = translate_notebook(source.notebook, source.id, language, lesson)
    files = {
        path.name: content_of(path)
        for path in lesson.files("[!.]*")
        if path.is_file() and path.name not in (EXAMPLES_FILE, STARTER_NOTEBOOK.name)
    }
    return LessonCopy(stock_id, _renamed(notebook, source.id, assignment_id), files)


def _renamed(notebook: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    """Code cells hand the id to the kit and to the hidden tests."""
    notebook = copy.deepcopy(notebook)
    notebook["metadata"]["qkv"]["assignment"] = new
    quoted = re.compile(rf"""(?<=\()(["']){re.escape(old)}\1""")
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["source"] = quoted.sub(lambda _: f'"{new}"', text_of(cell)).splitlines(True)
    return notebook
