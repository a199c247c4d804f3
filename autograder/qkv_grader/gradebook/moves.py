"""Whose marks a run has moved, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from qkv_grader.gradebook.entries import Entries, Ruling
from qkv_grader.gradebook.marks import Mark
from qkv_grader.gradebook.records import Record

LATENESS = "their due date, the late policy or the time of submission changed"


@dataclass(frozen=True)
class Regrade:
    """What is known of a result before it is replaced."""

    # Why it is graded again.
    cause: str
    scores: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class MovedMarks:
    student: str
    name: str
    assignment: str
    before: float | None
    after: float | None
    max_score: float
    # An item's or a cell's automatic marks, before and after. None where it had or has none.
    items: dict[str, tuple[float | None, float | None]]
    penalty: tuple[float, float]
    cause: str
    # Before and after.
    excused: tuple[bool, bool] = (False, False)


def moved_marks(record: Record, posted: Entries, regrade: Regrade | None) -> MovedMarks | None:
    """`posted` is the gradebook before the run. What a person has entered since is no move."""
    excused = posted.ruling.excused, record.excused
    if not record.result or not (regrade or posted.work) or all(excused):
        return None
    if posted.ruling.past_cutoff and record.past_cutoff:
        return None
    was = {name: row.auto_score for name, row in posted.grades.items()}
    now = {name: mark.auto_score for name, mark in record.marks.items()}
    items = _differing(was, now) if posted.work else {}
    further = {name: pair for name, pair in items.items() if "/" in name}
    if regrade and (
        finer := _differing(regrade.scores, {i.id: i.score for i in record.result.items})
    ):
        items = finer | further
    items |= _dropped_or_restored(record, posted)
    given = _given_or_taken_back(record, posted)
    items = {name: pair for name, pair in (items | given).items() if pair[0] != pair[1]}
    penalty = (posted.penalty, record.penalty)
    if any(excused):
        items, penalty = {}, (0.0, 0.0)
        causes = ["you excused them" if record.excused else "they are no longer excused"]
    elif items or (posted.work and posted.penalty != record.penalty):
        causes = _rulings_changed(posted.ruling, record.ruling, bool(regrade), given.keys() & items)
        # A penalty also follows the maximum, and a score that it takes all of.
        is_own_move = posted.ruling.dropped == record.ruling.dropped and record.score
        if (
            posted.penalty != record.penalty
            and is_own_move
            and not (regrade or posted.ruling.past_cutoff)
        ):
            causes.append(LATENESS)
    else:
        return None
    if regrade or further:
        causes.insert(0, regrade.cause if regrade else "a further notebook or its tests changed")
    return MovedMarks(
        record.student,
        record.name,
        record.assignment,
        None if posted.ruling.excused else _total_before(record, posted, regrade),
        record.score,
        record.max_score,
        items,
        penalty,
        ", and ".join(causes) or "the policy or the time of submission changed",
        excused,
    )


def _rulings_changed(was: Ruling, now: Ruling, is_regraded: bool, given: set[str]) -> list[str]:
    causes = []
    if was.past_cutoff != now.past_cutoff:
        causes.append(f"it is {'now' if now.past_cutoff else 'no longer'} past the cut-off")
    # After a regrade, other answers are reason enough for other items to rise.
    changed = set() if is_regraded else was.raised.items() ^ now.raised.items()
    keys = {f"`accept` for {name}" if key == "accept" else f"`{key}`" for name, key in changed}
    keys |= {"`full_marks`"} if given else set()
    keys |= {"`drop`"} if was.dropped != now.dropped else set()
    return causes + [f"you changed {' and '.join(sorted(keys))}"] * bool(keys)


def _given_or_taken_back(
    record: Record, posted: Entries
) -> dict[str, tuple[float | None, float | None]]:
    """The marks that count, since `full_marks` overrules a person's too."""
    changed = {*posted.ruling.given} ^ {*record.ruling.given}
    return {
        name: (_marks(_posted_mark(posted, name)), _marks(mark))
        for name, mark in record.marks.items()
        if name in changed and name in posted.grades
    }


def _posted_mark(posted: Entries, name: str) -> Mark:
    row, is_given = posted.grades[name], name in posted.ruling.given
    most = (row.auto_score or 0.0) if is_given else row.out_of
    return Mark(most, row.auto_score, row.manual_score, row.extra_credit, is_given=is_given)


def _marks(mark: Mark) -> float | None:
    return mark.score if mark.is_set else None


def _dropped_or_restored(
    record: Record, posted: Entries
) -> dict[str, tuple[float | None, float | None]]:
    """The written answers and tasks whose marks have stopped counting, or count again."""
    rows = {name: posted.grades[name] for name in _manual_cells(record) if name in posted.grades}
    was = {name: row.manual_score if row.points else None for name, row in rows.items()}
    now = {name: None if name in record.dropped else row.manual_score for name, row in rows.items()}
    return _differing(was, now)


def _manual_cells(record: Record) -> list[str]:
    return (
        [name for name, points in record.paper.manual_cells.items() if points]
        if record.paper
        else []
    )


def _differing(
    was: Mapping[str, float | None], now: Mapping[str, float | None]
) -> dict[str, tuple[float | None, float | None]]:
    pairs = {name: (was.get(name), now.get(name)) for name in {**was, **now}}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _total_before(record: Record, posted: Entries, regrade: Regrade | None) -> float | None:
    if not posted.work:
        return sum(regrade.scores.values()) if regrade and regrade.scores else None
    uncounted = _manual_cells(record)
    marks = [
        _posted_mark(posted, name)
        for name, row in posted.grades.items()
        if row.points or name not in uncounted
    ]
    if not any(mark.is_set for mark in marks):
        return None
    return round(sum(mark.score for mark in marks) - posted.penalty, 6)
