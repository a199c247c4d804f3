"""How far the learner is, over the whole course. Only changed notebooks are graded again."""

import contextlib
import dataclasses
import json
import os
from pathlib import Path
from typing import Any

from qkv.language import current_language, tr
from qkv.results import Item
from qkv_grader.course import Assignment, Course
from qkv_grader.course.source import text_of
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.learner.grading import FileGrader
from qkv_grader.learner.targets import Target, read_file
from qkv_grader.learner.workspace import (
    Workspace,
    digest,
    read_json,
    release_notebook,
)
from qkv_grader.results import Result
from qkv_grader.writing import replace_file

CACHE_FILE = ".qkv-progress.json"
CACHE_VERSION = 1


def course_progress(course: Course, workspace: Workspace, grader: FileGrader) -> list[Result]:
    """The result of each assignment's saved notebook, in the course's order."""
    saved = read_json(workspace.root / CACHE_FILE)
    known = saved.get("results") if saved.get("version") == CACHE_VERSION else None
    found: list[Target | Result] = []
    keys: dict[str | None, str] = {}
    for assignment in course.assignments():
        path = _shortest(workspace.notebook(assignment.id))
        try:
            content = _read(path, course)
        except UnreadableSubmission as error:
            found.append(Result(str(path), None, assignment.id, "ungraded", str(error)))
            continue
        if _is_untouched(course, workspace, assignment.id, content):
            found.append(_not_started(assignment, path))
            continue
        target = Target(course, assignment.id, path, content)
        files = {name: digest(data) for name, data in target.files().items()}
        settings = f"{course.fingerprint(assignment.id)} {current_language()} {target.marking}"
        key = digest(f"{settings} {files!a}".encode() + content)
        keys[assignment.id] = key
        found.append(_recall(known, key, path) or target)
    results = grader.grade(found)
    if any(isinstance(target, Target) for target in found):
        # An ungraded result may come from a passing fault of the machine, so it is not kept.
        kept = {
            keys[result.assignment]: result.to_json()
            for result in results
            if result.assignment in keys and result.status == "graded" and not result.grader_fault
        }
        cache = json.dumps({"version": CACHE_VERSION, "results": kept})
        with contextlib.suppress(OSError):
            replace_file(workspace.root / CACHE_FILE, cache.encode())
    return results


def _read(path: Path, course: Course) -> bytes:
    if not path.exists():
        raise UnreadableSubmission(tr("It is missing. Run `qkv start` to get a fresh copy."))
    return read_file(path, course)


def _shortest(path: Path) -> Path:
    return min(path, Path(os.path.relpath(path)), key=lambda option: len(str(option)))


def _recall(known: Any, key: str, path: Path) -> Result | None:
    try:
        return dataclasses.replace(Result.from_json(known[key]), path=str(path))
    except (LookupError, TypeError, AttributeError):
        return None


def _is_untouched(course: Course, workspace: Workspace, assignment_id: str, content: bytes) -> bool:
    # An instructor's own asserts could pass on a blank notebook. Only running them tells.
    if course.assignment(assignment_id).own_tests:
        return False
    if workspace.is_as_handed_out(assignment_id, content):
        # One from before the lesson grew keeps its own maximum, which grading finds.
        return not workspace.lacking(course, assignment_id)
    try:
        return _cells(json.loads(content)) == _cells(release_notebook(course, assignment_id))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False


def _cells(notebook: dict[str, Any]) -> list[tuple[str, str]]:
    return [(cell["cell_type"], text_of(cell)) for cell in notebook["cells"]]


def _not_started(assignment: Assignment, path: Path) -> Result:
    points = {exercise.name: exercise.points for exercise in assignment.exercises}
    points |= {question.id: question.points for question in assignment.questions}
    items = [Item(name, "unattempted", 0.0, worth) for name, worth in points.items()]
    return Result(
        str(path), None, assignment.id, "graded", "", [], 0.0, assignment.max_score, items
    )
