"""Wrong answers to `effective_rank` and `spectrum_share`."""

import numpy as np

from qkv.mistakes import LIBRARY_SHORTCUT
from qkv_grader.authoring import Mistake, edits_of, wrong


def effective_rank(M: np.ndarray, rtol: float | None = None) -> int:
    values = np.linalg.svd(M, compute_uv=False)
    eps = float(np.finfo(M.dtype).eps)
    default = max(M.shape) * eps
    tolerance = default if rtol is None else rtol
    threshold = tolerance * values.max()
    above = values > threshold
    return int(above.sum())


def spectrum_share(M: np.ndarray, k: int) -> float:
    values = np.linalg.svd(M, compute_uv=False)
    top = values[:k].sum()
    total = values.sum()
    return top / total


rank = edits_of(effective_rank)
share = edits_of(spectrum_share)
both = edits_of(effective_rank, spectrum_share)

# Pieces that several edits share.
SVD = "np.linalg.svd(M, compute_uv=False)"
DEFAULT = "max(M.shape) * eps"
TOLERANCE = "default if rtol is None else rtol"
THRESHOLD = "tolerance * values.max()"

# The singular values.
both.wrong(
    "eigenvalues-for-singular-values",
    "You use the eigenvalues of M in place of its singular values.",
    "The two can be quite different when M is not symmetric, and a matrix that is not square "
    "has no eigenvalues. Use the SVD.",
    by_eig={SVD: "np.sort(np.abs(np.linalg.eigvals(M)))[::-1]"},
    by_eigh={SVD: "np.sort(np.abs(np.linalg.eigvalsh(M)))[::-1]"},
)
both.wrong(
    "squared-singular-values",
    "You work with the squares of the singular values.",
    "This exercise uses the values themselves. The eigenvalues of MᵀM are their squares too.",
    squares={SVD: f"{SVD} ** 2"},
    norm_ratio={"top / total": "np.linalg.norm(values[:k]) / np.linalg.norm(values)"},
)
both.wrong(
    Mistake(
        "whole-svd-as-values",
        "You treat all that `svd` returns as the singular values.",
        "By default it returns three arrays, and the values are the second. Unpack them, or pass "
        "`compute_uv=False`.",
        signs="svd",
    ),
    unpacks_nothing={SVD: "np.linalg.svd(M)"},
    first_as_largest={SVD: "np.linalg.svd(M)", "values.max()": "values[0]"},
    sums_with_numpy={
        SVD: "np.linalg.svd(M)",
        "values[:k].sum()": "np.sum(values[:k])",
        "values.sum()": "np.sum(values)",
    },
)

# The rank's tolerance.
rank.wrong(
    "fixed-default-tolerance",
    "Your default tolerance is the same for float32 and float64.",
    "Their rounding noise differs by a factor of over a hundred million. Take eps from M's "
    "dtype, before any conversion.",
    fixed_5={DEFAULT: "1e-5"},
    fixed_6={DEFAULT: "1e-6"},
    fixed_7={DEFAULT: "1e-7"},
    fixed_12={DEFAULT: "1e-12"},
    fixed_15={DEFAULT: "1e-15"},
    single_eps={"M.dtype": "np.float32"},
    double_eps={"M.dtype": "np.float64"},
    rtol_or_double_eps={"M.dtype": "np.float64", TOLERANCE: "rtol or default"},
)
rank.wrong(
    "default-tolerance-size",
    "In your default tolerance, eps is multiplied by the wrong size, or by none.",
    "The factor is the length of the longer side of M, whichever side that is.",
    bare_eps={DEFAULT: "eps"},
    shorter_side={"max(M.shape)": "min(M.shape)"},
    row_count={"max(M.shape)": "M.shape[0]"},
    column_count={"max(M.shape)": "M.shape[1]"},
    entry_count={"max(M.shape)": "M.size"},
)
rank.wrong(
    "rtol-none-not-handled",
    "When no rtol is given, you compute with None.",
    "Work out the default tolerance before you use rtol.",
    no_default={TOLERANCE: "rtol"},
)
rank.wrong(
    "rtol-ignored",
    "Your count is the same whatever rtol is passed.",
    "Use the default only when rtol is None.",
    always_default={TOLERANCE: "default"},
)
rank.wrong(
    "rtol-altered",
    "A given rtol is multiplied by a side length of M, or raised to the default, before you use "
    "it.",
    "The side length and eps only make the default. A caller's rtol takes the place of both.",
    times_size={"else rtol": "else rtol * max(M.shape)"},
    at_least_default={"else rtol": "else max(rtol, default)"},
)
rank.wrong(
    "zero-rtol-as-missing",
    "With rtol=0 you fall back on the default.",
    "0 is a tolerance like any other, but Python counts it as false. Test with `is None`.",
    rtol_or_default={TOLERANCE: "rtol or default"},
)

