"""The quiz player: practice by keyboard, for self-learners only."""

from qkv.host import workspace_host
from qkv.language import tr
from qkv.widgets.base import show_widget


def quiz(assignment: str) -> None:
    """Play an assignment's quiz. Outside a workspace the keys are never loaded."""
    if not (host := workspace_host()):
        print(
            tr("The practice player is for self-study only. Type your answers in the cells below.")
        )
        return
    questions = host.quiz_questions(assignment)
    words = tr("Run this cell to practise the quiz here, or run `qkv quiz {assignment}`.")
    stand_in = {"text/plain": words.format(assignment=assignment)}
    show_widget(
        "quiz", {"questions": questions, "words": player_words()}, stand_in, ["quiz_numbers"]
    )


def player_words() -> dict[str, str]:
    return {
        "practice": tr("Practice only: nothing that you choose here is recorded."),
        "position": tr("Question {number} of {count}"),
        "focus": tr("To use the keyboard, click here, or press Tab once you have run this cell."),
        "chooseOne": tr("1 to {options} to choose, Enter to answer"),
        "chooseSeveral": tr("1 to {options} to tick or untick, Enter to answer"),
        "typeOne": tr("Type a number, and Enter to answer"),
        "typeRow": tr("Type the numbers with commas between them, and Enter to answer"),
        "keyWas": tr("The answer was {key}."),
        "redraw": tr("Other numbers (n)"),
        "goOn": tr("Enter to go on"),
        "answer": tr("Answer"),
        "next": tr("Next"),
        "right": tr("Right."),
        "wrong": tr("Not quite."),
        "incomplete": tr("What you chose is right, but more options apply."),
        "summary": tr("Right so far: {right} of {whole}."),
        "retry": tr("Try the missed ones again"),
        "restart": tr("Start again"),
        "reminder": tr(
            "Nothing was recorded. To get the marks, type each answer in its cell below, and save."
        ),
    }
