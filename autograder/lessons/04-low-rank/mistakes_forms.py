"""Mistakes in bilinear_form and bilinear_scores."""

import numpy as np

from qkv_grader.authoring import Mistake, wrong

Array = np.ndarray

WRONG_FACTOR_TURNED = Mistake(
    "form-sums-over-d",
    "Your M is (d_k, d_k): the product sums over the features instead of over d_k.",
    "M has to fit between X and its transpose. Which factor is transposed in the formula?",
)
FACTORS_SWAPPED = Mistake(
    "form-transposed",
    "Your M is the transpose of the right one, so every preference points the other way.",
    "The rows of M belong to the query. Check which matrix stands on the left.",
)
NOT_TURNED = Mistake(
    "form-without-transpose",
    "You multiply the two matrices as they stand, or with a reshape in place of a transpose.",
    "Entry (a, b) is the dot product of a row of one with a row of the other, so one of them "
    "must be transposed.",
)
ELEMENTWISE = Mistake(
    "elementwise-product",
    "You multiply entry by entry where the formula has a matrix product.",
    "In NumPy `*` is not the matrix product.",
)
ONE_FACTOR = Mistake(
    "form-uses-one-factor",
    "Your M is made from one of the two matrices, used twice.",
    "That is the tied case, which is always symmetric. Look for a repeated name.",
)
SCALED = Mistake(
    "form-scaled",
    "Your result is divided by the square root of a width.",
    "That scaling belongs just before the softmax. This exercise leaves it out.",
)
SYMMETRISED = Mistake(
    "form-symmetrised",
    "Your result is the average of the right one and its transpose.",
    "A bilinear form need not be symmetric. Its direction is what the projections are for.",
)
SCORES_TRANSPOSED = Mistake(
    "scores-transposed",
    "Your entry [i, j] is the score of token j for token i.",
    "The query multiplies M from the left. Look for a transpose on M, or for M applied to the key.",
)
IGNORES_M = Mistake(
    "scores-ignore-form",
    "Your scores are the plain dot products of the tokens. M plays no part.",
    "That is right only when M is the identity. M belongs between the two tokens.",
)
TOKENS_AS_COLUMNS = Mistake(
    "tokens-as-columns",
    "The transpose is on the first X, as if tokens were columns.",
    "Tokens are rows, and the result has a row and a column for each. Write out the shapes.",
)
NO_KEY_TRANSPOSE = Mistake(
    "scores-without-transpose",
    "Your second X is not transposed.",
    "The last product takes a dot product with each token, so the tokens must stand as columns.",
)
HALF_DONE = Mistake(
    "scores-miss-keys",
    "You apply M to the tokens, but never compare the result with the keys.",
    "The formula has X on both sides of M, and the result has the shape (n, n).",
)
M_TWICE = Mistake(
    "form-applied-twice",
    "You apply M to both tokens, as if it were a projection.",
    "M already holds both projections. It appears once in the formula.",
)
DIAGONAL_ONLY = Mistake(
    "scores-diagonal-only",
    "You return only each token's score for itself.",
    "Every query meets every key. The two tokens need separate indices.",
)
SOFTMAXED = Mistake(
    "scores-softmaxed",
    "You return weights: your rows have been through a softmax.",
    "This exercise stops at the scores, before scaling and softmax.",
)
FLATTENED = Mistake(
    "form-outer-of-matrices",
    "Your M pairs every entry of W_q with every entry of W_k.",
    "`np.outer` flattens its arguments. M is a sum of outer products of columns, which one matrix "
    "product gives.",
)


def softmax(scores: Array, axis: int | None = -1) -> Array:
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


@wrong("bilinear_form", WRONG_FACTOR_TURNED)
def inner_form(W_q: Array, W_k: Array) -> Array:
    return W_q.T @ W_k


@wrong("bilinear_form", WRONG_FACTOR_TURNED)
def inner_form_swapped(W_q: Array, W_k: Array) -> Array:
    return W_k.T @ W_q


