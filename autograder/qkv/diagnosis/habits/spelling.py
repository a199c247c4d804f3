"""Code that says the right thing in a way that Python, NumPy or torch refuses."""

import ast
import difflib
from collections.abc import Iterator

from qkv.diagnosis import exceptions
from qkv.diagnosis.habits.scope import Changes, Habit, Scope, name_of, number_in
from qkv.mistakes import Mistake

NUMPY = "__import__('numpy')"
MODULE_CLASSES = {"CrossEntropyLoss", "NLLLoss", "Softmax", "LogSoftmax"}
IN_NUMPY = {"dim": "axis", "keepdim": "keepdims"}
OTHER_NAMES = {"ln": ["log"]}
COMMON = ["backward", "zero_grad", "softmax", "masked_fill", "transpose", "swapaxes", "reshape"]
COMMON += ["shape", "matmul", "concatenate", "unsqueeze", "contiguous", "cross_entropy", "arange"]

CLASS_AS_FUNCTION = Mistake(
    "class-as-function",
    "You give your data to a class of `torch.nn`, which only builds a module from its settings.",
    "Build the module first and then call it, or use the function in `torch.nn.functional`.",
)
VIEW_OF_SCATTERED = Mistake(
    "view-of-scattered-memory",
    "`view` fails on a tensor whose numbers do not lie in memory in the order that it needs.",
    "That is common after a transpose. Change the shape with a method that can copy the numbers.",
)
TRANSPOSE_AS_IN_TORCH = Mistake(
    "transpose-as-in-torch",
    "You give NumPy's `transpose` two axes to swap, as in torch.",
    "In NumPy it takes the new order of all the axes. `swapaxes` swaps two.",
)
TRANSPOSE_AS_IN_NUMPY = Mistake(
    "transpose-given-all-axes",
    "You give torch's `transpose` the order of all the axes, as in NumPy.",
    "In torch it takes the two axes to swap. `permute` takes them all.",
)


