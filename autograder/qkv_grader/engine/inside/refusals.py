"""Noticing what the sandbox refuses, even where the student's code swallows the error.

Nothing here confines. It only gives the worker a cause to name.
"""

import contextlib
import errno
import os
import sys
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

from qkv_grader.engine.inside.folders import is_within
from qkv_grader.engine.inside.imports import is_absent, is_overruled, is_shadowed
from qkv_grader.engine.inside.sandbox import WITHOUT_LANDLOCK, WITHOUT_SECCOMP
from qkv_grader.engine.inside.settings import Settings

# The file name and line of the nearest code in a cell.
Line = tuple[str, int]
# Its kind, its line, and whether the code went on after it.
Report = tuple[str, str, int, bool]

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
SECCOMP_EVENTS = {
    "refused-process": "subprocess.Popen os.system os.exec os.posix_spawn os.fork os.forkpty",
    "refused-network": "socket.getaddrinfo socket.gethostbyname socket.connect socket.bind",
    "refused-call": "os.kill os.killpg",
    "refused-write": "os.chmod os.chown os.utime",
}
# By event: how many of its first arguments are paths that it writes.
WRITE_EVENTS = {"open": 1, "sqlite3.connect": 1, "os.rename": 2}
WRITE_EVENTS |= dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir"), 1)
# An error that comes out of one of these is that refusal, whatever its own type.
LIBRARIES = {
    "multiprocessing.synchronize": "refused-process",
    "multiprocessing.heap": "refused-process",
    "socket": "refused-network",
    "dbm": "refused-write",
}


class Refusals:
    def __init__(self, settings: Settings, unenforced: list[str]) -> None:
        self._scratch = settings.scratch
        self._guards_files = WITHOUT_LANDLOCK not in unenforced
        self._events = {
            event: kind
            for kind, events in SECCOMP_EVENTS.items()
            for event in events.split()
            if WITHOUT_SECCOMP not in unenforced
            and (settings.processes == 1 or "fork" not in event)
        }
        # Real paths of the instructor's files of which the student has another version.
        self.overruled: set[str] = set()
        self._seen: dict[Line, str] = {}
        self._fatal: Report | None = None
        sys.addaudithook(self._audit)

    def take(self) -> Report | None:
        """Since it was last called: the one that stopped the code, or else the first."""
        caught = ((kind, *line, True) for line, kind in self._seen.items())
        report = self._fatal or next(caught, None)
        self._seen, self._fatal = {}, None
        return report

    def note(self, error: BaseException) -> None:
        chain = [error]
        while len(chain) < 8 and (cause := chain[-1].__cause__ or chain[-1].__context__):
            chain.append(cause)
        lines = [_nearest_cell(reversed(_frames(link))) for link in chain]
        reports = [(self._seen[line], *line, False) for line in lines if line in self._seen]
        # Looking at paths can fail, where the code has removed its own folder.
        with contextlib.suppress(OSError, ValueError):
            reports += [(kind, *lines[0], False) for kind in map(self._kind_of, chain) if kind]
        self._fatal = next(iter(reports), None)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in self._events and event not in WRITE_EVENTS:
            return
        kind = self._events.get(event)
        if event in WRITE_EVENTS and any(map(self._is_outside, _written(event, arguments))):
            kind = "refused-write"
        if kind:
            frames = list(traceback.walk_stack(sys._getframe(1)))
            if not any(_is_probing(frame) for frame, _ in frames):
                self._seen.setdefault(_nearest_cell(frames), kind)

    def _is_outside(self, path: Any) -> bool:
        if not self._guards_files or not isinstance(path, str | bytes | os.PathLike):
            return False
        path = os.fsdecode(path)
        return path != os.devnull and not is_within(path, self._scratch)

    def _kind_of(self, error: BaseException) -> str | None:
        frames = [frame for frame, _ in _frames(error)]
        module = str(frames[-1].f_globals.get("__name__")) if frames else ""
        if is_shadowed(error, self._scratch):
            return "shadowed"
        if is_overruled(error, self.overruled):
            return "overruled"
        if isinstance(error, ImportError):
            return "absent" if is_absent(error, self._scratch) else None
        if isinstance(error, FileNotFoundError):
            return "absent"
        if isinstance(error, RuntimeError) and module.startswith("torch."):
            # torch opens the file in C++.
            files = (frame.f_locals.get("f") for frame in frames if frame.f_code.co_name == "save")
            return "refused-write" if any(map(self._is_outside, files)) else None
        if not isinstance(error, OSError):
            return None
        if error.errno == errno.EACCES:
            return LIBRARIES.get(module, "refused-read" if error.filename else "refused-call")
        if error.errno in (errno.EPERM, errno.ENOMEM):
            return LIBRARIES.get(module, "refused-call")
        return "refused-disk" if error.errno == errno.EFBIG else None


def _written(event: str, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    path = arguments[0]
    if event == "open" and not arguments[2] & WRITING:
        return ()
    if event == "os.mkdir" and os.path.isdir(path):
        return ()
    if event == "sqlite3.connect" and isinstance(path, str) and path.startswith("file:"):
        return () if "mode=memory" in path else (unquote(urlsplit(path).path),)
    return arguments[: WRITE_EVENTS[event]]


def _is_probing(frame: FrameType) -> bool:
    """`platform`, and libraries while they load, ask about the system and manage without."""
    return frame.f_code.co_name == "_find_and_load" or frame.f_globals.get("__name__") == "platform"


def _frames(error: BaseException) -> list[tuple[FrameType, int]]:
    return list(traceback.walk_tb(error.__traceback__))


def _nearest_cell(frames: Iterable[tuple[FrameType, int]]) -> Line:
    places = ((frame.f_code.co_filename, line or 0) for frame, line in frames)
    return next((place for place in places if place[0].startswith("<cell ")), ("", 0))
