"""What a habit is, and what it is written with."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from qkv.diagnosis.exceptions import is_about_shapes
from qkv.mistakes import Mistake
from qkv.running.calls import Failure
from qkv.running.own_code import OwnCode

LIBRARIES = {"np", "numpy", "torch", "F", "nn", "math", "scipy", "special", "einops"}


@dataclass(frozen=True)
class Scope:
    """The function that a node stands in. Called on a node, it gives text that stands for it."""

    code: OwnCode
    function: ast.FunctionDef
    error: Failure | None
    # Of each variable that was seen to hold an array.
    shapes: Mapping[str, tuple[int, ...]]

    def __call__(self, node: ast.AST) -> str:
        return f"_{self.code.sites[node]}_"

    def parent(self, node: ast.AST) -> ast.AST:
        return self.code.parents[node]

    @cached_property
    def parameters(self) -> list[str]:
        return [one.arg for one in self.function.args.args if one.arg != "self"]

    @cached_property
    def variables(self) -> dict[str, int]:
        """Each with the line on which it is first set."""
        names = [node for node in ast.walk(self.function) if isinstance(node, ast.Name)]
        stored = sorted((n.lineno, n.id) for n in names if isinstance(n.ctx, ast.Store))
        return {name: line for line, name in stored[::-1]} | dict.fromkeys(self.parameters, 0)

    def call(
        self,
        node: ast.Call,
        name: str = "",
        args: Sequence[str] | None = None,
        **keywords: str | None,
    ) -> str:
        """This call, under another name or with other arguments. None drops a keyword."""
        callee = ast.unparse(node.func)
        if isinstance(node.func, ast.Attribute):
            callee = f"{self(node.func.value)}.{name or node.func.attr}"
        given = {one.arg: self(one.value) for one in node.keywords if one.arg} | keywords
        named = [f"{key}={value}" for key, value in given.items() if value is not None]
        return f"{callee}({', '.join([*(map(self, node.args) if args is None else args), *named])})"


# The code that could take a node's place.
Changes = Callable[[ast.AST, Scope], Iterable[str]]


@dataclass(frozen=True)
class Habit:
    mistake: Mistake
    changes: Changes
    # Where set, it is tried only after such an exception, and ending that is proof enough.
    raises: str = ""
    # Whether the exception comes from the very statement that holds the habit.
    is_at_error: bool = False
    # Such a change can make up for another fault, so a mere likeness does not bear it out.
    is_a_guess: bool = False
    # Such code is never right, so it is enough that the change has an effect.
    is_evident: bool = False
    # It is the reason behind whichever catalogued mistake it amounts to, and is told with that.
    is_a_reason: bool = False
    # It may be what keeps NaN out of an edge case.
    is_a_guard: bool = False
    # It tries other variables of the same shape. One of those will often pass over a fault, and
    # with it over code that is right, so it must mend every example.
    swaps_variables: bool = False

    def fits(self, error: Failure | None) -> bool:
        if self.raises:
            return bool(error and re.search(self.raises, f"{error.kind}: {error.text}"))
        return error is None or self.is_evident or is_about_shapes(error)


def name_of(node: ast.AST) -> str:
    """`sum`, for a call of `np.sum`, `x.sum` or `sum`."""
    callee = node.func if isinstance(node, ast.Call) else None
    return getattr(callee, "attr", None) or getattr(callee, "id", "")


def operands(node: ast.Call) -> list[ast.expr]:
    """The arguments by position, with a method's owner first."""
    owner = node.func.value if isinstance(node.func, ast.Attribute) else None
    is_library = ast.unparse(owner).split(".")[0] in LIBRARIES if owner else True
    return node.args if owner is None or (is_library and _is_dotted(owner)) else [owner, *node.args]


def number_in(node: ast.AST) -> int | float | None:
    match node:
        case ast.Constant(int() | float() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return -value
    return None


def _is_dotted(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) or isinstance(node, ast.Attribute) and _is_dotted(node.value)
