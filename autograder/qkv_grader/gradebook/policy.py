"""What a course's rules do to a score: due dates, late penalties and dropped items."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

from qkv.results import Item
from qkv_grader.course.config import CONFIG_FILE, did_you_mean, mistake_in_entry
from qkv_grader.course.folder import Course
from qkv_grader.course.source import QUIZ_ID, Assignment, grade_id
from qkv_grader.dates import in_zone, on_the_clock
from qkv_grader.errors import UserError
from qkv_grader.gradebook.amendments import Amendments
from qkv_grader.gradebook.database import reading
from qkv_grader.gradebook.entered_dates import DateColumn, read_dates
from qkv_grader.gradebook.ledger import read_ledger
from qkv_grader.gradebook.naming import EXCUSAL, EXTENSION, Naming, People
from qkv_grader.gradebook.notices import Notice
from qkv_grader.gradebook.roster import ClassList
from qkv_grader.results import total

DAY = timedelta(days=1)
MINUTE = timedelta(minutes=1)
EPOCH = datetime.fromtimestamp(0, UTC)

Extensions = Mapping[str, datetime | timedelta]


class Policy:
    """One assignment's. Dates come out in UTC.

    One in course.yaml goes before one in the gradebook, and that before the LMS's.
    """

    def __init__(
        self,
        course: Course,
        assignment_id: str,
        db: sqlite3.Connection | None = None,
        people: People | None = None,
    ) -> None:
        assignment = course.assignment(assignment_id)
        entry = course.config.assignment(assignment.id)
        own = {key: getattr(entry.late, key) for key in entry.late.model_fields_set}
        self.late = course.config.late.model_copy(update=own)
        self._zone = course.config.zone

        names = [*graded_items(assignment), *assignment.manual_cells]
        self.dropped = list(dict.fromkeys(entry.drop))
        for name in self.dropped:
            if name not in names:
                raise UserError(
                    f"{course.root / CONFIG_FILE}: `assignments.drop`: {assignment.id} has no "
                    f"`{name}`. {did_you_mean(name, names)}It has: {', '.join(names)}."
                )
        self.amendments = Amendments(course, assignment, names)

        with nullcontext(db) if db else reading(course) as gradebook:
            due_column, extension_columns = read_dates(gradebook, assignment.id)
            self.naming = Naming(people or ClassList(course, assignment.id, gradebook))
        found = self.naming.find([*course.config.excused, *entry.excused], EXCUSAL)
        # To excuse one member leaves a group's work its grade.
        self.excused = {match.member or match.folder for match in found.values()}
        self._cutoff = entry.cutoff if "cutoff" in entry.model_fields_set else course.config.cutoff
        listed = in_zone(entry.due, self._zone).astimezone(UTC) if entry.due else None
        self.entered_due = due_column.entered(listed)
        self.due = listed or (self.entered_due and self._whole_day(self.entered_due))
        index = course.assignment_ids.index(assignment.id)
        if entry.extensions and not self.due:
            advice = "there is no due date to extend. Add `due`."
            raise mistake_in_entry(course.root, index, ("extensions",), advice)
        if isinstance(entry.cutoff, timedelta) and not self.due:
            advice = "there is no due date to count from. Add `due`, or give a date."
            raise mistake_in_entry(course.root, index, ("cutoff",), advice)
        # By student. None stands for the whole class.
        self.conflicts: dict[str | None, Notice] = {}
        if listed and self.entered_due and abs(listed - self.entered_due) >= MINUTE:
            self._conflict(None, listed, CONFIG_FILE, self.entered_due, "the gradebook")

        self.extensions: dict[str, datetime | timedelta] = {}
        if self.due:
            self._add_listed(self.due, course.config.extensions, entry.extensions)
        self.listed_extensions = set(self.extensions)
        # The students whose extension in the gradebook is a person's.
        self.entered_extensions: set[str] = set()
        self._add_entered(extension_columns, sum(cell_points(assignment, self.dropped).values()))
        for student, known in read_ledger(course, assignment.id).students.items():
            self.add_granted(student, known.extension)

    def due_for(self, student: str) -> datetime | None:
        extension = self.extensions.get(student)
        return self.due if self.due is None or extension is None else self._end(self.due, extension)

    def cutoff_for(self, student: str) -> datetime | None:
        """Never before the student's own due date and its grace period have passed."""
        if self._cutoff is None:
            return None
        if due := self.due_for(student):
            return max(self._end(due, self._cutoff), due + self.late.grace)
        return self._end(EPOCH, self._cutoff) if isinstance(self._cutoff, datetime) else None

    def time_counts(self, student: str) -> bool:
        """Whether the time of submission can change the score."""
        return bool((self.due and self.late.penalty_per_day) or self.cutoff_for(student))

    def is_past_cutoff(self, student: str, timestamp: datetime | None) -> bool:
        cutoff = self.cutoff_for(student)
        return bool(cutoff and timestamp and timestamp.replace(microsecond=0) > cutoff)

    def extra_time(self, student: str) -> timedelta | None:
        due = self.due_for(student)
        return (due - self.due or None) if due and self.due else None

    def on_the_clock(self, moment: datetime) -> str:
        return on_the_clock(moment, self._zone)

    def days_late(self, student: str, timestamp: datetime | None) -> int:
        """How many periods of 24 hours have begun since the grace period ended."""
        due = self.due_for(student)
        return self._days_after(due, timestamp) if due and timestamp else 0

    def penalty(self, student: str, timestamp: datetime | None, max_score: float) -> float:
        """The points to take off, from a score that has as many. Past the cut-off, any score."""
        if self.is_past_cutoff(student, timestamp):
            return math.inf
        return self._penalty(self.days_late(student, timestamp), max_score)

    def tally(
        self, student: str, items: list[Item], timestamp: datetime | None
    ) -> tuple[float, float, float]:
        """(final score, max_score, penalty) of a result alone, where there is no gradebook."""
        kept = [item for item in items if item.id not in self.dropped]
        max_score = round(sum(item.max_score for item in kept), 6)
        penalty = min(total(kept), self.penalty(student, timestamp, max_score))
        return round(total(kept) - penalty, 6), max_score, penalty

    def _end(self, start: datetime, given: datetime | timedelta) -> datetime:
        if isinstance(given, datetime):
            return in_zone(given, self._zone).astimezone(UTC)
        # Whole days keep the time of day when the clocks change. The rest is elapsed time.
        days = timedelta(days=given.days)
        moved = (start.astimezone(self._zone) + days).astimezone(UTC) if days else start
        return moved + (given - days)

    def _add_listed(self, due: datetime, standing: Extensions, own: Extensions) -> None:
        """The assignment's own replace those of the whole course."""
        usual, special = (self._by_student(due, one) for one in (standing, own))
        # An id that matches nobody yet is that of the folder to come.
        awaited = {
            name: one
            for name, one in {**standing, **own}.items()
            if (name, EXTENSION) in self.naming.unknown
        }
        self.extensions = awaited | usual | special
        for student, extension in special.items():
            until = self._end(due, extension)
            if student in usual and due < until < (longer := self._end(due, usual[student])):
                place = "this assignment's `extensions`"
                self._conflict(student, until, place, longer, "those of the whole course")
            if student not in self.naming.people.with_work:
                self.naming.doubts.append((student, "Has an extension, and no work yet."))

    def _by_student(self, due: datetime, listed: Extensions) -> dict[str, datetime | timedelta]:
        """A group, or one who is listed under two ids, has the longest."""
        found = self.naming.find(listed, EXTENSION)
        in_order = sorted(found, key=lambda typed: self._end(due, listed[typed]))
        longest = {found[typed].folder: typed for typed in in_order}
        for typed, match in found.items():
            if listed[typed] != listed[other := longest[match.folder]]:
                text = (
                    f"course.yaml gives the same work a longer extension as {other}, which counts."
                )
                self.naming.doubts.append((typed, text))
        return {student: listed[typed] for student, typed in longest.items()}

    def _add_entered(self, columns: dict[str, DateColumn], max_score: float) -> None:
        for student, column in columns.items():
            if not (entered := column.entered(self.extra_time(student))):
                continue
            if self._was_copied(student, column, entered - EPOCH, max_score):
                continue
            self.entered_extensions.add(student)
            if self.due and (counted := self.due_for(student)):
                until = self.due + (entered - EPOCH)
                if student not in self.extensions:
                    self.extensions[student] = until
                elif abs(until - counted) >= MINUTE:
                    self._conflict(student, counted, CONFIG_FILE, until, "the gradebook")

    def _was_copied(self, student: str, column: DateColumn, extra: timedelta, most: float) -> bool:
        """With an extension of course.yaml, version 0.1.0 posted the penalty that followed."""
        listed = self.due_for(student)
        if column.is_tracked or not (column.handed_in and self.due and listed):
            return False
        with_it, without = (
            abs(self._penalty(self._days_after(due, column.handed_in), most) - column.penalty)
            for due in (self.due + extra, listed)
        )
        return with_it < without

    def _days_after(self, due: datetime, timestamp: datetime) -> int:
        return max(0, math.ceil((timestamp.replace(microsecond=0) - due - self.late.grace) / DAY))

    def _penalty(self, days: int, max_score: float) -> float:
        percent = min(days * self.late.penalty_per_day, self.late.max_penalty)
        return round(max_score * percent / 100, 6)

    def add_granted(self, student: str, until: datetime | None) -> None:
        """An extension of the LMS's."""
        if not until or not (counted := self.due_for(student)) or until - counted < MINUTE:
            return
        if student not in self.extensions:
            self.extensions[student] = self._whole_day(until)
        elif student not in self.conflicts:
            place = "the gradebook" if student in self.entered_extensions else CONFIG_FILE
            self._conflict(student, counted, place, until, "the LMS")

    def _whole_day(self, moment: datetime) -> datetime:
        """As in course.yaml, "by 23:59" includes that minute."""
        local = moment.astimezone(self._zone)
        return moment.replace(second=59) if (local.hour, local.minute) == (23, 59) else moment

    def _conflict(
        self, student: str | None, counted: datetime, place: str, other: datetime, elsewhere: str
    ) -> None:
        what = "The extension ends" if student else "The due date is"
        self.conflicts[student] = Notice(
            "dates-differ",
            f"{what} {self.on_the_clock(counted)} in {place}, which counts, but "
            f"{self.on_the_clock(other)} in {elsewhere}. Make them agree, or remove one.",
        )


def graded_items(assignment: Assignment) -> dict[str, tuple[str, float]]:
    """For each item of a result, the grade_id of the cell that holds its marks, and its points."""
    return {
        **{e.name: (f"test_{e.name}", e.points) for e in assignment.exercises},
        **{question.id: (QUIZ_ID, question.points) for question in assignment.questions},
        **{name: (name, points) for name, points in assignment.own_tests.items()},
    }


def cell_points(assignment: Assignment, dropped: Collection[str] = ()) -> dict[str, float]:
    """What each graded cell is worth, by grade_id."""
    points: dict[str, float] = defaultdict(float)
    manual = {name: (name, worth) for name, worth in assignment.manual_cells.items()}
    for name, (cell, worth) in (graded_items(assignment) | manual).items():
        points[cell] += 0 if name in dropped else worth
    in_order = map(grade_id, assignment.notebook["cells"])
    return {cell: round(points[cell], 6) for cell in in_order if cell in points}
