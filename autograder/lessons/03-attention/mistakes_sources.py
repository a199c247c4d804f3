"""Mistakes in which sequence plays which role in cross_attention."""

import numpy as np

from qkv_grader.authoring import Mistake, wrong

from .steps import (
    Array,
    Mask,
    Pair,
    attend,
)

QUERY_KEY_SWAPPED = Mistake(
    "query-key-matrices-swapped",
    "Your queries are made with W_k and your keys with W_q.",
    "X asks, so it goes through the query matrix. The memory goes through the other two.",
)
VALUES_FROM_X = Mistake(
    "values-from-x",
    "Your values come from X instead of the memory.",
    "Weight j belongs to key j, so value j must describe the same token of the same sequence.",
)
KEYS_FROM_X = Mistake(
    "keys-from-x",
    "Your keys come from X instead of the memory.",
    "X only asks. What it searches through belongs to the other sequence.",
)
ONE_SEQUENCE = Mistake(
    "one-sequence-only",
    "You compute self-attention on one of the two inputs and never use the other.",
    "Cross-attention needs both. The table in the lesson says which role each one plays.",
)
SEQUENCES_SWAPPED = Mistake(
    "sequences-swapped",
    "Your queries come from the memory, and your keys and values from X.",
    "The output needs one row for each token of X. Which role decides the number of rows?",
)
PROJECTS_BOTH = Mistake(
    "assumes-equal-inputs",
    "Your answer works only when X and the memory have the same width.",
    "`project` multiplies its input by all three matrices, even the ones that do not fit it. "
    "Make only the three products that you need.",
)
CAUSAL_CROSS = Mistake(
    "causal-cross-attention",
    "You block part of the memory although no mask was given.",
    "The memory is there in full from the start, so it has no future to hide. Use only the mask "
    "that is passed in.",
)


@wrong("cross_attention", QUERY_KEY_SWAPPED)
def key_matrix_asks(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    return attend(X @ W_k, memory @ W_q, memory @ W_v, mask)


@wrong("cross_attention", VALUES_FROM_X)
def own_values(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    return attend(X @ W_q, memory @ W_k, X @ W_v, mask)


@wrong("cross_attention", KEYS_FROM_X)
def own_keys(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    return attend(X @ W_q, X @ W_k, memory @ W_v, mask)


@wrong("cross_attention", ONE_SEQUENCE)
def only_x(X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None) -> Pair:
    return attend(X @ W_q, X @ W_k, X @ W_v, mask)


@wrong("cross_attention", ONE_SEQUENCE)
def only_memory(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    return attend(memory @ W_q, memory @ W_k, memory @ W_v, mask)


@wrong("cross_attention", SEQUENCES_SWAPPED)
def memory_asks(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    return attend(memory @ W_q, X @ W_k, X @ W_v, mask)


@wrong("cross_attention", PROJECTS_BOTH)
def projects_both(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    Q, _, _ = (X @ W for W in (W_q, W_k, W_v))
    _, K, V = (memory @ W for W in (W_q, W_k, W_v))
    return attend(Q, K, V, mask)


@wrong("cross_attention", CAUSAL_CROSS)
def hides_later_memory(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    earlier = np.tri(X.shape[-2], memory.shape[-2], dtype=bool)
    return attend(X @ W_q, memory @ W_k, memory @ W_v, earlier if mask is None else mask)
