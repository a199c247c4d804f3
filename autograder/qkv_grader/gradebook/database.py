"""nbgrader's gradebook.db, through sqlite3.

nbgrader's own API takes seconds to import and commits after each cell. A class is written
here in one transaction, which a kill or a full disk leaves undone as a whole.
"""

import contextlib
import re
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.gradebook.layout import GRADEBOOK_FILE, require_usual_layout

WAIT_SECONDS = 120

# Ours, beside nbgrader's.
_OWN_TABLES = (
    # Which source a notebook's cells came from.
    "qkv_source_v1 (notebook_id TEXT PRIMARY KEY, digest TEXT)",
    # Which work was scored.
    "qkv_work_v1 (submission_id TEXT PRIMARY KEY, digest TEXT, resubmitted INTEGER)",
    # The due date or extension that we wrote to a row. Any other there is a person's.
    "qkv_date_v1 (row_id TEXT PRIMARY KEY, posted TEXT)",
    # A grade's points as the marker sees them, and a manual score that was given out of others.
    "qkv_points_v1 (grade_id TEXT PRIMARY KEY, points REAL, given REAL, given_out_of REAL)",
    # An `entries.Ruling` as JSON, for each submission that has one.
    "qkv_ruling_v1 (submission_id TEXT PRIMARY KEY, ruling TEXT)",
)


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def name(self) -> str:
        # In kana, kanji and hangul, the family name comes first.
        if re.match("[\u3040-\u9fff\uac00-\ud7a3]", self.last_name):
            return f"{self.last_name} {self.first_name}".strip()
        return f"{self.first_name} {self.last_name}".strip()


@contextlib.contextmanager
def transaction(course: Course) -> Iterator[sqlite3.Connection]:
    with _connection(course, course.root / GRADEBOOK_FILE) as db:
        db.execute("BEGIN IMMEDIATE")
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            _create_tables(db)
        for table in _OWN_TABLES:
            db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        yield db
        db.execute("COMMIT")


@contextlib.contextmanager
def reading(course: Course) -> Iterator[sqlite3.Connection]:
    """One consistent view that cannot be written to. With no gradebook, it has no tables."""
    path = course.root / GRADEBOOK_FILE
    with _connection(course, path if path.exists() else ":memory:") as db:
        db.execute("PRAGMA query_only = ON")
        db.execute("BEGIN")
        yield db


def has_table(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone())


def own_rows(db: sqlite3.Connection, table: str) -> dict[str, sqlite3.Row]:
    """By their keys. A gradebook gets our tables only when it is next written to."""
    rows = db.execute(f"SELECT * FROM {table}") if has_table(db, table) else []
    return {row[0]: row for row in rows}


@contextlib.contextmanager
def _connection(course: Course, path: Path | str) -> Iterator[sqlite3.Connection]:
    require_usual_layout(course)
    try:
        with contextlib.closing(sqlite3.connect(path, WAIT_SECONDS, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            yield db
    except sqlite3.DatabaseError as error:
        fixes = {
            "SQLITE_FULL": "Free some disk space, then run this again.",
            "SQLITE_IOERR": "Check that the disk has free space, then run this again.",
            "SQLITE_BUSY": "Close the program that has it open, then run this again.",
            "SQLITE_READONLY": "Make it writable, then run this again.",
            "SQLITE_ERROR": "If an older nbgrader made it, run `nbgrader db upgrade`.",
        }
        kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        fix = fixes.get(kind, "Restore a copy, or move it away: `qkv grade` makes a new one.")
        raise UserError(f"{path} was left unchanged: {error}. {fix}") from error


def save_students(course: Course, students: Iterable[Student]) -> None:
    """Adds or updates each. A blank field keeps what the gradebook has."""
    with transaction(course) as db:
        db.executemany(
            "INSERT INTO student (id, first_name, last_name, email, lms_user_id)"
            " VALUES (?, nullif(?, ''), nullif(?, ''), nullif(?, ''), nullif(?, ''))"
            " ON CONFLICT (id) DO UPDATE SET"
            " first_name = coalesce(excluded.first_name, first_name),"
            " last_name = coalesce(excluded.last_name, last_name),"
            " email = coalesce(excluded.email, email),"
            " lms_user_id = coalesce(excluded.lms_user_id, lms_user_id)",
            map(astuple, students),
        )


def read_students(course: Course) -> dict[str, Student]:
    with reading(course) as db:
        return students_in(db)


def students_in(db: sqlite3.Connection) -> dict[str, Student]:
    if not has_table(db, "student"):
        return {}
    rows = db.execute("SELECT id, first_name, last_name, email, lms_user_id FROM student")
    return {row["id"]: Student(*(value or "" for value in row)) for row in rows}


def ensure_row(db: sqlite3.Connection, table: str, **keys: object) -> sqlite3.Row:
    """The row with these values, which is added if there is none."""
    query = f"SELECT * FROM {table} WHERE {' AND '.join(f'{key} = :{key}' for key in keys)}"
    if row := db.execute(query, keys).fetchone():
        return row
    flags = {"grade": {"needs_manual_grade": True}, "submitted_notebook": {"flagged": False}}
    insert(db, table, **{"id": uuid.uuid4().hex, **flags.get(table, {}), **keys})
    return db.execute(query, keys).fetchone()


def insert(db: sqlite3.Connection, table: str, **values: object) -> None:
    names, places = ", ".join(values), ", ".join("?" * len(values))
    db.execute(f"INSERT OR REPLACE INTO {table} ({names}) VALUES ({places})", [*values.values()])


def update(db: sqlite3.Connection, table: str, row: sqlite3.Row, **values: object) -> None:
    """Writes only what differs, so that posting settled grades needs no disk space."""
    if changed := {key: value for key, value in values.items() if row[key] != value}:
        columns = ", ".join(f"{key} = ?" for key in changed)
        db.execute(f"UPDATE {table} SET {columns} WHERE id = ?", [*changed.values(), row["id"]])


def as_column(value: datetime | timedelta | None) -> str | None:
    """As SQLAlchemy stores it: a moment in UTC, and a length of time as a moment after 1970."""
    if value is None:
        return None
    moment = datetime.fromtimestamp(0, UTC) + value if isinstance(value, timedelta) else value
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"


def from_column(value: str) -> datetime:
    return datetime.fromisoformat(value).replace(tzinfo=UTC)


def _create_tables(db: sqlite3.Connection) -> None:
    # Gradebook() would need `alembic` on PATH, and leaves half a file when it is killed.
    from alembic.script import ScriptDirectory
    from nbgrader.api import Base
    from nbgrader.dbutil import ALEMBIC_DIR
    from sqlalchemy.dialects.sqlite import dialect
    from sqlalchemy.schema import CreateTable

    for table in Base.metadata.sorted_tables:
        db.execute(str(CreateTable(table).compile(dialect=dialect())))
    db.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
    insert(db, "alembic_version", version_num=ScriptDirectory(ALEMBIC_DIR).get_current_head())
