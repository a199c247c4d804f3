"""Results in a terminal."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from qkv.display.report import FAULT_HEADING, rule_mark, rule_note, shown_rules, with_faults_apart
from qkv.language import tr
from qkv.results import Item, RuleResult
from qkv_grader.learner.questions import explanation_of
from qkv_grader.learner.standing import first_open, is_question, is_started, tally, up_next
from qkv_grader.learner.terminal import bar, console, points, say, text
from qkv_grader.results import Result

MARKS = {"passed": ("✓", "green"), "unattempted": ("·", "dim")}
FAILED = ("✗", "red")
MESSAGE_INDENT = 6
# In columns. A note that leaves less of its rule goes on to a second line.
SHORTEST_RULE = 16


def show_progress(results: Sequence[Result], details: bool = False) -> None:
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
    shown = [current] if current and (current.status == "ungraded" or is_started(current)) else []
    _show_with_next_step(shown, next_step(results), details)


def show_results(results: Sequence[Result], details: bool = False) -> None:
    _show_with_next_step(results, next_step(results), details)


def _show_with_next_step(results: Sequence[Result], step: str, details: bool) -> None:
    for result in results:
        show_result(result, details)
        say()
    items = (item for result in results for item in result.items)
    if not details and any(item.details or shown_rules(item) for item in items):
        say(tr("Add --details to see the rules and the examples in full."), "dim")
    say(step, "bold")


def show_result(result: Result, details: bool = False) -> None:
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
        show_item(item, max(len(other.id) for other in listed), details)
    if blank:
        words = tr("Quiz questions not answered yet: {count}").format(count=len(blank))
        say(text(f"  · {words}", "dim"))


def show_item(item: Item, width: int = 0, details: bool = False) -> None:
    mark, style = MARKS.get(item.status, FAILED)
    untouched = item.status == "unattempted"
    outcome = tr("not started") if untouched else points(item.score, item.max_score)
    line = text(f"{item.id:<{width}}  {outcome}", "dim" if untouched else "")
    say(Text.assemble("  ", (mark, style), " ", line))
    right_answer = is_question(item) and item.status == "passed"
    if item.message and not untouched and not right_answer:
        message = text(explanation_of(item) if is_question(item) else item.message)
        if item.rules:
            message = text(with_faults_apart(item.message))
            message.highlight_regex(FAULT_HEADING, "bold")
        say(message, indent=MESSAGE_INDENT)
    for rule in shown_rules(item):
        _show_rule(rule, in_full=details or not console().is_terminal)
    if details and item.details:
        say()
        say(item.details, indent=MESSAGE_INDENT)


def _show_rule(rule: RuleResult, in_full: bool) -> None:
    mark = text(f"{rule_mark(rule)} ", "green" if rule.held else "red")
    words, note = text(rule.text), text(rule_note(rule))
    if not in_full:
        room = console().width - MESSAGE_INDENT - cell_len(mark.plain + note.plain)
        words.truncate(max(room, SHORTEST_RULE), overflow="ellipsis")
    say(Text.assemble(mark, words, note), indent=MESSAGE_INDENT, hanging=len(mark))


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
