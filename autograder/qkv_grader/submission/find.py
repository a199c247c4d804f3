"""Choosing the one file to grade in a student's folder."""

import re
from pathlib import Path

from qkv.language import tr
from qkv_grader.course import Assignment
from qkv_grader.course.config import Limits
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.flags import Flag
from qkv_grader.submission.cells.document import looks_like_notebook
from qkv_grader.submission.companions import handed_in_with, modules_of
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
    listed = [file for file in list_files(folder, limits) if file.path.name not in _NBGRADERS_FILES]
    files = [file for file in listed if not _was_handed_out(file, assignment)]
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
    is_as_from_colab = len(candidates) == 1 and str(chosen.path) == expected.replace("-", "_")
    if str(chosen.path) != expected and not is_as_from_colab:
        message = tr("{name} was graded in place of {expected}.")
        repairs.insert(0, message.format(name=chosen.name, expected=expected))
    if chosen.is_checkpoint:
        ours = tr("Only Jupyter's backup copy could be graded.")
        theirs = tr("Your notebook itself had no readable work, so Jupyter's backup was graded.")
        repairs.append(Flag("backup-graded", ours, theirs))
    try:
        content = chosen.content(limits)
    except UnreadableSubmission as error:
        raise _named(chosen, error) from None
    beside, notes = handed_in_with(chosen, folder, listed, limits)
    return Found(folder / chosen.path, content, repairs + notes, beside)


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
    modules = {file: modules_of(file, work, limits) for file in work}
    exercises = {exercise.name for exercise in assignment.exercises}

    def answered(file: File) -> int:
        """Work that has been begun also gets the functions of the modules that it imports."""
        imported = {name for module in modules[file] for name in work[module] if work[file]}
        return len(work[file].keys() | (imported & exercises))

    chosen = max(work, key=answered)
    parts = [file for file in modules[chosen] if work[file].keys() <= exercises]
    rivals = [file for file in work if not file.is_checkpoint and file not in parts]
    repairs: list[str] = []
    for file in candidates:
        if file in damaged:
            kind, ours = "unreadable-copy", tr("{name} was handed in too, but is unreadable.")
            theirs = tr("Your file {name} is unreadable, so {chosen} was graded.")
        elif file not in rivals or _adds_nothing(work[file], work[chosen]):
            continue
        elif work[file]:
            kind, ours = "other-answers", tr("{name} has other answers, and was not graded.")
            theirs = tr("Your files differ: {chosen} was graded, and {name} was not.")
        else:
            kind, ours = "blank-copy", tr("{name} has no answers, and was not graded.")
            theirs = tr("Your file {name} has no answers, so {chosen} was graded.")
        names = {"name": file.name, "chosen": chosen.name}
        repairs.append(Flag(kind, ours.format(**names), theirs.format(**names)))
    return chosen, repairs


def _adds_nothing(other: dict[str, str], chosen: dict[str, str]) -> bool:
    """A blank copy beside solved work is still worth a word."""
    return other.items() <= chosen.items() if other else not chosen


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
    supporting = assignment.supporting
    originals = (supporting.folder / p for p in supporting.at_grading if p.name == file.path.name)
    try:
        return any(
            original.stat().st_size == file.size and original.read_bytes() == file.read(file.size)
            for original in originals
        )
    except (OSError, ValueError, UnreadableSubmission):
        return False
