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
from qkv_grader.flags import Flag
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.needs_instructor import find_concerns
from qkv_grader.gradebook.policy import Policy
from qkv_grader.gradebook.records import Record
from qkv_grader.gradebook.scores import on_one_scale
from qkv_grader.nbgrader.grading import Run
from qkv_grader.results import RESULTS_VERSION, Result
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
        return not any(_lacks_score(r) for records in self.classes.values() for r in records)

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
        more = {name: getattr(record, name) for name in ("left_out", "excused", "past_cutoff")}
        more["notices"] = list(map(vars, record.notices))
        print(json.dumps({**result.to_json(), "gradebook": gradebook, **more}), file=self._file)

    def write(self, stream: TextIO) -> None:
        with self._file as lines:
            lines.seek(0)
            stream.write(f'{{"version": {RESULTS_VERSION}, "results": [')
            stream.writelines(f"{',' if n else ''}\n{line[:-1]}" for n, line in enumerate(lines))
            stream.write("\n]}\n")


def remarks(course: Course, records: list[Record]) -> Iterator[str]:
    """What the instructor should know of one assignment's records, gravest first."""
    label = {record.student: labelled(record.student, record.name) for record in records}
    yield from (f"{label[r.student]} has no score. {r.problem}" for r in records if _lacks_score(r))
    name, shown = records[0].assignment, {record.student for record in records}
    for concern in find_concerns(course, name, records):
        if not concern.blocks:
            yield f"{_some([label.get(who, who) for who in concern.who], LISTED)}: {concern.text}"
        elif files := [who for who in concern.who if who not in shown]:
            yield f"{_some(files, LISTED)}: {concern.text}"
    repaired = defaultdict(list)
    for record in records:
        for repair in record.result.repairs if record.result else ():
            repaired[repair].append(record.student)
    routine = [repair for repair in repaired if not isinstance(repair, Flag)]
    for repair in sorted(routine, key=lambda repair: -len(repaired[repair]))[:REPAIRS_LISTED]:
        yield f"{_some(repaired[repair], 3)}: {repair}"
    if len(routine) > REPAIRS_LISTED:
        yield "`qkv grade --json` lists the other routine repairs."
    if waiting := sum(r.needs_manual_grade and r.score is not None for r in records):
        yield f"Manual grades to give in the formgrader: {waiting} of {len(records)} submissions."
    policy = Policy(course, name)
    yield from policy.amendments.described()
    untimed = sum(bool(r.due and not r.timestamp and r.score is not None) for r in records)
    # Where lateness costs points, each of them has a notice.
    if untimed and not policy.time_counts(records[0].student):
        yield f"Counted as on time, for want of a timestamp: {untimed} of {len(records)}."
    if policy.due and not course.config.assignment(name).due:
        yield f"The due date is the gradebook's: {policy.on_the_clock(policy.due)}."
    for student in sorted(policy.entered_extensions - policy.conflicts.keys()):
        if until := policy.due_for(student):
            who = label.get(student, student)
            yield f"{who} has an extension in the gradebook: {policy.on_the_clock(until)}."


def moves_of(run: Run) -> Iterator[str]:
    """How a run ends that graded work again, or applied another policy."""
    if not run.moves:
        yield from [f"Marks that moved: none of {run.regraded} graded again."] * bool(run.regraded)
        return
    yield f"Marks that moved: {len(run.moves)}."
    for move in run.moves:
        parts = [f"{name} {_change(*pair, 'none')}" for name, pair in move.items.items()]
        if move.penalty[0] != move.penalty[1]:
            parts.append(f"late penalty {_change(*move.penalty, '')}")
        total = " -> ".join(
            "excused" if excused else "no score" if score is None else _number(score)
            for score, excused in zip((move.before, move.after), move.excused, strict=True)
        )
        most = "" if move.after is None else f" of {_number(move.max_score)}"
        who = f"{move.assignment}, {labelled(move.student, move.name)}"
        details = f" ({_some(parts, 8)})" if parts else ""
        yield f"  {who}: {total}{most}{details}, because {move.cause}."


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


def _lacks_score(record: Record) -> bool:
    return record.score is None and not record.excused


def _totals(records: list[Record]) -> str:
    scored = sum(record.score is not None for record in records)
    excused = sum(record.excused for record in records)
    parts = [f"{scored} of {len(records) - excused} scored"]
    if excused:
        parts.append(f"{excused} more excused")
    most, scores = on_one_scale(records)
    if scores:
        parts.append(f"mean {_number(statistics.mean(scores))} / {_number(most)}")
        parts.append(f"median {_number(statistics.median(scores))}")
    if late := sum(record.days_late > 0 for record in records):
        parts.append(f"{late} late")
    return ", ".join(parts)


def _table(records: list[Record]) -> Table:
    table = Table(box=None, padding=(0, 0, 0, 2), show_header=False)
    table.add_column(overflow="fold")
    table.add_column(justify="right", no_wrap=True)
    for record in records:
        score = Text("excused") if record.excused else Text("not graded", "red")
        if record.score is not None:
            score = Text(f"{record.score:.2f} / {_number(record.max_score)}")
        days = f"{record.days_late} {'day' if record.days_late == 1 else 'days'} late"
        late = f"{days}, -{_number(record.penalty)}" if record.penalty else days
        who = Text(printable(labelled(record.student, record.name)))
        waits = record.needs_manual_grade and record.score is not None
        late = "past the cut-off" if record.past_cutoff else late if record.days_late else ""
        notes = ["before your marks"] * waits + [late] * bool(late)
        table.add_row(who, score, "; ".join(notes))
    return table


def _number(value: float) -> str:
    return f"{round(value, 2):g}"


def _some(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def _change(before: float | None, after: float | None, absent: str) -> str:
    return " -> ".join(absent if one is None else _number(one) for one in (before, after))