# The rank's threshold.
rank.wrong(
    "rank-counts-noise",
    "Your threshold is 0, at least by default, so rounding noise counts towards the rank.",
    "In floating point the values past the cliff are tiny, but not 0. Compare with a threshold.",
    nonzero={THRESHOLD: "0"},
    default_zero={DEFAULT: "0"},
)
rank.wrong(
    "absolute-tolerance",
    "Your threshold does not always grow and shrink with the entries of M.",
    "rtol is relative. The threshold is a fraction of the largest singular value.",
    no_yardstick={THRESHOLD: "tolerance"},
    floored_yardstick={"values.max()": "max(values.max(), 1)"},
    given_absolute={THRESHOLD: "default * values.max() if rtol is None else rtol"},
    always_5={THRESHOLD: "1e-5"},
    always_6={THRESHOLD: "1e-6"},
    always_7={THRESHOLD: "1e-7"},
    always_12={THRESHOLD: "1e-12"},
    absolute_5={DEFAULT: "1e-5", THRESHOLD: "tolerance"},
    absolute_6={DEFAULT: "1e-6", THRESHOLD: "tolerance"},
    absolute_7={DEFAULT: "1e-7", THRESHOLD: "tolerance"},
    absolute_12={DEFAULT: "1e-12", THRESHOLD: "tolerance"},
    default_absolute_5={THRESHOLD: "1e-5 if rtol is None else rtol * values.max()"},
    default_absolute_6={THRESHOLD: "1e-6 if rtol is None else rtol * values.max()"},
    default_absolute_7={THRESHOLD: "1e-7 if rtol is None else rtol * values.max()"},
    default_absolute_12={THRESHOLD: "1e-12 if rtol is None else rtol * values.max()"},
)
rank.wrong(
    "threshold-not-from-largest",
    "Your threshold is measured against something other than the largest singular value.",
    "The largest entry, the norm and the sum of the singular values are all different numbers "
    "from the largest singular value.",
    by_sum={"values.max()": "values.sum()"},
    by_norm={"values.max()": "float(np.linalg.norm(M))"},
    by_smallest={"values.max()": "values.min()"},
    by_entry={"values.max()": "np.abs(M).max()"},
)

# The rank's count.
rank.wrong(
    "rank-not-strict",
    "You also count singular values that equal the threshold.",
    "They must exceed it. Think of a matrix of zeros, where the threshold is 0 too.",
    or_equal={"> threshold": ">= threshold"},
    or_equal_guarded={"values > threshold": "(values >= threshold) & M.any()"},
)
rank.wrong(
    "rank-counts-below",
    "You count the singular values below the threshold.",
    "Those are the noise. The rank is the number of the others.",
    below={"> threshold": "< threshold"},
    at_or_below={"> threshold": "<= threshold"},
)
rank.wrong(
    "rank-counts-all",
    "Your count is the number of all the singular values, zeros included.",
    "Count only those above the threshold. A comparison gives a boolean for every value, and the "
    "False ones must not count.",
    length_of_comparison={"above.sum()": "len(above)"},
)
rank.wrong(
    "rank-not-a-count",
    "You return singular values, or their sum, instead of their number.",
    "The rank is how many there are.",
    sums_values={"int(above.sum())": "values[above].sum()"},
)
rank.wrong(
    "tiny-matrix-as-zero",
    "You treat a matrix with tiny entries as a matrix of zeros.",
    "No fixed size is small for every matrix. With a strict comparison, a matrix of zeros needs "
    "no special case.",
    close_to_zero={"above.sum()": "0 if np.allclose(M, 0) else above.sum()"},
)


@wrong("effective_rank", LIBRARY_SHORTCUT)
def library_rank(M: np.ndarray, rtol: float | None = None) -> int:
    from numpy.linalg import matrix_rank as count

    return int(count(M, rtol=rtol))


# The share.
share.wrong(
    "share-off-by-one",
    "You add up one singular value too many or too few.",
    "k is a count. A slice from the start stops before its end, and an index counts from 0.",
    from_second={"[:k]": "[1:k]"},
    one_more={"[:k]": "[:k + 1]"},
    one_fewer={"[:k]": "[:k - 1]"},
)
share.wrong(
    "share-wrong-end",
    "You add up singular values from the small end of the spectrum.",
    "The share is that of the k largest, and `svd` returns the largest first. Print the values "
    "that you add up.",
    smallest={"[:k]": "[-k:]"},
    remainder={"[:k]": "[k:]"},
)
share.wrong(
    "share-of-one-value",
    "You return the share of a single singular value.",
    "Add up all of the k largest. Print what you select: it should hold k values.",
    kth={"[:k].sum()": "[k - 1]"},
    index_k={"[:k].sum()": "[k]"},
    first_only={"[:k].sum()": "[0]"},
)
share.wrong(
    "share-not-summed",
    "You keep the singular values apart, or average them, where the share needs their sum.",
    "Both the top and the bottom of the fraction are sums.",
    each_share={"[:k].sum()": "[:k]"},
    mean_share={"sum": "mean"},
)
share.wrong(
    "share-wrong-total",
    "You do not divide by the sum of all the singular values.",
    "With the largest allowed k the share must be 1. Check your denominator against that.",
    undivided={"top / total": "top"},
    over_trace={"values.sum()": "np.trace(M)"},
    over_largest={"values.sum()": "values[0]"},
    over_rest={"values.sum()": "values[k:].sum()"},
    over_count={"values.sum()": "len(values)"},
    over_norm={"values.sum()": "np.linalg.norm(values)"},
)
share.wrong(
    "share-with-epsilon",
    "A fixed small number distorts your share when the entries of M are tiny.",
    "No fixed number is small beside a tiny M. M is never zero here, so no guard is needed.",
    plus_epsilon={"values.sum()": "values.sum() + 1e-9"},
)
share.wrong(
    "share-in-percent",
    "You return a percentage.",
    "A share lies between 0 and 1.",
    in_percent={"top / total": "100 * top / total"},
)
share.wrong(
    "share-rounded",
    "Your share is rounded.",
    "Return it at full precision, and round only when you print.",
    two_places={"top / total": "round(top / total, 2)"},
    three_places={"top / total": "round(top / total, 3)"},
    four_places={"top / total": "round(top / total, 4)"},
)
