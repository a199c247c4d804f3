"""Stands in for the few functions of SciPy that lessons meet. It has no wheel for Pyodide."""

from collections.abc import Callable
from typing import Any


def lacking(module: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which says why a function that SciPy has is not found."""

    def refuse(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise ImportError(f"{module}.{name} is not in this page's Python. A notebook has it.")

    return refuse


from . import linalg, special, stats  # noqa: E402, F401

__getattr__ = lacking(__name__)
