"""Due dates and extensions in the gradebook: those that a person entered, and those we posted."""

import sqlite3
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from qkv_grader.gradebook.database import (
    as_column,
    from_column,
    has_table,
    insert,
    own_rows,
    update,
)


@dataclass(frozen=True)
class DateColumn:
    value: str | None = None
    # Version 0.1.0 kept no note of what it wrote. It always wrote what course.yaml said.
    is_tracked: bool = False
    posted: str | None = None
    # Of the submission that an extension belongs to.
    handed_in: datetime | None = None
    penalty: float = 0.0

    def entered(self, ours: datetime | timedelta | None) -> datetime | None:
        """The value, if it is a person's. `ours` is what would be posted without it."""
        posted = self.posted if self.is_tracked else as_column(ours)
        return from_column(self.value) if self.value and self.value != posted else None


def read_dates(
    db: sqlite3.Connection, assignment_id: str
) -> tuple[DateColumn, dict[str, DateColumn]]:
    """The due date, and the extensions by student."""
    if not has_table(db, "assignment"):
        return DateColumn(), {}
    posted = own_rows(db, "qkv_date_v1")

    def column(key: str, value: str | None) -> DateColumn:
        return DateColumn(value, key in posted, posted[key]["posted"] if key in posted else None)

    row = db.execute(
        "SELECT id, duedate FROM assignment WHERE name = ?", [assignment_id]
    ).fetchone()
    if not row:
        return DateColumn(), {}
    submissions = db.execute(
        "SELECT student_id, s.id, extension, timestamp, total(late_submission_penalty)"
        " FROM submitted_assignment s LEFT JOIN submitted_notebook n ON n.assignment_id = s.id"
        " WHERE s.assignment_id = ? GROUP BY s.id",
        [row["id"]],
    )
    extensions = {
        student: replace(column(key, value), handed_in=time and from_column(time), penalty=penalty)
        for student, key, value, time, penalty in submissions
    }
    return column(*row), extensions


def post_date(
    db: sqlite3.Connection,
    table: str,
    row: sqlite3.Row,
    value: datetime | timedelta | None,
    is_entered: bool,
) -> None:
    """What a person entered stays as it is."""
    posted = None if is_entered else as_column(value)
    if not is_entered:
        update(db, table, row, **{"duedate" if table == "assignment" else "extension": posted})
    query = "SELECT 1 FROM qkv_date_v1 WHERE row_id = ? AND posted IS ?"
    if not db.execute(query, [row["id"], posted]).fetchone():
        insert(db, "qkv_date_v1", row_id=row["id"], posted=posted)
