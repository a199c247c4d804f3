"""Last resorts: an operation or a setting that does not belong, or one variable for another."""

import ast
from collections.abc import Iterator

from qkv.diagnosis.habits.scope import Habit, Scope, name_of, number_in, operands
from qkv.mistakes import Mistake

ALTERING = {"clip", "clamp", "tanh", "relu", "sigmoid", "abs", "sqrt", "exp", "log", "layer_norm"}
ALTERING |= {"normalize", "log_softmax", "flip"}
NEEDED_SETTINGS = {"axis", "dim", "keepdim", "keepdims", "dtype"}

SPARE_OPERATION = Mistake(
    "spare-operation",
    "You apply an operation that the exercise does not ask for.",
    "Compare this line with the formula, piece by piece.",
)
SPARE_SETTING = Mistake(
    "spare-setting",
    "A keyword argument makes this call do something other than the exercise asks for.",
    "Look up what each one that you give does.",
)
WRONG_VARIABLE = Mistake(
    "wrong-variable",
    "You use one variable where another of the same shape is meant.",
    "Say what each name on this line holds by the time that it runs.",
)


def _without_operation(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Expr(call) if name_of(call).startswith("clip"):
            yield "pass"
        case ast.Call() if name_of(node) in ALTERING:
            yield from map(scope, operands(node)[:1])
        case ast.BinOp(left, ast.Mult() | ast.Add(), right) if number_in(right) is not None:
            yield scope(left)


def _without_setting(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call):
        names = (one.arg for one in node.keywords if one.arg and one.arg not in NEEDED_SETTINGS)
        yield from (scope.call(node, "", None, **{name: None}) for name in names)


def _other_variable(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Name) and (shape := scope.shapes.get(node.id)):
        is_for_its_shape = getattr(scope.parent(node), "attr", "") in ("shape", "size", "dtype")
        for name, line in () if is_for_its_shape else scope.variables.items():
            if name != node.id and line < node.lineno and scope.shapes.get(name) == shape:
                yield name


HABITS = [
    Habit(SPARE_OPERATION, _without_operation, is_a_guess=True),
    Habit(SPARE_SETTING, _without_setting, is_a_guess=True),
    Habit(WRONG_VARIABLE, _other_variable, is_a_guess=True, swaps_variables=True),
]
