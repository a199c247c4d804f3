"""Mistakes in spectrum_share."""

from typing import Any

import numpy as np

from qkv_grader.authoring import Mistake, wrong

Array = np.ndarray

EIGENVALUES = Mistake(
    "eigenvalues-for-singular-values",
    "You use the eigenvalues of M in place of its singular values.",
    "The two can be quite different when M is not symmetric, and a matrix that is not square has "
    "no eigenvalues. Use the SVD.",
)
SQUARED = Mistake(
    "squared-singular-values",
    "You work with the squares of the singular values.",
    "This exercise uses the values themselves. The eigenvalues of MᵀM are their squares too.",
)
COUNT_OFF = Mistake(
    "share-off-by-one",
    "You add up one singular value too many or too few.",
    "k is a count. A slice from the start stops before its end, and an index counts from 0.",
)
WRONG_END = Mistake(
    "share-wrong-end",
    "You add up singular values from the small end of the spectrum.",
    "`svd` returns the largest first, while `np.sort` puts them last.",
)
ONE_VALUE = Mistake(
    "share-of-one-value",
    "You return the share of a single singular value.",
    "Add up all of the k largest. Look for a missing colon in an index.",
)
WRONG_TOTAL = Mistake(
    "share-wrong-total",
    "Your top sum is right, but it is not divided by the sum of all the singular values.",
    "With the largest allowed k the share must be 1. Check your denominator against that.",
)
PERCENT = Mistake(
    "share-in-percent",
    "You return a percentage.",
    "A share lies between 0 and 1.",
)
ROUNDED = Mistake(
    "share-rounded",
    "Your share is rounded.",
    "Return it at full precision, and round only when you print.",
)
GUARDED = Mistake(
    "share-with-epsilon",
    "Your share is right for ordinary matrices, but too small for tiny ones.",
    "A fixed small number, added to the total or compared with it, is not small beside a tiny M. "
    "M is never zero here, so no guard is needed.",
)
NOT_SUMMED = Mistake(
    "share-not-summed",
    "You return a share for each of the k values, or their average, instead of one total.",
    "Both the top and the bottom of the fraction are sums.",
)
WHOLE_SVD = Mistake(
    "whole-svd-as-values",
    "You treat all that `svd` returns as the singular values.",
    "By default it returns three arrays, and the values are the second. Unpack them, or pass "
    "`compute_uv=False`.",
)


def spectrum(M: Array) -> Array:
    return np.linalg.svd(M, compute_uv=False)


def sizes(eigenvalues: Array) -> Array:
    return np.sort(np.abs(eigenvalues))[::-1]


def top_share(values: Array, k: int) -> float:
    return values[:k].sum() / values.sum()


@wrong("spectrum_share", SQUARED)
def energy(M: Array, k: int) -> float:
    return top_share(spectrum(M) ** 2, k)


@wrong("spectrum_share", EIGENVALUES)
def by_eigenvalues(M: Array, k: int) -> float:
    return top_share(sizes(np.linalg.eigvals(M)), k)


@wrong("spectrum_share", COUNT_OFF)
def from_second(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[1:k].sum() / s.sum()


@wrong("spectrum_share", NOT_SUMMED)
def each_share(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[:k] / s.sum()


@wrong("spectrum_share", NOT_SUMMED)
def mean_share(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[:k].mean() / s.mean()


@wrong("spectrum_share", WRONG_TOTAL)
def over_trace(M: Array, k: int) -> float:
    return spectrum(M)[:k].sum() / np.trace(M)


@wrong("spectrum_share", EIGENVALUES)
def by_eigh(M: Array, k: int) -> float:
    return top_share(sizes(np.linalg.eigvalsh(M)), k)


@wrong("spectrum_share", SQUARED)
def norm_ratio(M: Array, k: int) -> float:
    s = spectrum(M)
    return float(np.linalg.norm(s[:k]) / np.linalg.norm(s))


@wrong("spectrum_share", COUNT_OFF)
def one_more(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[: k + 1].sum() / s.sum()


@wrong("spectrum_share", COUNT_OFF)
def one_fewer(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[: k - 1].sum() / s.sum()


@wrong("spectrum_share", WRONG_END)
def smallest(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[-k:].sum() / s.sum()


@wrong("spectrum_share", WRONG_END)
def remainder(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[k:].sum() / s.sum()


@wrong("spectrum_share", ONE_VALUE)
def kth(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[k - 1] / s.sum()


@wrong("spectrum_share", ONE_VALUE)
def index_k(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[k] / s.sum()


@wrong("spectrum_share", ONE_VALUE)
def first_only(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[0] / s.sum()


@wrong("spectrum_share", WRONG_TOTAL)
def undivided(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[:k].sum()


@wrong("spectrum_share", WRONG_TOTAL)
def over_largest(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[:k].sum() / s[0]


@wrong("spectrum_share", WRONG_TOTAL)
def over_rest(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[:k].sum() / s[k:].sum()


@wrong("spectrum_share", WRONG_TOTAL)
def over_count(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[:k].sum() / len(s)


@wrong("spectrum_share", WRONG_TOTAL)
def over_norm(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[:k].sum() / np.linalg.norm(s)


@wrong("spectrum_share", PERCENT)
def percent(M: Array, k: int) -> float:
    s = spectrum(M)
    return 100 * s[:k].sum() / s.sum()


@wrong("spectrum_share", ROUNDED)
def two_places(M: Array, k: int) -> float:
    s = spectrum(M)
    return round(s[:k].sum() / s.sum(), 2)


@wrong("spectrum_share", ROUNDED)
def three_places(M: Array, k: int) -> float:
    s = spectrum(M)
    return round(s[:k].sum() / s.sum(), 3)


@wrong("spectrum_share", ROUNDED)
def four_places(M: Array, k: int) -> float:
    s = spectrum(M)
    return round(s[:k].sum() / s.sum(), 4)


@wrong("spectrum_share", GUARDED)
def plus_epsilon(M: Array, k: int) -> float:
    s = spectrum(M)
    return s[:k].sum() / (s.sum() + 1e-9)


@wrong("spectrum_share", WHOLE_SVD)
def sums_whole_svd(M: Array, k: int) -> float:
    s: Any = np.linalg.svd(M)
    return np.sum(s[:k]) / np.sum(s)


@wrong("spectrum_share", WHOLE_SVD)
def slices_whole_svd(M: Array, k: int) -> float:
    s: Any = np.linalg.svd(M)
    return top_share(s, k)
