"""The steps that a lesson's folder lists for its exercises."""

import inspect
from collections.abc import Callable, Iterator

import numpy as np

from qkv.diagnosis.steps import Step
from qkv.running.calls import Call
from qkv_grader.course.folder import Course
from qkv_grader.course.loading import load_module

Steps = Callable[..., Iterator[Step]]


def read_steps(course: Course, assignment_id: str) -> dict[str, Steps]:
    """By exercise. The course's own files come last, and so replace the stock ones."""
    files = [path for layer in course.lesson(assignment_id).layers for path in layer]
    with course.assignment(assignment_id).supporting.in_reach():
        modules = [load_module(path) for path in files if b"steps_of(" in path.read_bytes()]
    members = [
        one for module in modules for one in vars(module).values() if inspect.isfunction(one)
    ]
    return {name: one for one in members for name in vars(one).get("steps_of", ())}


def steps_on(steps: Steps | None, case: Call) -> list[Step]:
    """Empty for a call with other arguments, as a driver's may have."""
    try:
        given = steps and inspect.signature(steps).bind(*case.args, **case.kwargs)
    except TypeError:
        return []
    try:
        with np.errstate(all="ignore"):
            found = list(steps(*given.args, **given.kwargs)) if steps and given else []
    except Exception:
        # A changed rule may pass what the steps never foresaw. `qkv verify` says if none are left.
        return []
    return found if len(found) > 1 and not found[-1].values else []
