"""What the names that answers use meant, before later statements reused them."""

import ast
import builtins
import inspect
import sys
from collections.abc import Collection
from types import ModuleType
from typing import Any

import numpy as np

from qkv.running.calls import STUDENT_MODULE
from qkv_grader.engine.inside.namespace import reach

MISSING = object()


class Bindings:
    def __init__(self, namespace: dict[str, Any], exercises: Collection[str]) -> None:
        self._namespace = namespace
        self._exercises = exercises
        self._tools: dict[str, Any] = {}
        self._called: set[str] = set()
        # Compiled code does not tell `sum` from `x.sum`.
        self._named: set[str] = set()
        self._passed_over: dict[str, Any] = {}
        # For each answer, the globals as its cell left them. That is when its check ran.
        self._moments: dict[str, dict[str, Any]] = {}

    def note(self, statement: ast.stmt, nodes: list[ast.AST]) -> None:
        """Call it after each statement."""
        self._named |= {node.id for node in nodes if isinstance(node, ast.Name)}
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            calls = (node.func for node in nodes if isinstance(node, ast.Call))
            self._called |= {target.id for target in calls if isinstance(target, ast.Name)}
        importing = isinstance(statement, ast.Import | ast.ImportFrom)
        for name, value in list(self._namespace.items()):
            known = self._tools.get(name, MISSING)
            if value is known or value is self._passed_over.get(name) or not _is_tool(value):
                continue
            if name in self._exercises and known is not MISSING and not _is_stub(known):
                # As in `from scipy.special import softmax`, to compare with one's own, or
                # `Head = Head(4)`. The answer stays the student's.
                is_redefined = name == getattr(statement, "name", None)
                if not is_redefined and (importing or _is_no_answer(value)):
                    self._passed_over[name] = value
                    continue
            self._tools[name] = value

    def end_cell(self) -> None:
        for name in self._exercises:
            answer = self._tools.get(name, MISSING)
            if self._moments.get(name, {}).get(name, MISSING) is not answer:
                self._moments[name] = self._namespace | {name: answer}

    def restore(self) -> list[str]:
        """Give back answers, functions and modules that were lost, and return their names."""
        tools = {name: getattr(builtins, name) for name in self._called if hasattr(builtins, name)}
        shadowed = {name for name in tools if name in self._namespace}
        restored = []
        for name, tool in (tools | self._tools).items():
            value = self._namespace.get(name, MISSING)
            if name in self._exercises and name in self._tools:
                lost = value is not tool
            else:
                matters = name in self._called or type(tool) is ModuleType
                present = name in self._tools or name in shadowed
                lost = matters and present and not _is_tool(value)
            if lost:
                self._namespace[name] = tool
                restored.append(name)
        return restored

    def earlier_meanings(self, name: str) -> dict[str, Any]:
        """The constants, helpers and imports of an answer that a later cell has replaced."""
        moment, now = self._moments.get(name, {}), self._namespace
        changes = {}
        names, _ = reach(now.get(name), now, now | moment)
        for used in (names & self._named).difference(self._exercises):
            builtin = vars(builtins).get(used, MISSING)
            then = moment.get(used, builtin)
            if then is not MISSING and then is not now.get(used, builtin):
                changes[used] = then
        return changes


def _is_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _is_stub(value: Any) -> bool:
    return inspect.isfunction(value) and value.__code__.co_names == ("NotImplementedError",)


def _is_no_answer(value: Any) -> bool:
    """Whether this is a built layer, or a library's own module, function or class."""
    layer = getattr(sys.modules.get("torch.nn.modules.module"), "Module", ModuleType)
    if isinstance(value, layer | ModuleType | np.ufunc):
        return True
    is_code = inspect.isroutine(value) or inspect.isclass(value)
    return is_code and getattr(value, "__module__", None) != STUDENT_MODULE
