"""Which definition of each answer counts, and which were lost to a syntax error."""

from dataclasses import dataclass, replace

from qkv.language import tr
from qkv_grader.submission.cells.document import SubmittedCell
from qkv_grader.submission.cells.draft import Draft, listing, place
from qkv_grader.submission.cells.template import Role
from qkv_grader.submission.code.statements import Statement
from qkv_grader.submission.code.syntax import Fault
from qkv_grader.submission.files.listing import shown

_MAX_LISTED_FAULTS = 5


@dataclass(frozen=True)
class Definition:
    cell: SubmittedCell
    part: Statement | Fault
    # The last one, where a later cell defines the name again. The better of the two counts.
    again: "Definition | None" = None

    @property
    def text(self) -> str:
        return "\n\n\n".join(one.part.text.strip() for one in (self, self.again) if one)

    @property
    def syntax_error(self) -> str | None:
        if not isinstance(fault := self.part, Fault):
            return None
        line = fault.text.split("\n")[fault.line - fault.start - 1]
        message = tr("Python cannot read {place}: {problem}. The line is: {text}")
        where = place(self.cell, fault.line)
        return message.format(
            place=where, problem=fault.problem.rstrip("."), text=shown(line.strip())
        )


def find_definitions(draft: Draft) -> dict[str, Definition]:
    """By name: the one that runs and is no stub, or else the last that does not run."""
    wanted = draft.template.wanted
    found: dict[str, Definition] = {}
    for cell in draft.own_code():
        for fault in draft.code(cell).faults:
            slot = draft.slots.get(cell)
            is_headless = slot and slot.asks_for and not draft.code(cell).statements
            name = slot.asks_for[0] if slot and is_headless and not fault.name else fault.name
            if name in wanted and (fault.name or name not in found):
                found[name] = Definition(cell, fault)
    written: dict[str, list[Definition]] = {}
    for cell, statement in draft.own_statements():
        for name in sorted(statement.defines & wanted.keys()):
            if not draft.template.is_stub(statement):
                written.setdefault(name, []).append(Definition(cell, statement))
    return found | {name: _settle(draft, name, each) for name, each in written.items()}


def check_of(draft: Draft, name: str) -> SubmittedCell | None:
    """The cell where nbgrader would test this exercise."""
    slot = draft.template.by_name.get(f"test_{name}")
    return next(iter(draft.cells_of(slot)), None) if slot else None


def _settle(draft: Draft, name: str, written: list[Definition]) -> Definition:
    """The one in the answer's own cell, or else the one that its check saw, and the last."""
    last, slot = written[-1], draft.template.wanted[name]
    if len(written) == 1:
        return last
    own = next((one.cell for one in written if draft.slots.get(one.cell) is slot), None)
    check = check_of(draft, name)
    cells = {own} if own else set(draft.cells[: draft.cells.index(check)] if check else ())
    first = next((one for one in reversed(written) if one.cell in cells), last)
    if first is last:
        message = tr("{name} is defined more than once. The last definition counts.")
        draft.note(message.format(name=name))
        return last
    message = tr("{name} is defined again at {place}. The better of the two counts.")
    draft.note(message.format(name=name, place=place(last.cell, last.part.start + 1)))
    return replace(first, again=last)


def note_code_repairs(draft: Draft) -> None:
    commands, faults = [], []
    for cell in draft.own_code():
        code, slot = draft.code(cell), draft.slots.get(cell)
        commands += [line for line in code.commands if line not in draft.template.lines]
        if "spaces" in code.mends:
            draft.note(tr("Full-width or invisible spaces in the code were made plain."))
        if "pasted" in code.mends:
            draft.note(tr("Pasted prompts or Markdown fences were taken out of the code."))
        if not (slot and (slot.role is Role.QUESTION or slot.is_untouched(cell.text))):
            own = [fault for fault in code.faults if not fault.text.startswith("q_")]
            faults += [place(cell, fault.line) for fault in own[:1]]
    if commands:
        message = tr("Notebook commands were not run: {commands}.")
        draft.note(message.format(commands=listing([*map(shown, dict.fromkeys(commands))])))
    for where in faults[:_MAX_LISTED_FAULTS]:
        message = tr("A statement was left out for a syntax error at {place}.")
        draft.note(message.format(place=where))
