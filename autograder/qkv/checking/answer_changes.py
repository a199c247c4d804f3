"""Whether a statement may change a quiz answer, under its own name or another. Nothing is run."""

import ast
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from qkv.checking.notebook_code import is_changing_method
from qkv.names import DEFINITIONS, Names

Function = ast.FunctionDef | ast.Lambda

# Library functions that change their first argument.
_CHANGING_FUNCTIONS = {"insort", "heappush", "heappop", "setitem", "delitem", "iadd"}
_REORDERING = {"sort", "reverse"}
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.Gt: operator.gt,
    ast.In: lambda one, among: one in among,
    ast.NotIn: lambda one, among: one not in among,
}


def branch_taken(node: ast.AST, values: Mapping[str, Any]) -> list[ast.stmt] | None:
    """The statements that run, where the text and these variables tell, as with `if False:`."""
    try:
        match node:
            case ast.If(test):
                return node.body if _value(test, values) else node.orelse
            case ast.While(test) | ast.For(iter=test) if not _value(test, values):
                return node.orelse
    except (ValueError, TypeError, RecursionError):
        pass
    return None


def _value(node: ast.expr, values: Mapping[str, Any]) -> Any:
    match node:
        case ast.Name(name) if name in values:
            return values[name]
        case ast.UnaryOp(ast.Not(), operand):
            return not _value(operand, values)
        case ast.Compare(left, [sign], [right]) if type(sign) in _COMPARISONS:
            return _COMPARISONS[type(sign)](_value(left, values), _value(right, values))
        case ast.Call(ast.Name("range"), [ast.Constant(int(stop))]):
            return range(stop)
    return ast.literal_eval(node)


class Watch:
    """Is shown each statement that follows an answer, and learns its other names from them."""

    def __init__(self, name: str, functions: Mapping[str, Function]) -> None:
        self._name, self._functions = name, functions
        # How deep the list lies in each variable: 0 after `z = answer`, 1 after `z = [answer]`.
        self.depths: dict[str, int] = {}
        self._entered: set[tuple[Function, frozenset[tuple[str, int]]]] = set()

    def is_changed_by(self, statement: ast.stmt) -> bool:
        self._entered.clear()
        is_changed = self._changes(statement, {self._name})
        if isinstance(statement, ast.Assign) and self._depth(statement.value) is None:
            for target in statement.targets:
                self.depths.pop(getattr(target, "id", ""), None)
        return is_changed

    def _changes(self, node: ast.AST, guarded: set[str]) -> bool:
        """`guarded` has the answer's name, unless that would be a local variable here."""
        if isinstance(node, (*DEFINITIONS, ast.Lambda)):
            return getattr(node, "name", "") in guarded
        self._learn(node)
        match node:
            case ast.Name(name, ast.Store()) | ast.alias(name, None) | ast.alias(_, str(name)):
                return name in guarded
            case ast.comprehension():
                return any(self._changes(part, guarded) for part in (node.iter, *node.ifs))
            case ast.Attribute(owner, method) if _changes_options(method):
                if self._is_it(owner) or getattr(owner, "id", "") in guarded:
                    return True
            case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()) if name in guarded:
                return True
            case ast.Subscript(owner, _, ast.Store() | ast.Del()) if self._is_it(owner):
                return True
            case ast.Subscript(ast.Call(), ast.Constant(self._name), ast.Store()):
                return True  # As in `globals()["q_name"] = 2`.
            case ast.AugAssign(target) if self._is_it(target):
                return True
            case ast.Call() if self._call_changes(node):
                return True
        taken = branch_taken(node, {})
        parts = list(ast.iter_child_nodes(node)) if taken is None else list(taken)
        # A comprehension names its variables after it uses them.
        parts.sort(key=lambda part: not isinstance(part, ast.comprehension))
        return any(self._changes(part, guarded) for part in parts)

    def _call_changes(self, call: ast.Call) -> bool:
        match call:
            case ast.Call(ast.Name("exec"), [ast.Constant(str(code)), *_]):
                return self._name in code
            case ast.Call(ast.Attribute(ast.Name("list" | "set"), method), [first, *_]):
                return _changes_options(method) and self._is_it(first)
            case ast.Call(ast.Name(name)) if function := self._functions.get(name):
                return self._body_changes(function, call)
            case ast.Call(ast.Lambda() as function):
                return self._body_changes(function, call)
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [first, *_]):
                return name in _CHANGING_FUNCTIONS and self._is_it(first)
        return False

    def _body_changes(self, function: Function, call: ast.Call) -> bool:
        body = function.body if isinstance(function.body, list) else [ast.Expr(function.body)]
        parts = list(ast.walk(function))
        shared = {name for part in parts if isinstance(part, ast.Global) for name in part.names}
        local = {part.arg for part in parts if isinstance(part, ast.arg)} | Names(*body).binds
        parameters = [one.arg for one in (*function.args.posonlyargs, *function.args.args)]
        passed = dict(zip(parameters, call.args, strict=False))
        passed |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        outside = self.depths
        inside = {name: depth for name, depth in outside.items() if name not in local - shared}
        inside |= {name: d for name, one in passed.items() if (d := self._depth(one)) is not None}
        if (entry := (function, frozenset(inside.items()))) in self._entered:
            return False
        self._entered.add(entry)
        self.depths = inside
        try:
            return any(self._changes(statement, shared & {self._name}) for statement in body)
        finally:
            self.depths = outside

    def _learn(self, node: ast.AST) -> None:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(each)) if len(targets) == len(each):
                for target, depth in zip(targets, list(map(self._depth, each)), strict=True):
                    self._bind(target, depth)
            case ast.Assign(targets, value):
                for target in targets:
                    self._bind(target, self._depth(value))
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                self._bind(target, self._depth(value))
            case ast.For(target, values) | ast.comprehension(target, values):
                self._bind(target, _inward(self._depth(values)))
            case ast.Call(ast.Attribute(owner, "append"), [added]):
                self._bind(owner, self._depth_among([added]))

    def _bind(self, target: ast.expr, depth: int | None) -> None:
        if depth is None:
            return
        match target:
            case ast.Name(name):
                self.depths[name] = depth
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._bind(part, _inward(depth))
            case ast.Subscript(owner) | ast.Attribute(owner):
                self._bind(owner, depth + 1)

    def _is_it(self, node: ast.expr) -> bool:
        return self._depth(node) == 0

    def _depth(self, node: ast.expr) -> int | None:
        match node:
            case ast.Name(name):
                return self.depths.get(name)
            case ast.NamedExpr(value=value):
                return self._depth(value)
            case ast.Subscript(owner) | ast.Attribute(owner):
                return _inward(self._depth(owner))
            case ast.List(parts) | ast.Tuple(parts) | ast.Dict(values=parts):
                return self._depth_among(parts)
            case ast.Call(ast.Name("dict"), [], keywords):
                return self._depth_among(keyword.value for keyword in keywords)
            case ast.BoolOp(values=parts):
                return _inward(self._depth_among(parts))
            case ast.IfExp(_, one, other):
                return _inward(self._depth_among([one, other]))
        return None

    def _depth_among(self, parts: Iterable[ast.expr]) -> int | None:
        """In a container of these."""
        return min((d + 1 for d in map(self._depth, parts) if d is not None), default=None)


def _inward(depth: int | None) -> int | None:
    return depth - 1 if depth else None


def _changes_options(method: str) -> bool:
    return is_changing_method(method) and method not in _REORDERING
