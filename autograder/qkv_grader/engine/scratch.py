"""The one folder that student code may write in."""

import contextlib
import errno
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qkv_grader.course.supporting import SupportingFiles

# So that many empty files count too.
BLOCK = 4096


@dataclass(frozen=True)
class Furnishing:
    """What lies beside a notebook while it runs."""

    supporting: "SupportingFiles"
    # By path from the notebook's folder, which may begin with `..`.
    handed_in: Mapping[str, bytes]

    def lay_out(self, scratch: Path) -> Path:
        """Returns the notebook's folder. As in nbgrader, the instructor's copy of a file wins."""
        depth = max((PurePosixPath(name).parts.count("..") for name in self.handed_in), default=0)
        home = scratch.joinpath(*["work"] * depth)
        home.mkdir(parents=True, exist_ok=True)
        for path in self.supporting.at_grading:
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.supporting.folder / path, home / path)
        for name, content in self.handed_in.items():
            target = Path(os.path.normpath(home / name))
            if target.is_relative_to(scratch) and "\0" not in name:
                _add(target, content)
        return home

    def overruled(self) -> list[str]:
        """The student's files that differ from the instructor's of the same name."""
        return [
            name
            for path in self.supporting.at_grading
            if (name := path.as_posix()) in self.handed_in
            and self.handed_in[name].splitlines()
            != (self.supporting.folder / path).read_bytes().splitlines()
        ]


def _add(target: Path, content: bytes) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write(content)
    except OSError as error:
        # A name that is taken or impossible costs that file alone. A full disk is our fault.
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
            raise


def folder_size(folder: Path) -> int:
    size, pending = 0, [str(folder)]
    while pending:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                size += max(entry.stat(follow_symlinks=False).st_size, BLOCK)
                pending += [entry.path] if entry.is_dir(follow_symlinks=False) else []
    return size


def empty_folder(folder: Path) -> None:
    """Remove everything inside, however deep or unreadable. The folder's sandbox rule stays."""
    lifted = 0
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.path)
                continue
            # Lifting each child to the top keeps paths short, and needs no recursion.
            os.chmod(entry.path, 0o700)
            for child in list(os.scandir(entry.path)):
                if child.is_dir(follow_symlinks=False):
                    os.chmod(child.path, 0o700)
                while os.path.lexists(target := folder / f"lifted-{lifted}"):
                    lifted += 1
                os.rename(child.path, target)
            os.rmdir(entry.path)
