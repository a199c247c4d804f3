"""Mistakes in effective_rank."""

from typing import Any

import numpy as np

from qkv.mistakes import LIBRARY_SHORTCUT
from qkv_grader.authoring import Mistake, wrong

Array = np.ndarray

COUNTS_NOISE = Mistake(
    "rank-counts-noise",
    "You count every singular value that is not exactly zero, rounding noise included.",
    "In floating point the values past the cliff are tiny, but not 0. Compare with a threshold.",
)
COUNTS_ALL = Mistake(
    "rank-counts-all",
    "Your count is the number of all the singular values, zeros included.",
    "A comparison gives one boolean for each value, so `len` counts the False ones too.",
)
NO_DEFAULT = Mistake(
    "rtol-none-not-handled",
    "Your answer works with a given rtol, but multiplies by None when there is none.",
    "Work out the default tolerance before you use rtol.",
)
NEARLY_ZERO = Mistake(
    "tiny-matrix-as-zero",
    "You treat a matrix with tiny entries as a matrix of zeros.",
    "`np.allclose` and its kin have a fixed tolerance. With a strict comparison, a matrix of "
    "zeros needs no special case.",
)
ABSOLUTE = Mistake(
    "absolute-tolerance",
    "Your threshold does not follow the size of M, so scaling M changes your count.",
    "rtol is relative. The threshold is a fraction of the largest singular value.",
)
FIXED_DEFAULT = Mistake(
    "fixed-default-tolerance",
    "Your default tolerance is the same for float32 and float64.",
    "Their rounding noise differs by a factor of over a hundred million. Take eps from M's dtype, "
    "before any conversion.",
)
DEFAULT_SIZE = Mistake(
    "default-tolerance-size",
    "Your default tolerance follows the dtype, but eps is multiplied by the wrong size, or none.",
    "The factor is the length of the longer side of M, whichever side that is.",
)
RTOL_IGNORED = Mistake(
    "rtol-ignored",
    "Your count is the same whatever rtol is passed.",
    "Use the default only when rtol is None.",
)
RTOL_ALTERED = Mistake(
    "rtol-altered",
    "A given rtol is multiplied by the size of M or raised to the default before you use it.",
    "The size and eps only make the default. A caller's rtol takes the place of both.",
)
ZERO_AS_MISSING = Mistake(
    "zero-rtol-as-missing",
    "With rtol=0 you fall back on the default.",
    "`not rtol` and `rtol or ...` treat 0 like None. Test with `is None`.",
)
NOT_STRICT = Mistake(
    "rank-not-strict",
    "You also count singular values that equal the threshold.",
    "They must exceed it. Think of a matrix of zeros, where the threshold is 0 too.",
)
COUNTS_BELOW = Mistake(
    "rank-counts-below",
    "You count the singular values below the threshold.",
    "Those are the noise. The rank is the number of the others.",
)
WRONG_YARDSTICK = Mistake(
    "threshold-not-from-largest",
    "Your threshold follows the size of M, but not its largest singular value.",
    "The largest entry, the norm and the sum of the singular values are all different numbers "
    "from the largest singular value.",
)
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
NOT_A_COUNT = Mistake(
    "rank-not-a-count",
    "You pick the right singular values, but return them or their sum instead of their number.",
    "The rank is how many there are.",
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


def eps(M: Array) -> float:
    return float(np.finfo(M.dtype).eps)


def usual(M: Array) -> float:
    return max(M.shape) * eps(M)


def tolerance(M: Array, rtol: float | None) -> float:
    return usual(M) if rtol is None else rtol


def above(M: Array, threshold: float) -> int:
    return int((spectrum(M) > threshold).sum())


def relative(values: Array, rtol: float) -> int:
    return int((values > rtol * values.max()).sum())


@wrong("effective_rank", COUNTS_NOISE)
def nonzero(M: Array, rtol: float | None = None) -> int:
    return above(M, 0)


@wrong("effective_rank", COUNTS_NOISE)
def default_zero(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), 0 if rtol is None else rtol)


