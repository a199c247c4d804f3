"""Wrong answers to `scaled_scores`."""

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS, TRANSPOSED_RESULT
from qkv_grader.authoring import Mistake, wrong

NO_SCALING = Mistake(
    "no-scaling",
    "You return the dot products without scaling them.",
    "Step 2 is missing. Look at what the formula divides by.",
)
NO_ROOT = Mistake(
    "divides-by-width",
    "You divide the dot products by d_k itself.",
    "The typical size of a dot product grows as the square root of the width. Check that you take"
    " the root, and that you divide by it only once.",
)
MULTIPLIES = Mistake(
    "multiplies-by-scale",
    "Your dot products are multiplied by √d_k.",
    "Scaling is there to make the scores of wide vectors smaller. Check the operator, or the sign"
    " of the exponent.",
)
WRONG_AXIS = Mistake(
    "scale-from-wrong-axis",
    "You divide by the square root of a size that is not always d_k, such as the number of tokens.",
    "d_k is the number of features. It is the last axis of Q and of K as they come in, whatever "
    "batch axes come first.",
)
WRONG_SCALE = Mistake(
    "inexact-scale",
    "Your scaling is right only for some widths or values: something is rounded, halved or fixed "
    "in the code.",
    "Look for `//`, `int(...)`, a constant, or `** 1/2`, which Python reads as a power of 1 and "
    "then a division by 2.",
)
FULL_TRANSPOSE = Mistake(
    "transposes-batch-axes",
    "Plain matrices work, but with batch axes the keys' axes end up in the wrong order.",
    "`.T` and a bare `transpose` reverse every axis, and axes 0 and 1 are the tokens and features"
    " only in a plain matrix. Exchange just the last two.",
)
DOT_MIXES_BATCHES = Mistake(
    "dot-mixes-batches",
    "With batch axes your result has extra axes: every batch entry is scored against every other.",
    "`np.dot` and `np.inner` do not carry batch axes along. The `@` operator does.",
)
FIXED_RANK = Mistake(
    "fixed-number-of-axes",
    "Your function works only for a particular number of axes.",
    "There may be no batch axis, or several. Count axes from the end, or use `...` in place of "
    "named batch axes. NumPy's `transpose` needs every axis listed, while `swapaxes` takes two.",
)
NO_TRANSPOSE = Mistake(
    "keys-not-transposed",
    "Your product does not pair each query's features with each key's features.",
    "Tokens are rows in both Q and K, so the keys have to become columns. A reshape cannot do "
    "that. Nor can NumPy's `transpose(-2, -1)`, which lists the axes in the order that they "
    "already have.",
)
ELEMENTWISE = Mistake(
    "elementwise-product",
    "You multiply Q and K entry by entry, which does not pair every query with every key.",
    "Every query needs a score for every key. `*` is not the matrix product.",
)
WEIGHTS_FOR_SCORES = Mistake(
    "weights-for-scores",
    "You return weights: a softmax has been applied to the scores.",
    "This exercise stops after the scaling. A mask may still have to go in before the softmax.",
)
COSINE = Mistake(
    "cosine-scores",
    "You divide by the vectors' lengths, which gives cosines.",
    "Attention keeps the lengths. The only divisor depends on the number of features, not on "
    "their values.",
)


