"""What `qkv grade` says when it has finished."""

import json
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TextIO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from qkv_grader.course import Course
from qkv_grader.course.config import did_you_mean
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.records import Record
from qkv_grader.results import RESULTS_VERSION, Result
from qkv_grader.submission import needs_instructor
from qkv_grader.terminal import labelled, printable

# A longer class is summed up, and only those who need a person are listed.
LISTED = 40
REPAIRS_LISTED = 10


class Summary:
    """Takes a run's records one by one, and keeps only what it prints."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.classes: dict[str, list[Record]] = defaultdict(list)

    def add(self, record: Record) -> None:
        result = record.result and replace(record.result, items=[])
        self.classes[record.assignment].append(replace(record, result=result, marks={}))

    @property
    def all_scored(self) -> bool:
        return all(r.score is not None for records in self.classes.values() for r in records)

    def show(self) -> None:
        console = Console(highlight=False, markup=False, emoji=False)
        for assignment_id, records in self.classes.items():
            console.print(f"\n{assignment_id}: {_totals(records)}", style="bold", soft_wrap=True)
            if len(records) <= LISTED:
                console.print(_table(records))
            for line in remarks(self.course, records):
                console.print(f"  {printable(line)}", soft_wrap=True)


class JsonResults:
    """Holds the results on disk until the run has succeeded."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115

    def add(self, record: Record) -> None:
        result = record.result or Result(
            f"submitted/{record.student}/{record.assignment}",
            record.student,
            record.assignment,
            "ungraded",
            record.problem,
        )
        gradebook = {
            name: getattr(record, name)
            for name in ("raw_score", "penalty", "score", "max_score", "days_late", "problem")
        }
        gradebook["needs_manual_grade"] = record.needs_manual_grade
        print(json.dumps({**result.to_json(), "gradebook": gradebook}), file=self._file)

    def write(self, stream: TextIO) -> None:
        with self._file as lines:
            lines.seek(0)
            stream.write(f'{{"version": {RESULTS_VERSION}, "results": [')
            stream.writelines(f"{',' if n else ''}\n{line[:-1]}" for n, line in enumerate(lines))
            stream.write("\n]}\n")


def remarks(course: Course, records: list[Record]) -> Iterator[str]:
    """What the instructor should know of one assignment's records, gravest first."""
    label = {record.student: labelled(record.student, record.name) for record in records}
    yield from (f"{label[r.student]} has no score. {r.problem}" for r in records if r.score is None)
    yield from (f"{label[r.student]}: {note}" for r in records for note in r.notes)
    repaired = defaultdict(list)
    for record in records:
        for repair in record.result.repairs if record.result else ():
            repaired[repair].append(record.student)
    yield from (f"{', '.join(who)}: {r}" for r, who in repaired.items() if needs_instructor(r))
    routine = [repair for repair in repaired if not needs_instructor(repair)]
    for repair in sorted(routine, key=lambda repair: -len(repaired[repair]))[:REPAIRS_LISTED]:
        who = repaired[repair]
        more = f" and {len(who) - 3} more" if len(who) > 3 else ""
        yield f"{', '.join(who[:3])}{more}: {repair}"
    if len(routine) > REPAIRS_LISTED:
        yield "`qkv grade --json` lists the other routine repairs."
    if waiting := sum(r.needs_manual_grade and r.score is not None for r in records):
        yield f"Manual grades to give in the formgrader: {waiting} of {len(records)} submissions."
    if untimed := sum(bool(r.due and not r.timestamp and r.score is not None) for r in records):
        yield f"Counted as on time, for want of a timestamp: {untimed} of {len(records)}."
    students = layout.students_with_work(course, records[0].assignment)
    extensions = course.config.assignment(records[0].assignment).extensions
    for name in sorted(extensions.keys() - students):
        late = [r.student for r in records if r.days_late and r.student not in extensions]
        hint = did_you_mean(name, late)
        yield f"course.yaml gives `{name}` an extension, but no work has that id. {hint}".strip()


def left_out(course: Course, everything: bool) -> Iterator[str]:
    """What is in submitted/ and was not looked at."""
    paths = [path.relative_to(course.root).as_posix() for path in layout.misplaced(course)]
    for path in paths[:10]:
        yield f"{path} was not graded: work belongs in submitted/<student>/<assignment>/."
    if len(paths) > 10:
        yield f"The same goes for {len(paths) - 10} more."
    for folder in sorted((course.root / "source").iterdir()) if everything else ():
        if layout.students_with_work(course, folder.name) and layout.is_plain(course, folder.name):
            yield f"{folder.name} has no qkv graders. Grade it with `nbgrader autograde`."


def _totals(records: list[Record]) -> str:
    scores = [record.score for record in records if record.score is not None]
    parts = [f"{len(scores)} of {len(records)} scored"]
    if scores:
        parts.append(f"mean {_number(statistics.mean(scores))} / {_number(records[0].max_score)}")
        parts.append(f"median {_number(statistics.median(scores))}")
    if late := sum(record.days_late > 0 for record in records):
        parts.append(f"{late} late")
    return ", ".join(parts)


def _table(records: list[Record]) -> Table:
    table = Table(box=None, padding=(0, 0, 0, 2), show_header=False)
    table.add_column(overflow="fold")
    table.add_column(justify="right", no_wrap=True)
    for record in records:
        score = Text("not graded", "red")
        if record.score is not None:
            score = Text(f"{record.score:.2f} / {_number(record.max_score)}")
        days = f"{record.days_late} {'day' if record.days_late == 1 else 'days'} late"
        late = f"{days}, -{_number(record.penalty)}" if record.penalty else days
        who = Text(printable(labelled(record.student, record.name)))
        table.add_row(who, score, late if record.days_late else "")
    return table


def _number(value: float) -> str:
    return f"{round(value, 2):g}"
