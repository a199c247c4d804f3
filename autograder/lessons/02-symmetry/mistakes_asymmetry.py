"""Wrong answers to `asymmetry`."""

from typing import Any

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS, LOSES_PRECISION
from qkv_grader.authoring import Mistake, wrong

ALL_GAPS = Mistake(
    "combines-all-gaps",
    "You combine several gaps into a sum, a mean or a norm.",
    "The asymmetry is the single largest gap.",
)
NOT_REDUCED = Mistake(
    "gaps-not-reduced",
    "You return an array of gaps instead of one number.",
    "Take the largest over the whole matrix, not along one axis.",
)
ABS_FIRST = Mistake(
    "abs-before-subtracting",
    "You drop the signs before you subtract, so 2 and -2 count as equal.",
    "Subtract first, and take the size of the difference.",
)
SIGNED = Mistake(
    "signed-gap",
    "Your result depends on which entry of a pair is the larger, or comes out negative.",
    "A gap is a size. If you look at only one triangle, or pick an entry by its size, drop its "
    "sign too.",
)
RESCALED = Mistake(
    "rescaled-gap",
    "You return the largest gap halved, squared or divided by the size of the matrix's entries.",
    "The asymmetry is the gap itself, in the same units as the entries.",
)
WRONG_MIRROR = Mistake(
    "wrong-mirror",
    "You do not take the difference between each entry and its mirror image across the diagonal.",
    "The mirror image of row i, column j is row j, column i. Check both the transpose and the "
    "minus sign.",
)
TRUTH_VALUE = Mistake(
    "truth-value-for-gap",
    "You return whether the matrix is symmetric, not how far from symmetric it is.",
    "This exercise asks for a number. The yes-or-no test comes next.",
)
ALWAYS_ZERO = Mistake(
    "asymmetry-always-zero",
    "You get 0 even for matrices that are far from symmetric.",
    "Signed differences cancel in a sum, the smallest gap is always 0, and a matrix has the same "
    "maximum as its transpose. Form each gap first, then take the largest.",
)
NO_PAIRS = Mistake(
    "no-mirrored-pairs",
    "A 1 × 1 matrix raises an error, because it has no entries off the diagonal.",
    "The gaps on the diagonal are 0, so there is no need to leave them out.",
)
GAP_LOST = Mistake(
    "gap-lost-in-float32",
    "A small gap between large entries is lost, as happens when float64 entries are cast to "
    "float32.",
    "float32 keeps about seven digits. Subtract the entries in the dtype that they come in.",
)
ROUNDED = Mistake(
    "gap-rounded-away",
    "Ordinary gaps are right, but a very small one comes out as 0.",
    "Return the gap as it is, with no rounding or threshold. Tolerances belong to the next "
    "exercise.",
)
POSITION = Mistake(
    "position-for-gap",
    "You return where the largest gap is, not how large it is.",
    "`argmax` gives an index. The exercise asks for the value there.",
)
PAIRS_SKIPPED = Mistake(
    "some-pairs-skipped",
    "You look at only some of the mirrored pairs.",
    "Check the ranges of your loops, and whether `return` is indented inside one.",
)
FEW_DIGITS = Mistake(
    "gap-rounded",
    "Your result is rounded to a few decimals.",
    "Return the gap with all its digits.",
)


def gaps(S: np.ndarray) -> np.ndarray:
    return np.abs(S - S.T)


@wrong("asymmetry", ALL_GAPS)
def total(S: np.ndarray) -> Any:
    return gaps(S).sum()


@wrong("asymmetry", ALL_GAPS)
def total_of_one_triangle(S: np.ndarray) -> Any:
    return gaps(S).sum() / 2


@wrong("asymmetry", ALL_GAPS)
def mean(S: np.ndarray) -> Any:
    return gaps(S).mean()


@wrong("asymmetry", ALL_GAPS)
def frobenius_norm(S: np.ndarray) -> Any:
    return np.linalg.norm(S - S.T)


@wrong("asymmetry", ALL_GAPS)
def infinity_norm(S: np.ndarray) -> Any:
    return np.linalg.norm(S - S.T, np.inf)


@wrong("asymmetry", ALL_GAPS)
def spectral_norm(S: np.ndarray) -> Any:
    return np.linalg.norm(S - S.T, 2)


