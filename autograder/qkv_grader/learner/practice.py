"""Practising a typed-number question, in the terminal and in the notebook's player."""

import secrets
import sys
from typing import Any

from prompt_toolkit import prompt
from rich.console import Group
from rich.padding import Padding
from rich.text import Text

from qkv.checking.drawing import listed
from qkv.checking.quiz_answers import Form
from qkv.language import tr
from qkv_grader.course import Question
from qkv_grader.course.numeric import Instance, Numeric
from qkv_grader.engine.quiz import diagnosis
from qkv_grader.learner.terminal import Prose, console, say, text
from qkv_grader.markup import to_text

QUIT = ("q", "Q", "ｑ")
AGAIN = ("n", "N", "ｎ")


def fresh(numeric: Numeric) -> Instance:
    return numeric.instance(secrets.token_hex())


def ask_numbers(question: Question, numeric: Numeric, heading: Text) -> bool:
    """Whether the last answer was right. The learner may go on with other numbers."""
    console().print(Group(heading, Prose(with_names_quoted(question))))
    while True:
        instance = fresh(numeric)
        say("\n" + "\n".join(listed(instance.given)), "bold", indent=2)
        typed = _typed(question.form)
        is_right = instance.which(typed) == 0
        lines = [diagnosis(question, instance, typed)]
        if numeric.is_drawn and not is_right:
            lines.append(tr("The answer was {key}.").format(key=instance.key_text))
        console().print(verdict(is_right, [to_text(line) for line in lines if line]))
        if not numeric.is_drawn:
            return is_right
        say("\n" + tr("Enter to go on, n for other numbers, q to quit"), "dim")
        if read_line() not in AGAIN:
            return is_right


def with_names_quoted(question: Question) -> str:
    """For a terminal, where a drawn name such as `first` would pass for a word."""
    marked = question.text
    for name in question.numeric.instance().given if question.numeric else ():
        marked = marked.replace(f"`{name}`", f"`` `{name}` ``")
    return to_text(marked)


def verdict(is_right: bool, reasons: list[str]) -> Padding:
    mark = text("✓ " + tr("Right."), "green") if is_right else text("✗ " + tr("Not quite."), "red")
    return Padding(Group(mark, *map(Prose, reasons)), (1, 0, 0, 2), expand=False)


def read_line() -> str:
    """An EOFError if the learner quits."""
    if sys.stdin.isatty() and sys.stdout.isatty():
        line = prompt("> ") + "\n"
    else:
        line = sys.stdin.buffer.readline().decode("utf-8-sig", errors="replace")
    if not line or line.strip() in QUIT:
        raise EOFError
    return line.strip()


def _typed(form: Form) -> list[float]:
    one = tr("Type a number, or q to quit.")
    row = tr("Type the numbers with commas between them, or q to quit.")
    while True:
        say("\n" + (row if form.is_row else one), "dim")
        try:
            if typed := form.numbers(read_line()):
                return typed
        except ValueError:
            continue


def for_the_player(numeric: Numeric, draws: int = 20) -> dict[str, Any]:
    """The player marks by itself, so it gets its draws in advance."""
    instances = [fresh(numeric) for _ in range(draws if numeric.is_drawn else 1)]
    return {
        "tolerance": numeric.tolerance,
        "draws": [
            {"given": listed(one.given), "values": [one.key, *one.wrong], "key": one.key_text}
            for one in instances
        ],
    }
