"""Wrong answers to `asymmetry`."""

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS, LOSES_PRECISION
from qkv_grader.authoring import Mistake, edits_of


def asymmetry(S: np.ndarray) -> float:
    differences = S - S.T
    gaps = np.abs(differences)  # (n, n)
    return gaps.max()


gap = edits_of(asymmetry)

gap.wrong(
    "combines-all-gaps",
    "You combine several gaps into a sum, a mean or a norm.",
    "The asymmetry is the single largest gap.",
    total={"gaps.max()": "gaps.sum()"},
    total_of_one_triangle={"gaps.max()": "gaps.sum() / 2"},
    mean={"gaps.max()": "gaps.mean()"},
    frobenius_norm={"gaps.max()": "np.linalg.norm(differences)"},
    infinity_norm={"gaps.max()": "np.linalg.norm(differences, np.inf)"},
    spectral_norm={"gaps.max()": "np.linalg.norm(differences, 2)"},
)
gap.wrong(
    "gaps-not-reduced",
    "You return an array of gaps instead of one number.",
    "Take the largest over the whole matrix, not along one axis.",
    every_gap={"gaps.max()": "gaps"},
    every_difference={"gaps.max()": "differences"},
    largest_in_each_row={"gaps.max()": "gaps.max(axis=-1)"},
)
# Also made in `is_symmetric`.
ABS_FIRST = Mistake(
    "abs-before-subtracting",
    "You drop the signs before you subtract, so 2 and -2 count as equal.",
    "Subtract first, and take the size of the difference.",
)
gap.wrong(ABS_FIRST, gaps_between_sizes={"S - S.T": "np.abs(S) - np.abs(S.T)"})
gap.wrong(
    "signed-gap",
    "Your result depends on which entry of a pair is the larger, or comes out negative.",
    "A gap is a size. If you look at only one triangle, or pick an entry by its size, drop its "
    "sign too.",
    upper_triangle={"np.abs": "np.triu"},
    lower_triangle={"np.abs": "np.tril"},
    entry_of_largest_size={"gaps.max()": "differences.flat[gaps.argmax()]"},
    most_negative_difference={"gaps.max()": "differences.min()"},
)
gap.wrong(
    "rescaled-gap",
    "Your gap is halved, squared or divided by the size of the matrix's entries.",
    "The asymmetry is the gap itself, in the same units as the entries.",
    halved={"gaps.max()": "gaps.max() / 2"},
    squared={"gaps.max()": "gaps.max() ** 2"},
    relative={"gaps.max()": "gaps.max() / np.abs(S).max()"},
)
gap.wrong(
    "wrong-mirror",
    "You do not take the difference between each entry and its mirror image across the diagonal.",
    "The mirror image of row i, column j is row j, column i. Check both the transpose and the "
    "minus sign.",
    transpose_added={"S - S.T": "S + S.T"},
    turned_half_round={"S.T": "np.flip(S)"},
    flipped_sideways={"S.T": "np.fliplr(S)"},
    flipped_upside_down={"S.T": "np.flipud(S)"},
    triangles_subtracted={"S - S.T": "np.triu(S, 1) - np.tril(S, -1)"},
)
gap.wrong(
    "asymmetry-always-zero",
    "You get 0 even for matrices that are far from symmetric.",
    "Form the gap of each mirrored pair first, as a size, and only then take the largest. Print "
    "the gaps to see that they are not all 0.",
    maxima_subtracted={"S - S.T": "S.max() - S.T.max()"},
)
gap.wrong(
    "no-mirrored-pairs",
    "A 1 × 1 matrix raises an error, because it has no entries off the diagonal.",
    "The gaps on the diagonal are 0, so there is no need to leave them out.",
    off_diagonal_only={"gaps.max()": "gaps[np.triu_indices(len(S), 1)].max()"},
)
gap.wrong(
    "position-for-gap",
    "You return where the largest gap is, not how large it is.",
    "The exercise asks for the value of that gap, not for its index.",
    index_of_largest={"gaps.max()": "gaps.argmax()"},
)
gap.wrong(
    "some-pairs-skipped",
    "You look at only some of the mirrored pairs.",
    "The largest gap can lie in any row. Check that every pair is seen before the function "
    "returns.",
    first_row_only={"gaps.max()": "gaps[0].max()"},
)
gap.wrong(
    "truth-value-for-gap",
    "You return whether the matrix is symmetric, not how far from symmetric it is.",
    "This exercise asks for a number. The yes-or-no test comes next.",
    whether_symmetric={"gaps.max()": "np.allclose(S, S.T)"},
    whether_asymmetric={"gaps.max()": "not np.allclose(S, S.T)"},
)
gap.wrong(
    "gap-rounded-away",
    "A very small gap comes out as 0.",
    "Return the gap as it is, with no rounding or threshold. Tolerances belong to the next "
    "exercise.",
    eight_decimals={"gaps.max()": "round(gaps.max(), 8)"},
    zero_if_close={"gaps.max()": "0.0 if np.allclose(S, S.T) else gaps.max()"},
)
gap.wrong(
    "gap-rounded",
    "Your result is rounded to a few decimals.",
    "Return the gap with all its digits.",
    four_decimals={"gaps.max()": "round(gaps.max(), 4)"},
)
gap.wrong(
    "gap-lost-in-float32",
    "A small gap between large entries is lost, as happens in a cast to float32.",
    "float32 keeps about seven digits. Subtract the entries in the dtype that they come in.",
    through_float32={"S - S.T": "S.astype(np.float32) - S.T.astype(np.float32)"},
)
gap.wrong(LOSES_PRECISION, result_in_float32={"gaps.max()": "np.float32(gaps.max())"})
gap.wrong(CHANGES_ARGUMENTS, subtracted_in_place={"S - S.T": "np.subtract(S, S.T, out=S)"})
