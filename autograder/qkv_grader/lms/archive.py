"""Listing a zip or a folder without trusting it. No name in it is ever used as a path."""

import contextlib
import functools
import lzma
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from qkv_grader.decoding import file_name, member_name
from qkv_grader.errors import UserError

MAX_FILES = 50_000
MAX_TOTAL_MB = 4096
CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", ".DS_Store"}
# A student's name in Moodle, or their name for a notebook, may start with a dot. Those of macOS's
# and editors' side files go on with _, ~ or #.
DOTTED_WORK = re.compile(
    r"[^_]*(_\d+)?_assignsubmission_.*|(?!\.[_~#]).*\.(ipynb|py)", re.IGNORECASE
)
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,  # A password, or a compression method that Python lacks.
)


class UnreadableMember(Exception):
    """The message names the cause."""


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    read: Callable[[], bytes]


@dataclass
class Listing:
    file_limit_mb: int
    members: list[Member] = field(default_factory=list)
    # The reason for each refused name.
    refused: dict[str, str] = field(default_factory=dict)
    # Hidden files and folders by their paths, and what systems leave everywhere by its name.
    passed_over: set[str] = field(default_factory=set)

    def add(self, name: str, size: int, mode: int, read: Callable[[], bytes]) -> None:
        name = unicodedata.normalize("NFC", name).replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
            self.refused[name] = "its path leads outside the archive"
        elif name.endswith("/") or not parts or self.passes_over(parts):
            return
        elif stat.S_ISLNK(mode):
            self.refused[name] = "it is a link"
        elif stat.S_IFMT(mode) not in (0, stat.S_IFREG):
            self.refused[name] = "it is not an ordinary file"
        elif size > self.file_limit_mb * 2**20:
            limit = f"{self.file_limit_mb} MB (limits.notebook_mb in course.yaml)"
            self.refused[name] = f"it is larger than {limit}"
        else:
            self.members.append(Member("/".join(parts), size, read))

    def passes_over(self, parts: Sequence[str]) -> bool:
        for depth, part in enumerate(parts, 1):
            if part in CLUTTER or (part.startswith(".") and not DOTTED_WORK.fullmatch(part)):
                self.passed_over.add(part if part in CLUTTER else "/".join(parts[:depth]))
                return True
        return False


@contextlib.contextmanager
def open_download(source: Path, file_limit_mb: int) -> Iterator[Listing]:
    listing = Listing(file_limit_mb)
    if source.is_dir():
        _list_folder(source, listing)
        _check_size(source, len(listing.members), sum(member.size for member in listing.members))
        yield listing
        return
    if not source.is_file():
        raise UserError(f"There is no file or folder {source}.")
    try:
        archive = zipfile.ZipFile(source)
    except ZIP_ERRORS:
        raise UserError(
            f"{source} is not a zip, or it is cut off. Download it again, or give a folder."
        ) from None
    with archive:
        entries = archive.infolist()
        _check_size(source, len(entries), sum(entry.file_size for entry in entries))
        _list_zip(archive, listing)
        yield listing


def _check_size(source: Path, files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_TOTAL_MB * 2**20:
        raise UserError(
            f"{source} is refused: it holds {files:,} files and {size // 2**20:,} MB, and the "
            f"limits are {MAX_FILES:,} files and {MAX_TOTAL_MB:,} MB. Import it in parts."
        )


def _list_folder(source: Path, listing: Listing) -> None:
    def refuse(error: OSError) -> None:
        listing.refused[str(error.filename)] = f"it cannot be read ({error.strerror})"

    for folder, subfolders, files in os.walk(source, onerror=refuse):
        above = Path(folder).relative_to(source).parts
        subfolders[:] = sorted(one for one in subfolders if not listing.passes_over([*above, one]))
        for path in (Path(folder, name) for name in (*subfolders, *sorted(files))):
            status = path.lstat()
            if not stat.S_ISDIR(status.st_mode):
                raw = path.relative_to(source).as_posix().encode("utf-8", "surrogateescape")
                read = functools.partial(_read, path.read_bytes)
                listing.add(file_name(raw), status.st_size, status.st_mode, read)
        _check_size(source, len(listing.members), 0)


def _list_zip(archive: zipfile.ZipFile, listing: Listing) -> None:
    def unpack(entry: zipfile.ZipInfo) -> bytes:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)

    for entry in archive.infolist():
        read = functools.partial(_read, functools.partial(unpack, entry))
        listing.add(member_name(entry), entry.file_size, entry.external_attr >> 16, read)


def _read(read: Callable[[], bytes]) -> bytes:
    try:
        return read()
    except ZIP_ERRORS as error:
        cause = "it needs a password" if "password" in str(error) else f"it is damaged ({error})"
        raise UnreadableMember(cause) from None
