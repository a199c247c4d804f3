"""Which work a run has to grade, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.gradebook import layout, stored
from qkv_grader.gradebook.basis import described
from qkv_grader.gradebook.moves import Regrade
from qkv_grader.gradebook.records import Reader
from qkv_grader.submission import read_timestamp
from qkv_grader.version import VERSION

# An assignment's id and a student's.
Key = tuple[str, str]


@dataclass(frozen=True)
class Pending:
    work: str
    # None for work that is graded for the first time.
    regrade: Regrade | None
    # The edition that this same work was last graded against.
    edition: str | None = None


def pending_work(reader: Reader, students: Iterable[str], force: bool) -> dict[Key, Pending]:
    course, pending = reader.course, {}
    own_notebooks = layout.own_notebooks(course, reader.id)
    for student in students:
        source = layout.submitted(course, student, reader.id)
        folder = layout.autograded(course, student, reader.id)
        timestamp = time_in(course, source)
        if own_notebooks and timestamp != time_in(course, folder):
            # nbgrader tells a resubmission by the timestamp here, which is about to change.
            for name in own_notebooks:
                (folder / f"{name}.ipynb").unlink(missing_ok=True)
        work = stored.work_digest(source, course.config.limits)
        if not (earlier := reader.validity.read(folder)):
            is_known = reader.book.entries[student].work
            regrade = Regrade("its stored result was missing") if is_known else None
            pending[reader.id, student] = Pending(work, regrade)
        elif cause := _why_again(reader, earlier, work, force):
            # With what course.yaml had added to it when it was posted.
            raised = reader.book.entries[student].ruling.raised
            scores = {
                i.id: i.max_score if i.id in raised else i.score for i in earlier.result.items
            }
            edition = earlier.result.edition if earlier.work == work else None
            pending[reader.id, student] = Pending(work, Regrade(cause, scores), edition)
        else:
            stored.copy_receipt(source, folder, timestamp)
    return pending


def _why_again(reader: Reader, earlier: stored.Stored, work: str, force: bool) -> str:
    """Empty where the stored result stays."""
    causes = ["the work changed"] if earlier.work != work else []
    if changes := reader.validity.changes(earlier):
        causes.append(
            f"you changed {described(changes)}" if earlier.basis else "its graders changed"
        )
    if earlier.result.grader_fault:
        causes.append("the grader had failed on it")
    if causes or not (force or earlier.language != reader.course.config.language):
        return ", and ".join(causes)
    if not earlier.language:
        return "the source was saved after version 0.1.0 graded it"
    if earlier.package == VERSION:
        return "it was run again, and nothing that decides it had changed"
    return f"it was graded by qkv-course {earlier.package}, and now by {VERSION}"


def time_in(course: Course, folder: Path) -> datetime | None:
    try:
        return read_timestamp(folder, course.config.zone)
    except UnreadableSubmission:
        return None  # The student's record names the cause.
