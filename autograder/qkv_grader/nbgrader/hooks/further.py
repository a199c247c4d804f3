"""nbgrader regrades a notebook only for a newer timestamp, which an LMS's download may lack."""

from pathlib import Path
from typing import Any

from nbgrader.preprocessors import NbGraderPreprocessor

from qkv_grader.course import Course
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.database import reading
from qkv_grader.gradebook.entries import Book, read_book
from qkv_grader.gradebook.further import GRADED_FROM, graded_notebooks, origin_digest


class NoteOrigin(NbGraderPreprocessor):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course = Course(Path(self.config.CourseDirectory.root))
        student, lesson, name = map(
            resources["nbgrader"].get, ("student", "assignment", "notebook")
        )
        if layout.uses_engine(course, lesson):
            book = _book(course, lesson)
            nb.metadata[GRADED_FROM] = origin_digest(course, book, student, lesson, name)
        return nb, resources


def remove_outdated(course: Course, lesson: str, students: list[str]) -> Book:
    """Gives the gradebook as it is before nbgrader grades them again."""
    book = _book(course, lesson)
    for student in students if book.further else ():
        for name in book.further.keys() - graded_notebooks(course, book, student, lesson):
            (layout.autograded(course, student, lesson) / f"{name}.ipynb").unlink(missing_ok=True)
    return book


def _book(course: Course, lesson: str) -> Book:
    with reading(course) as db:
        return read_book(db, lesson)
