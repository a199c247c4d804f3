"""origin.json: which stock lesson a course's folder is a copy of, as it was when copied."""

from pathlib import Path
from typing import Literal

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