@wrong("bilinear_form", FACTORS_SWAPPED)
def keys_first(W_q: Array, W_k: Array) -> Array:
    return W_k @ W_q.T


@wrong("bilinear_form", NOT_TURNED)
def untransposed(W_q: Array, W_k: Array) -> Array:
    return W_q @ W_k


@wrong("bilinear_form", NOT_TURNED)
def untransposed_dot(W_q: Array, W_k: Array) -> Array:
    return np.dot(W_q, W_k)


@wrong("bilinear_form", NOT_TURNED)
def reshaped(W_q: Array, W_k: Array) -> Array:
    return W_q @ W_k.reshape(W_k.shape[::-1])


@wrong("bilinear_form", FLATTENED)
def outer(W_q: Array, W_k: Array) -> Array:
    return np.outer(W_q, W_k)


@wrong("bilinear_form", ELEMENTWISE)
def starred(W_q: Array, W_k: Array) -> Array:
    return W_q * W_k


@wrong("bilinear_form", ELEMENTWISE)
def starred_transpose(W_q: Array, W_k: Array) -> Array:
    return W_q * W_k.T


@wrong("bilinear_form", ONE_FACTOR)
def queries_twice(W_q: Array, W_k: Array) -> Array:
    return W_q @ W_q.T


@wrong("bilinear_form", ONE_FACTOR)
def keys_twice(W_q: Array, W_k: Array) -> Array:
    return W_k @ W_k.T


@wrong("bilinear_form", SCALED)
def form_by_d_k(W_q: Array, W_k: Array) -> Array:
    return W_q @ W_k.T / W_q.shape[1] ** 0.5


@wrong("bilinear_form", SCALED)
def form_by_d(W_q: Array, W_k: Array) -> Array:
    return W_q @ W_k.T / len(W_q) ** 0.5


@wrong("bilinear_form", SYMMETRISED)
def form_averaged(W_q: Array, W_k: Array) -> Array:
    return (W_q @ W_k.T + W_k @ W_q.T) / 2


@wrong("bilinear_scores", SCALED)
def scores_by_d(X: Array, M: Array) -> Array:
    return X @ M @ X.T / len(M) ** 0.5


@wrong("bilinear_scores", SCORES_TRANSPOSED)
def scores_flipped(X: Array, M: Array) -> Array:
    return X @ M.T @ X.T


@wrong("bilinear_scores", SYMMETRISED)
def scores_averaged(X: Array, M: Array) -> Array:
    return X @ (M + M.T) @ X.T / 2


@wrong("bilinear_scores", IGNORES_M)
def gram(X: Array, M: Array) -> Array:
    return X @ X.T


@wrong("bilinear_scores", TOKENS_AS_COLUMNS)
def column_tokens(X: Array, M: Array) -> Array:
    return X.T @ M @ X


@wrong("bilinear_scores", NO_KEY_TRANSPOSE)
def keys_unturned(X: Array, M: Array) -> Array:
    return X @ M @ X


@wrong("bilinear_scores", HALF_DONE)
def no_keys(X: Array, M: Array) -> Array:
    return X @ M


@wrong("bilinear_scores", M_TWICE)
def both_sides(X: Array, M: Array) -> Array:
    return X @ M @ (X @ M).T


@wrong("bilinear_scores", DIAGONAL_ONLY)
def own_scores(X: Array, M: Array) -> Array:
    return np.diag(X @ M @ X.T)


@wrong("bilinear_scores", ELEMENTWISE)
def scores_starred(X: Array, M: Array) -> Array:
    return X * M * X.T


@wrong("bilinear_scores", SOFTMAXED)
def weights(X: Array, M: Array) -> Array:
    return softmax(X @ M @ X.T)


@wrong("bilinear_scores", SOFTMAXED)
def scaled_weights(X: Array, M: Array) -> Array:
    return softmax(X @ M @ X.T / len(M) ** 0.5)
