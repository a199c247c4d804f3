"""Seeded, made-up submissions: right answers and catalogued mistakes."""

import ast
import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from qkv.checking.drawing import ID_NAME
from qkv.checking.typed_numbers import written
from qkv_grader.course import Assignment, Course, Exercise, Question
from qkv_grader.course.catalogue import CataloguedAnswer, read_catalogue
from qkv_grader.course.source import grade_id, nbgrader_of, text_of, without_magics
from qkv_grader.gradebook import layout
from qkv_grader.submission.cells.release import released_text

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Work:
    student: str
    content: bytes
    # By item id: an exercise's catalogued mistake, or None for a wrong quiz answer.
    mistakes: dict[str, str | None]


def student_id(number: int) -> str:
    return f"student-{number:03}"


def synthetic_class(
    course: Course, assignment_id: str, students: int, mistake_share: float = 1 / 3, seed: int = 0
) -> Iterator[Work]:
    """No two files are alike, and a student's file does not depend on the size of the class."""
    assignment = course.assignment(assignment_id)
    right = {exercise.name: [_without_comments(exercise)] for exercise in assignment.exercises}
    wrong: dict[str, list[tuple[str, str]]] = {}
    for entry in read_catalogue(course, assignment.id):
        source = with_own_helpers(entry)
        if entry.mistake:
            wrong.setdefault(entry.exercise, []).append((entry.mistake.id, source))
        else:
            right[entry.exercise].append(source)

    for number in range(1, students + 1):
        rng = random.Random(f"{seed} {assignment.id} {number}")
        answers = {name: rng.choice(sources) for name, sources in right.items()}
        student = student_id(number)
        answers |= {q.id: _answers_to(q, student)[0] for q in assignment.questions}
        answers[ID_NAME] = f'{ID_NAME} = "{student}"'
        mistakes: dict[str, str | None] = {}
        # Spread evenly, so that a class of any size has the share that was asked for.
        if int(number * mistake_share + 0.5) > int((number - 1) * mistake_share + 0.5):
            for name in rng.sample(sorted(wrong), min(len(wrong), rng.randint(1, 3))):
                mistakes[name], answers[name] = _popular(rng, wrong[name])
            for position, question in enumerate(assignment.questions):
                if not mistakes or rng.random() < 0.15 + 0.2 * (position % 3):
                    answers[question.id] = _popular(rng, _answers_to(question, student)[1:])
                    mistakes[question.id] = None
        yield Work(student, _notebook(assignment, answers, student), mistakes)


def write_class(
    course: Course, assignment_id: str, students: int, mistake_share: float = 1 / 3, seed: int = 0
) -> dict[str, dict[str, str | None]]:
    """Puts the class into submitted/, and gives each student's mistakes."""
    assignment_id, mistakes = course.resolve_id(assignment_id), {}
    for work in synthetic_class(course, assignment_id, students, mistake_share, seed):
        folder = layout.submitted(course, work.student, assignment_id)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{assignment_id}.ipynb").write_bytes(work.content)
        mistakes[work.student] = work.mistakes
    return mistakes


def with_own_helpers(entry: CataloguedAnswer) -> str:
    """Otherwise a later answer's helper of the same name would undo this one's mistake."""
    tree = ast.parse(entry.source)
    helpers = {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    helpers -= {entry.exercise, *(node.arg for node in ast.walk(tree) if isinstance(node, ast.arg))}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in helpers:
            node.name += f"_for_{entry.exercise}"
    for use in ast.walk(tree):
        if isinstance(use, ast.Name) and use.id in helpers:
            use.id += f"_for_{entry.exercise}"
    return ast.unparse(tree) + "\n"


def _popular(rng: random.Random, choices: list[Choice]) -> Choice:
    """As in a real class, a few mistakes are common and the rest are rare."""
    return rng.choices(choices, [1 / rank for rank in range(1, len(choices) + 1)])[0]


def _answers_to(question: Question, student: str) -> list[str]:
    """The right one, and then wrong ones."""
    if question.numeric:
        one = question.numeric.instance(student)
        far_off = [number + 1 + 10 * one.tolerance for number in one.key]
        typed = [written(one.rounded(values)) for values in (one.key, *one.wrong, far_off)]
    else:
        others = [n for n in range(1, len(question.options) + 1) if [n] != question.key]
        typed = [question.typed_key, *(str([n] if question.several else n) for n in others)]
    return [f"{question.id} = {text}" for text in typed]


def _without_comments(exercise: Exercise) -> str:
    """With them, `qkv similar` would list nearly everyone."""
    return ast.unparse(ast.parse(without_magics(exercise.solution))) + "\n"


def _without_markers(solution: str) -> str:
    return re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", solution)


def _notebook(assignment: Assignment, answers: dict[str, str], student: str) -> bytes:
    cells = []
    for cell in assignment.notebook["cells"]:
        name, source = grade_id(cell), released_text(cell)
        if name in answers:
            source = f"# Synthetic work of {student}.\n{answers[name]}"
        elif nbgrader_of(cell).get("solution"):
            source = _without_markers(text_of(cell))
        cells.append({**cell, "source": source.splitlines(keepends=True)})
    return json.dumps({**assignment.notebook, "cells": cells}, ensure_ascii=False).encode()
