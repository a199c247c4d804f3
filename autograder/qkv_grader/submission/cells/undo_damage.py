"""Undoing what happened to cells: edited locks, changed types, splits and copies."""

import re
from collections.abc import Iterator
from dataclasses import replace

from qkv.language import tr
from qkv_grader.course.source import nbgrader_of
from qkv_grader.flags import Flag
from qkv_grader.submission.cells.document import SubmittedCell
from qkv_grader.submission.cells.draft import Draft, listing
from qkv_grader.submission.cells.template import Role, Slot, fenced_code
from qkv_grader.submission.code.syntax import is_other_language, read_code

_MAX_PIECES = 20


def undo_damage(draft: Draft) -> None:
    _restore_locked_cells(draft)
    _restore_types(draft)
    _join_split_code(draft)
    _revive_definitions(draft)
    _drop_spare_copies(draft)


def _restore_locked_cells(draft: Draft) -> None:
    """Each stands once, as released. What the student added becomes a cell of its own."""
    cells, seen, changed = [], set(), []
    for cell in draft.cells:
        if not draft.is_locked(cell):
            cells.append(cell)
            continue
        slot = draft.slots[cell]
        is_intact = cell.kind == slot.kind and slot.is_intact(cell.text)
        additions = "" if is_intact else _additions(draft, cell, slot)
        if (slot in seen or (not is_intact and slot.kind == "code")) and slot.name not in changed:
            changed.append(slot.name)
        pieces = [] if slot in seen else [cell]
        if additions.strip():
            # A test may need what was added, and what was added may need the set-up.
            pieces.insert(0 if slot.role is Role.OWN_TEST else 1, replace(cell, text=additions))
            if slot.role is Role.LOCKED_TEXT:
                message = tr("Text was typed into the read-only cell {name}, and stands below it.")
                told = tr(
                    "What you typed into the read-only cell {name} was kept, below that cell."
                )
                words = (text.format(name=slot.name) for text in (message, told))
                draft.note(Flag("typed-in-read-only", *words))
        cell.kind, cell.text = slot.kind, slot.text
        cells += pieces
        seen.add(slot)
    draft.cells = cells
    if changed:
        message = tr("Read-only cells had been changed or copied, and were restored: {names}.")
        draft.note(message.format(names=listing(changed)))


def _additions(draft: Draft, cell: SubmittedCell, slot: Slot) -> str:
    if cell.kind != "code" or slot.kind != "code":
        return _added_text(draft, cell, slot)
    lines = cell.text.split("\n")
    provided = {name for statement in slot.statements for name in statement.binds}
    known = {statement.key for statement in slot.source_statements} | slot.keys
    code = draft.code(cell)
    has_more = bool(code.faults)
    for statement in code.statements:
        is_edit = slot.role is Role.SUPPORT and statement.binds and statement.binds <= provided
        if statement.key in known or statement.is_kit_call or is_edit:
            lines[statement.start : statement.end] = [""] * (statement.end - statement.start)
        else:
            has_more = True
    return "\n".join(lines) if has_more else ""


def _added_text(draft: Draft, cell: SubmittedCell, slot: Slot) -> str:
    versions = [slot.text]
    if slot.kind != "code":
        versions += [text for text, one in draft.template.translations.items() if one is slot]
    known = {line.strip() for text in versions for line in text.split("\n")}
    # Prose that begins otherwise is a translation or an older wording, not an answer.
    is_reworded = all(text.split()[:3] != cell.text.split()[:3] for text in versions)
    is_task = nbgrader_of(slot.source).get("task")
    if cell.kind == slot.kind and is_reworded and not is_task:
        return ""
    return "\n".join(
        "" if _is_among(line.strip(), known) else line for line in cell.text.split("\n")
    )


def _is_among(line: str, known: set[str]) -> bool:
    """Saving in a code page turns what it lacks into `?`, and some signs into their lookalikes."""

    def fits(saved: str, original: str) -> bool:
        is_lost = not original.isascii() and (saved == "?" or not original.isalnum())
        return saved == original or is_lost

    alike = (other for other in known if len(other) == len(line))
    return line in known or any(all(map(fits, line, other)) for other in alike)


def _note_retyped(draft: Draft, name: str) -> None:
    message = tr("The answer {name} stood in a cell of another type, and was taken from there.")
    draft.note(message.format(name=name))


def _restore_types(draft: Draft) -> None:
    """Definitions wait, since a student may have switched an old attempt off on purpose."""
    for cell, slot in draft.slots.items():
        if slot.is_answer and cell.kind != slot.kind and not slot.asks_for:
            if slot.kind == "code":
                cell.text = fenced_code(cell.text)
            cell.kind = slot.kind
            _note_retyped(draft, slot.name)


def _join_split_code(draft: Draft) -> None:
    """Neither half of a definition that was split in the middle runs by itself."""
    for cell in [] if draft.is_script else draft.own_code():
        if not _is_cut_short(draft, cell) or cell not in draft.cells:
            continue
        text, pieces = cell.text, []
        for piece in _continuations(draft, cell):
            pieces.append(piece)
            # A split after a line's indentation, or inside a line, adds no line break.
            ways = [text + joint + piece.text for joint in ("\n", "", "\n    ")]
            whole = next((way for way in ways if not read_code(way).faults), None)
            text = whole or ways[0]
            if whole:
                cell.text = whole
                draft.cells = [other for other in draft.cells if other not in pieces]
                message = tr("A definition that was split after cell {cell} was joined again.")
                draft.note(message.format(cell=cell.number))
                if not _is_cut_short(draft, cell):
                    break


