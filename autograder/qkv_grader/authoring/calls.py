"""Writing down a call of an answer."""

import functools
import importlib.util
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from qkv.running import calls
from qkv.running.driver_code import add_source
from qkv.running.values import plain

DRIVERS_FILES = "drivers*.py"
NOT_IN_KIT = re.compile(r"(?m)^\s*(from|import) +(\.|qkv_grader\b).*")


class Call(calls.Call):
    def using(
        self,
        driver: Callable[..., Any] | None = None,
        view: Callable[..., Any] | None = None,
        **tolerance: Any,
    ) -> "Call":
        """This call with options; `docs/authoring.md` describes each."""
        return replace(
            self,
            driver=_public_name(driver) if driver else self.driver,
            view=_public_name(view) if view else self.view,
            **tolerance,
        )


def call(*args: Any, **kwargs: Any) -> Call:
    return Call(plain(args), plain(kwargs))


@functools.cache
def _public_name(function: Callable[..., Any]) -> str:
    """The name by which a student's process, and the kit, can find a driver or view."""
    module, name = sys.modules[function.__module__], getattr(function, "__name__", "")
    if module.__name__.startswith("qkv.drivers"):
        return f"{module.__name__}:{name}"
    file = Path(module.__file__ or "")
    if not file.match(DRIVERS_FILES) or getattr(module, name, None) is not function:
        raise ValueError(
            f"{name} must be a top-level function of a file such as drivers.py. "
            f"Students get the lesson's {DRIVERS_FILES}, and no other code."
        )
    source = importlib.util.decode_source(file.read_bytes())
    if found := NOT_IN_KIT.search(source):
        raise ValueError(f"{file} runs in the students' kit, where `{found[0].strip()}` fails.")
    return f"{add_source(source)}:{name}"
