"""Code cells as statements, and the statements that give each name its present meaning."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from qkv.checking.drawing import ID_NAME
from qkv.checking.full_width import plain_answers
from qkv.names import DEFINITIONS, Names, root_name

# What `from module import *` binds, and so what any statement may read.
ANY_NAME = "*"

_RUNNING_MAGICS = {"time", "capture", "prun"}
_WRITING_MAGICS = {"writefile", "file"}
_CHANGING_METHODS = {*dir(list), *dir(set), *dir(dict), "fill", "put", "resize"} - {
    *dir(tuple),
    *dir(frozenset),
    *("get", "keys", "values", "items", "fromkeys", "__reversed__"),
}


def is_changing_method(name: str) -> bool:
    """Of a container or an array. Those of a tensor end in one underscore."""
    return name in _CHANGING_METHODS or (name.endswith("_") and not name.endswith("__"))


@dataclass(frozen=True, eq=False)
class Step:
    """A top-level statement."""

    node: ast.stmt
    # Its cell's position among those that were read.
    cell: int

    @cached_property
    def text(self) -> str:
        """The same whatever the comments and layout."""
        return ast.unparse(self.node)

    @cached_property
    def _names(self) -> Names:
        return Names(self.node)

    @cached_property
    def reads(self) -> set[str]:
        """Global names, and the files of the modules that it imports."""
        names = set(self._names.reads)
        for node in ast.walk(self.node):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names.add(f"{getattr(node, 'module', node.names[0].name)}.py")
        return names

    @cached_property
    def binds(self) -> set[str]:
        """Names, or the file that it writes."""
        if (magic := _cell_magic(self.node)) and magic[0] in _WRITING_MAGICS:
            return set(magic[1].split()[-1:])
        return self._names.binds

    @cached_property
    def changes(self) -> set[str]:
        """The names whose earlier value it builds on, as `sizes[0] = 1` and `x += 1` do."""
        inner = {root_name(o) for o in self._changed_owners if not isinstance(o, ast.Name)} - {""}
        inside = (self._names.fills | inner) - self.binds
        match self.node:
            case ast.AugAssign():
                return inside | self.binds
            case ast.Assign():
                return inside | (self.binds - self._names.defines) & self.reads
            case ast.Import([alias]) if "." in alias.name and not alias.asname:
                return self.binds
            case ast.Delete(targets):
                return inside | {target.id for target in targets if isinstance(target, ast.Name)}
        return inside

    @cached_property
    def may_change(self) -> set[str]:
        """`sizes.sort()` changes `sizes`, but `np.sort(sizes)` leaves the module as it was."""
        return {o.id for o in self._changed_owners if isinstance(o, ast.Name)} - self.binds

    @cached_property
    def _changed_owners(self) -> list[ast.expr]:
        called = [node.func for node in _own_nodes(self.node) if isinstance(node, ast.Call)]
        methods = [one for one in called if isinstance(one, ast.Attribute)]
        return [method.value for method in methods if is_changing_method(method.attr)]

    @cached_property
    def touches(self) -> set[str]:
        return self.binds | self.changes | self.may_change

    @cached_property
    def inputs(self) -> set[str]:
        """The names whose value it takes as it runs."""
        if self.is_definition:
            return set()
        names = [node for node in ast.walk(self.node) if isinstance(node, ast.Name)]
        return self.reads - {name.id for name in names if isinstance(name.ctx, ast.Store)}

    @property
    def value(self) -> ast.expr | None:
        """What it assigns."""
        return self.node.value if isinstance(self.node, ast.Assign | ast.AnnAssign) else None

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, DEFINITIONS) or isinstance(self.value, ast.Lambda)

    @property
    def is_blank(self) -> bool:
        """`None` for an answer, an empty id, or a definition that cannot give a result."""
        if isinstance(self.value, ast.Constant):
            return self.value.value is None or (self.value.value == "" and ID_NAME in self.binds)
        return _is_stub(self.node)


class Code:
    """Cells in the order in which they ran, or would run."""

    def __init__(self, sources: Iterable[str]) -> None:
        self.cells = {
            cell: [Step(node, cell) for node in statements_in(plain_answers(source)) or []]
            for cell, source in enumerate(sources)
        }
        self.steps = [step for steps in self.cells.values() for step in steps]
        self.texts = {step.text for step in self.steps}
        self._touching: dict[str, list[Step]] = {}
        self._positions = {step: position for position, step in enumerate(self.steps)}
        for step in self.steps:
            for name in step.touches:
                self._touching.setdefault(name, []).append(step)

    def meaning(self, name: str, before: Step | None = None) -> list[Step]:
        """The statement that last set `name`, and those that changed it since."""
        found: list[Step] = []
        for step in self._touching.get(name, []):
            if before and self._positions[step] >= self._positions[before]:
                break
            is_module = found and isinstance(found[0].node, ast.Import)
            if name in step.changes or (name in step.may_change and not is_module):
                found.append(step)
            elif name in step.binds and not (found and _leaves_standing(found[0], step)):
                found = [step]
        return found

    def origin(self, name: str) -> list[Step]:
        """Its meaning, and the meaning that each input to that had at the time, in order."""
        found: set[Step] = set()
        waiting = self.meaning(name)
        while waiting:
            if (step := waiting.pop()) not in found:
                found.add(step)
                waiting += [one for read in step.inputs for one in self.meaning(read, step)]
        return sorted(found, key=self._positions.__getitem__)

    def behind(self, names: Iterable[str]) -> list[str]:
        """These names, and all that their meanings depend on."""
        found = list(dict.fromkeys([*names, ANY_NAME]))
        for name in found:
            found += sorted({n for step in self.meaning(name) for n in step.reads} - set(found))
        return found


def _leaves_standing(earlier: Step, later: Step) -> bool:
    """Grading lets no stub hide an answer, and no variable of the same name a function."""
    if earlier.is_blank:
        return False
    is_data = later.value is not None and not later.is_definition
    return later.is_blank or (earlier.is_definition and is_data)


def statements_in(source: str) -> list[ast.stmt] | None:
    """None for a cell that has a syntax error."""
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        with warnings.catch_warnings(action="ignore"):
            return list(_singly(ast.parse(TransformerManager().transform_cell(source)).body))
    except (SyntaxError, ValueError, RecursionError):
        return None


def _singly(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        match node:
            case ast.Import(aliases):
                yield from (ast.Import([alias]) for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                yield from (ast.ImportFrom(module, [alias], level) for alias in aliases)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                pairs = zip(targets, values, strict=True)
                yield from (ast.copy_location(ast.Assign([t], v), node) for t, v in pairs)
            case _ if (magic := _cell_magic(node)) and magic[0] in _RUNNING_MAGICS:
                yield from statements_in(magic[2]) or []
            case ast.Expr(
                ast.Call(
                    ast.Attribute(attr="run_line_magic"),
                    [ast.Constant("time"), ast.Constant(str(timed))],
                )
            ):
                yield from statements_in(timed) or []
            case _:
                yield node


def _cell_magic(node: ast.stmt) -> list[str]:
    """Its name, options and body, from the call that IPython turns it into."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic"), [_, _, _] as arguments)):
            return [str(getattr(argument, "value", "")) for argument in arguments]
    return []


def _is_stub(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        methods = [part for part in node.body if isinstance(part, DEFINITIONS)]
        return any(map(_is_stub, methods)) or (not node.bases and all(map(_is_idle, node.body)))
    if not isinstance(node, DEFINITIONS):
        return False
    for line in node.body:
        if isinstance(line, ast.Raise) and "NotImplementedError" in ast.unparse(line):
            return True
        if any(isinstance(part, ast.Return) and not _is_idle(part) for part in _own_nodes(line)):
            return False
    return all(map(_is_idle, node.body))


def _own_nodes(statement: ast.stmt) -> list[ast.AST]:
    """Without the insides of nested functions."""
    nodes: list[ast.AST] = [statement]
    for node in nodes:
        nodes += [] if isinstance(node, DEFINITIONS) else ast.iter_child_nodes(node)
    return nodes


def _is_idle(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
    return False
