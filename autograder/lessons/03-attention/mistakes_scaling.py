"""Mistakes in scaling the scores, as made in each of the three attention exercises."""

from typing import Any

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import Mistake, wrong

from .steps import (
    Array,
    Mask,
    Pair,
    as_cross,
    as_self,
    mix,
    triangle,
    weigh,
)

NO_SCALING = Mistake(
    "no-scaling",
    "Your weights are the softmax of the raw dot products.",
    "One of the four steps is missing between the dot products and the softmax.",
)
NO_ROOT = Mistake(
    "scale-without-root",
    "Your scores are divided by d_k itself, so the weights are too flat.",
    "Look for a missing square root, or for scaling that happens twice.",
)
WRONG_SIZE = Mistake(
    "scale-by-wrong-size",
    "Your scores are divided by the root of another size than d_k.",
    "d_k is the width of a query or key after projection: their last axis, with or without a "
    "batch. It is not the width of X or V, nor a number of tokens.",
)
MULTIPLIED = Mistake(
    "scale-multiplied",
    "Your scores are multiplied by √d_k, so the weights are too sharp.",
    "Scaling is there to make large dot products smaller.",
)
SCALED_LATE = Mistake(
    "scale-after-softmax",
    "Your rows of weights sum to 1/√d_k: the scaling comes after the softmax.",
    "It is the scores that are scaled. Check where your brackets close.",
)


def flip(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


@wrong("attention", NO_SCALING)
def unscaled(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ flip(K), mask), V)


@wrong("self_attention", NO_SCALING)
def self_unscaled(*args: Any, **kwargs: Any) -> Pair:
    return as_self(unscaled, *args, **kwargs)


@wrong("cross_attention", NO_SCALING)
def cross_unscaled(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(unscaled, *args, **kwargs)


@wrong("attention", NO_ROOT)
def by_d_k(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ flip(K) / Q.shape[-1], mask), V)


@wrong("self_attention", NO_ROOT)
def self_by_d_k(*args: Any, **kwargs: Any) -> Pair:
    return as_self(by_d_k, *args, **kwargs)


@wrong("cross_attention", NO_ROOT)
def cross_by_d_k(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(by_d_k, *args, **kwargs)


@wrong("attention", WRONG_SIZE)
def by_d_v(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ flip(K) / V.shape[-1] ** 0.5, mask), V)


@wrong("self_attention", WRONG_SIZE)
def self_by_d_v(*args: Any, **kwargs: Any) -> Pair:
    return as_self(by_d_v, *args, **kwargs)


@wrong("cross_attention", WRONG_SIZE)
def cross_by_d_v(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(by_d_v, *args, **kwargs)


@wrong("attention", WRONG_SIZE)
def by_n_k(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ flip(K) / K.shape[-2] ** 0.5, mask), V)


@wrong("attention", WRONG_SIZE)
def by_n_q(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ flip(K) / Q.shape[-2] ** 0.5, mask), V)


@wrong("attention", WRONG_SIZE)
def by_query_axis_1(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ flip(K) / Q.shape[1] ** 0.5, mask), V)


@wrong("self_attention", WRONG_SIZE)
def self_by_query_axis_1(*args: Any, **kwargs: Any) -> Pair:
    return as_self(by_query_axis_1, *args, **kwargs)


@wrong("attention", WRONG_SIZE)
def by_key_axis_1(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ flip(K) / K.shape[1] ** 0.5, mask), V)


@wrong("attention", MULTIPLIED)
def times_root(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ flip(K) * Q.shape[-1] ** 0.5, mask), V)


@wrong("attention", SCALED_LATE)
def scaled_late(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ flip(K), mask) / Q.shape[-1] ** 0.5, V)


@wrong("attention", CHANGES_ARGUMENTS)
def scales_in_place(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    Q /= Q.shape[-1] ** 0.5
    return mix(weigh(Q @ flip(K), mask), V)


@wrong("self_attention", WRONG_SIZE)
def self_by_d_model(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    scores = X @ W_q @ flip(X @ W_k) / X.shape[-1] ** 0.5
    return mix(weigh(scores, triangle(X, causal)), X @ W_v)


@wrong("cross_attention", WRONG_SIZE)
def cross_by_d_model(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Mask = None
) -> Pair:
    scores = X @ W_q @ flip(memory @ W_k) / X.shape[-1] ** 0.5
    return mix(weigh(scores, mask), memory @ W_v)