def _module_class(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and name_of(node) in MODULE_CLASSES:
        data = [scope(one) for one in node.args if number_in(one) is None]
        settings = [scope(one) for one in node.args if number_in(one) is not None]
        if data:
            yield f"{scope.call(node, args=settings)}({', '.join(data)})"


def _torch_root(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "torch.sqrt" and node.args:
        yield f"{scope(node.args[0])} ** 0.5"


def _torch_spelling(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Call(keywords=keywords) if any(one.arg in IN_NUMPY for one in keywords):
            old = {one.arg: scope(one.value) for one in keywords if one.arg and one.arg in IN_NUMPY}
            new = {IN_NUMPY[name]: value for name, value in old.items()}
            yield scope.call(node, "", None, **dict.fromkeys(old), **new)
        case ast.Call(ast.Attribute(owner, "masked_fill"), [mask, fill]):
            yield f"{NUMPY}.where({scope(mask)}, {scope(fill)}, {scope(owner)})"
        case ast.Call(ast.Attribute(owner, "abs" | "exp" | "log" | "sqrt" | "tril" as name), []):
            yield f"{NUMPY}.{name}({scope(owner)})"
        case ast.Call(ast.Attribute(owner, "unsqueeze"), [axis]):
            yield f"{NUMPY}.expand_dims({scope(owner)}, {scope(axis)})"


def _called_attribute(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Call(ast.Attribute(owner, "shape" | "size"), [axis]):
            yield f"{scope(owner)}.shape[{scope(axis)}]"
        case ast.Call(ast.Attribute(owner, "shape" | "T" | "mT" as name), []):
            yield f"{scope(owner)}.{name}"
        case ast.Call(ast.Name(matrix), [array]) if matrix in scope.parameters:
            yield f"{scope(array)} @ {matrix}"
        case ast.Call(ast.Name("max" | "min" | "sum" | "abs" as name), args) if (
            name in scope.variables
        ):
            yield f"__import__('builtins').{name}({', '.join(map(scope, args))})"


def _caret(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
        left, right = scope(node.left), scope(node.right)
        # `^` binds less tightly than `**`, so that `a / b ^ 2` was read as `(a / b) ^ 2`.
        if isinstance(node.left, ast.BinOp) and isinstance(node.left.op, ast.Div):
            yield f"{scope(node.left.left)} / {scope(node.left.right)} ** {right}"
        yield f"{left} ** {right}"


def _true_division(node: ast.AST, scope: Scope) -> Iterator[str]:
    is_before = scope.error and getattr(node, "lineno", 0) <= scope.error.line
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div) and is_before:
        yield f"{scope(node.left)} // {scope(node.right)}"


def _view(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and name_of(node) == "view":
        yield scope.call(node, "reshape")


def _one_truth_value(node: ast.AST, scope: Scope) -> Iterator[str]:
    is_tested = getattr(scope.parent(node), "test", None) is node
    match node:
        case ast.Name() | ast.UnaryOp(ast.Not()) if is_tested:
            tested = getattr(node, "operand", node)
            yield f"{scope(tested)} is {'not ' * (tested is node)}None"
        case ast.UnaryOp(ast.Not(), operand):
            yield f"~{scope(operand)}"
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as sign], [ast.Constant(None)]):
            yield f"{scope(left)} is {'not ' * isinstance(sign, ast.NotEq)}None"
        case ast.Call(ast.Name("max" | "min" as name), [array], []):
            yield f"{scope(array)}.{name}()"


def _math_on_arrays(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Call(ast.Attribute(ast.Name("math"), "exp" | "log" as name), [array]):
            yield f"{NUMPY}.{name}({scope(array)})"


def _misspelt(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Name) and scope.error and f"'{node.id}'" in scope.error.text:
        set_by_then = {n.lower(): n for n, line in scope.variables.items() if line < node.lineno}
        alike = difflib.get_close_matches(node.id.lower(), set_by_then, 1)
        yield from (set_by_then[name] for name in alike if set_by_then[name] != node.id)
        if f"self.{node.id}" in scope.code.text:
            yield f"self.{node.id}"
        if node.id in ("np", "math", "torch"):
            yield f"__import__('{'numpy' if node.id == 'np' else node.id}')"


def _two_axes(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Call(ast.Attribute(_, "transpose"), [first, second]):
            if {number_in(first), number_in(second)} in ({-1, -2}, {1, 2}):
                yield scope.call(node, "swapaxes")


def _all_axes(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and name_of(node) == "transpose" and len(node.args) > 2:
        yield scope.call(node, "permute")


def _misspelt_attribute(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Attribute) and scope.error and f"'{node.attr}'" in scope.error.text:
        meant = OTHER_NAMES.get(node.attr) or difflib.get_close_matches(node.attr, COMMON, 1, 0.8)
        yield from (f"{scope(node.value)}.{name}" for name in meant if name != node.attr)


def _indexed_layer(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Subscript(ast.Attribute() as layer, ast.Name() as index) if layer.attr != "shape":
            yield f"{scope(layer)}({scope(index)})"


def _stray_comma(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node, scope.parent(node):
        case ast.Tuple([only]), ast.Assign():
            yield scope(only)


def _loose_sizes(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and name_of(node) in ("ones", "zeros", "empty"):
        yield scope.call(node, args=[f"({', '.join(map(scope, node.args))},)"])


def _as_booleans(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
        yield f"{scope(node.operand)} == 0"
    elif isinstance(node, ast.Call) and name_of(node).startswith(("masked_fill", "where")):
        mask, *others = map(scope, node.args)
        yield scope.call(node, args=[f"{mask} != 0", *others])


def _in_the_inputs_dtype(node: ast.AST, scope: Scope) -> Iterator[str]:
    if not isinstance(node, ast.Call) or not scope.parameters:
        return
    if name_of(node) in ("zeros", "empty"):
        yield f"{scope(node)}.to({scope.parameters[0]}.dtype)"
    elif name_of(node) == "float" and not node.args:
        yield scope.call(node, "to", [f"{scope.parameters[0]}.dtype"])


def _after(mistake: Mistake, changes: Changes, is_at_error: bool = True) -> Habit:
    return Habit(mistake, changes, exceptions.BY_MESSAGE[mistake], is_at_error)


HABITS = [
    Habit(CLASS_AS_FUNCTION, _module_class, raises="."),
    Habit(CLASS_AS_FUNCTION, _module_class),
    _after(exceptions.NUMBER_AS_TENSOR, _torch_root),
    _after(exceptions.TORCH_SPELLING, _torch_spelling),
    _after(exceptions.NOT_A_FUNCTION, _called_attribute),
    _after(exceptions.CARET, _caret),
    _after(exceptions.FLOAT_AS_SIZE, _true_division, is_at_error=False),
    _after(exceptions.ARRAY_AS_CONDITION, _one_truth_value),
    _after(exceptions.ARRAY_AS_NUMBER, _math_on_arrays),
    _after(exceptions.UNKNOWN_NAME, _misspelt),
    _after(exceptions.UNKNOWN_FUNCTION, _misspelt_attribute),
    _after(exceptions.UNKNOWN_ATTRIBUTE, _misspelt_attribute),
    _after(exceptions.NOT_INDEXABLE, _indexed_layer),
    _after(exceptions.TUPLE_AS_ARRAY, _stray_comma, is_at_error=False),
    _after(exceptions.MIXED_DTYPES, _in_the_inputs_dtype, is_at_error=False),
    _after(exceptions.LOOSE_SIZES, _loose_sizes),
    _after(exceptions.NUMBERS_AS_MASK, _as_booleans),
    Habit(TRANSPOSE_AS_IN_NUMPY, _all_axes, r"transpose\(\) (takes|received)", is_at_error=True),
    Habit(VIEW_OF_SCATTERED, _view, "view size is not compatible", is_at_error=True),
    Habit(TRANSPOSE_AS_IN_TORCH, _two_axes, "axes don't match array", is_at_error=True),
    Habit(TRANSPOSE_AS_IN_TORCH, _two_axes, is_a_reason=True),
]
