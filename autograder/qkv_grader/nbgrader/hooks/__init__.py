"""The classes that nbgrader_config.py puts into nbgrader's commands."""

import contextlib
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from logging import Logger
from pathlib import Path
from typing import Any

from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.gradebook import layout
from qkv_grader.nbgrader.hooks.patches import Explained


def course_of(coursedir: Any) -> Course:
    course = Course(Path(coursedir.root))
    layout.require_usual_layout(course)
    ours = course.root / layout.GRADEBOOK_FILE
    same_file = Path(coursedir.db_url.removeprefix("sqlite:///")).resolve() == ours.resolve()
    folders = [
        Path(coursedir.format_path(step, "student", "assignment")).resolve()
        for step in (coursedir.submitted_directory, coursedir.autograded_directory)
    ]
    usual = [
        place(course, "student", "assignment") for place in (layout.submitted, layout.autograded)
    ]
    if not same_file or folders != [folder.resolve() for folder in usual]:
        raise UserError(
            f"qkv works with nbgrader's usual folders and {ours}. "
            "Remove the CourseDirectory setting or the option that moves them."
        )
    return course


def chosen_lessons(course: Course, coursedir: Any) -> list[str]:
    ids = [name for name in course.assignment_ids if fnmatchcase(name, coursedir.assignment_id)]
    return [name for name in ids if layout.uses_engine(course, name)]


def chosen_students(course: Course, coursedir: Any, assignment_id: str) -> list[str]:
    students, pattern = layout.students_with_work(course, assignment_id), coursedir.student_id
    chosen = [pattern] if pattern in students else [s for s in students if fnmatchcase(s, pattern)]
    return [name for name in chosen if name not in coursedir.student_id_exclude.split(",")]


def has_lesson_work(converter: Any) -> bool:
    with without_traceback(converter.log):
        course, coursedir = course_of(converter.coursedir), converter.coursedir
        ids = chosen_lessons(course, coursedir)
        ids = [name for name in ids if fnmatchcase(name, coursedir.notebook_id)]
        return any(chosen_students(course, coursedir, name) for name in ids)


def run_convert_hook(converter: Any, hook: Callable[[], None], folder: Path) -> None:
    """`hook` is one of the converter's `run_..._convert_hook`, which nbgrader calls per folder."""
    converter.notebooks = sorted(map(str, folder.glob("*.ipynb")))
    hook()


@contextlib.contextmanager
def without_traceback(log: Logger) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        log.error("%s", error)
        raise Explained(str(error)) from None