@wrong("asymmetry", NOT_REDUCED)
def every_gap(S: np.ndarray) -> Any:
    return gaps(S)


@wrong("asymmetry", NOT_REDUCED)
def every_difference(S: np.ndarray) -> Any:
    return S - S.T


@wrong("asymmetry", NOT_REDUCED)
def largest_in_each_row(S: np.ndarray) -> Any:
    return gaps(S).max(axis=-1)


@wrong("asymmetry", ABS_FIRST)
def gaps_between_sizes(S: np.ndarray) -> Any:
    return gaps(np.abs(S)).max()


@wrong("asymmetry", SIGNED)
def upper_triangle(S: np.ndarray) -> Any:
    return np.triu(S - S.T).max()


@wrong("asymmetry", SIGNED)
def lower_triangle(S: np.ndarray) -> Any:
    return np.tril(S - S.T).max()


@wrong("asymmetry", SIGNED)
def entry_of_largest_size(S: np.ndarray) -> Any:
    return (S - S.T).flat[gaps(S).argmax()]


@wrong("asymmetry", SIGNED)
def most_negative_difference(S: np.ndarray) -> Any:
    return (S - S.T).min()


@wrong("asymmetry", RESCALED)
def halved(S: np.ndarray) -> Any:
    return gaps(S).max() / 2


@wrong("asymmetry", RESCALED)
def squared(S: np.ndarray) -> Any:
    return gaps(S).max() ** 2


@wrong("asymmetry", RESCALED)
def relative(S: np.ndarray) -> Any:
    return gaps(S).max() / np.abs(S).max()


@wrong("asymmetry", WRONG_MIRROR)
def transpose_added(S: np.ndarray) -> Any:
    return np.abs(S + S.T).max()


@wrong("asymmetry", WRONG_MIRROR)
def turned_half_round(S: np.ndarray) -> Any:
    return np.abs(S - np.flip(S)).max()


@wrong("asymmetry", WRONG_MIRROR)
def flipped_sideways(S: np.ndarray) -> Any:
    return np.abs(S - np.fliplr(S)).max()


@wrong("asymmetry", WRONG_MIRROR)
def flipped_upside_down(S: np.ndarray) -> Any:
    return np.abs(S - np.flipud(S)).max()


@wrong("asymmetry", WRONG_MIRROR)
def triangles_subtracted(S: np.ndarray) -> Any:
    return np.abs(np.triu(S, 1) - np.tril(S, -1)).max()


@wrong("asymmetry", ALWAYS_ZERO)
def maxima_subtracted(S: np.ndarray) -> Any:
    return abs(S.max() - S.T.max())


@wrong("asymmetry", NO_PAIRS)
def off_diagonal_only(S: np.ndarray) -> Any:
    return gaps(S)[np.triu_indices(len(S), 1)].max()


@wrong("asymmetry", POSITION)
def index_of_largest(S: np.ndarray) -> Any:
    return gaps(S).argmax()


@wrong("asymmetry", PAIRS_SKIPPED)
def returned_inside_loop(S: np.ndarray) -> Any:
    return gaps(S)[0].max()


@wrong("asymmetry", TRUTH_VALUE)
def whether_symmetric(S: np.ndarray) -> Any:
    return np.allclose(S, S.T)


@wrong("asymmetry", TRUTH_VALUE)
def whether_asymmetric(S: np.ndarray) -> Any:
    return not np.allclose(S, S.T)


@wrong("asymmetry", ROUNDED)
def rounded(S: np.ndarray) -> Any:
    return round(gaps(S).max(), 8)


@wrong("asymmetry", ROUNDED)
def zero_if_close(S: np.ndarray) -> Any:
    return 0.0 if np.allclose(S, S.T) else gaps(S).max()


@wrong("asymmetry", FEW_DIGITS)
def four_decimals(S: np.ndarray) -> Any:
    return round(gaps(S).max(), 4)


@wrong("asymmetry", GAP_LOST)
def through_float32(S: np.ndarray) -> Any:
    return gaps(S.astype(np.float32)).max()


@wrong("asymmetry", LOSES_PRECISION)
def result_in_float32(S: np.ndarray) -> Any:
    return np.float32(gaps(S).max())


@wrong("asymmetry", CHANGES_ARGUMENTS)
def subtracted_in_place(S: np.ndarray) -> Any:
    S -= S.T
    return np.abs(S).max()
