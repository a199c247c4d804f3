"""Putting a built site into a folder, which may hold an earlier one and its owner's files."""

import contextlib
import json
from pathlib import Path

from qkv_grader.errors import UserError
from qkv_grader.writing import as_json, write_files, write_whole

RECORD = ".qkv-site.json"
RECORD_VERSION = 1


class Destination:
    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file. Name a folder for the site.")
        self._folder, self._earlier = folder, _recorded(folder / RECORD)
        self._require_free({"index.html"})

    def replace_with(self, built: Path) -> None:
        """All of the earlier site goes, since it may have shown what this one must not."""
        names = {path.relative_to(built).as_posix() for path in built.rglob("*") if path.is_file()}
        self._require_free(names)
        self._record(names | self._earlier)
        # Files only: an empty folder is in no record, and would outlast its site.
        write_files(self._folder, {name: (built / name).read_bytes() for name in names})
        for name in self._earlier - names:
            (self._folder / name).unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                for parent in Path(name).parents[:-1]:
                    (self._folder / parent).rmdir()
        self._record(names)

    def _require_free(self, names: set[str]) -> None:
        for name in sorted(names - self._earlier - {".nojekyll"}):
            if (self._folder / name).exists():
                raise UserError(
                    f"{self._folder / name} was not written by `qkv site`, and would be replaced. "
                    "Move it, or name another folder."
                )

    def _record(self, names: set[str]) -> None:
        record = {"version": RECORD_VERSION, "files": sorted(names)}
        write_whole(self._folder / RECORD, as_json(record))


def _recorded(path: Path) -> set[str]:
    if not path.exists():
        return set()
    root = path.parent.resolve()
    try:
        record = json.loads(path.read_bytes())
        if record["version"] != RECORD_VERSION:
            raise ValueError(f"it is of version {record['version']}")
        return {name for name in record["files"] if (root / name).resolve().is_relative_to(root)}
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(f"{path} cannot be read ({error}). Name an empty folder.") from error
