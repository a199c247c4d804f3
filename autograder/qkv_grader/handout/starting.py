"""Gives a notebook its own kit. The start cell carries this text, and runs it with no kit yet."""

from __future__ import annotations

import atexit
import base64
import hashlib
import importlib.machinery
import importlib.util
import io
import os
import shutil
import site
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

KIT = "qkv-kit.zip"
EXAMPLES = "qkv/examples/"
OLDEST_PYTHON = (3, 11)


class NotReady(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return str(self).split("\n")


class KitFinder:
    """Answers `import qkv` before any other kit can, and looks again until it has the right one."""

    def __init__(self, settings: dict[str, Any], carried: bytes | None) -> None:
        self.settings, self.carried = settings, carried

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "qkv":
            return None
        # From a copy, since Python cannot read on in a zip that has been replaced.
        copy = scratch_folder() / KIT
        copy.write_bytes(self.kit())
        return importlib.machinery.PathFinder.find_spec(name, [str(copy)])

    def kit(self) -> bytes:
        if self.carried:
            return self.carried
        # A second download or upload is named like `qkv-kit (1).zip`.
        found = {file: lesson_in(file) for file in Path().glob("*qkv?kit*.zip")}
        lesson, words = self.settings["lesson"], self.settings["words"]
        own = sorted((file for file in found if found[file] == lesson), key=os.path.getmtime)
        if kits := [file.read_bytes() for file in reversed(own)]:
            return max(kits, key=lambda kit: digest(kit) == self.settings["digest"])
        lines = [words["missing"].format(lesson=lesson, folder=Path.cwd())]
        for file, other in sorted(found.items()):
            lines.append(words["other" if other else "damaged"].format(file=file, lesson=other))
        raise NotReady("\n".join([*lines, words["remedy"]]))

    def take_over(self) -> None:
        others = [one for one in sys.meta_path if type(one).__name__ != type(self).__name__]
        sys.meta_path[:] = [self, *others]
        source = getattr(getattr(sys.modules.get("qkv"), "__loader__", None), "archive", "")
        names = [name for name in list(sys.modules) if name.partition(".")[0] == "qkv"]
        loaded = {name: sys.modules.pop(name) for name in names}
        kit, copy = self.kit(), Path(source)
        # What the notebook has imported from a copy of the same kit goes on working.
        if copy.is_absolute() and copy.is_file() and copy.read_bytes() == kit:
            sys.modules.update(loaded)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def lesson_in(file: Path) -> str | None:
    try:
        with zipfile.ZipFile(file) as kit:
            return next((Path(n).stem for n in kit.namelist() if n.startswith(EXAMPLES)), None)
    except (OSError, zipfile.BadZipFile):
        return None


def scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="qkv-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def unpack(files: dict[str, bytes], words: dict[str, str]) -> None:
    """Nothing is overwritten."""
    for name, content in files.items():
        path = Path(name)
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        elif not path.is_file() or path.read_bytes() != content:
            print(words["kept"].format(file=name))


def install(wanted: dict[str, str], words: dict[str, str]) -> bool:
    missing = [line for name, line in wanted.items() if not importlib.util.find_spec(name)]
    if not missing:
        return True
    packages = " ".join(f'"{line}"' for line in missing)
    print(words["installing"].format(packages=packages), flush=True)
    pip = [sys.executable, "-m", "pip", "install", "--no-input", "--disable-pip-version-check"]
    done = subprocess.run([*pip, *missing], capture_output=True, text=True, errors="replace")
    if site.ENABLE_USER_SITE:  # pip may just have made that folder.
        site.addsitedir(site.getusersitepackages())
    if done.returncode:
        cause = done.stderr.strip().split("\n")[-1]
        print(words["not installed"].format(packages=packages, cause=cause))
    return not done.returncode


def start(settings: dict[str, Any], packed: str) -> None:
    """`packed` is a zip of the kit and the lesson's other files. Without it, they lie beside."""
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return
    words, files = settings["words"], {}
    if sys.version_info < OLDEST_PYTHON:
        raise NotReady(words["python"].format(version=sys.version.split()[0]))
    if packed:
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed.partition(":")[2]))) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    KitFinder(settings, files.pop(KIT, None)).take_over()
    try:
        unpack(files, words)
    except OSError:
        os.chdir(scratch_folder())
        unpack(files, words)
        print(words["moved"].format(folder=Path.cwd()))
    is_complete = install(settings["install"], words)
    importlib.invalidate_caches()
    for name in settings["optional"]:
        if not importlib.util.find_spec(name):
            print(words[name])
    for name in settings["required"]:
        if not importlib.util.find_spec(name):
            raise NotReady(words[name])
    if is_complete:
        print(words["ready"])
