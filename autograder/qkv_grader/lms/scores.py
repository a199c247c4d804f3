"""The CSV of a class's marks, item by item."""

from qkv_grader.course import Course
from qkv_grader.gradebook.needs_instructor import final_score, why_ungraded
from qkv_grader.gradebook.policy import graded_items
from qkv_grader.gradebook.records import Record
from qkv_grader.gradebook.scores import adjustment, item_scores, number
from qkv_grader.spreadsheet import as_csv, as_text

CSV_VERSION = 1


def scores_csv(course: Course, assignment_id: str, records: list[Record]) -> bytes:
    assignment = course.assignment(assignment_id)
    scores = {record.student: item_scores(assignment, record) for record in records}
    items = graded_items(assignment)
    cells = {cell for cell, _ in items.values()}
    manual = [cell for record in records for cell in record.marks if cell not in cells]
    dropped = course.config.assignment(assignment_id).drop
    names = [name for name in dict.fromkeys([*items, *manual]) if name not in dropped]

    who = ["student_id", "last_name", "first_name", "email"]
    totals = ["adjustment", "raw_score", "late_penalty", "score", "max_score"]
    rest = ["submitted", "days_late", "note", "csv_version"]
    rows: list[list[object]] = [[*who, "status", *map(as_text, names), *totals, *rest]]
    for record in records:
        score, own = final_score(record), scores[record.student]
        sums = [adjustment(record, own), record.raw_score, record.penalty, score]
        when = record.timestamp and record.timestamp.astimezone(course.config.zone)
        rows.append(
            [
                *map(as_text, (record.student, record.last_name, record.first_name, record.email)),
                "excused" if record.excused else "ungraded" if score is None else "graded",
                *(number(own.get(name)) for name in names),
                *("" if score is None else number(value) for value in sums),
                number(record.max_score),
                when.isoformat(" ", "seconds") if when else "",
                record.days_late if when else "",
                as_text(why_ungraded(record) or "Past the cut-off." * record.past_cutoff),
                CSV_VERSION,
            ]
        )
    return as_csv(rows)
