"""Each student's standing: stored results, manual grades and course.yaml's policy, combined.

The gradebook's automatic columns are a function of these three. Reading the records writes
them, so it makes no difference which command comes first after a change, or after a kill.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from qkv_grader.course import Assignment, Course
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.database import (
    Student,
    as_column,
    ensure_row,
    insert,
    read_students,
    save_students,
    students_in,
    transaction,
    update,
)
from qkv_grader.gradebook.notices import Notice
from qkv_grader.gradebook.policy import Policy, graded_items
from qkv_grader.gradebook.stored import Stored, read_stored, work_digest
from qkv_grader.gradebook.structure import sync_structure
from qkv_grader.results import Result
from qkv_grader.submission import read_timestamp

__all__ = [
    "Mark",
    "Record",
    "Student",
    "class_records",
    "each_record",
    "read_students",
    "save_students",
]

NO_RESPONSE = "No response."


@dataclass(frozen=True)
class Mark:
    """One graded cell."""

    max_score: float
    auto_score: float | None
    manual_score: float | None
    extra_credit: float = 0.0

    @property
    def is_set(self) -> bool:
        return self.auto_score is not None or self.manual_score is not None

    @property
    def score(self) -> float:
        given = self.auto_score if self.manual_score is None else self.manual_score
        return 0.0 if given is None else given + self.extra_credit


@dataclass(frozen=True)
class Record:
    student: str
    assignment: str
    # With manual cells, and without dropped items.
    max_score: float
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    # None where the work is not graded yet, or it or its graders have changed since.
    result: Result | None = None
    # Why there is no score.
    problem: str = ""
    timestamp: datetime | None = None
    due: datetime | None = None
    days_late: int = 0
    raw_score: float | None = None
    penalty: float = 0.0
    score: float | None = None
    dropped: list[str] = field(default_factory=list)
    # By grade_id; for a further notebook of the instructor's, by `notebook/grade_id`.
    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    needs_manual_grade: bool = False
    # What the instructor should look at.
    notes: list[str] = field(default_factory=list)
    notebook: Path | None = None
    notices: list[Notice] = field(default_factory=list)
    # The assignment as this student had it. None where there is no result.
    paper: Assignment | None = None
    # Items and cells that were added since. They are in neither the score nor the maximum.
    left_out: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return Student(self.student, self.first_name, self.last_name).name


def class_records(course: Course, assignment_id: str) -> list[Record]:
    """One for each student who has a submission folder."""
    return list(each_record(course, assignment_id))


def each_record(
    course: Course, assignment_id: str, students: list[str] | None = None
) -> Iterator[Record]:
    """The gradebook is locked until the last record is taken, and only then changed."""
    assignment_id = course.resolve_id(assignment_id)
    if students is None:
        students = layout.students_with_work(course, assignment_id)
    with transaction(course) as db:
        ledger = _Ledger(db, course, assignment_id)
        for student in students:
            yield ledger.record(student)


@dataclass
class _Entries:
    """What the gradebook holds for one submission."""

    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    notebook_scores: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    needs_manual_grade: bool = False
    notes: list[str] = field(default_factory=list)


class _Ledger:
    def __init__(self, db: sqlite3.Connection, course: Course, assignment_id: str) -> None:
        self.db, self.course, self.id = db, course, assignment_id
        self.structure = sync_structure(db, course, assignment_id)
        self.policy = Policy(course, assignment_id)
        self.cell_of = graded_items(course.assignment(assignment_id))
        self.graders = course.valid_fingerprints(assignment_id)
        self.students = students_in(db)

    def record(self, student: str) -> Record:
        folder = layout.submitted(self.course, student, self.id)
        graded = layout.autograded(self.course, student, self.id)
        try:
            timestamp, unclear = read_timestamp(folder, self.course.config.zone), ""
        except UnreadableSubmission as error:
            timestamp, unclear = None, str(error)
        person = self.students.get(student, Student(student))
        due = self.policy.due_for(student)
        time_counts = due and self.policy.late.penalty_per_day
        record = Record(
            student,
            self.id,
            self.structure.max_score,
            person.first_name,
            person.last_name,
            person.email,
            timestamp=timestamp,
            due=due,
            days_late=self.policy.days_late(student, timestamp),
            dropped=self.policy.dropped,
            problem=unclear if time_counts else "",
            notes=[unclear] if unclear and not time_counts else [],
        )
        stored = read_stored(graded)
        if stored is None:
            return replace(record, problem="It has not been graded yet. Run `qkv grade`.")
        if stored.work != work_digest(folder, self.course.config.limits):
            return replace(record, problem="It has changed since it was graded. Run `qkv grade`.")
        if stored.graders not in self.graders:
            return replace(record, problem="Its graders have changed. Run `qkv grade`.")
        return self._settle(replace(record, notebook=graded / f"{self.id}.ipynb"), stored)

    def _settle(self, record: Record, stored: Stored) -> Record:
        db, result = self.db, stored.result
        if record.student not in self.students:
            insert(db, "student", id=record.student)
        submission = ensure_row(
            db, "submitted_assignment", assignment_id=self.structure.id, student_id=record.student
        )
        extension = record.due and self.policy.due and record.due - self.policy.due
        columns = {"timestamp": record.timestamp, "extension": extension or None}
        notes = list(record.notes)
        if submission["extension"] and not extension:
            notes.append("The gradebook had an extension that course.yaml lacks. It was removed.")
        update(
            db, "submitted_assignment", submission, **{k: as_column(v) for k, v in columns.items()}
        )
        notebooks = {
            key: ensure_row(
                db, "submitted_notebook", notebook_id=key, assignment_id=submission["id"]
            )
            for key in self.structure.notebooks.values()
        }
        entries = self._enter(record.student, stored, submission["id"], notebooks)

        marks = entries.marks.values()
        is_scored = result.status == "graded" or all(m.is_set for m in marks if m.max_score)
        has_score = is_scored and not record.problem
        raw_score = round(sum(mark.score for mark in marks), 6)
        full = self.policy.penalty(record.student, record.timestamp, record.max_score)
        left = penalty = max(0.0, min(full, raw_score)) if has_score else 0.0
        for key, row in notebooks.items():
            share = round(min(left, max(0.0, entries.notebook_scores[key])), 6)
            update(db, "submitted_notebook", row, late_submission_penalty=share or None)
            left -= share
        return replace(
            record,
            result=result,
            paper=self.course.assignment(self.id),
            problem=record.problem if is_scored else result.message,
            raw_score=raw_score if has_score else None,
            penalty=penalty,
            score=round(raw_score - penalty, 6) if has_score else None,
            marks=entries.marks,
            comments=entries.comments,
            needs_manual_grade=entries.needs_manual_grade,
            notes=notes + entries.notes,
        )

    def _enter(
        self, student: str, stored: Stored, submission_id: str, notebooks: dict[str, sqlite3.Row]
    ) -> _Entries:
        db, entries = self.db, _Entries()
        scores = self._auto_scores(stored)
        is_new, resubmitted = self._note_work(submission_id, stored.work)
        names = {key: name for name, key in self.structure.notebooks.items()}
        graded = layout.autograded(self.course, student, self.id)
        missing = [name for name in names.values() if not (graded / f"{name}.ipynb").exists()]
        entries.notes += [
            f"{name}.ipynb is not graded: see `nbgrader autograde`." for name in missing
        ]

        for cell in self.structure.cells:
            notebook = names[cell.notebook_id]
            label = cell.name if notebook == self.id else f"{notebook}/{cell.name}"
            place = {"cell_id": cell.id, "notebook_id": notebooks[cell.notebook_id]["id"]}
            if cell.type != "GradeCell":
                row = ensure_row(db, "comment", **place)
                if notebook == self.id:
                    untouched = cell.name in stored.untouched
                    update(db, "comment", row, auto_comment=NO_RESPONSE if untouched else None)
                if row["manual_comment"]:
                    entries.comments[label] = row["manual_comment"]
            if cell.points is None:
                continue
            row = ensure_row(db, "grade", **place)
            auto = scores.get(cell.name) if notebook == self.id else row["auto_score"]
            auto = None if notebook in missing else auto
            mark = Mark(cell.points, auto, row["manual_score"], row["extra_credit"] or 0.0)
            # As in nbgrader, the flag stays until a person saves the score again.
            outdated = resubmitted and (is_new or row["needs_manual_grade"])
            outdated = outdated and mark.manual_score is not None
            needs_person = bool(outdated or (not mark.is_set and mark.max_score))
            update(db, "grade", row, auto_score=auto, needs_manual_grade=needs_person)
            entries.marks[label] = mark
            entries.notebook_scores[cell.notebook_id] += mark.score
            entries.needs_manual_grade |= needs_person
            if outdated:
                entries.notes.append(f"Your score for {label} was given to an earlier version.")
            if (mark.manual_score or 0) > mark.max_score:
                entries.notes.append(f"Your score for {label} is above its {cell.points:g} points.")
        return entries

    def _auto_scores(self, stored: Stored) -> dict[str, float]:
        scores = dict.fromkeys(stored.untouched, 0.0)
        for item in stored.result.items:
            cell = self.cell_of[item.id][0]
            earned = 0.0 if item.id in self.policy.dropped else item.score
            scores[cell] = scores.get(cell, 0.0) + earned
        return {cell: round(score, 6) for cell, score in scores.items()}

    def _note_work(self, submission_id: str, digest: str) -> tuple[bool, bool]:
        """Whether the gradebook sees this work for the first time, and whether it saw other."""
        query = "SELECT * FROM qkv_work_v1 WHERE submission_id = ?"
        known = self.db.execute(query, [submission_id]).fetchone()
        if known and known["digest"] == digest:
            return False, bool(known["resubmitted"])
        values = {"submission_id": submission_id, "digest": digest, "resubmitted": bool(known)}
        insert(self.db, "qkv_work_v1", **values)
        return True, bool(known)
