"""Telling which released cell each handed-in cell is, with or without its metadata."""

import re
from collections import defaultdict

from qkv.language import tr
from qkv_grader.course.comments import wordless
from qkv_grader.flags import Flag
from qkv_grader.submission.cells.document import SubmittedCell
from qkv_grader.submission.cells.draft import Draft
from qkv_grader.submission.cells.quiz import assigns
from qkv_grader.submission.cells.template import Role, Slot, fenced_code

# The share of their words that an edited cell and its original have in common.
_SIMILAR = 0.6


def match_cells(draft: Draft) -> None:
    """From the surest evidence to the weakest."""
    _by_text_and_labels(draft)
    labelled = any(cell.grade_id in draft.template.by_name for cell in draft.cells)
    if draft.template.by_name and not labelled:
        draft.note(tr("The cells had lost their metadata, and were recognised by their content."))
    if any(slot.name for slot in _unmatched(draft)):
        _by_translation(draft)
        _by_definition(draft)
        _by_similarity(draft)
        _by_bindings(draft)
        if not labelled:
            _by_assignment(draft)
        _by_position(draft)
    _below_untouched_answers(draft)


def _unmatched(draft: Draft) -> list[Slot]:
    matched = set(draft.slots.values())
    return [slot for slot in draft.template.slots if slot not in matched]


def _free(draft: Draft) -> list[SubmittedCell]:
    return [cell for cell in draft.cells if cell not in draft.slots and cell.text.strip()]


def _by_text_and_labels(draft: Draft) -> None:
    template = draft.template
    by_id = {slot.source.get("id"): slot for slot in template.slots}
    by_text = defaultdict(list)
    for slot in template.slots:
        by_text[slot.text.strip()].append(slot)
    for cell in draft.cells:
        labelled = template.by_name.get(cell.grade_id)
        labelled = labelled or next((by_id[one] for one in cell.ids if one in by_id), None)
        same = by_text.get(cell.text.strip(), []) if cell.text.strip() else []
        # Pasting over a cell keeps its label, so a text that only one cell has is believed first.
        is_telling = len(same) == 1 and (same[0].is_locked or same[0].role is Role.EXERCISE)
        if labelled and (labelled in same or not is_telling):
            draft.slots[cell] = labelled
        elif len(same) == 1 and (same[0].role is not Role.OWN_ANSWER or same[0].asks_for):
            draft.slots[cell] = same[0]
        elif same and not same[0].is_answer:
            taken = set(draft.slots.values())
            draft.slots[cell] = next((slot for slot in same if slot not in taken), same[-1])


def _by_translation(draft: Draft) -> None:
    for cell in _free(draft):
        if cell.kind == "code":
            slot = draft.template.given_code.get(wordless(cell.text)) if "#" in cell.text else None
        else:
            slot = draft.template.translations.get(cell.text.strip())
        if slot:
            draft.slots[cell] = slot


def _by_definition(draft: Draft) -> None:
    for slot in _unmatched(draft):
        for cell in _free(draft) if slot.asks_for else ():
            if cell.kind == "code" and cell.may_define(slot.asks_for):
                draft.slots[cell] = slot
                break


def _by_similarity(draft: Draft) -> None:
    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text))

    wanted = draft.template.wanted
    free = {cell: words(cell.text) for cell in _free(draft) if not cell.may_define(wanted)}
    pairs = []
    for slot in _unmatched(draft):
        if not slot.is_answer and (known := words(slot.text)):
            for cell, found in free.items():
                share = len(known & found) / len(known | found)
                if cell.kind == slot.kind and (share >= _SIMILAR or slot.text in cell.text):
                    pairs.append((share, slot, cell))
    taken = set()
    for _, slot, cell in sorted(pairs, key=lambda pair: -pair[0]):
        if slot not in taken and cell not in draft.slots:
            draft.slots[cell] = slot
            taken.add(slot)


