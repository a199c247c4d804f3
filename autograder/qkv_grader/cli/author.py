"""Commands for whoever edits a course."""

import os
from pathlib import Path
from typing import Annotated

import typer

Assignments = Annotated[
    list[str] | None, typer.Argument(help="Which assignments. All, if left out.")
]


def new(
    assignment: Annotated[str, typer.Argument(metavar="ID", help="Its name, such as hw1.")],
    lesson: Annotated[
        str | None, typer.Option("--from", metavar="LESSON", help="The stock lesson to copy.")
    ] = None,
) -> None:
    """Add a small working lesson to grow from, or a stock lesson under your own name."""
    from qkv_grader.course import open_course
    from qkv_grader.nbgrader.create import add_lesson

    course = add_lesson(open_course(), assignment, lesson)
    notebook, folder = course.assignment(assignment).path, course.lesson(assignment).folder
    print(
        f"Added {assignment} to course.yaml. Its files:\n"
        f"  {os.path.relpath(notebook)}   text, solutions, keys and points\n"
        f"  {os.path.relpath(folder)}{os.sep}   rules, mistakes and right answers\n"
        f"After an edit, run `qkv build {assignment}` and `qkv verify {assignment}`."
    )


def build(assignments: Assignments = None) -> None:
    """Regenerate release/ and the visible checks from source/."""
    from qkv_grader.course import open_course
    from qkv_grader.publish.build import build_course
    from qkv_grader.submission.cells.demonstrations import cut_demonstrations

    course = open_course()
    for path in build_course(course, assignments):
        print(f"Built {path}")
        if cut := cut_demonstrations(course.assignment(path.stem).notebook["cells"]):
            print(
                f"  Left out, for waiting on an exercise that is gone: {', '.join(cut)}.\n"
                "  See whether the text around them still speaks of them."
            )


def diagrams(
    assignment: Annotated[str, typer.Argument(metavar="ID", help="Which assignment.")],
    name: Annotated[str | None, typer.Argument(help="Which diagram. All, if left out.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The PNG to write.")] = Path(
        "diagrams.png"
    ),
) -> None:
    """Draw a lesson's diagrams on one sheet, in each language, and check their labels."""
    from qkv_grader.course import open_course
    from qkv_grader.publish.diagrams.proofs import diagram_flaws, write_sheet

    source = open_course().assignment(assignment)
    write_sheet(source.lesson, output, name)
    flaws = list(diagram_flaws(source))
    print(f"Wrote {output}.", *flaws, sep="\n")
    if flaws:
        raise typer.Exit(1)


def verify(
    assignments: Assignments = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many course seeds to try.")] = 1,
    mutants: Annotated[bool, typer.Option(help="Also mutate the reference solutions.")] = False,
    jobs: Annotated[int | None, typer.Option(min=1, help="Workers. Default: all cores.")] = None,
    pairs: Annotated[
        int, typer.Option(min=0, help="How many pairs of edits to try for each exercise.")
    ] = 4,
) -> None:
    """Prove the course sound: solutions pass, stubs and mistakes fail, release/ is fresh."""
    # Before NumPy and torch load: on arrays this small, their threads only wait for each other.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", QKV_LANG="en")

    from qkv_grader.course import open_course
    from qkv_grader.verify import verify_course

    course = open_course()
    if not verify_course(course, assignments, seeds=seeds, mutants=mutants, jobs=jobs, pairs=pairs):
        raise typer.Exit(1)


def handout(
    assignments: Assignments = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="The zip to write, or with --standalone the folder.",
            show_default="handout.zip, or handout/",
        ),
    ] = None,
    standalone: Annotated[
        bool,
        typer.Option("--standalone", help="Write notebooks that carry their kit, as for Colab."),
    ] = False,
) -> None:
    """Write what enrolled students receive: the notebooks and the kit, with no solution."""
    from qkv_grader.course import open_course
    from qkv_grader.handout.archive import write_handout
    from qkv_grader.handout.standalone import write_standalone
    from qkv_grader.handout.terms import Terms

    course = open_course()
    if standalone:
        for path in write_standalone(course, assignments, output or Path("handout")):
            print(f"Wrote {path}.")
        print("Give each notebook to your students as it is. It needs no file beside it.")
    else:
        output = output or Path("handout.zip")
        write_handout(course, assignments, output)
        print(f"Wrote {output}. Give it to your students; its README has their one install step.")
    for assignment in map(course.assignment, assignments or course.assignment_ids):
        print(f"  {Terms(course, assignment).for_instructor()}")
