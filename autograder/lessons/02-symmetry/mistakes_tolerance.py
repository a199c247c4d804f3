"""Wrong answers to `is_symmetric`."""

import numpy as np

from qkv_grader.authoring import edits_of

from .causes import NOT_SQUARE
from .mistakes_asymmetry import ABS_FIRST


def is_symmetric(S: np.ndarray, rtol: float = 1e-5) -> bool:
    if S.shape[0] != S.shape[1]:
        return False
    gaps = np.abs(S - S.T)
    peak = np.abs(S).max()
    return gaps.max() <= rtol * peak


check = edits_of(is_symmetric)
COMPARISON = "gaps.max() <= rtol * peak"
SHAPE_CHECK = "if S.shape[0] != S.shape[1]: return False"
# Often made together with another mistake.
UNCHECKED = {SHAPE_CHECK: ""}

check.wrong(
    "exact-equality",
    "You reject a matrix for any gap at all, however far below the limit it is.",
    "Rounding leaves tiny gaps in matrices that are symmetric on paper. Compare the asymmetry "
    "with the limit that `rtol` sets.",
    equal_to_transpose={COMPARISON: "np.array_equal(S, S.T)"},
    equal_unchecked=UNCHECKED | {COMPARISON: "(S == S.T).all()"},
)
check.wrong(
    "absolute-tolerance",
    "Your limit does not grow and shrink with the entries.",
    "`rtol` is a fraction of the largest absolute entry, not a limit by itself.",
    within_rtol={"rtol * peak": "rtol"},
    below_rtol={"<= rtol * peak": "< rtol"},
    within_rtol_unchecked=UNCHECKED | {"rtol * peak": "rtol"},
    below_rtol_unchecked=UNCHECKED | {"<= rtol * peak": "< rtol"},
    within_a_constant={"rtol * peak": "1e-5"},
    within_a_small_constant={"rtol * peak": "1e-8"},
)
check.wrong(
    "entrywise-tolerance",
    "Your limit differs from pair to pair: it depends on the two entries being compared.",
    "The exercise has one limit for the whole matrix, set by its largest absolute entry. Compare "
    "every gap with that number alone.",
    allclose={COMPARISON: "np.allclose(S, S.T, rtol=rtol)"},
    allclose_with_defaults={COMPARISON: "np.allclose(S, S.T)"},
    allclose_without_allowance={COMPARISON: "np.allclose(S, S.T, rtol=rtol, atol=0)"},
    allclose_with_rtol_as_allowance={COMPARISON: "np.allclose(S, S.T, atol=rtol)"},
    allclose_with_limit_as_allowance={COMPARISON: "np.allclose(S, S.T, atol=rtol * peak)"},
    allclose_unchecked=UNCHECKED | {COMPARISON: "np.allclose(S, S.T, rtol=rtol)"},
    allclose_with_defaults_unchecked=UNCHECKED | {COMPARISON: "np.allclose(S, S.T)"},
)
check.wrong(
    "tolerance-floor",
    "Your limit has a fixed part, which lets tiny asymmetric matrices pass.",
    "The limit should shrink with the entries all the way to 0, with nothing added and no minimum.",
    size_at_least_one={"rtol * peak": "rtol * max(1, peak)"},
    allowance_added={"rtol * peak": "rtol * peak + 1e-8"},
    small_allowance_added={"rtol * peak": "rtol * peak + 1e-12"},
    divisor_padded={COMPARISON: "gaps.max() / (peak + 1e-12) <= rtol"},
)
check.wrong(
    "limit-from-signed-maximum",
    "Your limit misses the entry of largest size when that entry is negative.",
    "Drop the signs before you look for the largest entry.",
    largest_signed_entry={"np.abs(S)": "S"},
    largest_signed_entry_unchecked=UNCHECKED | {"np.abs(S)": "S"},
)
check.wrong(
    "other-matrix-size",
    "You measure the gaps or the matrix by a norm or a mean.",
    "Both sides of the inequality use a single largest value: the largest gap, and the largest "
    "absolute entry.",
    both_norms={"gaps.max()": "np.linalg.norm(gaps)", "np.abs(S).max()": "np.linalg.norm(S)"},
    limit_from_norm={"np.abs(S).max()": "np.linalg.norm(S)"},
    limit_from_mean={"np.abs(S).max()": "np.abs(S).mean()"},
    mean_gap={"gaps.max()": "gaps.mean()"},
    norm_of_gaps={"gaps.max()": "np.linalg.norm(gaps)"},
)
check.wrong(
    "strict-limit",
    "A gap exactly at the limit is rejected.",
    "Look at the sign in the inequality: equality passes.",
    strictly_below={"<=": "<"},
    strictly_below_unchecked=UNCHECKED | {"<=": "<"},
    ratio_strictly_below={COMPARISON: "gaps.max() / peak < rtol"},
)
check.wrong(
    "zero-matrix-rejected",
    "A matrix of zeros is rejected.",
    "Its gap and its limit are both 0, which passes. The inequality as written needs no division, "
    "so it never meets 0 / 0.",
    ratio={COMPARISON: "gaps.max() / peak <= rtol"},
    ratio_unchecked=UNCHECKED | {COMPARISON: "gaps.max() / peak <= rtol"},
)
check.wrong(
    "rtol-ignored",
    "An `rtol` given by the caller is not always used.",
    "Build the limit from the argument as it is given, even when it is 0.",
    constant_tolerance={"rtol * peak": "1e-5 * peak"},
    zero_replaced={"rtol * peak": "(rtol or 1e-5) * peak"},
)
check.wrong(
    NOT_SQUARE,
    unchecked=UNCHECKED,
    checked_too_late=UNCHECKED | {COMPARISON: f"{COMPARISON} and S.shape[0] == S.shape[1]"},
    leading_square={SHAPE_CHECK: "n = min(S.shape)", "S - S.T": "S[:n, :n] - S[:n, :n].T"},
    error_caught={
        SHAPE_CHECK: "",
        "gaps = np.abs(S - S.T)": """
            try:
                gaps = np.abs(S - S.T)
            except ValueError:
                return False
        """,
    },
)
check.wrong(
    "limit-from-diagonal",
    "Your limit misses the entry of largest size when that lies off the diagonal.",
    "The diagonal is not always the largest part of a matrix. Look at every entry.",
    largest_diagonal_entry={"np.abs(S)": "np.abs(np.diag(S))"},
)
check.wrong(
    "some-gaps-unseen",
    "You pass some clearly asymmetric matrices, as if not every gap had to be small.",
    "One large gap is enough to fail, wherever it lies, and whichever entry of the pair is the "
    "larger.",
    signed_upper_triangle={"np.abs(S - S.T)": "np.triu(S - S.T)"},
    any_gap_small={COMPARISON: "(gaps <= rtol * peak).any()"},
)
check.wrong(
    "symmetry-negated",
    "Your verdict is reversed: a large gap counts as symmetric, and a small one does not.",
    "Check the direction of the comparison: a small asymmetry means symmetric.",
    above_limit={"<=": ">"},
    at_or_above_limit={"<=": ">="},
)
check.wrong(
    "array-of-verdicts",
    "You return an array of truth values, one for each entry.",
    "Reduce the gaps to one number before you compare.",
    each_gap_compared={"gaps.max()": "gaps"},
    each_entry_its_own_limit={"np.abs(S).max()": "np.abs(S)"},
)
check.wrong(ABS_FIRST, gaps_between_sizes={"S - S.T": "np.abs(S) - np.abs(S.T)"})
