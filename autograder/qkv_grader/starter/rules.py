"""What is graded: a test for each rule that the exercise states."""

import numpy as np

from qkv.mistakes import FAILS_ON_BATCHES
from qkv_grader.authoring import Compare, Rng, call, exercise, rule


@exercise("unit_rows")
class TestUnitRows:
    @rule(
        "Each row keeps its direction, and gets length 1.",
        weight=3,
        essential=True,
        # Students see these. On the square one, a confusion of axes gives values, not an error.
        examples=[call(np.array([[3.0, 4.0], [0.0, 2.0]])), call(np.array([[1.0, -2.0, 2.0]]))],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(call(rng.normal(size=(4, 4))), call(rng.normal(size=(3, 5))))

    @rule(
        "Batch axes may come first.",
        examples=[call(np.arange(1.0, 13.0).reshape(2, 3, 2))],
        cause=FAILS_ON_BATCHES,
    )
    def test_batches(self, compare: Compare, rng: Rng) -> None:
        compare(call(rng.normal(size=(2, 3, 4, 5))))
