"""The catalogue under many seeds. It is the course's own code, so it needs no process each."""

import functools
import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from qkv.results import Item
from qkv.running.calls import STUDENT_MODULE
from qkv_grader.course import Course
from qkv_grader.course.catalogue import CataloguedAnswer, read_catalogue
from qkv_grader.engine.marking import Marker
from qkv_grader.engine.plugin import Session, with_graders
from qkv_grader.engine.students import LiveStudent


def mark_catalogue(
    course: Course, assignment_id: str, seeds: int, jobs: int
) -> Iterator[tuple[str, list[Item]]]:
    """Each seed, the course's own first, with a mark for each entry in the catalogue's order."""
    mark = functools.partial(_under_seed, course.root, assignment_id)
    yield course.config.seed, mark(course.config.seed)
    if further := [f"{course.config.seed}-{number}" for number in range(1, seeds)]:
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
            yield from zip(further, pool.map(mark, further), strict=True)


def _under_seed(root: Path, assignment_id: str, seed: str) -> list[Item]:
    course = Course(root)

    def mark(session: Session) -> list[Item]:
        marker = Marker(session, assignment_id)
        return [
            marker.mark(LiveStudent(_namespace(entry), marker.assignment), seed, [entry.exercise])[
                0
            ]
            for entry in read_catalogue(course, assignment_id)
        ]

    with course.assignment(assignment_id).supporting.in_reach():
        return with_graders(course, [assignment_id], mark)


def _namespace(entry: CataloguedAnswer) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": STUDENT_MODULE}
    exec(entry.source, namespace)
    return namespace
