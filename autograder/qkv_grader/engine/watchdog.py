"""Watching a student's processes, and ending them once they pass a limit."""

import contextlib
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import psutil

from qkv_grader.engine.inside.sandbox import LINUX, MEGABYTE
from qkv_grader.engine.scratch import folder_size

if TYPE_CHECKING:
    from qkv_grader.course.config import Limits

# `time` is CPU time and `wall` is elapsed time. `machine` is no doing of the student's code:
# the process was killed or suspended from outside, or got no turn on a processor.
Cause = Literal["time", "wall", "memory", "processes", "files", "output", "exit", "machine"]
WATCH_INTERVAL = 0.1
# A longer gap between two looks means that the grader itself was suspended.
LONGEST_GAP = 1.0
# A process that is ready to run, but gets no turn, may take this many times `wall_seconds`.
BUSY_MACHINE_ALLOWANCE = 5


@dataclass
class _Budget:
    allowance: float = 1
    cpu_at_start: float | None = None
    waited: float = 0
    # The parts of that in which it slept by its own choice, and was suspended from outside.
    slept: float = 0
    suspended: float = 0


class Watchdog:
    """Ends a student's processes, all that descend from `family`, once they pass a limit."""

    def __init__(
        self, process: psutil.Process, family: psutil.Process, scratch: Path, limits: "Limits"
    ) -> None:
        self.cause: Cause | None = None
        self.scratch = scratch
        self._process, self._family, self._limits = process, family, limits
        self._closed = threading.Event()
        self._memory_at_start = process.memory_info().rss
        self._disk_at_start = folder_size(scratch)
        self._budget = _Budget()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def renew_time(self, allowance: float = 1) -> None:
        self._budget = _Budget(allowance)

    def sees_exit(self) -> bool:
        """Whether the process has ended. Its pipes close a moment before that."""
        for _ in range(100):
            if not _status(self._process):
                return True
            time.sleep(WATCH_INTERVAL / 10)
        return False

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self) -> None:
        last = time.monotonic()
        while not self._closed.wait(WATCH_INTERVAL):
            before, last = last, time.monotonic()
            members = self._family.children(recursive=True)
            self.cause = self.cause or self._exceeded(members, min(last - before, LONGEST_GAP))
            if self.cause:
                kill(members)

    def _exceeded(self, members: list[psutil.Process], elapsed: float) -> Cause | None:
        limits, status = self._limits, _status(self._process)
        if not status:
            return "exit"
        cpu, memory, living = 0.0, 0, list(filter(_status, members))
        for member in living:
            with contextlib.suppress(psutil.Error):
                cpu += sum(member.cpu_times()[:4])
                memory = max(memory, member.memory_info().rss)
        if cause := self._out_of_time(cpu, elapsed, status):
            return cause
        # On Windows a virtual environment's python.exe starts the real one as its child.
        if len(living) > limits.processes + (sys.platform == "win32"):
            return "processes"
        # Linux has an exact limit. This one counts shared libraries too, so it is twice as wide.
        if memory - self._memory_at_start > 2 * limits.memory_mb * MEGABYTE + 512 * MEGABYTE:
            return "memory"
        written = folder_size(self.scratch) - self._disk_at_start
        return "files" if written > limits.file_mb * MEGABYTE else None

    def _out_of_time(self, cpu: float, elapsed: float, status: str) -> Cause | None:
        limits, budget = self._limits, self._budget
        if budget.cpu_at_start is None:
            budget.cpu_at_start = cpu
            return None
        budget.waited += elapsed
        if status == psutil.STATUS_STOPPED:
            budget.suspended += elapsed
        # Other systems call a sleeping process `running` too.
        elif status == psutil.STATUS_SLEEPING or not LINUX:
            budget.slept += elapsed
        used, wall = cpu - budget.cpu_at_start, limits.wall_seconds * budget.allowance
        if used > limits.cpu_seconds * budget.allowance:
            return "time"
        if min(budget.waited, budget.slept + used) > wall:
            return "wall"
        is_held_up = budget.suspended > wall or budget.waited > BUSY_MACHINE_ALLOWANCE * wall
        return "machine" if is_held_up else None


def _status(process: psutil.Process) -> str | None:
    """None once it has ended."""
    try:
        status = process.status()
    except psutil.Error:
        return None
    return None if status == psutil.STATUS_ZOMBIE else status


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
