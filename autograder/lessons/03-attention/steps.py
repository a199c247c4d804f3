"""Correct steps, from which the wrong answers are built."""

from collections.abc import Callable

import numpy as np

Array = np.ndarray
Mask = np.ndarray | None
Pair = tuple[Array, Array]


def scaled(Q: Array, K: Array) -> Array:
    return Q @ K.swapaxes(-1, -2) / Q.shape[-1] ** 0.5


def hide(scores: Array, mask: Mask, fill: float = -np.inf) -> Array:
    return scores if mask is None else np.where(mask, scores, fill)


def softmax(scores: Array, axis: int | None = -1) -> Array:
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


def keep(weights: Array, mask: Mask) -> Array:
    return weights if mask is None else np.where(mask, weights, 0)


def weigh(scores: Array, mask: Mask, axis: int | None = -1) -> Array:
    return keep(softmax(hide(scores, mask), axis), mask)


def mix(weights: Array, V: Array) -> Pair:
    return weights @ V, weights


def triangle(X: Array, causal: bool) -> Mask:
    return np.tri(X.shape[-2], dtype=bool) if causal else None


def as_self(
    attention: Callable[..., Pair],
    X: Array,
    W_q: Array,
    W_k: Array,
    W_v: Array,
    causal: bool = False,
) -> Pair:
    return attention(X @ W_q, X @ W_k, X @ W_v, triangle(X, causal))


def as_cross(
    attention: Callable[..., Pair],
    X: Array,
    memory: Array,
    W_q: Array,
    W_k: Array,
    W_v: Array,
    mask: Mask = None,
) -> Pair:
    return attention(X @ W_q, memory @ W_k, memory @ W_v, mask)


def attend(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(scaled(Q, K), mask), V)
