"""The grader's handle on student processes: starting them, watching their limits, ending them."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import psutil

from qkv_grader.engine.framing import Disconnected, TooLarge
from qkv_grader.engine.inside.main import serve_forks
from qkv_grader.engine.inside.sandbox import MEGABYTE, adopt_orphans
from qkv_grader.engine.inside.settings import Settings
from qkv_grader.engine.scratch import Furnishing, empty_folder, folder_size
from qkv_grader.engine.wire import Channel, pack

if TYPE_CHECKING:
    from qkv_grader.course.config import Limits

Cause = Literal["time", "memory", "processes", "files", "output", "exit"]
WATCH_INTERVAL = 0.1


class Stopped(BaseException):
    """A student's process ended in the middle of a request. No test's `except` should hide it."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause


class Launcher:
    """Make it before anything secret is loaded: the fork server keeps a copy of this process."""

    def __init__(self, settings: Settings, inherited: Channel) -> None:
        self._settings = settings
        self._control: socket.socket | None = None
        # On macOS, system libraries that NumPy uses do not survive a fork.
        if sys.platform == "linux" and "fork" not in settings.without:
            self._control, theirs = socket.socketpair()
            if (pid := os.fork()) == 0:
                inherited.close()
                self._control.close()
                serve_forks(theirs, settings)
            theirs.close()
            self._server = psutil.Process(pid)

    def start(self, limits: "Limits", files: Furnishing | None = None) -> "StudentProcess":
        scratch = Path(self._settings.scratch)
        home = files.lay_out(scratch) if files else scratch
        channel, process, family, end = self._fork() if self._control else self._spawn()
        channel.limit = limits.output_kb * 1024
        # No student code has run yet, so a failure here is ours and must not become a grade.
        unenforced = channel.receive()["reply"]
        watchdog = Watchdog(process, family, scratch, limits)
        return StudentProcess(channel, watchdog, end, unenforced, home)

    def _fork(self) -> tuple[Channel, psutil.Process, psutil.Process, Callable[[], None]]:
        control = self._control
        assert control
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        socket.send_fds(control, [b"."], [their_in, their_out])
        os.close(their_in)
        os.close(their_out)
        channel = Channel(open(our_in, "rb", 0), open(our_out, "wb", 0))  # noqa: SIM115
        process = psutil.Process(int.from_bytes(control.recv(8), "little"))

        def end() -> None:
            control.send(b".")
            control.recv(1)

        return channel, process, self._server, end

    def _spawn(self) -> tuple[Channel, psutil.Process, psutil.Process, Callable[[], None]]:
        command = [sys.executable, "-P", "-m", "qkv_grader.engine.inside.main"]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        assert child.stdin and child.stdout
        channel = Channel(child.stdout, child.stdin)
        channel.send(asdict(self._settings))
        adopt_orphans()
        family = psutil.Process()

        def end() -> None:
            members = family.children(recursive=True)
            _kill(members)
            child.wait()
            psutil.wait_procs(members, timeout=5)

        return channel, psutil.Process(child.pid), family, end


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

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._closed.wait(WATCH_INTERVAL):
            members = self._family.children(recursive=True)
            self.cause = self.cause or self._exceeded(members)
            if self.cause:
                _kill(members)

    def _exceeded(self, members: list[psutil.Process]) -> Cause | None:
        limits, budget = self._limits, self._budget
        if not _alive(self._process):
            return "exit"
        cpu, memory, living = 0.0, 0, list(filter(_alive, members))
        for member in living:
            with contextlib.suppress(psutil.Error):
                cpu += sum(member.cpu_times()[:4])
                memory = max(memory, member.memory_info().rss)
        if budget.cpu_at_start is None:
            budget.cpu_at_start = cpu
        waited = time.monotonic() - budget.started
        spent = max((cpu - budget.cpu_at_start) / limits.cpu_seconds, waited / limits.wall_seconds)
        if spent > budget.allowance:
            return "time"
        # On Windows a virtual environment's python.exe starts the real one as its child.
        if len(living) > limits.processes + (sys.platform == "win32"):
            return "processes"
        # Linux has an exact limit. This one counts shared libraries too, so it is twice as wide.
        if memory - self._memory_at_start > 2 * limits.memory_mb * MEGABYTE + 512 * MEGABYTE:
            return "memory"
        written = folder_size(self.scratch) - self._disk_at_start
        return "files" if written > limits.file_mb * MEGABYTE else None


class _Budget:
    def __init__(self, allowance: float = 1) -> None:
        self.allowance = allowance
        self.started = time.monotonic()
        self.cpu_at_start: float | None = None


class StudentProcess:
    def __init__(
        self,
        channel: Channel,
        watchdog: Watchdog,
        end: Callable[[], None],
        unenforced: list[str],
        home: Path | None = None,
    ) -> None:
        self.unenforced = unenforced
        # The folder that the notebook runs in.
        self.home = home or watchdog.scratch
        self.renew_time = watchdog.renew_time
        # The statement of a cell that the process last said it was starting.
        self.position = -1
        self._channel, self._watchdog, self._end = channel, watchdog, end

    def request(self, request: str, /, **arguments: Any) -> Any:
        return self.exchange(pack([request, arguments]))

    def exchange(self, packed: bytes, allowances: Sequence[float] = ()) -> Any:
        """Each of a cell's statements gets its own time: the limit times its allowance."""
        self.position = -1
        try:
            self._channel.send_bytes(packed)
            while "at" in (message := self._channel.receive()):
                at = message["at"]
                if type(at) is not int or not self.position < at < len(allowances):
                    raise Stopped("exit")
                self.position = at
                self.renew_time(allowances[at])
            if "broken" in message:
                raise Stopped("exit", str(message["broken"]))
            return message["reply"]
        except TooLarge:
            raise Stopped("output") from None
        except (Disconnected, TypeError, KeyError):
            raise Stopped(self._watchdog.cause or "exit") from None

    def close(self) -> None:
        self._watchdog.close()
        self._end()
        self._channel.close()
        empty_folder(self._watchdog.scratch)


def _alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
