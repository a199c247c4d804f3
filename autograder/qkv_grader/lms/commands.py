"""What `qkv import` and `qkv export` do and say. Each returns whether nothing was left undone."""

from pathlib import Path
from zoneinfo import ZoneInfo

from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.gradebook.layout import students_with_work, uses_engine
from qkv_grader.gradebook.ledger import imports_folder, read_ledger
from qkv_grader.gradebook.members import student_names
from qkv_grader.gradebook.needs_instructor import Concern, final_score, find_concerns, grouped
from qkv_grader.gradebook.policy import Policy
from qkv_grader.gradebook.records import class_records
from qkv_grader.gradebook.scores import number
from qkv_grader.gradebook.term import Term, read_term
from qkv_grader.lms.filling import fill_grades, grade_column
from qkv_grader.lms.gradescope.bundle import automatic_points, bundle_files, manual_cells
from qkv_grader.lms.gradescope.submitters import addresses_by_id
from qkv_grader.lms.importing import import_download
from qkv_grader.lms.qti import canvas_limits, qti_files
from qkv_grader.lms.quiz_xml import moodle_limits, quiz_xml
from qkv_grader.lms.quizzes import quizzes_to_export
from qkv_grader.lms.returns import TIMES_FORM, write_times_form, write_zip
from qkv_grader.lms.roster import TIMESTAMP, Roster, read_roster
from qkv_grader.lms.scores import scores_csv
from qkv_grader.lms.term_scores import term_csv
from qkv_grader.terminal import labelled, printable
from qkv_grader.writing import write_whole

SOURCES = {
    "canvas": "a Canvas download",
    "canvas-anonymous": "an anonymous Canvas download",
    "moodle": "a Moodle download",
    "plain": "a plain folder",
}
# Moodle compares its record with "Last modified (grade)", which it misreads in Japanese, takes in
# the server's zone, and outdates with a feedback zip.
MOODLE_UPLOAD = (
    'Upload this worksheet before any feedback zip, and tick "Allow updating records that have '
    'been modified more recently in Moodle than in the spreadsheet". Otherwise Moodle can skip a '
    "regrade without a word. That box also overwrites later changes, so fill in a fresh download."
)


def run_import(
    course: Course,
    assignment_id: str,
    source: Path,
    roster: Path | None,
    times: Path | None,
    timezone: str | None,
    force: bool,
    encoding: str = "",
) -> bool:
    try:
        zone = ZoneInfo(timezone) if timezone else course.config.zone
    except (KeyError, ValueError, OSError):
        raise UserError(f"{timezone!r} is not a time zone such as Asia/Tokyo.") from None
    people, moments = (_open_sheet(path, encoding) if path else None for path in (roster, times))
    done = import_download(course, assignment_id, source, people, moments, zone, force)
    say(
        f"{assignment_id}, from {SOURCES[done.layout]}: {len(done.new)} new, "
        f"{len(done.replaced)} replaced, {len(done.unchanged)} unchanged."
    )
    if done.timed:
        say(f"Submission times read: {done.timed}. Those that name no zone are taken as {zone}.")
    elif done.layout == "moodle" and not roster:
        say(
            "Moodle's zip has no times and no lasting ids. Add --roster with the grading worksheet."
        )
    if people and roster != times and people.sheet.column(*TIMESTAMP) is not None:
        say("The roster's `Timestamp` is not used. If it is the work's, give that file as --times.")
    folder = imports_folder(course, assignment_id)
    if done.replaced:
        say(f"Earlier versions are kept in {shown(folder / 'earlier')}.")
    found = [(name, f"Not imported: {cause}.") for name, cause in done.unplaced.items()]
    list_concerns(course, grouped(found, blocks=True) + grouped(done.notes))
    ledger = read_ledger(course, assignment_id)
    if form := write_times_form(folder, ledger, student_names(course)):
        late = [name for name, one in ledger.students.items() if one.late and not one.submitted]
        text = (
            "Marked late, but with no time, so no penalty is taken. To apply yours, "
            f"fill in {shown(form)} and import again with --times and that file."
        )
        if form.name != TIMES_FORM:
            text += f" Times typed into an earlier form, such as {TIMES_FORM}, also need --times."
        list_concerns(course, [Concern(text, late)])
    return not done.unplaced


