"""Wrong answers to `masked_softmax`. Each base has its own way with a fully blocked row."""

import numpy as np
from scipy.special import softmax as library  # noqa: F401

from qkv.mistakes import CHANGES_ARGUMENTS, LIBRARY_SHORTCUT
from qkv_grader.authoring import edits_of, right

from .mistakes_softmax import GLOBAL_MAX, NO_MAX_SHIFT


def row_softmax(x: np.ndarray) -> np.ndarray:
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def masked_softmax(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    filled = np.where(mask, scores, -np.inf)
    weights = row_softmax(filled)  # nan in a row with nothing allowed
    return np.where(mask, weights, 0)


@right("masked_softmax")
def by_finite_fill(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    filled = np.where(mask, scores, -1e9)  # far below the stated range of scores
    weights = row_softmax(filled)
    return weights * mask


@right("masked_softmax")
def by_guarded_total(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    filled = np.where(mask, scores, -np.inf)
    largest = filled.max(axis=-1, keepdims=True)
    shift = np.nan_to_num(largest, neginf=0)
    powers = np.exp(filled - shift)
    total = powers.sum(axis=-1, keepdims=True)
    divisor = np.where(total == 0, 1, total)
    return powers / divisor


def assign(scores: np.ndarray, mask: np.ndarray, fill: float) -> np.ndarray:
    """Unlike `np.where`, this does not broadcast the mask."""
    scores = scores.copy()
    scores[~mask] = fill
    return scores


infinite = edits_of(masked_softmax)

infinite.wrong(
    "inverted-mask",
    "You read the mask the wrong way round, and block the positions where it is True.",
    'In this course True means "may attend". Check which entries keep their score.',
    inverted={"where(mask": "where(~mask"},
    minus_infinity={"scores, -np.inf": "-np.inf, scores", "np.where(mask, weights, 0)": "weights"},
    minus_a_billion={"scores, -np.inf": "-1e9, scores", "np.where(mask, weights, 0)": "weights"},
    a_billion_subtracted={
        "np.where(mask, scores, -np.inf)": "scores - 1e9 * mask",
        "np.where(mask, weights, 0)": "weights",
    },
)
infinite.wrong(
    "mask-not-broadcast",
    "A mask that is smaller than the scores is not broadcast to their shape.",
    "Apply the mask with an operation that broadcasts, as `np.where` does, or expand it first "
    "with `np.broadcast_to`.",
    scores_indexed_by_mask={"np.where(mask, scores": "assign(scores, mask"},
    rows_indexed_by_mask={
        "return np.where(mask, weights, 0)": "weights[~mask.any(axis=-1)] = 0\nreturn weights"
    },
)
infinite.wrong(
    "masked-fixed-axis",
    "You normalise along axis 1, which is not always the last axis.",
    "The keys are always on the last axis. Count it from the end.",
    second_axis={"axis=-1": "axis=1"},
)
infinite.wrong(
    "masked-wrong-total",
    "You normalise down the columns or over the whole array, not along each row.",
    "Each query shares its weight among the keys, which lie along the last axis.",
    first_axis={"axis=-1": "axis=0"},
    every_axis={"axis=-1": "axis=None"},
)
infinite.wrong(
    "allowed-rows-lost",
    "Even ordinary rows with allowed keys come out as nan, or as all zeros.",
    "Print the scores that go into the softmax: 0 times infinity is nan. Then check which rows "
    "you treat as having nothing allowed.",
    infinity_multiplied={
        "np.where(mask, scores, -np.inf)": "scores + ~mask * -np.inf",
        "np.where(mask, weights, 0)": "weights",
    },
    infinity_multiplied_and_nan_removed={
        "np.where(mask, scores, -np.inf)": "scores + ~mask * -np.inf",
        "np.where(mask, weights, 0)": "np.nan_to_num(weights)",
    },
    rows_with_any_blocked_key_zeroed={"mask, weights": "mask.all(axis=-1, keepdims=True), weights"},
)
infinite.wrong(
    "row-flags-on-columns",
    "A value that you work out for each row lines up with the columns instead.",
    "Print the shape of each such value. It needs an axis of length 1 where the keys were.",
    flags_without_keepdims={"mask, weights": "mask.any(axis=-1), weights"},
    total_without_keepdims={
        "sum(axis=-1, keepdims=True)": "sum(axis=-1)",
        "np.where(mask, weights, 0)": "np.nan_to_num(weights)",
    },
)
infinite.wrong(
    "blocked-weight-not-zero",
    "Blocked positions get tiny weights instead of exactly 0.",
    "Look for a small number added to the mask or to the weights, or a lower limit on them.",
    lower_limit={"np.where(mask, weights, 0)": "np.where(mask, weights, 0).clip(min=1e-12)"},
)
infinite.wrong(
    "zero-score-blocked",
    "An allowed key whose score is exactly 0 is treated as blocked.",
    "A score cannot tell you whether its key is blocked, since 0 is an ordinary score. Decide "
    "from the mask itself.",
    zeros_replaced={"where(mask": "where(scores * mask != 0"},
)
infinite.wrong(
    CHANGES_ARGUMENTS,
    blocked_in_place={
        "filled =": "scores[~np.broadcast_to(mask, scores.shape)] = -np.inf\nfilled ="
    },
)
infinite.wrong(LIBRARY_SHORTCUT, borrowed={"row_softmax(filled)": "library(filled, axis=-1)"})

finite = edits_of(by_finite_fill)

finite.wrong(
    "blocked-row-attends",
    "A row with nothing allowed still gets weight.",
    "A softmax always hands out a total of 1, however negative you make the scores. Such a row "
    "has to be set to 0 by a step of its own.",
    a_billion={"* mask": ""},
    a_billion_assigned={"np.where(mask, scores": "assign(scores, mask", "* mask": ""},
    a_billion_subtracted={"np.where(mask, scores, -1e9)": "scores - 1e9 * ~mask", "* mask": ""},
    a_billion_subtracted_in_own_dtype={"-1e9": "scores - 1e9", "* mask": ""},
    ten_thousand={"-1e9": "-1e4", "* mask": ""},
    ten_thousand_subtracted={"np.where(mask, scores, -1e9)": "scores - 1e4 * ~mask", "* mask": ""},
)
finite.wrong(
    "finite-mask-value",
    "When the allowed scores are very negative, blocked keys take weight from them.",
    "The number that you use for blocked scores is not low enough for every row. Which score "
    "has an exponential of exactly 0 after any shift?",
    a_hundred={"-1e9": "-100"},
    a_thousand={"-1e9": "-1e3"},
    ten_thousand={"-1e9": "-1e4"},
    a_hundred_thousand={"-1e9": "-1e5"},
    a_million={"-1e9": "-1e6"},
    ten_thousand_subtracted={"np.where(mask, scores, -1e9)": "scores - 1e4 * ~mask"},
    only_empty_rows_zeroed={"-1e9": "-1e4", "* mask": "* mask.any(axis=-1, keepdims=True)"},
)
finite.wrong(
    "blocked-score-zero",
    "Blocked keys count as if their score were 0.",
    "The exponential of 0 is 1, so such a key still takes a share. Which score has an "
    "exponential of 0?",
    scores_multiplied={"np.where(mask, scores, -1e9)": "scores * mask", "* mask": ""},
    scores_and_weights_multiplied={"np.where(mask, scores, -1e9)": "scores * mask"},
)
finite.wrong(
    "mask-after-softmax",
    "You mask after the softmax, when the blocked keys have already taken their share.",
    "Blocked keys must not count in a row's total. The order is scores, scale, mask, softmax.",
    weights_multiplied={"row_softmax(filled)": "row_softmax(scores)"},
)
finite.wrong(
    "mask-ignored",
    "The mask has no effect on your weights.",
    "Check that the masked scores, and not the original ones, go into the softmax.",
    unmasked={"row_softmax(filled)": "row_softmax(scores)", "* mask": ""},
)
finite.wrong(
    "mask-added-as-numbers",
    "The mask is added to the scores as 0 and 1, which blocks nothing.",
    "The mask holds booleans, not amounts to add. Use it to choose between a score and a "
    "replacement.",
    added={"np.where(mask, scores, -1e9)": "scores + mask", "* mask": ""},
)
finite.wrong(
    "allowed-scores-flattened",
    "All the allowed scores of the array go into one flat softmax.",
    "Picking out the allowed entries loses the rows. Keep every entry in its place, and replace "
    "the blocked ones.",
    allowed_scores_selected={"np.where(mask, scores, -1e9)": "scores[mask]", "* mask": ""},
)

guarded = edits_of(by_guarded_total)

guarded.wrong(
    "blocked-row-nan",
    "A row with nothing allowed comes out as nan.",
    "Such a row leads to -inf minus -inf, or to 0 / 0, and multiplying nan by 0 leaves nan. "
    "Find those rows from the mask and treat them separately.",
    unguarded={"/ divisor": "/ total"},
    assigned={"/ divisor": "/ total", "np.where(mask, scores": "assign(scores, mask"},
    renormalised={"/ divisor": "/ total", "np.exp(filled - shift)": "row_softmax(scores) * mask"},
    unshifted={"/ divisor": "/ total", "filled - shift": "filled"},
    unshifted_times_mask={"/ divisor": "/ total", "exp(filled - shift)": "exp(scores) * mask"},
    guard_on_the_whole_mask={"total == 0": "not mask.any()"},
)
guarded.wrong(
    "shift-includes-blocked",
    "When a blocked score lies far above the allowed ones, the row's weights are lost.",
    "The maximum that you subtract includes blocked scores, so every allowed exponential "
    "rounds to 0. Apply the mask before you take the maximum.",
    renormalised={"np.exp(filled - shift)": "row_softmax(scores) * mask"},
)
guarded.wrong(
    "blocked-score-overflows",
    "When a blocked score lies far above the allowed ones, the row comes out as nan.",
    "The blocked score still goes through the exponential and becomes inf, and inf times 0 is "
    "nan. Replace it before the exponential.",
    masked_after_the_exponential={"exp(filled - shift)": "exp(scores - shift) * mask"},
)
guarded.wrong(
    "shift-never-negative",
    "Rows whose allowed scores are all very negative lose their weights.",
    "Your shift never goes below 0, as happens when blocked scores count as 0 in the maximum. "
    "Take the maximum over the allowed scores alone.",
    maximum_of_zeroed_scores={"filled.max": "(scores * mask).max"},
    maximum_from_zero={"np.nan_to_num(largest, neginf=0)": "np.maximum(largest, 0)"},
)
guarded.wrong(
    "masked-padded-total",
    "You divide by slightly more than a row's total, as if a small number were added to it.",
    "Only a row with nothing allowed has a total of 0. Guard that row, and leave the others alone.",
    guard_too_large={"np.where(total == 0, 1, total)": "total + 1e-5"},
)
guarded.wrong(
    NO_MAX_SHIFT,
    unshifted={"filled - shift": "filled"},
    unshifted_times_mask={"exp(filled - shift)": "exp(scores) * mask"},
    nan_removed={"filled - shift": "filled", "powers / divisor": "np.nan_to_num(powers / total)"},
    padded={"filled - shift": "filled", "/ divisor": "/ (total + 1e-9)"},
    padded_times_mask={
        "exp(filled - shift)": "exp(scores) * mask",
        "/ divisor": "/ (total + 1e-9)",
    },
)
guarded.wrong(GLOBAL_MAX, one_maximum={"max(axis=-1, keepdims=True)": "max()"})
