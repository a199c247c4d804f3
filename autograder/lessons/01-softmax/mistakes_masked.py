"""Wrong answers to `masked_softmax`."""

import numpy as np
from scipy.special import softmax as library

from qkv.mistakes import CHANGES_ARGUMENTS, LIBRARY_SHORTCUT
from qkv_grader.authoring import Mistake, wrong

NAN_ROW = Mistake(
    "blocked-row-nan",
    "A row with nothing allowed comes out as nan.",
    "Such a row leads to -inf minus -inf, or to 0 / 0, and multiplying nan by 0 leaves nan. Find "
    "those rows from the mask and treat them separately.",
)
ROW_ATTENDS = Mistake(
    "blocked-row-attends",
    "A row with nothing allowed still gets weights that sum to 1.",
    "A softmax always hands out a total of 1, however negative you make the scores. Such a row "
    "has to be set to 0 by a step of its own.",
)
FINITE_FILL = Mistake(
    "finite-mask-value",
    "When the allowed scores are very negative, blocked keys take weight from them.",
    "The number that you use for blocked scores is not low enough for every row. Which score has "
    "an exponential of exactly 0 after any shift?",
)
ZERO_SCORE = Mistake(
    "blocked-score-zero",
    "Blocked keys count as if their score were 0.",
    "The exponential of 0 is 1, so such a key still takes a share. Which score has an exponential"
    " of 0?",
)
MASK_AFTER = Mistake(
    "mask-after-softmax",
    "Blocked weights are 0, but the allowed ones sum to less than 1.",
    "The blocked keys were still counted in the total. The order is scores, scale, mask, softmax.",
)
BLOCKED_MAX = Mistake(
    "shift-includes-blocked",
    "When a blocked score lies far above the allowed ones, the row's weights are lost.",
    "The maximum that you subtract includes blocked scores, so every allowed exponential rounds "
    "to 0. Apply the mask before you take the maximum.",
)
SHIFT_FLOOR = Mistake(
    "shift-never-negative",
    "Rows whose allowed scores are all very negative lose their weights.",
    "Your shift never goes below 0, as happens when blocked scores count as 0 in the maximum. "
    "Take the maximum over the allowed scores alone.",
)
INVERTED = Mistake(
    "inverted-mask",
    "You give the weight to the positions where the mask is False.",
    'In this course True means "may attend". Check which side of your condition keeps the score.',
)
IGNORED = Mistake(
    "mask-ignored",
    "Your weights are the softmax of all the scores, as if there were no mask.",
    "Check that the masked scores, and not the original ones, go into the softmax.",
)
MASK_ADDED = Mistake(
    "mask-added-as-numbers",
    "The mask is added to the scores as 0 and 1, so blocked keys keep most of their weight.",
    "The mask holds booleans, not amounts to add. Use it to choose between a score and a "
    "replacement.",
)
NO_BROADCAST = Mistake(
    "mask-not-broadcast",
    "A mask of the scores' own shape works, but a smaller one that should broadcast does not.",
    "Indexing with a boolean array does not broadcast it. Use an operation that does, or expand "
    "the mask first with `np.broadcast_to`.",
)
FIXED_AXIS = Mistake(
    "masked-fixed-axis",
    "The rows of a matrix work, but scores with one axis or with batch axes are normalised along "
    "the wrong axis.",
    "The keys are always on the last axis. Count it from the end.",
)
COLUMNS = Mistake(
    "masked-wrong-total",
    "Your weights sum to 1 down the columns or over the whole array, not along each row.",
    "Each query shares its weight among the keys, which lie along the last axis.",
)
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
ROWS_LOST = Mistake(
    "allowed-rows-lost",
    "Even ordinary rows with allowed keys come out as nan, or as all zeros.",
    "Print the scores that go into the softmax. 0 times infinity is nan, and a score of +inf "
    "gives nan too. If the scores are fine, check which rows you treat as having nothing allowed.",
)
TINY_WEIGHTS = Mistake(
    "blocked-weight-not-zero",
    "Blocked positions get tiny weights instead of exactly 0.",
    "Look for a small number added to the mask or to the weights, or a lower limit on them.",
)
ZERO_IS_BLOCKED = Mistake(
    "zero-score-blocked",
    "An allowed key whose score is exactly 0 is treated as blocked.",
    "After multiplying by the mask, a real 0 and a blocked score look the same. Decide from the "
    "mask itself.",
)
ROW_FLAGS = Mistake(
    "row-flags-on-columns",
    "What you work out for each row, such as whether it has an allowed key, is applied to the "
    "columns, or does not broadcast.",
    "Print the shape after each `any`, `max` or `sum`. It needs an axis of length 1 where the "
    "keys were.",
)
FLATTENED = Mistake(
    "allowed-scores-flattened",
    "All the allowed scores of the array go into one flat softmax.",
    "`scores[mask]` drops the blocked entries and the rows with them. Keep every entry in its "
    "place, and replace the blocked ones.",
)
PADDED_TOTAL = Mistake(
    "masked-padded-total",
    "Your rows sum to slightly less than 1, as if a small number were added to the total.",
    "Only a row with nothing allowed has a total of 0. Guard that row, and leave the others alone.",
)
BLOCKED_OVERFLOW = Mistake(
    "blocked-score-overflows",
    "When a blocked score lies far above the allowed ones, the row comes out as nan.",
    "The blocked score still goes through the exponential and becomes inf, and inf times 0 is "
    "nan. Replace it before the exponential.",
)