def _by_bindings(draft: Draft) -> None:
    """A short support cell with other values is told by its place and the names that it sets."""
    for slot in (slot for slot in _unmatched(draft) if slot.role is Role.SUPPORT):
        provided = {name for statement in slot.statements for name in statement.binds}
        for cell in _gap(draft, _start_of_gap(draft, slot)):
            statements = draft.code(cell).statements if cell.kind == "code" else []
            if provided and provided <= {name for one in statements for name in one.binds}:
                draft.slots[cell] = slot
                break


def _by_assignment(draft: Draft) -> None:
    """A question's answer cell is the first below the question that assigns to its name."""
    for slot in _unmatched(draft):
        if slot.role is not Role.QUESTION:
            continue
        below = draft.cells[_start_of_gap(draft, slot) :]
        for cell in (cell for cell in (*below, *draft.cells) if cell not in draft.slots):
            is_code = cell.kind == "code"
            text = cell.text if is_code else fenced_code(cell.text)
            is_prose = not is_code and len(re.findall(r"(?m)^ *[^#\s]", text)) > 1
            if assigns(text, slot.name) and not is_prose:
                draft.slots[cell] = slot
                break


def _start_of_gap(draft: Draft, slot: Slot) -> int:
    """The index just below the nearest released cell that comes before `slot`."""
    earlier = [
        (draft.slots[cell].position, index + 1)
        for index, cell in enumerate(draft.cells)
        if cell in draft.slots and draft.slots[cell].position < slot.position
    ]
    return max(earlier, default=(0, 0))[1]


def _gap(draft: Draft, start: int) -> list[SubmittedCell]:
    """The student's own cells from `start` to the next released one."""
    cells = []
    for cell in draft.cells[start:]:
        if cell in draft.slots:
            break
        is_empty = not (cell.text.strip() or cell.attachments)
        if not is_empty and not cell.may_define(draft.template.wanted):
            cells.append(cell)
    return cells


def _by_position(draft: Draft) -> None:
    """Free answers, such as an essay, have nothing to be recognised by but where they stand."""
    groups = defaultdict(list)
    for slot in _unmatched(draft):
        if slot.role is Role.OWN_ANSWER:
            groups[_start_of_gap(draft, slot), slot.kind].append(slot)
    gaps = {start: _gap(draft, start) for start, _ in groups}
    for (start, kind), slots in groups.items():
        cells = [cell for cell in gaps[start] if (cell.kind == "code") == (kind == "code")]
        for index, cell in enumerate(cells):
            draft.slots[cell] = slots[min(index, len(slots) - 1)]
        for slot in slots if len(cells) != len(slots) else ():
            message = tr("The cell for {name} could not be told for sure. See the cells around it.")
            draft.note(_flag("answer-cell-unclear", message, slot))


def _below_untouched_answers(draft: Draft) -> None:
    """nbgrader gives an untouched cell 0 without asking anyone, even with the answer next to it."""
    for slot in draft.template.slots:
        if slot.role is not Role.OWN_ANSWER or slot.asks_for:
            continue
        cells = draft.cells_of(slot)
        if not cells or not all(slot.is_untouched(cell.text) for cell in cells):
            continue
        index = draft.cells.index(cells[-1])
        below = _gap(draft, index + 1)
        if answers := [cell for cell in below if cell.kind == slot.kind]:
            draft.slots.update(dict.fromkeys(answers, slot))
            message = tr("The cell for {name} was untouched, so the one below is its answer.")
            draft.note(_flag("answer-below", message, slot, told=message))
        elif below or (index and _gap(draft, index - 1)):
            message = tr("The cell for {name} is untouched, but one beside it may hold the answer.")
            told = tr("Your cell for {name} is untouched. Answers belong in their own cells.")
            draft.note(_flag("answer-beside", message, slot, told))


def _flag(kind: str, message: str, slot: Slot, told: str = "") -> Flag:
    return Flag(kind, message.format(name=slot.name), told.format(name=slot.name))
