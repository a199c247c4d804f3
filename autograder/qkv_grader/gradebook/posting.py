"""Writing the records' automatic figures into gradebook.db, where nbgrader's pages read them."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from qkv_grader.course import Course, editions
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.database import as_column, ensure_row, insert, transaction, update
from qkv_grader.gradebook.entered_dates import post_date
from qkv_grader.gradebook.entries import label
from qkv_grader.gradebook.marks import Mark
from qkv_grader.gradebook.records import Reader, Record
from qkv_grader.gradebook.stored import Stored, read_stored, write_stored
from qkv_grader.gradebook.structure import sync_structure
from qkv_grader.submission.editions.recognise import papers_of

NO_RESPONSE = "No response."


def post(
    course: Course,
    assignment_id: str,
    report: Callable[[Record], None] = lambda record: None,
    prepared: Any = None,
) -> None:
    """Brings the gradebook in step, in one transaction. Nothing that a person entered changes.

    `prepared` is the notebook as `generate_assignment` would save it, if that is at hand.
    """
    with transaction(course) as db:
        # First, since the cells and points as they were tell what has changed.
        reader = Reader(db, course, assignment_id)
        posting = _Posting(db, reader, prepared)
        for student in layout.students_with_work(course, assignment_id):
            stored = _brought_up_to_date(reader, student)
            record = reader.record_of(student, stored)
            if stored and record.result:
                posting.enter(record, stored)
            report(record)


def keep_edition(course: Course, assignment_id: str, edition: str | None) -> None:
    """Work on the source as it is now shows that it went out, built or not."""
    source = course.assignment(assignment_id)
    editions.remember_earlier(source)
    if edition == papers_of(source)[0].edition.id:
        editions.remember(source)


def _brought_up_to_date(reader: Reader, student: str) -> Stored | None:
    """A result of version 0.1.0 can be told to stand only while the source is as it was."""
    folder = layout.autograded(reader.course, student, reader.id)
    stored = read_stored(folder)
    if stored and not stored.basis and (stored := reader.validity.migrated(stored, folder)).basis:
        keep_edition(reader.course, reader.id, stored.result.edition)
        write_stored(folder, stored)
    return stored


class _Posting:
    def __init__(self, db: sqlite3.Connection, reader: Reader, prepared: Any) -> None:
        self.db, self.reader = db, reader
        self.structure = sync_structure(db, reader.course, reader.id, prepared)

    def enter(self, record: Record, stored: Stored) -> None:
        db, submission = self.db, self._submission(record, stored.work)
        notebooks = {
            key: ensure_row(db, "submitted_notebook", notebook_id=key, assignment_id=submission)
            for key in self.structure.notebooks.values()
        }
        names = {key: name for name, key in self.structure.notebooks.items()}
        scores: dict[str, float] = defaultdict(float)
        for cell in self.structure.cells:
            name = label(record.assignment, names[cell.notebook_id], cell.name)
            place = {"cell_id": cell.id, "notebook_id": notebooks[cell.notebook_id]["id"]}
            if cell.type != "GradeCell":
                row = ensure_row(db, "comment", **place)
                if name == cell.name:
                    comment = NO_RESPONSE if name in stored.untouched else None
                    update(db, "comment", row, auto_comment=comment)
            if cell.points is not None:
                mark = record.marks.get(name)
                self._grade(ensure_row(db, "grade", **place), mark)
                scores[cell.notebook_id] += mark.score if mark else 0.0
        left = record.penalty
        for key, row in notebooks.items():
            share = round(min(left, max(0.0, scores[key])), 6)
            update(db, "submitted_notebook", row, late_submission_penalty=share or None)
            left -= share

    def _submission(self, record: Record, work: str) -> str:
        db, student, policy = self.db, record.student, self.reader.policy
        if student not in self.reader.book.students:
            insert(db, "student", id=student)
        table = "submitted_assignment"
        row = ensure_row(db, table, assignment_id=self.structure.id, student_id=student)
        update(db, table, row, timestamp=as_column(record.timestamp))
        post_date(db, table, row, policy.extra_time(student), student in policy.entered_extensions)
        if (earlier := self.reader.book.entries[student].work) != work:
            insert(
                db, "qkv_work_v1", submission_id=row["id"], digest=work, resubmitted=bool(earlier)
            )
        if self.reader.book.entries[student].ruling != record.ruling:
            ruling = json.dumps(vars(record.ruling))
            insert(db, "qkv_ruling_v1", submission_id=row["id"], ruling=ruling)
        return row["id"]

    def _grade(self, row: sqlite3.Row, mark: Mark | None) -> None:
        """With no `mark`, the cell does not count for this student, and nobody need look at it."""
        db = self.db
        if not mark:
            # A score that waited for another look still does, should the cell count again.
            waits = row["needs_manual_grade"] and row["manual_score"] is not None
            update(db, "grade", row, auto_score=None, needs_manual_grade=bool(waits))
            if row["manual_score"] is None:
                db.execute("DELETE FROM qkv_points_v1 WHERE grade_id = ?", [row["id"]])
            return
        # Under `full_marks` too, a score in doubt stays so, should it count again.
        waits = mark.needs_person or mark.is_in_doubt
        update(db, "grade", row, auto_score=mark.auto_score, needs_manual_grade=waits)
        given = None if mark.given_out_of is None else mark.manual_score
        seen = (row["id"], mark.full_points, given, mark.given_out_of)
        query = "SELECT * FROM qkv_points_v1 WHERE grade_id = ?"
        if tuple(db.execute(query, [row["id"]]).fetchone() or ()) != seen:
            db.execute("INSERT OR REPLACE INTO qkv_points_v1 VALUES (?, ?, ?, ?)", seen)
