"""Wrong answers to `is_symmetric`."""

from typing import Any

import numpy as np

from qkv_grader.authoring import Mistake, wrong

from .causes import NOT_SQUARE

EXACT = Mistake(
    "exact-equality",
    "You reject a matrix for any gap at all, however far below the limit it is.",
    "Rounding leaves tiny gaps in matrices that are symmetric on paper. Compare the asymmetry "
    "with the limit that `rtol` sets.",
)
ABSOLUTE = Mistake(
    "absolute-tolerance",
    "Your limit does not follow the size of the entries: large matrices fail for harmless gaps, "
    "and tiny ones pass with real ones.",
    "`rtol` is a fraction of the largest absolute entry, not a limit by itself.",
)
ENTRYWISE = Mistake(
    "entrywise-tolerance",
    "You judge each gap against the entries of its own pair, as `np.allclose` does.",
    "The exercise has one limit for the whole matrix, set by its largest absolute entry.",
)
FLOOR = Mistake(
    "tolerance-floor",
    "A matrix of tiny entries passes even when it is far from symmetric.",
    "Your limit has a fixed part, such as an added constant or a minimum. It should shrink with "
    "the entries all the way to 0.",
)
SIGNED_MAX = Mistake(
    "limit-from-signed-maximum",
    "Your limit is too small when the entry of largest size is negative.",
    "Drop the signs before you look for the largest entry.",
)
OTHER_SIZE = Mistake(
    "other-matrix-size",
    "You measure the gaps or the matrix by a norm or a mean, so matrices near the limit are "
    "misjudged.",
    "Both sides of the inequality use a single largest value: the largest gap, and the largest "
    "absolute entry.",
)
STRICT = Mistake(
    "strict-limit",
    "A gap exactly at the limit is rejected, and so is a matrix of zeros.",
    "Look at the sign in the inequality: equality passes.",
)
ZERO_DIVISION = Mistake(
    "zero-matrix-rejected",
    "A matrix of zeros is rejected, although other gaps at the limit pass.",
    "Dividing by its largest entry gives 0 / 0. The inequality as written needs no division.",
)
RTOL_IGNORED = Mistake(
    "rtol-ignored",
    "The default tolerance works, but an `rtol` given by the caller is not always used.",
    "Look for a constant in place of the argument, or for `rtol or ...`, which replaces 0.",
)
NEGATED = Mistake(
    "symmetry-negated",
    "You return True for asymmetric matrices and False for symmetric ones.",
    "Check the direction of the comparison: a small asymmetry means symmetric.",
)
ARRAY = Mistake(
    "array-of-verdicts",
    "You return an array of truth values, one for each entry.",
    "Reduce the gaps to one number before you compare.",
)
ABS_FIRST = Mistake(
    "abs-before-subtracting",
    "You drop the signs before you subtract, so 2 and -2 count as equal.",
    "Subtract first, and take the size of the difference.",
)
DIAGONAL_LIMIT = Mistake(
    "limit-from-diagonal",
    "Your limit is too small when the entry of largest size lies off the diagonal.",
    "The diagonal is not always the largest part of a matrix. Look at every entry.",
)
SOME_GAPS = Mistake(
    "some-gaps-unseen",
    "You pass some clearly asymmetric matrices, as if not every gap had to be small.",
    "One large gap is enough to fail, whichever entry of the pair is the larger. Look for `any` in "
    "place of `all`, a missing absolute value, or a `return` inside a loop.",
)


def square(S: np.ndarray) -> bool:
    return S.shape[0] == S.shape[1]


def gap(S: np.ndarray) -> float:
    return np.abs(S - S.T).max()


def peak(S: np.ndarray) -> float:
    return np.abs(S).max()


