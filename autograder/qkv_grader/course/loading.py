"""Importing a lesson's files. Each folder is a package, so `from .drivers import ...` works."""

import hashlib
import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType

from qkv_grader.errors import UserError


def load_module(path: Path) -> ModuleType:
    package = _package_of(path.parent)
    name = f"{package}.{path.stem.replace('.', '-')}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except Exception as error:
            del sys.modules[name]
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {frame.lineno}," for frame in frames if frame.filename == str(path)]
            where = f"{path}{''.join(lines[-1:])}"
            raise UserError(f"{where} does not load: {type(error).__name__}: {error}") from error
    return sys.modules[name]


def _package_of(folder: Path) -> str:
    """Named after its content, so that an edited lesson is loaded afresh."""
    files = [(path, path.read_bytes()) for path in sorted(folder.glob("[!.]*.py"))]
    name = "qkv_lesson_" + hashlib.sha256(repr(files).encode()).hexdigest()[:16]
    if name not in sys.modules:
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(folder)]
    return name
