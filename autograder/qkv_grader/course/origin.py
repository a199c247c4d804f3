"""origin.json: which stock lesson a course's folder is a copy of, as it was when copied."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from qkv_grader.errors import UserError

ORIGIN_FILE = "origin.json"


class Origin(BaseModel, frozen=True):
    version: Literal[1] = 1
    generated: str = "By `qkv init`, `qkv new` or `qkv upgrade`. Do not edit."
    # None for a lesson of the instructor's own.
    lesson: str | None
    package_version: str = Field(pattern=r"^\d+(\.\d+)*(\.?(a|b|rc|dev|post)\d+)*$")
    # Digests, by file name and by cell id. Whatever has another one now, the instructor edited.
    files: dict[str, str] = {}
    cells: dict[str, str] = {}

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


def read_origin(folder: Path) -> Origin | None:
    path = folder / ORIGIN_FILE
    if not path.is_file():
        return None
    try:
        return Origin.model_validate_json(path.read_text("utf-8-sig"))
    except (ValidationError, UnicodeError):
        raise UserError(
            f"{path} is damaged, or a newer qkv-course wrote it. Restore it from a backup, or "
            "upgrade the package."
        ) from None


def file_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def cell_key(cell: dict[str, Any]) -> str:
    """nbgrader's id where there is one, since it survives cutting and pasting the cell."""
    return _marks(cell).get("grade_id") or cell.get("id", "")


def cell_digest(cell: dict[str, Any]) -> str:
    """Of what an instructor can mean to change. Running and saving a notebook changes nothing."""
    marks = _marks(cell)
    roles = [bool(marks.get(role)) for role in ("grade", "solution", "locked", "task")]
    text = "".join(cell.get("source", "")).replace("\r\n", "\n").rstrip()
    substance = [cell["cell_type"], text, roles, float(marks.get("points") or 0)]
    return file_digest(json.dumps(substance).encode())


def cell_digests(cells: Iterable[dict[str, Any]]) -> dict[str, str]:
    return {cell_key(cell): cell_digest(cell) for cell in cells}


def _marks(cell: dict[str, Any]) -> dict[str, Any]:
    return cell.get("metadata", {}).get("nbgrader", {})
