"""Trying an upgrade on a copy of the course: whether it works, and whose marks it moves."""

import contextlib
import io
import os
import shutil
import sqlite3
import tempfile
from dataclasses import dataclass
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.course.config import CONFIG_FILE
from qkv_grader.course.editions import EDITIONS, remember_earlier
from qkv_grader.engine import Engine, Job
from qkv_grader.errors import UserError
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.database import reading
from qkv_grader.gradebook.records import Record
from qkv_grader.nbgrader.grading import grade_class
from qkv_grader.publish.build import build_course
from qkv_grader.upgrade.plan import Plan


@dataclass(frozen=True)
class Move:
    before: Record
    after: Record

    @property
    def cells(self) -> list[str]:
        """The graded cells whose marks differ, with manual marks counted."""
        was, now = (
            {name: mark.score for name, mark in record.marks.items()}
            for record in (self.before, self.after)
        )
        return [name for name in was | now if was.get(name) != now.get(name)]

    @property
    def matters(self) -> bool:
        totals = {(record.score, record.max_score) for record in (self.before, self.after)}
        return bool(self.cells) or len(totals) > 1


def try_upgrade(course: Course, plan: Plan) -> list[Move]:
    """One for each submission. Raises UserError if the upgraded lesson would not work."""
    with tempfile.TemporaryDirectory(prefix="qkv-upgrade-") as folder:
        root = Path(folder).resolve()
        _copy(course, plan.assignment, root)
        try:
            # What grading says of the copy is not true of the course.
            with contextlib.redirect_stderr(io.StringIO()):
                return _moves(root, plan)
        except UserError as error:
            raise UserError(str(error).replace(f"{root}{os.sep}", "")) from error


def _moves(root: Path, plan: Plan) -> list[Move]:
    try:
        before = _records(Course(root), plan.assignment)
    except UserError:
        # The upgrade may be what mends it. Nobody has a mark that could move.
        before = {}
    remember_earlier(Course(root).assignment(plan.assignment))
    plan.write_into(root)
    upgraded = Course(root)
    build_course(upgraded, [plan.assignment])
    _require_full_marks(upgraded, plan.assignment)
    return [
        Move(before.get(student) or Record(student, plan.assignment, record.max_score), record)
        for student, record in _records(upgraded, plan.assignment).items()
    ]


def _copy(course: Course, assignment_id: str, root: Path) -> None:
    shutil.copy(course.root / CONFIG_FILE, root)
    students = layout.students_with_work(course, assignment_id)
    folders = [course.assignment(assignment_id).path.parent, course.lesson(assignment_id).folder]
    folders += [course.root / step / assignment_id for step in ("release", EDITIONS)]
    folders += [layout.autograded(course, student, assignment_id) for student in students]
    for folder in filter(Path.is_dir, folders):
        shutil.copytree(folder, root / folder.relative_to(course.root))
    if students and os.name == "nt":  # A link needs a privilege there.
        shutil.copytree(course.root / "submitted", root / "submitted")
    elif students:
        (root / "submitted").symlink_to(course.root / "submitted")
    if (course.root / layout.GRADEBOOK_FILE).is_file():
        with (
            reading(course) as db,
            contextlib.closing(sqlite3.connect(root / layout.GRADEBOOK_FILE)) as copy,
        ):
            db.backup(copy)


def _records(course: Course, assignment_id: str) -> dict[str, Record]:
    records: list[Record] = []
    grade_class(course, [assignment_id], report=records.append)
    return {record.student: record for record in records}


def _require_full_marks(course: Course, assignment_id: str) -> None:
    source = course.assignment(assignment_id).path
    with Engine(course, [assignment_id], jobs=1) as engine:
        result = engine.grade(Job(assignment_id, source.name, source.read_bytes())).result
    if not result.passed:
        failed = ", ".join(item.id for item in result.items if item.status != "passed")
        raise UserError(f"Its own solutions would lose marks: {failed or result.message}")
