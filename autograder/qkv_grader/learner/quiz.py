"""`qkv quiz`: practice in the terminal. It records nothing."""

import sys

from prompt_toolkit import ANSI, Application
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from qkv.checking.quiz_answers import read_answer
from qkv.language import current_language, tr
from qkv_grader.course import Course, Question
from qkv_grader.course.translation import translate_assignment
from qkv_grader.errors import UserError
from qkv_grader.learner.practice import QUIT, ask_numbers, read_line, verdict
from qkv_grader.learner.questions import questions_of
from qkv_grader.learner.terminal import Prose, bar, console, say, text
from qkv_grader.markup import to_text

FULL_WIDTH_DIGITS = "１２３４５６"


def play(course: Course, assignment_id: str) -> None:
    if not assignment_id:
        words = tr("Name a lesson, as in `qkv quiz 01`. Choose one of: {known}.")
        raise UserError(words.format(known=", ".join(course.assignment_ids)))
    lesson = translate_assignment(course.assignment(assignment_id), current_language())
    if not lesson.questions:
        raise UserError(tr("{assignment} has no quiz.").format(assignment=lesson.id))
    say(to_text(lesson.title), "bold")
    say(tr("This is practice: nothing that you choose here is recorded."), "yellow")
    ask = _ask_by_keys if sys.stdin.isatty() and sys.stdout.isatty() else _ask_by_line
    waiting, whole = questions_of(lesson), len(lesson.questions)
    try:
        while waiting:
            missed = []
            for position, question in enumerate(waiting):
                heading = _heading(position, len(waiting))
                if question.numeric:
                    is_right = ask_numbers(question, question.numeric, heading)
                else:
                    chosen = ask(question, heading)
                    console().print(_verdict(question, chosen))
                    is_right = chosen == question.key
                if not is_right:
                    missed.append(question)
            waiting = missed
            words = tr("Right so far: {right} of {whole}.")
            say("\n" + words.format(right=whole - len(missed), whole=whole), "bold")
            if missed:
                say(tr("Here is another try at the ones that you missed."))
    except (EOFError, KeyboardInterrupt):
        say("")
    words = tr(
        "Nothing was recorded. To get the marks, type each answer in its cell in {notebook}, "
        "and save."
    )
    say(words.format(notebook=f"{lesson.id}.ipynb"), "yellow")


def _heading(position: int, count: int) -> Text:
    words = tr("Question {number} of {count}").format(number=position + 1, count=count)
    return Text.assemble("\n", bar(position, count), "  ", words)


def _card(question: Question, heading: Text, chosen: set[int]) -> RenderableType:
    options = Table.grid(padding=(0, 1))
    options.add_column(no_wrap=True)
    options.add_column(overflow="fold")
    off, on = ("[ ]", "[x]") if question.several else ("( )", "(•)")
    for number, option in enumerate(question.options, 1):
        mark, style = (on, "bold") if number in chosen else (off, "")
        options.add_row(text(f"  {mark} {number}.", style), Prose(to_text(option), style))
    return Group(heading, Prose(to_text(question.text)), "", options)


def _verdict(question: Question, chosen: list[int]) -> RenderableType:
    reasons = [f"{n}. {to_text(question.explanations[n - 1])}" for n in chosen]
    if set(chosen) < set(question.key):
        reasons.append(tr("What you chose is right, but more options apply."))
    return verdict(chosen == question.key, reasons)


def _ask_by_keys(question: Question, heading: Text) -> list[int]:
    chosen: set[int] = set()
    keys, count = KeyBindings(), len(question.options)

    def choose(event: KeyPressEvent) -> None:
        if not question.several:
            chosen.clear()
        chosen.symmetric_difference_update({int(event.data)})

    def move(event: KeyPressEvent) -> None:
        down = event.key_sequence[0].key == "down"
        number = min(chosen, default=0 if down else 1) + (1 if down else -1)
        chosen.clear()
        chosen.add((number - 1) % count + 1)

    def answer(event: KeyPressEvent) -> None:
        if chosen:
            event.app.exit()

    for digit in (*map(str, range(1, count + 1)), *FULL_WIDTH_DIGITS[:count]):
        keys.add(digit)(choose)
    for arrow in () if question.several else ("up", "down"):
        keys.add(arrow)(move)
    keys.add("enter")(answer)
    for key in (*QUIT, "c-c", "c-d"):
        keys.add(key)(lambda event: event.app.exit(exception=EOFError))

    def picture() -> ANSI:
        several = tr("1 to {options} to tick or untick, Enter to answer, q to quit")
        hint = (
            several
            if question.several
            else tr("1 to {options} to choose, Enter to answer, q to quit")
        )
        out = console()
        with out.capture() as captured:
            out.print(
                _card(question, heading, chosen), text(f"\n{hint.format(options=count)}", "dim")
            )
        return ANSI(captured.get().rstrip("\n"))

    window = Window(FormattedTextControl(picture, show_cursor=False), dont_extend_height=True)
    Application(Layout(window), key_bindings=keys, erase_when_done=True).run()
    console().print(_card(question, heading, chosen))
    return sorted(chosen)


def _ask_by_line(question: Question, heading: Text) -> list[int]:
    """For a pipe, or a console that passes on whole lines only."""
    console().print(_card(question, heading, set()))
    while True:
        hint = tr("Type a number from 1 to {options}, or several such as 1 2, or q to quit.")
        say(hint.format(options=len(question.options)), "dim")
        try:
            if chosen := read_answer(read_line(), len(question.options)):
                return chosen
        except ValueError:
            continue