def products(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q @ K.swapaxes(-1, -2)


def root(Q: np.ndarray) -> float:
    return Q.shape[-1] ** 0.5


def unit(x: np.ndarray) -> np.ndarray:
    return x / np.linalg.norm(x, axis=-1, keepdims=True)


@wrong("scaled_scores", NO_SCALING)
def unscaled(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K)


@wrong("scaled_scores", NO_ROOT)
def by_width(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / Q.shape[-1]


@wrong("scaled_scores", MULTIPLIES)
def times_root(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) * root(Q)


@wrong("scaled_scores", WRONG_AXIS)
def by_queries(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / Q.shape[-2] ** 0.5


@wrong("scaled_scores", WRONG_AXIS)
def by_keys(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / K.shape[-2] ** 0.5


@wrong("scaled_scores", WRONG_AXIS)
def by_first_axis_of_queries(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / len(Q) ** 0.5


@wrong("scaled_scores", WRONG_AXIS)
def by_first_axis_of_keys(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / len(K) ** 0.5


@wrong("scaled_scores", WRONG_AXIS)
def by_second_axis_of_queries(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / Q.shape[1] ** 0.5


@wrong("scaled_scores", WRONG_AXIS)
def by_second_axis_of_keys(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / K.shape[1] ** 0.5


@wrong("scaled_scores", WRONG_AXIS)
def by_size(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / K.size**0.5


@wrong("scaled_scores", WRONG_SCALE)
def floor_division(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) // root(Q)


@wrong("scaled_scores", WRONG_SCALE)
def whole_root(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / int(root(Q))


@wrong("scaled_scores", WRONG_SCALE)
def power_before_half(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / Q.shape[-1] ** 1 / 2


@wrong("scaled_scores", WRONG_SCALE)
def half_for_root(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / (Q.shape[-1] / 2)


@wrong("scaled_scores", WRONG_SCALE)
def width_of_the_example(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / 2


@wrong("scaled_scores", WRONG_SCALE)
def width_of_the_paper(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(Q, K) / 8


@wrong("scaled_scores", FULL_TRANSPOSE)
def all_axes_reversed(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q @ K.T / root(Q)


@wrong("scaled_scores", FULL_TRANSPOSE)
def all_axes_reversed_with_dot(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return np.dot(Q, K.T) / root(Q)


@wrong("scaled_scores", FULL_TRANSPOSE)
def first_axes_swapped(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q @ K.swapaxes(0, 1) / root(Q)


@wrong("scaled_scores", DOT_MIXES_BATCHES)
def with_dot(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return np.dot(Q, K.swapaxes(-1, -2)) / root(Q)


@wrong("scaled_scores", FIXED_RANK)
def one_batch_axis(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q @ K.transpose(0, 2, 1) / root(Q)


@wrong("scaled_scores", FIXED_RANK)
def one_batch_axis_or_none(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q @ (K.T if K.ndim == 2 else K.transpose(0, 2, 1)) / root(Q)


@wrong("scaled_scores", FIXED_RANK)
def einsum_with_one_batch_axis(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return np.einsum("bqd,bkd->bqk", Q, K) / root(Q)


@wrong("scaled_scores", FIXED_RANK)
def einsum_without_batch_axes(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return np.einsum("qd,kd->qk", Q, K) / root(Q)


@wrong("scaled_scores", FIXED_RANK)
def shape_unpacked(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    _, d_k = Q.shape
    return Q @ K.T / d_k**0.5


@wrong("scaled_scores", FIXED_RANK)
def transposed_as_in_torch(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q @ K.transpose(-1, -2) / root(Q)


@wrong("scaled_scores", FIXED_RANK)
def axes_counted_from_the_front(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q @ K.swapaxes(1, 2) / root(Q)


@wrong("scaled_scores", NO_TRANSPOSE)
def untransposed(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q @ K / root(Q)


@wrong("scaled_scores", NO_TRANSPOSE)
def queries_transposed(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q.swapaxes(-1, -2) @ K / root(Q)


@wrong("scaled_scores", NO_TRANSPOSE)
def reshaped(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q @ K.reshape(*K.shape[:-2], K.shape[-1], K.shape[-2]) / root(Q)


@wrong("scaled_scores", ELEMENTWISE)
def entry_by_entry(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q * K / root(Q)


@wrong("scaled_scores", ELEMENTWISE)
def row_by_row(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return (Q * K).sum(axis=-1) / root(Q)


@wrong("scaled_scores", ELEMENTWISE)
def entry_by_entry_with_transpose(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return Q * K.swapaxes(-1, -2) / root(Q)


@wrong("scaled_scores", WEIGHTS_FOR_SCORES)
def softmax_included(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    scores = products(Q, K) / root(Q)
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


@wrong("scaled_scores", COSINE)
def cosines(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(unit(Q), unit(K))


@wrong("scaled_scores", COSINE)
def scaled_cosines(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(unit(Q), unit(K)) / root(Q)


@wrong("scaled_scores", TRANSPOSED_RESULT)
def keys_as_rows(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return products(K, Q) / root(Q)


@wrong("scaled_scores", CHANGES_ARGUMENTS)
def scaled_in_place(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    Q /= root(Q)
    return products(Q, K)
