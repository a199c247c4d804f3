"""What to say of work that came after the cut-off, and of any that it replaced."""

from datetime import datetime
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.gradebook import notices
from qkv_grader.gradebook.ledger import earlier_folder
from qkv_grader.gradebook.notices import Notice
from qkv_grader.gradebook.policy import Policy
from qkv_grader.submission import read_timestamp


def cutoff_notices(
    course: Course, assignment_id: str, policy: Policy, student: str, timestamp: datetime
) -> list[Notice]:
    cutoff = policy.cutoff_for(student)
    assert cutoff
    for version in reversed(earlier_versions(course, assignment_id, student)):
        if not policy.is_past_cutoff(student, _time_of(course, version)):
            return [notices.replaced_after_cutoff(version.relative_to(course.root).as_posix())]
    return [notices.past_cutoff(policy.on_the_clock(timestamp), policy.on_the_clock(cutoff))]


def earlier_versions(course: Course, assignment_id: str, student: str) -> list[Path]:
    """Those that imports replaced, oldest first."""
    versions = earlier_folder(course, assignment_id, student).glob("[0-9]*/")
    return sorted(versions, key=lambda path: (len(path.name), path.name))


def _time_of(course: Course, folder: Path) -> datetime | None:
    try:
        return read_timestamp(folder, course.config.zone)
    except UnreadableSubmission:
        return None  # It may have come in time, which is for a person to settle.