@wrong("is_symmetric", EXACT)
def equal_to_transpose(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return np.array_equal(S, S.T)


@wrong("is_symmetric", EXACT)
def equal_without_shape_check(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return (S == S.T).all()


@wrong("is_symmetric", ABSOLUTE)
def within_rtol(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= rtol


@wrong("is_symmetric", ABSOLUTE)
def below_rtol(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) < rtol


@wrong("is_symmetric", ABSOLUTE)
def within_rtol_without_shape_check(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return gap(S) <= rtol


@wrong("is_symmetric", ABSOLUTE)
def below_rtol_without_shape_check(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return gap(S) < rtol


@wrong("is_symmetric", ABSOLUTE)
def within_a_constant(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= 1e-5


@wrong("is_symmetric", ABSOLUTE)
def within_a_small_constant(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= 1e-8


@wrong("is_symmetric", ENTRYWISE)
def allclose(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and np.allclose(S, S.T, rtol=rtol)


@wrong("is_symmetric", ENTRYWISE)
def allclose_with_defaults(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and np.allclose(S, S.T)


@wrong("is_symmetric", ENTRYWISE)
def allclose_without_allowance(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and np.allclose(S, S.T, rtol=rtol, atol=0)


@wrong("is_symmetric", ENTRYWISE)
def allclose_with_rtol_as_allowance(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and np.allclose(S, S.T, atol=rtol)


@wrong("is_symmetric", ENTRYWISE)
def allclose_with_limit_as_allowance(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and np.allclose(S, S.T, atol=rtol * peak(S))


@wrong("is_symmetric", ENTRYWISE)
def allclose_without_shape_check(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return np.allclose(S, S.T, rtol=rtol)


@wrong("is_symmetric", ENTRYWISE)
def allclose_with_defaults_without_shape_check(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return np.allclose(S, S.T)


@wrong("is_symmetric", FLOOR)
def size_at_least_one(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= rtol * max(1, peak(S))


@wrong("is_symmetric", FLOOR)
def allowance_added(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= rtol * peak(S) + 1e-8


@wrong("is_symmetric", FLOOR)
def small_allowance_added(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= rtol * peak(S) + 1e-12


@wrong("is_symmetric", FLOOR)
def divisor_padded(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) / (peak(S) + 1e-12) <= rtol


@wrong("is_symmetric", SIGNED_MAX)
def largest_signed_entry(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= rtol * S.max()


@wrong("is_symmetric", SIGNED_MAX)
def largest_signed_entry_without_shape_check(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return gap(S) <= rtol * S.max()


@wrong("is_symmetric", OTHER_SIZE)
def both_norms(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and np.linalg.norm(S - S.T) <= rtol * np.linalg.norm(S)


@wrong("is_symmetric", OTHER_SIZE)
def limit_from_norm(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= rtol * np.linalg.norm(S)


@wrong("is_symmetric", OTHER_SIZE)
def limit_from_mean(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= rtol * np.abs(S).mean()


@wrong("is_symmetric", OTHER_SIZE)
def mean_gap(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and np.abs(S - S.T).mean() <= rtol * peak(S)


@wrong("is_symmetric", OTHER_SIZE)
def norm_of_gaps(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and np.linalg.norm(S - S.T) <= rtol * peak(S)


@wrong("is_symmetric", STRICT)
def strictly_below(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) < rtol * peak(S)


@wrong("is_symmetric", STRICT)
def strictly_below_without_shape_check(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return gap(S) < rtol * peak(S)


@wrong("is_symmetric", STRICT)
def ratio_strictly_below(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) / peak(S) < rtol


@wrong("is_symmetric", ZERO_DIVISION)
def ratio(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) / peak(S) <= rtol


@wrong("is_symmetric", ZERO_DIVISION)
def ratio_without_shape_check(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return gap(S) / peak(S) <= rtol


@wrong("is_symmetric", RTOL_IGNORED)
def constant_tolerance(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= 1e-5 * peak(S)


@wrong("is_symmetric", RTOL_IGNORED)
def zero_replaced(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= (rtol or 1e-5) * peak(S)


@wrong("is_symmetric", NOT_SQUARE)
def unchecked(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return gap(S) <= rtol * peak(S)


@wrong("is_symmetric", NOT_SQUARE)
def checked_too_late(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return gap(S) <= rtol * peak(S) and square(S)


@wrong("is_symmetric", NOT_SQUARE)
def leading_square(S: np.ndarray, rtol: float = 1e-5) -> Any:
    n = min(S.shape)
    return gap(S[:n, :n]) <= rtol * peak(S)


@wrong("is_symmetric", NOT_SQUARE)
def error_caught(S: np.ndarray, rtol: float = 1e-5) -> Any:
    try:
        return gap(S) <= rtol * peak(S)
    except ValueError:
        return False


@wrong("is_symmetric", DIAGONAL_LIMIT)
def largest_diagonal_entry(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= rtol * peak(np.diag(S))


@wrong("is_symmetric", SOME_GAPS)
def signed_upper_triangle(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and np.triu(S - S.T).max() <= rtol * peak(S)


@wrong("is_symmetric", SOME_GAPS)
def any_gap_small(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and (np.abs(S - S.T) <= rtol * peak(S)).any()


@wrong("is_symmetric", NEGATED)
def above_limit(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) > rtol * peak(S)


@wrong("is_symmetric", NEGATED)
def at_or_above_limit(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) >= rtol * peak(S)


@wrong("is_symmetric", ARRAY)
def each_gap_compared(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and np.abs(S - S.T) <= rtol * peak(S)


@wrong("is_symmetric", ARRAY)
def each_entry_its_own_limit(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(S) <= rtol * np.abs(S)


@wrong("is_symmetric", ABS_FIRST)
def gaps_between_sizes(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return square(S) and gap(np.abs(S)) <= rtol * peak(S)
