"""An instructor's further notebooks in a lesson, which nbgrader grades in a kernel."""

import hashlib
import json

from qkv_grader.course import Course
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.basis import essence
from qkv_grader.gradebook.entries import Book

# In the graded notebook's metadata. One that version 0.1.0 graded has none.
GRADED_FROM = "qkv_graded_from_v1"


def origin_digest(course: Course, book: Book, student: str, assignment_id: str, name: str) -> str:
    """Of the file that was handed in, and of the tests and points that nbgrader grades it by."""
    path = layout.submitted(course, student, assignment_id) / f"{name}.ipynb"
    tests = book.further_code.get(name, {})
    points = book.further.get(name, {})
    decides = [(cell, essence(code), points.get(cell)) for cell, code in sorted(tests.items())]
    content = path.read_bytes() if path.is_file() else b""
    return hashlib.sha256(ascii(decides).encode() + content).hexdigest()


def graded_notebooks(course: Course, book: Book, student: str, assignment_id: str) -> set[str]:
    """The names of those whose scores stand."""
    standing = set()
    for name in book.further:
        path = layout.autograded(course, student, assignment_id) / f"{name}.ipynb"
        try:
            noted = json.loads(path.read_bytes())["metadata"].get(GRADED_FROM)
        except (OSError, ValueError, LookupError):
            continue
        if noted in (None, origin_digest(course, book, student, assignment_id, name)):
            standing.add(name)
    return standing
