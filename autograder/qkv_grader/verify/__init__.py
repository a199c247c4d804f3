"""`qkv verify`: the proof that a course is sound."""

from collections.abc import Sequence

from qkv_grader.course import Course
from qkv_grader.engine import Engine
from qkv_grader.publish.examples import freeze
from qkv_grader.verify import files, grading, mutation


def verify_course(
    course: Course,
    ids: Sequence[str] | None = None,
    *,
    seeds: int = 1,
    mutants: bool = False,
    jobs: int | None = None,
) -> bool:
    """Print a line for each assignment, and each complaint with its fix."""
    ids = [course.resolve_id(name) for name in ids or course.assignment_ids]
    sound = True
    for name in ids:
        with Engine(course, [name], jobs, language="en") as engine:
            frozen = freeze(course, [name])[name]
            complaints = [*files.stale(course, frozen), *files.quiz_flaws(course.assignment(name))]
            complaints += grading.whole_notebooks(course, name, engine)
            proof = grading.catalogue(course, frozen, engine, seeds)
            summary = proof.summary
            complaints += proof.complaints
            if mutants:
                proof = mutation.run_mutants(course, name, engine)
                summary += f"; {proof.summary}"
                complaints += proof.complaints
        print(f"{'FAILED' if complaints else 'ok':6} {name}: {summary}", flush=True)
        for complaint in complaints:
            print(f"  - {complaint}")
        sound = sound and not complaints
    return sound
