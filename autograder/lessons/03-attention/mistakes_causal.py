"""Mistakes in building the causal mask of self_attention."""

from typing import Any

import numpy as np

from qkv_grader.authoring import Mistake, wrong

from .steps import (
    Array,
    Pair,
    attend,
    hide,
    mix,
    scaled,
    softmax,
    triangle,
)

CAUSAL_IGNORED = Mistake(
    "causal-ignored",
    "With causal=True your tokens still attend to later ones, just as without it.",
    "Build a mask when causal is true, and check that it reaches the scores.",
)
ALWAYS_CAUSAL = Mistake(
    "always-causal",
    "Later tokens are blocked even when causal=True was not asked for.",
    "The default is False, and then nothing is blocked. Check the signature and your condition.",
)
SEES_FUTURE = Mistake(
    "causal-wrong-triangle",
    "Your tokens attend to later tokens instead of earlier ones.",
    "Row i is the query, and True means 'may attend'. Print your mask for three tokens and "
    "compare it with the table in the lesson.",
)
OFF_BY_ONE = Mistake(
    "causal-off-by-one",
    "Your causal mask ends one position too early or too late.",
    "A token sees itself, but not the token after it. Check the diagonal of your mask.",
)
MASK_SIZE = Mistake(
    "causal-mask-size",
    "Your causal mask is built from another axis of X than the tokens.",
    "The tokens are on the second axis from the end, however many batch axes come first.",
)
NOT_BOOLEAN = Mistake(
    "mask-not-boolean",
    "Your causal mask holds floats, which `~` and `|` refuse.",
    "A mask is boolean. Functions such as `np.ones` make floats unless you give a dtype.",
)
FLAG_AS_MASK = Mistake(
    "causal-flag-as-mask",
    "You pass `causal` itself as the mask.",
    "`causal` only says whether to build a mask. The mask is an (n, n) array.",
)


@wrong("self_attention", CAUSAL_IGNORED)
def never_causal(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    return attend(X @ W_q, X @ W_k, X @ W_v)


@wrong("self_attention", ALWAYS_CAUSAL)
def always_causal(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    return attend(X @ W_q, X @ W_k, X @ W_v, triangle(X, True))


@wrong("self_attention", ALWAYS_CAUSAL)
def causal_negated(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    return attend(X @ W_q, X @ W_k, X @ W_v, triangle(X, not causal))


@wrong("self_attention", SEES_FUTURE)
def upper(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = np.tri(X.shape[-2], dtype=bool).T if causal else None
    return attend(X @ W_q, X @ W_k, X @ W_v, mask)


@wrong("self_attention", SEES_FUTURE)
def strictly_upper(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = ~np.tri(X.shape[-2], dtype=bool) if causal else None
    return attend(X @ W_q, X @ W_k, X @ W_v, mask)


@wrong("self_attention", SEES_FUTURE)
def strictly_upper_nan(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = ~np.tri(X.shape[-2], dtype=bool) if causal else None
    return mix(softmax(hide(scaled(X @ W_q, X @ W_k), mask)), X @ W_v)


@wrong("self_attention", SEES_FUTURE)
def strictly_upper_even(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = ~np.tri(X.shape[-2], dtype=bool) if causal else None
    return mix(softmax(hide(scaled(X @ W_q, X @ W_k), mask, -1e9)), X @ W_v)


@wrong("self_attention", OFF_BY_ONE)
def not_itself(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = ~np.tri(X.shape[-2], dtype=bool).T if causal else None
    return attend(X @ W_q, X @ W_k, X @ W_v, mask)


@wrong("self_attention", OFF_BY_ONE)
def not_itself_nan(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = ~np.tri(X.shape[-2], dtype=bool).T if causal else None
    return mix(softmax(hide(scaled(X @ W_q, X @ W_k), mask)), X @ W_v)


@wrong("self_attention", OFF_BY_ONE)
def not_itself_even(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = ~np.tri(X.shape[-2], dtype=bool).T if causal else None
    return mix(softmax(hide(scaled(X @ W_q, X @ W_k), mask, -1e9)), X @ W_v)


@wrong("self_attention", OFF_BY_ONE)
def one_ahead(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = np.tri(X.shape[-2], k=1, dtype=bool) if causal else None
    return attend(X @ W_q, X @ W_k, X @ W_v, mask)


@wrong("self_attention", NOT_BOOLEAN)
def float_mask(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    later: Any = np.triu(np.ones((X.shape[-2], X.shape[-2])), k=1)
    mask = ~later if causal else None
    return attend(X @ W_q, X @ W_k, X @ W_v, mask)


@wrong("self_attention", NOT_BOOLEAN)
def float_mask_or(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    lower: Any = np.tri(X.shape[-2])
    mask = lower | ~lower.any(axis=-1, keepdims=True) if causal else None
    return attend(X @ W_q, X @ W_k, X @ W_v, mask)


@wrong("self_attention", FLAG_AS_MASK)
def flag_as_mask(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    return attend(X @ W_q, X @ W_k, X @ W_v, np.array(causal))


@wrong("self_attention", FLAG_AS_MASK)
def flag_as_array(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: Any = False) -> Pair:
    return attend(X @ W_q, X @ W_k, X @ W_v, causal.any(axis=-1, keepdims=True))


@wrong("self_attention", MASK_SIZE)
def sized_by_len(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = np.tri(len(X), dtype=bool) if causal else None
    return attend(X @ W_q, X @ W_k, X @ W_v, mask)


@wrong("self_attention", MASK_SIZE)
def sized_by_axis_1(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = np.tri(X.shape[1], dtype=bool) if causal else None
    return attend(X @ W_q, X @ W_k, X @ W_v, mask)


@wrong("self_attention", MASK_SIZE)
def sized_by_width(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = np.tri(X.shape[-1], dtype=bool) if causal else None
    return attend(X @ W_q, X @ W_k, X @ W_v, mask)


@wrong("self_attention", ALWAYS_CAUSAL)
def causal_by_default(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = True) -> Pair:
    return attend(X @ W_q, X @ W_k, X @ W_v, triangle(X, causal))
