"""Mistakes in making Q, K and V: the wrong matrix, the wrong product, or none."""

import numpy as np

from qkv_grader.authoring import Mistake, wrong

from .steps import (
    Array,
    Mask,
    Pair,
    attend,
    triangle,
)

REUSED = Mistake(
    "matrix-reused",
    "One projection matrix serves two roles, and another is never used.",
    "Q, K and V each have a matrix of their own. Look for a copied line that kept the old name.",
)
TRANSPOSED = Mistake(
    "projection-transposed",
    "You project with the transposes of the matrices.",
    "Here a matrix has the shape (d_in, d_out), so it already fits the rows of X. Some libraries "
    "store it the other way round.",
)
ON_THE_LEFT = Mistake(
    "matrix-on-the-left",
    "Your projection matrices stand to the left of X, as if tokens were columns.",
    "Tokens are rows here. Line up the shapes so that the number of tokens stays in front.",
)
ELEMENTWISE = Mistake(
    "elementwise-projection",
    "You multiply X by the matrices entry by entry.",
    "A projection is a matrix product. In NumPy `*` is not one.",
)
SCALED = Mistake(
    "projection-scaled",
    "Your projections are divided by the square root of a width.",
    "The scaling belongs to the scores, in the next exercise. A projection is just the product.",
)
CHAINED = Mistake(
    "projections-chained",
    "Your K and V are projections of an earlier result instead of X.",
    "All three start from the same X. Check that no line overwrites it.",
)
EQUAL_SPLIT = Mistake(
    "assumes-equal-widths",
    "Your answer works only when d_v equals d_k.",
    "If you join the matrices into one, take the width of each part from its own matrix.",
)
FLAT_ONLY = Mistake(
    "projection-loses-batch",
    "Your projection is right for one sequence, but merges the batch axes with the tokens.",
    "The matrix product handles batch axes by itself. No reshape is needed.",
)
UNPROJECTED = Mistake(
    "not-projected",
    "At least one of Q, K and V is the raw input, with no projection.",
    "Check that each of the three matrices is used, and that attention gets the products.",
)
MATRICES_SWAPPED = Mistake(
    "key-value-swapped",
    "Keys and values have changed places: W_v decides where to look, and W_k what is fetched.",
    "Compare the order in which you make or unpack Q, K and V with the order that you pass them.",
)
RESIDUAL = Mistake(
    "input-added",
    "Your output has X added to it.",
    "A full Transformer adds the input back, but outside attention. Return only the mix of the "
    "values.",
)
PACKED = Mistake(
    "projections-packed",
    "Your three projections are right, but you pack them into one array or a dict.",
    "Return a tuple. One array could not hold them when d_v differs from d_k.",
)
KEYS_TURNED = Mistake(
    "keys-transposed-early",
    "Your K is transposed already.",
    "Q, K and V all have a row for each token. The transpose belongs to the scores, in the next "
    "exercise.",
)
NO_ELLIPSIS = Mistake(
    "einsum-without-batch",
    "Your `einsum` names the axes of one sequence, so it refuses a batch.",
    "In the subscripts, `...` stands for any number of leading axes.",
)


