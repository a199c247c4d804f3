"""The catalogue under many seeds. It is the course's own code, so it needs no process each."""

import functools
import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from qkv.results import Item
from qkv_grader.course import Course
from qkv_grader.course.catalogue import read_catalogue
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
        marker, items = Marker(session, assignment_id), []
        for entry in read_catalogue(course, assignment_id):
            student = LiveStudent(entry.as_handed_in(), marker.assignment)
            items += marker.mark(student, seed, [entry.exercise])
        return items

    with course.assignment(assignment_id).supporting.in_reach():
        return with_graders(course, [assignment_id], mark)
