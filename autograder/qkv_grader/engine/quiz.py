"""Marking a quiz."""

from collections.abc import Mapping
from typing import Any

from qkv.checking.quiz_answers import how_to_answer, read_answer
from qkv.language import current_language, tr
from qkv.results import Item
from qkv_grader.course import Assignment, Question
from qkv_grader.course.translation import translate


def mark_quiz(assignment: Assignment, answers: Mapping[str, Any], explain: bool) -> list[Item]:
    """Only with `explain` does a message say anything about the options."""
    return [
        _mark(assignment, question, answers.get(question.id), explain)
        for question in assignment.questions
    ]


def _mark(assignment: Assignment, question: Question, answer: Any, explain: bool) -> Item:
    name, points = question.id, question.points
    try:
        chosen = read_answer(answer)
    except ValueError:
        return Item(name, "error", 0.0, points, message=how_to_answer(name))
    if not chosen:
        return Item(name, "unattempted", 0.0, points)
    explanations = [question.explanations[option - 1] for option in chosen] if explain else []
    lines = [
        translate(text, assignment.id, current_language(), assignment.lesson)
        for text in explanations
    ]
    if len(chosen) > 1:
        lines = [f"{option}. {line}" for option, line in zip(chosen, lines, strict=False)]
    if chosen == question.key:
        return Item(name, "passed", points, points, message="\n".join(lines), chosen=chosen)
    if len(chosen) > 1 and not question.several:
        lines = [tr("This question has one right option. Choose one.")]
    elif explain and set(chosen) < set(question.key):
        lines.append(tr("What you chose is right, but more options apply."))
    message = "\n".join(lines) or tr("That is not the right answer.")
    return Item(name, "failed", 0.0, points, message=message, chosen=chosen)
