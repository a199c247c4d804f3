"""The digests that origin.json records, by which an instructor's edit is told from a copy."""

import hashlib
import json
from collections.abc import Iterable

from qkv_grader.course.source import Cell, grade_id, nbgrader_of, text_of


def file_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def cell_key(cell: Cell) -> str:
    """nbgrader's id where there is one, since it survives cutting and pasting the cell."""
    return grade_id(cell) or cell.get("id", "")


def cell_digest(cell: Cell) -> str:
    """Of what an instructor can mean to change. Running and saving a notebook changes nothing."""
    marks = nbgrader_of(cell)
    roles = [bool(marks.get(role)) for role in ("grade", "solution", "locked", "task")]
    text = text_of(cell).replace("\r\n", "\n").rstrip()
    substance = [cell["cell_type"], text, roles, float(marks.get("points") or 0)]
    return file_digest(json.dumps(substance).encode())


def cell_digests(cells: Iterable[Cell]) -> dict[str, str]:
    return {cell_key(cell): cell_digest(cell) for cell in cells}
