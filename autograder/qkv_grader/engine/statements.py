"""A submission's statements, as the worker knows them."""

import ast
import builtins
import re
from collections.abc import Collection

from qkv.names import needed_for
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

    def line(self, filename: str, number: int) -> str:
        """The line is read from the submission, so that it cannot carry a hidden input."""
        cell = re.fullmatch(r"<cell (\d{1,6})>", filename)
        if not cell or int(cell[1]) not in self.bodies:
            return ""
        lines = self._cells[int(cell[1])].source.split("\n")
        return lines[number - 1].strip()[:200] if 0 < number <= len(lines) else ""


def checked(failure: Failure) -> Failure:
    """A failure's fields come from the student's process, so none is taken on trust."""
    known = getattr(builtins, str(failure.kind), None)
    kind = failure.kind if isinstance(known, type) else "Exception"
    texts = (str(failure.text)[:400], str(failure.filename))
    return Failure(kind, *texts, int(failure.line), str(failure.code), str(failure.function))