def export_scores(course: Course, assignment_id: str | None, output: Path | None) -> bool:
    assignment_ids, complete = with_work(course, assignment_id), True
    if output and len(assignment_ids) > 1:
        raise UserError(f"--output takes one assignment. Name one of {', '.join(assignment_ids)}.")
    term = read_term(course, assignment_ids)
    for one, records in term.records.items():
        path = output or _export_path(course, f"{one}-scores.csv")
        write_whole(path, scores_csv(course, one, records))
        graded = sum(final_score(record) is not None for record in records)
        owed = sum(not record.excused for record in records)
        say(f"{one}: {graded} of {owed} have a score. Wrote {shown(path)}")
        complete &= list_concerns(course, find_concerns(course, one, records) + term.absences[one])
    if not (assignment_id or output):
        _write_term(course, term, None)
    return complete


def export_term(course: Course, output: Path | None) -> bool:
    term, complete = read_term(course, with_work(course, None)), True
    for one, records in term.records.items():
        blocking = [concern for concern in find_concerns(course, one, records) if concern.blocks]
        if concerns := blocking + term.absences[one]:
            say(f"{one}:")
            complete &= list_concerns(course, concerns)
    _write_term(course, term, output)
    return complete


def _write_term(course: Course, term: Term, output: Path | None) -> None:
    path = output or _export_path(course, f"{course.config.course_id}-term.csv")
    write_whole(path, term_csv(term))
    final = sum(line.total is not None for line in term.lines)
    say(f"The term: {final} of {len(term.lines)} have a total. Wrote {shown(path)}")
    for sentence in term.omissions:
        say(f"  {sentence}")


def export_into(
    course: Course,
    assignment_id: str | None,
    sheet: Path,
    column: str | None,
    output: Path | None,
    encoding: str = "",
) -> bool:
    assignment_id, *others = with_work(course, assignment_id)
    if others:
        raise UserError(f"Name the assignment, as in `qkv export {assignment_id} --into FILE`.")
    roster = _open_sheet(sheet, encoding)
    index = grade_column(course, assignment_id, roster, column)
    path = output or _export_path(course, f"{assignment_id}-{roster.kind}.csv")
    if path.exists() and path.samefile(sheet):
        raise UserError(f"That would overwrite {sheet}. Give another name with --output.")
    records = class_records(course, assignment_id)
    filled = fill_grades(course, assignment_id, records, roster, index)
    write_whole(path, roster.sheet.to_bytes())
    cells = f"{filled.written} cells of {filled.column!r}"
    say(f"{assignment_id}: filled in {cells}. Wrote {shown(path)}")
    if filled.scaled_to:
        ours = " or ".join(map(number, sorted(filled.scaled_from)))
        say(
            f"Scores out of {ours} are scaled to the sheet's maximum of {number(filled.scaled_to)}."
        )
    if roster.kind == "moodle" and filled.written:
        say(MOODLE_UPLOAD)
    if roster.kind == "canvas" and any(record.penalty for record in records):
        say("Late penalties are already taken off. Canvas's own late policy would add its own.")
    if roster.sheet.encoding != "utf-8" or roster.sheet.header_index:
        say("The file keeps its form. The LMS may need it as UTF-8, with the header on line 1.")
    return list_concerns(course, find_concerns(course, assignment_id, records) + filled.concerns)


def export_quiz(course: Course, assignment_id: str | None, output: Path | None) -> bool:
    quizzes = quizzes_to_export(course, assignment_id)
    path = output or _export_path(course, f"{assignment_id or course.config.course_id}-quiz.xml")
    write_whole(path, quiz_xml(course, [quiz.assignment.id for quiz in quizzes]))
    say(f"Wrote {shown(path)}. It holds the keys. Import it into Moodle's question bank.")
    limits = [one for quiz in quizzes for one in (*quiz.limits, *moodle_limits(quiz))]
    return list_concerns(course, grouped(limits))


