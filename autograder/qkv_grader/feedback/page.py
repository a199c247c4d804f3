"""What one student is told. Of the graded notebook, only the student's own cells are read."""

import json
from dataclasses import dataclass, field
from typing import Any

from qkv.language import tr
from qkv.results import Item
from qkv_grader.course import Assignment, Course, Question
from qkv_grader.course.source import QUIZ_ID, grade_id, nbgrader_of, text_of
from qkv_grader.feedback.rendering import render
from qkv_grader.gradebook.disclosure import message_for_student
from qkv_grader.gradebook.needs_instructor import final_score
from qkv_grader.gradebook.records import Record
from qkv_grader.gradebook.scores import adjustment, item_scores, number
from qkv_grader.results import Result

MAX_CODE_CHARACTERS = 20_000


@dataclass(frozen=True)
class Part:
    """An exercise, a question, or a cell of the instructor's own."""

    id: str
    # `right`, `partly`, `wrong` or `open`.
    look: str
    verdict: str
    marks: str = ""
    message: str = ""
    comment: str = ""
    answer: str = ""
    is_code: bool = True
    question: Question | None = None
    chosen: list[int] = field(default_factory=list)


def feedback_html(course: Course, assignment: Assignment, record: Record) -> bytes:
    return render("feedback.html", **_contents(course, assignment, record))


def feedback_notebook(course: Course, assignment: Assignment, record: Record) -> bytes:
    text = render("feedback.md", **_contents(course, assignment, record)).decode()
    cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": text}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, ensure_ascii=False, indent=1).encode()


def _contents(course: Course, assignment: Assignment, record: Record) -> dict[str, Any]:
    result, score = record.result, final_score(record)
    assert result
    cells = []
    if record.notebook and record.notebook.is_file() and result.status == "graded":
        cells = json.loads(record.notebook.read_bytes())["cells"]
    parts = _parts(assignment, record, result, cells)
    given = {text_of(cell) for cell in assignment.notebook["cells"]}
    added = [text_of(c) for c in cells if c["cell_type"] == "code" and not grade_id(c)]
    if score is not None:
        headline = _out_of(score, record.max_score)
    else:
        headline = tr("Could not be graded") if record.score is None else tr("Not final yet")
    return {
        "language": course.config.language,
        "title": assignment.title,
        "student": f"{record.name} ({record.student})" if record.name else record.student,
        "headline": headline,
        "remarks": _remarks(course, assignment, record, result),
        "repairs": result.repairs,
        "exercises": [part for part in parts if not part.question],
        "questions": [part for part in parts if part.question],
        "added": [_cut(text) for text in added if text.strip() and text not in given],
        "explain": course.config.assignment(assignment.id).release_explanations,
        "words": _words(),
    }


def _remarks(course: Course, assignment: Assignment, record: Record, result: Result) -> list[str]:
    remarks = [result.message] if result.status == "ungraded" else []
    if record.score is None:
        return [*remarks, tr("This is not a score of 0. Ask your instructor what to do next.")]
    if record.needs_manual_grade:
        return [*remarks, tr("Your instructor has still to mark some of your answers.")]
    if record.penalty and record.timestamp and record.due:
        late = tr(
            "You handed this in at {submitted}, and it was due at {due}. "
            "The late penalty takes {penalty} off your {points} points."
        )
        submitted, due = (
            f"{moment.astimezone(course.config.zone):%Y-%m-%d %H:%M %Z}"
            for moment in (record.timestamp, record.due)
        )
        points, penalty = number(record.raw_score, 2), number(record.penalty, 2)
        remarks.append(late.format(submitted=submitted, due=due, penalty=penalty, points=points))
    if change := round(adjustment(record, item_scores(assignment, record)), 2):
        text = tr("Your instructor's marks add {points} to the points listed here.")
        remarks.append(text.format(points=f"{change:+g}"))
    return remarks


def _parts(
    assignment: Assignment, record: Record, result: Result, cells: list[dict[str, Any]]
) -> list[Part]:
    items = {item.id: item for item in result.items}
    questions = {question.id: question for question in assignment.questions}
    answers = {grade_id(cell): cell for cell in cells if nbgrader_of(cell).get("solution")}
    scores = item_scores(assignment, record)
    ours = {QUIZ_ID, *(f"test_{exercise.name}" for exercise in assignment.exercises)}
    present = [*items, *answers, *scores, *record.comments, *(record.marks if items else ())]
    in_order = [*map(grade_id, assignment.notebook["cells"]), *present]
    parts = []
    for name in dict.fromkeys(one for one in in_order if one in present and one not in ours):
        item, cell = items.get(name), answers.get(name)
        mark = record.marks.get(name) or record.marks.get(f"test_{name}")
        most = item.max_score if item else mark.max_score if mark else 0
        by_hand = bool(mark and (mark.manual_score is not None or mark.extra_credit))
        if name in record.dropped:
            look, verdict = "open", tr("Does not count")
        elif name in scores:
            look = "right" if scores[name] >= most - 1e-6 else "partly" if scores[name] else "wrong"
            verdict = tr("Marked by your instructor") if by_hand else _verdict(item, look)
        else:
            look, verdict = "open", tr("Not marked yet") if most else ""
        parts.append(
            Part(
                name,
                look,
                verdict,
                marks=_out_of(scores[name], most) if name in scores else "",
                message=message_for_student(assignment, item) if item else "",
                comment=record.comments.get(name, ""),
                answer=_cut(text_of(cell)) if cell and not (item and item.chosen) else "",
                is_code=not cell or cell["cell_type"] == "code",
                question=questions.get(name),
                chosen=(item and item.chosen) or [],
            )
        )
    return parts


def _verdict(item: Item | None, look: str) -> str:
    return {
        "passed": tr("Right"),
        "failed": tr("Partly right") if look == "partly" else tr("Not right"),
        "error": tr("Error"),
        "timeout": tr("Took too long"),
        "unattempted": tr("Not answered"),
    }[item.status if item else "unattempted"]


def _out_of(score: float, most: float) -> str:
    return f"{number(score, 2)} / {number(most, 2)}"


def _cut(text: str) -> str:
    return text if len(text) <= MAX_CODE_CHARACTERS else text[:MAX_CODE_CHARACTERS] + "\n…"


def _words() -> dict[str, str]:
    return {
        "feedback": tr("Feedback"),
        "exercises": tr("Exercises"),
        "quiz": tr("Quiz"),
        "answer": tr("Your answer"),
        "choice": tr("Your choice"),
        "key": tr("Right option"),
        "comment": tr("Your instructor's comment"),
        "repairs": tr("How your file was read"),
        "added": tr("Cells that you added"),
        "withheld": tr("The explanations will appear here once your instructor releases them."),
    }
