"""Demonstrations that wait for an exercise which the instructor has removed."""

import ast
from collections.abc import Sequence

from qkv_grader.course.source import DEMO_PREFIX, Cell, grade_id, text_of
from qkv_grader.submission.code.statements import Statement
from qkv_grader.submission.code.syntax import read_code


def cut_demonstrations(cells: Sequence[Cell]) -> dict[str, str]:
    """What is left of each, by grade_id: nothing, or the lines that later cells need."""
    code = [
        (cell, read_code(text_of(cell)).statements) for cell in cells if cell["cell_type"] == "code"
    ]
    if not (stuck := _never_run(code)):
        return {}
    left: dict[str, str] = {}
    needed: set[str] = set()
    for cell, statements in reversed(code):
        is_cut = not stuck.isdisjoint(statements)
        kept = set()
        for one in reversed(statements):
            if one not in stuck and (not is_cut or one.binds & needed or _waits_for(one)):
                kept.add(one)
                needed |= _takes(one)
        if is_cut:
            left[grade_id(cell)] = _lines_of(kept, statements, text_of(cell))
    return dict(reversed(left.items()))


def _never_run(code: list[tuple[Cell, list[Statement]]]) -> set[Statement]:
    """Those that wait for a missing answer, and those that use what such a one would have set."""
    shown = [one for cell, statements in code if _is_demo(cell) for one in statements]
    provided = {
        name
        for cell, statements in code
        for one in ([] if _is_demo(cell) else statements)
        for name in one.binds
    }
    removed = {name for one in shown for name in _waits_for(one)} - provided
    missing, stuck = set(removed), set()
    for one in shown:
        if _waits_for(one) & removed or _takes(one) & missing:
            stuck.add(one)
            missing |= one.binds - provided
        elif not _is_placeholder(one):
            provided |= one.binds
            missing -= one.binds
    return stuck


def _is_demo(cell: Cell) -> bool:
    return grade_id(cell).startswith(DEMO_PREFIX)


def _nodes(statement: Statement) -> list[ast.AST]:
    return [inner for node in statement.nodes for inner in ast.walk(node)]


def _waits_for(statement: Statement) -> set[str]:
    return {
        str(argument.value)
        for node in _nodes(statement)
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("ready", "qkv.ready")
        for argument in node.args
        if isinstance(argument, ast.Constant)
    }


def _takes(statement: Statement) -> set[str]:
    """What it reads and does not set itself: demonstrations reuse names such as `weights`."""
    nodes = _nodes(statement)
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
    return statement.reads - own


def _is_placeholder(statement: Statement) -> bool:
    """Such as `trace = None`, above the `if ready(...)` that gives it a value."""
    node = statement.nodes[0]
    return isinstance(node, ast.Assign) and ast.unparse(node.value) == "None"


def _lines_of(kept: set[Statement], statements: list[Statement], text: str) -> str:
    """Each statement with the comments above it."""
    lines, starts = text.split("\n"), [0, *(one.end for one in statements)]
    spans = (
        lines[at : one.end] for at, one in zip(starts, statements, strict=False) if one in kept
    )
    return "\n".join(line for span in spans for line in span).strip("\n")
