"""What a student may be told of a result."""

from qkv.language import tr
from qkv.results import Item
from qkv_grader.course import Assignment
from qkv_grader.course.source import grade_id, text_of


def message_for_student(assignment: Assignment, item: Item) -> str:
    """The text of a failed hidden assert can hold the test's input and its expected value."""
    if item.id in assignment.own_tests and item.status in ("failed", "error"):
        cell = next(cell for cell in assignment.notebook["cells"] if grade_id(cell) == item.id)
        if "BEGIN HIDDEN TESTS" in text_of(cell):
            return tr("A test failed.")
    return item.message


def why_raised(key: str) -> str:
    """`key` is the one in course.yaml. Neither sentence names an option."""
    if key == "accept":
        return tr("Your instructor accepts this answer too.")
    return tr("Your instructor gave everyone full marks for this.")
