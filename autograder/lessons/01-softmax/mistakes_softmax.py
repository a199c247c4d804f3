"""Wrong answers to `softmax`."""

import numpy as np
from scipy.special import log_softmax as library_log
from scipy.special import softmax as library

from qkv.mistakes import CHANGES_ARGUMENTS, LIBRARY_SHORTCUT, LOSES_PRECISION
from qkv_grader.authoring import Mistake, wrong

NO_MAX_SHIFT = Mistake(
    "no-max-shift",
    "Ordinary scores work, but very large or very negative ones give nan or wrong weights: the "
    "exponentials leave the range of a float.",
    "Subtracting one number from a whole row changes none of its weights. Which number makes the "
    "row's largest exponential exactly 1?",
)
GLOBAL_MAX = Mistake(
    "global-max-shift",
    "A row that lies far below the other rows loses its weights, as happens when one maximum is "
    "subtracted from the whole array.",
    "All of that row's exponentials round to 0. Give each row a shift of its own.",
)
CLIPPED = Mistake(
    "clipped-scores",
    "Extreme scores that differ come out with equal weights, as if they had been clipped to a "
    "range.",
    "Clipping erases the differences that softmax depends on. Move the whole row instead, so that"
    " its differences survive.",
)
WHOLE_ARRAY = Mistake(
    "normalises-whole-array",
    "Your weights sum to 1 over the whole array, not along each row.",
    "Without an `axis`, a NumPy sum adds up everything. Each row needs its own total.",
)
COLUMNS = Mistake(
    "normalises-columns",
    "Your weights sum to 1 down the columns.",
    "By default softmax runs along the last axis, so that each row sums to 1. Check the default "
    "of `axis`, and the axis that you pass on.",
)
FIXED_AXIS = Mistake(
    "fixed-axis",
    "Your function works along one fixed axis in at least one step, whichever axis is asked for.",
    "Both the maximum and the total must follow the `axis` argument. Look for an axis number "
    "written into the code.",
)
NO_KEEPDIMS = Mistake(
    "no-keepdims",
    "A row's maximum or total is applied to a column: square input gives wrong weights, and other"
    " shapes do not broadcast.",
    "Print the shape of the maximum and of the total. Each needs to keep an axis of length 1 "
    "where the reduced axis was.",
)
MATRIX_ONLY = Mistake(
    "matrix-only",
    "The rows of a matrix work, but other numbers of axes, or another `axis`, do not.",
    "Look for `[:, None]`, a reshape or a loop over rows that assumes two axes. NumPy's "
    "reductions can keep the reduced axis in place for you.",
)
NO_EXP = Mistake(
    "no-exponential",
    "You divide the scores by their total without exponentiating them.",
    "Scores can be negative, and can sum to 0. What does the formula do to each score first?",
)
NOT_NORMALISED = Mistake(
    "not-normalised",
    "You return exponentials that are not divided by their total, so the rows do not sum to 1.",
    "The last step divides each row by its own total.",
)
WRONG_TOTAL = Mistake(
    "mismatched-total",
    "Your rows do not sum to 1: you divide by something other than the total of the exponentials "
    "on top.",
    "Compute the shifted exponentials once, and use that same array above and below the line.",
)
SOFTMIN = Mistake(
    "reversed-scores",
    "Your smallest score gets the largest weight.",
    "A sign is reversed inside the exponential. Check what is subtracted from what.",
)
LOG_WEIGHTS = Mistake(
    "log-weights",
    "You return the logarithms of the weights.",
    "Weights lie between 0 and 1. If you work with logarithms, one last step must undo them.",
)
RESCALED = Mistake(
    "rescaled-scores",
    "Your rows sum to 1, but the gaps between the scores were stretched or shrunk on the way.",
    "Only subtracting a number from a row leaves its weights unchanged. Dividing the scores does "
    "not, and nor does a base other than e.",
)
PADDED_TOTAL = Mistake(
    "padded-total",
    "Your rows sum to slightly less than 1, as if a small number were added to the total.",
    "After the shift, the total is at least 1, so the division needs no guard.",
)
INTEGER_RESULT = Mistake(
    "keeps-integer-dtype",
    "Float input works, but for integer input the weights are forced into an integer array.",
    "Look for `zeros_like`, `astype(x.dtype)` or an in-place step on a copy of `x`. Each keeps "
    "the input's dtype.",
)
LATE_SHIFT = Mistake(
    "shift-after-exponential",
    "You subtract the maximum after the exponential, which changes the weights.",
    "The shift belongs to the scores. Check where the bracket of `np.exp` closes.",
)
ROUNDED = Mistake(
    "rounded-weights",
    "Your weights are rounded to a few decimals.",
    "The lesson rounds only for display. Return the weights with all their digits.",
)
SHIFT_AXIS = Mistake(
    "shift-along-columns",
    "Your rows sum to 1, but each column was shifted by a different amount.",
    "A shift is harmless only if it is the same for a whole row. Take the maximum along the same "
    "axis as the total.",
)