def stable(x: np.ndarray, axis: int | None = -1) -> np.ndarray:
    powers = np.exp(x - x.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


def share(amounts: np.ndarray) -> np.ndarray:
    totals = amounts.sum(axis=-1, keepdims=True)
    return amounts / np.where(totals == 0, 1, totals)


def block(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.where(mask, scores, -np.inf)


def masked(scores: np.ndarray, mask: np.ndarray, axis: int | None = -1) -> np.ndarray:
    return np.where(mask, stable(block(scores, mask), axis), 0)


def top(scores: np.ndarray) -> np.ndarray:
    return scores.max(axis=-1, keepdims=True)


def assigned(scores: np.ndarray, mask: np.ndarray, fill: float) -> np.ndarray:
    scores = scores.copy()
    scores[~mask] = fill
    return scores


@wrong("masked_softmax", NAN_ROW)
def minus_infinity_alone(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(block(scores, mask))


@wrong("masked_softmax", NAN_ROW)
def nan_and_no_broadcast(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(assigned(scores, mask, -np.inf))


@wrong("masked_softmax", NAN_ROW)
def renormalised_without_guard(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    weights = stable(scores) * mask
    return weights / weights.sum(axis=-1, keepdims=True)


@wrong("masked_softmax", NAN_ROW)
def unshifted_without_guard(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    powers = np.exp(scores) * mask
    return powers / powers.sum(axis=-1, keepdims=True)


@wrong("masked_softmax", NAN_ROW)
def unshifted_after_blocking_without_guard(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    powers = np.exp(block(scores, mask))
    return powers / powers.sum(axis=-1, keepdims=True)


@wrong("masked_softmax", NAN_ROW)
def guard_on_the_whole_mask(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(block(scores, mask)) if mask.any() else np.zeros_like(scores)


@wrong("masked_softmax", ROW_ATTENDS)
def filled_with_a_billion(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(np.where(mask, scores, -1e9))


@wrong("masked_softmax", ROW_ATTENDS)
def a_billion_subtracted(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(scores - 1e9 * ~mask)


@wrong("masked_softmax", ROW_ATTENDS)
def a_billion_subtracted_in_own_dtype(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(np.where(mask, scores, scores - 1e9))


@wrong("masked_softmax", ROW_ATTENDS)
def filled_with_ten_thousand(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(np.where(mask, scores, -1e4))


@wrong("masked_softmax", ROW_ATTENDS)
def ten_thousand_subtracted(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(scores - 1e4 * ~mask)


@wrong("masked_softmax", ROW_ATTENDS)
def a_billion_and_no_broadcast(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(assigned(scores, mask, -1e9))


@wrong("masked_softmax", FINITE_FILL)
def ten_thousand_then_zeroed(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(np.where(mask, scores, -1e4)) * mask


@wrong("masked_softmax", FINITE_FILL)
def ten_thousand_subtracted_then_zeroed(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(scores - 1e4 * ~mask) * mask


@wrong("masked_softmax", FINITE_FILL)
def hundred_thousand_then_zeroed(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(np.where(mask, scores, -1e5)) * mask


@wrong("masked_softmax", FINITE_FILL)
def a_million_then_zeroed(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(np.where(mask, scores, -1e6)) * mask


@wrong("masked_softmax", FINITE_FILL)
def a_thousand_then_zeroed(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(np.where(mask, scores, -1e3)) * mask


@wrong("masked_softmax", FINITE_FILL)
def a_hundred_then_zeroed(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(np.where(mask, scores, -100)) * mask


@wrong("masked_softmax", FINITE_FILL)
def ten_thousand_then_empty_rows_zeroed(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(np.where(mask, scores, -1e4)) * mask.any(axis=-1, keepdims=True)


@wrong("masked_softmax", ZERO_SCORE)
def scores_multiplied(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(scores * mask)


@wrong("masked_softmax", ZERO_SCORE)
def scores_and_weights_multiplied(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(scores * mask) * mask


@wrong("masked_softmax", MASK_AFTER)
def weights_multiplied(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(scores) * mask


@wrong("masked_softmax", BLOCKED_MAX)
def renormalised(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return share(stable(scores) * mask)


@wrong("masked_softmax", BLOCKED_OVERFLOW)
def masked_after_the_exponential(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    largest = np.nan_to_num(top(block(scores, mask)), neginf=0)
    return share(np.exp(scores - largest) * mask)


@wrong("masked_softmax", SHIFT_FLOOR)
def maximum_of_zeroed_scores(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return share(np.exp(block(scores, mask) - top(scores * mask)))


@wrong("masked_softmax", SHIFT_FLOOR)
def maximum_from_zero(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    blocked = block(scores, mask)
    return share(np.exp(blocked - np.maximum(top(blocked), 0)))


@wrong("masked_softmax", INVERTED)
def inverted(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return masked(scores, ~mask)


@wrong("masked_softmax", INVERTED)
def inverted_minus_infinity(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(block(scores, ~mask))


@wrong("masked_softmax", INVERTED)
def inverted_billion(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(np.where(mask, -1e9, scores))


@wrong("masked_softmax", INVERTED)
def inverted_billion_subtracted(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(scores - 1e9 * mask)


@wrong("masked_softmax", IGNORED)
def unmasked(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(scores)


@wrong("masked_softmax", MASK_ADDED)
def added(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(scores + mask)


@wrong("masked_softmax", NO_BROADCAST)
def indexed_by_mask(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.nan_to_num(stable(assigned(scores, mask, -np.inf)))


@wrong("masked_softmax", NO_BROADCAST)
def rows_indexed_by_mask(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    weights = stable(block(scores, mask))
    weights[~mask.any(axis=-1)] = 0
    return weights


@wrong("masked_softmax", FIXED_AXIS)
def second_axis(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return masked(scores, mask, 1)


@wrong("masked_softmax", COLUMNS)
def first_axis(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return masked(scores, mask, 0)


@wrong("masked_softmax", COLUMNS)
def every_axis(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return masked(scores, mask, None)


@wrong("masked_softmax", NO_MAX_SHIFT)
def unshifted_times_mask(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return share(np.exp(scores) * mask)


@wrong("masked_softmax", NO_MAX_SHIFT)
def unshifted_after_blocking(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return share(np.exp(block(scores, mask)))


@wrong("masked_softmax", NO_MAX_SHIFT)
def unshifted_with_nan_removed(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.nan_to_num(share(np.exp(block(scores, mask))))


@wrong("masked_softmax", NO_MAX_SHIFT)
def unshifted_with_padded_total(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    powers = np.exp(scores) * mask
    return powers / (powers.sum(axis=-1, keepdims=True) + 1e-9)


@wrong("masked_softmax", NO_MAX_SHIFT)
def unshifted_after_blocking_with_padded_total(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    powers = np.exp(block(scores, mask))
    return powers / (powers.sum(axis=-1, keepdims=True) + 1e-9)


@wrong("masked_softmax", GLOBAL_MAX)
def one_maximum(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    blocked = block(scores, mask)
    return np.where(mask, share(np.exp(blocked - blocked.max())), 0)


@wrong("masked_softmax", ROWS_LOST)
def infinity_multiplied(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(scores + ~mask * -np.inf)


@wrong("masked_softmax", ROWS_LOST)
def infinity_multiplied_and_nan_removed(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.nan_to_num(stable(scores + ~mask * -np.inf))


@wrong("masked_softmax", ROWS_LOST)
def rows_with_any_blocked_key_zeroed(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return masked(scores, mask) * mask.all(axis=-1, keepdims=True)


@wrong("masked_softmax", ROW_FLAGS)
def flags_without_keepdims(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.where(mask.any(axis=-1), stable(block(scores, mask)), 0)


@wrong("masked_softmax", ROW_FLAGS)
def total_without_keepdims(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    powers = np.exp(block(scores, mask) - top(block(scores, mask)))
    return np.nan_to_num(powers / powers.sum(axis=-1))


@wrong("masked_softmax", FLATTENED)
def allowed_scores_selected(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return stable(scores[mask])


@wrong("masked_softmax", PADDED_TOTAL)
def guard_too_large(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    filled = np.where(mask, scores, -1e9)
    powers = np.exp(filled - top(filled)) * mask
    return powers / (powers.sum(axis=-1, keepdims=True) + 1e-5)


@wrong("masked_softmax", TINY_WEIGHTS)
def lower_limit(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.maximum(masked(scores, mask), 1e-12)


@wrong("masked_softmax", ZERO_IS_BLOCKED)
def zeros_replaced(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return masked(scores, scores * mask != 0)


@wrong("masked_softmax", CHANGES_ARGUMENTS)
def blocked_in_place(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    scores[~np.broadcast_to(mask, scores.shape)] = -np.inf
    return masked(scores, mask)


@wrong("masked_softmax", LIBRARY_SHORTCUT)
def borrowed(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.where(mask, library(block(scores, mask), axis=-1), 0)
