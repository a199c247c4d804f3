"""What a top-level statement defines, binds and reads."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from qkv.names import DEFINITIONS, Names

_KIT_CALLS = {"check", "check_quiz", "check_file", "own_numbers", "ready"}


@dataclass(eq=False)
class Statement:
    """Whole lines of a cell. Statements that share a line count as one."""

    nodes: list[ast.stmt]
    # The cell's lines above it.
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + self.text.count("\n") + 1

    @cached_property
    def key(self) -> str:
        """The same whatever the comments and layout."""
        try:
            return "".join(map(ast.dump, self.nodes))
        except (RecursionError, ValueError):
            return self.text

    @cached_property
    def names(self) -> Names:
        return Names(*self.nodes)

    @property
    def defines(self) -> set[str]:
        return self.names.defines

    @property
    def binds(self) -> set[str]:
        return self.names.binds

    @property
    def reads(self) -> set[str]:
        return self.names.reads

    @property
    def is_empty_definition(self) -> bool:
        return all(isinstance(node, DEFINITIONS) and _does_nothing(node) for node in self.nodes)

    @property
    def is_unfinished_definition(self) -> bool:
        """Whether the lines that follow could be meant as more of its body."""
        node = self.nodes[-1]
        return isinstance(node, DEFINITIONS) and not _returns(node.body)

    @property
    def is_kit_call(self) -> bool:
        """Whether it is a visible check, or a demonstration under `if ready(...)`."""
        node = self.nodes[0]
        call = node.test if isinstance(node, ast.If) else getattr(node, "value", None)
        if len(self.nodes) > 1 or self.defines or not isinstance(node, ast.If | ast.Expr):
            return False
        function = call.func if isinstance(call, ast.Call) else None
        return getattr(function, "id", getattr(function, "attr", "")) in _KIT_CALLS


def statements_of(tree: ast.Module, lines: list[str], offset: int = 0) -> Iterator[Statement]:
    """The tree was parsed from `lines`, which stand below `offset` others in their cell."""
    spans: list[tuple[int, int, list[ast.stmt]]] = []
    for node in tree.body:
        start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
        while start and getattr(node, "decorator_list", ()) and not lines[start].startswith("@"):
            start -= 1
        nodes = [node]
        if spans and start < spans[-1][1]:
            start, _, earlier = spans.pop()
            earlier.append(node)
            nodes = earlier
        spans.append((start, node.end_lineno or node.lineno, nodes))
    for start, end, nodes in spans:
        yield Statement(nodes, offset + start, "\n".join(lines[start:end]))


def code_of(statements: list[Statement]) -> str:
    """The statements on the lines where they stood, with blank lines between."""
    lines: list[str] = []
    for statement in statements:
        lines += [""] * (statement.start - len(lines)) + statement.text.split("\n")
    return "\n".join(lines)


def _returns(body: list[ast.stmt]) -> bool:
    """Whether the block ends in a `return`, or in branches that all leave the function."""
    last = body[-1] if body else None
    while isinstance(last, ast.If) and last.orelse:
        if not isinstance(last.body[-1], ast.Raise) and not _returns(last.body):
            return False
        if isinstance(last := last.orelse[-1], ast.Raise):
            return True
    if isinstance(last, ast.With | ast.Try):
        return _returns(last.body)
    return isinstance(last, ast.Return)


def _does_nothing(node: ast.stmt) -> bool:
    if isinstance(node, DEFINITIONS):
        return all(map(_does_nothing, node.body))
    if isinstance(node, ast.Raise):
        error = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
        return isinstance(error, ast.Name) and error.id == "NotImplementedError"
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass)
