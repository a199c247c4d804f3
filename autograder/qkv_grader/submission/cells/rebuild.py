"""The notebook that nbgrader shows: each of the source's marked cells once, with the work in it."""

import copy
import itertools
import re
from typing import Any

from qkv.language import tr
from qkv_grader.submission.cells.document import SubmittedCell
from qkv_grader.submission.cells.draft import Draft, listing, place
from qkv_grader.submission.cells.quiz import Answer
from qkv_grader.submission.cells.template import Role, Slot
from qkv_grader.submission.cells.undo_damage import insert_cell
from qkv_grader.submission.code.definitions import Definition


def settle_answer_cells(
    draft: Draft, definitions: dict[str, Definition], answers: dict[Slot, Answer]
) -> dict[str, str]:
    """Leave exactly one cell to each answer, and return the work that was attempted."""
    attempts, gone = {}, []
    for slot in (slot for slot in draft.template.slots if slot.is_answer):
        cells = draft.cells_of(slot)
        defined = [definitions[name] for name in slot.asks_for if name in definitions]
        # Where the work stands, what it is, and what to show if its cell is another answer's.
        home, work, text = None, "", slot.text
        if defined:
            home = next((one.cell for one in defined if one.cell in cells), defined[0].cell)
            work = text = "\n\n\n".join(one.text for one in defined)
            if home not in cells:
                message = tr("The answer {name} was taken from {place}, outside its own cell.")
                where = place(home, defined[0].part.start + 1)
                draft.note_layout(message.format(name=slot.name, place=where))
        elif answer := answers.get(slot):
            home, work, text = answer.cell, answer.text, f"{slot.name} = {answer.value!r}"
        elif cells:
            home = cells[0]
            work = "" if _is_blank(draft, slot, home) else home.text.strip()
        else:
            gone.append(slot.name)
        for cell in cells:
            del draft.slots[cell]
        if home and (home in cells or _may_stand_in(draft, home, slot)):
            draft.slots[home] = slot
        else:
            insert_cell(draft, slot, text)
        if work:
            attempts[slot.name] = work
    if gone:
        message = tr("Answer cells were missing, and count as unanswered: {names}.")
        draft.note_layout(message.format(names=listing(gone)))
    return attempts


def _may_stand_in(draft: Draft, cell: SubmittedCell, slot: Slot) -> bool:
    # A scratch cell that became a question's cell would override the other answers in it.
    return not draft.is_script and cell not in draft.slots and slot.role is not Role.QUESTION


def _is_blank(draft: Draft, slot: Slot, cell: SubmittedCell) -> bool:
    if slot.role is Role.QUESTION or slot.is_untouched(cell.text):
        return True
    if cell.kind != "code" or not slot.asks_for:
        return not cell.text.strip()
    written = (s for s in draft.code(cell).statements if not draft.template.is_stub(s))
    return not any(statement.binds.intersection(slot.asks_for) for statement in written)


def notebook_of(draft: Draft) -> dict[str, Any]:
    taken = {str(slot.source.get("id")) for slot in draft.template.slots}
    fresh = (name for number in itertools.count(1) if (name := f"cell-{number}") not in taken)
    cells, used = [], set()
    for cell in draft.cells:
        slot = draft.slots.get(cell)
        source = slot.source if slot else {}
        name = str(source.get("id", ""))
        if name in used or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            name = next(fresh)
        used.add(name)
        is_marked = slot and slot.name
        data = {
            "id": name,
            "cell_type": cell.kind,
            "metadata": copy.deepcopy(source["metadata"]) if is_marked else {},
            "source": cell.text if slot else cell.text.strip("\n"),
        }
        attachments = cell.attachments
        if is_marked and source.get("attachments"):
            shown = {k: v for k, v in source["attachments"].items() if k in cell.text}
            attachments = shown if draft.is_locked(cell) else shown | attachments
        if cell.kind == "code":
            data |= {"execution_count": None, "outputs": []}
        elif attachments:
            data["attachments"] = copy.deepcopy(attachments)
        cells.append(data)
    metadata = copy.deepcopy(draft.template.assignment.notebook.get("metadata", {}))
    metadata.pop("celltoolbar", None)
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
