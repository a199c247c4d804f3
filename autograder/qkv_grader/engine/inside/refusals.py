"""Noticing what the sandbox refuses, even where the student's code swallows the error.

Nothing here confines. It only gives the worker a cause to name.
"""

import errno
import os
import sys
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import Any

from qkv_grader.engine.inside.sandbox import WITHOUT_LANDLOCK, WITHOUT_SECCOMP
from qkv_grader.engine.inside.settings import Settings

# Its kind, and the file name and line of the nearest code in a cell.
Report = tuple[str, str, int]

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
SECCOMP_EVENTS = {
    "refused-process": "subprocess.Popen os.system os.exec os.posix_spawn os.fork os.forkpty",
    "refused-network": "socket.getaddrinfo socket.gethostbyname socket.connect socket.bind",
    "refused-call": "os.kill os.killpg os.chmod os.chown os.utime",
}
# An error that comes out of one of these is that refusal, whatever its own type.
LIBRARIES = {
    "multiprocessing.synchronize": "refused-process",
    "multiprocessing.heap": "refused-process",
    "socket": "refused-network",
}


class Refusals:
    def __init__(self, settings: Settings, unenforced: list[str]) -> None:
        self._scratch = settings.scratch + os.sep
        self._guards_files = WITHOUT_LANDLOCK not in unenforced
        self._events = {
            event: kind
            for kind, events in SECCOMP_EVENTS.items()
            for event in events.split()
            if WITHOUT_SECCOMP not in unenforced
            and (settings.processes == 1 or "fork" not in event)
        }
        self._first: Report | None = None
        sys.addaudithook(self._audit)

    def take(self) -> Report | None:
        """The first since it was last called."""
        first, self._first = self._first, None
        return first

    def note(self, error: BaseException) -> None:
        frames = list(traceback.walk_tb(error.__traceback__))
        link: BaseException | None = error
        for _ in range(8):
            if link and not self._first and (kind := _kind_of(link)):
                self._first = (kind, *_nearest_cell(reversed(frames)))
            link = link and (link.__cause__ or link.__context__)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        kind = self._events.get(event)
        if event in ("open", "os.mkdir") and self._writes_outside(event, arguments):
            kind = "refused-write"
        if kind and not self._first:
            frames = list(traceback.walk_stack(sys._getframe(1)))
            # Libraries probe the system while they load, and manage without.
            if not any(frame.f_code.co_name == "_find_and_load" for frame, _ in frames):
                self._first = (kind, *_nearest_cell(frames))

    def _writes_outside(self, event: str, arguments: tuple[Any, ...]) -> bool:
        if isinstance(arguments[0], int) or (event == "open" and not arguments[2] & WRITING):
            return False
        path = os.path.abspath(os.fsdecode(arguments[0]))
        is_harmless = path == os.devnull or (event == "os.mkdir" and os.path.isdir(path))
        return self._guards_files and not (is_harmless or (path + os.sep).startswith(self._scratch))


def _kind_of(error: BaseException) -> str | None:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    module = str(frames[-1].f_globals.get("__name__")) if frames else ""
    if isinstance(error, ImportError | FileNotFoundError):
        return "absent"
    if isinstance(error, RuntimeError) and module == "torch.serialization":
        # torch opens the file in C++.
        return "refused-write" if any(f.f_code.co_name == "save" for f in frames) else None
    if not isinstance(error, OSError):
        return None
    if error.errno == errno.EACCES:
        return LIBRARIES.get(module, "refused-read" if error.filename else "refused-call")
    if error.errno in (errno.EPERM, errno.ENOMEM):
        return LIBRARIES.get(module, "refused-call")
    return "refused-disk" if error.errno == errno.EFBIG else None


def _nearest_cell(frames: Iterable[tuple[FrameType, int]]) -> tuple[str, int]:
    places = ((frame.f_code.co_filename, line or 0) for frame, line in frames)
    return next((place for place in places if place[0].startswith("<cell ")), ("", 0))
