"""Listing and reading a student's folder, zips included, without trusting what is in it."""

import io
import itertools
import os
import stat
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from qkv.language import KIT_FILE, tr
from qkv_grader.course.config import Limits
from qkv_grader.decoding import member_name
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.submission.files.decode import HEAD_BYTES, MEGABYTE, check_size, foreign_format

MAX_FILES = 2000
MAX_ZIP_DEPTH = 2

_CHECKPOINTS = ".ipynb_checkpoints"
_NOT_WORK = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv", "Thumbs.db"}
_CAUTIOUS = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


@dataclass(frozen=True, eq=False)
class File:
    # From the student's folder, through any zip.
    path: PurePosixPath
    size: int
    # Takes the number of bytes wanted.
    read: Callable[[int], bytes]

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower().strip()

    @property
    def name(self) -> str:
        return shown(str(self.path))

    @property
    def is_checkpoint(self) -> bool:
        return _CHECKPOINTS in self.path.parts or self.path.stem.endswith("-checkpoint")

    def content(self, limits: Limits) -> bytes:
        check_size(self.size, limits)
        return self.read(self.size)


def shown(text: str) -> str:
    """A student's file name or text, fit for one line of a message."""
    printable = "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text[:200])
    return printable if len(printable) <= 120 else printable[:119] + "…"


def read_plain_file(path: Path, at_most: int) -> bytes:
    """The start of a regular file. A link is not followed, and a pipe or device not opened."""
    try:
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableSubmission(tr("The file is a link or a special file, and is not read."))
        with open(os.open(path, os.O_RDONLY | _CAUTIOUS), "rb") as stream:
            return stream.read(min(at_most, status.st_size))
    except OSError as error:
        message = tr("The file cannot be opened: {cause}.")
        raise UnreadableSubmission(message.format(cause=error.strerror)) from None


def list_files(folder: Path, limits: Limits) -> list[File]:
    """In order of their paths. A zip that cannot be opened is listed as a file that says why."""
    opener = _ZipOpener(limits)
    on_disk = sorted(_within_limit(_walk(folder)), key=lambda file: file.path)
    return list(_within_limit(member for file in on_disk for member in opener.members(file)))


def _within_limit(files: Iterator[File]) -> Iterator[File]:
    yield from itertools.islice(files, MAX_FILES)
    if next(files, None):
        message = tr("The submission has more files than the limit of {limit}.")
        raise UnreadableSubmission(message.format(limit=MAX_FILES))


def _is_clutter(path: PurePosixPath) -> bool:
    kit = Path(KIT_FILE).stem
    return (
        "qkv" in path.parts[-2:-1]
        and path.suffix == ".py"
        or any(
            part in _NOT_WORK
            or (part.startswith((".", "~$")) and part not in (_CHECKPOINTS, ".ipynb"))
            or (part.lower().startswith(kit) and not part.lower().endswith(".ipynb"))
            for part in path.parts
        )
    )


def _walk(folder: Path) -> Iterator[File]:
    waiting = [PurePosixPath()]
    while waiting:
        inside = waiting.pop()
        try:
            with os.scandir(folder / inside) as entries:
                for entry in entries:
                    if _is_clutter(path := inside / entry.name):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(path)
                    else:
                        size = entry.stat(follow_symlinks=False).st_size
                        yield File(path, size, partial(read_plain_file, folder / path))
        except OSError as error:
            message = tr("The folder {name} cannot be opened: {cause}.")
            name = shown(str(folder.name / inside))
            raise UnreadableSubmission(message.format(name=name, cause=error.strerror)) from None


class _ZipOpener:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        # Opened zips stay in memory, so they share one allowance.
        self.allowance = 2 * limits.notebook_mb * MEGABYTE

    def members(self, file: File, depth: int = 0) -> Iterator[File]:
        try:
            archive = self._open(file) if depth < MAX_ZIP_DEPTH else None
        except UnreadableSubmission as error:
            yield File(file.path, 0, partial(_refuse, str(error)))
            return
        if archive is None:
            yield file
            return
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            parts = member_name(member).replace("\\", "/").split("/")
            path = PurePosixPath(*(part for part in parts if part not in ("", ".", "..")))
            is_link = stat.S_ISLNK(member.external_attr >> 16)
            if parts[-1] and not is_link and not _is_clutter(path):
                inner = File(file.path / path, member.file_size, partial(_unzip, archive, member))
                yield from self.members(inner, depth + 1)

    def _open(self, file: File) -> zipfile.ZipFile | None:
        if file.suffix not in (".zip", ".ipynb", ""):
            return None
        if foreign_format(file.read(HEAD_BYTES)) != "zip":
            return None
        check_size(file.size, self.limits)
        self.allowance -= file.size
        if self.allowance < 0:
            message = tr("The zips together are larger than the limit of {limit} MB.")
            raise UnreadableSubmission(message.format(limit=2 * self.limits.notebook_mb))
        content = file.content(self.limits)
        try:
            return zipfile.ZipFile(io.BytesIO(content))
        except Exception:  # Damage surfaces as errors of many unrelated types.
            raise UnreadableSubmission(tr("The zip is damaged or cut off.")) from None


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo, at_most: int) -> bytes:
    if member.flag_bits & 1:
        raise UnreadableSubmission(tr("The zip needs a password."))
    # zipfile unpacks the other methods without a bound, whatever size was asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableSubmission(tr("The zip uses an unusual compression method."))
    try:
        with archive.open(member) as stream:
            return stream.read(at_most)
    except Exception:
        raise UnreadableSubmission(tr("The zip is damaged or cut off.")) from None


def _refuse(cause: str, at_most: int) -> bytes:
    raise UnreadableSubmission(cause)
