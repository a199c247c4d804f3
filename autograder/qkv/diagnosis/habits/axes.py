"""Axes: which one an operation runs along, which two are swapped, and where a size is read."""

import ast
from collections.abc import Iterator

from qkv.diagnosis import exceptions
from qkv.diagnosis.habits.scope import Habit, Scope, name_of, number_in, operands
from qkv.mistakes import Mistake

REDUCTIONS = {"sum", "max", "amax", "min", "mean", "any", "all", "logsumexp"}
ALONG_AN_AXIS = {*REDUCTIONS, "softmax", "log_softmax", "cat", "concat", "concatenate", "split"}
ALONG_AN_AXIS |= {"repeat_interleave", "argsort", "argmax", "chunk"}
TAKES_A_COUNT_FIRST = {"split", "repeat_interleave", "chunk"}
AXES = (-1, -2, 1, 2, 0)

WRONG_AXIS = Mistake(
    "wrong-axis",
    "An operation runs along the wrong axis.",
    "Write down what each axis stands for there. Batch axes come first, so count from the end.",
)
AXIS_TYPED_IN = Mistake(
    "axis-typed-in",
    "An operation runs along a fixed axis, not the one that the caller asks for.",
    "Pass the `axis` argument on to every step that needs it.",
)
NO_AXIS = Mistake(
    "axis-not-given",
    "An operation is not told which axis to run along.",
    "Name the axis. Without one, many functions take the whole array.",
)
DROPPED_AXIS = Mistake(
    "reduced-axis-dropped",
    "A reduction drops its axis, so its result lines up with the wrong entries.",
    "Shapes are lined up from the last axis. Keep the reduced axis, with length 1.",
)
JOINED_NOT_STACKED = Mistake(
    "joined-not-stacked",
    "You join arrays along an axis that they already have, where they need a new one.",
    "`stack` makes a new axis.",
)
TRANSPOSES_BATCH_AXES = Mistake(
    "transposes-batch-axes",
    "Your transpose suits one number of axes only.",
    "Swap just the last two axes, counted from the end.",
)
WRONG_AXES_SWAPPED = Mistake(
    "wrong-axes-swapped",
    "A transpose swaps the wrong two axes.",
    "Write down the shape before it, and the shape that the next step needs.",
)
DOT_FOR_MATMUL = Mistake(
    "dot-for-matmul",
    "`dot` does not treat leading axes as a batch.",
    "The `@` operator does.",
)
LINEAR_TRANSPOSES = Mistake(
    "linear-transposes",
    "`linear` multiplies by the transpose of the matrix that it is given.",
    "Here a matrix has the shape (d_in, d_out), and a projection is `X @ W`.",
)
ENTRYWISE_PRODUCT = Mistake(
    "entrywise-product",
    "You multiply entry by entry where a matrix product is meant.",
    "`*` pairs up equal positions. The matrix product is `@`.",
)
PRODUCT_ORDER = Mistake(
    "product-order",
    "The two sides of a matrix product are in the wrong order.",
    "The rows of a product come from its left side, and the columns from its right.",
)
PRODUCT_TRANSPOSE = Mistake(
    "product-transpose",
    "One side of a matrix product is the wrong way round.",
    "The product sums over the last axis on the left and the last but one on the right. Write "
    "down both shapes.",
)
SIZE_FROM_WRONG_AXIS = Mistake(
    "size-from-wrong-axis",
    "You read a size from the wrong axis.",
    "Write down what each axis stands for. Batch axes come first, so count from the end.",
)


def _axis_of(call: ast.Call) -> ast.expr | None:
    named = next((one.value for one in call.keywords if one.arg in ("axis", "dim")), None)
    by_position = operands(call)[1 + (name_of(call) in TAKES_A_COUNT_FIRST) :]
    return named or next(iter(by_position), None)


def _typed_axis(node: ast.AST, scope: Scope) -> int | float | None:
    """The number, where this node is the axis of a call."""
    if number_in(node) is None:
        return None
    call = scope.parent(node)
    call = scope.parent(call) if isinstance(call, ast.keyword) else call
    is_axis = isinstance(call, ast.Call) and name_of(call) in ALONG_AN_AXIS
    return number_in(node) if is_axis and _axis_of(call) is node else None  # type: ignore[arg-type]


def _asked_axis(node: ast.AST, scope: Scope) -> Iterator[str]:
    if "axis" in scope.parameters and _typed_axis(node, scope) is not None:
        yield "axis"


def _other_axis(node: ast.AST, scope: Scope) -> Iterator[str]:
    if "axis" not in scope.parameters and (axis := _typed_axis(node, scope)) is not None:
        yield from (str(other) for other in AXES if other != axis)


