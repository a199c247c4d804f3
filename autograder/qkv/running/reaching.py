"""What an answer can get to: the names that it looks up, and the objects behind them."""

import gc
import os
import sys
from collections.abc import Callable
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any


def reached(
    answer: Any, namespace: dict[str, Any], meanings: dict[str, Any]
) -> tuple[set[str], dict[int, Any]]:
    """The global names that an answer may look up, and by id the objects that it gets to."""
    names: set[str] = set()
    seen: dict[int, Any] = {}
    pending = [answer]
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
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


def called_during(work: Callable[[], object], namespace: dict[str, Any]) -> set[str]:
    """The namespace's functions and classes that run. A mere mention may be a library's name."""
    names: set[str] = set()

    def note(frame: FrameType, *_: Any) -> None:
        if frame.f_globals is namespace:
            names.add(frame.f_code.co_qualname.partition(".")[0])

    before = sys.getprofile()
    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(before)
    return names


def is_own_function(value: Any, namespace: dict[str, Any]) -> bool:
    """Whether the student wrote it, in the notebook or in a module beside that."""
    return isinstance(value, FunctionType) and _is_own(value.__globals__, namespace)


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
