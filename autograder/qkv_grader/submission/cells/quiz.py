"""A submission's quiz answers, as the kit reads them, with a note of each repair."""

from dataclasses import dataclass
from typing import Any

from qkv.checking.typed_answers import AnswerReader, Reading, Statements, assigns
from qkv.language import tr
from qkv_grader.flags import Flag
from qkv_grader.submission.cells.document import SubmittedCell
from qkv_grader.submission.cells.draft import Draft, place
from qkv_grader.submission.cells.template import Role, Slot
from qkv_grader.submission.code.syntax import read_code

__all__ = ["Answer", "assigns", "read_answers"]


@dataclass(frozen=True)
class Answer:
    cell: SubmittedCell
    line: int
    text: str
    value: Any


def read_answers(draft: Draft) -> dict[Slot, Answer]:
    cells = draft.own_code()
    by_text = {cell.text: cell for cell in cells}

    def parse(text: str) -> Statements:
        code = draft.code(by_text[text]) if text in by_text else read_code(text)
        sound = [(one.start + 1, node) for one in code.statements for node in one.nodes]
        faulty = [(fault.start + 1, fault.text) for fault in code.faults]
        both: Statements = [*sound, *faulty]
        return sorted(both, key=lambda pair: pair[0])

    reader = AnswerReader((cell.text for cell in cells), parse, draft.template.by_name)
    answers = {}
    for slot in (slot for slot in draft.template.slots if slot.role is Role.QUESTION):
        own = [index for index, cell in enumerate(cells) if draft.slots.get(cell) is slot]
        if reading := reader.read(slot.name, own, slot.text):
            _note_repairs(draft, slot.name, reading, cells)
            typed = reading.answer
            answers[slot] = Answer(cells[typed.cell], typed.line, typed.text, typed.value)
    return answers


def _note_repairs(draft: Draft, name: str, reading: Reading, cells: list[SubmittedCell]) -> None:
    typed = reading.rival or reading.answer
    names = {"name": name, "place": place(cells[typed.cell], typed.line)}
    if reading.rival:
        ours = tr("{name} has another answer at {place}. The one in its own cell counts.")
        theirs = tr("You answered {name} twice. The answer in its own cell counts.")
        draft.note(Flag("two-answers", ours.format(**names), theirs.format(**names)))
    elif reading.found == "without name":
        draft.note(tr("The answer to {name} was typed without its name.").format(name=name))
    elif reading.found == "other cell":
        message = tr("The answer {name} was taken from {place}, outside its own cell.")
        draft.note_layout(message.format(**names))