def _with_an_axis(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and name_of(node) in ALONG_AN_AXIS and not _axis_of(node):
        for axis in ["axis"] if "axis" in scope.parameters else ["-1", "-2"]:
            yield scope.call(node, axis=axis)
            if name_of(node) in REDUCTIONS:
                yield scope.call(node, axis=axis, keepdims="True")


def _keeping_the_axis(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and name_of(node) in REDUCTIONS and _axis_of(node):
        is_kept = any(one.arg in ("keepdim", "keepdims") for one in node.keywords)
        yield from [] if is_kept else [scope.call(node, keepdims="True")]


def _stacked(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and name_of(node) in ("cat", "concatenate"):
        yield scope.call(node, "stack")


def _transposed(node: ast.AST) -> ast.expr | None:
    """What this node transposes."""
    if isinstance(node, ast.Call) and name_of(node) in ("t", "transpose", "swapaxes"):
        return next(iter(operands(node)), None)
    return node.value if isinstance(node, ast.Attribute) and node.attr in ("T", "mT") else None


def _swaps_two(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and len(operands(node)) == 3


def _last_two(node: ast.AST, scope: Scope) -> Iterator[str]:
    is_general = getattr(node, "attr", "") == "mT" or _swaps_two(node)
    if (array := _transposed(node)) and not is_general:
        yield f"{scope(array)}.swapaxes(-1, -2)"


def _other_two(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and (array := _transposed(node)) and _swaps_two(node):
        swapped = set(map(number_in, operands(node)[1:]))
        for first, second in ((-1, -2), (1, 2)):
            if swapped != {first, second}:
                yield f"{scope(array)}.swapaxes({first}, {second})"


def _factors(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Call) and name_of(node) in ("dot", "matmul", "mm", "bmm"):
        return operands(node) if len(operands(node)) == 2 else []
    is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)
    return [node.left, node.right] if is_product else []  # type: ignore[attr-defined]


def _dot(node: ast.AST, scope: Scope) -> Iterator[str]:
    if name_of(node) == "dot" and (factors := _factors(node)):
        yield " @ ".join(map(scope, factors))


def _linear(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Call(_, [rows, matrix, *bias], []) if name_of(node) == "linear":
            yield " + ".join([f"{scope(rows)} @ {scope(matrix)}", *map(scope, bias)])


def _star(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.BinOp(left, ast.Mult(), right) if number_in(left) is number_in(right) is None:
            if not isinstance(scope.parent(node), ast.Tuple | ast.Slice):
                yield f"{scope(left)} @ {scope(right)}"


def _other_order(node: ast.AST, scope: Scope) -> Iterator[str]:
    if factors := _factors(node):
        left, right = factors
        if inner := _transposed(right):
            yield f"{scope(inner)} @ {scope(left)}.swapaxes(-1, -2)"
        else:
            yield f"{scope(right)} @ {scope(left)}"


def _turned_factor(node: ast.AST, scope: Scope) -> Iterator[str]:
    def turned(factor: ast.expr) -> str:
        inner = _transposed(factor)
        return scope(inner) if inner else f"{scope(factor)}.swapaxes(-1, -2)"

    if factors := _factors(node):
        left, right = factors
        yield f"{scope(left)} @ {turned(right)}"
        if _transposed(left):
            yield f"{turned(left)} @ {scope(right)}"
            yield f"{turned(left)} @ {turned(right)}"


def _other_size(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Subscript(ast.Attribute(array, "shape"), axis) | ast.Call(
            ast.Attribute(array, "size"), [axis]
        ) if number_in(axis) is not None:
            yield from (f"{scope(array)}.shape[{n}]" for n in (-1, -2) if n != number_in(axis))
        case ast.Call(ast.Name("len"), [array]):
            yield from (f"{scope(array)}.shape[{n}]" for n in (-1, -2))


def _last_sizes(node: ast.AST, scope: Scope) -> Iterator[str]:
    match scope.parent(node):
        case ast.Assign([ast.Tuple(names)], value) if value is node:
            if ast.unparse(value).endswith((".shape", ".size()")):
                yield f"((1,) * {len(names)} + tuple({scope(node)}))[-{len(names)}:]"


HABITS = [
    Habit(exceptions.SHAPE_UNPACKED, _last_sizes, "values to unpack", is_at_error=True),
    Habit(NO_AXIS, _with_an_axis, r'missing 1 required .*"dim"', is_at_error=True),
    Habit(TRANSPOSES_BATCH_AXES, _last_two),
    Habit(AXIS_TYPED_IN, _asked_axis),
    Habit(DROPPED_AXIS, _keeping_the_axis),
    Habit(JOINED_NOT_STACKED, _stacked, is_a_guess=True),
    Habit(WRONG_AXIS, _other_axis),
    Habit(NO_AXIS, _with_an_axis),
    Habit(SIZE_FROM_WRONG_AXIS, _other_size),
    Habit(DOT_FOR_MATMUL, _dot),
    Habit(LINEAR_TRANSPOSES, _linear, "mat1 and mat2 shapes", is_at_error=True),
    Habit(LINEAR_TRANSPOSES, _linear, is_a_reason=True),
    Habit(ENTRYWISE_PRODUCT, _star, is_a_guess=True),
    Habit(WRONG_AXES_SWAPPED, _other_two, is_a_guess=True),
    Habit(PRODUCT_TRANSPOSE, _turned_factor, is_a_guess=True),
    Habit(PRODUCT_ORDER, _other_order, is_a_guess=True),
]
