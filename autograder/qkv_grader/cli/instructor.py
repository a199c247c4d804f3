"""Commands that make a course and grade it."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Language(StrEnum):
    en = "en"
    ja = "ja"


def init(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The course's folder.")],
    lang: Annotated[
        Language | None, typer.Option(help="The language of lessons and feedback. Default: en.")
    ] = None,
) -> None:
    """Make a ready nbgrader course. Files that exist are kept."""
    from qkv_grader.nbgrader.create import create_course

    course = create_course(directory, lang and lang.value)
    print(
        f"The course in {course.root} is ready. In that folder:\n"
        "  course.yaml   set your time zone, due dates and late policy\n"
        "  qkv handout   writes what students receive\n"
        "  qkv import    takes in the download from your LMS\n"
        "  qkv grade     grades it\n"
        "nbgrader's own commands and the formgrader work there too."
    )


def grade(
    assignment: Annotated[
        str | None, typer.Argument(help="Which assignment. All, if left out.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Workers. Default: up to all cores.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Also grade unchanged work.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Write the results as JSON.")] = False,
) -> None:
    """Grade submitted/ into autograded/ and the gradebook."""
    from qkv_grader.course import open_course
    from qkv_grader.errors import UserError
    from qkv_grader.gradebook import layout
    from qkv_grader.gradebook.records import Record
    from qkv_grader.nbgrader.grading import grade_class
    from qkv_grader.nbgrader.summary import JsonResults, Summary, left_out, moves_of
    from qkv_grader.terminal import printable, tell

    course = open_course()
    if course.is_stock:
        raise UserError("This is the course's template. Make your own with `qkv init DIR`.")
    if assignment and layout.is_plain(course, assignment):
        raise UserError(f"{assignment} has no qkv graders. Grade it with `nbgrader autograde`.")
    ids = [course.resolve_id(assignment)] if assignment else None
    summary, results = Summary(course), JsonResults() if as_json else None

    def report(record: Record) -> None:
        summary.add(record)
        if results:
            results.add(record)

    run = grade_class(course, ids, jobs=jobs, scheduler=scheduler, force=force, report=report)
    if results:
        results.write(sys.stdout)
    elif run.submissions:
        summary.show()
        print(f"\nGraded now: {run.graded}. Unchanged: {run.submissions - run.graded}.")
        print("Next: `qkv report`, `qkv feedback` and `qkv export`.")
    for line in moves_of(run):
        print(printable(line), file=sys.stderr if results else sys.stdout)
    if not run.submissions:
        where = f"submitted/<student>/{ids[0] if ids else '<assignment>'}/"
        tell(f"There is no work in {where}. Get it with `qkv import` or `nbgrader collect`.")
    for line in left_out(course, everything=not assignment):
        tell(line)
    if not summary.all_scored or (not assignment and any(layout.misplaced(course))):
        raise typer.Exit(1)


def upgrade(
    apply: Annotated[bool, typer.Option("--apply", help="Take the package's lessons.")] = False,
) -> None:
    """Show how the package's lessons differ from the course's, and whose marks would move."""
    from qkv_grader.course import open_course
    from qkv_grader.upgrade import upgrade_course

    if not upgrade_course(open_course(), apply):
        raise typer.Exit(1)


def demo(
    directory: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where to make the course.")
    ] = Path("demo"),
    students: Annotated[int, typer.Option(min=1, max=5000, help="The size of the class.")] = 24,
) -> None:
    """Make a course and a synthetic class, grade it, and show the outcome."""
    from qkv_grader.demo.run import run_demo

    run_demo(directory, students)
