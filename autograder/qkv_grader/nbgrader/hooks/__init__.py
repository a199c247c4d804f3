"""The classes that nbgrader_config.py puts into nbgrader's commands."""

import contextlib
from collections.abc import Iterator
from logging import Logger
from pathlib import Path
from typing import Any

from nbgrader.converters import NbGraderException

from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.gradebook import layout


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


@contextlib.contextmanager
def without_traceback(log: Logger) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        log.error("%s", error)
        raise NbGraderException(str(error)) from None
