"""From the bytes of a file to a submission."""

from qkv_grader.course import Assignment
from qkv_grader.course.config import Limits
from qkv_grader.submission.cells.document import read_document
from qkv_grader.submission.cells.draft import Draft
from qkv_grader.submission.cells.match import match_cells
from qkv_grader.submission.cells.quiz import read_answers
from qkv_grader.submission.cells.rebuild import notebook_of, settle_answer_cells
from qkv_grader.submission.cells.template import template_of
from qkv_grader.submission.cells.undo_damage import restore_missing_cells, undo_damage
from qkv_grader.submission.code.definitions import find_definitions, note_code_repairs
from qkv_grader.submission.code.program import code_cells, plan
from qkv_grader.submission.identify import refuse_unrelated
from qkv_grader.submission.model import Submission


def read_submission(
    content: bytes, name: str, assignment: Assignment, limits: Limits
) -> Submission:
    """Raises UnreadableSubmission, with the cause, for a file that cannot be graded."""
    document = read_document(content, name, limits)
    refuse_unrelated(document, assignment)
    draft = Draft(template_of(assignment), document.cells, document.is_script, document.repairs)
    if not document.is_script:
        match_cells(draft)
    undo_damage(draft)
    restore_missing_cells(draft)
    note_code_repairs(draft)
    definitions = find_definitions(draft)
    answers = read_answers(draft)
    # Planned first, so that the cells added for display never run.
    steps = plan(draft, definitions)
    attempts = settle_answer_cells(draft, definitions, answers)
    return Submission(
        cells=code_cells(draft, steps),
        syntax_errors={n: error for n, one in definitions.items() if (error := one.syntax_error)},
        answers={slot.name: answer.value for slot, answer in answers.items()},
        repairs=draft.repairs,
        notebook=notebook_of(draft),
        attempts=attempts,
    )
