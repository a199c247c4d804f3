"""A submission while it is being repaired."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from qkv.language import tr
from qkv_grader.submission.cells.document import SubmittedCell
from qkv_grader.submission.cells.template import Slot, Template
from qkv_grader.submission.code.statements import Statement
from qkv_grader.submission.code.syntax import Code, read_code


@dataclass
class Draft:
    template: Template
    cells: list[SubmittedCell]
    is_script: bool
    repairs: list[str]
    # Which released cell each one is. Several may be the same, and the student's own are none.
    slots: dict[SubmittedCell, Slot] = field(default_factory=dict)
    _parsed: dict[SubmittedCell, tuple[str, Code]] = field(default_factory=dict)

    def note(self, repair: str) -> None:
        if repair not in self.repairs:
            self.repairs.append(repair)

    def note_layout(self, repair: str) -> None:
        """A repair that makes sense only where there are cells."""
        if not self.is_script:
            self.note(repair)

    def cells_of(self, slot: Slot) -> list[SubmittedCell]:
        return [cell for cell in self.cells if self.slots.get(cell) is slot]

    def is_locked(self, cell: SubmittedCell) -> bool:
        return cell in self.slots and self.slots[cell].is_locked

    def code(self, cell: SubmittedCell) -> Code:
        if cell not in self._parsed or self._parsed[cell][0] is not cell.text:
            self._parsed[cell] = cell.text, read_code(cell.text)
        return self._parsed[cell][1]

    def own_code(self) -> list[SubmittedCell]:
        """The code cells that the student may write in."""
        return [cell for cell in self.cells if cell.kind == "code" and not self.is_locked(cell)]

    def own_statements(self) -> Iterator[tuple[SubmittedCell, Statement]]:
        for cell in self.own_code():
            for statement in self.code(cell).statements:
                yield cell, statement


def place(cell: SubmittedCell, line: int) -> str:
    if cell.number:
        return tr("line {line} of cell {cell}").format(line=line, cell=cell.number)
    return tr("line {line}").format(line=line)


def listing(names: list[str]) -> str:
    return ", ".join(names[:6]) + (", …" if len(names) > 6 else "")
