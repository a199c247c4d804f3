"""Telling the course's own text from a student's."""

from qkv_grader.course import Assignment
from qkv_grader.course.source import Cell, text_of
from qkv_grader.submission.cells.template import once_per_assignment, template_of
from qkv_grader.submission.editions.recognise import papers_of


@once_per_assignment
def handed_out(assignment: Assignment) -> dict[str, Cell]:
    """The source cell of each text, in any edition and any language. Code is also `wordless`."""
    cells: dict[str, Cell] = {}
    for paper in papers_of(assignment):
        template = template_of(paper.edition.assignment)
        cells |= {text: slot.source for text, slot in template.translations.items()}
        cells |= {text: slot.source for text, slot in template.given_code.items()}
        for slot in template.slots:
            cells |= dict.fromkeys([slot.text.strip(), text_of(slot.source).strip()], slot.source)
    return cells
