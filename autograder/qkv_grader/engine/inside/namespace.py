"""Which answers an answer relies on, and standing in for the wrong ones among them."""

import contextlib
from collections.abc import Collection, Iterator
from types import FunctionType
from typing import Any

from qkv.running.reaching import is_own_function, reached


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
    names, objects = reached(answer, namespace, meanings)
    return names, set(objects)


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
