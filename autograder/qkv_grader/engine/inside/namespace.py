"""Which answers an answer relies on, and standing in for the wrong ones among them."""

import contextlib
import gc
import os
import sys
from collections.abc import Collection, Iterator
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any


def relied_on(name: str, namespace: dict[str, Any], exercises: Collection[str]) -> list[str]:
    """The other exercises that `name` can reach, through helpers and aliases too."""
    names, objects = reach(namespace.get(name), namespace, namespace)
    names |= {
        other for other in exercises if other in namespace and id(namespace[other]) in objects
    }
    return [other for other in exercises if other in names and other != name]


def reach(
    answer: Any, namespace: dict[str, Any], meanings: dict[str, Any]
) -> tuple[set[str], set[int]]:
    """The global names that an answer may look up, and the ids of the objects that it gets to."""
    names: set[str] = set()
    seen: set[int] = set()
    pending = [answer]
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, FunctionType):
            # A decorator, a default or a closure may hold a function under no global name.
            pending += [value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)]
            if _is_own(value.__globals__, namespace):
                mentioned = _global_names(value.__code__)
                scope = meanings if value.__globals__ is namespace else value.__globals__
                names |= mentioned if scope is meanings else set()
                pending += [scope[other] for other in mentioned if other in scope]
        elif issubclass(type(value), type):
            module = sys.modules.get(value.__module__)
            if value.__module__ == namespace.get("__name__") or _is_own_module(module, namespace):
                pending += [*vars(value).values(), *value.__bases__]
        elif issubclass(type(value), ModuleType):
            if _is_own_module(value, namespace):
                pending += [part for key, part in vars(value).items() if not key.startswith("__")]
        elif value is not namespace and not issubclass(type(value), FrameType):
            pending += filter(gc.is_tracked, gc.get_referents(value))
    return names, seen


def is_own_function(value: Any, namespace: dict[str, Any]) -> bool:
    """Whether the student wrote it, in the notebook or in a module beside that."""
    return isinstance(value, FunctionType) and _is_own(value.__globals__, namespace)


@contextlib.contextmanager
def corrected(namespace: dict[str, Any], names: Collection[str], code: str) -> Iterator[None]:
    """Put the solutions in `code` in place of `names`, wherever the student's code holds those."""
    solutions: dict[str, Any] = {"__name__": "reference"}
    exec(code, solutions)
    replaced = {id(namespace[n]): solutions[n] for n in names if callable(namespace.get(n))}
    changes = {
        key: replaced[id(value)] for key, value in namespace.items() if id(value) in replaced
    }
    with contextlib.ExitStack() as stack:
        for name in names:
            if is_own_function(namespace.get(name), namespace):
                stack.enter_context(_forwarding(namespace[name], solutions[name]))
        stack.enter_context(swapped(namespace, changes | {n: solutions[n] for n in names}))
        yield


@contextlib.contextmanager
def _forwarding(function: FunctionType, target: Any) -> Iterator[None]:
    """Changes the function itself, which reaches partials, closures, defaults and modules too."""
    # Its new code must have as many free variables as the old.
    free = ", ".join(f"v{n}" for n in range(len(function.__code__.co_freevars)))
    body = f"_target(*args, **kwargs) if _target else [{free}]"
    make = eval(f"lambda {free}: lambda *args, _target, **kwargs: {body}", {})
    before = function.__code__, function.__kwdefaults__
    function.__code__ = make(*function.__code__.co_freevars).__code__
    function.__kwdefaults__ = {"_target": target}
    try:
        yield
    finally:
        function.__code__, function.__kwdefaults__ = before


@contextlib.contextmanager
def swapped(namespace: dict[str, Any], changes: dict[str, Any]) -> Iterator[None]:
    before = {key: namespace[key] for key in changes if key in namespace}
    namespace.update(changes)
    try:
        yield
    finally:
        for key in changes:
            namespace.pop(key, None)
        namespace.update(before)


def _is_own(scope: dict[str, Any], namespace: dict[str, Any]) -> bool:
    if scope is namespace:
        return True
    # The folder may hold an environment, and the kit.
    file, package = str(scope.get("__file__")), str(scope.get("__name__")).partition(".")[0]
    is_library = "-packages" in file or package in sys.stdlib_module_names or package[:3] == "qkv"
    return not is_library and file.startswith(os.getcwd() + os.sep)


def _is_own_module(module: ModuleType | None, namespace: dict[str, Any]) -> bool:
    return module is not None and _is_own(vars(module), namespace)


def _global_names(code: CodeType) -> set[str]:
    inner = (_global_names(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)
