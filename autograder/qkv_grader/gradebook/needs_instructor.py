"""What only a person can settle, gathered from the gradebook, the imports and course.yaml."""

from collections import defaultdict
from dataclasses import dataclass, field

from qkv_grader.course import Course
from qkv_grader.gradebook.ledger import read_ledger
from qkv_grader.gradebook.policy import Policy
from qkv_grader.gradebook.records import Record

EXCUSED = "Excused in course.yaml, with no work of their own."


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
    return None if record.needs_manual_grade else record.score


def why_ungraded(record: Record) -> str:
    if record.score is None:
        return record.problem
    return next((notice.for_instructor for notice in record.notices if notice.blocks), "")


def find_concerns(course: Course, assignment_id: str, records: list[Record]) -> list[Concern]:
    """Those that hold a grade back come first."""
    blocking = [(record.student, cause) for record in records if (cause := why_ungraded(record))]
    for files in read_ledger(course, assignment_id).unplaced.values():
        blocking += [(name, f"Not imported: {cause}.") for name, cause in files.items()]
    doubts = [
        (record.student, notice.for_instructor)
        for record in records
        for notice in record.notices
        if notice.for_instructor and not notice.blocks
    ]
    policy = Policy(course, assignment_id)
    doubts += policy.naming.all_doubts()
    with_work = policy.naming.people.with_work
    doubts += [(student, EXCUSED) for student in sorted(policy.excused - with_work)]
    if conflict := policy.conflicts.get(None):
        doubts.insert(0, (assignment_id, conflict.for_instructor))
    return grouped(blocking, blocks=True) + grouped(doubts)
