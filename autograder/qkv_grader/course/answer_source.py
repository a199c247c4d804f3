"""A catalogued answer's own code, lifted out of its file."""

import ast
import copy
import functools
import importlib
import inspect
from collections.abc import Mapping
from pathlib import Path

from qkv.names import needed_for
from qkv_grader.course.editing import edited

MARKERS = ("wrong", "right")
# Version 0.1.0 kept the helpers of its answers there, and a course's own may be copies of those.
RELEASED_GRADERS = "qkv_grader.graders."


class AnswerFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._code = path.read_bytes()
        self._editable: dict[str, dict[int, str]] = {}

    @functools.cached_property
    def statements(self) -> list[ast.stmt]:
        return _unmarked_statements(self._code)

    def edit(
        self, name: str, changes: Mapping[str, str], *further: Mapping[str, str]
    ) -> dict[int, str] | None:
        """The new text of each statement that changes, of `name` and its helpers in this file."""
        if name not in self._editable:
            self._editable[name] = {
                position: _without_docstrings(self.statements[position])
                for position in needed_for([name], self.statements)
                if not isinstance(self.statements[position], ast.Import | ast.ImportFrom)
            }
        before = self._editable[name]
        after = edited(list(before.values()), changes)
        for more in further:
            after = after and edited(after, more)
        if after is None:
            return None
        return {at: text for at, text in zip(before, after, strict=True) if text != before[at]}

    def source_of(self, name: str, rewritten: Mapping[int, str]) -> str:
        """The statements that `name` needs, which then stand on their own."""
        statements: list[ast.stmt] = []
        for position, statement in enumerate(self.statements):
            changed = position in rewritten
            statements += ast.parse(rewritten[position]).body if changed else [statement]
        return "\n\n".join(map(ast.unparse, _needed([name], statements, self.path.parent)))


def _needed(names: list[str], statements: list[ast.stmt], folder: Path) -> list[ast.stmt]:
    """What an answer imports from its neighbours is written out."""
    found: list[ast.stmt] = []
    for statement in (statements[at] for at in sorted(needed_for(names, statements))):
        if isinstance(statement, ast.ImportFrom) and (code := _neighbour(statement, folder)):
            imported = [alias.name for alias in statement.names]
            found += _needed(imported, _unmarked_statements(code), folder)
            renamed = (f"{a.asname} = {a.name}" for a in statement.names if a.asname)
            found += ast.parse("\n".join(renamed)).body
        else:
            found.append(statement)
    return found


def _neighbour(statement: ast.ImportFrom, folder: Path) -> bytes | None:
    module = statement.module or ""
    if statement.level == 1 and module:
        return (folder / f"{module}.py").read_bytes()
    if module.startswith(RELEASED_GRADERS) and module.endswith(".steps"):
        return inspect.getsource(importlib.import_module(module)).encode()
    return None


@functools.lru_cache(maxsize=16)
def _unmarked_statements(code: bytes) -> list[ast.stmt]:
    statements = ast.parse(code).body
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            statement.decorator_list = [
                decorator for decorator in statement.decorator_list if not _is_marker(decorator)
            ]
        elif isinstance(statement, ast.Assign):
            value = statement.value
            if isinstance(value, ast.Call) and _is_marker(value.func):
                statement.value = value.args[0]
    return [statement for statement in statements if not _lists_edits(statement)]


def _lists_edits(statement: ast.stmt) -> bool:
    """No part of any answer, even where its name is also that of a variable in one."""
    value = getattr(statement, "value", None)
    starts_edits = isinstance(value, ast.Call) and ast.unparse(value.func).endswith("edits_of")
    return starts_edits or isinstance(statement, ast.Expr)


def _is_marker(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in MARKERS


def _without_docstrings(statement: ast.stmt) -> str:
    """So that an edit cannot fit prose alone."""
    tree = copy.deepcopy(statement)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
    return ast.unparse(tree)
