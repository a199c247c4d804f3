"""The whole class by assignment: each final score or why there is none, and the totals."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property

from qkv_grader.course import Course
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.database import Student
from qkv_grader.gradebook.ledger import read_ledger
from qkv_grader.gradebook.members import PASSING_IDS, Member, class_members
from qkv_grader.gradebook.needs_instructor import Concern, final_score, why_ungraded
from qkv_grader.gradebook.records import Record, open_reader


class Status(StrEnum):
    """The values are those of the term's CSV."""

    GRADED = "graded"
    MISSING = "missing"
    UNGRADED = "ungraded"
    STALE = "stale"
    UNREADABLE = "unreadable"
    TO_MARK = "to mark"
    ON_HOLD = "on hold"
    EXCUSED = "excused"
    NOT_DUE = "not due"
    NOT_LISTED = "not listed"

    @property
    def is_owed(self) -> bool:
        """Whether its points are in the student's maximum."""
        return self not in (Status.EXCUSED, Status.NOT_DUE, Status.NOT_LISTED)

    @property
    def is_pending(self) -> bool:
        """Whether work is in, and its score is still to come."""
        return self.is_owed and self not in (Status.GRADED, Status.MISSING)


@dataclass(frozen=True)
class Standing:
    """One student's, in one assignment."""

    status: Status
    max_score: float
    # None where nothing was handed in.
    record: Record | None = None
    # Where nothing was, why they may have handed work in all the same.
    doubt: str = ""

    @property
    def score(self) -> float | None:
        return final_score(self.record) if self.record and self.status is Status.GRADED else None

    @property
    def days_late(self) -> int:
        return self.record.days_late if self.record and self.status.is_owed else 0

    @property
    def past_cutoff(self) -> bool:
        return bool(self.record and self.status.is_owed and self.record.past_cutoff)

    @property
    def time_in_doubt(self) -> str:
        """Why its lateness is not sure, as where Canvas calls it late and gives no time."""
        notices = self.record.notices if self.record and self.status.is_owed else []
        return next((one.for_instructor for one in notices if one.kind == "time-in-doubt"), "")

    @property
    def cause(self) -> str:
        return why_ungraded(self.record) if self.record and self.status.is_pending else self.doubt


@dataclass(frozen=True)
class Line:
    """One student's term."""

    student: Student
    standings: dict[str, Standing]

    @property
    def so_far(self) -> float | None:
        """The sum of the final scores, if there is any."""
        scores = [one.score for one in self.standings.values() if one.score is not None]
        return round(sum(scores), 6) if scores else None

    @property
    def is_final(self) -> bool:
        return not any(one.status.is_pending for one in self.standings.values())

    @property
    def total(self) -> float | None:
        return self.so_far if self.is_final else None

    @property
    def max_total(self) -> float:
        return round(sum(one.max_score for one in self.standings.values() if one.status.is_owed), 6)

    @property
    def without(self) -> Counter[Status]:
        """What the sum lacks."""
        statuses = (one.status for one in self.standings.values())
        return Counter(status for status in statuses if status is not Status.GRADED)

    @property
    def late(self) -> int:
        return sum(one.days_late > 0 for one in self.standings.values())


@dataclass(frozen=True)
class Term:
    lines: list[Line]
    # By assignment, in the course's order. A group's one record is in several lines.
    records: dict[str, list[Record]]
    # By assignment, that of today's edition.
    maxima: dict[str, float]
    # By assignment, who handed in nothing.
    absences: dict[str, list[Concern]]
    # A sentence for each kind of assignment that the totals lack.
    omissions: list[str]


def read_term(course: Course, assignment_ids: list[str]) -> Term:
    members, now = class_members(course), datetime.now(UTC)
    columns = {name: _Column(course, name, members, now) for name in assignment_ids}
    lines = [
        Line(member.student, {name: column.standing(member) for name, column in columns.items()})
        for member in members
    ]
    return Term(
        [line for line in lines if line.without[Status.NOT_LISTED] < len(columns)],
        {name: list(column.records.values()) for name, column in columns.items()},
        {name: column.max_score for name, column in columns.items()},
        {name: column.absences() for name, column in columns.items()},
        _omissions(course, assignment_ids),
    )


class _Column:
    def __init__(
        self, course: Course, assignment_id: str, members: list[Member], now: datetime
    ) -> None:
        self._course, self._id, self._members, self._now = course, assignment_id, members, now
        self._reader = open_reader(course, assignment_id)
        self._ledger = read_ledger(course, assignment_id)
        self.max_score = self._reader.max_score
        students = layout.students_with_work(course, assignment_id)
        self.records = {student: self._reader.record(student) for student in students}

    def standing(self, member: Member) -> Standing:
        policy, most = self._reader.policy, self.max_score
        if not (place := member.places.get(self._id)):
            return Standing(Status.NOT_LISTED, most)
        record = self.records.get(place.folder)
        if {place.member, place.folder} & policy.excused:
            return Standing(Status.EXCUSED, most, record)
        if record:
            return Standing(self._status(record), record.max_score, record)
        is_awaited = any(due > self._now for due in self._due_dates(member))
        return Standing(Status.NOT_DUE if is_awaited else Status.MISSING, most, doubt=self._doubt)

    def absences(self) -> list[Concern]:
        texts = {Status.MISSING: "Handed in nothing.", Status.NOT_DUE: "No work yet, and not due."}
        statuses = [(member.student.id, self.standing(member).status) for member in self._members]
        return [
            Concern(f"{text} {self._doubt}".strip(), who)
            for status, text in texts.items()
            if (who := [student for student, own in statuses if own is status])
        ]

    @cached_property
    def _doubt(self) -> str:
        strays = sum(map(len, self._ledger.unplaced.values()))
        has_roster = any(member.rows for member in self._members)
        for member in self._members:
            place = member.places.get(self._id)
            if place and not member.rows and place.folder in self.records:
                strays += has_roster or place.folder.startswith(PASSING_IDS)
        return f"Work that matches nobody may be theirs: {strays} in all." if strays else ""

    def _status(self, record: Record) -> Status:
        if final_score(record) is not None:
            return Status.GRADED
        if record.result is None:
            folder = layout.autograded(self._course, record.student, self._id)
            return Status.STALE if (folder / layout.RESULTS_FILE).exists() else Status.UNGRADED
        if record.score is not None:
            return Status.TO_MARK
        return Status.UNREADABLE if record.result.status == "ungraded" else Status.ON_HOLD

    def _due_dates(self, member: Member) -> list[datetime]:
        own = self._reader.policy.due_for(member.places[self._id].folder)
        row = member.rows.get(self._id)
        label = f"(participant {row.lms_id.removeprefix('moodle-') if row else ''})"
        granted = [date for who, date in self._ledger.awaited.items() if who.endswith(label)]
        return [own, *granted] if own else granted


def _omissions(course: Course, shown: list[str]) -> list[str]:
    others = [name for name in course.assignment_ids if name not in shown]
    handed_in = [name for name in others if layout.students_with_work(course, name)]
    kinds = {
        "for which there is no work": [name for name in others if name not in handed_in],
        "which only nbgrader grades": [n for n in handed_in if not layout.uses_engine(course, n)],
    }
    return [
        f"The totals leave out {', '.join(names)}, {why}." for why, names in kinds.items() if names
    ]
