"""Wrong answers to `attention_shares` and `self_attention_counterexample`."""

from typing import Any

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS, SWAPPED_RESULTS
from qkv_grader.authoring import Mistake, wrong

WRONG_COUNT = Mistake(
    "off-diagonal-count",
    "Your diagonal mean is right, but the other weights' sum is divided by the wrong count.",
    "Count the entries off the diagonal of a 3 × 3 matrix by hand. A diagonal that was set to 0 "
    "still counts in a mean, and `a / b * c` is not `a / (b * c)`.",
)
ALL_OTHERS = Mistake(
    "share-of-all-others",
    "Your second number is what a token gives all the others together.",
    "The exercise asks for the mean weight on one other token. How many others does each token "
    "have?",
)
DIAGONAL_INCLUDED = Mistake(
    "diagonal-included",
    "Your second number does not leave out exactly the diagonal weights.",
    "Take the diagonal's sum out of the total first. Subtracting `np.diag(P)` from P does not do "
    "that: it is a vector, and broadcasts over every row.",
)
SUMS = Mistake(
    "sums-for-means",
    "You return a sum where the exercise asks for a mean.",
    "Divide each sum by the number of weights that went into it.",
)
DIAGONAL_DILUTED = Mistake(
    "diagonal-count",
    "Your diagonal sum is divided by the size of the whole matrix.",
    "There are only n diagonal weights, while `P.size` is n². Zeros left in the other places "
    "still count in a mean.",
)
TRIANGLE = Mistake(
    "one-triangle",
    "Your second number uses the weights on one side of the diagonal only.",
    "Weights need not be symmetric, even when the scores are. Use both sides.",
)
ZEROS_DROPPED = Mistake(
    "zero-weights-dropped",
    "Weights of 0 are left out of your mean.",
    "Choose the entries by their position, not by their value. A masked weight of 0 counts like "
    "any other.",
)
ASSUMES_TOTAL = Mistake(
    "assumes-rows-sum-to-one",
    "Your result is right only when every row sums to 1.",
    "A fully blocked row sums to 0. Add up the weights that are really there.",
)
SOFTMAX_AGAIN = Mistake(
    "shares-softmax-twice",
    "You apply a softmax to P before you take the means.",
    "The input already holds weights, not scores. Use them as they are.",
)
NOT_A_MATRIX = Mistake(
    "not-a-token-matrix",
    "Your result is not one matrix of real numbers.",
    "Return only X, with two axes: a row for each token and a column for each feature.",
)
NOT_FINITE = Mistake(
    "tokens-not-finite",
    "Your tokens contain inf or nan.",
    "Such tokens have no meaningful scores. Small whole numbers are enough.",
)
ONE_TOKEN = Mistake(
    "single-token",
    "Your array has one row, so there is no other token to prefer.",
    "Tokens are rows. You need at least two.",
)
TIE = Mistake(
    "tie-with-self",
    "One of your tokens weighs another exactly as much as itself, but none weighs another more.",
    "A token of zeros ties with everything, so avoid those. Otherwise you are on the boundary: "
    "which change to the other token would raise the dot product a little further?",
)
EQUAL_LENGTHS = Mistake(
    "equal-lengths",
    "All your tokens have the same length, and each weighs itself highest.",
    "Write the dot products with lengths and a cosine. With equal lengths, can any angle make a "
    "rival win?",
)
PREFERS_ITSELF = Mistake(
    "each-prefers-itself",
    "Each of your tokens still weighs itself highest.",
    "Compare entries within one row of the scores, not down a column. Both the lengths and the "
    "angle between two tokens count, and random tokens with many features are nearly at right "
    "angles.",
)
DIAGONAL_LOST = Mistake(
    "diagonal-read-as-zero",
    "Your second number is right, but your diagonal mean is always 0.",
    "If you clear the diagonal, take its mean first. `np.diag` and `.diagonal()` give a view, "
    "which changes when the matrix does.",
)
NOT_AVERAGED = Mistake(
    "shares-not-reduced",
    "You return arrays of weights instead of two numbers.",
    "Each result is one mean over the whole matrix, not a value for each token.",
)
AS_DICT = Mistake(
    "shares-in-a-dict",
    "The two numbers are right, but they come in a dict.",
    "Return them as a tuple, with the diagonal mean first.",
)
BRACKETS = Mistake(
    "shares-brackets",
    "Your diagonal mean is right, but your second number divides before it subtracts.",
    "Division comes before subtraction. Put brackets round the whole numerator and the whole "
    "denominator.",
)


def own(P: np.ndarray) -> float:
    return np.trace(P) / len(P)


def rest(P: np.ndarray) -> float:
    return P.sum() - np.trace(P)


def pairs(P: np.ndarray) -> int:
    return P.size - len(P)


@wrong("attention_shares", WRONG_COUNT)
def over_every_entry(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), rest(P) / P.size


@wrong("attention_shares", WRONG_COUNT)
def over_one_row(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), rest(P) / (len(P) - 1)


@wrong("attention_shares", WRONG_COUNT)
def over_unordered_pairs(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), rest(P) / (pairs(P) / 2)


@wrong("attention_shares", WRONG_COUNT)
def over_smaller_square(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), rest(P) / (len(P) - 1) ** 2


@wrong("attention_shares", WRONG_COUNT)
def over_all_but_one(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), rest(P) / (P.size - 1)


@wrong("attention_shares", WRONG_COUNT)
def brackets_missing(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), rest(P) / len(P) * (len(P) - 1)


@wrong("attention_shares", ALL_OTHERS)
def remainder(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), 1 - own(P)


