"""Writing grades into the instructor's own Canvas gradebook or Moodle worksheet."""

import re
import unicodedata
from dataclasses import dataclass, field

from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.gradebook.ledger import read_ledger
from qkv_grader.gradebook.needs_instructor import Concern, final_score, grouped
from qkv_grader.gradebook.policy import Policy
from qkv_grader.gradebook.records import Record
from qkv_grader.lms import roster as titles
from qkv_grader.lms.identity import PREFIXES
from qkv_grader.lms.matching import match_class
from qkv_grader.lms.roster import Person, Roster
from qkv_grader.lms.sheet import Row, Sheet, title_key
from qkv_grader.spreadsheet import as_text

CANVAS_COLUMN = re.compile(r"(?P<title>.*?)\s*\((?P<id>\d+)\)", re.DOTALL)
LOCKED_CELLS = {
    "ex": "Canvas has the student excused, so the cell stays as it is.",
    "na": "Canvas shows N/A (not assigned, or still anonymous), so the cell stays as it is.",
}
MOODLE_ZERO = (
    "Some versions of Moodle skip a grade of 0. Check it after the upload, and type it in there."
)
MOODLE_EXCUSED = (
    "Excused, which a worksheet cannot say, so the cell stays as it is. "
    "Tick Exclude for them in the Single view of Moodle's gradebook."
)
MOODLE_GROUP = (
    "Check each member's grade after the upload. Some versions of Moodle give a group's feedback "
    "zip to the wrong student, so check who has received that too."
)
# Students can type these. Neither LMS needs them to import a row that has an id.
TYPED_BY_STUDENTS = (
    *(*titles.NAME, *titles.LAST_NAME, *titles.FIRST_NAME, *titles.EMAIL),
    *("Student", "Online text", "オンラインテキスト"),
)


@dataclass
class Filled:
    column: str
    written: int = 0
    # The LMS's maximum, where it is not the course's.
    scaled_to: float | None = None
    concerns: list[Concern] = field(default_factory=list)
    # The maxima that were scaled. Students who had other editions may differ in theirs.
    scaled_from: set[float] = field(default_factory=set)


def fill_grades(
    course: Course, assignment_id: str, records: list[Record], roster: Roster, column: int
) -> Filled:
    """Sets cells of `roster.sheet`. Work with no final score leaves its cell as it is."""
    sheet, by_student = roster.sheet, {record.student: record for record in records}
    emails = {record.student: record.email for record in records}
    students, unmatched = match_class(roster, emails, read_ledger(course, assignment_id))
    excused = _excused_rows(Policy(course, assignment_id), roster, students)
    if not students:
        student, cause = next(iter(unmatched.items()))
        hint = " Each Moodle assignment has its own worksheet." * (roster.kind == "moodle")
        raise UserError(
            f"{sheet.path} matches no work for {assignment_id} ({student}: {cause}).{hint}"
        )
    filled = Filled(sheet.header[column])
    blocking, doubts = [], []
    for student, cause in unmatched.items():
        blocking.append((student, f"Not written: {cause}."))
    changeable = sheet.column(*titles.MOODLE_CHANGEABLE)
    maximum = sheet.column(*titles.MOODLE_MAXIMUM)
    points_row = _points_row(sheet) if roster.kind == "canvas" else None
    for person in roster.people.values():
        old = person.row[column]
        if person in excused:
            who = students.get(person, person.label)
            if roster.kind == "moodle":
                doubts.append((person.label, MOODLE_EXCUSED))
            elif title_key(old) not in LOCKED_CELLS:
                if old not in ("", "-"):
                    doubts.append((f"{who} ({old} → EX)", "The sheet had another grade."))
                sheet.set(person.row, column, "EX")
                filled.written += 1
            continue
        if person not in students:
            if not old:
                doubts.append((person.label, "No work matches this row, so it stays blank."))
            continue
        record = by_student[students[person]]
        score, locked = final_score(record), LOCKED_CELLS.get(title_key(old))
        if title_key(person.row[changeable]) in ("no", "いいえ"):
            locked = "Moodle has the grade locked, so the cell stays as it is."
        if locked or score is None:
            if locked or old:
                text = locked or "It has no grade here, so the sheet's earlier grade stays."
                doubts.append((record.student, text))
            continue
        row, cell = (
            (points_row, points_row[column]) if points_row else (person.row, person.row[maximum])
        )
        possible = _read_maximum(sheet, row, cell)
        if abs(possible - record.max_score) > 1e-6:
            if not record.max_score:
                raise UserError(f"{assignment_id} has no points left to scale to {cell}.")
            score, filled.scaled_to = score * possible / record.max_score, possible
            filled.scaled_from.add(record.max_score)
        if roster.kind == "moodle" and score > possible + 1e-6:
            text = "Extra credit is cut to the maximum, since Moodle skips any grade above it."
            doubts.append((record.student, text))
            score = possible
        new = f"{score:.2f}".replace(".", "," if re.search(r",\d\d?$", cell) else ".")
        if old not in ("", "-") and _read_number(old) != _read_number(new):
            doubts.append((f"{record.student} ({old} → {new})", "The sheet had another grade."))
        if roster.kind == "moodle" and _read_number(new) == 0:
            doubts.append((record.student, MOODLE_ZERO))
        if roster.kind == "moodle" and person.group:
            doubts.append((person.group, MOODLE_GROUP))
        sheet.set(person.row, column, new)
        filled.written += 1
    if renamed := _keep_names_text(roster):
        text = "A name or text would run as a spreadsheet formula, so it now starts with '."
        doubts += [(line, text) for line in renamed]
    filled.concerns = grouped(blocking, blocks=True) + grouped(doubts)
    return filled


