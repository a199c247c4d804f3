"""What student code may read and write: Landlock, or a Python-level guard where it is missing."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qkv_grader.places import KIT

SYSTEM_FILES = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
    "/dev/urandom",
)


class Readable:
    """Python and its libraries, less the hidden folders that lie among them."""

    def __init__(self, hidden: list[str]) -> None:
        self.import_folders = [Path(entry).resolve() for entry in sys.path if entry]
        copies = [folder / "qkv_grader" for folder in self.import_folders]
        copies += [copy.with_name("lessons") for copy in copies if os.path.exists(copy)]
        self.hidden = [
            path.resolve() for path in (*map(Path, hidden), *copies) if os.path.exists(path)
        ]
        # An environment may live inside the course folder.
        self._libraries = [Path(p).resolve() / "lib" for p in (sys.prefix, sys.base_prefix)]
        self._libraries += [p for p in self.import_folders if p.name.endswith("-packages")]

    def trees(self) -> Iterator[Path]:
        """Landlock can only allow, so a folder with a hidden part is allowed piece by piece."""
        pending = [*map(Path, SYSTEM_FILES), *self._libraries, *self.import_folders, KIT]
        seen = set()
        while pending:
            path = pending.pop().resolve()
            if path in seen or not os.path.exists(path) or self.hides(path):
                continue
            seen.add(path)
            if any(_within(str(folder), path) for folder in self.hidden):
                pending += path.iterdir()
            else:
                yield path

    def hides(self, path: Path) -> bool:
        text = os.path.normcase(path)
        around = [folder for folder in self.hidden if _within(text, folder)]
        open_parts = [folder for folder in (*self._libraries, KIT) if _within(text, folder)]
        depth = max((len(folder.parts) for folder in open_parts), default=0)
        return any(len(folder.parts) > depth for folder in around)


class Landlock:
    """A ruleset that is built once, and that each student's process then takes on."""

    def __init__(self, readable: Readable, scratch: Path) -> None:
        from py_landlock import abi, flags, landlock_sys

        self._calls = landlock_sys
        version = landlock_sys.get_abi_version()
        everything, access = abi.get_supported_fs(version), flags.AccessFs
        self.ruleset = landlock_sys.create_ruleset(
            landlock_sys.RulesetAttr(
                everything, abi.get_supported_net(version), abi.get_supported_scope(version)
            )
        )
        for path in readable.trees():
            self._allow(path, access.READ_FILE | (access.READ_DIR if path.is_dir() else 0))
        for folder in filter(os.path.isdir, [*readable.import_folders, KIT.parent]):
            if folder == KIT.parent or not readable.hides(folder):
                self._allow(folder, access.READ_DIR)
        self._allow(Path(os.devnull), access.READ_FILE | access.WRITE_FILE)
        special = access.EXECUTE | access.MAKE_CHAR | access.MAKE_BLOCK | access.MAKE_SOCK
        self._allow(scratch, everything & ~special)

    def enter(self) -> None:
        from py_landlock.prctl import set_no_new_privs

        set_no_new_privs()
        self._calls.restrict_self(self.ruleset, None)
        os.close(self.ruleset)

    def _allow(self, path: Path, access: int) -> None:
        descriptor = os.open(path, os.O_PATH)
        try:
            self._calls.add_rule(self.ruleset, self._calls.PathBeneathAttr(access, descriptor))
        finally:
            os.close(descriptor)


def guard_in_python(readable: Readable) -> None:
    """Refuse hidden files to ordinary Python code. Native code and determined people get past."""

    def refuse_hidden(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = Path(os.path.realpath(os.fsdecode(arguments[0])))
            if readable.hides(path):
                raise PermissionError(13, "Permission denied", str(path))

    sys.addaudithook(refuse_hidden)


def _within(path: str, folder: Path) -> bool:
    prefix = os.path.normcase(folder).rstrip(os.sep) + os.sep
    return (os.path.normcase(path) + os.sep).startswith(prefix)
