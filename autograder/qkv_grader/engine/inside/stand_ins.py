"""Ways to speed code up that the sandbox would refuse, and that give the same results without."""

import multiprocessing.context
import multiprocessing.pool
import os
import sys
import threading
from typing import Any


class _ThreadContext(multiprocessing.context.BaseContext):
    def Lock(self) -> Any:
        return threading.Lock()


def allow_thread_pools() -> None:
    """A ThreadPool otherwise makes a lock in /dev/shm, which only processes have need of."""

    def start(
        pool: Any, processes: Any = None, initializer: Any = None, initargs: Any = ()
    ) -> None:
        multiprocessing.pool.Pool.__init__(
            pool, processes, initializer, initargs, context=_ThreadContext()
        )

    multiprocessing.pool.ThreadPool.__init__ = start  # type: ignore[method-assign,assignment]


def run_torch_uncompiled() -> None:
    """Compiling needs a compiler and many seconds, and would hide a call that is ruled out."""
    # For a module of the student's that loads torch and compiles at once.
    os.environ["TORCHDYNAMO_DISABLE"] = "1"
    if (torch := sys.modules.get("torch")) and hasattr(torch, "jit"):
        torch.compile = torch.jit.script = torch.jit.trace = _unchanged  # type: ignore[attr-defined]


def _unchanged(model: Any = None, *args: Any, **options: Any) -> Any:
    return _unchanged if model is None else model