def export_qti(course: Course, assignment_id: str | None, output: Path | None) -> bool:
    quizzes = quizzes_to_export(course, assignment_id)
    path = output or _export_path(course, f"{assignment_id or course.config.course_id}-qti.zip")
    write_zip(path, qti_files(course, quizzes))
    say(f"Wrote {shown(path)}. It holds the keys.")
    say('In Canvas, choose Settings > Import Course Content > "QTI .zip file".')
    say("Each quiz arrives unpublished, with one attempt and no dates.")
    say("It shows results and explanations only if course.yaml has release_explanations for it.")
    limits = [one for quiz in quizzes for one in (*quiz.limits, *canvas_limits(quiz))]
    return list_concerns(course, grouped(limits))


def export_gradescope(course: Course, assignment_id: str | None, output: Path | None) -> bool:
    if not assignment_id:
        raise UserError("Name the assignment, as in `qkv export 01 --gradescope`.")
    path = output or _export_path(course, f"{assignment_id}-gradescope.zip")
    write_zip(path, bundle_files(course, assignment_id))
    say(f"Wrote {shown(path)}. It holds the solutions and the seed, so keep it from students.")
    say(f"Set Gradescope's autograder points to {number(automatic_points(course, assignment_id))}.")
    if manual := manual_cells(course, assignment_id):
        say(f"Add manually graded questions there for: {', '.join(manual)}.")
    if given := [
        one for one in manual if one in course.config.assignment(assignment_id).full_marks
    ]:
        say(f"Give everyone full marks there for: {', '.join(given)}.")
    policy, listed = Policy(course, assignment_id), course.config.assignment(assignment_id)
    if (policy.due and not listed.due) or policy.extensions.keys() - policy.listed_extensions:
        say("It has only the dates in course.yaml. Copy the gradebook's there, and export again.")
    addresses = addresses_by_id(course, assignment_id)
    if unknown := [typed for typed, known in addresses.items() if not known]:
        say(
            f"Gradescope knows students by e-mail address, and no roster has one for "
            f"{', '.join(unknown)}. Write their addresses in course.yaml, and export again."
        )
    if course.config.excused or listed.excused:
        say("Excused students get their marks on Gradescope all the same. Excuse them in your LMS.")
    return True


def with_work(course: Course, assignment_id: str | None) -> list[str]:
    wanted = [assignment_id] if assignment_id else course.assignment_ids
    if assignment_id and not uses_engine(course, assignment_id):
        raise UserError(f"{assignment_id} has no qkv graders. Use nbgrader's own commands for it.")
    found = [one for one in wanted if students_with_work(course, one) and uses_engine(course, one)]
    if not found:
        where = f"submitted/ holds no work for {assignment_id or 'any assignment'}."
        raise UserError(f"{where} Run `qkv import`, then `qkv grade`.")
    return found


def list_concerns(course: Course, concerns: list[Concern]) -> bool:
    """Prints them, and tells whether none holds a grade back."""
    names = student_names(course)
    for concern in sorted(concerns, key=lambda concern: not concern.blocks):
        say(f"  {'No grade' if concern.blocks else 'Check'}: {concern.text}")
        say("    " + "; ".join(labelled(who, names.get(who, "")) for who in concern.who))
    return not any(concern.blocks for concern in concerns)


def say(line: str) -> None:
    print(printable(line))


def shown(path: Path) -> Path:
    here = Path.cwd().resolve()
    return path.relative_to(here) if path.is_relative_to(here) else path


def _open_sheet(path: Path, encoding: str) -> Roster:
    """No detector is certain, so a person is shown what it made of the sheet."""
    roster = read_roster(path, encoding)
    if roster.sheet.encoding != "utf-8":
        cells = (cell for row in roster.sheet.rows for cell in row.cells if not cell.isascii())
        example = next((f", which gives {cell[:40]!r}" for cell in cells), "")
        say(
            f"{path} was read as {roster.sheet.encoding}{example}. "
            "If that is wrong, run this again with --encoding."
        )
    return roster


def _export_path(course: Course, name: str) -> Path:
    return course.root / "exports" / name
