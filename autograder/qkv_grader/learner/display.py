"""Results in a terminal."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from qkv.language import tr
from qkv.results import Item
from qkv_grader.learner.questions import explanation_of
from qkv_grader.learner.standing import first_open, is_question, is_started, tally, up_next
from qkv_grader.learner.terminal import bar, console, points, say, text
from qkv_grader.results import Result

MARKS = {"passed": ("✓", "green"), "unattempted": ("·", "dim")}
FAILED = ("✗", "red")


def show_progress(results: Sequence[Result]) -> None:
    """The whole course in a table, then what stands in the way of the next step."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    for head in ("", tr("Lesson"), tr("Progress")):
        table.add_column(head, no_wrap=True)
    for head in (tr("Exercises"), tr("Quiz"), tr("Points")):
        table.add_column(head, justify="right", no_wrap=True)
    current = up_next(results)
    for result in results:
        mark = text("✓", "green") if result.passed else text("→" if result is current else "")
        name = text(result.assignment, "bold" if result is current else "")
        if result.status == "ungraded":
            table.add_row(mark, name, text(tr("could not be graded"), "red"))
        else:
            progress = bar(result.score or 0, result.max_score or 0)
            table.add_row(
                mark, name, progress, *tally(result), points(result.score, result.max_score)
            )
    console().print(table, "")
    if current and (current.status == "ungraded" or is_started(current)):
        show_result(current)
        say()
    say(next_step(results), "bold")


def show_results(results: Sequence[Result]) -> None:
    for result in results:
        show_result(result)
        say()
    say(next_step(results), "bold")


def show_result(result: Result) -> None:
    heading = text(result.path, "bold")
    if result.status == "ungraded":
        say(heading + text("  " + tr("could not be graded"), "red"), wrap=False)
        say(result.message, indent=2)
        return
    if result.assignment and result.assignment not in result.path:
        heading += text(f" ({result.assignment})")
    score = text(f"  {points(result.score, result.max_score)}", "green" if result.passed else "")
    say(heading + score, wrap=False)
    for note in filter(None, (result.message, *result.repairs)):
        say(text(tr("Note: {note}").format(note=note), "yellow"), indent=2)
    blank = [i for i in result.items if is_question(i) and i.status == "unattempted"]
    listed = [item for item in result.items if item not in blank]
    for item in listed:
        show_item(item, max(len(other.id) for other in listed))
    if blank:
        words = tr("Quiz questions not answered yet: {count}").format(count=len(blank))
        say(text(f"  · {words}", "dim"))


def show_item(item: Item, width: int = 0) -> None:
    mark, style = MARKS.get(item.status, FAILED)
    untouched = item.status == "unattempted"
    outcome = tr("not started") if untouched else points(item.score, item.max_score)
    line = text(f"{item.id:<{width}}  {outcome}", "dim" if untouched else "")
    say(Text.assemble("  ", (mark, style), " ", line))
    right_answer = is_question(item) and item.status == "passed"
    if item.message and not untouched and not right_answer:
        say(explanation_of(item) if is_question(item) else item.message, indent=6)


def next_step(results: Sequence[Result]) -> str:
    result = up_next(results)
    if result is None:
        return tr("Everything passed.")
    item = first_open(result)
    if item is None:
        return tr("Next: fix {path}, or check another copy of it.").format(path=result.path)
    if is_question(item) and result.path.lower().endswith(".py"):
        step = tr(
            "Every exercise in {path} passed. The quiz is in the notebook; to answer it here, "
            "add lines such as `{name} = 2`."
        )
    elif is_question(item):
        step = tr("Next: answer the quiz question `{name}` in {path}.")
    elif item.status == "unattempted":
        step = tr("Next: write `{name}` in {path}.")
    else:
        step = tr("Next: fix `{name}` in {path}. If you are stuck, run `qkv solution {name}`.")
    return step.format(name=item.id, path=result.path)
