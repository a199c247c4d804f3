"""A submission's statements, as the worker knows them."""

import ast
import builtins
import re
from collections.abc import Collection

from qkv.names import Names, needed_for
from qkv.running.calls import Failure
from qkv_grader.submission import CodeCell

# A cell's number, and a statement's position in it.
Place = tuple[int, int]


class Statements:
    def __init__(self, cells: list[CodeCell]) -> None:
        self._cells = cells
        self.bodies = {
            number: ast.parse(cell.source).body
            for number, cell in enumerate(cells)
            if not cell.own_test
        }
        self.by_place = {
            (number, position): statement
            for number, body in self.bodies.items()
            for position, statement in enumerate(body)
        }

    def needed(self, names: Collection[str], surely: bool = False) -> set[Place]:
        places = list(self.by_place)
        return {places[i] for i in needed_for(names, list(self.by_place.values()), surely)}

    def first_line(self, place: Place) -> str:
        return self.line(f"<cell {place[0]}>", self.by_place[place].lineno)

    def source(self, filename: str) -> str:
        cell = self._number(filename)
        return "" if cell is None else self._cells[cell].source

    def line(self, filename: str, number: int) -> str:
        """The line is read from the submission, so that it cannot carry a hidden input."""
        lines = self.source(filename).split("\n")
        return lines[number - 1].strip()[:200] if 0 < number <= len(lines) else ""

    def defined_at(self, filename: str, line: int) -> set[str]:
        """The functions and classes of the statement that this line is part of."""
        cell = self._number(filename)
        body = [] if cell is None else self.bodies[cell]
        return Names(*(one for one in body if one.lineno <= line <= (one.end_lineno or 0))).defines

    def _number(self, filename: str) -> int | None:
        cell = re.fullmatch(r"<cell (\d{1,6})>", filename)
        return int(cell[1]) if cell and int(cell[1]) in self.bodies else None


def checked(failure: Failure) -> Failure:
    """A failure's fields come from the student's process, so none is taken on trust."""
    known = getattr(builtins, str(failure.kind), None)
    kind = failure.kind if isinstance(known, type) else "Exception"
    texts = (str(failure.text)[:400], str(failure.filename))
    return Failure(kind, *texts, int(failure.line), str(failure.code), str(failure.function))