def _excused_rows(policy: Policy, roster: Roster, students: dict[Person, str]) -> set[Person]:
    """Also those of a group's members, and of students with no work."""
    rows = set()
    for person in roster.people.values():
        if students.get(person) in policy.excused:
            rows.add(person)
            continue
        ids = (PREFIXES[roster.kind] + person.id, *person.logins)
        found = {match for name in ids for match in policy.naming.people.named(name)}
        if len(found) == 1 and (match := found.pop()):
            is_own = match.member or match.folder not in policy.naming.people.with_work
            if is_own and (match.member or match.folder) in policy.excused:
                rows.add(person)
    return rows


def grade_column(course: Course, assignment_id: str, roster: Roster, typed: str | None) -> int:
    sheet = roster.sheet
    if roster.kind == "plain":
        raise UserError(
            f"{sheet.path} is neither a Canvas gradebook (Student, ID, Section) nor a Moodle "
            "grading worksheet (Identifier, Grade, Maximum grade). Download one from your LMS."
        )
    if roster.kind == "moodle":
        column = sheet.column(*titles.MOODLE_GRADE)
        assert column is not None
        if sheet.column(*titles.MOODLE_MAXIMUM) is None:
            raise UserError(
                f"{sheet.path} has no column `Maximum grade`. Grade by points, not a scale."
            )
        return column
    names = [typed] if typed else [assignment_id, course.assignment(assignment_id).title]
    columns = _canvas_columns(sheet)
    wanted = set(map(title_key, names))
    found = [
        i for i, one in columns.items() if wanted & set(map(title_key, (one[0], *one.groups())))
    ]
    if len(found) != 1:
        known = "; ".join(one[0] for one in columns.values()) or "none"
        raise UserError(
            f"{sheet.path} has {len(found) or 'no'} columns called {names[0]!r}. Choose one with "
            f"--column and its title or number. Its assignments are: {known}."
        )
    return found[0]


def _canvas_columns(sheet: Sheet) -> dict[int, re.Match[str]]:
    matches = (CANVAS_COLUMN.fullmatch(title) for title in sheet.header)
    return {column: match for column, match in enumerate(matches) if match}


def _points_row(sheet: Sheet) -> Row:
    for row in sheet.rows:
        if "pointspossible" in map(title_key, row.cells):
            return row
    raise UserError(
        f"{sheet.path} has lost its `Points Possible` row. Export it from Canvas again."
    )


def _read_maximum(sheet: Sheet, row: Row, cell: str) -> float:
    if not (maximum := _read_number(cell)):
        problem = f"the maximum grade {cell!r} is not a clear number above 0, such as 20 or 20.00."
        raise sheet.error(row, problem)
    return maximum


def _read_number(cell: str) -> float | None:
    """None also for 1,000 and 1.000, whose meaning depends on the country."""
    text = re.sub(r"[\s']", "", unicodedata.normalize("NFKC", cell))
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[.,]\d{3})+)(?:[.,](\d+))?", text)
    return float(f"{re.sub('[.,]', '', match[1])}.{match[2] or 0}") if match else None


def _keep_names_text(roster: Roster) -> list[str]:
    sheet, typed = roster.sheet, set(map(title_key, TYPED_BY_STUDENTS))
    columns = [column for column, title in enumerate(sheet.header) if title_key(title) in typed]
    changed = []
    for row in sheet.rows:
        for column in columns:
            if (safe := as_text(row.raw(column))) != row.raw(column):
                sheet.set(row, column, safe)
                changed.append(f"line {row.line}")
    return changed
