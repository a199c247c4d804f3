"""Keeping the gradebook's assignments, cells and points in step with source/ and course.yaml."""

import hashlib
import json
import sqlite3
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from qkv_grader.course import Assignment, Course
from qkv_grader.course.source import grade_id, nbgrader_of
from qkv_grader.errors import UserError
from qkv_grader.gradebook.database import ensure_row, insert, update
from qkv_grader.gradebook.entered_dates import post_date
from qkv_grader.gradebook.policy import Policy, cell_points
from qkv_grader.terminal import tell

REMOVED_FILE = "removed-grades.jsonl"

_TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}


@dataclass(frozen=True)
class GradebookCell:
    """A gradebook cell. A manually graded answer is two: one for its score, one for its comment."""

    id: str
    name: str
    notebook_id: str
    type: str
    points: float | None


@dataclass(frozen=True)
class Structure:
    """An assignment as the gradebook holds it."""

    id: str
    # Row ids by name. The one that the engine grades is named as the assignment is.
    notebooks: dict[str, str]
    cells: list[GradebookCell]

    @property
    def max_score(self) -> float:
        return round(sum(cell.points or 0 for cell in self.cells), 6)


def sync_structure(
    db: sqlite3.Connection, course: Course, assignment_id: str, prepared: Any = None
) -> Structure:
    """`prepared` is the notebook as `generate_assignment` would save it, if that is at hand."""
    assignment, policy = course.assignment(assignment_id), Policy(course, assignment_id, db)
    ensure_row(db, "course", id=course.config.course_id)
    row = db.execute("SELECT * FROM assignment WHERE name = ?", [assignment.id]).fetchone()
    row = row or ensure_row(db, "assignment", name=assignment.id, course_id=course.config.course_id)
    post_date(db, "assignment", row, policy.due, is_entered=bool(policy.entered_due))

    notebook = ensure_row(db, "notebook", name=assignment.id, assignment_id=row["id"])
    digest = source_digest(assignment)
    _note_points(db, notebook["id"])
    saved = db.execute("SELECT digest FROM qkv_source_v1 WHERE notebook_id = ?", [notebook["id"]])
    if prepared or digest not in [found["digest"] for found in saved]:
        prepared = prepared or prepare(assignment)
        kernelspec = json.dumps(prepared.metadata.get("kernelspec", {}))
        update(db, "notebook", notebook, kernelspec=kernelspec)
        _save_cells(db, course, notebook["id"], prepared.cells)
        insert(db, "qkv_source_v1", notebook_id=notebook["id"], digest=digest)
    _drop_points(db, notebook["id"], assignment, policy)

    cells = db.execute(
        "SELECT c.id, c.name, c.notebook_id, c.type, coalesce(g.max_score, t.max_score)"
        " FROM base_cell c JOIN notebook n ON n.id = c.notebook_id"
        " LEFT JOIN grade_cells g ON g.id = c.id LEFT JOIN task_cells t ON t.id = c.id"
        " WHERE n.assignment_id = ? ORDER BY c.rowid",
        [row["id"]],
    )
    notebooks = db.execute("SELECT name, id FROM notebook WHERE assignment_id = ?", [row["id"]])
    return Structure(row["id"], dict(notebooks), [GradebookCell(*cell) for cell in cells])


def source_digest(assignment: Assignment) -> str:
    return hashlib.sha256(json.dumps(assignment.notebook).encode()).hexdigest()


def _note_points(db: sqlite3.Connection, notebook_id: str) -> None:
    """Before they change, for each grade that has no such note yet."""
    db.execute(
        "INSERT OR IGNORE INTO qkv_points_v1 (grade_id, points)"
        " SELECT x.id, coalesce(g.max_score, t.max_score) FROM grade x"
        " JOIN base_cell c ON c.id = x.cell_id LEFT JOIN grade_cells g ON g.id = c.id"
        " LEFT JOIN task_cells t ON t.id = c.id WHERE c.notebook_id = ?",
        [notebook_id],
    )


def prepare(assignment: Assignment) -> Any:
    """The source without solutions, and with nbgrader's checksums."""
    import nbformat
    from nbgrader.nbgraderformat import MetadataValidator
    from nbgrader.preprocessors import ComputeChecksums

    from qkv_grader.publish.release import ClearAnswers

    try:
        notebook = nbformat.v4.to_notebook(assignment.notebook)
        notebook, _ = ClearAnswers().preprocess(notebook, {})
        MetadataValidator().validate_nb(notebook)
        return ComputeChecksums().preprocess(notebook, {})[0]
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(f"{assignment.path}: nbgrader cannot release it: {cause}") from error


