"""Starting a student's process: from a warm fork server, or afresh where there is no fork."""

import contextlib
import gc
import os
import signal
import socket
import sys
from typing import NoReturn

import psutil

from qkv_grader.engine.inside.runtime import Runtime
from qkv_grader.engine.inside.sandbox import Sandbox, adopt_orphans
from qkv_grader.engine.inside.settings import Settings
from qkv_grader.engine.inside.warm import rehearse_calls, warm_up
from qkv_grader.engine.wire import Channel, channel_on_standard_streams


def serve_forks(control: socket.socket, settings: Settings) -> NoReturn:
    """For each pair of pipes received, fork a student's process, and end it when told to."""
    adopt_orphans()
    sandbox = Sandbox(settings)
    rehearse_calls()
    # The collector would otherwise touch, and so copy, every page in each child.
    gc.freeze()
    gc.enable()
    with contextlib.suppress(OSError):
        while pipes := socket.recv_fds(control, 1, 2)[1]:
            if (pid := os.fork()) == 0:
                try:
                    control.close()
                    os.setsid()
                    reader, writer = open(pipes[0], "rb", 0), open(pipes[1], "wb", 0)  # noqa: SIM115
                    _serve(Channel(reader, writer), sandbox, settings)
                finally:
                    os._exit(0)
            for pipe in pipes:
                os.close(pipe)
            try:
                control.send(pid.to_bytes(8, "little"))
                control.recv(1)
            finally:
                status = _end_descendants(pid)
            control.send(bytes([os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0]))
    os._exit(0)


def _end_descendants(pid: int) -> int:
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)
    _, status = os.waitpid(pid, 0)
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for process in psutil.Process().children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        process.kill()
    return status


def _serve(channel: Channel, sandbox: Sandbox, settings: Settings) -> None:
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    unenforced = sandbox.enter()
    Runtime(channel, settings).serve(unenforced)


if __name__ == "__main__":
    parent = channel_on_standard_streams()
    told = Settings(**parent.receive())
    warm_up(told.imports)
    _serve(parent, Sandbox(told), told)
    sys.exit(0)
