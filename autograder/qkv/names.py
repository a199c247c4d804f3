"""The global names that a top-level statement defines, binds and reads."""

import ast
from collections.abc import Collection, Sequence
from functools import cached_property

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*DEFINITIONS, ast.Lambda)


class Names:
    """Of one statement, or of several that share a line."""

    def __init__(self, *statements: ast.stmt) -> None:
        self._statements = statements
        # Its functions and classes.
        self.defines: set[str] = set()
        # Those, and each other name that it gives a value. A star import binds `*`.
        self.binds: set[str] = set()
        # The names whose items or attributes it sets, as in `table[key] = 1`.
        self.fills: set[str] = set()
        nodes: list[ast.AST] = list(statements)
        for node in nodes:
            self._note(node)
            if isinstance(node, ast.comprehension):
                nodes += [node.iter, *node.ifs]
            elif not isinstance(node, _SCOPES):
                nodes += ast.iter_child_nodes(node)
        self.binds |= self.defines

    @cached_property
    def mentions(self) -> set[str]:
        """Every name in it, its functions' own variables included."""
        return {node.id for node in self._all_nodes() if isinstance(node, ast.Name)}

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it needs, now or when its functions are called."""
        loaded, stored = set[str](), set[str]()
        for node in self._all_nodes():
            if isinstance(node, ast.Name):
                (loaded if isinstance(node.ctx, ast.Load) else stored).add(node.id)
            elif isinstance(node, ast.arg):
                stored.add(node.arg)
        return loaded - stored if isinstance(self._statements[0], DEFINITIONS) else loaded

    def _all_nodes(self) -> list[ast.AST]:
        return [node for statement in self._statements for node in ast.walk(statement)]

    def _note(self, node: ast.AST) -> None:
        if isinstance(node, DEFINITIONS):
            self.defines.add(node.name)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            self.defines |= {target.id for target in node.targets if isinstance(target, ast.Name)}
        elif isinstance(node, ast.alias):
            self.binds.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self.binds.add(node.id)
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            self.fills |= {root_name(node)} - {""}


def root_name(node: ast.expr) -> str:
    """`table` in `table[key].size`. Empty where it starts with no name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")


def binds(statement: ast.stmt) -> set[str]:
    """The global names that a top-level statement may define or fill."""
    names = Names(statement)
    return names.binds | names.fills


def reads(statement: ast.stmt) -> set[str]:
    return Names(statement).mentions


def needed_for(
    names: Collection[str], statements: Sequence[ast.stmt], surely: bool = False
) -> set[int]:
    """The positions of the statements that define `names`, and all that those may use.

    With `surely`, a function's own variable is not taken for a global of the same name.
    """
    analysed = [Names(statement) for statement in statements]
    sources: dict[str, list[int]] = {}
    for position, one in enumerate(analysed):
        for name in one.binds | one.fills:
            sources.setdefault(name, []).append(position)
    waiting, needed = [*names, "*"], set[int]()
    while waiting:
        for position in sources.pop(waiting.pop(), ()):
            if position not in needed:
                needed.add(position)
                waiting += analysed[position].reads if surely else analysed[position].mentions
    return needed
