"""What gradebook.db holds for one assignment, read in one go."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass, field

from qkv_grader.gradebook.database import Student, has_table, own_rows, students_in

_OF_SUBMISSIONS = (
    "JOIN submitted_notebook sn ON sn.id = x.notebook_id"
    " JOIN submitted_assignment s ON s.id = sn.assignment_id"
    " JOIN base_cell c ON c.id = x.cell_id JOIN notebook n ON n.id = c.notebook_id"
    " WHERE s.assignment_id = ?"
)
_POINTS = "LEFT JOIN grade_cells g ON g.id = {0} LEFT JOIN task_cells t ON t.id = {0}"


@dataclass(frozen=True)
class GradeRow:
    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float = 0.0
    # As in nbgrader, it stays set until a person saves the score again.
    needs_manual_grade: bool = False
    # The cell's points when the manual score was given.
    out_of: float = 0.0
    # As nbgrader has them now: 0 for a dropped cell.
    points: float = 0.0


@dataclass(frozen=True)
class Ruling:
    """What course.yaml does to a submission that nbgrader's figures do not show."""

    excused: bool = False
    past_cutoff: bool = False
    # The cells that have full marks, whatever a person gave.
    given: list[str] = field(default_factory=list)
    # For each item whose marks rose, the key of course.yaml that raised them.
    raised: dict[str, str] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)


@dataclass
class Entries:
    """One submission's. Cells go by `label`."""

    grades: dict[str, GradeRow] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0.0
    # The digest of the work that was posted last, and whether other work came before it.
    work: str | None = None
    resubmitted: bool = False
    ruling: Ruling = field(default_factory=Ruling)


@dataclass
class Book:
    students: dict[str, Student] = field(default_factory=dict)
    entries: dict[str, Entries] = field(default_factory=lambda: defaultdict(Entries))
    # For each further notebook of the instructor's, the points of its cells by `label`.
    further: dict[str, dict[str, float]] = field(default_factory=dict)
    # And the text of its read-only code cells.
    further_code: dict[str, dict[str, str]] = field(default_factory=dict)
    # The source notebook's digest, and the text of its cells, when they were last posted.
    source_digest: str | None = None
    source_cells: dict[str, str] = field(default_factory=dict)


def label(assignment_id: str, notebook: str, cell: str) -> str:
    return cell if notebook == assignment_id else f"{notebook}/{cell}"


def read_book(db: sqlite3.Connection, assignment_id: str) -> Book:
    book = Book(students_in(db))
    query = "SELECT id FROM assignment WHERE name = ?"
    if has_table(db, "assignment") and (row := db.execute(query, [assignment_id]).fetchone()):
        _read_cells(db, book, assignment_id, row["id"])
        _read_submissions(db, book, row["id"])
        _read_marks(db, book, assignment_id, row["id"])
    return book


def _read_cells(db: sqlite3.Connection, book: Book, assignment_id: str, key: str) -> None:
    notebooks = db.execute("SELECT id, name FROM notebook WHERE assignment_id = ?", [key])
    for notebook, name in notebooks.fetchall():
        if name == assignment_id:
            source = own_rows(db, "qkv_source_v1").get(notebook)
            book.source_digest = source["digest"] if source else None
            query = "SELECT name, source FROM source_cell WHERE notebook_id = ?"
            book.source_cells = dict(db.execute(query, [notebook]))
            continue
        cells = db.execute(
            "SELECT c.name, coalesce(g.max_score, t.max_score) AS points FROM base_cell c"
            f" {_POINTS.format('c.id')} WHERE notebook_id = ? AND points NOTNULL ORDER BY c.rowid",
            [notebook],
        )
        book.further[name] = {label(assignment_id, name, cell): points for cell, points in cells}
        code = db.execute(
            "SELECT name, source FROM source_cell"
            " WHERE notebook_id = ? AND cell_type = 'code' AND locked",
            [notebook],
        )
        book.further_code[name] = {label(assignment_id, name, cell): text for cell, text in code}


def _read_submissions(db: sqlite3.Connection, book: Book, key: str) -> None:
    work, rulings = own_rows(db, "qkv_work_v1"), own_rows(db, "qkv_ruling_v1")
    submissions = db.execute(
        "SELECT s.id, student_id, total(late_submission_penalty) FROM submitted_assignment s"
        " LEFT JOIN submitted_notebook n ON n.assignment_id = s.id"
        " WHERE s.assignment_id = ? GROUP BY s.id",
        [key],
    )
    for submission, student, penalty in submissions:
        entries = book.entries[student]
        entries.penalty = round(penalty, 6)
        if known := work.get(submission):
            entries.work, entries.resubmitted = known["digest"], bool(known["resubmitted"])
        if known := rulings.get(submission):
            entries.ruling = Ruling(**json.loads(known["ruling"]))


def _read_marks(db: sqlite3.Connection, book: Book, assignment_id: str, key: str) -> None:
    seen = own_rows(db, "qkv_points_v1")
    place = "SELECT student_id, n.name AS notebook, c.name AS cell, x.*"
    grades = db.execute(
        f"{place}, coalesce(g.max_score, t.max_score) AS points FROM grade x"
        f" {_POINTS.format('x.cell_id')} {_OF_SUBMISSIONS}",
        [key],
    )
    for row in grades:
        name = label(assignment_id, row["notebook"], row["cell"])
        book.entries[row["student_id"]].grades[name] = GradeRow(
            row["auto_score"],
            row["manual_score"],
            row["extra_credit"] or 0.0,
            bool(row["needs_manual_grade"]),
            _out_of(row, seen.get(row["id"])),
            row["points"],
        )
    for row in db.execute(f"{place} FROM comment x {_OF_SUBMISSIONS}", [key]):
        if row["manual_comment"]:
            name = label(assignment_id, row["notebook"], row["cell"])
            book.entries[row["student_id"]].comments[name] = row["manual_comment"]


def _out_of(grade: sqlite3.Row, seen: sqlite3.Row | None) -> float:
    if not seen:
        return grade["points"]
    is_unsettled = grade["needs_manual_grade"] and seen["given"] == grade["manual_score"]
    return seen["given_out_of"] if is_unsettled and seen["given"] is not None else seen["points"]
