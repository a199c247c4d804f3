"""Wrong answers, as edits of a right one. A student who behaves like one gets its diagnosis."""

import numpy as np

from qkv.mistakes import FAILS_ON_BATCHES
from qkv_grader.authoring import edits_of


def unit_rows(X: np.ndarray) -> np.ndarray:
    squares = (X * X).sum(axis=-1, keepdims=True)
    lengths = np.sqrt(squares)
    return X / lengths


rows = edits_of(unit_rows)

rows.wrong(
    "no-root",
    "You divide each row by its squared length.",
    "One step of the formula for a length is missing.",
    squared={"np.sqrt(squares)": "squares"},
)
rows.wrong(
    "not-row-by-row",
    "Your lengths are those of the columns, or of the whole array.",
    "A token is a row, so its entries lie along the last axis.",
    columns={"axis=-1": "axis=-2"},
    whole_array={"axis=-1": "axis=None"},
)
rows.wrong(FAILS_ON_BATCHES, counted_from_the_front={"axis=-1": "axis=1"})
