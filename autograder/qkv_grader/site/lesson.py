"""A lesson as its page has it: the students' notebook, and the part that each cell plays."""

import ast
import json
import re
import sys
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

from qkv_grader.course import Assignment, Course
from qkv_grader.course.digests import file_digest
from qkv_grader.course.source import (
    DEMO_PREFIX,
    Cell,
    grade_id,
    is_support,
    nbgrader_of,
    text_of,
    without_magics,
)
from qkv_grader.course.translation import translate_assignment, translate_notebook
from qkv_grader.handout.contents import files_beside, noted_notebook
from qkv_grader.publish.examples import examples_for
from qkv_grader.publish.release import release_text

Role = Literal["prose", "answer", "check", "numbers", "saved", "player", "demo", "support", "plain"]

IN_THE_BROWSER = {*sys.stdlib_module_names, "numpy", "qkv"}
# What in_page/scipy stands in for, among a set-up's likely imports.
STOOD_IN_FOR = {f"scipy.special.{name}" for name in ("softmax", "log_softmax", "logsumexp")}
_CALLS: dict[str, Role] = {
    "own_numbers": "numbers",
    "check_file": "saved",
    "widgets.quiz": "player",
}
# It may run the graders, and every language has the same ones.
_examples_for = cache(examples_for)


@dataclass(frozen=True)
class SiteLesson:
    course: Course
    id: str
    language: str

    @property
    def is_open(self) -> bool:
        """Whether its page may show solutions and keys."""
        return self.course.is_stock

    @cached_property
    def source(self) -> Assignment:
        """In this language, with its solutions."""
        source = self.course.assignment(self.id)
        return translate_assignment(source, self.language) if self.is_open else source

    @cached_property
    def notebook(self) -> dict[str, Any]:
        """What students get."""
        source = self.course.assignment(self.id)
        if not self.is_open:
            return json.loads(noted_notebook(self.course, source))
        release = json.loads(release_text(source))
        return translate_notebook(release, self.id, self.language, source.lesson)

    @property
    def cells(self) -> list[Cell]:
        return self.notebook["cells"]

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The kit and the instructor's data."""
        frozen = _examples_for(self.course, self.id)
        return files_beside(self.course.assignment(self.id), frozen, self.language)

    @cached_property
    def runs_in_page(self) -> bool:
        """Whether the browser's Python has all that its set-up imports."""
        own = {name.removesuffix(".py").partition("/")[0] for name in self.files}
        setup = "\n".join(without_magics(text_of(cell)) for cell in self.cells if is_support(cell))
        return bool(self.source.exercises) and all(
            name in STOOD_IN_FOR or name.partition(".")[0] in IN_THE_BROWSER | own
            for name in _imports(setup)
        )

    def question_digest(self, name: str) -> str:
        """Changes when a kept answer to this question may no longer mean what it did."""
        asked = [q for q in self.course.assignment(self.id).questions if q.id == name]
        return "".join(
            file_digest(json.dumps([q.text, q.options, q.drawing]).encode()) for q in asked
        )


def role_of(cell: Cell) -> Role:
    marks = nbgrader_of(cell)
    if marks.get("solution"):
        return "answer"
    if cell["cell_type"] != "code":
        return "prose"
    if marks.get("grade"):
        return "check"
    if grade_id(cell).startswith(DEMO_PREFIX):
        called = re.findall(r"(?m)^([\w.]+)\(", text_of(cell))
        return next((_CALLS[name] for name in called if name in _CALLS), "demo")
    return "support" if is_support(cell) else "plain"


def _imports(code: str) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names += [package + alias.name for alias in node.names]
    return names
