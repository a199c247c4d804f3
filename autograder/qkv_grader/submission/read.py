"""From the bytes of a file to a submission."""

from dataclasses import replace

from qkv.checking.drawing import ID_NAME, read_id
from qkv.language import tr
from qkv_grader.course import Assignment
from qkv_grader.course.config import Limits
from qkv_grader.decoding import decode
from qkv_grader.flags import Flag
from qkv_grader.submission.cells.document import Document, read_document
from qkv_grader.submission.cells.draft import Draft, listing
from qkv_grader.submission.cells.match import match_cells
from qkv_grader.submission.cells.quiz import read_answers
from qkv_grader.submission.cells.rebuild import notebook_of, settle_answer_cells
from qkv_grader.submission.cells.template import template_of
from qkv_grader.submission.cells.undo_damage import restore_missing_cells, undo_damage
from qkv_grader.submission.code.definitions import find_definitions, note_code_repairs
from qkv_grader.submission.code.program import code_cells, plan
from qkv_grader.submission.editions.paper import Paper
from qkv_grader.submission.editions.recognise import STAMP, likeliest_papers, lines_of
from qkv_grader.submission.editions.updating import bring_up_to_date, doubts, right_answers
from qkv_grader.submission.identify import refuse_unrelated
from qkv_grader.submission.model import Submission
from qkv_grader.submission.numbers import doubts_of_id


def read_submission(
    content: bytes, name: str, assignment: Assignment, limits: Limits
) -> Submission:
    """Raises UnreadableSubmission, with the cause, for a file that cannot be graded."""
    document = read_document(content, name, limits)
    lines = lines_of((c.text for c in document.cells), (c.grade_id for c in document.cells))
    papers = likeliest_papers(assignment, lines)
    submission = _read_as(document, papers[0])
    paper = max(papers, key=lambda one: len(right_answers(one, submission.answers)))
    if paper is not papers[0]:
        submission = _read_as(document, paper)
    submission.repairs.extend(doubts(paper, papers, lines, submission.answers))
    submission.repairs.extend(_doubt_of_encoding(content, paper.assignment, submission))
    submission.repairs.extend(doubts_of_id(content, paper, submission.answers))
    return submission


def _doubt_of_encoding(content: bytes, paper: Assignment, submission: Submission) -> list[Flag]:
    """No detector is certain of a code page, and a wrong one must not cost a mark unseen."""
    unread = dict(submission.syntax_errors)
    # A misread id would draw other numbers.
    unread[ID_NAME] = read_id(submission.answers.get(ID_NAME))
    for question in paper.questions:
        try:
            question.form.read(answer := submission.answers.get(question.id))
        except ValueError:
            unread[question.id] = str(answer)
    suspects = [name for name, text in unread.items() if not text.isascii()]
    if not suspects or decode(content).encoding.startswith("utf"):
        return []
    text = tr("The file's encoding had to be guessed, and {names} could not be read. Look at it.")
    return [Flag("encoding-guessed", text.format(names=listing(suspects)))]


def _read_as(document: Document, paper: Paper) -> Submission:
    had = paper.edition.assignment
    refuse_unrelated(document, had)
    cells = [replace(cell, text=STAMP.sub("", cell.text)) for cell in document.cells]
    draft = Draft(template_of(had), cells, document.is_script, list(document.repairs))
    if not document.is_script:
        match_cells(draft)
    undo_damage(draft)
    restore_missing_cells(draft)
    bring_up_to_date(draft, paper.assignment)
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
        assignment=paper.assignment,
        edition=paper.edition.id,
    )
