"""Marking a quiz."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from qkv.checking.drawing import ID_NAME, read_id
from qkv.checking.live_answers import with_typed_numbers
from qkv.checking.quiz_answers import read_answer
from qkv.language import current_language, tr
from qkv.results import Item
from qkv_grader.course import Assignment, Question
from qkv_grader.course.numeric import Instance, Numeric, is_within
from qkv_grader.course.translation import translate

# In tolerances. An answer this near the key was probably rounded too early.
NEAR = 5


def mark_quiz(assignment: Assignment, answers: Mapping[str, Any], explain: bool) -> list[Item]:
    """Only with `explain` does a message speak of the options, or of why the key is right."""
    return [
        _mark_number(assignment, question, question.numeric, answers, explain)
        if question.numeric
        else _mark(assignment, question, answers.get(question.id), explain)
        for question in assignment.questions
    ]


def mark_live_quiz(assignment: Assignment, namespace: dict[str, Any], explain: bool) -> list[Item]:
    """In a kernel, with the marks that the saved file would get."""
    numeric = (question.id for question in assignment.questions if question.numeric)
    return mark_quiz(assignment, with_typed_numbers(numeric, namespace), explain)


def _mark(assignment: Assignment, question: Question, answer: Any, explain: bool) -> Item:
    name, points = question.id, question.points
    try:
        chosen = read_answer(answer, len(question.options))
    except ValueError:
        return Item(name, "error", 0.0, points, message=question.form.advice(name))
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


def _mark_number(
    assignment: Assignment,
    question: Question,
    numeric: Numeric,
    answers: Mapping[str, Any],
    explain: bool,
) -> Item:
    student_id = read_id(answers.get(ID_NAME)) if numeric.is_drawn else ""
    item = Item(question.id, "unattempted", 0.0, question.points, drawn_for=student_id or None)
    try:
        typed = question.form.numbers(answers.get(question.id))
    except ValueError:
        return replace(item, status="error", message=question.form.advice(question.id))
    if not typed:
        return item
    if numeric.is_drawn and not student_id:
        message = tr("The cell `student_id` has no id, so there are no numbers to mark this by.")
        return replace(item, status="error", message=message, typed=typed)
    instance = numeric.instance(student_id)
    is_right = instance.which(typed) == 0
    # What is wrong with one student's numbers gives nobody a key.
    is_told = explain or (numeric.is_drawn and not is_right)
    message = diagnosis(question, instance, typed) if is_told else ""
    message = translate(message, assignment.id, current_language(), assignment.lesson)
    if "$" in message:
        from qkv_grader.markup import maths_to_text

        message = maths_to_text(message)
    if is_right:
        return replace(item, status="passed", score=question.points, message=message, typed=typed)
    message = message or tr("That is not the right answer.")
    return replace(item, status="failed", message=message, typed=typed)


def diagnosis(question: Question, instance: Instance, typed: list[float]) -> str:
    """Why these numbers are right or wrong. Empty where nothing is known."""
    if (which := instance.which(typed)) is not None:
        return question.explanations[which]
    if is_within(sorted(typed), sorted(instance.key), instance.tolerance):
        return tr("Those are the right numbers in another order.")
    if is_within(typed, instance.key, NEAR * instance.tolerance):
        text = tr("That is near, but not within {tolerance}. If you rounded, keep more digits.")
        return text.format(tolerance=f"{instance.tolerance:g}")
    return ""
