"""Grading the learner's files, with as few workers as the work needs."""

import dataclasses
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from qkv.language import current_language
from qkv_grader.engine.jobs import Job
from qkv_grader.engine.pool import Engine, workers_for
from qkv_grader.learner.targets import Target
from qkv_grader.results import Result

MAX_WARM_ENGINES = 2


class FileGrader:
    """Keeps its engines until it is closed, so that a second check finds them warm."""

    def __init__(self) -> None:
        self._engines: dict[tuple[Path, tuple[str, ...]], Engine] = {}
        self._open = ExitStack()

    def __enter__(self) -> "FileGrader":
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def grade(self, targets: Sequence[Target | Result]) -> list[Result]:
        """A result for each target, in order. A result among them stands for itself."""
        results = {i: found for i, found in enumerate(targets) if isinstance(found, Result)}
        by_course: dict[Path, dict[int, Target]] = {}
        for position, target in enumerate(targets):
            if isinstance(target, Target):
                by_course.setdefault(target.course.root, {})[position] = target
        for group in by_course.values():
            results |= self._grade_in_one_course(group)
        return [results[position] for position in range(len(targets))]

    def unenforced(self) -> list[str]:
        return sorted({name for engine in self._engines.values() for name in engine.unenforced()})

    def _grade_in_one_course(self, targets: dict[int, Target]) -> dict[int, Result]:
        paths = {target.path for target in targets.values()}
        # A job's `student` carries its position, as results come back in any order.
        jobs = (
            Job(
                one.assignment,
                str(one.path),
                one.content,
                str(position),
                explain=True,
                files=one.files(paths),
                marking=one.marking,
            )
            for position, one in targets.items()
        )
        return {
            int(str(job.student)): dataclasses.replace(graded.result, student=None)
            for job, graded in self._engine(list(targets.values())).map(jobs)
        }

    def _engine(self, targets: list[Target]) -> Engine:
        course = targets[0].course
        wanted = tuple(sorted({target.assignment for target in targets}))
        for (root, assignments), engine in self._engines.items():
            if root == course.root and set(wanted) <= set(assignments):
                return engine
        if len(self._engines) >= MAX_WARM_ENGINES:
            self._open.close()
            self._engines.clear()
        workers = workers_for(len(targets))
        engine = self._open.enter_context(Engine(course, list(wanted), workers, current_language()))
        self._engines[course.root, wanted] = engine
        return engine
