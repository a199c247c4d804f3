"""Three versions of a file or cell: as it was copied, the instructor's, and the package's."""

from collections.abc import Sequence
from enum import Enum, auto

from qkv_grader.course.digests import cell_digest, cell_digests, cell_key
from qkv_grader.course.source import Cell


class Choice(Enum):
    SAME = auto()
    TAKE = auto()
    # Only the instructor changed it.
    EDITED = auto()
    # Both did. The instructor's stands.
    CONFLICT = auto()


def choose(
    copied: dict[str, str], ours: dict[str, str], package: dict[str, str]
) -> dict[str, Choice]:
    """Each holds digests by name. Being absent is a version too."""

    def one(name: str) -> Choice:
        if ours.get(name) == package.get(name):
            return Choice.SAME
        if ours.get(name) == copied.get(name):
            return Choice.TAKE
        return Choice.EDITED if package.get(name) == copied.get(name) else Choice.CONFLICT

    return {name: one(name) for name in package | copied}


def merge_cells(
    copied: dict[str, str], ours: Sequence[Cell], package: Sequence[Cell]
) -> tuple[list[Cell], dict[str, Choice]]:
    """The package's order holds, unless the instructor has moved cells."""
    mine, theirs = by_key(ours), by_key(package)
    digests = {key: cell_digest(cell) for key, cell in mine.items()}
    choices = choose(copied, digests, cell_digests(package))
    is_reordered = [key for key in mine if key in copied] != [key for key in copied if key in mine]
    order = _woven(list(mine), list(theirs)) if is_reordered else _woven(list(theirs), list(mine))
    cells = [(theirs if choices.get(key) is Choice.TAKE else mine).get(key) for key in order]
    return [cell for cell in cells if cell], choices


def by_key(cells: Sequence[Cell]) -> dict[str, Cell]:
    """A cell with no id, or with that of an earlier one, is the instructor's own."""
    keyed: dict[str, Cell] = {}
    for position, cell in enumerate(cells):
        key = cell_key(cell)
        keyed[key if key and key not in keyed else f"own cell {position}"] = cell
    return keyed


def _woven(leading: list[str], other: list[str]) -> list[str]:
    """What only `other` has goes right after what it follows there."""
    order, place = list(leading), 0
    for key in other:
        if key not in order:
            order.insert(place, key)
        place = order.index(key) + 1
    return order
