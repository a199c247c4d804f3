"""Putting one student's files into submitted/, and moving what was there to imports/."""

import hashlib
import itertools
import re
import shutil
from datetime import datetime
from pathlib import Path, PurePosixPath

from qkv_grader.course import Course
from qkv_grader.gradebook.layout import SECRET_FILE, TIMESTAMP_FILE, submitted
from qkv_grader.gradebook.ledger import imports_folder
from qkv_grader.lms.layouts import Upload
from qkv_grader.submission.files.timestamp import TIMESTAMP_NAMES
from qkv_grader.writing import write_whole

# nbgrader believes these, so no upload may have their names.
RESERVED = (*TIMESTAMP_NAMES, SECRET_FILE)
MAX_STEM_BYTES = 150

Files = dict[str, bytes]


def read_uploads(uploads: list[Upload], assignment_id: str) -> Files:
    """The files under the names that they are stored by. Raises UnreadableMember."""
    newest_first = sorted(uploads, key=lambda upload: (-upload.attachment, upload.name))
    named = [(upload.name, upload.member.read()) for upload in newest_first]
    notebooks = [name for name, _ in named if name.lower().endswith(".ipynb")]
    files: Files = {}
    # nbgrader looks for the assignment's own name. It goes to the only or the newest notebook.
    if len(notebooks) == 1 or (notebooks and newest_first[0].attachment):
        first = next(file for file in named if file[0] == notebooks[0])
        files[f"{assignment_id}.ipynb"] = named.pop(named.index(first))[1]
    for name, content in named:
        if name.lower() not in RESERVED:
            files[_free_name(name, files)] = content
    return files


def digest_of(files: Files) -> str:
    """Names are no part of it, since Canvas renames a file that is uploaded again."""
    digests = sorted(hashlib.sha256(content).digest() for content in files.values())
    return hashlib.sha256(b"".join(digests)).hexdigest()


def stored_digest(folder: Path) -> str:
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name not in RESERVED]
    return digest_of({str(path): path.read_bytes() for path in paths})


def store(course: Course, student: str, assignment_id: str, files: Files) -> None:
    staging = imports_folder(course, assignment_id) / ".staging"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    for name, content in files.items():
        (staging / name).write_bytes(content)
    folder = submitted(course, student, assignment_id)
    if folder.exists():
        earlier = imports_folder(course, assignment_id) / "earlier" / student
        versions = (earlier / str(number) for number in itertools.count(1))
        move(folder, next(version for version in versions if not version.exists()))
    move(staging, folder)


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


def write_time(folder: Path, utc: datetime) -> None:
    # nbgrader misreads every zone but UTC.
    write_whole(folder / TIMESTAMP_FILE, f"{utc:%Y-%m-%d %H:%M:%S.%f} UTC".encode())


def _free_name(name: str, files: Files) -> str:
    path = PurePosixPath(re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).strip(" .") or "file")
    stem = path.stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore")
    stem = re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)$", r"\1_", stem)
    taken = {*RESERVED, *(other.casefold() for other in files)}
    marks = itertools.chain([""], (f" ({number})" for number in itertools.count(2)))
    names = (stem + mark + path.suffix[:20] for mark in marks)
    return next(name for name in names if name.casefold() not in taken)
