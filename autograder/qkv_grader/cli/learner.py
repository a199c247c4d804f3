"""Commands for someone who learns alone."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from qkv.language import tr


def start(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help=tr("Where your work lives. Default: qkv-workspace.")),
    ] = None,
    lang: Annotated[str | None, typer.Option(metavar="en|ja", help=tr("The language."))] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help=tr("Do not open JupyterLab."))] = False,
) -> None:
    from qkv_grader.learner.start import start as run

    if run(folder, lang, open_lab=not no_open):
        raise typer.Exit(1)


def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help=tr("Notebooks, folders of them, or a .py file."), readable=False),
    ] = None,
    assignment: Annotated[
        str | None, typer.Option(metavar="ID", help=tr("Only this assignment, such as 01."))
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help=tr("Print the results as JSON."))] = False,
    watch: Annotated[bool, typer.Option("--watch", help=tr("Check again on every save."))] = False,
    details: Annotated[
        bool, typer.Option("--details", help=tr("Show the rules and the examples in full."))
    ] = False,
) -> None:
    from qkv_grader.learner.check import check as run

    if not run(paths or [], assignment, as_json, watch, details):
        raise typer.Exit(1)


def quiz(
    assignment: Annotated[str, typer.Argument(help=tr("Such as 01 or 01-softmax."))] = "",
) -> None:
    from qkv_grader.learner.quiz import play
    from qkv_grader.learner.workspace import course_here

    play(course_here(), assignment)


def solution(
    exercise: Annotated[str, typer.Argument(help=tr("Its name, such as softmax."))] = "",
) -> None:
    from qkv_grader.learner.solution import show_solution
    from qkv_grader.learner.workspace import course_here

    show_solution(course_here(), exercise)


COMMANDS: dict[Callable[..., None], str] = {
    start: tr(
        "Copy the lessons to a folder and open them in JupyterLab. Never overwrites your work."
    ),
    check: tr(
        "Run the full graders on your work. With no path, show your progress and what is next."
    ),
    quiz: tr("Practise an assignment's quiz in the terminal."),
    solution: tr("Show an exercise's worked solution, with its reasoning."),
}
