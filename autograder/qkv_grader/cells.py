"""Grading inside a kernel: for a self-learner's checks, and for nbgrader with a bare config."""

import sys
from pathlib import Path
from typing import Any

from qkv.checking.stopping import stopping_briefly
from qkv.diagnosis.matching import Suspect
from qkv.display.report import Report, show
from qkv.results import Item
from qkv_grader.course import Course, find_course, stock_course
from qkv_grader.engine.marking import Marker
from qkv_grader.engine.plugin import Session, with_graders
from qkv_grader.engine.quiz import mark_quiz
from qkv_grader.engine.students import LiveStudent
from qkv_grader.results import total

# Running the catalogue is most of a failed check's time, and a learner checks many times.
_SUSPECTS: dict[tuple[str, str], list[Suspect]] = {}


def grade_cell(assignment: str, name: str) -> float:
    """The hidden region's call. nbgrader takes a plain float as the cell's marks."""
    course = find_course(Path.cwd()) or stock_course()
    with stopping_briefly():
        items = grade_live(course, assignment, name, sys._getframe(1).f_globals, explain=False)
    show(Report(items))
    return float(total(items))


def grade_live(
    course: Course, assignment_id: str, name: str, namespace: dict[str, Any], explain: bool = True
) -> list[Item]:
    """Grade the exercise `name`, or the quiz, as it stands in `namespace`. Nothing is confined."""
    assignment = course.assignment(assignment_id)
    if name == "quiz":
        return mark_quiz(assignment, namespace, explain)

    def mark(session: Session) -> list[Item]:
        marker = Marker(session, assignment.id)
        key = (course.fingerprint(assignment.id), name)
        if key in _SUSPECTS:
            marker.examiner(name).suspects = _SUSPECTS[key]
        items = marker.mark(LiveStudent(namespace, assignment), only=[name])
        if any(item.status in ("failed", "error") for item in items):
            _SUSPECTS[key] = marker.examiner(name).suspects
        return items

    return with_graders(course, [assignment.id], mark)
