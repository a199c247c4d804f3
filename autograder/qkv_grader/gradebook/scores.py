"""A student's marks, item by item."""

from qkv_grader.course import Assignment
from qkv_grader.course.source import QUIZ_ID
from qkv_grader.gradebook.needs_instructor import final_score
from qkv_grader.gradebook.policy import graded_items
from qkv_grader.gradebook.records import Record


def item_scores(assignment: Assignment, record: Record) -> dict[str, float]:
    """The marks that count, with the instructor's in place of automatic ones."""
    items = graded_items(record.paper or assignment)
    automatic = {item.id: item.score for item in record.result.items} if record.result else {}
    # The gradebook has one mark for the whole quiz.
    scores = {name: automatic[name] for name in automatic if items[name][0] == QUIZ_ID}
    item_in = {cell: name for name, (cell, _) in items.items()}
    for cell, mark in record.marks.items():
        if cell != QUIZ_ID and mark.is_set:
            scores[item_in.get(cell, cell)] = mark.score
    return {name: score for name, score in scores.items() if name not in record.dropped}


def adjustment(record: Record, scores: dict[str, float]) -> float:
    """What the instructor's marks add beyond `scores`, as a mark for the whole quiz does."""
    return round((record.raw_score or 0) - sum(scores.values()), 4) + 0.0


def on_one_scale(records: list[Record]) -> tuple[float, list[float]]:
    """The highest maximum, and each final score as its share of that. Editions can differ."""
    scored = [record for record in records if record.score is not None] or records
    most = max((record.max_score for record in scored), default=0.0)
    finals = ((final_score(record), record.max_score) for record in records)
    return most, [score * (most / own if own else 1) for score, own in finals if score is not None]


def number(value: float | None, places: int = 4) -> str:
    return "" if value is None else f"{value:.{places}f}".rstrip("0").rstrip(".")
