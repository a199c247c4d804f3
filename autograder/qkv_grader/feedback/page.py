"""What one student is told. Of the graded notebook, only the student's own cells are read."""

import json
from typing import Any

from qkv.display.report import details_title
from qkv.language import tr
from qkv_grader.course import Assignment, Course
from qkv_grader.course.source import grade_id
from qkv_grader.dates import on_the_clock
from qkv_grader.feedback.parts import Parts, out_of, signed
from qkv_grader.feedback.rendering import render
from qkv_grader.feedback.work import ShownCell, read_work
from qkv_grader.flags import told_to_student
from qkv_grader.gradebook.needs_instructor import final_score
from qkv_grader.gradebook.records import Record
from qkv_grader.gradebook.scores import adjustment, number
from qkv_grader.results import Result


def feedback_html(course: Course, assignment: Assignment, record: Record) -> bytes:
    """The same record gives the same bytes, which is how a stale page is told."""
    return render("feedback.html", **_contents(course, assignment, record))


def feedback_notebook(course: Course, assignment: Assignment, record: Record) -> bytes:
    text = render("feedback.md", **_contents(course, assignment, record)).decode()
    cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": text}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, ensure_ascii=False, indent=1).encode()


def _contents(course: Course, assignment: Assignment, record: Record) -> dict[str, Any]:
    result, paper = record.result, record.paper or assignment
    assert result
    work = read_work(course, paper, record)
    parts = Parts(assignment, paper, record, work)
    listed, quiz_notes = parts.listed(), parts.quiz_notes()
    asked = {question.id for question in (*paper.questions, *assignment.questions)}
    questions = [part for part in listed if part.id in asked]
    change = round(adjustment(record, parts.scores), 2) if final_score(record) is not None else 0
    if change and paper.questions and result.items:
        text = tr("Your instructor's marks add {points} to the points listed here.")
        quiz_notes.append(text.format(points=signed(change)))
    return {
        "language": course.config.language,
        "title": paper.title,
        "student": f"{record.name} ({record.student})" if record.name else record.student,
        "headline": _headline(record, result),
        "remarks": _remarks(course, record, result),
        "repairs": told_to_student(result.repairs),
        "exercises": [part for part in listed if part.id not in asked],
        "questions": questions,
        "quiz_notes": quiz_notes,
        "figures": _figures(paper),
        "others": work.others,
        "explain": course.config.assignment(assignment.id).release_explanations,
        "words": _words(),
    }


def _headline(record: Record, result: Result) -> str:
    if record.excused:
        return tr("Excused")
    if (score := final_score(record)) is not None:
        return out_of(score, record.max_score)
    is_waiting = result.status == "graded" or _is_marked_by_hand(record)
    return tr("Not final yet") if is_waiting else tr("Could not be graded")


def _remarks(course: Course, record: Record, result: Result) -> list[str]:
    remarks = []
    # The cause may ask for the file again, to no purpose for these.
    if result.status == "ungraded" and not (record.excused or record.past_cutoff):
        by_hand = tr("Your file could not be graded automatically, so it is marked by hand.")
        # The cause may ask for the file again, which is past once a person has taken over.
        remarks.append(by_hand if _is_marked_by_hand(record) else result.message)
    remarks += filter(None, (notice.for_student for notice in record.notices))
    if record.score is None and not record.excused:
        remarks.append(tr("This is not a score of 0. Ask your instructor what to do next."))
    is_penalised = final_score(record) is not None and record.penalty and not record.past_cutoff
    if is_penalised and record.timestamp and record.due:
        late = tr(
            "You handed this in at {submitted}, and it was due at {due}. "
            "The late penalty takes {penalty} off your {points} points."
        )
        submitted, due = (
            on_the_clock(moment, course.config.zone) for moment in (record.timestamp, record.due)
        )
        points, penalty = number(record.raw_score, 2), number(record.penalty, 2)
        remarks.append(late.format(submitted=submitted, due=due, penalty=penalty, points=points))
    return list(dict.fromkeys(remarks))


def _is_marked_by_hand(record: Record) -> bool:
    return any(mark.manual_score is not None for mark in record.marks.values())


def _figures(paper: Assignment) -> dict[str, ShownCell]:
    """For each question, the cell that holds its pictures."""
    cells = {grade_id(cell): cell for cell in paper.notebook["cells"]}
    asked = {q.id: cells.get(q.ask_id, {}) for q in paper.questions}
    return {
        name: ShownCell("", False, attachments=cell.get("attachments", {}))
        for name, cell in asked.items()
    }


def _words() -> dict[str, str]:
    return {
        "feedback": tr("Feedback"),
        "exercises": tr("Exercises"),
        "quiz": tr("Quiz"),
        "answer": tr("Your answer"),
        "details": details_title(),
        "cell": tr("Cell {number} of your file"),
        "choice": tr("Your choice"),
        "key": tr("Right option"),
        "numbers": tr("The numbers for `{id}`:"),
        "value": tr("Right answer"),
        "accepted": tr("Also accepted: {answers}"),
        "comment": tr("Your instructor's comment"),
        "repairs": tr("How your file was read"),
        "others": tr("Other cells that you added or changed"),
        "withheld": tr("The explanations will appear here once your instructor releases them."),
    }
