"""The CSV of a term: a row for each student, and columns for each assignment."""

from collections.abc import Iterator

from qkv_grader.gradebook.scores import number
from qkv_grader.gradebook.term import Line, Standing, Status, Term
from qkv_grader.spreadsheet import as_csv, as_text

CSV_VERSION = 1
WHO = ("student_id", "last_name", "first_name", "email")
TOTALS = ("total", "total_so_far", "max_total", "missing", "late")
EACH = ("score", "max_score", "status", "days_late")


def term_csv(term: Term) -> bytes:
    columns = [as_text(f"{name}_{part}") for name in term.records for part in EACH]
    return as_csv([[*WHO, *TOTALS, *columns, "note", "csv_version"], *map(_row, term.lines)])


def _row(line: Line) -> list[object]:
    who = line.student
    return [
        *map(as_text, (who.id, who.last_name, who.first_name, who.email)),
        number(line.total),
        number(line.so_far),
        number(line.max_total),
        line.without[Status.MISSING],
        line.late,
        *(cell for standing in line.standings.values() for cell in _cells(standing)),
        as_text(" ".join(_notes(line))),
        CSV_VERSION,
    ]


def _cells(standing: Standing) -> list[object]:
    is_owed, record = standing.status.is_owed, standing.record
    return [
        number(standing.score),
        number(standing.max_score) if is_owed else "",
        standing.status,
        standing.days_late if is_owed and record and record.timestamp else "",
    ]


def _notes(line: Line) -> Iterator[str]:
    for name, one in line.standings.items():
        notes = [
            "" if one.status is Status.GRADED else f"{one.status}.",
            one.cause,
            "Handed in after the cut-off." if one.past_cutoff else "",
            one.time_in_doubt,
        ]
        if one.record and one.record.student != line.student.id:
            notes.append(f"The work is under {one.record.student}.")
        if any(notes):
            yield f"{name}: {' '.join(filter(None, notes))}"
