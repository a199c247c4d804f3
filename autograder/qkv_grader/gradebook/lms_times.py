"""Where what the LMS says of a submission's time disagrees with the course."""

from datetime import datetime

from qkv_grader.gradebook.ledger import Entry
from qkv_grader.gradebook.notices import Notice
from qkv_grader.gradebook.policy import Policy

LATE_WITHOUT_TIME = (
    "The LMS marks it late but gives no time, so no penalty is taken. "
    "Give the time with `qkv import --times`, or leave the penalty to the LMS."
)
LATE_AND_CUTOFF_UNKNOWN = (
    "The LMS marks it late but gives no time, so neither a penalty nor the cut-off applies. "
    "Give the time with `qkv import --times`."
)
NO_TIME = (
    "It has no time, so it counts as on time. "
    "Import it with Moodle's worksheet as --roster, or with --times."
)


def time_notices(
    student: str, timestamp: datetime | None, entry: Entry | None, policy: Policy
) -> list[Notice]:
    entry = entry or Entry(layout="plain", lms_id=student)
    notices = []
    if entry.draft:
        notices.append(Notice("draft", "Moodle has it as a draft that was never submitted."))
    if text := _disagreement(student, timestamp, entry.late, policy):
        notices.append(Notice("time-in-doubt", text))
    return notices


def _disagreement(
    student: str, timestamp: datetime | None, late: bool | None, policy: Policy
) -> str:
    if timestamp is None:
        counts = late is None and policy.time_counts(student)
        if late and policy.cutoff_for(student):
            return LATE_AND_CUTOFF_UNKNOWN
        return LATE_WITHOUT_TIME if late else NO_TIME if counts else ""
    if late and policy.due is None:
        return "The LMS marks it late, but course.yaml has no `due`, so no penalty is taken."
    if late and policy.due and timestamp < policy.due:
        return "The LMS marks it late, but its time is before `due`. Check the time zone."
    if late is False and policy.days_late(student, timestamp):
        return (
            "It is late by course.yaml, but the LMS does not mark it late. "
            "Check the time zone, and whether the LMS has an extension."
        )
    return ""
