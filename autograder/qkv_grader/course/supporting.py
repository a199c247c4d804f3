"""The data files and modules that an instructor puts beside a source notebook."""

import contextlib
import hashlib
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType

from qkv.language import KIT_FILE

# Each student's process gets a copy of its own.
MAX_SUPPORTING_MB = 500


class SupportingFiles:
    """Students get them with the notebook, so none is a secret. Paths are relative to `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        # What the instructor's code has imported, and where it looks for more.
        self._loaded: dict[str, ModuleType] = {}
        self._path: list[str] = []

    def handed_out(self) -> list[Path]:
        return [
            path.relative_to(self.folder)
            for path in sorted(self.folder.rglob("*"))
            if path.is_file()
            and path.suffix.lower() not in (".ipynb", ".pyc")
            and not any(part.startswith(".") for part in path.relative_to(self.folder).parts)
        ]

    @cached_property
    def at_grading(self) -> list[Path]:
        """All but the kit. Past the limit, the largest are left out."""
        sizes = {path: (self.folder / path).stat().st_size for path in self.handed_out()}
        sizes.pop(Path(KIT_FILE), None)
        room, kept = MAX_SUPPORTING_MB * 2**20, []
        for path in sorted(sizes, key=sizes.__getitem__):
            if (room := room - sizes[path]) >= 0:
                kept.append(path)
        return sorted(kept)

    @cached_property
    def modules(self) -> set[str]:
        """The names that they give to `import`, but for those of Python's own modules."""
        code = (path for path in self.at_grading if path.suffix == ".py")
        return {path.parts[0].removesuffix(".py") for path in code} - sys.stdlib_module_names

    def digest(self) -> bytes:
        """Empty where there is none."""
        digest = hashlib.sha256()
        for path in self.at_grading:
            with (self.folder / path).open("rb") as file:
                content = hashlib.file_digest(file, "sha256").digest()
            digest.update(ascii(path.as_posix()).encode() + content)
        return digest.digest() if self.at_grading else b""

    @contextlib.contextmanager
    def in_reach(self) -> Iterator[None]:
        """For the instructor's own code, which then runs as it does in the source notebook.

        Another lesson, or the learner whose kernel this is, may have a module of the same name.
        """
        if not self.at_grading:
            yield
            return
        others, path, no_bytecode = self._unload(), sys.path, sys.dont_write_bytecode
        sys.modules.update(self._loaded)
        sys.path, sys.dont_write_bytecode = self._path or [str(self.folder), *path], True
        try:
            with contextlib.chdir(self.folder):
                yield
        finally:
            self._path, sys.path, sys.dont_write_bytecode = sys.path, path, no_bytecode
            self._loaded = self._unload()
            sys.modules.update(others)

    def _unload(self) -> dict[str, ModuleType]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in self.modules]
        return {name: sys.modules.pop(name) for name in names}