@wrong("project", REUSED)
def tied(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return X @ W_q, X @ W_q, X @ W_v


@wrong("self_attention", REUSED)
def self_tied(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    return attend(X @ W_q, X @ W_q, X @ W_v, triangle(X, causal))


@wrong("cross_attention", REUSED)
def cross_tied(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    return attend(X @ W_q, memory @ W_q, memory @ W_v, mask)


@wrong("project", REUSED)
def values_by_key_matrix(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return X @ W_q, X @ W_k, X @ W_k


@wrong("project", REUSED)
def values_by_query_matrix(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return X @ W_q, X @ W_k, X @ W_q


@wrong("project", REUSED)
def one_matrix(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return X @ W_q, X @ W_q, X @ W_q


@wrong("self_attention", REUSED)
def self_one_matrix(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    return attend(X @ W_q, X @ W_q, X @ W_q, triangle(X, causal))


@wrong("project", TRANSPOSED)
def flipped(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return X @ W_q.T, X @ W_k.T, X @ W_v.T


@wrong("self_attention", TRANSPOSED)
def self_flipped(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    return attend(X @ W_q.T, X @ W_k.T, X @ W_v.T, triangle(X, causal))


@wrong("cross_attention", TRANSPOSED)
def cross_flipped(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    return attend(X @ W_q.T, memory @ W_k.T, memory @ W_v.T, mask)


@wrong("project", ON_THE_LEFT)
def from_left(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return W_q @ X, W_k @ X, W_v @ X


@wrong("project", ON_THE_LEFT)
def column_tokens(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return W_q.T @ X.T, W_k.T @ X.T, W_v.T @ X.T


@wrong("project", ELEMENTWISE)
def starred(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return X * W_q, X * W_k, X * W_v


@wrong("project", SCALED)
def scaled_queries(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return X @ W_q / W_q.shape[1] ** 0.5, X @ W_k, X @ W_v


@wrong("project", SCALED)
def scaled_by_d_k(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return tuple(X @ W / W_q.shape[1] ** 0.5 for W in (W_q, W_k, W_v))


@wrong("project", SCALED)
def scaled_by_d(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return tuple(X @ W / len(W) ** 0.5 for W in (W_q, W_k, W_v))


@wrong("project", CHAINED)
def chained(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return X @ W_q, X @ W_q @ W_k, X @ W_q @ W_k @ W_v


@wrong("project", EQUAL_SPLIT)
def thirds(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return tuple(np.split(X @ np.hstack([W_q, W_k, W_v]), 3, axis=-1))


@wrong("project", FLAT_ONLY)
def flattened(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return tuple(X.reshape(-1, len(W)) @ W for W in (W_q, W_k, W_v))


@wrong("project", NO_ELLIPSIS)
def two_subscripts(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return tuple(np.einsum("nd,de->ne", X, W) for W in (W_q, W_k, W_v))


@wrong("project", PACKED)
def stacked(X: Array, W_q: Array, W_k: Array, W_v: Array) -> Array:
    return np.array([X @ W_q, X @ W_k, X @ W_v])


@wrong("project", PACKED)
def named(X: Array, W_q: Array, W_k: Array, W_v: Array) -> dict[str, Array]:
    return {"Q": X @ W_q, "K": X @ W_k, "V": X @ W_v}


@wrong("project", KEYS_TURNED)
def turned_keys(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return X @ W_q, (X @ W_k).T, X @ W_v


@wrong("project", UNPROJECTED)
def raw_values(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return X @ W_q, X @ W_k, X


@wrong("self_attention", UNPROJECTED)
def self_raw_values(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    return attend(X @ W_q, X @ W_k, X, triangle(X, causal))


@wrong("cross_attention", UNPROJECTED)
def cross_raw_values(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    return attend(X @ W_q, memory @ W_k, memory, mask)


@wrong("self_attention", UNPROJECTED)
def self_raw_inputs(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    return attend(X, X, X, triangle(X, causal))


@wrong("cross_attention", UNPROJECTED)
def cross_raw_inputs(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    return attend(X, memory, memory, mask)


@wrong("self_attention", MATRICES_SWAPPED)
def self_values_as_keys(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    return attend(X @ W_q, X @ W_v, X @ W_k, triangle(X, causal))


@wrong("cross_attention", MATRICES_SWAPPED)
def cross_values_as_keys(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    return attend(X @ W_q, memory @ W_v, memory @ W_k, mask)


@wrong("self_attention", RESIDUAL)
def with_residual(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    output, weights = attend(X @ W_q, X @ W_k, X @ W_v, triangle(X, causal))
    return output + X, weights
