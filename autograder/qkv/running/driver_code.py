"""Finding a driver or view by name. A lesson's own travel as source, to wherever they must run."""

import functools
import hashlib
import importlib
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

_sources: dict[str, str] = {}


def add_source(source: str) -> str:
    """Returns its module's name, which is the same in every process."""
    name = f"lesson_drivers_{hashlib.sha256(source.encode()).hexdigest()[:12]}"
    _sources[name] = source
    return name


def sources_of(names: Iterable[str | None]) -> list[str]:
    """What another process must add before it can find these."""
    modules = {name.partition(":")[0] for name in names if name}
    return [_sources[module] for module in sorted(modules) if module in _sources]


def find_driver(name: str) -> Callable[..., Any]:
    module, _, function = name.partition(":")
    load = _from_source if module in _sources else importlib.import_module
    return getattr(load(module), function)


@functools.cache
def _from_source(name: str) -> ModuleType:
    # Dataclasses look their own module up while it runs.
    module = sys.modules[name] = ModuleType(name)
    exec(compile(_sources[name], "<drivers.py>", "exec"), vars(module))
    return module
