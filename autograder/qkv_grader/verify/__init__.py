"""`qkv verify`: the proof that a course is sound."""

from collections.abc import Sequence

from qkv_grader.course import Course
from qkv_grader.engine import Engine
from qkv_grader.publish.diagrams.proofs import diagram_flaws
from qkv_grader.publish.examples import freeze
from qkv_grader.publish.markers import marker_complaints
from qkv_grader.verify import files, grading, mutation
from qkv_grader.verify.grading import Proof
from qkv_grader.verify.kit_loading import kit_complaints
from qkv_grader.verify.steps import step_complaints


def verify_course(
    course: Course,
    ids: Sequence[str] | None = None,
    *,
    seeds: int = 1,
    mutants: bool = False,
    jobs: int | None = None,
    pairs: int = 4,
) -> bool:
    """Print a line for each assignment, and each complaint with its fix."""
    ids = [course.resolve_id(name) for name in ids or course.assignment_ids]
    sound = True
    for name in ids:
        proof = _prove(course, name, seeds, mutants, jobs, pairs)
        print(f"{'FAILED' if proof.complaints else 'ok':6} {name}: {proof.summary}", flush=True)
        for complaint in proof.complaints:
            print(f"  - {complaint}")
        sound = sound and not proof.complaints
    return sound


def _prove(
    course: Course, name: str, seeds: int, mutants: bool, jobs: int | None, pairs: int
) -> Proof:
    assignment = course.assignment(name)
    if complaints := list(marker_complaints(assignment.notebook["cells"])):
        return Proof("it cannot be released, since secret text could get out", complaints)
    with Engine(course, [name], jobs, language="en") as engine:
        frozen = freeze(course, [name])[name]
        complaints = [*files.stale(course, frozen), *files.quiz_flaws(assignment)]
        complaints += kit_complaints(assignment)
        complaints += diagram_flaws(assignment)
        with assignment.supporting.in_reach():
            complaints += step_complaints(course, frozen)
        complaints += grading.whole_notebooks(course, name, engine)
        proofs = [grading.catalogue(course, frozen, engine, seeds, pairs)]
        if mutants:
            proofs.append(mutation.run_mutants(course, name, engine))
    complaints += [complaint for proof in proofs for complaint in proof.complaints]
    return Proof("; ".join(proof.summary for proof in proofs), complaints)
