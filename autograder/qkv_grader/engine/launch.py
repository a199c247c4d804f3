"""The grader's handle on student processes: starting them, watching their limits, ending them."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from qkv_grader.engine.framing import Disconnected, TooLarge
from qkv_grader.engine.inside.main import serve_forks
from qkv_grader.engine.inside.sandbox import adopt_orphans
from qkv_grader.engine.inside.settings import Settings
from qkv_grader.engine.scratch import Furnishing, empty_folder
from qkv_grader.engine.watchdog import Cause, Watchdog, kill
from qkv_grader.engine.wire import Channel, pack

if TYPE_CHECKING:
    from qkv_grader.course.config import Limits

# Hang-up, quit, kill and terminate. Confined code can send no signal, so these come from outside.
OUTSIDE_SIGNALS = (1, 3, 9, 15)
# Ends a student's processes. Returns the signal that ended the first, if one did.
End = Callable[[], int]


class Stopped(BaseException):
    """A student's process ended in the middle of a request. No test's `except` should hide it."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause

    @property
    def is_doubtful(self) -> bool:
        """Whether the machine may be to blame, so that it takes a second try to count."""
        return self.cause in ("wall", "exit", "machine")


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

    def _fork(self) -> tuple[Channel, psutil.Process, psutil.Process, End]:
        control = self._control
        assert control
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        socket.send_fds(control, [b"."], [their_in, their_out])
        os.close(their_in)
        os.close(their_out)
        channel = Channel(open(our_in, "rb", 0), open(our_out, "wb", 0))  # noqa: SIM115
        process = psutil.Process(int.from_bytes(control.recv(8), "little"))

        def end() -> int:
            control.send(b".")
            if not (signal := control.recv(1)):
                raise RuntimeError("the fork server is gone")
            return signal[0]

        return channel, process, self._server, end

    def _spawn(self) -> tuple[Channel, psutil.Process, psutil.Process, End]:
        command = [sys.executable, "-P", "-m", "qkv_grader.engine.inside.main"]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        assert child.stdin and child.stdout
        channel = Channel(child.stdout, child.stdin)
        channel.send(asdict(self._settings))
        adopt_orphans()
        family = psutil.Process()

        def end() -> int:
            members = family.children(recursive=True)
            kill(members)
            child.wait()
            psutil.wait_procs(members, timeout=5)
            return max(-child.returncode, 0)

        return channel, psutil.Process(child.pid), family, end


class StudentProcess:
    def __init__(
        self,
        channel: Channel,
        watchdog: Watchdog,
        end: End,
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
        self._signal: int | None = None

    def request(self, request: str, /, **arguments: Any) -> Any:
        return self.exchange(pack([request, arguments]))

    def exchange(self, packed: bytes, allowances: Sequence[float] = ()) -> Any:
        """Each of a cell's statements gets its own time: the limit times its allowance."""
        self.send(packed)
        return self.reply(allowances)

    def send(self, packed: bytes) -> None:
        """A request's name, and then one set of arguments for each reply that is wanted."""
        self.position = -1
        try:
            self._channel.send_bytes(packed)
        except Disconnected:
            raise Stopped(self._why_gone()) from None

    def reply(self, allowances: Sequence[float] = ()) -> Any:
        try:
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
            raise Stopped(self._why_gone()) from None

    def close(self) -> None:
        if self._signal is None:
            self._watchdog.close()
            self._signal = self._end()
            self._channel.close()
            empty_folder(self._watchdog.scratch)

    def _why_gone(self) -> Cause:
        has_ended = self._watchdog.sees_exit()
        self.close()
        cause = self._watchdog.cause or "exit"
        is_killed = cause == "exit" and has_ended and self._signal in OUTSIDE_SIGNALS
        return "machine" if is_killed else cause
