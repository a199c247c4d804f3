"""Wrong answers to `softmax`."""

import numpy as np
from scipy.special import log_softmax as library_log
from scipy.special import softmax as library

from qkv.mistakes import CHANGES_ARGUMENTS, LIBRARY_SHORTCUT, LOSES_PRECISION
from qkv_grader.authoring import Mistake, edits_of, wrong


def softmax(x: np.ndarray, axis: int = -1) -> np.ndarray:
    largest = x.max(axis, keepdims=True)
    shifted = x - largest
    powers = np.exp(shifted)
    total = powers.sum(axis, keepdims=True)
    return powers / total


# Answers to `masked_softmax` make these two as well.
NO_MAX_SHIFT = Mistake(
    "no-max-shift",
    "Extreme scores overflow or underflow: a row is not always shifted by its maximum before exp.",
    "Subtracting one number from a whole row changes none of its weights. Which number makes the "
    "row's largest exponential exactly 1?",
)
GLOBAL_MAX = Mistake(
    "global-max-shift",
    "A row far below the others loses its weights, as when one maximum shifts the whole array.",
    "All of that row's exponentials round to 0. Give each row a shift of its own.",
)
MATRIX_ONLY = Mistake(
    "matrix-only",
    "Your function assumes a matrix, or that the softmax runs along its rows.",
    "There may be any number of axes, and `axis` may name any of them. NumPy's reductions can "
    "keep the reduced axis in place for you.",
)

edits = edits_of(softmax)

