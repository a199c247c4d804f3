"""What each submission has to compare."""

import ast
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from qkv.names import DEFINITIONS
from qkv.results import Item
from qkv_grader.course import Assignment, Course
from qkv_grader.course.source import Cell, grade_id, is_support, nbgrader_of, text_of
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.ledger import read_ledger
from qkv_grader.gradebook.records import Record
from qkv_grader.similar.forms import Form, definitions_in, form_of
from qkv_grader.submission import find_submission, read_submission


@dataclass(frozen=True)
class Answer:
    # Its cell, below any other cells of the student's that hold its helpers.
    text: str
    form: Form | None
    is_wrong: bool = False
    # Whether the graders could name its mistake, which is then one that students are known to make.
    is_diagnosed: bool = False


@dataclass(eq=False)
class Paper:
    # Several, where a group's file came once for each member.
    students: list[str]
    # By exercise.
    answers: dict[str, Answer]
    # By question, the id that its numbers were drawn for.
    typed_ids: dict[str, str] = field(default_factory=dict)


@dataclass
class Pile:
    papers: list[Paper] = field(default_factory=list)
    # Compared, but with no result to say which answers are wrong and which id was typed.
    ungraded: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)


def read_pile(course: Course, assignment: Assignment, records: Sequence[Record]) -> Pile:
    pile, imported = Pile(), read_ledger(course, assignment.id).students
    by_group: dict[tuple[str, ...], Paper] = {}
    for record in records:
        if (cells := _cells_of(course, assignment, record)) is None:
            pile.unreadable.append(record.student)
            continue
        if not record.result:
            pile.ungraded.append(record.student)
        items = {item.id: item for item in record.result.items} if record.result else {}
        typed = {name: item.drawn_for for name, item in items.items() if item.drawn_for}
        paper = Paper([], answers_in(cells, assignment, items), typed)
        if (entry := imported.get(record.student)) and entry.group:
            paper = by_group.setdefault((entry.group, entry.digest), paper)
        if not paper.students:
            pile.papers.append(paper)
        paper.students.append(record.student)
    return pile


def answers_in(
    cells: list[Cell], assignment: Assignment, items: Mapping[str, Item]
) -> dict[str, Answer]:
    names = [exercise.name for exercise in assignment.exercises]
    texts = {grade_id(cell): text_of(cell) for cell in cells if grade_id(cell) in names}
    around: dict[str, ast.stmt] = {}
    homes: dict[str, str] = {}
    for cell in cells:
        is_own = not nbgrader_of(cell) or grade_id(cell) in names
        if cell["cell_type"] == "code" and (is_own or is_support(cell)):
            around |= (defined := definitions_in(text_of(cell)))
            helpers = (name for name, node in defined.items() if isinstance(node, DEFINITIONS))
            homes |= dict.fromkeys(helpers if is_own else (), text_of(cell))
    answers = {}
    for name, text in texts.items():
        form, item = form_of(name, around | definitions_in(text), names), items.get(name)
        if item and item.status == "unattempted":
            form = None
        is_wrong = item is not None and item.status != "passed"
        elsewhere = [one for one in form.names if one not in definitions_in(text)] if form else []
        text = "\n\n".join([*dict.fromkeys(homes[one] for one in elsewhere if one in homes), text])
        answers[name] = Answer(text, form, is_wrong, bool(item and item.mistakes))
    return answers


def _cells_of(course: Course, assignment: Assignment, record: Record) -> list[Cell] | None:
    """After repair, so that each answer stands in its own cell."""
    if record.result and record.notebook:
        if record.result.status != "graded":
            return None
        try:
            return json.loads(record.notebook.read_bytes())["cells"]
        except (OSError, ValueError, LookupError, TypeError):
            return None
    folder, limits = layout.submitted(course, record.student, assignment.id), course.config.limits
    try:
        found = find_submission(folder, assignment, limits)
        return read_submission(found.content, found.path.name, assignment, limits).notebook["cells"]
    except UnreadableSubmission:
        return None
