"""Whether a lesson's steps are steps of its exercises."""

from collections.abc import Iterator

from qkv.checking.examples import read_exercise
from qkv.diagnosis.lab import Lab, Variant
from qkv_grader.course import Course
from qkv_grader.course.catalogue import read_catalogue, run_as_notebook
from qkv_grader.course.steps import read_steps
from qkv_grader.publish.examples import Frozen


def step_complaints(course: Course, frozen: Frozen) -> Iterator[str]:
    """A value that no right answer computes would make a right step look wrong."""
    assignment = course.assignment(frozen["assignment"])
    catalogue = read_catalogue(course, assignment.id)
    listed = read_steps(course, assignment.id)
    solutions = run_as_notebook(assignment.reference_code())
    for name in (name for name in listed if name in frozen["exercises"]):
        examples = [one for one in read_exercise(frozen, name).examples if one.steps]
        if not examples:
            yield (
                f"The steps of `{name}` fit none of its examples. They must take an example's "
                "arguments, and end with a step that has no value."
            )
        right = [
            one.as_handed_in() for one in catalogue if one.exercise == name and not one.mistake
        ]
        unseen = {value for one in examples for step in one.steps for value in step.values}
        for answer in (namespace[name] for namespace in (solutions, *right) if unseen):
            lab = Lab.here(answer)
            for one in examples:
                unseen -= {*lab.trial(one.trial(one.expected), Variant(), True).sightings.found}
        for value in sorted(unseen):
            yield f"No right answer to `{name}` computes the step `{value}`. Mend or remove it."
