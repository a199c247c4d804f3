"""`qkv verify`: the proof that a course is sound."""

from collections.abc import Sequence

from qkv_grader.course import Course
from qkv_grader.engine import Engine
from qkv_grader.publish.diagrams.proofs import diagram_flaws
from qkv_grader.publish.examples import freeze
from qkv_grader.publish.markers import marker_complaints
from qkv_grader.verify import files, grading, mutation, tells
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
    """Print a line for each assignment, and each complaint or warning with its fix."""
    is_whole = not ids
    ids = [course.resolve_id(name) for name in ids or course.assignment_ids]
    sound = True
    for name in ids:
        proof = _prove(course, name, seeds, mutants, jobs, pairs)
        sound &= _report(course, name, proof, list(tells.lesson_tells(course, name)))
    if is_whole and (scores := tells.course_scores(course)):
        summary = "; ".join(best.summary for best in scores)
        found = list(tells.course_tells(scores, course.is_stock))
        sound &= _report(course, "all quizzes", Proof(summary, []), found)
    return sound


def _report(course: Course, name: str, proof: Proof, found: list[str]) -> bool:
    """Tells fail the stock course. An instructor's own is only warned, as they may be luck."""
    complaints = proof.complaints + (found if course.is_stock else [])
    print(f"{'FAILED' if complaints else 'ok':6} {name}: {proof.summary}", flush=True)
    for complaint in complaints:
        print(f"  - {complaint}")
    for tell in () if course.is_stock else found:
        print(f"  - Warning: {tell}")
    return not complaints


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
