"""Faults that any answer can have, each shown by an experiment of its own."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from qkv import mistakes
from qkv.diagnosis.findings import Finding
from qkv.diagnosis.habits.scope import name_of, operands
from qkv.diagnosis.lab import Lab, Variant
from qkv.diagnosis.trials import Trial, broken_rules, has_nan
from qkv.language import tr
from qkv.names import root_name
from qkv.running.calls import Failure
from qkv.running.own_code import OwnCode
from qkv.running.values import arrays_in, identical

UNSTEADY = (mistakes.FRESH_RANDOM, mistakes.KEEPS_STATE)
DRAWS = re.compile(r"rand|normal|uniform|[dD]ropout|Linear|Embedding|empty")


def differs_between_calls(lab: Lab, variant: Variant, trial: Trial) -> Finding | None:
    if variant.grafts:
        return None
    first, second = (lab.outcome(trial, variant, True, twice) for twice in (False, True))
    # The trial itself was made after other calls than these were.
    is_steady = replace(trial, got=first).is_like(second) and trial.is_like(first)
    if first.error or is_steady:
        return None
    code = lab.code
    # A module is meant to start from random numbers.
    sites = (
        one.site
        for one, other in zip(first.noted, second.noted, strict=False)
        if not identical(one.value, other.value)
        if not any(getattr(n, "name", "") == "__init__" for n in code.around(code.nodes[one.site]))
    )
    site = next(sites, None)
    mistake = mistakes.FRESH_RANDOM if DRAWS.search(code.text) else mistakes.KEEPS_STATE
    return Finding(mistake, [trial.rule], None if site is None else code.place(site))


def idle_arguments(
    lab: Lab, variant: Variant, trials: Sequence[Trial], parameters: Sequence[str]
) -> Iterator[Finding]:
    """Those that the code never reads, or that can be changed in every example to no effect."""
    unread = _unread(lab.code)
    idle: dict[str, list[str]] = {}
    rules: dict[str, list[str]] = {}
    for position, name in enumerate(parameters):
        given = [t for t in trials if t.counts and _argument(t, position, name) is not None]
        # Where it is given as False or 0, leaving it out may well be right.
        given = [t for t in given if np.any(_first_array(_argument(t, position, name)))]
        wrong = [trial for trial in given if not trial.right]
        if wrong and (name in unread or _has_no_effect(lab, variant, wrong, given, position, name)):
            idle.setdefault(wrong[0].rule, []).append(f"`{name}`")
            rules.setdefault(wrong[0].rule, broken_rules(wrong))
    for rule, names in idle.items():
        fact = tr("That holds for {names}.").format(names=tr(", ").join(names))
        yield Finding(mistakes.IDLE_ARGUMENT, rules[rule], fact=fact)


def first_not_finite(lab: Lab, variant: Variant, trial: Trial) -> Finding | None:
    """Where a NaN in the result began."""
    if not trial.has_nan:
        return None
    for noted in lab.trial(trial, variant, noting=True).got.noted:
        node = lab.code.nodes[noted.site]
        is_exp = isinstance(node, ast.Call) and ast.unparse(node.func).endswith("exp")
        if is_exp and np.isposinf(noted.value.real).any():
            return Finding(mistakes.OVERFLOW, [trial.rule], lab.code.place(noted.site))
        if has_nan(noted.value):
            return Finding(mistakes.NOT_A_NUMBER, [trial.rule], lab.code.place(noted.site))
    return Finding(mistakes.NOT_A_NUMBER, [trial.rule])


def write_to_argument(code: OwnCode) -> Failure | None:
    """The first statement that writes into one of the answer's own arguments."""
    if not (function := _answer_function(code)):
        return None
    names = {parameter.arg for parameter in function.args.args}
    statements = (node for node in ast.walk(function) if isinstance(node, ast.stmt))
    for statement in sorted(statements, key=lambda node: node.lineno):
        match statement:
            case ast.AugAssign(target) | ast.Assign([ast.Subscript() as target]):
                if root_name(target) in names:
                    return code.place(code.sites[statement])
            case ast.Expr(ast.Call() as call) if name_of(call).endswith(("_", "fill_diagonal")):
                if any(root_name(one) in names for one in operands(call)[:1]):
                    return code.place(code.sites[statement])
            case ast.Assign([ast.Name(alias)], value) if _is_view_of(value, names):
                names.add(alias)
            case ast.Assign(targets):
                names -= {n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name)}
    return None


def _is_view_of(value: ast.expr, names: set[str]) -> bool:
    if isinstance(value, ast.Call) and name_of(value) in ("asarray", "reshape", "view"):
        return any(_is_view_of(one, names) for one in operands(value)[:1])
    return isinstance(value, ast.Name) and value.id in names


def _answer_function(code: OwnCode) -> ast.FunctionDef | None:
    first = next(iter(code.definitions), None)
    return first if isinstance(first, ast.FunctionDef) else None


def _unread(code: OwnCode) -> set[str]:
    function = _answer_function(code)
    if not function or re.search(r"\b(locals|vars|eval)\(", code.text):
        return set()
    read = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    names = {parameter.arg for parameter in function.args.args}
    # Code that reads none of them is no attempt yet.
    return names - read if names & read else set()


def _has_no_effect(
    lab: Lab, variant: Variant, wrong: list[Trial], given: list[Trial], position: int, name: str
) -> bool:
    # A count or a truth value can stay the same by chance.
    if not any(trial.is_particular for trial in wrong):
        return False
    for trial in (trial for trial in [*wrong, *given] if not trial.got.error):
        value, case = _argument(trial, position, name), trial.case
        if (other := _another(value)) is None:
            return False
        if name in case.kwargs:
            case = replace(case, kwargs=case.kwargs | {name: other})
        else:
            case = replace(case, args=(*case.args[:position], other, *case.args[position + 1 :]))
        if not identical(lab.trial(replace(trial, case=case), variant).got.value, trial.got.value):
            return False
    return True


def _argument(trial: Trial, position: int, name: str) -> Any:
    """A driver's own arguments stand in other positions than the answer's."""
    case = trial.case
    by_position = case.args[position] if position < len(case.args) and not case.driver else None
    return case.kwargs.get(name, by_position)


def _first_array(value: Any) -> Any:
    return next(iter(arrays_in(value)), value)


def _another(value: Any) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return 1 if value > 1 else value + 1
    if isinstance(value, np.ndarray) and value.dtype.kind == "b":
        return ~value
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return 2 * value + np.cos(np.arange(value.size)).reshape(value.shape).astype(value.dtype)
    return None
