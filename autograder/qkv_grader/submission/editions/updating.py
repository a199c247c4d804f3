"""Carrying work over from the edition that it was done on to the paper that is graded."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from qkv.checking.drawing import ID_NAME
from qkv.language import tr
from qkv_grader.course import Assignment, Question
from qkv_grader.flags import Flag
from qkv_grader.submission.cells.document import SubmittedCell
from qkv_grader.submission.cells.draft import Draft, listing
from qkv_grader.submission.cells.template import Role, Slot, template_of
from qkv_grader.submission.cells.undo_damage import insert_cell
from qkv_grader.submission.editions.paper import Paper
from qkv_grader.submission.editions.recognise import lines_of


def bring_up_to_date(draft: Draft, assignment: Assignment) -> None:
    """The instructor's later edits go into the draft. None of them is a repair."""
    if assignment is draft.template.assignment:
        return
    draft.template, had = template_of(assignment), draft.slots
    draft.slots = {}
    by_id = {slot.source.get("id"): slot for slot in draft.template.slots if not slot.name}
    for cell, old in had.items():
        new = draft.template.by_name.get(old.name) or by_id.get(old.source.get("id", ""))
        if new and (new.kind, new.is_locked) == (old.kind, old.is_locked):
            draft.slots[cell] = new
            if old.role is Role.SUPPORT:
                _keep_what_was_provided(draft, cell, old)
            if new.is_locked or (new.is_answer and old.is_untouched(cell.text)):
                cell.text = new.text
        elif old.is_locked and old.role is not Role.SUPPORT and cell in draft.cells:
            draft.cells.remove(cell)
    present = {draft.slots.get(cell) for cell in draft.cells}
    for slot in draft.template.slots:
        if slot.is_locked and not slot.is_withdrawn and slot not in present:
            insert_cell(draft, slot, slot.text)


def _keep_what_was_provided(draft: Draft, cell: SubmittedCell, old: Slot) -> None:
    """An answer may use an import or a helper that the set-up no longer has."""
    support = (slot for slot in draft.template.slots if slot.role is Role.SUPPORT)
    provided = {name for slot in support for one in slot.statements for name in one.binds}
    if (
        gone := [one.text for one in old.statements if one.binds - provided]
    ) and cell in draft.cells:
        draft.cells.insert(draft.cells.index(cell), SubmittedCell("code", "\n".join(gone)))


def right_answers(paper: Paper, answers: Mapping[str, Any]) -> set[str]:
    right = set()
    for question in paper.assignment.questions:
        with suppress(ValueError):
            if (given := question.form.read(answers.get(question.id))) and (
                question.numeric.instance(answers.get(ID_NAME)).which(given) == 0
                if question.numeric
                else given == question.key
            ):
                right.add(question.id)
    return right


def doubts(
    paper: Paper, equals: list[Paper], lines: set[str], answers: Mapping[str, Any]
) -> Iterator[Flag]:
    """Where another reading of the editions would give other marks."""
    right = right_answers(paper, answers)
    if unsure := {name for other in equals for name in right ^ right_answers(other, answers)}:
        text = tr(
            "The file does not show which edition's order of options its answers follow: {names}. "
            "The edition that gives more marks was taken."
        )
        yield Flag("edition-unclear", text.format(names=listing(sorted(unsure))))
    if mixed := list(_from_another_edition(paper, lines)):
        text = tr("These questions stand as in another edition than the rest of the file: {names}.")
        yield Flag("editions-mixed", text.format(names=listing(mixed)))
    for question in (one for one in paper.disputed if one.id in answers):
        text = tr(
            "This work has an earlier wording of {name}, and is marked by the key kept for that. "
            "Today's key may differ. If the earlier one is wrong, correct it in {file}."
        )
        file = paper.keyed_by(question).file or f"editions/{paper.source.id}/"
        yield Flag("key-disputed", text.format(name=question.id, file=file))
    if paper.lacking and not paper.edition.is_released:
        names = listing(paper.lacking)
        told = tr("Your notebook lacks {names}. Tell your instructor if you got it like that.")
        text = tr(
            "Like the public lesson, it lacks {names}. No such release of yours is on record, so "
            "that earns nothing. If students had one, give those marks by hand."
        )
        yield Flag("edition-foreign", text.format(names=names), told.format(names=names))


def _from_another_edition(paper: Paper, lines: set[str]) -> Iterator[str]:
    def is_shown(asked: Question) -> bool:
        options = (f"{number}. {text}" for number, text in enumerate(asked.options, 1))
        return lines_of(["\n".join([asked.text, *options])]) <= lines

    for question in paper.assignment.questions:
        others = (
            other
            for edition in paper.editions
            for other in edition.assignment.questions
            if other.id == question.id and other.key != question.key
        )
        if not is_shown(question) and any(map(is_shown, others)):
            yield question.id
