"""Wrong ways to make Q, K and V in `project`, `self_attention` and `cross_attention`."""

import numpy as np

from qkv_grader.authoring import Mistake, edits_of, right, wrong

from .mistakes_attention import Array, Pair, attend


# Under its exercise's name, marking would swap it for the reference in the two answers below.
@right("project")
def make_qkv(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, Array, Array]:
    Q = X @ W_q  # (..., n, d_k)
    K = X @ W_k  # (..., n, d_k)
    V = X @ W_v  # (..., n, d_v)
    return Q, K, V


def self_attention(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    Q, K, V = make_qkv(X, W_q, W_k, W_v)
    mask = np.tri(X.shape[-2], dtype=bool) if causal else None
    output, weights = attend(Q, K, V, mask)
    return output, weights


def cross_attention(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Array | None = None
) -> Pair:
    Q = X @ W_q  # (..., n_q, d_k)
    K = memory @ W_k  # (..., n_k, d_k)
    V = memory @ W_v  # (..., n_k, d_v)
    return attend(Q, K, V, mask)


all_three = edits_of(make_qkv, self_attention, cross_attention)
project_only = edits_of(make_qkv)
self_only = edits_of(self_attention)
cross_only = edits_of(cross_attention)
project_and_self = edits_of(make_qkv, self_attention)
self_and_cross = edits_of(self_attention, cross_attention)

# Which matrix makes what.
REUSED = Mistake(
    "matrix-reused",
    "One projection matrix serves more than one of the roles Q, K and V.",
    "Q, K and V each have a matrix of their own. Check that each of the three matrices is used "
    "once.",
)
all_three.wrong(REUSED, keys_by_query_matrix={"@ W_k": "@ W_q"})
project_and_self.wrong(REUSED, one_matrix={"@ W_k": "@ W_q", "@ W_v": "@ W_q"})
project_only.wrong(
    REUSED, values_by_key_matrix={"@ W_v": "@ W_k"}, values_by_query_matrix={"@ W_v": "@ W_q"}
)
UNPROJECTED = Mistake(
    "not-projected",
    "At least one of Q, K and V is the raw input, with no projection.",
    "Check that each of the three matrices is used, and that attention gets the products.",
)
all_three.wrong(UNPROJECTED, raw_values={"@ W_v": ""})
self_and_cross.wrong(UNPROJECTED, raw_inputs={"@ W_q": "", "@ W_k": "", "@ W_v": ""})
self_and_cross.wrong(
    "key-value-swapped",
    "Keys and values have changed places: W_v decides where to look, and W_k what is fetched.",
    "Compare the order in which you make or unpack Q, K and V with the order that you pass them.",
    values_as_keys={"@ W_k": "@ W_v", "@ W_v": "@ W_k"},
)
cross_only.wrong(
    "query-key-matrices-swapped",
    "Your queries are made with W_k and your keys with W_q.",
    "X asks, so it goes through the query matrix. The memory goes through the other two.",
    key_matrix_asks={"@ W_q": "@ W_k", "@ W_k": "@ W_q"},
)

# The products, and what is returned.
all_three.wrong(
    "projection-transposed",
    "You project with the transposes of the matrices.",
    "Here a matrix has the shape (d_in, d_out), so it already fits the rows of X. Some "
    "libraries store it the other way round.",
    transposed={"@ W_q": "@ W_q.T", "@ W_k": "@ W_k.T", "@ W_v": "@ W_v.T"},
)
project_only.wrong(
    "matrix-on-the-left",
    "Your projection matrices stand to the left of X, as if tokens were columns.",
    "Tokens are rows here. Line up the shapes so that the number of tokens stays in front.",
    from_left={"X @ W_q": "W_q @ X", "X @ W_k": "W_k @ X", "X @ W_v": "W_v @ X"},
    column_tokens={"X @ W_q": "W_q.T @ X.T", "X @ W_k": "W_k.T @ X.T", "X @ W_v": "W_v.T @ X.T"},
)
project_only.wrong(
    "elementwise-projection",
    "You multiply X by the matrices entry by entry.",
    "A projection is a matrix product, which NumPy writes as `@`.",
    starred={"@": "*"},
)
project_only.wrong(
    "projection-scaled",
    "At least one of your projections is divided by the square root of a width.",
    "The scaling belongs to the scores, in the next exercise. A projection is just the product.",
    queries_by_d_k={"X @ W_q": "X @ W_q / W_q.shape[1] ** 0.5"},
    all_by_d_k={"Q, K, V": "tuple(part / W_q.shape[1] ** 0.5 for part in (Q, K, V))"},
    all_by_d={"Q, K, V": "tuple(part / len(W_q) ** 0.5 for part in (Q, K, V))"},
)
project_only.wrong(
    "projections-chained",
    "Your K and V are projections of an earlier result instead of X.",
    "All three start from the same X. Check that no line overwrites it.",
    chained={"X @ W_k": "Q @ W_k", "X @ W_v": "K @ W_v"},
)
project_only.wrong(
    "projection-loses-batch",
    "Your projection merges the batch axes with the tokens.",
    "The matrix product handles batch axes by itself, so X can keep its shape.",
    flattened={"X @": "X.reshape(-1, X.shape[-1]) @"},
)
project_only.wrong(
    "keys-transposed-early",
    "Your K is transposed already.",
    "Q, K and V all have a row for each token. The transpose belongs to the scores, in the "
    "next exercise.",
    turned_keys={"X @ W_k": "(X @ W_k).T"},
)
project_only.wrong(
    "projections-packed",
    "You pack your projections into one array or a dict.",
    "Return a tuple. One array could not hold them when d_v differs from d_k.",
    stacked={"Q, K, V": "np.array([Q, K, V])"},
    named={"Q, K, V": "dict(Q=Q, K=K, V=V)"},
)
self_only.wrong(
    "input-added",
    "Your output has X added to it.",
    "A full Transformer adds the input back, but outside attention. Return only the mix of the "
    "values.",
    with_residual={"return output, weights": "return output + X, weights"},
)

# Which sequence plays which role.
cross_only.wrong(
    "values-from-x",
    "Your values come from X instead of the memory.",
    "Weight j belongs to key j, so value j must describe the same token of the same sequence.",
    own_values={"memory @ W_v": "X @ W_v"},
)
cross_only.wrong(
    "keys-from-x",
    "Your keys come from X instead of the memory.",
    "X only asks. What it searches through belongs to the other sequence.",
    own_keys={"memory @ W_k": "X @ W_k"},
)
cross_only.wrong(
    "one-sequence-only",
    "You compute self-attention on one of the two inputs and never use the other.",
    "Cross-attention needs both. The table in the lesson says which role each one plays.",
    only_x={"memory @": "X @"},
    only_memory={"X @": "memory @"},
)
cross_only.wrong(
    "sequences-swapped",
    "Your queries come from the memory, and your keys and values from X.",
    "The output needs one row for each token of X. Which role decides the number of rows?",
    memory_asks={"X @": "memory @", "memory @": "X @"},
)
cross_only.wrong(
    "assumes-equal-inputs",
    "Your answer assumes that X and the memory have the same width.",
    "Each matrix fits only the input that it is meant for. Make just the three products that you "
    "need, and no spare ones.",
    projects_both={
        "X @ W_q": "make_qkv(X, W_q, W_k, W_v)[0]",
        "memory @ W_k": "make_qkv(memory, W_q, W_k, W_v)[1]",
    },
)
cross_only.wrong(
    "causal-cross-attention",
    "You block part of the memory although no mask was given.",
    "The memory is there in full from the start, so it has no future to hide. Use only the "
    "mask that is passed in.",
    hides_later_memory={
        "V, mask": "V, np.tri(Q.shape[-2], K.shape[-2], dtype=bool) if mask is None else mask"
    },
)

EQUAL_SPLIT = Mistake(
    "assumes-equal-widths",
    "Your answer assumes that d_v equals d_k.",
    "If you join the matrices into one, take the width of each part from its own matrix.",
)
NO_ELLIPSIS = Mistake(
    "einsum-without-batch",
    "Your `einsum` names the axes of one sequence, so it refuses a batch.",
    "In the subscripts, `...` stands for any number of leading axes.",
    signs="einsum",
)


@wrong("project", EQUAL_SPLIT)
def splits_in_thirds(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return tuple(np.split(X @ np.hstack([W_q, W_k, W_v]), 3, axis=-1))


@wrong("project", NO_ELLIPSIS)
def two_subscripts(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    return tuple(np.einsum("nd,de->ne", X, W) for W in (W_q, W_k, W_v))
