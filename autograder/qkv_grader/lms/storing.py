"""Putting one student's files into submitted/, and moving what was there to imports/."""

import itertools
import shutil
from datetime import datetime
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.course.config import Limits
from qkv_grader.gradebook.layout import TIMESTAMP_FILE, submitted
from qkv_grader.gradebook.ledger import earlier_folder, imports_folder
from qkv_grader.lms.arranging import RESERVED, Files, Work, digest_of_contents
from qkv_grader.lms.layouts import Upload
from qkv_grader.writing import write_whole


def read_uploads(uploads: list[Upload], assignment_id: str) -> Files:
    """The files under the paths that they are stored by. Raises UnreadableMember."""
    return Work(uploads, assignment_id, Limits()).files


def digest_of(files: Files) -> str:
    return digest_of_contents(files.values())


def stored_files(folder: Path) -> Files:
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name not in RESERVED]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def stored_digest(folder: Path) -> str:
    return digest_of(stored_files(folder))


def store(course: Course, student: str, assignment_id: str, files: Files) -> None:
    staging = imports_folder(course, assignment_id) / ".staging"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    for name, content in files.items():
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).write_bytes(content)
    folder = submitted(course, student, assignment_id)
    if folder.exists():
        earlier = earlier_folder(course, assignment_id, student)
        versions = (earlier / str(number) for number in itertools.count(1))
        move(folder, next(version for version in versions if not version.exists()))
    move(staging, folder)


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


def write_time(folder: Path, utc: datetime) -> None:
    # nbgrader misreads every zone but UTC.
    write_whole(folder / TIMESTAMP_FILE, f"{utc:%Y-%m-%d %H:%M:%S.%f} UTC".encode())
