"""`qkv feedback`: each student's page, and the zips in which an LMS takes the pages back."""

from dataclasses import dataclass, field
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.course.language import speaking
from qkv_grader.feedback.folder import each_feedback
from qkv_grader.feedback.keys import early_keys_warning
from qkv_grader.feedback.page import feedback_notebook
from qkv_grader.gradebook.ledger import read_ledger
from qkv_grader.gradebook.needs_instructor import Concern, grouped
from qkv_grader.lms.returns import return_name, returns_notebook, write_zip

MOODLE_WARNINGS = (
    "In Moodle, upload the grading worksheet first and this zip second: it skips the grade of "
    "everyone whose feedback is newer than the worksheet. If the zip is already there, tick "
    '"Allow updating records that have been modified more recently in Moodle than in the '
    'spreadsheet".',
    "For a group assignment, check the names on Moodle's confirmation page. Some versions read a "
    "group's number as a participant's, so its feedback can reach the wrong student.",
)
NO_PLACE = {
    "canvas": "Canvas has no notebook to attach the feedback to. Send the page yourself.",
    "moodle": "Moodle's download gave no id to return the page under. Send the page yourself.",
}


@dataclass
class Written:
    pages: int = 0
    for_exchange: int = 0
    zips: list[Path] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    # What to know before the pages go out.
    warnings: list[str] = field(default_factory=list)


def write_feedback(course: Course, assignment_id: str) -> Written:
    assignment = course.assignment(assignment_id)
    ledger, written = read_ledger(course, assignment_id), Written()
    zips: dict[str, dict[str, bytes]] = {"canvas": {}, "moodle": {}}
    blocking, doubts = [], []
    for feedback in each_feedback(course, assignment_id):
        record = feedback.record
        feedback.write(course.root / "feedback" / record.student / assignment_id)
        if feedback.shortfall:
            blocking.append((record.student, feedback.shortfall))
        if feedback.page is None:
            continue
        written.pages += 1
        written.for_exchange += feedback.is_for_exchange
        entry = ledger.students.get(record.student)
        if entry is None or entry.layout == "plain":
            continue
        lms = "canvas" if returns_notebook(entry) else "moodle"
        if not (name := return_name(entry, assignment_id)):
            doubts.append((record.student, NO_PLACE[lms]))
        elif lms == "moodle":
            zips[lms][name] = feedback.page
        else:
            with speaking(course):
                zips[lms][name] = feedback_notebook(course, assignment, record)
    for lms, files in zips.items():
        path = course.root / "exports" / f"{assignment_id}-feedback-{lms}.zip"
        if files:
            written.zips.append(write_zip(path, files))
        else:
            path.unlink(missing_ok=True)
    written.concerns = grouped(blocking, blocks=True) + grouped(doubts)
    if zips["moodle"]:
        written.warnings += MOODLE_WARNINGS
    if written.pages and (warning := early_keys_warning(course, assignment_id)):
        written.warnings.append(warning)
    return written
