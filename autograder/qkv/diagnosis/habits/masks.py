"""Masks: which positions are picked, and what is put there."""

import ast
from collections.abc import Iterator

from qkv.diagnosis.habits.scope import Habit, Scope, name_of, number_in, operands
from qkv.mistakes import Mistake

MINUS_INFINITY = "float('-inf')"
HUGE_PENALTY = -1000
OTHER_TRIANGLE = {"tril": "triu", "triu": "tril"}
OTHER_BOUND = {ast.Lt: "<=", ast.LtE: "<", ast.Gt: ">=", ast.GtE: ">"}

INVERTED = Mistake(
    "positions-inverted",
    "A mask picks the opposite positions from those that you mean.",
    "Check what True stands for in the mask, and what this operation does where it is True.",
)
FINITE_BLOCK = Mistake(
    "blocked-with-a-number",
    "You block a position with a finite score.",
    "If the allowed scores are as low or lower, it still gets weight. Use a value below every "
    "finite score.",
)
TRIANGLE = Mistake(
    "wrong-triangle",
    "You take the wrong triangle, or start it on the wrong diagonal.",
    "Print it for a small example. Row i is a query: which keys may it see?",
)
ZERO_AS_BLOCKED = Mistake(
    "zero-taken-for-blocked",
    "You find the blocked positions by looking for zeros in a triangle of the scores.",
    "An allowed score can be exactly 0 too. Build the mask from the positions alone.",
)
BOUND = Mistake(
    "wrong-bound",
    "A comparison treats the case of two equal values the wrong way.",
    "Check in the exercise whether equal values count.",
)


def _role(node: ast.AST, scope: Scope) -> str:
    """Whether this node is the `mask` or the `fill` of an operation that fills positions."""
    match parent := scope.parent(node):
        case ast.Call() if name_of(parent) in ("where", "masked_fill", "masked_fill_"):
            roles = ("mask", "fill", "fill") if name_of(parent) == "where" else ("", "mask", "fill")
            return dict(zip(operands(parent), roles, strict=False)).get(node, "")  # type: ignore[call-overload]
        case ast.Subscript(_, ast.Name() | ast.UnaryOp() | ast.Compare() as index, ast.Store()):
            return "mask" * (index is node and number_in(node) is None)
        case ast.BinOp(left, ast.Mult(), right) if (number_in(right) or 0) <= HUGE_PENALTY:
            return "mask" * (left is node)
        case ast.Assign([ast.Subscript()], value):
            return "fill" * (value is node)
    return ""


def _inverted(node: ast.AST, scope: Scope) -> Iterator[str]:
    if _role(node, scope) == "mask":
        yield f"{scope(node)} == 0"


def _finite(node: ast.AST, scope: Scope) -> Iterator[str]:
    value = number_in(node)
    if value is not None and (value <= HUGE_PENALTY or _role(node, scope) == "fill"):
        yield MINUS_INFINITY


def _triangle(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Call(ast.Attribute(_, "tril" | "triu" as name)):
            args = [scope(one) for one in operands(node)[:1] if one in node.args]
            for which, diagonal in (("tril", "0"), ("triu", "1"), (OTHER_TRIANGLE[name], "0")):
                yield scope.call(node, which, [*args, diagonal], k=None, diagonal=None)


def _zero_as_blocked(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Compare(left, [ast.Eq()], [right]) if number_in(right) == 0:
            for call in ast.walk(scope.function):
                match call:
                    case ast.Call(callee, [ast.Name()], []) if name_of(call) == "tril":
                        yield f"{ast.unparse(callee)}({scope(left)} * 0 + 1) == 0"


def _bound(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Compare(left, [sign], [right]) if type(sign) in OTHER_BOUND:
            yield f"{scope(left)} {OTHER_BOUND[type(sign)]} {scope(right)}"


HABITS = [
    Habit(INVERTED, _inverted, is_a_guess=True),
    Habit(FINITE_BLOCK, _finite, is_a_guard=True),
    Habit(ZERO_AS_BLOCKED, _zero_as_blocked, is_a_guess=True),
    Habit(TRIANGLE, _triangle, is_a_guess=True),
    Habit(BOUND, _bound, is_a_guess=True),
]
