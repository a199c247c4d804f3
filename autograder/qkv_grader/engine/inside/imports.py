"""Why an import failed: a module that is not there, one that another hides, or a mistake."""

import os
import sys
from collections.abc import Collection
from types import ModuleType

from qkv_grader.engine.inside.folders import is_within


def is_shadowed(error: BaseException, scratch: str) -> bool:
    """Whether the name was sought in a library, while a file handed in has that library's name."""
    name = _sought_in(error)
    top = name.partition(".")[0]
    return _is_library(top, scratch) and any(
        os.path.isfile(os.path.join(folder, file))
        for folder in sys.path
        if isinstance(folder, str) and is_within(folder, scratch)
        for file in (f"{top}.py", f"{top}/__init__.py", name.replace(".", "/") + ".py")
    )


def is_overruled(error: BaseException, files: Collection[str]) -> bool:
    """Whether the name was sought in one of these, which took the place of the student's copy."""
    file = getattr(sys.modules.get(_sought_in(error)), "__file__", None)
    return isinstance(file, str) and os.path.realpath(file) in files


def is_absent(error: ImportError, scratch: str) -> bool:
    """Not so for a name that a loaded module lacks, as in `from numpy import expp`."""
    name = str(error.name)
    if isinstance(error, ModuleNotFoundError):
        return not _is_library(name.rpartition(".")[0], scratch)
    # A package of the student's may lack a file that was not handed in.
    module = sys.modules.get(name)
    return not module or (hasattr(module, "__path__") and not _is_library(name, scratch))


def _sought_in(error: BaseException) -> str:
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        return error.obj.__name__
    return str(error.name) if isinstance(error, ImportError) else ""


def _is_library(name: str, scratch: str) -> bool:
    """Loaded from outside the work. A namespace package, such as `google`, is never complete."""
    file = getattr(sys.modules.get(name), "__file__", None)
    return name in sys.builtin_module_names or (
        isinstance(file, str) and not is_within(file, scratch)
    )