@wrong("effective_rank", ABSOLUTE)
def no_yardstick(M: Array, rtol: float | None = None) -> int:
    return above(M, tolerance(M, rtol))


@wrong("effective_rank", ABSOLUTE)
def floored_yardstick(M: Array, rtol: float | None = None) -> int:
    return above(M, tolerance(M, rtol) * max(spectrum(M)[0], 1))


@wrong("effective_rank", ABSOLUTE)
def given_absolute(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), usual(M)) if rtol is None else above(M, rtol)


@wrong("effective_rank", ABSOLUTE)
def always_5(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-5)


@wrong("effective_rank", ABSOLUTE)
def absolute_5(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-5 if rtol is None else rtol)


@wrong("effective_rank", ABSOLUTE)
def default_absolute_5(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-5 if rtol is None else rtol * spectrum(M)[0])


@wrong("effective_rank", ABSOLUTE)
def always_6(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-6)


@wrong("effective_rank", ABSOLUTE)
def absolute_6(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-6 if rtol is None else rtol)


@wrong("effective_rank", ABSOLUTE)
def default_absolute_6(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-6 if rtol is None else rtol * spectrum(M)[0])


@wrong("effective_rank", ABSOLUTE)
def always_7(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-7)


@wrong("effective_rank", ABSOLUTE)
def absolute_7(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-7 if rtol is None else rtol)


@wrong("effective_rank", ABSOLUTE)
def default_absolute_7(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-7 if rtol is None else rtol * spectrum(M)[0])


@wrong("effective_rank", ABSOLUTE)
def always_12(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-12)


@wrong("effective_rank", ABSOLUTE)
def absolute_12(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-12 if rtol is None else rtol)


@wrong("effective_rank", ABSOLUTE)
def default_absolute_12(M: Array, rtol: float | None = None) -> int:
    return above(M, 1e-12 if rtol is None else rtol * spectrum(M)[0])


@wrong("effective_rank", FIXED_DEFAULT)
def fixed_5(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), 1e-5 if rtol is None else rtol)


@wrong("effective_rank", FIXED_DEFAULT)
def fixed_6(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), 1e-6 if rtol is None else rtol)


@wrong("effective_rank", FIXED_DEFAULT)
def fixed_7(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), 1e-7 if rtol is None else rtol)


@wrong("effective_rank", FIXED_DEFAULT)
def fixed_12(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), 1e-12 if rtol is None else rtol)


@wrong("effective_rank", FIXED_DEFAULT)
def fixed_15(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), 1e-15 if rtol is None else rtol)


@wrong("effective_rank", FIXED_DEFAULT)
def double_eps(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), max(M.shape) * 2.0**-52 if rtol is None else rtol)


@wrong("effective_rank", FIXED_DEFAULT)
def single_eps(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), max(M.shape) * 2.0**-23 if rtol is None else rtol)


@wrong("effective_rank", DEFAULT_SIZE)
def bare_eps(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), eps(M) if rtol is None else rtol)


@wrong("effective_rank", DEFAULT_SIZE)
def shorter_side(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), min(M.shape) * eps(M) if rtol is None else rtol)


@wrong("effective_rank", DEFAULT_SIZE)
def row_count(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), M.shape[0] * eps(M) if rtol is None else rtol)


@wrong("effective_rank", DEFAULT_SIZE)
def column_count(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), M.shape[1] * eps(M) if rtol is None else rtol)


@wrong("effective_rank", DEFAULT_SIZE)
def entry_count(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), M.size * eps(M) if rtol is None else rtol)


@wrong("effective_rank", RTOL_IGNORED)
def always_default(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), usual(M))


@wrong("effective_rank", RTOL_ALTERED)
def times_size(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), usual(M) if rtol is None else rtol * max(M.shape))


@wrong("effective_rank", RTOL_ALTERED)
def at_least_default(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), usual(M) if rtol is None else max(rtol, usual(M)))


