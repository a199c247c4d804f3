"""A matrix, as a grid of cells."""

from collections.abc import Callable, Collection, Sequence
from itertools import product

from qkv_grader.authoring.diagrams.lettering import LARGE, NORMAL, SMALL, label
from qkv_grader.authoring.diagrams.marks import (
    FAINT,
    INK,
    MUTED,
    PAPER,
    Label,
    Rect,
    Role,
    Shape,
    Side,
    around,
    hue,
    ink,
    outline,
    tint,
)
from qkv_grader.authoring.diagrams.things import Thing, number

CellTest = Callable[[int, int], bool]


class Matrix(Thing):
    def __init__(self, rows: int, columns: int, cell_width: float, cell_height: float) -> None:
        super().__init__(Rect(0, 0, columns * cell_width, rows * cell_height))
        self._rows, self._columns = range(rows), range(columns)
        self._cell = Rect(0, 0, cell_width, cell_height)

    def cell(self, row: int, column: int) -> Thing:
        x, y = self._columns[column] * self._cell.width, self._rows[row] * self._cell.height
        return self.region(self._cell.moved(x, y))

    def row(self, first: int, last: int | None = None) -> Thing:
        """One row, or those from `first` to `last` inclusive."""
        return self.block((first, 0), (first if last is None else last, -1))

    def column(self, first: int, last: int | None = None) -> Thing:
        return self.block((0, first), (-1, first if last is None else last))

    def block(self, first: tuple[int, int], last: tuple[int, int]) -> Thing:
        return self.region(around([self.cell(*first).body, self.cell(*last).body]))


def matrix(
    rows: int,
    columns: int,
    name: str = "",
    shape: str = "",
    role: Role = "plain",
    *,
    values: Sequence[Sequence[float | str]] | None = None,
    shade: Sequence[Sequence[float]] | None = None,
    lit_rows: Collection[int] = (),
    lit_columns: Collection[int] = (),
    lit: CellTest | Collection[tuple[int, int]] = (),
    masked: CellTest | Collection[tuple[int, int]] = (),
    roles: Callable[[int, int], Role] | None = None,
    row_labels: Sequence[str] = (),
    column_labels: Sequence[str] = (),
    split_rows: Collection[int] = (),
    split_columns: Collection[int] = (),
    layers: int = 1,
    cell: float = 16,
) -> Matrix:
    """With its name above and its shape below. Cells grow to hold their values and labels."""
    for table in (values, shade):
        if table is not None and [len(line) for line in table] != [columns] * rows:
            raise ValueError(f"The matrix {name} needs {rows} rows of {columns} values.")
    if len(row_labels) not in (0, rows) or len(column_labels) not in (0, columns):
        raise ValueError(f"The matrix {name} needs a label for each row or column, or for none.")
    listed = [at for chosen in (lit, masked) if not callable(chosen) for at in chosen]
    _require_within("row", rows, [*lit_rows, *split_rows, *(i for i, _ in listed)])
    _require_within("column", columns, [*lit_columns, *split_columns, *(j for _, j in listed)])
    cells = list(product(range(rows), range(columns)))
    texts = {} if values is None else {(i, j): label(number(values[i][j]), SMALL) for i, j in cells}
    lefts, tops = ([label(one, SMALL) for one in side] for side in (row_labels, column_labels))
    width = max([cell, *(mark.rect.width + 8 for mark in [*texts.values(), *tops])])
    height = max([cell, *(mark.rect.height + 8 for mark in [*texts.values(), *lefts])])
    whole = Matrix(rows, columns, max(width, height) if texts else width, height)
    body = whole.body

    for depth in range(layers - 1, 0, -1):
        sheet = body.moved(5 * depth, -5 * depth)
        whole.marks.append(Shape(outline(sheet), hue(role), tint(role, 0.1), 1))
        whole.reach = around([whole.reach, sheet])
    for i, j in cells:
        own, rect = roles(i, j) if roles else role, whole.cell(i, j).body
        is_lit = i in lit_rows or j in lit_columns or _is_among(lit, i, j)
        strength = 0.55 if is_lit else 0.16
        if shade is not None:
            strength = 0.03 + 0.67 * min(1, max(0, float(shade[i][j])))
        if _is_among(masked, i, j):
            whole.marks.append(Shape(outline(rect), FAINT, PAPER, 0.7))
            if not texts:
                slash = [(rect.left, rect.bottom), (rect.right, rect.top)]
                whole.marks.append(Shape(slash, FAINT, weight=0.7))
        else:
            whole.marks.append(Shape(outline(rect), tint(own, 0.6), tint(own, strength), 0.7))
    whole.marks.append(Shape(outline(body), hue(role), weight=1.4))
    cuts = [whole.row(0, i - 1) for i in split_rows]
    cuts += [whole.column(0, j - 1) for j in split_columns]
    whole.marks += [Shape(outline(cut.body), hue(role), weight=1.8) for cut in cuts]
    if shade is not None:  # The fill is taken, so an outline shows what is lit.
        picked = [*map(whole.row, lit_rows), *map(whole.column, lit_columns)]
        picked += [whole.cell(i, j) for i, j in cells if _is_among(lit, i, j)]
        whole.marks += [Shape(outline(one.body), INK, weight=1.8) for one in picked]
    whole.marks += [mark.at(whole.cell(*at).body.centre) for at, mark in texts.items()]

    for i, mark in enumerate(lefts):
        _add(whole, mark.outside(whole.row(i).body, "left", 6), "left")
    for j, mark in enumerate(tops):
        above = whole.column(j).body.moved(0, -5 * (layers - 1))
        _add(whole, mark.outside(above, "top", 2), "top")
    whole.caption(name, "top", LARGE if name.startswith("$") else NORMAL, ink(role))
    whole.caption(shape, "bottom", SMALL + 1, MUTED)
    return whole


def _require_within(axis: str, count: int, indices: Collection[int]) -> None:
    for index in indices:
        if index not in range(count):
            raise ValueError(f"The matrix has no {axis} {index}. They run from 0 to {count - 1}.")


def _is_among(chosen: CellTest | Collection[tuple[int, int]], row: int, column: int) -> bool:
    return chosen(row, column) if callable(chosen) else (row, column) in chosen


def _add(whole: Matrix, mark: Label, side: Side) -> None:
    whole.marks.append(mark)
    whole.extend(side, mark.rect)
