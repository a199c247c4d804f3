"""One call of an answer: what goes in, and what was seen to come out."""

import builtins
import contextlib
import io
import linecache
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from qkv.running.driver_code import find_driver
from qkv.running.shortcuts import watch_for
from qkv.running.values import Opaque, identical, live, plain

STUDENT_MODULE = "__main__"


@dataclass(frozen=True, eq=False)
class Call:
    """Arguments as plain data, with how to run them and how to compare the result."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any] = field(default_factory=dict)
    driver: str | None = None
    view: str | None = None
    scale: float = 1.0
    floor: float = 1.0
    exact_zeros: bool = False


@dataclass(frozen=True)
class Failure:
    """An exception, and the student's own line nearest to it."""

    kind: str
    text: str = ""
    filename: str = ""
    line: int = 0
    code: str = ""
    function: str = ""


@dataclass(frozen=True, eq=False)
class Noted:
    """The value of an expression in the answer's code, and its line in the answer's cell."""

    site: int
    visit: int
    line: int
    value: np.ndarray


@dataclass(frozen=True, eq=False)
class Outcome:
    value: Any = None
    error: Failure | None = None
    changed: bool = False
    shortcut: str | None = None
    noted: tuple[Noted, ...] = ()


def perform(
    function: Callable[..., Any],
    case: Call,
    shortcuts: Sequence[str] = (),
    on_error: Callable[[BaseException], None] = lambda error: None,
) -> dict:
    """Run one call where the answer lives. The reply is plain data, for `observe`."""
    args, kwargs = live(case.args), live(case.kwargs)
    value, error = None, None
    driver = find_driver(case.driver) if case.driver else None
    with (
        contextlib.redirect_stdout(Discard()),
        contextlib.redirect_stderr(Discard()),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        try:
            with watch_for(shortcuts) as used:
                value = driver(function, *args, **kwargs) if driver else function(*args, **kwargs)
            value = plain(value)
        except KeyboardInterrupt:
            raise
        except BaseException as raised:
            on_error(raised)
            value, error = None, asdict(describe_failure(raised))
    return {
        "value": value,
        "error": error,
        "arguments": plain([args, kwargs]),
        "shortcut": used[0] if used else None,
    }


def observe(case: Call, reply: dict) -> Outcome:
    """Read a reply where the checking is done."""
    value = reply["value"]
    error = Failure(**reply["error"]) if reply["error"] else None
    if case.view and error is None and value is not None:
        try:
            with np.errstate(all="ignore"):
                value = plain(find_driver(case.view)(value, *case.args, **case.kwargs))
        except Exception as unusable:
            value = Opaque(str(unusable))
    changed = not identical(reply["arguments"], [case.args, case.kwargs])
    return Outcome(value, error, changed, reply["shortcut"])


def run(function: Callable[..., Any], case: Call, shortcuts: Sequence[str] = ()) -> Outcome:
    return observe(case, perform(function, case, shortcuts))


def describe_failure(error: BaseException) -> Failure:
    kind = next(cls.__name__ for cls in type(error).__mro__ if hasattr(builtins, cls.__name__))
    try:
        text = str(error)[:400]
    except Exception:
        text = ""
    own = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == STUDENT_MODULE
    ]
    if not own:
        return Failure(kind, text)
    code, line = own[-1]
    source = linecache.getline(code.co_filename, line or 0).strip()[:200]
    return Failure(kind, text, code.co_filename, line or 0, source, code.co_qualname.split(".")[0])


class Discard(io.TextIOBase):
    """Prints cost nothing, and fill no memory."""

    def write(self, text: str) -> int:
        return len(text)
