"""Who is excused from an assignment, whether they handed anything in or not."""

from qkv_grader.course import Course
from qkv_grader.gradebook.policy import Policy


def excused_students(course: Course, assignment_id: str) -> set[str]:
    """As their folders in submitted/ are or would be named."""
    return Policy(course, assignment_id).excused
