"""The steps of the exercise. Feedback says how far a wrong answer gets along them."""

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of


@steps_of("unit_rows")
def unit_rows(X: np.ndarray) -> Steps:
    lengths = np.sqrt((X * X).sum(axis=-1))
    # A list holds several right values: here with and without the summed axis.
    yield step(
        "the lengths",
        "A row's length is the root of the sum of its squares.",
        lengths=[lengths[..., None], lengths],
    )
    yield step("the division", "Each row is divided by its own length.")