def shift(x: np.ndarray, axis: int) -> np.ndarray:
    return x - x.max(axis=axis, keepdims=True)


def share(amounts: np.ndarray, axis: int | None) -> np.ndarray:
    return amounts / amounts.sum(axis=axis, keepdims=True)


def stable(x: np.ndarray, axis: int) -> np.ndarray:
    return share(np.exp(shift(x, axis)), axis)


@wrong("softmax", NO_MAX_SHIFT)
def unshifted(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x), axis)


@wrong("softmax", NO_MAX_SHIFT)
def unshifted_in_float64(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x.astype(float)), axis)


@wrong("softmax", NO_MAX_SHIFT)
def unshifted_with_guard(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(x) / (np.exp(x).sum(axis=axis, keepdims=True) + 1e-12)


@wrong("softmax", NO_MAX_SHIFT)
def unshifted_with_nan_removed(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.nan_to_num(share(np.exp(x), axis))


@wrong("softmax", NO_MAX_SHIFT)
def shifted_by_minimum(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x - x.min(axis=axis, keepdims=True)), axis)


@wrong("softmax", NO_MAX_SHIFT)
def shifted_by_mean(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x - x.mean(axis=axis, keepdims=True)), axis)


@wrong("softmax", NO_MAX_SHIFT)
def shifted_by_largest_size(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x - np.abs(x).max(axis=axis, keepdims=True)), axis)


@wrong("softmax", NO_MAX_SHIFT)
def maximum_added(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x + x.max(axis=axis, keepdims=True)), axis)


@wrong("softmax", NO_MAX_SHIFT)
def shifted_by_first_score(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x - x.take([0], axis=axis)), axis)


@wrong("softmax", GLOBAL_MAX)
def one_maximum(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x - x.max()), axis)


@wrong("softmax", GLOBAL_MAX)
def one_maximum_with_guard(x: np.ndarray, axis: int = -1) -> np.ndarray:
    powers = np.exp(x - x.max())
    return powers / (powers.sum(axis=axis, keepdims=True) + 1e-12)


@wrong("softmax", CLIPPED)
def clipped_for_float32(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(np.clip(x, -50, 50)), axis)


@wrong("softmax", CLIPPED)
def clipped_for_float64(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(np.clip(x, -500, 500)), axis)


@wrong("softmax", CLIPPED)
def clipped_from_above(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(np.minimum(x, 80)), axis)


@wrong("softmax", NO_MAX_SHIFT)
def shifted_only_when_huge(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return stable(x, axis) if x.max() > 700 else share(np.exp(x), axis)


@wrong("softmax", WHOLE_ARRAY)
def whole_array(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x - x.max()), None)


@wrong("softmax", WHOLE_ARRAY)
def whole_array_after_row_shift(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(shift(x, axis)), None)


