"""What `qkv upgrade` says of a plan and its trial."""

import difflib
import re
from collections.abc import Iterator

from qkv_grader.course.diagrams import drawn_file
from qkv_grader.gradebook.records import Record
from qkv_grader.terminal import labelled
from qkv_grader.upgrade.merging import Choice
from qkv_grader.upgrade.plan import Difference, Plan
from qkv_grader.upgrade.trial import Move

DIFF_LINES = 30
DIFF_WIDTH = 96


def describe_plan(plan: Plan) -> Iterator[str]:
    if plan.writes or plan.obstacle:
        yield f"{plan.assignment}: from version {plan.copied_from}"
    else:
        yield f"{plan.assignment}: up to date"
    if plan.writes and not plan.has_copy:
        yield f"  Gets its own copy of the graders, in graders/{plan.assignment}/."
    prose = [one for one in plan.differences if one.is_prose and one.choice is Choice.TAKE]
    if prose:
        yield f"  Revised prose: {', '.join(one.name.removeprefix('cell ') for one in prose)}"
    for difference in plan.differences:
        if difference.choice is Choice.TAKE and not difference.is_prose:
            yield f"  {_verb(difference)}: {difference.name}"
            yield from _changed_lines(difference)
        elif difference.choice is Choice.CONFLICT:
            yield f"  Changed by you and by the package, and yours stays: {difference.name}"
    if edited := [one.name for one in plan.differences if one.choice is Choice.EDITED]:
        yield f"  Your edits stay: {', '.join(edited)}"


def describe_moves(moves: list[Move]) -> Iterator[str]:
    moved = [move for move in moves if move.matters]
    if moves:
        yield f"  Marks that move: {len(moved) or 'none'} of {len(moves)} submissions."
    for move in moved:
        who = labelled(move.after.student, move.after.name)
        cells = f" ({', '.join(move.cells)})" if move.cells else ""
        yield f"    {who}: {_total(move.before)} -> {_total(move.after)}{cells}"


def _verb(difference: Difference) -> str:
    if difference.ours is None:
        return "New"
    return "Removed" if difference.package is None else "Changed"


def _changed_lines(difference: Difference) -> Iterator[str]:
    is_for_reading = not difference.name.endswith((".po", drawn_file("")))
    if difference.ours is None or difference.package is None or not is_for_reading:
        return
    diff = difflib.unified_diff(difference.ours.split("\n"), difference.package.split("\n"), n=1)
    lines = [re.sub(r"^@@ -(\d+).*", r"At line \1:", one.rstrip()) for one in list(diff)[2:]]
    for line in lines[:DIFF_LINES]:
        yield f"    {line[:DIFF_WIDTH]}{'…' * (len(line) > DIFF_WIDTH)}"
    if len(lines) > DIFF_LINES:
        yield f"    and {len(lines) - DIFF_LINES} more lines"


def _total(record: Record) -> str:
    return "no score" if record.score is None else f"{record.score:g}/{record.max_score:g}"
