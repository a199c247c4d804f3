"""What a top-level statement defines, binds and reads."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_KIT_CALLS = {"check", "check_quiz", "check_file", "ready"}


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
    def defines(self) -> set[str]:
        """Its functions and classes."""
        names = set()
        for node in self._outer_nodes:
            if isinstance(node, _DEFINITIONS):
                names.add(node.name)
            elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
                names |= {target.id for target in node.targets if isinstance(target, ast.Name)}
        return names

    @cached_property
    def binds(self) -> set[str]:
        names = set(self.defines)
        for node in self._outer_nodes:
            if isinstance(node, ast.alias):
                names.add(node.asname or node.name.partition(".")[0])
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.add(node.id)
        return names

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it needs, now or when its functions are called."""
        loaded, stored = set[str](), set[str]()
        for node in (inner for outer in self.nodes for inner in ast.walk(outer)):
            if isinstance(node, ast.Name):
                (loaded if isinstance(node.ctx, ast.Load) else stored).add(node.id)
            elif isinstance(node, ast.arg):
                stored.add(node.arg)
        return loaded - stored if isinstance(self.nodes[0], _DEFINITIONS) else loaded

    @property
    def is_empty_definition(self) -> bool:
        return all(isinstance(node, _DEFINITIONS) and _does_nothing(node) for node in self.nodes)

    @property
    def is_unfinished_definition(self) -> bool:
        """Whether the lines that follow could be meant as more of its body."""
        node = self.nodes[-1]
        return isinstance(node, _DEFINITIONS) and not _returns(node.body)

    @property
    def is_kit_call(self) -> bool:
        """Whether it is a visible check, or a demonstration under `if ready(...)`."""
        node = self.nodes[0]
        call = node.test if isinstance(node, ast.If) else getattr(node, "value", None)
        if len(self.nodes) > 1 or self.defines or not isinstance(node, ast.If | ast.Expr):
            return False
        function = call.func if isinstance(call, ast.Call) else None
        return getattr(function, "id", getattr(function, "attr", "")) in _KIT_CALLS

    @cached_property
    def _outer_nodes(self) -> list[ast.AST]:
        nodes: list[ast.AST] = list(self.nodes)
        for node in nodes:
            if not isinstance(node, _SCOPES):
                nodes.extend(ast.iter_child_nodes(node))
        return nodes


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
    if isinstance(node, _DEFINITIONS):
        return all(map(_does_nothing, node.body))
    if isinstance(node, ast.Raise):
        error = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
        return isinstance(error, ast.Name) and error.id == "NotImplementedError"
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass)
