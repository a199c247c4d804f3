"""The mutation run: each mutant of a solution loses marks, or is listed as equivalent."""

import json

import yaml

from qkv_grader.course import Course
from qkv_grader.engine import Engine, Job
from qkv_grader.errors import UserError
from qkv_grader.verify.grading import Proof
from qkv_grader.verify.mutants import mutants_of

EQUIVALENT_FILE = "equivalent_mutants.yaml"


def run_mutants(course: Course, assignment_id: str, engine: Engine) -> Proof:
    assignment = course.assignment(assignment_id)
    labels = {}
    jobs: list[Job] = []
    for exercise in assignment.exercises:
        earlier = assignment.reference_code(before=exercise.name)
        for mutant in mutants_of(exercise.solution):
            path = f"mutant-{len(jobs)}.py"
            labels[path] = f"{exercise.name}: {mutant.description}"
            code = f"{earlier}\n\n{mutant.source}\n".encode()
            jobs.append(Job(assignment_id, path, code, only=[exercise.name]))
    results = {labels[job.path]: graded.result for job, graded in engine.map(jobs)}
    survivors = {label for label, result in results.items() if result.score == result.max_score}
    raising = sum(any(item.status == "error" for item in r.items) for r in results.values())
    excused = _equivalent(course, assignment_id)
    complaints = [
        f"A mutant survives. Add a case, or add to {EQUIVALENT_FILE}:  {json.dumps(label)}: REASON"
        for label in sorted(survivors - excused)
    ]
    present = tuple(f"{exercise.name}: " for exercise in assignment.exercises)
    complaints += [
        f"{json.dumps(label)} is no surviving mutant. Remove it from {EQUIVALENT_FILE}."
        for label in sorted(excused - survivors)
        if label.startswith(present)
    ]
    summary = (
        f"{len(results)} mutants: {len(results) - len(survivors)} caught ({raising} by raising), "
        f"{len(survivors & excused)} equivalent"
    )
    return Proof(summary, complaints)


def _equivalent(course: Course, assignment_id: str) -> set[str]:
    """The mutants that are listed with a reason why no stated rule can tell them apart."""
    listed = set()
    for path in course.lesson(assignment_id).files("equivalent*.yaml"):
        try:
            reasons = (yaml.safe_load(path.read_bytes()) or {}).items()
        except (yaml.YAMLError, AttributeError) as error:
            raise UserError(f'{path} needs lines like `"mutant": reason`: {error}') from None
        listed |= {str(label) for label, reason in reasons if reason}
    return listed
