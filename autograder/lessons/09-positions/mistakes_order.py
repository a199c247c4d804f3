"""Wrong answers to `order_gaps`."""

from collections.abc import Callable

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import edits_of

Array = np.ndarray


def order_gaps(layer: Callable[[Array], Array], X: Array, order: Array) -> Array:
    before = layer(X)[order]
    after = layer(X[order])
    change = np.abs(after - before)
    return change.max(axis=1)


gaps = edits_of(order_gaps)
gaps.wrong(
    "gaps-compare-different-tokens",
    "You compare outputs that stand in the same row but belong to different tokens.",
    "The outputs for the original text need putting in the new order too.",
    outputs_not_shuffled={"layer(X)[order]": "layer(X)"},
)
gaps.wrong(
    "gaps-ignore-the-layer",
    "You measure a running total, whichever layer you are given.",
    "That was only the lesson's example. Call the function `layer`.",
    running_total={"layer(X)": "X.cumsum(axis=0)", "layer(X[order])": "X[order].cumsum(axis=0)"},
)
gaps.wrong(
    "gaps-always-zero",
    "Your gaps are 0 even for a layer that depends on the order.",
    "The two sides must differ: one shuffles before the layer, and the other after it.",
    compares_with_itself={"layer(X)[order]": "layer(X[order])"},
)
gaps.wrong(
    "gaps-shuffled-twice",
    "You apply `order` to the outputs of a text that is already shuffled.",
    "A second shuffle does not undo the first. Each side of the comparison is shuffled once.",
    shuffles_back={"layer(X)[order]": "layer(X)", "layer(X[order])": "layer(X[order])[order]"},
)
gaps.wrong(
    "gaps-in-original-order",
    "Your gaps are listed in the order of the original text.",
    "Entry i belongs to the token in row i of the shuffled text.",
    unshuffled={"change.max(axis=1)": "change.max(axis=1)[np.argsort(order)]"},
)
gaps.wrong(
    "gaps-order-inverted",
    "You read `order` as the rows that the tokens go to.",
    "It lists the rows that they come from: the shuffled text starts with row `order[0]` of X.",
    inverted={"[order]": "[np.argsort(order)]"},
)
gaps.wrong(
    "gaps-keep-the-sign",
    "A change in one direction counts for more than the same change in the other.",
    "Take absolute values first, and the largest of them afterwards.",
    signed={"np.abs(after - before)": "after - before"},
    abs_last={
        "np.abs(after - before)": "after - before",
        "change.max(axis=1)": "np.abs(change.max(axis=1))",
    },
)
gaps.wrong(
    "gaps-not-per-token",
    "You do not return one gap for each token.",
    "Tokens are rows. Take the largest entry within each row.",
    one_number={"change.max(axis=1)": "change.max()"},
    per_feature={"axis=1": "axis=0"},
)
gaps.wrong(
    "gaps-not-the-largest",
    "You combine all the changes of a row.",
    "The gap is the single largest of them.",
    mean={"change.max": "change.mean"},
)
gaps.wrong(
    CHANGES_ARGUMENTS,
    shuffles_in_place={"after = layer(X[order])": "X[:] = X[order]\nafter = layer(X)"},
)
