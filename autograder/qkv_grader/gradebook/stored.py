"""A student's folder in autograded/.

results.json is written last and names the work and graders that it came from. So a folder is
either complete and current, or it is graded again; and the gradebook can be rebuilt from it.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from qkv.language import KIT_FILE
from qkv_grader.course.config import Limits
from qkv_grader.gradebook.layout import RESULTS_FILE, SECRET_FILE, TIMESTAMP_FILE
from qkv_grader.results import RESULTS_VERSION, Result
from qkv_grader.writing import write_together, write_whole

MB = 2**20
_NO_WORK = {TIMESTAMP_FILE, SECRET_FILE, KIT_FILE, "__pycache__", "__MACOSX"}
_CHECKPOINTS = ".ipynb_checkpoints"


@dataclass(frozen=True)
class Stored:
    result: Result
    # Digests of the submission's folder and of everything that graded it.
    work: str
    graders: str
    # The grade_ids of answer cells that are as they were released.
    untouched: list[str]
    # A digest of each thing that decides the score. Version 0.1.0 has none.
    basis: dict[str, str] = field(default_factory=dict)
    # Of the messages. Where it is another or unknown, the score stands, yet a run grades it again.
    language: str = ""
    # The version of qkv-course that graded it.
    package: str = "0.1.0"


def read_stored(folder: Path) -> Stored | None:
    """None unless the folder is complete."""
    try:
        data = json.loads((folder / RESULTS_FILE).read_bytes())
        if data.pop("version") != RESULTS_VERSION or not notebook_in(folder).is_file():
            return None
        return Stored(**{**data, "result": Result.from_json(data["result"])})
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def write_stored(folder: Path, stored: Stored, notebook: dict[str, Any] | None = None) -> None:
    """With no `notebook`, the one that is there stays."""
    data = {"version": RESULTS_VERSION, **vars(stored), "result": stored.result.to_json()}
    # With `indent`, json falls back to an encoder that is several times slower.
    files = {notebook_in(folder): notebook} if notebook else {}
    files[folder / RESULTS_FILE] = data
    write_together({path: json.dumps(one).encode() + b"\n" for path, one in files.items()})


def work_digest(folder: Path, limits: Limits) -> str:
    digest, seen = hashlib.sha256(), set()
    for path in _work_files(folder):
        content = _file_digest(path, limits)
        # Opening a notebook in Jupyter copies it there, which changes no work.
        if path.parent.name != _CHECKPOINTS or content not in seen:
            digest.update(os.fsencode(path.relative_to(folder).as_posix()) + b"\0" + content)
        seen.add(content)
    return digest.hexdigest()


def _file_digest(path: Path, limits: Limits) -> bytes:
    try:
        if path.is_symlink() or not path.is_file():
            return b"no plain file"
        if (size := path.stat().st_size) > limits.notebook_mb * MB:
            return b"%d bytes" % size
        return hashlib.sha256(path.read_bytes()).digest()
    except OSError:
        return b"unreadable"


def copy_attachments(source: Path, folder: Path, limits: Limits) -> None:
    """The formgrader shows pictures that a written answer links to from here."""
    room = limits.file_mb * MB
    for path in _work_files(source):
        if path.suffix.lower() == ".ipynb" or path.name.lower() == RESULTS_FILE:
            continue
        if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
            continue
        if (size := path.stat().st_size) <= room:
            room -= size
            copy = folder / path.relative_to(source)
            try:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)
            except (FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError):
                continue  # An earlier version used this name for a file, or for a folder.
            shutil.copyfile(path, copy)


def copy_receipt(source: Path, folder: Path, timestamp: datetime | None) -> None:
    """The time, in the one spelling that nbgrader reads rightly, and the exchange's secret."""
    stamp = f"{timestamp.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC".encode() if timestamp else None
    for name, content in ((TIMESTAMP_FILE, stamp), (SECRET_FILE, _small(source / SECRET_FILE))):
        path = folder / name
        if content is None:
            path.unlink(missing_ok=True)
        elif content != _small(path):
            write_whole(path, content)


def _small(path: Path) -> bytes | None:
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as file:
        return file.read(1024)


def _work_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(filter(_is_work, folders))
        yield from (Path(parent, name) for name in sorted(filter(_is_work, files)))


def _is_work(name: str) -> bool:
    return name.startswith(".ipynb") or not (name.startswith(".") or name in _NO_WORK)


def notebook_in(folder: Path) -> Path:
    return folder / f"{folder.name}.ipynb"
