"""Undo what scratch cells did to the interpreter, so that only the answers decide a grade."""

import ast
import builtins
import ctypes
import gc
import random
import signal
import sys
import threading
from types import ModuleType
from typing import Any

import numpy as np

from qkv.running.calls import STUDENT_MODULE

GUARDED_MODULES = (
    "builtins",
    "math",
    "numpy",
    "numpy.linalg",
    "numpy.random",
    "numpy.testing",
    "random",
    "scipy.special",
    "torch",
    "torch.linalg",
    "torch.nn",
    "torch.nn.functional",
    "torch.nn.init",
    "torch.optim",
    "torch.testing",
)


class InterpreterState:
    def __init__(self) -> None:
        self._path = list(sys.path)
        self._recursion_limit = sys.getrecursionlimit()
        self._entered: list[Any] = []
        self._modules: dict[ModuleType, dict[str, Any]] = {}

    def guard_modules(self) -> None:
        """Remember the libraries' contents. Call it before code that may patch them."""
        for name in GUARDED_MODULES:
            if (module := sys.modules.get(name)) and module not in self._modules:
                self._modules[module] = dict(vars(module))

    def after_statement(self) -> None:
        sys.setrecursionlimit(self._recursion_limit)
        sys.settrace(None)
        sys.setprofile(None)
        path = sys.path if isinstance(sys.path, list) else []
        sys.path = path + [folder for folder in self._path if folder not in path]
        vars(builtins).update(self._modules.get(builtins, {}))
        if hasattr(signal, "alarm"):
            signal.alarm(0)

    def restore(self) -> None:
        for module, contents in self._modules.items():
            vars(module).update(contents)
        _stop_own_threads()
        gc.enable()
        np.seterr(all="ignore")
        np.set_printoptions(legacy=False)
        random.seed(0)
        if torch := sys.modules.get("torch"):
            _restore_torch(torch)
        self.before_call()

    def before_call(self) -> None:
        np.random.seed(0)
        if torch := sys.modules.get("torch"):
            if torch.is_inference_mode_enabled():
                # It has no setter, and the mode lasts only while this object does.
                self._entered.append(torch.inference_mode(False))
                self._entered[-1].__enter__()
            torch.set_autocast_enabled("cpu", False)
            torch.set_grad_enabled(True)
            torch.set_default_dtype(torch.float32)
            torch.default_generator.manual_seed(0)


def may_patch(nodes: list[ast.AST]) -> bool:
    return any(
        (isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load))
        or (isinstance(node, ast.Name) and node.id in ("setattr", "delattr", "exec"))
        for node in nodes
    )


def _stop_own_threads() -> None:
    """A busy one would take the interpreter from every call, and use up the answers' time."""
    for thread in threading.enumerate():
        work = getattr(thread, "_target", None) or type(thread)
        if thread.ident and getattr(work, "__module__", None) == STUDENT_MODULE:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit)
            )


def _restore_torch(torch: ModuleType) -> None:
    torch.set_num_threads(1)
    torch.set_anomaly_enabled(False)
    torch.set_flush_denormal(False)
    torch.set_float32_matmul_precision("highest")
    # Asked first, because the setters import half of torch.
    if torch.are_deterministic_algorithms_enabled():
        torch.use_deterministic_algorithms(False)
    # A default device is one of these modes.
    while torch._C._len_torch_function_stack():
        torch._C._pop_torch_function_stack()
