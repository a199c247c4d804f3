"""Where things are in an nbgrader course folder."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.terminal import tell

GRADEBOOK_FILE = "gradebook.db"
NBGRADER_CONFIG = "nbgrader_config.py"
LOCK_FILE = ".qkv-grade.lock"
RESULTS_FILE = "results.json"
TIMESTAMP_FILE = "timestamp.txt"
# The exchange addresses feedback with it.
SECRET_FILE = "submission_secret.txt"

_MOVED = re.compile(
    r"(?m)^\s*c\.CourseDirectory\."
    r"(db_url|directory_structure|(?:source|release|submitted|autograded)_directory)\s*="
)


def submitted(course: Course, student: str, assignment_id: str) -> Path:
    return course.root / "submitted" / student / assignment_id


def autograded(course: Course, student: str, assignment_id: str) -> Path:
    return course.root / "autograded" / student / assignment_id


def students_with_work(course: Course, assignment_id: str) -> list[str]:
    folder = course.root / "submitted"
    names = os.listdir(folder) if folder.is_dir() else []
    visible = [name for name in names if _is_student(name)]
    return sorted(name for name in visible if os.path.isdir(folder / name / assignment_id))


def misplaced(course: Course) -> Iterator[Path]:
    """What lies in submitted/, yet in no student's folder for an assignment."""
    known = {path.name for path in (course.root / "source").iterdir()}
    for folder in sorted((course.root / "submitted").glob("[!.]*")):
        if folder.is_dir() and _is_student(folder.name) and os.access(folder, os.R_OK | os.X_OK):
            paths = sorted(folder.glob("[!.]*"))
            yield from (path for path in paths if path.name not in known or not path.is_dir())
        else:
            yield folder


def _is_student(name: str) -> bool:
    # A name that is no valid text cannot go into the gradebook.
    return not name.startswith(".") and not re.search("[\ud800-\udfff]", name)


def own_notebooks(course: Course, assignment_id: str) -> list[str]:
    """The further notebooks that the instructor added to an assignment, by name."""
    paths = (course.root / "source" / assignment_id).glob("[!.]*.ipynb")
    return sorted(path.stem for path in paths if path.stem != assignment_id)


def uses_engine(course: Course, assignment_id: str) -> bool:
    """False for a plain nbgrader assignment."""
    if assignment_id not in course.assignment_ids:
        return False
    assignment = course.assignment(assignment_id)
    return bool(assignment.exercises or assignment.questions)


def is_plain(course: Course, name: str) -> bool:
    """Whether this is an assignment in source/ that only nbgrader can grade."""
    in_source = name in os.listdir(course.root / "source") and not name.startswith(".")
    return in_source and not uses_engine(course, name)


def require_usual_layout(course: Course) -> None:
    """Otherwise nbgrader and qkv would each keep grades that the other never sees."""
    path = course.root / NBGRADER_CONFIG
    if path.is_file() and (moved := _MOVED.search(path.read_text("utf-8", "replace"))):
        raise UserError(
            f"{path} sets CourseDirectory.{moved[1]}, but qkv works with nbgrader's usual folders "
            f"and {GRADEBOOK_FILE}. Remove that line; a symbolic link can put them elsewhere."
        )


@contextlib.contextmanager
def grading_lock(course: Course) -> Iterator[None]:
    """One run at a time. The system frees the lock of a run that is killed."""
    lock = FileLock(course.root / LOCK_FILE)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        tell("Waiting for another run in this course to finish.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
