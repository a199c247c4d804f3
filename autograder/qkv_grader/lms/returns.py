"""Feedback in the zips that Canvas and Moodle take back, and the form for Canvas's late times."""

import csv
import io
import zipfile
from pathlib import Path, PurePosixPath

from qkv_grader.gradebook.ledger import Entry, Ledger
from qkv_grader.lms.layouts import MOODLE
from qkv_grader.spreadsheet import as_text
from qkv_grader.writing import write_whole

TIMES_FORM = "late.csv"


def returns_notebook(entry: Entry | None) -> bool:
    """Canvas shows a returned file under the name of the upload, so it must be a notebook too."""
    return bool(entry and entry.layout.startswith("canvas"))


def return_name(entry: Entry, assignment_id: str) -> str | None:
    """Where the LMS looks for this student's feedback in a zip, if anywhere."""
    if entry.layout == "moodle" and (match := MOODLE.search(entry.files[0])):
        # Versions before 4.1 need the last underscore, and later ones allow it.
        folder = f"{match['name']}_{match['id']}_assignsubmission_file_"
        return f"{folder}/{assignment_id}-feedback.html"
    if returns_notebook(entry):
        names = [PurePosixPath(name).name for name in entry.files]
        notebooks = [name for name in names if name.lower().endswith(".ipynb")]
        newest = f"_{max(entry.attachments, default=0)}_"
        return max(notebooks, key=lambda name: newest in name, default=None)
    return None


def write_zip(path: Path, files: dict[str, bytes]) -> Path:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode counts even if written on Windows.
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return write_whole(path, buffer.getvalue())


def write_times_form(folder: Path, ledger: Ledger, names: dict[str, str]) -> Path | None:
    """A sheet to fill in for late work that has no time. One that exists is never overwritten."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student id", "name", "submitted"])
    late = [name for name, one in ledger.students.items() if one.late and not one.submitted]
    writer.writerows([student, as_text(names.get(student, "")), ""] for student in sorted(late))
    if not late:
        return None
    content, path = text.getvalue().encode("utf-8-sig"), folder / TIMES_FORM
    number = 1
    while path.exists() and path.read_bytes() != content:
        number += 1
        path = folder / f"late-{number}.csv"
    return write_whole(path, content)
