"""Wrong answers to `gram_scores`."""

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import Mistake, wrong

NO_SCALING = Mistake(
    "no-scaling",
    "You return the dot products without scaling them.",
    "Look at what the formula divides by.",
)
NO_ROOT = Mistake(
    "gram-divides-by-width",
    "You divide the dot products by d itself.",
    "Check that you take the square root, and that you divide by it only once. Scaling X before "
    "the product scales both factors.",
)
MULTIPLIES = Mistake(
    "gram-multiplies-by-scale",
    "Your dot products are multiplied by √d.",
    "Scaling is there to make the scores of wide vectors smaller. Check the operator, or the sign"
    " of the exponent.",
)
WRONG_AXIS = Mistake(
    "gram-scale-from-wrong-axis",
    "You divide by the square root of a size that is not always d, such as the number of tokens.",
    "d is the number of features. It is the last axis of X, whatever batch axes come first.",
)
WRONG_SCALE = Mistake(
    "inexact-scale",
    "Your scaling is right only for some widths or values: something is rounded, halved or fixed "
    "in the code.",
    "Look for `//`, `int(...)`, a constant, or `** 1/2`, which Python reads as a power of 1 and "
    "then a division by 2.",
)
FEATURES = Mistake(
    "gram-of-features",
    "You take dot products between the columns of X, so you compare features instead of tokens.",
    "Tokens are rows, and the result is (n, n). Which factor needs the transpose?",
)
NO_TRANSPOSE = Mistake(
    "gram-not-transposed",
    "Your product does not pair one token's features with another's.",
    "You need a matrix product, not `*`, and its second factor must hold the tokens as columns. A"
    " reshape does not turn rows into columns, and nor does NumPy's `transpose(-2, -1)`.",
)
BATCH_AXES = Mistake(
    "gram-batch-axes",
    "Your function does not carry batch axes along, or needs a particular number of them.",
    "`.T` reverses every axis, and `np.dot` pairs every batch entry with every other. Exchange "
    "only the last two axes with `swapaxes`, counting from the end, and multiply with `@`.",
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
NO_DIAGONAL = Mistake(
    "gram-diagonal-removed",
    "The scores between different tokens are right, but your diagonal is 0.",
    "A token scores itself too, by the same formula. Check that your loops include that pair.",
)
ONE_TRIANGLE = Mistake(
    "gram-one-triangle",
    "You fill in only one triangle of the scores.",
    "The matrix is symmetric, but it still needs every entry. There is no mask here.",
)


def products(X: np.ndarray) -> np.ndarray:
    return X @ X.swapaxes(-1, -2)


def root(X: np.ndarray) -> float:
    return X.shape[-1] ** 0.5


@wrong("gram_scores", NO_SCALING)
def unscaled(X: np.ndarray) -> np.ndarray:
    return products(X)


@wrong("gram_scores", NO_ROOT)
def by_width(X: np.ndarray) -> np.ndarray:
    return products(X) / X.shape[-1]


@wrong("gram_scores", MULTIPLIES)
def times_root(X: np.ndarray) -> np.ndarray:
    return products(X) * root(X)


@wrong("gram_scores", WRONG_AXIS)
def by_tokens(X: np.ndarray) -> np.ndarray:
    return products(X) / X.shape[-2] ** 0.5


@wrong("gram_scores", WRONG_AXIS)
def by_first_axis(X: np.ndarray) -> np.ndarray:
    return products(X) / len(X) ** 0.5


@wrong("gram_scores", WRONG_AXIS)
def by_second_axis(X: np.ndarray) -> np.ndarray:
    return products(X) / X.shape[1] ** 0.5


@wrong("gram_scores", WRONG_AXIS)
def by_size(X: np.ndarray) -> np.ndarray:
    return products(X) / X.size**0.5


@wrong("gram_scores", WRONG_SCALE)
def floor_division(X: np.ndarray) -> np.ndarray:
    return products(X) // root(X)


@wrong("gram_scores", WRONG_SCALE)
def whole_root(X: np.ndarray) -> np.ndarray:
    return products(X) / int(root(X))


@wrong("gram_scores", WRONG_SCALE)
def power_before_half(X: np.ndarray) -> np.ndarray:
    return products(X) / X.shape[-1] ** 1 / 2


@wrong("gram_scores", WRONG_SCALE)
def width_of_the_lesson(X: np.ndarray) -> np.ndarray:
    return products(X) / 32**0.5


@wrong("gram_scores", WRONG_SCALE)
def width_of_the_example(X: np.ndarray) -> np.ndarray:
    return products(X) / 2


@wrong("gram_scores", FEATURES)
def columns(X: np.ndarray) -> np.ndarray:
    return X.swapaxes(-1, -2) @ X / root(X)


@wrong("gram_scores", FEATURES)
def unscaled_columns(X: np.ndarray) -> np.ndarray:
    return X.swapaxes(-1, -2) @ X


@wrong("gram_scores", FEATURES)
def columns_scaled_by_tokens(X: np.ndarray) -> np.ndarray:
    return X.swapaxes(-1, -2) @ X / X.shape[-2] ** 0.5


@wrong("gram_scores", NO_TRANSPOSE)
def untransposed(X: np.ndarray) -> np.ndarray:
    return X @ X / root(X)


@wrong("gram_scores", NO_TRANSPOSE)
def entry_by_entry(X: np.ndarray) -> np.ndarray:
    return X * X / root(X)


@wrong("gram_scores", NO_TRANSPOSE)
def entry_by_entry_with_transpose(X: np.ndarray) -> np.ndarray:
    return X * X.swapaxes(-1, -2) / root(X)


@wrong("gram_scores", NO_TRANSPOSE)
def reshaped(X: np.ndarray) -> np.ndarray:
    return X @ X.reshape(*X.shape[:-2], X.shape[-1], X.shape[-2]) / root(X)


@wrong("gram_scores", BATCH_AXES)
def all_axes_reversed(X: np.ndarray) -> np.ndarray:
    return X @ X.T / root(X)


@wrong("gram_scores", BATCH_AXES)
def all_axes_reversed_with_dot(X: np.ndarray) -> np.ndarray:
    return np.dot(X, X.T) / root(X)


@wrong("gram_scores", BATCH_AXES)
def first_axes_swapped(X: np.ndarray) -> np.ndarray:
    return X @ X.swapaxes(0, 1) / root(X)


@wrong("gram_scores", BATCH_AXES)
def with_dot(X: np.ndarray) -> np.ndarray:
    return np.dot(X, X.swapaxes(-1, -2)) / root(X)


@wrong("gram_scores", BATCH_AXES)
def one_batch_axis(X: np.ndarray) -> np.ndarray:
    return X @ X.transpose(0, 2, 1) / root(X)


@wrong("gram_scores", BATCH_AXES)
def one_batch_axis_or_none(X: np.ndarray) -> np.ndarray:
    return X @ (X.T if X.ndim == 2 else X.transpose(0, 2, 1)) / root(X)


@wrong("gram_scores", BATCH_AXES)
def einsum_without_batch_axes(X: np.ndarray) -> np.ndarray:
    return np.einsum("id,jd->ij", X, X) / root(X)


@wrong("gram_scores", BATCH_AXES)
def shape_unpacked(X: np.ndarray) -> np.ndarray:
    _, d = X.shape
    return X @ X.T / d**0.5


@wrong("gram_scores", BATCH_AXES)
def transposed_as_in_torch(X: np.ndarray) -> np.ndarray:
    return X @ X.transpose(-1, -2) / root(X)


@wrong("gram_scores", BATCH_AXES)
def einsum_with_one_batch_axis(X: np.ndarray) -> np.ndarray:
    return np.einsum("bid,bjd->bij", X, X) / root(X)


@wrong("gram_scores", BATCH_AXES)
def axes_counted_from_the_front(X: np.ndarray) -> np.ndarray:
    return X @ X.swapaxes(1, 2) / root(X)


@wrong("gram_scores", NO_DIAGONAL)
def other_tokens_only(X: np.ndarray) -> np.ndarray:
    return products(X) / root(X) * (1 - np.eye(X.shape[-2]))


@wrong("gram_scores", ONE_TRIANGLE)
def upper_triangle(X: np.ndarray) -> np.ndarray:
    return np.triu(products(X)) / root(X)


@wrong("gram_scores", ONE_TRIANGLE)
def lower_triangle(X: np.ndarray) -> np.ndarray:
    return np.tril(products(X)) / root(X)


@wrong("gram_scores", WEIGHTS_FOR_SCORES)
def softmax_included(X: np.ndarray) -> np.ndarray:
    scores = products(X) / root(X)
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


@wrong("gram_scores", COSINE)
def cosines(X: np.ndarray) -> np.ndarray:
    return products(X / np.linalg.norm(X, axis=-1, keepdims=True))


@wrong("gram_scores", COSINE)
def scaled_cosines(X: np.ndarray) -> np.ndarray:
    return products(X / np.linalg.norm(X, axis=-1, keepdims=True)) / root(X)


@wrong("gram_scores", CHANGES_ARGUMENTS)
def scaled_in_place(X: np.ndarray) -> np.ndarray:
    X /= root(X) ** 0.5
    return products(X)