@wrong("softmax", COLUMNS)
def down_the_columns(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return stable(x, 0)


@wrong("softmax", COLUMNS)
def first_axis_by_default(x: np.ndarray, axis: int = 0) -> np.ndarray:
    return stable(x, axis)


@wrong("softmax", COLUMNS)
def total_down_the_columns(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(shift(x, axis)), 0)


@wrong("softmax", SHIFT_AXIS)
def maximum_down_the_columns(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(shift(x, 0)), axis)


@wrong("softmax", FIXED_AXIS)
def always_last_axis(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return stable(x, -1)


@wrong("softmax", FIXED_AXIS)
def always_second_axis(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return stable(x, 1)


@wrong("softmax", FIXED_AXIS)
def maximum_on_last_axis(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(shift(x, -1)), axis)


@wrong("softmax", FIXED_AXIS)
def total_on_last_axis(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(shift(x, axis)), -1)


@wrong("softmax", NO_KEEPDIMS)
def neither_kept(x: np.ndarray, axis: int = -1) -> np.ndarray:
    powers = np.exp(x - x.max(axis=axis))
    return powers / powers.sum(axis=axis)


@wrong("softmax", NO_KEEPDIMS)
def maximum_not_kept(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x - x.max(axis=axis)), axis)


@wrong("softmax", NO_KEEPDIMS)
def total_not_kept(x: np.ndarray, axis: int = -1) -> np.ndarray:
    powers = np.exp(shift(x, axis))
    return powers / powers.sum(axis=axis)


@wrong("softmax", NO_KEEPDIMS)
def unshifted_total_not_kept(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(x) / np.exp(x).sum(axis=axis)


@wrong("softmax", MATRIX_ONLY)
def new_second_axis(x: np.ndarray, axis: int = -1) -> np.ndarray:
    powers = np.exp(x - x.max(axis=axis)[:, None])
    return powers / powers.sum(axis=axis)[:, None]


@wrong("softmax", MATRIX_ONLY)
def new_last_axis(x: np.ndarray, axis: int = -1) -> np.ndarray:
    powers = np.exp(x - x.max(axis=axis)[..., None])
    return powers / powers.sum(axis=axis)[..., None]


@wrong("softmax", MATRIX_ONLY)
def reshaped_to_column(x: np.ndarray, axis: int = -1) -> np.ndarray:
    powers = np.exp(x - x.max(axis=axis).reshape(-1, 1))
    return powers / powers.sum(axis=axis).reshape(-1, 1)


@wrong("softmax", MATRIX_ONLY)
def loop_over_rows(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.array([np.exp(row - row.max()) / np.exp(row - row.max()).sum() for row in x])


@wrong("softmax", NO_EXP)
def share_of_scores(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(x, axis)


@wrong("softmax", NO_EXP)
def share_of_shifted_scores(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(shift(x, axis), axis)


@wrong("softmax", NOT_NORMALISED)
def shifted_powers(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(shift(x, axis))


@wrong("softmax", NOT_NORMALISED)
def bare_powers(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(x)


@wrong("softmax", WRONG_TOTAL)
def shifted_on_top_only(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(shift(x, axis)) / np.exp(x).sum(axis=axis, keepdims=True)


@wrong("softmax", WRONG_TOTAL)
def shifted_below_only(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(x) / np.exp(shift(x, axis)).sum(axis=axis, keepdims=True)


@wrong("softmax", WRONG_TOTAL)
def total_of_scores(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(shift(x, axis)) / x.sum(axis=axis, keepdims=True)


@wrong("softmax", WRONG_TOTAL)
def total_of_shifted_scores(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(shift(x, axis)) / shift(x, axis).sum(axis=axis, keepdims=True)


@wrong("softmax", WRONG_TOTAL)
def mean_for_total(x: np.ndarray, axis: int = -1) -> np.ndarray:
    powers = np.exp(shift(x, axis))
    return powers / powers.mean(axis=axis, keepdims=True)


@wrong("softmax", WRONG_TOTAL)
def exponential_of_total(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(shift(x, axis)) / np.exp(shift(x, axis).sum(axis=axis, keepdims=True))


@wrong("softmax", LATE_SHIFT)
def bracket_closed_early(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x) - x.max(axis=axis, keepdims=True), axis)


@wrong("softmax", ROUNDED)
def three_decimals(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return stable(x, axis).round(3)


@wrong("softmax", SOFTMIN)
def reversed_subtraction(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(-shift(x, axis)), axis)


@wrong("softmax", LOG_WEIGHTS)
def logarithms(x: np.ndarray, axis: int = -1) -> np.ndarray:
    shifted = shift(x, axis)
    return shifted - np.log(np.exp(shifted).sum(axis=axis, keepdims=True))


@wrong("softmax", RESCALED)
def divided_by_maximum(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x / x.max(axis=axis, keepdims=True)), axis)


@wrong("softmax", RESCALED)
def divided_by_largest_size(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp(x / np.abs(x).max(axis=axis, keepdims=True)), axis)


@wrong("softmax", RESCALED)
def divided_by_root_of_length(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return stable(x / np.sqrt(x.shape[axis]), axis)


@wrong("softmax", RESCALED)
def base_two(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return share(np.exp2(shift(x, axis)), axis)


@wrong("softmax", PADDED_TOTAL)
def guard_too_large(x: np.ndarray, axis: int = -1) -> np.ndarray:
    powers = np.exp(shift(x, axis))
    return powers / (powers.sum(axis=axis, keepdims=True) + 1e-5)


@wrong("softmax", INTEGER_RESULT)
def cast_back(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return stable(x, axis).astype(x.dtype)


@wrong("softmax", INTEGER_RESULT)
def exponential_in_place(x: np.ndarray, axis: int = -1) -> np.ndarray:
    shifted = shift(x, axis)
    return share(np.exp(shifted, out=shifted), axis)


@wrong("softmax", LOSES_PRECISION)
def through_float32(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return stable(x.astype(np.float32), axis)


@wrong("softmax", CHANGES_ARGUMENTS)
def shifted_in_place(x: np.ndarray, axis: int = -1) -> np.ndarray:
    x -= x.max(axis=axis, keepdims=True)
    return share(np.exp(x), axis)


@wrong("softmax", LIBRARY_SHORTCUT)
def borrowed(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return library(x, axis=axis)


@wrong("softmax", LIBRARY_SHORTCUT)
def borrowed_logarithms(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(library_log(x, axis=axis))
