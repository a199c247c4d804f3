"""`qkv site`."""

import importlib.util
import shlex
from pathlib import Path
from typing import Annotated

import typer

from qkv_grader.errors import UserError

EXTRA = ("sphinx", "myst_parser", "furo")


def site(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")] = Path(
        "site"
    ),
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="ASSIGNMENT", help="Just this assignment. May be repeated."),
    ] = None,
) -> None:
    """Build the course as a static website. In a course folder, it has no solution or key."""
    if not all(map(importlib.util.find_spec, EXTRA)):
        raise UserError(
            "`qkv site` needs Sphinx, MyST and Furo. In your clone of qkv-course, run "
            '`pip install ".[site]"`.'
        )
    from qkv_grader.course import find_course, stock_course
    from qkv_grader.site.build import build_site

    course = find_course(Path.cwd()) or stock_course()
    lessons = build_site(course, only, folder)
    whose = (
        "the stock course, with its solutions and keys"
        if course.is_stock
        else "your course, with no solution or key"
    )
    running = ", ".join(lesson.id for lesson in lessons if lesson.runs_in_page) or "none"
    print(
        f"Wrote {folder / 'index.html'}: {whose}.\n"
        f"  Lessons that run in the page: {running}.\n"
        "  Copy the folder to any static host. To look at it first:\n"
        f"  python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(folder))}"
    )
