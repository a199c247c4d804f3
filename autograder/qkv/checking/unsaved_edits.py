"""Deletions and reorderings that were run but not saved.

They are told cell by cell, because running whole cells twice or out of order is no edit.
"""

import ast
from collections.abc import Collection

from qkv.checking.notebook_code import Code, Step


class Comparison:
    """Of the statements that gave one name its value in the kernel, and would in the file."""

    def __init__(self, name: str, saved: Code, ran: Code, locked: Collection[int]) -> None:
        self._saved, self._ran = saved, ran
        in_file, in_kernel = saved.origin(name), ran.origin(name)
        self.names = {n for step in (*in_file, *in_kernel) for n in step.touches}
        is_same = _texts(in_file) == _texts(in_kernel)
        self._in_file = [] if is_same else [step for step in in_file if step.cell not in locked]
        self._in_kernel = [] if is_same else in_kernel

    def edited(self) -> Step | None:
        """A statement of a cell that last ran otherwise than the file has it."""
        for step in reversed(self._in_file):
            cell = self._saved.cells[step.cell]
            if (last := self._last_run(cell)) and self._bearing(last) != self._bearing(cell):
                return step
        held = [self._bearing(cell) for cell in self._saved.cells.values()]
        latest = {step.text: self._ran.cells[step.cell] for step in self._ran.steps}
        return next((s for s in self._in_kernel if self._bearing(latest[s.text]) not in held), None)

    def never_run(self) -> Step | None:
        """A statement that would alter the value, and that this kernel has not seen."""
        unseen = (step for step in self._in_file if step.text not in self._ran.texts)
        return next(unseen, None) if self._in_kernel else None

    def _bearing(self, cell: list[Step]) -> list[str]:
        return [step.text for step in cell if step.touches & self.names]

    def _last_run(self, cell: list[Step]) -> list[Step] | None:
        """The history does not say which cell ran, so a shared statement has to."""
        marks = {
            s.text
            for s in cell
            if s.touches and not isinstance(s.node, ast.Import | ast.ImportFrom)
        }
        others = [_texts(one) for one in self._saved.cells.values() if _texts(one) != _texts(cell)]
        runs = reversed(self._ran.cells.values())
        return next((r for r in runs if marks & {*_texts(r)} and _texts(r) not in others), None)


def _texts(steps: list[Step]) -> list[str]:
    return [step.text for step in steps]
