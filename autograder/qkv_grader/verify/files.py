"""Checks that need no grading: generated files are fresh, and questions are complete."""

import json
from collections.abc import Iterator
from typing import Any

from qkv_grader.course import Assignment, Course
from qkv_grader.course.diagrams import attached
from qkv_grader.course.source import grade_id, nbgrader_of, text_of
from qkv_grader.publish.diagrams.drawing import redrawn
from qkv_grader.publish.examples import Frozen, equivalent, stored
from qkv_grader.publish.release import release_text
from qkv_grader.verify.numbers import numeric_flaws


def stale(course: Course, frozen: Frozen) -> Iterator[str]:
    assignment = course.assignment(frozen["assignment"])
    path = course.notebook_path("release", assignment.id)
    try:
        fresh = _cells(path.read_bytes()) == _cells(release_text(assignment))
    except (OSError, ValueError, LookupError, TypeError):
        fresh = False
    if not fresh:
        yield f"{path.relative_to(course.root)} does not match its source. Run `qkv build`."
    for outdated in redrawn(assignment, course.config.language):
        yield f"The diagrams in {outdated.name} do not match their source. Run `qkv build`."
    if not equivalent(stored(course, assignment.id), frozen):
        yield "The visible checks do not match the graders. Run `qkv build`."
    solutions = {exercise.name: exercise.solution for exercise in assignment.exercises}
    for name, exercise in frozen["exercises"].items():
        if not exercise["examples"]:
            yield f"`{name}` has no public example. Give one of its rules `examples=[call(...)]`."
        if "BEGIN SOLUTION" not in solutions[name]:
            yield f"`{name}` has no solution region, so its stub has no `def` line. Add one."


def quiz_flaws(assignment: Assignment) -> Iterator[str]:
    for question in assignment.questions:
        if question.numeric:
            yield from numeric_flaws(question.numeric)
        if len(set(question.options)) < len(question.options) or not all(question.options):
            yield f"{question.id} needs options that all differ."
        reasons = question.explanations
        if len(set(reasons)) < len(reasons) or not all(reasons):
            yield f"{question.id} needs an explanation of its own for each option."
        if not question.text:
            yield f"{question.id} has options but no question. Write it above them."


def _cells(notebook: bytes | str) -> list[Any]:
    return [
        (grade_id(cell), text_of(cell), nbgrader_of(cell).get("points"), attached(cell))
        for cell in json.loads(notebook)["cells"]
    ]