edits.wrong(
    NO_MAX_SHIFT,
    unshifted={"x - largest": "x"},
    unshifted_in_float64={"x - largest": "x.astype(float)"},
    unshifted_with_guard={"x - largest": "x", "/ total": "/ (total + 1e-12)"},
    nan_removed={"x - largest": "x", "powers / total": "np.nan_to_num(powers / total)"},
    shifted_by_minimum={"x.max": "x.min"},
    shifted_by_mean={"x.max": "x.mean"},
    shifted_by_largest_size={"x.max": "np.abs(x).max"},
    shifted_by_first_score={"x.max(axis, keepdims=True)": "x.take([0], axis)"},
    shifted_only_when_huge={"x - largest": "x - largest if x.max() > 700 else x"},
    maximum_added={"x - largest": "x + largest"},
)
edits.wrong(
    GLOBAL_MAX,
    one_maximum={"x - largest": "x - x.max()"},
    one_maximum_with_guard={"x - largest": "x - x.max()", "/ total": "/ (total + 1e-12)"},
)
edits.wrong(
    "clipped-scores",
    "Extreme scores that differ come out with equal weights, as if they had been clipped to a "
    "range.",
    "Clipping erases the differences that softmax depends on. Move the whole row instead, so "
    "that its differences survive.",
    clipped_for_float32={"x - largest": "np.clip(x, -50, 50)"},
    clipped_for_float64={"x - largest": "np.clip(x, -500, 500)"},
    clipped_from_above={"x - largest": "np.minimum(x, 80)"},
)
edits.wrong(
    "normalises-whole-array",
    "You normalise over the whole array, not along each row.",
    "Each row needs its own total. Check that `axis` reaches the step that adds up.",
    no_axis={"(axis, keepdims=True)": "()"},
    total_without_axis={"sum(axis, keepdims=True)": "sum()"},
)
edits.wrong(
    "normalises-columns",
    "You normalise down the columns, not along each row.",
    "By default softmax runs along the last axis, so that each row sums to 1. Check the "
    "default of `axis`, and the axis that you pass on.",
    always_first_axis={"axis, keepdims": "0, keepdims"},
    first_axis_by_default={"int = -1": "int = 0"},
    total_down_the_columns={"sum(axis": "sum(0"},
)
edits.wrong(
    "shift-along-columns",
    "You shift each column by its own amount, which changes the gaps within a row.",
    "A shift is harmless only if it is the same for a whole row. Take the maximum along the "
    "same axis as the total.",
    maximum_down_the_columns={"max(axis": "max(0"},
)
edits.wrong(
    "fixed-axis",
    "At least one step runs along a fixed axis, whichever axis is asked for.",
    "Both the maximum and the total must follow the `axis` argument. Look for an axis number "
    "written into the code.",
    always_last_axis={"axis, keepdims": "-1, keepdims"},
    always_second_axis={"axis, keepdims": "1, keepdims"},
    maximum_on_last_axis={"max(axis": "max(-1"},
    total_on_last_axis={"sum(axis": "sum(-1"},
)
edits.wrong(
    "no-keepdims",
    "A row's maximum or total lines up with the columns instead of the rows.",
    "Print the shape of the maximum and of the total. Each needs to keep an axis of length 1 "
    "where the reduced axis was.",
    neither_kept={", keepdims=True": ""},
    maximum_not_kept={"max(axis, keepdims=True)": "max(axis)"},
    total_not_kept={"sum(axis, keepdims=True)": "sum(axis)"},
    unshifted_total_not_kept={"x - largest": "x", ", keepdims=True": ""},
)
edits.wrong(
    MATRIX_ONLY,
    new_second_axis={"(axis, keepdims=True)": "(axis)[:, None]"},
    new_last_axis={"(axis, keepdims=True)": "(axis)[..., None]"},
    reshaped_to_column={"(axis, keepdims=True)": "(axis).reshape(-1, 1)"},
)
edits.wrong(
    "no-exponential",
    "You do not exponentiate the scores.",
    "Scores can be negative, and can sum to 0. What does the formula do to each score first?",
    share_of_scores={"np.exp(shifted)": "x"},
    share_of_shifted_scores={"np.exp(shifted)": "shifted"},
)
edits.wrong(
    "not-normalised",
    "You do not divide the exponentials by their total.",
    "The last step divides each row by its own total.",
    shifted_powers={"powers / total": "powers"},
    bare_powers={"x - largest": "x", "powers / total": "powers"},
)
edits.wrong(
    "mismatched-total",
    "You divide the exponentials by something other than their own total.",
    "Compute the shifted exponentials once, and use that same array above and below the line.",
    shifted_on_top_only={"powers.sum": "np.exp(x).sum"},
    shifted_below_only={"powers / total": "np.exp(x) / total"},
    total_of_scores={"powers.sum": "x.sum"},
    total_of_shifted_scores={"powers.sum": "shifted.sum"},
    mean_for_total={"powers.sum": "powers.mean"},
    exponential_of_total={"powers.sum": "shifted.sum", "/ total": "/ np.exp(total)"},
)
edits.wrong(
    "shift-after-exponential",
    "You subtract the maximum after the exponential, which changes the weights.",
    "The shift belongs to the scores, so it goes inside the exponential.",
    bracket_closed_early={"np.exp(shifted)": "np.exp(x) - largest"},
)
edits.wrong(
    "rounded-weights",
    "Your weights are rounded to a few decimals.",
    "The lesson rounds only for display. Return the weights with all their digits.",
    three_decimals={"powers / total": "(powers / total).round(3)"},
)
edits.wrong(
    "reversed-scores",
    "You reverse the order of the scores, which favours the smallest.",
    "Check the sign of what goes into the exponential, and what is subtracted from what.",
    reversed_subtraction={"x - largest": "largest - x"},
)
edits.wrong(
    "log-weights",
    "You return the logarithms of the weights.",
    "Weights lie between 0 and 1. If you work with logarithms, one last step must undo them.",
    logarithms={"powers / total": "shifted - np.log(total)"},
)
edits.wrong(
    "rescaled-scores",
    "The gaps between the scores are stretched or shrunk on the way.",
    "Only subtracting a number from a row leaves its weights unchanged. Dividing the scores "
    "does not, and nor does a base other than e.",
    divided_by_maximum={"x - largest": "x / largest"},
    divided_by_largest_size={"x.max": "np.abs(x).max", "x - largest": "x / largest"},
    divided_by_root_of_length={"largest =": "x = x / np.sqrt(x.shape[axis])\nlargest ="},
    base_two={"np.exp": "np.exp2"},
)
edits.wrong(
    "padded-total",
    "You divide by slightly more than a row's total, as if a small number were added to it.",
    "Once a row is shifted by its maximum, its total is at least 1, so the division needs no "
    "guard.",
    guard_too_large={"/ total": "/ (total + 1e-5)"},
)
edits.wrong(
    "keeps-integer-dtype",
    "For integer input, the weights are forced into an integer array.",
    "Weights are fractions. Print the dtype after each step, and find the one that keeps the "
    "input's.",
    cast_back={"powers / total": "(powers / total).astype(x.dtype)"},
    exponential_in_place={"np.exp(shifted)": "np.exp(shifted, out=shifted)"},
)
edits.wrong(LOSES_PRECISION, through_float32={"largest =": "x = x.astype(np.float32)\nlargest ="})
edits.wrong(CHANGES_ARGUMENTS, shifted_in_place={"shifted = x -": "x -=", "exp(shifted)": "exp(x)"})


@wrong("softmax", MATRIX_ONLY)
def loop_over_rows(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.array([np.exp(row - row.max()) / np.exp(row - row.max()).sum() for row in x])


@wrong("softmax", LIBRARY_SHORTCUT)
def borrowed(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return library(x, axis=axis)


@wrong("softmax", LIBRARY_SHORTCUT)
def borrowed_logarithms(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(library_log(x, axis=axis))
