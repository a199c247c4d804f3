"""`qkv solution`: an exercise's worked solution, with its reasoning."""

import difflib
import re

from rich.syntax import Syntax

from qkv.checking.drawing import listed
from qkv.language import current_language, tr
from qkv_grader.course import Assignment, Course, Exercise, Question
from qkv_grader.course.question import comment_prose
from qkv_grader.course.translation import REASONING, translate
from qkv_grader.errors import UserError
from qkv_grader.learner.practice import with_names_quoted
from qkv_grader.learner.questions import questions_of
from qkv_grader.learner.terminal import JAPANESE, console, say
from qkv_grader.markup import to_text

REGION_MARKER = re.compile(r"(?m)^[ \t]*### (BEGIN|END) SOLUTION.*\n?")
# Where a comment in Japanese was broken, there was no space.
JOINED_LINES = re.compile(f"(?<=[{JAPANESE}]) (?=[{JAPANESE}])")


def show_solution(course: Course, typed: str) -> None:
    name = typed.strip().removesuffix("()").replace("-", "_").casefold()
    homes: dict[str, str] = {}
    for assignment in course.assignments():
        names = [e.name for e in assignment.exercises] + [q.id for q in assignment.questions]
        homes |= {known: assignment.id for known in names if known not in homes}
    if not name:
        raise UserError(_menu(course))
    wanted = [known for known in homes if known.casefold() in (name, name.removeprefix("test_"))]
    if not wanted:
        exercises = [known for known in homes if not known.startswith("q_")]
        close = difflib.get_close_matches(name, homes) or exercises
        words = tr("There is no exercise {name}. Did you mean one of these? {names}")
        raise UserError(words.format(name=repr(typed), names=", ".join(close)))
    lesson = course.assignment(homes[wanted[0]])
    say(f"{wanted[0]} ({lesson.id})\n", "bold")
    if question := next((q for q in questions_of(lesson) if q.id == wanted[0]), None):
        _show_key(question, lesson.example_id)
    else:
        _show_code(lesson.exercise(wanted[0]), lesson)


def _menu(course: Course) -> str:
    lines = [tr("Name an exercise, as in `qkv solution softmax`:")]
    lines += [f"  {a.id}: {', '.join(e.name for e in a.exercises)}" for a in course.assignments()]
    return "\n".join(lines)


def worked(solution: str) -> tuple[str, str]:
    """A solution cell's reasoning, and its code without that or the region's markers."""
    found = REASONING.search(solution)
    code = solution.replace(found[0] + "\n", "", 1) if found else solution
    reasoning = JOINED_LINES.sub("", comment_prose(found[2])) if found else ""
    return reasoning, REGION_MARKER.sub("", code).rstrip()


def _show_code(exercise: Exercise, assignment: Assignment) -> None:
    reasoning, code = worked(exercise.solution)
    if reasoning:
        reasoning = translate(reasoning, assignment.id, current_language(), assignment.lesson)
        say(tr("Why: {reasoning}").format(reasoning=reasoning) + "\n")
    theme = "ansi_light"  # The terminal's own colours, which suit its background.
    console().print(Syntax(code, "python", theme=theme).highlight(code), soft_wrap=True)
    say(tr("Next: write it in your notebook from memory, and run its check."), "bold")


def _show_key(question: Question, example_id: str) -> None:
    say(with_names_quoted(question) + "\n")
    for number, option in enumerate(question.options, 1):
        mark, style = ("✓", "green") if number in question.key else (" ", "")
        say(f"{mark} {number}. {to_text(option)}", style)
        say(to_text(question.explanations[number - 1]), "dim", indent=5)
    if question.numeric:
        if given := listed(question.numeric.instance(example_id).given):
            say(tr("For example, with these numbers:"))
            say("\n".join(given) + "\n", indent=2)
        say(to_text(question.explanations[0]))
    say(f"\n{question.id} = {question.typed_key}", "bold")
