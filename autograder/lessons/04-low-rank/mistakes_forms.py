"""Wrong answers to `bilinear_form` and `bilinear_scores`."""

import numpy as np

from qkv_grader.authoring import edits_of


def bilinear_form(W_q: np.ndarray, W_k: np.ndarray) -> np.ndarray:
    M = W_q @ W_k.T  # (d, d)
    return M


def bilinear_scores(X: np.ndarray, M: np.ndarray) -> np.ndarray:
    queries = X @ M  # (n, d)
    scores = queries @ X.T  # (n, n)
    return scores


form = edits_of(bilinear_form)
scoring = edits_of(bilinear_scores)
both = edits_of(bilinear_form, bilinear_scores)

both.wrong(
    "elementwise-product",
    "You multiply entry by entry where the formula has a matrix product.",
    "In NumPy the matrix product is written `@`.",
    starred={"@": "*"},
    starred_without_transpose={"@ W_k.T": "* W_k"},
)
both.wrong(
    "form-scaled",
    "Your result is divided by the square root of a width.",
    "That scaling belongs just before the softmax. This exercise leaves it out.",
    form_by_d_k={"return M": "return M / W_q.shape[1] ** 0.5"},
    form_by_d={"return M": "return M / len(M) ** 0.5"},
    scores_by_d={"return scores": "return scores / len(M) ** 0.5"},
)
both.wrong(
    "form-symmetrised",
    "You average the form, or the scores, with their transpose.",
    "A bilinear form need not be symmetric. Its direction is what the projections are for.",
    form_averaged={"return M": "return (M + M.T) / 2"},
    scores_averaged={"X @ M": "X @ (M + M.T) / 2"},
)

form.wrong(
    "form-sums-over-d",
    "Your product sums over the d features instead of over d_k.",
    "M has to fit between X and its transpose. Which factor is transposed in the formula?",
    turns_queries={"W_q @ W_k.T": "W_q.T @ W_k"},
    turns_keys_first={"W_q @ W_k.T": "W_k.T @ W_q"},
)
form.wrong(
    "form-transposed",
    "Your M is transposed, which turns every preference the other way.",
    "The rows of M belong to the query. Check which matrix stands on the left.",
    keys_first={"W_q @ W_k": "W_k @ W_q"},
)
form.wrong(
    "form-without-transpose",
    "You multiply the two matrices without turning the rows of one into columns.",
    "Entry (a, b) is the dot product of a row of one with a row of the other, so one of them "
    "must be transposed.",
    untransposed={"W_k.T": "W_k"},
    untransposed_dot={"W_q @ W_k.T": "np.dot(W_q, W_k)"},
    reshaped={"W_k.T": "W_k.reshape(W_k.shape[::-1])"},
)
form.wrong(
    "form-outer-of-matrices",
    "Your M pairs every entry of W_q with every entry of W_k.",
    "M is a sum of outer products of columns, not one outer product of everything. One matrix "
    "product gives that sum.",
    outer={"W_q @ W_k.T": "np.outer(W_q, W_k)"},
)
form.wrong(
    "form-uses-one-factor",
    "Your M is made from one of the two matrices, used twice.",
    "That is the tied case, which is always symmetric. Check that both W_q and W_k enter the "
    "product.",
    queries_twice={"W_k.T": "W_q.T"},
    keys_twice={"W_q @": "W_k @"},
)

scoring.wrong(
    "scores-transposed",
    "Queries and keys have changed places in your scores.",
    "Entry [i, j] has token i as the query, and the query multiplies M from the left. Check which "
    "token meets which side of M.",
    turns_form={"X @ M": "X @ M.T"},
)
scoring.wrong(
    "scores-ignore-form",
    "M plays no part in your scores.",
    "Plain dot products are the special case where M is the identity. M belongs between the two "
    "tokens.",
    plain_dot_products={"X @ M": "X"},
)
scoring.wrong(
    "tokens-as-columns",
    "The transpose is on the first X, as if tokens were columns.",
    "Tokens are rows, and the result has a row and a column for each. Write out the shapes.",
    column_tokens={"X @ M": "X.T @ M", "@ X.T": "@ X"},
)
scoring.wrong(
    "scores-without-transpose",
    "Your second X is not transposed.",
    "The last product takes a dot product with each token, so the tokens must stand as columns.",
    keys_unturned={"X.T": "X"},
)
scoring.wrong(
    "scores-miss-keys",
    "You apply M to the tokens, but never compare the result with the keys.",
    "The formula has X on both sides of M, and the result has the shape (n, n).",
    no_keys={"queries @ X.T": "queries"},
)
scoring.wrong(
    "form-applied-twice",
    "You apply M to both tokens, as if it were a projection.",
    "M already holds both projections. It appears once in the formula.",
    both_sides={"X.T": "(X @ M).T"},
)
scoring.wrong(
    "scores-diagonal-only",
    "You return only each token's score for itself.",
    "Every query meets every key. The two tokens need separate indices.",
    own_scores={"return scores": "return np.diag(scores)"},
)


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


scoring.wrong(
    "scores-softmaxed",
    "You return weights: your rows have been through a softmax.",
    "This exercise stops at the scores, before scaling and softmax.",
    weights={"return scores": "return softmax(scores)"},
    scaled_weights={"return scores": "return softmax(scores / len(M) ** 0.5)"},
)
