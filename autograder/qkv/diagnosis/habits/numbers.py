"""Numbers that do not belong: a size typed in, a rounding, a small constant."""

import ast
from collections.abc import Iterator

from qkv import mistakes
from qkv.diagnosis.habits.scope import Habit, Scope, name_of, number_in, operands
from qkv.mistakes import Mistake

MAX_SOURCES = 4

SIZE_TYPED_IN = Mistake(
    "size-typed-in",
    "A fixed size stands where the size depends on the input.",
    "Take it from an argument, or from an array's shape.",
)
EPSILON = Mistake(
    "epsilon-added",
    "The small constant that you add changes the result.",
    "Handle the case that it guards against separately, and leave the other cases exact.",
)
LOGARITHM_BASE = Mistake(
    "logarithm-base",
    "Your logarithm has the base 2 or 10.",
    "The formula has the natural one.",
)
OFF_BY_ONE = Mistake(
    "off-by-one",
    "A range or a slice starts or ends one place off.",
    "Each includes its start and leaves out its end. List its positions for a small example.",
)
FLOOR_DIVISION = Mistake(
    "floor-division",
    "`//` rounds the quotient down.",
    "`/` keeps its fraction.",
)


def _is_a_size(node: ast.AST, scope: Scope) -> bool:
    """A number, or a variable of the notebook, in a place where sizes go."""
    parent = scope.parent(node)
    is_outside = isinstance(node, ast.Name) and node.id not in scope.variables
    if not is_outside and not (isinstance(node, ast.Constant) and (number_in(node) or 0) >= 2):
        return False
    if isinstance(parent, ast.BinOp):
        return not (isinstance(parent.op, ast.Pow) and parent.right is node)
    call = scope.parent(parent) if isinstance(parent, ast.Tuple) else parent
    sized = ("sqrt", "view", "reshape", "ones", "zeros", "eye", "tri", "arange", "range", "split")
    return name_of(call) in sized and node is not getattr(call, "func", None)


def _size_from_the_input(node: ast.AST, scope: Scope) -> Iterator[str]:
    if not _is_a_size(node, scope):
        return
    line, parent = getattr(node, "lineno", 0), scope.parent(node)
    nearby = [
        one.id for one in ast.walk(scope.code.statement_of(node)) if isinstance(one, ast.Name)
    ]
    known = [n for n in [*nearby, *scope.parameters] if scope.variables.get(n, line) < line]
    sizes = [name for name in scope.parameters if name.startswith(("n_", "d_"))]
    arrays = [name for name in dict.fromkeys(known) if name not in sizes][:MAX_SOURCES]
    sizes += [f"{name}.shape[{axis}]" for name in arrays for axis in (-1, -2)]
    call = scope.parent(parent) if isinstance(parent, ast.Tuple) else parent
    yield from ["-1", *sizes] if name_of(call) in ("view", "reshape") else sizes
    if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Div) and parent.right is node:
        yield from (f"{size} ** 0.5" for size in sizes if not size.endswith("[-2]"))


def _unrounded(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and name_of(node) in ("round", "around", "int", "floor"):
        yield from map(scope, operands(node)[:1])


def _with_all_digits(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and name_of(node) in ("round", "around"):
        yield from map(scope, operands(node)[:1] if node.keywords or operands(node)[1:] else [])


def _natural_logarithm(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and name_of(node) in ("log2", "log10"):
        yield scope.call(node, "log")


def _exact_division(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.FloorDiv):
        yield f"{scope(node.left)} / {scope(node.right)}"


def _without_epsilon(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            if 0 < (number_in(right) or 0) <= 1e-3 or getattr(right, "id", "").startswith("eps"):
                yield scope(left)


def _by_one(node: ast.AST, scope: Scope) -> Iterator[str]:
    parent = scope.parent(node)
    is_bound = isinstance(parent, ast.Slice) or name_of(parent) in ("range", "arange")
    if is_bound and node is not getattr(parent, "func", None):
        yield from (f"{scope(node)} {sign} 1" for sign in "+-")


HABITS = [
    Habit(mistakes.ROUNDED, _with_all_digits, is_evident=True),
    Habit(mistakes.ROUNDED, _unrounded),
    Habit(LOGARITHM_BASE, _natural_logarithm),
    Habit(EPSILON, _without_epsilon, is_a_guard=True),
    Habit(FLOOR_DIVISION, _exact_division),
    Habit(OFF_BY_ONE, _by_one, is_a_guess=True),
    Habit(SIZE_TYPED_IN, _size_from_the_input, is_a_guess=True, is_a_reason=True),
]
