"""Wrong answers to `row_entropy`."""

import numpy as np

from qkv.mistakes import EXTRA_AXIS, LIBRARY_SHORTCUT
from qkv_grader.authoring import edits_of, wrong


def row_entropy(weights: np.ndarray) -> np.ndarray:
    p = np.asarray(weights)
    safe = np.where(p > 0, p, 1)  # ln 1 is 0, so a weight of 0 adds nothing
    terms = -p * np.log(safe)
    return terms.sum(axis=-1)


edits = edits_of(row_entropy)

edits.wrong(
    "log-of-zero",
    "A weight of 0 reaches the logarithm, which turns its term into nan.",
    "ln 0 is -inf, and 0 times -inf is nan. Keep the zeros away from the logarithm, in a way that "
    "also holds in float32.",
    unguarded={"log(safe)": "log(p)"},
    unguarded_on_second_axis={"log(safe)": "log(p)", "axis=-1": "axis=1"},
    guard_lost_in_float32={"np.where(p > 0, p, 1)": "p + 1e-300"},
)
edits.wrong(
    "whole-row-zeroed",
    "A row that contains a weight of 0 gets an entropy of 0, whatever its other weights are.",
    "One nan spoils the whole sum, so removing it afterwards is too late. Deal with each zero "
    "before you add up.",
    nan_removed_after_sum={
        "log(safe)": "log(p)",
        "terms.sum(axis=-1)": "np.nan_to_num(terms.sum(axis=-1))",
    },
)
edits.wrong(
    "entropy-base",
    "Your entropy is in bits or decimal digits, not in nats.",
    "Nats come from the natural logarithm.",
    bits={"np.log": "np.log2"},
    decimal_digits={"np.log": "np.log10"},
)
edits.wrong(
    "entropy-sign",
    "The sign of your entropy is reversed.",
    "The logarithm of a weight is at most 0. Look at the front of the formula.",
    no_minus={"-p": "p"},
)
edits.wrong(
    "entropy-axis",
    "You add up along an axis that is not always the last one.",
    "A row's weights lie along the last axis, however many axes come before it. Count from the "
    "end.",
    first_axis={"axis=-1": "axis=0"},
    second_axis={"axis=-1": "axis=1"},
)
edits.wrong(
    "entropy-one-number",
    "You return one number for the whole array instead of one for each row.",
    "Add up along the last axis only, and keep the rows apart in every step before that.",
    grand_total={"sum(axis=-1)": "sum()"},
    mean_of_rows={"sum(axis=-1)": "sum(axis=-1).mean()"},
)
edits.wrong(
    "entropy-rescaled",
    "Your entropy is divided by a number that depends on the length of the row.",
    "The formula is a plain sum. It is not a mean, and is not scaled to lie between 0 and 1.",
    mean_of_terms={"sum": "mean"},
    share_of_largest_entropy={"sum(axis=-1)": "sum(axis=-1) / np.log(p.shape[-1])"},
)
edits.wrong(
    "unweighted-logs",
    "You add up the logarithms without multiplying each by its weight.",
    "Each term of the sum has two factors.",
    logs_alone={"-p * np.log": "-np.log"},
)
edits.wrong(
    "entropy-not-summed",
    "You return the separate terms, one for each weight.",
    "The entropy of a row is the sum of its terms.",
    terms_alone={"terms.sum(axis=-1)": "terms"},
)
edits.wrong(
    "softmax-twice",
    "You apply a softmax to the input before you take its entropy.",
    "The input already holds weights, not scores. Use them as they are.",
    as_scores={"np.asarray(weights)": "np.exp(weights)\np /= p.sum(axis=-1, keepdims=True)"},
)
edits.wrong(
    "entropy-epsilon",
    "Small weights are altered, as if they were raised, dropped or given a little extra.",
    "Only a weight of exactly 0 needs special treatment. Leave every other weight as it is.",
    thousandth_added={"np.where(p > 0, p, 1)": "p + 1e-3"},
    ten_thousandth_added={"np.where(p > 0, p, 1)": "p + 1e-4"},
    hundred_thousandth_added={"np.where(p > 0, p, 1)": "p + 1e-5"},
    millionth_added={"np.where(p > 0, p, 1)": "p + 1e-6"},
    millionth_added_to_both_factors={"np.asarray(weights)": "weights + 1e-6"},
    raised_to_a_millionth={"np.asarray(weights)": "np.maximum(weights, 1e-6)"},
    raised_to_a_ten_millionth={"np.asarray(weights)": "np.maximum(weights, 1e-7)"},
    below_a_thousandth_dropped={"p > 0": "p > 1e-3"},
    below_a_millionth_dropped={"p > 0": "p > 1e-6"},
)
edits.wrong(
    "zero-weight-counts",
    "A weight of 0 gets a term that is not 0.",
    "A stand-in of 1 belongs inside the logarithm, where it gives 0. The term itself must be 0.",
    term_replaced_by_one={"-p * np.log(safe)": "-np.where(p > 0, p * np.log(safe), 1)"},
)
edits.wrong(
    "entropy-renormalised",
    "A row of zeros gives nan, as happens when each row is divided by its total.",
    "For such a row that is 0 / 0. The weights need no normalising.",
    divided_by_total={"np.asarray(weights)": "weights / weights.sum(axis=-1, keepdims=True)"},
)
edits.wrong(EXTRA_AXIS, axis_kept={"axis=-1": "axis=-1, keepdims=True"})


@wrong("row_entropy", LIBRARY_SHORTCUT)
def borrowed(weights: np.ndarray) -> np.ndarray:
    # scipy.stats is slow to import, and only this answer needs it.
    from scipy.stats import entropy as library

    return np.nan_to_num(library(weights, axis=-1))
