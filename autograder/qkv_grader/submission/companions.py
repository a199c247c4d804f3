"""The data files and modules that a student keeps beside their notebook."""

import contextlib
import itertools
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from qkv.language import tr
from qkv_grader.course.config import CONFIG_FILE, Limits
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.submission.cells.document import read_document
from qkv_grader.submission.cells.draft import listing
from qkv_grader.submission.files.listing import MAX_FILES, File, read_plain_file

_MEGABYTE = 2**20
_NOT_FOLDERS = (".zip", ".ipynb", ".ipynb_checkpoints")
_IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from|import|%run)[ \t]+([^#;\n]+)")


def handed_in_with(
    work: File, folder: Path, listed: list[File], limits: Limits
) -> tuple[dict[str, bytes], list[str]]:
    """All else in a student's own folder, with zips unpacked in place, and what was left out."""
    home = _unpacked(work.path.parent)
    zips = {part for file in listed for part in file.path.parents if part.suffix.lower() == ".zip"}
    whole = [_on_disk(folder, path) for path in sorted(zips - {*work.path.parents})]
    others = [file for file in (*listed, *filter(None, whole)) if _is_companion(file, work)]
    # Of two with the same name, the one that is nearer to the work comes last, and stays.
    others.sort(
        key=lambda file: (file.path.is_relative_to(work.path.parent), -len(file.path.parts))
    )
    by_name = {
        posixpath.relpath(f"/{_unpacked(file.path.parent) / file.path.name}", f"/{home}"): file
        for file in others
    }
    files, too_large = _read(by_name, limits.notebook_mb * _MEGABYTE)
    note = tr("Past the limit of {limit} MB, these files were not there at grading: {names}.")
    names = listing([file.name for file in too_large])
    return files, [note.format(limit=limits.notebook_mb, names=names)] if too_large else []


def named_beside(work: Path, content: bytes, limits: Limits) -> dict[str, bytes]:
    """The files beside `work` that its code names, and those that its modules name.

    That folder may be anyone's: a download folder, a course, or one with the work of a class.
    """
    folder, files = work.parent, dict[str, bytes]()
    try:
        entries = [path for path in sorted(folder.iterdir()) if _may_be_named(path, work)]
    except OSError:
        return files
    if (folder / CONFIG_FILE).exists():
        entries = [path for path in entries if path.suffix == ".py"]
    code = _code_in(content, work.name, limits) if entries else ""
    while named := [path for path in entries if _is_named(path, code)]:
        entries = [path for path in entries if path not in named]
        found = {str(file.path): file for path in named for file in _files_at(folder, path)}
        room = limits.notebook_mb * _MEGABYTE - sum(map(len, files.values()))
        added, _ = _read(found, room)
        files |= added
        modules = (name for name in added if name.endswith(".py"))
        code = "\n".join(_code_in(added[name], name, limits) for name in modules)
    return files


def modules_of(work: File, others: Iterable[File], limits: Limits) -> list[File]:
    """The scripts among `others` that `work` imports, itself or through one of them."""
    home, modules = _unpacked(work.path.parent), [work]
    scripts = {
        file: inside.relative_to(home).parts[0].removesuffix(".py")
        for file in others
        if file.suffix == ".py" and (inside := _unpacked(file.path)).is_relative_to(home)
    }
    for importer in modules:
        if any(file not in modules for file in scripts):
            names = _imported(_code_in(importer.content(limits), importer.path.name, limits))
            modules += [file for file in scripts if scripts[file] in names and file not in modules]
    return modules[1:]


def _imported(code: str) -> set[str]:
    """The first part of each module's name. A pattern, since the code need not parse."""
    modules = (re.split(r"\bimport\b", line)[0] for line in _IMPORT.findall(code))
    parts = (part for names in modules for part in names.split(","))
    return {name[1] for part in parts if (name := re.match(r"\s*(?:-i +)?[./]*(\w+)", part))}


def _code_in(content: bytes, name: str, limits: Limits) -> str:
    try:
        cells = read_document(content, name, limits).cells
    except UnreadableSubmission:
        return ""
    return "\n".join(cell.text for cell in cells if cell.kind == "code")


def _is_named(path: Path, code: str) -> bool:
    if path.name.removesuffix(".py") in _imported(code):
        return True
    if path.suffix == ".py":
        return False
    # A name may be put together, as in f"part{i}.txt", or be matched, as in "*.csv".
    stem = re.escape(path.stem.rstrip("0123456789") or path.stem)
    pattern = rf"[\"'/]{stem}\d*[\"'/.{{%]"
    return bool(re.search(pattern, code) or (path.suffix and f"*{path.suffix}" in code))


def _may_be_named(path: Path, work: Path) -> bool:
    is_notebook = path.suffix.lower() == ".ipynb"
    return not (path.name == work.name or is_notebook or path.name.startswith((".", "qkv")))


def _files_at(folder: Path, entry: Path) -> list[File]:
    """Nothing of a folder that has a notebook in it, which is a course or somebody's work."""
    paths = list(itertools.islice(_walk(entry), MAX_FILES + 1))
    if len(paths) > MAX_FILES or any(path.suffix.lower() == ".ipynb" for path in paths):
        return []
    inside = (PurePosixPath(path.relative_to(folder).as_posix()) for path in paths)
    return [file for path in inside if (file := _on_disk(folder, path))]


def _walk(entry: Path) -> Iterator[Path]:
    if entry.is_symlink() or not entry.is_dir():
        yield entry
        return
    for parent, folders, names in os.walk(entry):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _on_disk(folder: Path, path: PurePosixPath) -> File | None:
    try:
        return File(path, (folder / path).lstat().st_size, partial(read_plain_file, folder / path))
    except OSError:
        return None


def _is_companion(file: File, work: File) -> bool:
    is_backup = ".ipynb_checkpoints" in file.path.parts
    return file is not work and file.suffix not in (".ipynb", ".pyc") and not is_backup


def _unpacked(folder: PurePosixPath) -> PurePosixPath:
    return PurePosixPath(*(p for p in folder.parts if not p.lower().endswith(_NOT_FOLDERS)))


def _read(files: dict[str, File], room: int) -> tuple[dict[str, bytes], list[File]]:
    """What fits, smallest first, and what does not."""
    contents, too_large = {}, []
    for name, file in sorted(files.items(), key=lambda pair: pair[1].size):
        if file.size > room:
            too_large.append(file)
            continue
        # An answer that needs an unreadable file is flagged when it fails.
        with contextlib.suppress(UnreadableSubmission):
            contents[name] = file.read(file.size)
            room -= file.size
    return contents, too_large