def _is_cut_short(draft: Draft, cell: SubmittedCell) -> bool:
    code = draft.code(cell)
    if code.faults:
        return any(fault.name for fault in code.faults)
    return bool(code.statements) and code.statements[-1].is_unfinished_definition


def _continuations(draft: Draft, cell: SubmittedCell) -> Iterator[SubmittedCell]:
    """The cells right below that make no sense by themselves."""
    start = draft.cells.index(cell) + 1
    for piece in draft.cells[start : start + _MAX_PIECES]:
        if piece.kind != "code" or not piece.text.strip():
            continue
        first = re.search(r"(?m)^([ \t]*)(?!#)(\S.*)", piece.text)
        is_another = draft.slots.get(piece) not in (None, draft.slots.get(cell))
        if is_another or (first and first[0].startswith(("def ", "class "))):
            return
        if first and not first[1] and not draft.code(piece).faults:
            return
        yield piece


def _revive_definitions(draft: Draft) -> None:
    """Code in a Markdown or raw cell counts where no code cell has that answer."""
    template = draft.template
    missing = set(template.wanted)
    for _, statement in draft.own_statements():
        if not template.is_stub(statement):
            missing -= statement.defines
    for cell in reversed(list(draft.cells)):
        slot = draft.slots.get(cell)
        is_dormant = cell.kind != "code" or is_other_language(cell.text)
        if not is_dormant or not cell.may_define(missing):
            continue
        if slot and (slot.is_locked or (slot.role is Role.PLAIN and cell.text == slot.text)):
            continue
        is_magic = cell.kind == "code"
        text = re.sub("%%.*", "", cell.text, count=1) if is_magic else fenced_code(cell.text)
        code = read_code(text)
        found = {fault.name for fault in code.faults if slot and fault.name in slot.asks_for}
        for statement in code.statements:
            if statement.defines & missing and not template.is_stub(statement):
                found |= set() if statement.key in template.quoted_keys else statement.defines
        if not found & missing:
            continue
        if text.split() == cell.text.split():
            cell.kind = "code"
        else:
            draft.cells.insert(
                draft.cells.index(cell) + 1, SubmittedCell("code", text, cell.number)
            )
        for name in sorted(found & missing):
            _note_retyped(draft, name)
        missing -= found
    for cell in draft.cells:
        slot = draft.slots.get(cell)
        if slot and slot.asks_for and cell.kind != "code":
            del draft.slots[cell]


def _drop_spare_copies(draft: Draft) -> None:
    """Untouched copies of an answer cell go, and the pieces of a written answer become one."""
    for slot in draft.template.slots:
        if not slot.is_answer or len(cells := draft.cells_of(slot)) < 2:
            continue
        if sum(cell.grade_id == slot.name for cell in cells) > 1:
            draft.note(tr("The cell for {name} had been copied or split.").format(name=slot.name))
        kept = [cell for cell in cells if not slot.is_untouched(cell.text)] or cells[:1]
        if slot.kind != "code":
            first = kept[0]
            first.text = "\n\n".join(dict.fromkeys(cell.text for cell in kept))
            first.attachments = {k: v for cell in cells for k, v in cell.attachments.items()}
            kept = [first]
        spare = set(cells) - set(kept)
        draft.cells = [cell for cell in draft.cells if cell not in spare]


def restore_missing_cells(draft: Draft) -> None:
    """Put back the read-only cells that are gone, and support cells that stand too late."""
    present = {draft.slots.get(cell) for cell in draft.cells}
    locked = [slot for slot in draft.template.slots if slot.is_locked and not slot.is_withdrawn]
    for slot in sorted(locked, key=lambda slot: slot.role is not Role.SUPPORT):
        if slot not in present:
            insert_cell(draft, slot, slot.text)
        elif slot.role is Role.SUPPORT:
            (cell,) = draft.cells_of(slot)
            index = draft.cells.index(cell)
            above = (draft.slots.get(other) for other in draft.cells[:index])
            if any(one and one.kind == "code" and one.position > slot.position for one in above):
                del draft.cells[index]
                insert_cell(draft, slot, slot.text)
                draft.note(tr("The cell {name} was moved back up.").format(name=slot.name))
    if gone := [slot.name for slot in locked if slot not in present and slot.kind == "code"]:
        message = tr("Read-only cells were missing, and were put back: {names}.")
        draft.note_layout(message.format(names=listing(gone)))


def insert_cell(draft: Draft, slot: Slot, text: str) -> SubmittedCell:
    """Support goes as early as it can, so that answers may use it; anything else goes late."""
    placed = [(i, draft.slots[c].position) for i, c in enumerate(draft.cells) if c in draft.slots]
    index = max((i + 1 for i, position in placed if position < slot.position), default=0)
    later = [i for i, position in placed if position > slot.position]
    if slot.role is Role.SUPPORT:
        index = min([index, *later])
    else:
        index = min((i for i in later if i >= index), default=len(draft.cells))
    cell = SubmittedCell(slot.kind, text)
    draft.cells.insert(index, cell)
    draft.slots[cell] = slot
    return cell