@wrong("attention_shares", ALL_OTHERS)
def mean_row_total(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), rest(P) / len(P)


@wrong("attention_shares", DIAGONAL_INCLUDED)
def mean_of_everything(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), P.mean()


@wrong("attention_shares", DIAGONAL_INCLUDED)
def total_over_pairs(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), P.sum() / pairs(P)


@wrong("attention_shares", DIAGONAL_INCLUDED)
def mean_taken_from_total(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), (P.sum() - own(P)) / pairs(P)


@wrong("attention_shares", DIAGONAL_INCLUDED)
def vector_subtracted(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), (P - np.diag(P)).sum() / pairs(P)


@wrong("attention_shares", DIAGONAL_INCLUDED)
def mean_with_vector_subtracted(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), (P - np.diag(P)).mean()


@wrong("attention_shares", DIAGONAL_INCLUDED)
def identity_subtracted(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), (P - np.eye(len(P))).sum() / pairs(P)


@wrong("attention_shares", SUMS)
def both_sums(P: np.ndarray) -> tuple[Any, Any]:
    return np.trace(P), rest(P)


@wrong("attention_shares", SUMS)
def diagonal_sum(P: np.ndarray) -> tuple[Any, Any]:
    return np.trace(P), rest(P) / pairs(P)


@wrong("attention_shares", SUMS)
def other_sum(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), rest(P)


@wrong("attention_shares", DIAGONAL_DILUTED)
def both_over_every_entry(P: np.ndarray) -> tuple[Any, Any]:
    return np.trace(P) / P.size, rest(P) / P.size


@wrong("attention_shares", DIAGONAL_DILUTED)
def diagonal_over_every_entry(P: np.ndarray) -> tuple[Any, Any]:
    return np.trace(P) / P.size, rest(P) / pairs(P)


@wrong("attention_shares", TRIANGLE)
def above_the_diagonal(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), P[np.triu_indices(len(P), 1)].mean()


@wrong("attention_shares", TRIANGLE)
def below_the_diagonal(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), P[np.tril_indices(len(P), -1)].mean()


@wrong("attention_shares", ZEROS_DROPPED)
def positive_others(P: np.ndarray) -> tuple[Any, Any]:
    others = P - np.diag(np.diag(P))
    return own(P), others[others > 0].mean()


@wrong("attention_shares", ASSUMES_TOTAL)
def remainder_shared_out(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), (1 - own(P)) / (len(P) - 1)


@wrong("attention_shares", SOFTMAX_AGAIN)
def weights_as_scores(P: np.ndarray) -> tuple[Any, Any]:
    P = np.exp(P) / np.exp(P).sum(axis=-1, keepdims=True)
    return own(P), rest(P) / pairs(P)


@wrong("attention_shares", BRACKETS)
def only_the_trace_divided(P: np.ndarray) -> tuple[Any, Any]:
    return own(P), P.sum() - np.trace(P) / pairs(P)


@wrong("attention_shares", DIAGONAL_DILUTED)
def size_for_side(P: np.ndarray) -> tuple[Any, Any]:
    return np.trace(P) / P.size, rest(P) / (P.size * (P.size - 1))


@wrong("attention_shares", DIAGONAL_LOST)
def view_of_cleared_diagonal(P: np.ndarray) -> tuple[Any, Any]:
    return 0.0, rest(P) / pairs(P)


@wrong("attention_shares", NOT_AVERAGED)
def one_pair_for_each_token(P: np.ndarray) -> tuple[Any, Any]:
    return np.diag(P), (P.sum(axis=-1) - np.diag(P)) / (len(P) - 1)


@wrong("attention_shares", NOT_AVERAGED)
def weights_only_selected(P: np.ndarray) -> tuple[Any, Any]:
    return np.diag(P), P[~np.eye(len(P), dtype=bool)]


@wrong("attention_shares", AS_DICT)
def named_shares(P: np.ndarray) -> dict[str, Any]:
    return {"self": own(P), "other": rest(P) / pairs(P)}


@wrong("attention_shares", SWAPPED_RESULTS)
def others_first(P: np.ndarray) -> tuple[Any, Any]:
    return rest(P) / pairs(P), own(P)


@wrong("attention_shares", CHANGES_ARGUMENTS)
def diagonal_cleared(P: np.ndarray) -> tuple[Any, Any]:
    diagonal = own(P)
    np.fill_diagonal(P, 0)
    return diagonal, P.sum() / pairs(P)


@wrong("self_attention_counterexample", NOT_A_MATRIX)
def flat() -> Any:
    return np.array([1.0, -1.0])


@wrong("self_attention_counterexample", NOT_FINITE)
def infinite() -> Any:
    return np.array([[1.0, 0.0], [np.inf, 0.0]])


@wrong("self_attention_counterexample", ONE_TOKEN)
def one_row() -> Any:
    return np.array([[1.0, -1.0]])


@wrong("self_attention_counterexample", TIE)
def duplicates() -> Any:
    return np.ones((2, 3))


@wrong("self_attention_counterexample", TIE)
def zero_token() -> Any:
    return np.array([[0.0, 0.0], [1.0, 2.0]])


@wrong("self_attention_counterexample", EQUAL_LENGTHS)
def unit_vectors() -> Any:
    return np.array([[1.0, 0.0], [0.8, 0.6]])


@wrong("self_attention_counterexample", PREFERS_ITSELF)
def right_angle() -> Any:
    return np.array([[1.0, 0.0], [0.0, 5.0]])


@wrong("self_attention_counterexample", PREFERS_ITSELF)
def random_tokens() -> Any:
    return np.random.default_rng(11).standard_normal((8, 32))