@wrong("effective_rank", ZERO_AS_MISSING)
def rtol_or_default(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M), rtol or usual(M))


@wrong("effective_rank", NOT_STRICT)
def or_equal(M: Array, rtol: float | None = None) -> int:
    values = spectrum(M)
    return int((values >= tolerance(M, rtol) * values[0]).sum())


@wrong("effective_rank", NOT_STRICT)
def or_equal_guarded(M: Array, rtol: float | None = None) -> int:
    return or_equal(M, rtol) if M.any() else 0


@wrong("effective_rank", COUNTS_BELOW)
def below(M: Array, rtol: float | None = None) -> int:
    return min(M.shape) - or_equal(M, rtol)


@wrong("effective_rank", COUNTS_BELOW)
def at_or_below(M: Array, rtol: float | None = None) -> int:
    return min(M.shape) - relative(spectrum(M), tolerance(M, rtol))


@wrong("effective_rank", NOT_A_COUNT)
def sums_values(M: Array, rtol: float | None = None) -> int:
    values = spectrum(M)
    return values[values > tolerance(M, rtol) * values[0]].sum()


@wrong("effective_rank", WRONG_YARDSTICK)
def by_sum(M: Array, rtol: float | None = None) -> int:
    return above(M, tolerance(M, rtol) * spectrum(M).sum())


@wrong("effective_rank", WRONG_YARDSTICK)
def by_norm(M: Array, rtol: float | None = None) -> int:
    return above(M, tolerance(M, rtol) * float(np.linalg.norm(M)))


@wrong("effective_rank", WRONG_YARDSTICK)
def by_smallest(M: Array, rtol: float | None = None) -> int:
    return above(M, tolerance(M, rtol) * spectrum(M)[-1])


@wrong("effective_rank", WRONG_YARDSTICK)
def by_entry(M: Array, rtol: float | None = None) -> int:
    return above(M, tolerance(M, rtol) * np.abs(M).max())


@wrong("effective_rank", EIGENVALUES)
def by_eigenvalues(M: Array, rtol: float | None = None) -> int:
    return relative(sizes(np.linalg.eigvals(M)), tolerance(M, rtol))


@wrong("effective_rank", EIGENVALUES)
def by_eigh(M: Array, rtol: float | None = None) -> int:
    return relative(sizes(np.linalg.eigvalsh(M)), tolerance(M, rtol))


@wrong("effective_rank", SQUARED)
def of_squares(M: Array, rtol: float | None = None) -> int:
    return relative(spectrum(M) ** 2, tolerance(M, rtol))


@wrong("effective_rank", LIBRARY_SHORTCUT)
def library_rank(M: Array, rtol: float | None = None) -> int:
    from numpy.linalg import matrix_rank as count

    return int(count(M, rtol=rtol))


@wrong("effective_rank", COUNTS_ALL)
def length_of_comparison(M: Array, rtol: float | None = None) -> int:
    return len(spectrum(M) > 0)


@wrong("effective_rank", NO_DEFAULT)
def none_times_largest(M: Array, rtol: Any = None) -> int:
    return relative(spectrum(M), rtol)


@wrong("effective_rank", NEARLY_ZERO)
def close_to_zero(M: Array, rtol: float | None = None) -> int:
    return 0 if np.allclose(M, 0) else relative(spectrum(M), tolerance(M, rtol))


@wrong("effective_rank", FIXED_DEFAULT)
def rtol_or_double_eps(M: Array, rtol: float | None = None) -> int:
    return double_eps(M, rtol or None)


@wrong("effective_rank", WHOLE_SVD)
def largest_of_whole_svd(M: Array, rtol: float | None = None) -> int:
    s: Any = np.linalg.svd(M)
    return relative(s, tolerance(M, rtol))


@wrong("effective_rank", WHOLE_SVD)
def first_of_whole_svd(M: Array, rtol: float | None = None) -> int:
    s: Any = np.linalg.svd(M)
    return int(np.sum(s > tolerance(M, rtol) * s[0]))
