"""Commands between a course and its LMS, and the pages that come of grading."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qkv_grader.errors import UserError

if TYPE_CHECKING:
    from qkv_grader.course import Course

Assignment = Annotated[
    str | None, typer.Argument(help="Which assignment, such as 01. All with work, if left out.")
]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")]
Encoding = Annotated[
    str,
    typer.Option(
        help="The sheets' encoding, such as cp932. Default: told from the bytes.",
        show_default=False,
    ),
]


def import_(
    source: Annotated[Path, typer.Argument(metavar="ZIP", help="The download, or a folder.")],
    assignment: Annotated[str, typer.Option("--assignment", "-a", help="Such as 01.")],
    roster: Annotated[
        Path | None,
        typer.Option(help="Moodle's grading worksheet, Canvas's gradebook or your own CSV."),
    ] = None,
    times: Annotated[
        Path | None, typer.Option(help="A CSV with the columns `student id` and `submitted`.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(help="The zone of times that name none. Default: the course's.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Let older work replace newer.")] = False,
    encoding: Encoding = "",
) -> None:
    """Put a Canvas or Moodle download, or a folder of notebooks, into submitted/."""
    from qkv_grader.course import open_course
    from qkv_grader.lms.commands import run_import

    if encoding and not (roster or times):
        raise UserError("--encoding goes with --roster or --times.")
    course = open_course()
    assignment_id = course.resolve_id(assignment)
    _finish(run_import(course, assignment_id, source, roster, times, timezone, force, encoding))


def export(
    assignment: Assignment = None,
    into: Annotated[
        Path | None,
        typer.Option(help="Fill in a copy of this Canvas gradebook or Moodle worksheet."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The title or number of the assignment in Canvas.")
    ] = None,
    gradescope: Annotated[
        bool, typer.Option("--gradescope", help="Write Gradescope's autograder zip.")
    ] = False,
    quiz: Annotated[bool, typer.Option("--quiz", help="Write the quiz as Moodle XML.")] = False,
    output: Output = None,
    encoding: Encoding = "",
    term: Annotated[
        bool, typer.Option("--term", help="Write only the term's CSV, with a row for each student.")
    ] = False,
    qti: Annotated[bool, typer.Option("--qti", help="Write the quiz for Canvas.")] = False,
) -> None:
    """Write each question's scores as CSV, or fill in your LMS's grade file."""
    from qkv_grader.lms import commands

    if term and (assignment or into or gradescope or quiz or qti):
        raise UserError("--term holds every assignment, and goes only with --output.")
    if bool(into) + gradescope + quiz + qti > 1:
        raise UserError("Choose one of --into, --gradescope, --quiz and --qti.")
    if column and not into:
        raise UserError("--column goes with --into and a Canvas gradebook.")
    if encoding and not into:
        raise UserError("--encoding goes with --into.")
    course, assignment_id = _open(assignment, output)
    if into:
        _finish(commands.export_into(course, assignment_id, into, column, output, encoding))
    elif term:
        _finish(commands.export_term(course, output))
    elif gradescope:
        _finish(commands.export_gradescope(course, assignment_id, output))
    elif quiz:
        _finish(commands.export_quiz(course, assignment_id, output))
    elif qti:
        _finish(commands.export_qti(course, assignment_id, output))
    else:
        _finish(commands.export_scores(course, assignment_id, output))


def feedback(assignment: Assignment = None) -> None:
    """Write a page for each student, ready for the LMS or nbgrader's exchange."""
    from qkv_grader.lms.commands import list_concerns, say, shown, with_work
    from qkv_grader.lms.feedback import write_feedback

    course, assignment_id = _open(assignment)
    complete = True
    for one in with_work(course, assignment_id):
        written = write_feedback(course, one)
        released = course.config.assignment(one).release_explanations
        say(f"{one}: wrote {written.pages} pages to {shown(course.root / 'feedback')}/.")
        keys = "shown" if released else "withheld"
        say(f"Quiz keys and explanations are {keys} (release_explanations in course.yaml).")
        for path in written.zips:
            say(f"Upload {shown(path)} to the LMS.")
        if written.for_exchange:
            say(f"Send them through the exchange with `nbgrader release_feedback {one}`.")
        for warning in written.warnings:
            say(f"Warning: {warning}")
        complete &= list_concerns(course, written.concerns)
    _finish(complete)


def report(
    assignment: Assignment = None,
    output: Output = None,
    links: Annotated[
        bool, typer.Option(help="Link to each student's feedback, in a folder beside the page.")
    ] = True,
) -> None:
    """Write one offline page with the whole class's scores, and what to teach again."""
    from qkv_grader.lms.commands import say, shown, with_work
    from qkv_grader.report import write_report
    from qkv_grader.report.linked_pages import pages_folder

    course, assignment_id = _open(assignment, output)
    path = write_report(course, with_work(course, assignment_id), output, links)
    beside = f", and the feedback that it links to in {shown(pages_folder(path))}/" * links
    say(f"Wrote {shown(path)}{beside}. Open it in a browser.")


def similar(
    assignment: Assignment = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write the findings as JSON.")] = False,
) -> None:
    """List work that a person should compare. No grade changes."""
    from qkv_grader.lms.commands import with_work
    from qkv_grader.similar import compare_class
    from qkv_grader.similar.listing import print_json, print_list

    course, assignment_id = _open(assignment)
    comparisons = [compare_class(course, one) for one in with_work(course, assignment_id)]
    if as_json:
        print_json(comparisons)
    else:
        print_list(course, comparisons)


COMMANDS: dict[str, Callable[..., None]] = {
    "import": import_,
    "export": export,
    "feedback": feedback,
    "report": report,
    "similar": similar,
}


def _open(assignment: str | None, output: Path | None = None) -> tuple["Course", str | None]:
    from qkv_grader.course import open_course

    if output and output.is_dir():
        raise UserError(f"{output} is a folder. Give --output the name of a file.")
    course = open_course()
    return course, course.resolve_id(assignment) if assignment else None


def _finish(complete: bool) -> None:
    if not complete:
        raise typer.Exit(1)
