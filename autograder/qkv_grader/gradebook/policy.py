"""What course.yaml does to a score: due dates, late penalties and dropped items."""

import math
from datetime import UTC, datetime, timedelta

from qkv.results import Item
from qkv_grader.course.config import CONFIG_FILE, did_you_mean
from qkv_grader.course.folder import Course
from qkv_grader.course.source import QUIZ_ID, Assignment
from qkv_grader.dates import in_zone
from qkv_grader.errors import UserError
from qkv_grader.results import total

DAY = timedelta(days=1)


class Policy:
    """One assignment's. Dates come out in UTC."""

    def __init__(self, course: Course, assignment_id: str) -> None:
        assignment = course.assignment(assignment_id)
        entry = course.config.assignment(assignment.id)
        own = {key: getattr(entry.late, key) for key in entry.late.model_fields_set}
        self.late = course.config.late.model_copy(update=own)
        self.extensions = entry.extensions
        self._zone = course.config.zone
        self._due = in_zone(entry.due, self._zone) if entry.due else None
        self.due = self._due.astimezone(UTC) if self._due else None

        items = graded_items(assignment)
        self.dropped = list(dict.fromkeys(entry.drop))
        for name in self.dropped:
            if name not in items:
                raise UserError(
                    f"{course.root / CONFIG_FILE}: `assignments.drop`: {assignment.id} has no "
                    f"`{name}`. {did_you_mean(name, items)}It has: {', '.join(items)}."
                )

    def due_for(self, student: str) -> datetime | None:
        extension = self.extensions.get(student)
        if self._due is None or self.due is None or extension is None:
            return self.due
        if isinstance(extension, datetime):
            return in_zone(extension, self._zone).astimezone(UTC)
        # Whole days keep the time of day when the clocks change. The rest is elapsed time.
        days = timedelta(days=extension.days)
        return ((self._due + days).astimezone(UTC) if days else self.due) + (extension - days)

    def days_late(self, student: str, timestamp: datetime | None) -> int:
        """How many periods of 24 hours have begun since the grace period ended."""
        due = self.due_for(student)
        if due is None or timestamp is None:
            return 0
        return max(0, math.ceil((timestamp.replace(microsecond=0) - due - self.late.grace) / DAY))

    def penalty(self, student: str, timestamp: datetime | None, max_score: float) -> float:
        """The points to take off, from a score that has as many."""
        percent = self.days_late(student, timestamp) * self.late.penalty_per_day
        return round(max_score * min(percent, self.late.max_penalty) / 100, 6)

    def tally(
        self, student: str, items: list[Item], timestamp: datetime | None
    ) -> tuple[float, float, float]:
        """(final score, max_score, penalty) of a result alone, where there is no gradebook."""
        kept = [item for item in items if item.id not in self.dropped]
        max_score = round(sum(item.max_score for item in kept), 6)
        penalty = min(total(kept), self.penalty(student, timestamp, max_score))
        return round(total(kept) - penalty, 6), max_score, penalty


def graded_items(assignment: Assignment) -> dict[str, tuple[str, float]]:
    """For each item of a result, the grade_id of the cell that holds its marks, and its points."""
    return {
        **{e.name: (f"test_{e.name}", e.points) for e in assignment.exercises},
        **{question.id: (QUIZ_ID, question.points) for question in assignment.questions},
        **{name: (name, points) for name, points in assignment.own_tests.items()},
    }
