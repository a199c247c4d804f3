"""What decides an automatic score. Prose, comments, metadata and the package's version do not."""

import ast
import hashlib
from pathlib import Path
from typing import Any

from qkv_grader.course import Assignment, Course, Question
from qkv_grader.course.digests import file_digest
from qkv_grader.course.source import grade_id, is_support, text_of, without_magics
from qkv_grader.gradebook.policy import graded_items

# A digest for each of these.
Basis = dict[str, str]
PARTS = {
    "items": "the exercises, questions or tests",
    "points": "the points",
    "keys": "a quiz key",
    "code": "a solution or a read-only code cell",
    "graders": "the graders",
    "files": "a file beside the source notebook",
    "seed": "the seed",
    "limits": "the limits",
    "marking": "the marking",
}
_FOR_READING = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf", ".md", ".html"}


def course_basis(course: Course, assignment_id: str) -> Basis:
    """The parts that are the same for every student."""
    source, lesson = course.assignment(assignment_id), course.lesson(assignment_id)
    # With no copy of its own, a course has the package's beneath, which are no choice of its own.
    graders = [
        (name, essence(code))
        for (name, code), path in zip(lesson.code, lesson.code_files, strict=True)
        if path.parent == lesson.folder
    ]
    code = "\n".join(text_of(c) for c in source.notebook["cells"] if c["cell_type"] == "code")
    files = [
        (name.as_posix(), _file_essence(source.path.parent / name))
        for name in source.supporting.at_grading
        if name.suffix.lower() not in _FOR_READING or name.name in code
    ]
    limits = course.config.limits.model_dump(exclude_defaults=True)
    basis = _digests(graders=graders, files=files, seed=course.config.seed, limits=limits)
    # A basis with no marking is a strict one, so those stored before the choice still stand.
    marking = course.config.marking
    return basis if marking == "strict" else basis | _digests(marking=marking)


def paper_basis(paper: Assignment) -> Basis:
    """The parts that follow from the edition that a student had."""
    items = graded_items(paper)
    return _digests(
        items=sorted(items),
        points=sorted((name, round(points, 6)) for name, (_, points) in items.items()),
        keys=sorted((question.id, _key_of(question)) for question in paper.questions),
        code=[(name, essence(text)) for name, text in deciding_code(paper).items()],
    )


def _key_of(question: Question) -> Any:
    if numeric := question.numeric:
        return essence(numeric.formulas[0]), numeric.tolerance, essence(numeric.drawing)
    return question.key


def deciding_code(paper: Assignment) -> dict[str, str]:
    """Solutions, set-up and the instructor's own tests, by grade_id."""
    names = {*(exercise.name for exercise in paper.exercises), *paper.own_tests}
    cells = paper.notebook["cells"]
    return {grade_id(c): text_of(c) for c in cells if grade_id(c) in names or is_support(c)}


def changed_parts(then: Basis, now: Basis) -> list[str]:
    parts = [part for part in PARTS if then.get(part) != now.get(part)]
    # Another set of items has other points, keys and code as a matter of course.
    implied = ("points", "keys", "code") if "items" in parts else ()
    return [part for part in parts if part not in implied]


def described(parts: list[str]) -> str:
    return ", ".join(PARTS[part] for part in parts)


def essence(code: str | bytes) -> str:
    """The same whatever the layout, comments and docstrings."""
    try:
        tree = ast.parse(without_magics(code) if isinstance(code, str) else code)
    except (SyntaxError, ValueError):
        return _digest(code)
    return _digest(_plain(tree))


def _plain(node: Any) -> Any:
    """Unlike `ast.dump`, it is alike in each Python version: their new fields start out empty."""
    if isinstance(node, list):
        return [_plain(one) for one in node if not _is_docstring(one)]
    if not isinstance(node, ast.AST):
        return node
    fields = ((name, _plain(value)) for name, value in ast.iter_fields(node))
    return type(node).__name__, [(name, value) for name, value in fields if value not in (None, [])]


def _is_docstring(node: Any) -> bool:
    is_constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_constant and isinstance(node.value.value, str)


def _file_essence(path: Path) -> str:
    if path.suffix == ".py":
        return essence(path.read_bytes())
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digests(**parts: Any) -> Basis:
    return {name: _digest(value) for name, value in parts.items()}


def _digest(value: Any) -> str:
    return file_digest(value if isinstance(value, bytes) else ascii(value).encode())
