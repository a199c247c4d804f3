"""Choosing the one file to grade in a student's folder."""

import re
from pathlib import Path

from qkv.language import tr
from qkv_grader.course import Assignment
from qkv_grader.course.config import Limits
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.flags import for_instructor
from qkv_grader.submission.cells.document import looks_like_notebook
from qkv_grader.submission.files.decode import HEAD_BYTES, head_text, refuse_foreign_format
from qkv_grader.submission.files.listing import File, list_files
from qkv_grader.submission.files.timestamp import TIMESTAMP_FILE
from qkv_grader.submission.identify import Unrelated
from qkv_grader.submission.model import Found
from qkv_grader.submission.read import read_submission

MAX_CANDIDATES = 50

_NBGRADERS_FILES = (TIMESTAMP_FILE, "submission_secret.txt")


def find_submission(folder: Path, assignment: Assignment, limits: Limits) -> Found:
    """Raises UnreadableSubmission, with the cause, where the folder holds nothing to grade.

    A lone candidate is returned unparsed, so `read_submission` may still refuse it.
    """
    expected = f"{assignment.id}.ipynb"
    files = [
        file
        for file in list_files(folder, limits)
        if file.path.name not in _NBGRADERS_FILES and not _was_handed_out(file, assignment)
    ]
    files.sort(key=lambda file: _precedence(file, expected))
    candidates = [file for file in files if _may_be_work(file)]
    if not candidates:
        raise _nothing_to_grade(files)
    if len(candidates) > MAX_CANDIDATES:
        message = tr("The submission has more notebooks and scripts than the limit of {limit}.")
        raise UnreadableSubmission(message.format(limit=MAX_CANDIDATES))
    chosen, repairs = candidates[0], list[str]()
    if len(candidates) > 1:
        chosen, repairs = _choose(candidates, assignment, limits)
    if str(chosen.path) != expected:
        message = tr("{name} was graded in place of {expected}.")
        repairs.insert(0, message.format(name=chosen.name, expected=expected))
    if chosen.is_checkpoint:
        repairs.append(for_instructor(tr("Only Jupyter's backup copy could be graded.")))
    try:
        content = chosen.content(limits)
    except UnreadableSubmission as error:
        raise _named(chosen, error) from None
    return Found(folder / chosen.path, content, repairs + _imported(content, candidates, chosen))


def _precedence(file: File, expected: str) -> tuple[bool, bool, int, int]:
    """Settles ties by name alone, since copying a folder changes its files' dates."""
    copy = re.search(r"(\d{1,4})\)?$", file.path.stem)
    newest_first = -int(copy[1]) if copy else 0
    return file.suffix != ".ipynb", file.path.name != expected, len(file.path.parts), newest_first


def _choose(
    candidates: list[File], assignment: Assignment, limits: Limits
) -> tuple[File, list[str]]:
    work: dict[File, dict[str, str]] = {}
    damaged: dict[File, UnreadableSubmission] = {}
    unrelated: dict[File, UnreadableSubmission] = {}
    for file in sorted(candidates, key=lambda file: file.is_checkpoint):
        if file.is_checkpoint and any(work[f] for f in work if not f.is_checkpoint):
            break
        try:
            content = file.content(limits)
            work[file] = read_submission(content, file.path.name, assignment, limits).attempts
        except UnreadableSubmission as error:
            is_notebook = file.suffix in (".ipynb", ".zip") and not file.is_checkpoint
            is_damaged = is_notebook and not isinstance(error, Unrelated)
            (damaged if is_damaged else unrelated)[file] = error
    # A blank copy must not turn work that cannot be read into an ordinary 0.
    if not work or (damaged and not any(work.values())):
        raise _named(*next(iter((damaged or unrelated).items())))
    chosen = max(work, key=lambda file: len(work[file]))
    repairs: list[str] = []
    for file in candidates:
        if file in damaged:
            message = tr("{name} was handed in too, but is unreadable.")
        elif file not in work or file.is_checkpoint or _adds_nothing(work[file], work[chosen]):
            continue
        elif work[file]:
            message = tr("{name} has other answers, and was not graded.")
        else:
            message = tr("{name} has no answers, and was not graded.")
        repairs.append(for_instructor(message.format(name=file.name)))
    return chosen, repairs


def _adds_nothing(other: dict[str, str], chosen: dict[str, str]) -> bool:
    """A blank copy beside solved work is still worth a word."""
    return other.items() <= chosen.items() if other else not chosen


def _imported(content: bytes, candidates: list[File], chosen: File) -> list[str]:
    message = tr("The work imports {name}, which grading cannot load.")
    return [
        for_instructor(message.format(name=file.name))
        for file in candidates
        if file.suffix == ".py" and file is not chosen and file.path.stem.isidentifier()
        if re.search(rb"(from|import|%%run) +(\w+\.)?%s\b" % file.path.stem.encode(), content)
    ]


def _named(file: File, error: UnreadableSubmission) -> UnreadableSubmission:
    return UnreadableSubmission(f"{file.name}: {error}")


def _may_be_work(file: File) -> bool:
    if file.suffix in (".ipynb", ".py", ".zip"):
        return True
    try:
        head = file.read(HEAD_BYTES)
    except UnreadableSubmission:
        return False
    if looks_like_notebook(head):
        return bool(re.search('"(cells|nbformat|worksheets|kernelspec)"', head_text(head)))
    is_text = file.suffix in ("", ".txt")
    return is_text and bool(re.search(r"(?m)^(def \w+\(|import \w)", head_text(head)))


def _nothing_to_grade(files: list[File]) -> UnreadableSubmission:
    for file in files:
        try:
            refuse_foreign_format(file.read(HEAD_BYTES))
        except UnreadableSubmission as error:
            return _named(file, error)
    if not files:
        return UnreadableSubmission(tr("The submission holds no notebook."))
    message = tr("The submission holds no notebook, only {names}.")
    return UnreadableSubmission(message.format(names=", ".join(file.name for file in files[:5])))


def _was_handed_out(file: File, assignment: Assignment) -> bool:
    """Whether this is one of the instructor's data files or modules, unchanged."""
    original = assignment.path.parent / file.path.name
    try:
        if original == assignment.path or original.stat().st_size != file.size:
            return False
        return original.read_bytes() == file.read(file.size)
    except (OSError, ValueError, UnreadableSubmission):
        return False
