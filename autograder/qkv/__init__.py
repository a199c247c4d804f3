"""The kit that students have: visible checks, plots and quiz widgets."""

import importlib
from typing import TYPE_CHECKING, Any

from qkv.checking.full_width import accept_in_this_kernel
from qkv.host import load_installed

if TYPE_CHECKING:
    from qkv import plots, widgets
    from qkv.checking.checks import check, check_quiz, ready
    from qkv.checking.own_numbers import own_numbers
    from qkv.checking.saved_notebook import check_file
    from qkv.language import tr

__all__ = ["check", "check_file", "check_quiz", "own_numbers", "plots", "ready", "tr", "widgets"]

_HOMES = {
    "check": "checking.checks",
    "check_quiz": "checking.checks",
    "ready": "checking.checks",
    "check_file": "checking.saved_notebook",
    "own_numbers": "checking.own_numbers",
    "tr": "language",
}

accept_in_this_kernel()
load_installed()


def __getattr__(name: str) -> Any:
    # On first use, so that commands that need only the result types do not load NumPy.
    if name not in _HOMES:
        raise AttributeError(f"module 'qkv' has no attribute {name!r}")
    return getattr(importlib.import_module(f"qkv.{_HOMES[name]}"), name)
