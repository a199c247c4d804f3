"""`qkv feedback`: a page for each student, placed where nbgrader and the LMS look for it."""

from dataclasses import dataclass, field
from pathlib import Path

from qkv.language import use_language
from qkv_grader.course import Course
from qkv_grader.feedback.page import feedback_html, feedback_notebook
from qkv_grader.gradebook.layout import SECRET_FILE, TIMESTAMP_FILE, submitted
from qkv_grader.gradebook.ledger import read_ledger
from qkv_grader.gradebook.needs_instructor import Concern, grouped
from qkv_grader.gradebook.records import class_records
from qkv_grader.lms.returns import return_name, returns_notebook, write_zip
from qkv_grader.writing import write_whole


@dataclass
class Written:
    pages: int = 0
    for_exchange: int = 0
    zips: list[Path] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)


def write_feedback(course: Course, assignment_id: str) -> Written:
    use_language(course.config.language)
    try:
        return _write(course, assignment_id)
    finally:
        use_language(None)


def _write(course: Course, assignment_id: str) -> Written:
    assignment = course.assignment(assignment_id)
    ledger, written = read_ledger(course, assignment_id), Written()
    zips: dict[str, dict[str, bytes]] = {"canvas": {}, "moodle": {}}
    blocking, doubts = [], []
    for record in class_records(course, assignment_id):
        folder = course.root / "feedback" / record.student / assignment_id
        if record.result is None:
            # An earlier page would go out with marks that no longer hold.
            (folder / f"{assignment_id}.html").unlink(missing_ok=True)
            blocking.append((record.student, f"No page. {record.problem}"))
            continue
        if record.score is None:
            blocking.append((record.student, "The page says why the work could not be graded."))
        elif record.needs_manual_grade:
            blocking.append((record.student, "The page has no total until you give your marks."))
        page = feedback_html(course, assignment, record)
        write_whole(folder / f"{assignment_id}.html", page)
        written.pages += 1
        work = submitted(course, record.student, assignment_id)
        written.for_exchange += _address_for_exchange(work, folder, assignment_id, page)
        entry = ledger.students.get(record.student)
        if entry and (name := return_name(entry, assignment_id)):
            if returns_notebook(entry):
                zips["canvas"][name] = feedback_notebook(course, assignment, record)
            else:
                zips["moodle"][name] = page
        elif returns_notebook(entry):
            text = "Canvas has no notebook to attach the feedback to. Send the page yourself."
            doubts.append((record.student, text))
    for lms, files in zips.items():
        path = course.root / "exports" / f"{assignment_id}-feedback-{lms}.zip"
        if files:
            written.zips.append(write_zip(path, files))
        else:
            path.unlink(missing_ok=True)
    written.concerns = grouped(blocking, blocks=True) + grouped(doubts)
    return written


def _address_for_exchange(work: Path, folder: Path, assignment_id: str, page: bytes) -> bool:
    addresses = [work / SECRET_FILE, work / TIMESTAMP_FILE]
    if not all(path.is_file() and not path.is_symlink() for path in addresses):
        return False
    for path in addresses:
        write_whole(folder / path.name, path.read_bytes())
    # A student fetches feedback by the name of the notebook that they submitted.
    if not (work / f"{assignment_id}.ipynb").exists():
        for notebook in work.glob("*.ipynb"):
            write_whole(folder / f"{notebook.stem}.html", page)
    return True
