"""Notice a call of a library function that an exercise rules out, under whatever alias.

The profiler sees calls from Python code. torch itself reports those that reach it from C, as
through `functools.partial`. Both belong to one thread, so each new thread gets its own.
"""

import contextlib
import functools
import sys
import threading
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any


class _Watch:
    def __init__(self, shortcuts: Sequence[str]) -> None:
        self.used: list[str] = []
        self.wanted = {(name.split(".")[0], name.split(".")[-1]): name for name in shortcuts}
        self.names = {function for _, function in self.wanted}
        self.covers_torch = any(package == "torch" for package, _ in self.wanted)

    def called(self, module: object, name: str) -> None:
        if shortcut := self.wanted.get((str(module).split(".")[0], name)):
            self.used.append(shortcut)


class _ThisThread(threading.local):
    is_watched = False
    torch_mode: Any = None


_watch = _Watch(())
_thread = _ThisThread()
_OWN_GLOBALS = globals()


@contextlib.contextmanager
def watch_for(shortcuts: Sequence[str]) -> Iterator[list[str]]:
    """Yield a list that collects the shortcuts called inside the block.

    Only a shortcut's first and last parts count, so `torch.softmax` also covers
    `torch.nn.functional.softmax` and the tensor method.
    """
    global _watch
    if not shortcuts:
        yield []
        return
    outer, profile, trace, others = _watch, sys.getprofile(), sys.gettrace(), threading.getprofile()
    watch_new_threads()
    _watch = _Watch(shortcuts)
    sys.setprofile(_notice)
    _thread.is_watched = True
    try:
        yield _watch.used
    finally:
        _watch, _thread.is_watched = outer, False
        sys.setprofile(profile)
        if sys.gettrace() is _notice:
            sys.settrace(trace)
        threading.setprofile(others)
        mode, _thread.torch_mode = _thread.torch_mode, None
        # The answer may have taken it off already.
        with contextlib.suppress(RuntimeError):
            if mode:
                mode.__exit__(None, None, None)


def watch_new_threads() -> None:
    """A pool that is started ahead of a call may do that call's work."""
    _guard_hooks()
    threading.setprofile(_begin_thread)


def _begin_thread(frame: FrameType, event: str, target: Any) -> None:
    sys.setprofile(_notice)
    _thread.is_watched = True


def _notice(frame: FrameType, event: str, target: Any) -> None:
    if event != "call" and event != "c_call":
        return
    watch = _watch
    if watch.covers_torch and not _thread.torch_mode and "torch" in sys.modules:
        _ask_torch()
    # Most frames are the mode's below, and reading `f_code` runs every audit hook.
    if event == "call":
        if frame.f_globals is not _OWN_GLOBALS and (name := frame.f_code.co_name) in watch.names:
            watch.called(frame.f_globals.get("__name__"), name)
    elif (name := _bare_name(target.__name__)) in watch.names:
        owner = type(target.__self__).__mro__[-2:][0]
        watch.called(target.__module__ or owner.__module__, name)


@functools.cache
def _guard_hooks() -> None:
    """An answer may use the profiler or the tracer itself. The other one then takes over."""
    takes_over = {"sys.setprofile": sys.settrace, "sys.settrace": sys.setprofile}

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in takes_over and _thread.is_watched:
            _thread.is_watched = False
            try:
                takes_over[event](_notice)
            finally:
                _thread.is_watched = True

    sys.addaudithook(audit)


def _ask_torch() -> None:
    torch = sys.modules["torch"]
    if _thread.is_watched and torch and not getattr(torch.__spec__, "_initializing", False):
        _thread.torch_mode = _torch_mode(torch)().__enter__()


@functools.cache
def _torch_mode(torch: Any) -> Any:
    class Reporting(torch.overrides.TorchFunctionMode):
        def __torch_function__(
            self, function: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            # The profiler stops at each call made here, but not at a hit in a cache.
            try:
                name = _operator_name(function.__name__)
            except AttributeError:
                name = ""
            if name in _watch.names:
                _watch.called("torch", name)
            return function(*args, **kwargs or {})

    return Reporting


@functools.cache
def _operator_name(name: str) -> str:
    # An operator's overload is called `softmax.int`, and its kernel `_softmax`.
    return _bare_name(name.partition(".")[0].removeprefix("_"))


@functools.cache
def _bare_name(name: str) -> str:
    # torch.linalg.matrix_rank is the built-in linalg_matrix_rank; torch.special is alike.
    return name.removeprefix("linalg_").removeprefix("special_")