def _save_cells(db: sqlite3.Connection, course: Course, notebook_id: str, cells: Any) -> None:
    from nbgrader import utils

    kinds = {
        "GradeCell": utils.is_grade,
        "SolutionCell": utils.is_solution,
        "TaskCell": utils.is_task,
    }
    db.execute("DELETE FROM source_cell WHERE notebook_id = ?", [notebook_id])
    kept = set()
    for cell in cells:
        place = {"name": grade_id(cell), "notebook_id": notebook_id}
        types = [name for name, applies in kinds.items() if applies(cell)]
        if types or utils.is_locked(cell):
            ensure_row(
                db,
                "source_cell",
                **place,
                cell_type=cell.cell_type,
                locked=utils.is_locked(cell),
                source=cell.source,
                checksum=nbgrader_of(cell).get("checksum") or utils.compute_checksum(cell),
            )
        for name in types:
            cell_id = ensure_row(db, "base_cell", **place, type=name)["id"]
            kept.add(cell_id)
            if name == "SolutionCell":
                insert(db, _TABLES[name], id=cell_id)
            else:
                points = float(nbgrader_of(cell)["points"])
                insert(db, _TABLES[name], id=cell_id, max_score=points, cell_type=cell.cell_type)
            _add_to_submissions(db, notebook_id, cell_id, name)
    existing = db.execute("SELECT * FROM base_cell WHERE notebook_id = ?", [notebook_id]).fetchall()
    saved = [row["name"] for row in existing if row["id"] not in kept and _remove(db, course, row)]
    for name in dict.fromkeys(saved):
        tell(f"The cell {name} is gone. What you entered for it is in {REMOVED_FILE}.")
    added = {grade_id(cell) for cell in cells} - {row["name"] for row in existing}
    if existing and (path := course.root / REMOVED_FILE).is_file():
        lines = path.read_text("utf-8", "replace")
        for name in sorted(one for one in added if f'"cell": "{one}"' in lines):
            tell(f"The cell {name} is back, unmarked. What you had entered is in {REMOVED_FILE}.")


def _add_to_submissions(db: sqlite3.Connection, notebook_id: str, cell_id: str, kind: str) -> None:
    rows = (
        "SELECT lower(hex(randomblob(16))), id, ?{} FROM submitted_notebook WHERE notebook_id = ?"
    )
    if kind != "SolutionCell":
        into = "INSERT OR IGNORE INTO grade (id, notebook_id, cell_id, needs_manual_grade) "
        db.execute(into + rows.format(", 1"), [cell_id, notebook_id])
    if kind != "GradeCell":
        into = "INSERT OR IGNORE INTO comment (id, notebook_id, cell_id) "
        db.execute(into + rows.format(""), [cell_id, notebook_id])


def _remove(db: sqlite3.Connection, course: Course, cell: sqlite3.Row) -> bool:
    """Takes out a cell that the source no longer has. True if it saved what a person entered."""
    whose = (
        "JOIN submitted_notebook n ON n.id = x.notebook_id"
        " JOIN submitted_assignment s ON s.id = n.assignment_id WHERE x.cell_id = ?"
    )
    queries = (
        f"SELECT student_id, manual_score, extra_credit FROM grade x {whose}"
        " AND coalesce(manual_score, extra_credit) IS NOT NULL",
        f"SELECT student_id, manual_comment FROM comment x {whose} AND manual_comment <> ''",
    )
    entered = [dict(row) for query in queries for row in db.execute(query, [cell["id"]])]
    if entered:
        path = course.root / REMOVED_FILE
        removed = datetime.now().astimezone().isoformat(timespec="seconds")
        about = {"version": 1, "removed": removed, "cell": cell["name"]}
        about["assignment"] = db.execute(
            "SELECT name FROM notebook WHERE id = ?", [cell["notebook_id"]]
        ).fetchone()["name"]
        with path.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(about | row, ensure_ascii=False) + "\n" for row in entered)
    for table in ("grade", "comment"):
        db.execute(f"DELETE FROM {table} WHERE cell_id = ?", [cell["id"]])
    for table in (_TABLES[cell["type"]], "base_cell"):
        db.execute(f"DELETE FROM {table} WHERE id = ?", [cell["id"]])
    return bool(entered)


def _drop_points(
    db: sqlite3.Connection, notebook_id: str, assignment: Assignment, policy: Policy
) -> None:
    points = cell_points(assignment, policy.dropped)
    for table in ("grade_cells", "task_cells"):
        query = f"SELECT * FROM {table} JOIN base_cell USING (id) WHERE notebook_id = ?"
        for row in db.execute(query, [notebook_id]).fetchall():
            if row["name"] in points:
                update(db, table, row, max_score=points[row["name"]])
