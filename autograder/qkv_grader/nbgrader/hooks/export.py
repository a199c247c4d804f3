"""`nbgrader export`: the same columns, quoted and in UTF-8, and blank where there is no score."""

import csv
import io
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.plugins import CsvExportPlugin

from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.database import own_rows, reading
from qkv_grader.gradebook.needs_instructor import find_concerns
from qkv_grader.gradebook.records import Record, Student, open_reader, read_students
from qkv_grader.nbgrader.hooks import course_of
from qkv_grader.spreadsheet import as_text
from qkv_grader.terminal import printable

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)
# The timestamp, the raw score, the penalty and the score.
_NOT_HANDED_IN = (None, 0.0, 0.0, 0.0)


class CsvExport(CsvExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        path, text = Path(self.to or "grades.csv"), io.StringIO()
        try:
            rows = self._rows(course_of(self.parent.coursedir), gradebook)
            guarded = ([as_text(v) if isinstance(v, str) else v for v in row] for row in rows)
            csv.writer(text).writerows([COLUMNS, *guarded])
            path.write_bytes(text.getvalue().encode())
        except (UserError, OSError) as error:
            self.log.error("%s", error)
            sys.exit(1)
        self.log.info("Exported grades to %s", path)

    def _rows(self, course: Course, gradebook: Gradebook) -> Iterator[list[Any]]:
        names, ids = set(map(str, self.assignment)), set(map(str, self.student))
        known = {assignment.name: assignment for assignment in gradebook.assignments}
        ours = [name for name in course.assignment_ids if layout.uses_engine(course, name)]
        roster = read_students(course)
        for name in dict.fromkeys([*known, *ours]):
            if names and name not in names:
                continue
            with_work = set(layout.students_with_work(course, name))
            everyone = (roster.get(key, Student(key)) for key in with_work | roster.keys())
            people = sorted(
                (person for person in everyone if not ids or person.id in ids),
                key=lambda person: (person.last_name, person.first_name, person.id),
            )
            if name in ours:
                yield from self._lesson_rows(course, name, people, with_work)
            elif self._is_set(course, known[name]):
                for person in people:
                    timestamp, *scores = self._from_gradebook(
                        course, gradebook, name, person.id, person.id in with_work
                    )
                    dates = (known[name].duedate, timestamp)
                    yield [name, *dates, *_who(person), *scores, known[name].max_score]

    def _is_set(self, course: Course, assignment: Any) -> bool:
        """`qkv init` enters every lesson, and course.yaml says which of them the class does."""
        with reading(course) as db:
            lessons = own_rows(db, "qkv_source_v1")
        if not any(notebook.id in lessons for notebook in assignment.notebooks):
            return True
        if assignment.submissions:
            self._warn(assignment.name, "everyone", "course.yaml does not list it.")
        return bool(assignment.submissions)

    def _lesson_rows(
        self, course: Course, name: str, people: list[Student], with_work: set[str]
    ) -> Iterator[list[Any]]:
        reader = open_reader(course, name)
        records = {one.id: reader.record(one.id) for one in people if one.id in with_work}
        for concern in find_concerns(course, name, list(records.values())):
            if not concern.blocks:
                self._warn(name, ", ".join(concern.who), concern.text)
        due = _in_utc(reader.policy.due)
        for person in people:
            record = records.get(person.id)
            timestamp, *scores = self._from_record(record) if record else _NOT_HANDED_IN
            if person.id in reader.policy.excused:
                scores = [None, None, None]
            most = record.max_score if record else reader.max_score
            yield [name, due, timestamp, *_who(person), *scores, most]

    def _from_record(self, record: Record) -> tuple[Any, ...]:
        timestamp = _in_utc(record.timestamp)
        if record.score is None and not record.excused:
            return timestamp, *self._blank(record.assignment, record.student, record.problem)
        if record.needs_manual_grade:
            self._warn(record.assignment, record.student, "A manual grade is outstanding.")
        return timestamp, record.raw_score, record.penalty, record.score

    def _from_gradebook(
        self, course: Course, gradebook: Gradebook, name: str, student: str, has_work: bool
    ) -> tuple[Any, ...]:
        try:
            submission = gradebook.find_submission(name, student)
        except MissingEntry:
            submission = None
        if submission is None and not has_work:
            return _NOT_HANDED_IN
        # nbgrader removes the folder of work that it fails on, and leaves the rows.
        failed = has_work and not layout.autograded(course, student, name).is_dir()
        grades = [g for notebook in getattr(submission, "notebooks", []) for g in notebook.grades]
        by_hand = all(grade.manual_score is not None for grade in grades)
        is_scored = any(grade.auto_score is not None for grade in grades) and not failed
        if submission is None or not (by_hand or is_scored):
            timestamp = submission and submission.timestamp
            return timestamp, *self._blank(name, student, "It has not been graded.")
        raw, penalty = submission.score, submission.late_submission_penalty
        return submission.timestamp, raw, penalty, max(0.0, raw - penalty)

    def _blank(self, name: str, student: str, problem: str) -> tuple[None, None, None]:
        self._warn(name, student, f"The score is left blank. {problem}")
        return None, None, None

    def _warn(self, name: str, student: str, message: str) -> None:
        self.log.warning("%s", printable(f"{name}, {student}: {message}"))


def _who(person: Student) -> tuple[str, ...]:
    return person.id, person.last_name, person.first_name, person.email


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment else None
