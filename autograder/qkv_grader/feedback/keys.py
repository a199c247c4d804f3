"""Whether quiz keys would reach students who can still hand in."""

from datetime import UTC, datetime

from qkv_grader.course import Course
from qkv_grader.gradebook.database import read_students
from qkv_grader.gradebook.ledger import read_ledger
from qkv_grader.gradebook.policy import Policy
from qkv_grader.terminal import labelled


def early_keys_warning(course: Course, assignment_id: str) -> str:
    """Empty where the keys are withheld, or every due date and its grace period has passed."""
    is_released = course.config.assignment(assignment_id).release_explanations
    if not is_released or not course.assignment(assignment_id).questions:
        return ""
    policy, now = Policy(course, assignment_id), datetime.now(UTC)
    names = {key: student.name for key, student in read_students(course).items()}
    dates = {labelled(s, names.get(s, "")): policy.due_for(s) for s in sorted(policy.extensions)}
    awaited = read_ledger(course, assignment_id).awaited
    still_open = [
        f"{who} until {policy.on_the_clock(due + policy.late.grace)}"
        for who, due in [("the whole class", policy.due), *dates.items(), *awaited.items()]
        if due and due + policy.late.grace > now
    ]
    if not still_open:
        return ""
    return (
        f"The pages of {assignment_id} show the quiz keys, and work can still be handed in by "
        f"{'; '.join(still_open)}. Hold the pages back, or turn release_explanations off."
    )
