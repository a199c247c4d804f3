"""An answer's own code: which functions it reaches, and their syntax with each node numbered."""

import ast
import copy
import functools
import inspect
import linecache
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType
from typing import Any

from qkv.running.calls import Failure
from qkv.running.reaching import reached

# A function's file, and its first line there.
Start = tuple[str, int]
MAX_NODES = 3000


class OwnCode:
    """A node's number is its site, which is the same in every process that has the same text."""

    def __init__(self, starts: Iterable[Start], source_of: Callable[[str], str]) -> None:
        self.starts: tuple[Start, ...] = ()
        self.nodes: list[ast.expr | ast.stmt] = []
        self.sites: dict[ast.AST, int] = {}
        self.parents: dict[ast.AST, ast.AST] = {}
        # Each top-level statement that defines one of the functions, with its file.
        self.definitions: dict[ast.stmt, str] = {}
        self._owners: list[ast.stmt] = []
        for filename, line in starts:
            body = _statements(source_of(filename))
            found = next((one for one in body if line <= (one.end_lineno or 0)), None)
            if found and len(self.nodes) < MAX_NODES:
                self.starts += ((filename, line),)
                if found not in self.definitions:
                    self._add(found, filename)

    @functools.cached_property
    def text(self) -> str:
        """Without comments and docstrings."""
        trees = copy.deepcopy(list(self.definitions))
        for node in (node for tree in trees for node in ast.walk(tree)):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value = ast.Constant(None)
        return "\n".join(map(ast.unparse, trees))

    @functools.cached_property
    def answers_lines(self) -> set[int]:
        """Those of its own cell that hold code."""
        return {n.lineno for site, n in enumerate(self.nodes) if self.is_in_answers_cell(site)}

    def definition_of(self, site: int) -> ast.stmt:
        return self._owners[site]

    def is_in_answers_cell(self, site: int) -> bool:
        return self.definitions[self._owners[site]] == self.starts[0][0]

    def place(self, site: int) -> Failure:
        """In the form that an exception's place has."""
        definition, line = self._owners[site], self.nodes[site].lineno
        filename = self.definitions[definition]
        name = "" if self.is_in_answers_cell(site) else getattr(definition, "name", "")
        return Failure("", "", filename, line, function=name)

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nodes that hold this one, from the nearest outward."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.AST:
        return next(one for one in (node, *self.around(node)) if isinstance(one, ast.stmt))

    def origin_of(self, site: int) -> int:
        """For a variable, where it was last set. A value that is unpacked is not noted there."""
        node, owner = self.nodes[site], self._owners[site]
        stores = [
            other
            for other in ast.walk(owner)
            if isinstance(other, ast.Name) and isinstance(other.ctx, ast.Store)
            if other.id == getattr(node, "id", None) and other.lineno < node.lineno
        ]
        return self.sites[max(stores, key=lambda other: other.lineno)] if stores else site

    def is_filled(self, site: int) -> bool:
        """Whether this is a variable whose entries are set or appended elsewhere."""
        name = getattr(self.nodes[site], "id", "")
        return any(
            getattr(node.value, "id", None) == name
            for node in ast.walk(self._owners[site])
            if (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
            or (isinstance(node, ast.Attribute) and node.attr == "append")
        )

    def failing(self, error: Failure) -> list[int]:
        """The sites of the statement that raised, without the statements inside it."""
        holding = [
            node
            for node, owner in zip(self.nodes, self._owners, strict=True)
            if isinstance(node, ast.stmt) and self.definitions[owner] == error.filename
            if node.lineno <= error.line <= (node.end_lineno or 0)
        ]
        if not holding:
            return []
        parts = (one for one in ast.iter_child_nodes(holding[-1]) if isinstance(one, ast.expr))
        nodes = [holding[-1], *(node for part in parts for node in ast.walk(part))]
        return [self.sites[node] for node in nodes if node in self.sites]

    def _add(self, definition: ast.stmt, filename: str) -> None:
        self.definitions[definition] = filename
        for node in ast.walk(definition):
            self.parents |= dict.fromkeys(ast.iter_child_nodes(node), node)
            if isinstance(node, ast.expr | ast.stmt):
                self.sites[node] = len(self.nodes)
                self.nodes.append(node)
                self._owners.append(definition)


def own_functions(answer: Any) -> list[FunctionType]:
    """Those of the answer's own notebook that it may call, itself first."""
    members = vars(answer).values() if isinstance(answer, type) else [inspect.unwrap(answer)]
    first = next((one for one in members if isinstance(one, FunctionType)), None)
    if first is None:
        return []
    scope = first.__globals__
    found = reached(answer, scope, scope)[1].values()
    others = [f for f in found if isinstance(f, FunctionType) and f.__globals__ is scope]
    return [first, *sorted((other for other in others if other is not first), key=start_of)]


def start_of(function: FunctionType) -> Start:
    return function.__code__.co_filename, function.__code__.co_firstlineno


def source_here(filename: str) -> str:
    return "".join(linecache.getlines(filename))


def read_here(answer: Any) -> OwnCode:
    return OwnCode(map(start_of, own_functions(answer)), source_here)


@functools.lru_cache(maxsize=32)
def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError):
        return []
