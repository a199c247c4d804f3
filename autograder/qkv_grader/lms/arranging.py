"""The paths that one student's files get in submitted/."""

import hashlib
import itertools
import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from qkv_grader.course.config import Limits
from qkv_grader.gradebook.layout import SECRET_FILE
from qkv_grader.lms.canvas_copies import CanvasCopies, Named
from qkv_grader.lms.layouts import Upload, is_notebook
from qkv_grader.submission.files.timestamp import TIMESTAMP_NAMES

# nbgrader believes these, so no upload may have their names.
RESERVED = (*TIMESTAMP_NAMES, SECRET_FILE)
MAX_STEM_BYTES = 150
MAX_FOLDER_BYTES = 500

Files = dict[str, bytes]


class Work:
    """What one student handed in. Raises UnreadableMember."""

    def __init__(self, uploads: list[Upload], assignment_id: str, limits: Limits) -> None:
        kept = [upload for upload in uploads if upload.name.lower() not in RESERVED]
        kept.sort(key=lambda upload: (-upload.attachment, upload.folders, upload.name))
        # Folders that hold everything are only wrapping.
        wrapping = len(os.path.commonprefix([upload.folders for upload in kept]))
        self.uploaded: Named = [
            ("/".join([*upload.folders[wrapping:], upload.name]), upload.member.read())
            for upload in kept
        ]
        is_canvas = any(upload.attachment for upload in kept)
        self._copies = CanvasCopies(self.uploaded, limits) if is_canvas else None
        named = self._copies.restored() if self._copies else self.uploaded
        self.files = _safely_named(named, f"{assignment_id}.ipynb", is_canvas)
        self.digest = digest_of_contents(content for _, content in self.uploaded)
        self.arrangement = self.arrangement_of(self.uploaded)

    def arrangement_of(self, files: Iterable[tuple[str, bytes]]) -> str:
        """A digest of which file has which path, but for notebooks' names and Canvas's numbers."""
        places = set()
        for path, content in files:
            if is_notebook(path):
                places.add((posixpath.dirname(path), b""))
            else:
                name = self._copies.unnumbered(path) if self._copies else path
                places.add((name, hashlib.sha256(content).digest()))
        return hashlib.sha256(ascii(sorted(places)).encode()).hexdigest()


def digest_of_contents(contents: Iterable[bytes]) -> str:
    digests = sorted(hashlib.sha256(content).digest() for content in contents)
    return hashlib.sha256(b"".join(digests)).hexdigest()


def _safely_named(named: Named, expected: str, is_newest_first: bool) -> Files:
    notebooks = [at for at, (path, _) in enumerate(named) if is_notebook(path)]
    files: Files = {}
    # nbgrader looks for the assignment's own name. It goes to the only or the newest notebook,
    # unless that would take it away from its files.
    if notebooks and (len(notebooks) == 1 or is_newest_first):
        path, content = named[at := notebooks[0]]
        if "/" not in path:
            files[expected], named = content, named[:at] + named[at + 1 :]
    folders = [_safe_folder(path.split("/")[:-1], expected) for path, _ in named]
    taken = {str(one).casefold() for folder in folders for one in (folder, *folder.parents)}
    taken |= {*RESERVED, *(name.casefold() for name in files)}
    for folder, (path, content) in zip(folders, named, strict=True):
        stem, suffix = _safe_name(posixpath.basename(path))
        marks = itertools.chain([""], (f" ({number})" for number in itertools.count(2)))
        paths = (str(folder / f"{stem}{mark}{suffix}") for mark in marks)
        free = next(one for one in paths if one.casefold() not in taken)
        taken.add(free.casefold())
        files[free] = content
    return files


def _safe_folder(parts: list[str], expected: str) -> PurePosixPath:
    folder = PurePosixPath()
    for name in ("".join(_safe_name(part)) for part in parts):
        if len(str(folder / name).encode()) > MAX_FOLDER_BYTES:
            break
        folder /= f"{name}_" if name.casefold() in (*RESERVED, expected.casefold()) else name
    return folder


def _safe_name(name: str) -> tuple[str, str]:
    """The stem and the suffix of one ordinary path component on every system."""
    path = PurePosixPath(re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).strip(" .") or "file")
    stem = path.stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore")
    return re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)$", r"\1_", stem), path.suffix[:20]
