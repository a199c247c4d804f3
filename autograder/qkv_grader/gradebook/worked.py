"""What a person should hear of a student's typed numbers and typed id."""

from collections.abc import Collection, Iterator

from qkv_grader.course import Assignment
from qkv_grader.gradebook.naming import People
from qkv_grader.gradebook.notices import Notice
from qkv_grader.results import Result


def worked_notices(
    student: str, result: Result, paper: Assignment, settled: Collection[str], people: People
) -> Iterator[Notice]:
    """`settled` are the items whose marks course.yaml decides."""
    asked = {question.id for question in paper.questions if question.numeric} - {*settled}
    items = [item for item in result.items if item.id in asked]
    unmarked = [item for item in items if item.status == "error"]
    if names := ", ".join(item.id for item in unmarked if not item.typed):
        text = f"These answers could not be read as numbers, and earn nothing: {names}."
        yield Notice("number-unread", text)
    if names := ", ".join(item.id for item in unmarked if item.typed):
        yield Notice("id-missing", f"No id was typed, so these answers earn nothing: {names}.")
    if typed := next((item.drawn_for for item in items if item.drawn_for), None):
        owners = people.named(typed)
        if owners and all(one.folder != student for one in owners):
            owner = owners[0].member or owners[0].folder
            yield Notice("id-of-another", f"Its numbers are drawn from an id of {owner}.")
