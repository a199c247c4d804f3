"""The steps of a solution, and looking for them among the values that an answer computed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qkv.diagnosis.compare import ROUNDING_STEPS, SINGLE_TOLERANCE
from qkv.running.calls import Call, Noted
from qkv.running.tracing import is_folded

SINGLE_EPS, DOUBLE_EPS = (float(np.finfo(kind).eps) for kind in (np.float32, np.float64))


@dataclass(frozen=True, eq=False)
class Step:
    """What it is called in a sentence, what it should do, and what it gives on one input."""

    words: str
    advice: str
    # By name, each right value. The last step has none: it gives the result.
    values: dict[str, list[np.ndarray]]
    # Many right methods never compute it.
    optional: bool = False


# With the line of each of its values.
SeenStep = tuple[Step, dict[str, int]]


class Sightings:
    """Which steps an answer was seen to compute. One that was not seen may still be right."""

    def __init__(self, steps: Sequence[Step], noted: Sequence[Noted], case: Call) -> None:
        self.steps, self.noted = steps, noted
        self.found: dict[str, Noted] = {}
        for step in steps:
            for name, choices in step.values.items():
                hits = (one for one in noted for right in choices if close(one.value, right, case))
                if hit := next(hits, None):
                    self.found[name] = hit

    def missing(self, step: Step) -> list[str]:
        return [name for name in step.values if name not in self.found]

    def has(self, step: Step) -> bool:
        return bool(step.values) and not self.missing(step)

    def has_part_of(self, step: Step) -> bool:
        return 0 < len(self.missing(step)) < len(step.values)

    def leads_up_to(self, step: Step) -> bool:
        """Whether the step before this one was seen, or there is none."""
        for earlier in reversed(self.steps[: self.steps.index(step)]):
            if self.has(earlier) or not earlier.optional:
                return self.has(earlier)
        return bool(step.values)

    def in_doubt(self) -> list[Step]:
        """Those seen only in part, and those after the last that was seen."""
        last = max((at for at, step in enumerate(self.steps) if self.has(step)), default=-1)
        return [step for at, step in enumerate(self.steps) if at > last or self.has_part_of(step)]


def close(value: np.ndarray, right: np.ndarray, case: Call) -> bool:
    """Whatever their types. An empty step, or one that is not a number, is never seen."""
    if value.shape != right.shape and not is_folded(value.shape, right.shape):
        return False
    if not right.size or "c" in (value.dtype.kind, right.dtype.kind):
        return False
    # On arrays this small, Python's own floats are quicker, and most differ in the first.
    mine, wanted = value.ravel().tolist(), right.ravel().tolist()
    eps = SINGLE_EPS if value.itemsize < 8 else DOUBLE_EPS
    size = max(map(abs, filter(math.isfinite, wanted)), default=0)
    allowed = max(SINGLE_TOLERANCE, ROUNDING_STEPS * eps * case.scale) * size
    pairs = zip(mine, wanted, strict=True)
    return all(abs(one - other) <= allowed or one == other == -math.inf for one, other in pairs)


def step_called(words: str, steps: Sequence[Step]) -> Step | None:
    return next((step for step in steps if step.words == words), None)
