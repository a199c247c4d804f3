"""Grading inside a kernel: for a self-learner's checks, and for nbgrader with a bare config."""

import sys
from pathlib import Path
from typing import Any

from qkv.checking.stopping import stopping_briefly
from qkv.display.report import Report, show
from qkv.results import Item
from qkv_grader.course import Course, find_course, stock_course
from qkv_grader.engine.lineup import Lineup
from qkv_grader.engine.marking import Marker
from qkv_grader.engine.plugin import Session, with_graders
from qkv_grader.engine.quiz import mark_live_quiz
from qkv_grader.engine.students import LiveStudent
from qkv_grader.results import total

# Running the catalogue is most of a failed check's time, and a learner checks many times.
_LINEUPS: dict[str, dict[tuple[str, str], Lineup]] = {}


def grade_cell(assignment: str, name: str) -> float:
    """The hidden region's call. nbgrader takes a plain float as the cell's marks."""
    course = find_course(Path.cwd()) or stock_course()
    with stopping_briefly():
        items = grade_live(course, assignment, name, sys._getframe(1).f_globals, explain=False)
    show(Report(items))
    return float(total(items))


def grade_live(
    course: Course,
    assignment_id: str,
    name: str,
    namespace: dict[str, Any],
    explain: bool = True,
    marking: str | None = None,
) -> list[Item]:
    """Grade the exercise `name`, or the quiz, as it stands in `namespace`. Nothing is confined."""
    assignment = course.assignment(assignment_id)
    if name == "quiz":
        return mark_live_quiz(assignment, namespace, explain)

    def mark(session: Session) -> list[Item]:
        marker = Marker(session, assignment.id)
        marker.lineups = _LINEUPS.setdefault(course.fingerprint(assignment.id), {})
        for (known, _), lineup in marker.lineups.items():
            if known == name:
                marker.examiner(name).suspects = list(lineup.suspects)
        return marker.mark(LiveStudent(namespace, assignment), only=[name], marking=marking)

    return with_graders(course, [assignment.id], mark)
