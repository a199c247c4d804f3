"""Each student's standing: stored results, manual marks and the policy, combined.

Every view takes its figures from here. Reading writes nothing; `posting` does that.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from qkv_grader.course import Assignment, Course
from qkv_grader.course.source import QUIZ_ID
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.gradebook import layout, notices
from qkv_grader.gradebook.accepted import Answer
from qkv_grader.gradebook.amendments import Amended
from qkv_grader.gradebook.basis import described
from qkv_grader.gradebook.cutoff import cutoff_notices, earlier_versions
from qkv_grader.gradebook.database import Student, read_students, reading, save_students
from qkv_grader.gradebook.entries import Entries, Ruling, read_book
from qkv_grader.gradebook.further import graded_notebooks
from qkv_grader.gradebook.ledger import read_ledger
from qkv_grader.gradebook.lms_times import time_notices
from qkv_grader.gradebook.marks import Mark, marks_of
from qkv_grader.gradebook.notices import Notice
from qkv_grader.gradebook.policy import Policy, cell_points
from qkv_grader.gradebook.stored import Stored, notebook_in, work_digest
from qkv_grader.gradebook.validity import Validity
from qkv_grader.gradebook.worked import worked_notices
from qkv_grader.results import Result
from qkv_grader.submission import read_timestamp
from qkv_grader.submission.editions.recognise import paper_for

__all__ = [
    "Mark",
    "Record",
    "Student",
    "class_records",
    "each_record",
    "read_students",
    "save_students",
]


@dataclass(frozen=True)
class Record:
    student: str
    assignment: str
    # With manual cells, and without what is dropped or left out.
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
    # The instructor's words of those `notices` that hold nothing back.
    notes: list[str] = field(default_factory=list)
    notebook: Path | None = None
    notices: list[Notice] = field(default_factory=list)
    # The assignment as this student had it. None where there is no result.
    paper: Assignment | None = None
    # Items and cells that were added since. They are in neither the score nor the maximum.
    left_out: list[str] = field(default_factory=list)
    # Then there is no score, and no problem either.
    excused: bool = False
    # Then the penalty is the whole raw score. Never so for one who is excused.
    past_cutoff: bool = False
    cutoff: datetime | None = None
    # The items of `full_marks`, and the answers of `accept` as this student's edition has them.
    given: list[str] = field(default_factory=list)
    accepted: dict[str, list[Answer]] = field(default_factory=dict)
    # For each item of `result` whose marks rose by one of those two keys, that key.
    raised: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return Student(self.student, self.first_name, self.last_name).name

    @property
    def ruling(self) -> Ruling:
        given = [cell for cell, mark in self.marks.items() if mark.is_given]
        return Ruling(self.excused, self.past_cutoff, given, self.raised, sorted(self.dropped))


def class_records(course: Course, assignment_id: str) -> list[Record]:
    """One for each student who has a submission folder."""
    return list(each_record(course, assignment_id))


def each_record(
    course: Course, assignment_id: str, students: list[str] | None = None
) -> Iterator[Record]:
    assignment_id = course.resolve_id(assignment_id)
    if students is None:
        students = layout.students_with_work(course, assignment_id)
    reader = open_reader(course, assignment_id)
    for student in students:
        yield reader.record(student)


def open_reader(course: Course, assignment_id: str) -> "Reader":
    with reading(course) as db:
        return Reader(db, course, assignment_id)


class Reader:
    """One assignment's records, by the gradebook as it was when this was made."""

    def __init__(self, db: sqlite3.Connection, course: Course, assignment_id: str) -> None:
        self.course, self.id = course, assignment_id
        self.source = course.assignment(assignment_id)
        self.policy = Policy(course, assignment_id, db)
        self.book = read_book(db, assignment_id)
        self.validity = Validity(course, assignment_id, self.book)
        self._imported = read_ledger(course, assignment_id).students
        cells = [cell_points(self.source, self.policy.dropped), *self.book.further.values()]
        # Of today's edition.
        self.max_score = round(sum(sum(points.values()) for points in cells), 6)

    def record(self, student: str) -> Record:
        return self.record_of(student, self.validity.read(self._graded(student)))

    def record_of(self, student: str, stored: Stored | None) -> Record:
        record = self._unscored(student)
        folder = layout.submitted(self.course, student, self.id)
        if stored is None:
            problem = "It has not been graded yet."
        elif stored.work != work_digest(folder, self.course.config.limits):
            problem = "It has changed since it was graded."
        elif changes := self.validity.changes(stored):
            problem = f"Its graders have changed: {described(changes)}."
        else:
            return self._scored(record, stored)
        return record if record.excused else replace(record, problem=f"{problem} Run `qkv grade`.")

    def _graded(self, student: str) -> Path:
        return layout.autograded(self.course, student, self.id)

    def _unscored(self, student: str) -> Record:
        policy, person = self.policy, self.book.students.get(student, Student(student))
        folder, due = layout.submitted(self.course, student, self.id), policy.due_for(student)
        try:
            timestamp = read_timestamp(folder, self.course.config.zone)
            found = time_notices(student, timestamp, self._imported.get(student), policy)
        except UnreadableSubmission as error:
            counts = policy.time_counts(student)
            timestamp, found = None, [notices.unclear_time(str(error), counts)]
        if student in policy.conflicts:
            found.append(policy.conflicts[student])
        if excused := student in policy.excused:
            found = [notices.excused()]
        is_past_cutoff = not excused and policy.is_past_cutoff(student, timestamp)
        if is_past_cutoff and timestamp:
            found += cutoff_notices(self.course, self.id, policy, student, timestamp)
        return Record(
            student,
            self.id,
            self.max_score,
            person.first_name,
            person.last_name,
            person.email,
            timestamp=timestamp,
            due=due,
            days_late=0 if excused else policy.days_late(student, timestamp),
            dropped=policy.dropped,
            problem=next((notice.for_instructor for notice in found if notice.blocks), ""),
            notes=_notes(found),
            notices=found,
            excused=excused,
            past_cutoff=is_past_cutoff,
            given=policy.amendments.given,
            cutoff=policy.cutoff_for(student),
        )

    def _scored(self, record: Record, stored: Stored) -> Record:
        folder = self._graded(record.student)
        earlier = paper_for(self.source, stored.result.edition)
        paper = earlier.assignment if earlier else self.source
        amended = self.policy.amendments.apply(stored.result, paper)
        result, stored = amended.result, replace(stored, result=amended.result)
        entries = self.book.entries[record.student]
        further = graded_notebooks(self.course, self.book, record.student, self.id)
        # An unreadable file has no marks until a person starts to give them.
        given = record.given if result.status == "graded" or _is_marked(entries) else []
        marks, found = marks_of(
            stored, paper, self.source, self.book, entries, further, record.dropped, given
        )
        found += self._quiz_notices(amended, marks.get(QUIZ_ID))
        settled, people = [*record.dropped, *record.given], self.policy.naming.people
        found += worked_notices(record.student, result, paper, settled, people)
        is_resubmitted = entries.resubmitted or entries.work not in (None, stored.work)
        if (
            record.past_cutoff
            and is_resubmitted
            and not earlier_versions(self.course, self.id, record.student)
        ):
            found.append(notices.resubmitted_after_cutoff())
        left_out = [name for name in earlier.left_out if name not in marks] if earlier else []
        if earlier and (counted := [name for name in left_out if name not in record.dropped]):
            found.append(notices.left_out(counted, earlier.edition.file))
        found += [Notice(flag.kind, flag.for_instructor) for flag in result.flags]

        # No mark can change the outcome for these, so nothing waits for one.
        is_settled = record.excused or record.past_cutoff
        is_faulty = result.grader_fault and result.status == "graded" and _loses_unreviewed(marks)
        if is_faulty and not is_settled:
            found.append(fault := notices.machine_fault())
            record = replace(record, problem=record.problem or fault.for_instructor)

        is_marked = all(mark.is_set for mark in marks.values() if mark.max_score)
        is_scored = result.status == "graded" or is_marked or is_settled
        has_score = is_scored and not record.problem and not record.excused
        waits = not is_settled and any(mark.needs_person for mark in marks.values())
        if waits and is_scored:
            found.append(notices.marks_outstanding())
        raw_score = round(sum(mark.score for mark in marks.values()), 6)
        max_score = round(sum(mark.max_score for mark in marks.values()), 6)
        full = self.policy.penalty(record.student, record.timestamp, max_score)
        penalty = max(0.0, min(full, raw_score)) if has_score else 0.0
        return replace(
            record,
            result=result,
            paper=paper,
            left_out=left_out,
            notebook=notebook_in(folder),
            problem=record.problem if is_scored else result.message,
            max_score=max_score,
            raw_score=raw_score if has_score else None,
            penalty=penalty,
            score=round(raw_score - penalty, 6) if has_score else None,
            marks=marks,
            comments=entries.comments,
            needs_manual_grade=waits,
            notes=_notes(record.notices + found),
            notices=record.notices + found,
            accepted=amended.accepted,
            raised=amended.raised,
        )

    def _quiz_notices(self, amended: Amended, quiz: Mark | None) -> list[Notice]:
        if quiz is None or quiz.manual_score is None:
            return amended.notices
        is_raised = any(question.id in amended.raised for question in self.source.questions)
        is_short = (
            is_raised and quiz.manual_score != quiz.auto_score and quiz.score < quiz.max_score
        )
        return [notices.quiz_mark_stands()] * is_short


def _is_marked(entries: Entries) -> bool:
    return any(row.manual_score is not None for row in entries.grades.values())


def _loses_unreviewed(marks: dict[str, Mark]) -> bool:
    automatic = (mark for mark in marks.values() if mark.manual_score is None and mark.is_set)
    return any(mark.score < mark.max_score for mark in automatic)


def _notes(found: list[Notice]) -> list[str]:
    return [notice.for_instructor for notice in found if not notice.blocks]
