"""What the names that answers use meant, before later statements reused them."""

import ast
import builtins
import inspect
import sys
from collections.abc import Collection
from types import ModuleType
from typing import Any

import numpy as np

from qkv.names import Names
from qkv.running.calls import STUDENT_MODULE
from qkv_grader.engine.inside.namespace import is_own_function, reach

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
        # For each answer, the globals as its last definition's cell left them.
        self._moments: dict[str, dict[str, Any]] = {}
        # And as its own cell left them, and as its check found them.
        self._settled: dict[str, list[dict[str, Any]]] = {}

    def note(self, statement: ast.stmt, nodes: list[ast.AST]) -> None:
        """Call it after each statement."""
        self._named |= {node.id for node in nodes if isinstance(node, ast.Name)}
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            calls = (node.func for node in nodes if isinstance(node, ast.Call))
            self._called |= {target.id for target in calls if isinstance(target, ast.Name)}
        importing = isinstance(statement, ast.Import | ast.ImportFrom)
        bound = Names(statement).binds
        # Only these can have changed. To look at every name each time would be quadratic.
        for name in list(self._namespace) if "*" in bound else sorted(bound.union(self._exercises)):
            value, known = self._namespace.get(name), self._tools.get(name, MISSING)
            if value is known or value is self._passed_over.get(name) or not _is_tool(value):
                continue
            if name in self._exercises and known is not MISSING and not _is_stub(known):
                # As in `from scipy.special import softmax`, to compare with one's own, or
                # `Head = Head(4)`. The answer stays the student's.
                is_redefined = name == getattr(statement, "name", None)
                hides_import = _is_stub(value) and is_own_function(known, self._namespace)
                if hides_import or (not is_redefined and (importing or _is_no_answer(value))):
                    self._passed_over[name] = value
                    continue
            self._tools[name] = value

    def end_cell(self, settles: Collection[str] = ()) -> None:
        answers = {name: self._tools.get(name, MISSING) for name in self._exercises}
        for name in settles:
            self._settled.setdefault(name, []).append(self._namespace | answers)
        for name, answer in answers.items():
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
        return self._changed_since(self._moments.get(name, {}), name, with_answers=False)

    def earlier_versions(self, name: str) -> list[dict[str, Any]]:
        """Each is the globals to put back, for the answer to be what it once was."""
        versions = [self.earlier_meanings(name)]
        for moment in self._settled.get(name, []):
            if callable(moment[name]) and not _is_stub(moment[name]):
                changes = self._changed_since(moment, name, with_answers=True)
                versions += [changes] if changes.keys() & set(self._exercises) else []
        distinct = {frozenset((n, id(v)) for n, v in one.items()): one for one in versions if one}
        return list(distinct.values())

    def _changed_since(
        self, moment: dict[str, Any], name: str, with_answers: bool
    ) -> dict[str, Any]:
        now, changes = self._namespace, {}
        names, _ = reach((moment if with_answers else now).get(name), now, now | moment)
        for used in names & self._named | {name}:
            if used in self._exercises and (not with_answers or _is_stub(moment.get(used))):
                continue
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
