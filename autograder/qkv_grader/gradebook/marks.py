"""One submission's marks, cell by cell: the automatic ones, and those that a person gave."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from qkv_grader.course import Assignment
from qkv_grader.course.source import QUIZ_ID
from qkv_grader.gradebook import notices
from qkv_grader.gradebook.entries import Book, Entries, GradeRow
from qkv_grader.gradebook.notices import Notice
from qkv_grader.gradebook.policy import cell_points, graded_items
from qkv_grader.gradebook.stored import Stored


@dataclass(frozen=True)
class Mark:
    """One graded cell."""

    max_score: float
    auto_score: float | None
    manual_score: float | None
    extra_credit: float = 0.0
    # Its points before anything is dropped.
    full_points: float = 0.0
    # Why the manual score needs another look: the work is newer, or it was given out of these.
    is_for_earlier_work: bool = False
    given_out_of: float | None = None
    # By `full_marks`, which a person's mark can only add to.
    is_given: bool = False

    @property
    def is_set(self) -> bool:
        return self.auto_score is not None or self.manual_score is not None

    @property
    def score(self) -> float:
        given = self.manual_score if self.is_by_hand else self.auto_score
        return 0.0 if given is None else given + self.extra_credit

    @property
    def is_by_hand(self) -> bool:
        """Whether a person's mark is the one that counts."""
        return self.manual_score is not None and (
            not self.is_given or self.manual_score > self.max_score
        )

    @property
    def is_in_doubt(self) -> bool:
        return self.is_for_earlier_work or self.given_out_of is not None

    @property
    def needs_person(self) -> bool:
        return (self.is_by_hand and self.is_in_doubt) or bool(self.max_score and not self.is_set)


def marks_of(
    stored: Stored,
    paper: Assignment,
    source: Assignment,
    book: Book,
    entries: Entries,
    graded_further: set[str],
    dropped: list[str],
    given: Collection[str] = (),
) -> tuple[dict[str, Mark], list[Notice]]:
    """The marks that count, by label, and what is to be said of them.

    `given` are the items of `full_marks`.
    """
    full, points = cell_points(paper), cell_points(paper, dropped)
    auto: dict[str, float | None] = {**_auto_scores(stored, paper, dropped)}
    for name, worth in source.manual_cells.items():
        if name in dropped:
            points.pop(name, None)
        elif entries.grades.get(name, GradeRow()).manual_score is not None:
            # A mark given by hand makes an answer count that the student's edition lacks.
            full[name] = points[name] = worth
    found = []
    for notebook, cells in book.further.items():
        full, points = full | cells, points | cells
        if notebook in graded_further:
            auto |= {name: entries.grades.get(name, GradeRow()).auto_score for name in cells}
        else:
            found.append(notices.notebook_ungraded(notebook))
    marks, whole = {}, _cells_given(source, given) & points.keys()
    auto |= {name: points[name] for name in whole}
    for name, worth in points.items():
        row = entries.grades.get(name, GradeRow())
        marks[name] = mark = Mark(
            worth,
            auto.get(name),
            row.manual_score,
            row.extra_credit,
            full[name],
            _is_for_earlier_work(row, entries, stored.work),
            _other_points(row, worth, full[name]),
            name in whole,
        )
        found += _notices(name, mark, is_new_work=entries.work != stored.work)
    return marks, found


def _cells_given(source: Assignment, given: Collection[str]) -> set[str]:
    """A question shares its cell with the rest of the quiz."""
    items = graded_items(source)
    return {items[name][0] if name in items else name for name in given} - {QUIZ_ID}


def _auto_scores(stored: Stored, paper: Assignment, dropped: list[str]) -> dict[str, float]:
    scores, items = dict.fromkeys(stored.untouched, 0.0), graded_items(paper)
    for item in stored.result.items:
        cell = items[item.id][0]
        scores[cell] = scores.get(cell, 0.0) + (0.0 if item.id in dropped else item.score)
    return {cell: round(score, 6) for cell, score in scores.items()}


def _is_for_earlier_work(row: GradeRow, entries: Entries, work: str) -> bool:
    is_new = entries.work not in (None, work)
    return row.manual_score is not None and (
        is_new or (entries.resubmitted and row.needs_manual_grade)
    )


def _other_points(row: GradeRow, *now: float) -> float | None:
    # A score above the earlier points was given with the new ones in mind.
    if row.manual_score is None or row.manual_score > row.out_of:
        return None
    return None if any(math.isclose(row.out_of, points) for points in now) else row.out_of


def _notices(name: str, mark: Mark, is_new_work: bool) -> list[Notice]:
    if mark.manual_score is not None and not mark.is_by_hand:
        return [notices.mark_overruled(name)] * (mark.manual_score < mark.max_score)
    found = []
    if mark.given_out_of is not None:
        found.append(notices.mark_for_other_points(name, mark.given_out_of, mark.full_points))
    if mark.is_for_earlier_work and (is_new_work or not found):
        found.append(notices.mark_for_earlier_work(name))
    if (mark.manual_score or 0) > mark.max_score:
        found.append(notices.mark_above_points(name, mark.max_score))
    return found
