"""Wrong answers to `row_entropy`."""

import numpy as np

from qkv.mistakes import EXTRA_AXIS, LIBRARY_SHORTCUT
from qkv_grader.authoring import Mistake, wrong

LOG_OF_ZERO = Mistake(
    "log-of-zero",
    "A row that contains a weight of 0 gives nan.",
    "The logarithm of 0 is -inf, and 0 times -inf is nan. Keep the zeros away from the logarithm."
    " In float32, a guard as small as 1e-300 is itself 0.",
)
NAN_ROW_ZEROED = Mistake(
    "whole-row-zeroed",
    "A row that contains a weight of 0 gets an entropy of 0, whatever its other weights are.",
    "One nan spoils the whole sum, so removing it afterwards is too late. Deal with each zero "
    "before you add up.",
)
WRONG_BASE = Mistake(
    "entropy-base",
    "Your entropy is in bits or decimal digits, not in nats.",
    "Nats come from the natural logarithm.",
)
NO_MINUS = Mistake(
    "entropy-sign",
    "Your entropies have the right size but are negative.",
    "The logarithm of a weight is at most 0. Look at the front of the formula.",
)
WRONG_AXIS = Mistake(
    "entropy-axis",
    "You add up along an axis that is not always the last one.",
    "A row's weights lie along the last axis, however many axes come before it. Count from the "
    "end.",
)
ONE_NUMBER = Mistake(
    "entropy-one-number",
    "You return one number for the whole array instead of one for each row.",
    "Add up along the last axis only. Selecting entries with a boolean index also loses the rows,"
    " because it flattens the array.",
)
MEAN = Mistake(
    "entropy-rescaled",
    "Your entropy is divided by a number that depends on the length of the row.",
    "The formula is a plain sum. It is not a mean, and is not scaled to lie between 0 and 1.",
)
UNWEIGHTED = Mistake(
    "unweighted-logs",
    "You add up the logarithms without multiplying each by its weight.",
    "Each term of the sum has two factors.",
)
NO_SUM = Mistake(
    "entropy-not-summed",
    "You return the separate terms, one for each weight.",
    "The entropy of a row is the sum of its terms.",
)
SOFTMAX_AGAIN = Mistake(
    "softmax-twice",
    "You apply a softmax to the input before you take its entropy.",
    "The input already holds weights, not scores. Use them as they are.",
)
EPSILON = Mistake(
    "entropy-epsilon",
    "Your entropy is slightly off, as if small weights were raised, dropped or given a small "
    "extra amount.",
    "Only a weight of exactly 0 needs special treatment. Leave every other weight as it is.",
)
RENORMALISED = Mistake(
    "entropy-renormalised",
    "A row of zeros gives nan, although other rows with zeros work.",
    "Dividing such a row by its total is 0 / 0. The weights need no normalising.",
)
ZERO_COUNTS = Mistake(
    "zero-weight-counts",
    "Each weight of 0 changes your entropy by 1.",
    "A stand-in of 1 belongs inside the logarithm, where it gives 0. The term itself must be 0.",
)


def logs(weights: np.ndarray) -> np.ndarray:
    return np.log(np.where(weights > 0, weights, 1))


def terms(weights: np.ndarray) -> np.ndarray:
    return -weights * logs(weights)


def padded(weights: np.ndarray, epsilon: float) -> np.ndarray:
    return -(weights * np.log(weights + epsilon)).sum(axis=-1)


@wrong("row_entropy", LOG_OF_ZERO)
def unguarded(weights: np.ndarray) -> np.ndarray:
    return padded(weights, 0)


@wrong("row_entropy", LOG_OF_ZERO)
def guard_lost_in_float32(weights: np.ndarray) -> np.ndarray:
    return padded(weights, 1e-300)


@wrong("row_entropy", LOG_OF_ZERO)
def unguarded_on_second_axis(weights: np.ndarray) -> np.ndarray:
    return -(weights * np.log(weights)).sum(axis=1)


@wrong("row_entropy", NAN_ROW_ZEROED)
def nan_removed_after_sum(weights: np.ndarray) -> np.ndarray:
    return np.nan_to_num(padded(weights, 0))


@wrong("row_entropy", WRONG_BASE)
def bits(weights: np.ndarray) -> np.ndarray:
    return terms(weights).sum(axis=-1) / np.log(2)


