"""Statements that do less than they seem to, or that run when they should not."""

import ast
import re
from collections.abc import Iterator

from qkv import mistakes
from qkv.diagnosis import exceptions
from qkv.diagnosis.habits.scope import Habit, Scope, name_of, operands
from qkv.mistakes import Mistake

FOR_THEIR_EFFECT = {"print", "append", "backward", "step", "zero_grad", "__init__"}

DISCARDED = Mistake(
    "result-discarded",
    "A call works out a new array, and you do not keep it.",
    "The call leaves its input as it was. Assign the result to a name.",
)
ONLY_NAMED = Mistake(
    "method-only-named",
    "A line names a method and does not call it.",
    "Without round brackets after the name, nothing happens.",
)
RESULT_OF_APPEND = Mistake(
    "result-of-append",
    "You assign the result of `append`, which is None.",
    "It changes the list itself. Call it on a line of its own.",
)
DROPOUT = Mistake(
    "dropout-added",
    "Your dropout sets random entries to zero, so each call gives another result.",
    "The exercise has no dropout. Leave it out.",
)
ZERO_AS_MISSING = Mistake(
    "zero-as-missing",
    "You treat an argument of 0 as if it had been left out.",
    "In a condition, 0 counts as False just as None does. Test for None with `is None`.",
)
SPARE_SOFTMAX = Mistake(
    "spare-softmax",
    "You apply a softmax where none belongs.",
    "Check what the next step takes: scores, or weights that sum to 1.",
)
INPUT_ADDED = Mistake(
    "input-added",
    "You add the input where the formula does not.",
    "A transformer does that outside the layer. Compute only what the exercise asks for.",
)


def _discarded(node: ast.AST, scope: Scope) -> Iterator[str]:
    if not isinstance(node, ast.Expr):
        return
    value, name = node.value, name_of(node.value)
    inputs = [value.left] if isinstance(value, ast.BinOp) else []
    if isinstance(value, ast.Call) and name not in FOR_THEIR_EFFECT and not name.endswith("_"):
        inputs = operands(value)
    for one in (part for whole in inputs for part in ast.walk(whole)):
        if isinstance(one, ast.Name) and one.id in scope.variables:
            yield f"{one.id} = {scope(value)}"


def _uncalled(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Expr(ast.Attribute() as method):
            yield f"{scope(method)}()"


def _unguarded(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr):
        names = {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}
        optional = scope.parameters[len(scope.parameters) - len(scope.function.args.defaults) :]
        # Left out, the statement must leave no name without a value.
        made = [
            one.id
            for one in ast.walk(node)
            if isinstance(getattr(one, "ctx", None), ast.Store) and isinstance(one, ast.Name)
        ]
        is_update = all(scope.variables[name] < node.lineno for name in made)
        for name in sorted(names.intersection(optional)) if is_update else ():
            yield f"if {name} is not None:\n    {scope(node)}"


def _assigned_append(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Assign) and name_of(node.value) == "append":
        yield scope(node.value)


def _dropout(node: ast.AST, scope: Scope) -> Iterator[str]:
    is_built_here = isinstance(node, ast.Call) and name_of(node.func) == "Dropout"
    if isinstance(node, ast.Call) and ("drop" in name_of(node) or is_built_here) and node.args:
        yield scope(node.args[0])


def _detached(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Call(ast.Attribute(owner, "detach")) | ast.Attribute(owner, "data"):
            yield scope(owner)


def _falsy(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.BoolOp(ast.Or(), [ast.Name(name), default]) if name in scope.parameters:
            yield f"{scope(default)} if {name} is None else {name}"
        case ast.UnaryOp(ast.Not(), ast.Name(name)) if name in scope.parameters:
            yield f"{name} is None"
        case ast.Name(name) if getattr(scope.parent(node), "test", None) is node:
            yield from [f"{name} is not None"] if name in scope.parameters else []


def _without_softmax(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.Call) and name_of(node) == "softmax":
        # The cross-entropy has one inside it.
        if len(re.findall(r"softmax\(|cross_entropy|CrossEntropy", scope.code.text)) < 2:
            return
        yield from map(scope, operands(node)[:1])


def _without_argument(node: ast.AST, scope: Scope) -> Iterator[str]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        for added, rest in ((node.left, node.right), (node.right, node.left)):
            yield from [scope(rest)] if getattr(added, "id", "") in scope.parameters[:1] else []


HABITS = [
    Habit(exceptions.UNHANDLED_NONE, _unguarded, "NoneType", is_at_error=True),
    Habit(RESULT_OF_APPEND, _assigned_append, "NoneType"),
    Habit(DISCARDED, _discarded, is_a_reason=True),
    Habit(ONLY_NAMED, _uncalled, is_evident=True, is_a_reason=True),
    Habit(DROPOUT, _dropout, is_evident=True),
    Habit(mistakes.NO_GRADIENT, _detached),
    Habit(ZERO_AS_MISSING, _falsy, is_a_guess=True, is_a_reason=True),
    Habit(SPARE_SOFTMAX, _without_softmax, is_a_guess=True),
    Habit(INPUT_ADDED, _without_argument, is_a_guess=True),
]
