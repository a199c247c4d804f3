"""What only a person can settle, gathered from the gradebook, the imports and course.yaml."""

from collections import defaultdict
from dataclasses import dataclass, field

from qkv_grader.course import Course
from qkv_grader.gradebook.ledger import Entry, read_ledger
from qkv_grader.gradebook.policy import Policy
from qkv_grader.gradebook.records import Record
from qkv_grader.submission import needs_instructor

LATE_WITHOUT_TIME = (
    "The LMS marks it late but gives no time, so no penalty is taken. "
    "Give the time with `qkv import --times`, or leave the penalty to the LMS."
)
NO_TIME = (
    "It has no time, so it counts as on time. "
    "Import it with Moodle's worksheet as --roster, or with --times."
)


@dataclass(frozen=True)
class Concern:
    text: str
    # Students, or files that belong to no student.
    who: list[str] = field(default_factory=list)
    # Whether these have no grade until it is settled.
    blocks: bool = False


def grouped(cases: list[tuple[str, str]], blocks: bool = False) -> list[Concern]:
    """One concern for each sentence, from pairs of a name and a sentence."""
    names = defaultdict(list)
    for name, text in dict.fromkeys(cases):
        names[text].append(name)
    return [Concern(text, who, blocks) for text, who in names.items()]


def final_score(record: Record) -> float | None:
    """None until every part is graded: half a grade must not pass for a whole one."""
    return None if why_ungraded(record) else record.score


def why_ungraded(record: Record) -> str:
    if record.score is None:
        return record.problem
    return "It waits for your marks in the formgrader." if record.needs_manual_grade else ""


def find_concerns(course: Course, assignment_id: str, records: list[Record]) -> list[Concern]:
    """Those that hold a grade back come first."""
    ledger, policy = read_ledger(course, assignment_id), Policy(course, assignment_id)
    blocking = [(record.student, cause) for record in records if (cause := why_ungraded(record))]
    for files in ledger.unplaced.values():
        blocking += [(name, f"Not imported: {cause}.") for name, cause in files.items()]
    doubts = []
    for record in records:
        repairs = record.result.repairs if record.result else []
        notes = [*record.notes, *filter(needs_instructor, repairs)]
        notes += _time_notes(record, ledger.students.get(record.student), policy)
        doubts += [(record.student, note) for note in notes]
    for student in sorted(policy.extensions.keys() - {record.student for record in records}):
        doubts.append((student, "course.yaml gives an extension, but no work has this student id."))
    return grouped(blocking, blocks=True) + grouped(doubts)


def _time_notes(record: Record, entry: Entry | None, policy: Policy) -> list[str]:
    entry = entry or Entry(layout="plain", lms_id=record.student)
    notes = ["Moodle has it as a draft that was never submitted."] if entry.draft else []
    if record.timestamp is None:
        if entry.late:
            notes.append(LATE_WITHOUT_TIME)
        elif entry.late is None and policy.due and policy.late.penalty_per_day:
            notes.append(NO_TIME)
    elif entry.late and policy.due is None:
        notes.append("The LMS marks it late, but course.yaml has no `due`, so no penalty is taken.")
    elif entry.late and policy.due and record.timestamp < policy.due:
        notes.append("The LMS marks it late, but its time is before `due`. Check the time zone.")
    elif entry.late is False and record.days_late:
        notes.append(
            "It is late by course.yaml, but the LMS does not mark it late. "
            "Check the time zone, and whether the LMS has an extension."
        )
    return notes