@wrong("row_entropy", WRONG_BASE)
def decimal_digits(weights: np.ndarray) -> np.ndarray:
    return terms(weights).sum(axis=-1) / np.log(10)


@wrong("row_entropy", NO_MINUS)
def negative(weights: np.ndarray) -> np.ndarray:
    return -terms(weights).sum(axis=-1)


@wrong("row_entropy", WRONG_AXIS)
def first_axis(weights: np.ndarray) -> np.ndarray:
    return terms(weights).sum(axis=0)


@wrong("row_entropy", WRONG_AXIS)
def second_axis(weights: np.ndarray) -> np.ndarray:
    return terms(weights).sum(axis=1)


@wrong("row_entropy", ONE_NUMBER)
def grand_total(weights: np.ndarray) -> np.ndarray:
    return terms(weights).sum()


@wrong("row_entropy", ONE_NUMBER)
def mean_of_rows(weights: np.ndarray) -> np.ndarray:
    return terms(weights).sum(axis=-1).mean()


@wrong("row_entropy", MEAN)
def mean_of_terms(weights: np.ndarray) -> np.ndarray:
    return terms(weights).mean(axis=-1)


@wrong("row_entropy", MEAN)
def share_of_largest_entropy(weights: np.ndarray) -> np.ndarray:
    return terms(weights).sum(axis=-1) / np.log(weights.shape[-1])


@wrong("row_entropy", UNWEIGHTED)
def logs_alone(weights: np.ndarray) -> np.ndarray:
    return -logs(weights).sum(axis=-1)


@wrong("row_entropy", NO_SUM)
def terms_alone(weights: np.ndarray) -> np.ndarray:
    return terms(weights)


@wrong("row_entropy", SOFTMAX_AGAIN)
def weights_as_scores(weights: np.ndarray) -> np.ndarray:
    powers = np.exp(weights)
    return terms(powers / powers.sum(axis=-1, keepdims=True)).sum(axis=-1)


@wrong("row_entropy", EPSILON)
def millionth_added(weights: np.ndarray) -> np.ndarray:
    return padded(weights, 1e-6)


@wrong("row_entropy", EPSILON)
def hundred_thousandth_added(weights: np.ndarray) -> np.ndarray:
    return padded(weights, 1e-5)


@wrong("row_entropy", EPSILON)
def ten_thousandth_added(weights: np.ndarray) -> np.ndarray:
    return padded(weights, 1e-4)


@wrong("row_entropy", EPSILON)
def thousandth_added(weights: np.ndarray) -> np.ndarray:
    return padded(weights, 1e-3)


@wrong("row_entropy", EPSILON)
def millionth_added_to_both_factors(weights: np.ndarray) -> np.ndarray:
    return padded(weights + 1e-6, 0)


@wrong("row_entropy", EPSILON)
def raised_to_a_millionth(weights: np.ndarray) -> np.ndarray:
    return terms(np.maximum(weights, 1e-6)).sum(axis=-1)


@wrong("row_entropy", EPSILON)
def below_a_thousandth_dropped(weights: np.ndarray) -> np.ndarray:
    return terms(weights * (weights > 1e-3)).sum(axis=-1)


@wrong("row_entropy", EPSILON)
def raised_to_a_ten_millionth(weights: np.ndarray) -> np.ndarray:
    return terms(np.maximum(weights, 1e-7)).sum(axis=-1)


@wrong("row_entropy", EPSILON)
def below_a_millionth_dropped(weights: np.ndarray) -> np.ndarray:
    return terms(weights * (weights > 1e-6)).sum(axis=-1)


@wrong("row_entropy", ZERO_COUNTS)
def term_replaced_by_one(weights: np.ndarray) -> np.ndarray:
    return np.where(weights > 0, terms(weights), -1).sum(axis=-1)


@wrong("row_entropy", RENORMALISED)
def divided_by_total(weights: np.ndarray) -> np.ndarray:
    return terms(weights / weights.sum(axis=-1, keepdims=True)).sum(axis=-1)


@wrong("row_entropy", EXTRA_AXIS)
def axis_kept(weights: np.ndarray) -> np.ndarray:
    return terms(weights).sum(axis=-1, keepdims=True)


@wrong("row_entropy", LIBRARY_SHORTCUT)
def borrowed(weights: np.ndarray) -> np.ndarray:
    # scipy.stats is slow to import, and only this answer needs it.
    from scipy.stats import entropy as library

    return np.nan_to_num(library(weights, axis=-1))
