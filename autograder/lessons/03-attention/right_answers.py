"""Correct answers to 03-attention, written in other ways than the references."""

import numpy as np

from qkv_grader.authoring import right

Array = np.ndarray
Pair = tuple[Array, Array]


@right("project")
def project_by_einsum(X: Array, W_q: Array, W_k: Array, W_v: Array) -> list[Array]:
    return [np.einsum("...d,de->...e", X, W) for W in (W_q, W_k, W_v)]


@right("project")
def project_fused(X: Array, W_q: Array, W_k: Array, W_v: Array) -> tuple[Array, ...]:
    d_k = W_q.shape[1]
    return tuple(np.split(np.dot(X, np.hstack([W_q, W_k, W_v])), [d_k, 2 * d_k], axis=-1))


@right("attention")
def row_by_row(Q: Array, K: Array, V: Array, mask: Array | None = None) -> Pair:
    weights = np.zeros((*Q.shape[:-1], K.shape[-2]))
    output = np.zeros((*Q.shape[:-1], V.shape[-1]))
    allowed = np.broadcast_to(True if mask is None else mask, weights.shape)
    for row in np.ndindex(*Q.shape[:-1]):
        keys = np.flatnonzero(allowed[row])
        if keys.size:
            scores = K[row[:-1]][keys] @ Q[row] / np.sqrt(len(Q[row]))
            powers = np.exp(scores - scores.max())
            weights[row][keys] = powers / powers.sum()
            output[row] = weights[row] @ V[row[:-1]]
    return output, weights


@right("attention")
def log_sum_exp(Q: Array, K: Array, V: Array, mask: Array | None = None) -> Pair:
    scores = np.einsum("...qd,...kd->...qk", Q * Q.shape[-1] ** -0.5, K)
    if mask is not None:
        scores = scores + np.log(mask.astype(scores.dtype))
    weights = np.nan_to_num(np.exp(scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True)))
    return np.einsum("...qk,...kv->...qv", weights, V), weights


@right("attention")
def finite_fill_then_zero(Q: Array, K: Array, V: Array, mask: Array | None = None) -> Pair:
    allowed = True if mask is None else mask
    scores = np.where(allowed, Q @ np.moveaxis(K, -1, -2) / np.sqrt(K.shape[-1]), -1e9)
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True)) * allowed
    weights = powers / (powers.sum(axis=-1, keepdims=True) + 1e-12)
    return weights @ V, weights


@right("self_attention")
def through_bilinear_form(
    X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False
) -> Pair:
    scores = X @ (W_q @ W_k.T) @ X.swapaxes(-1, -2) / np.sqrt(W_q.shape[1])
    if causal:
        scores = scores + np.triu(np.full(scores.shape[-2:], -1e9), k=1)
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights = powers / powers.sum(axis=-1, keepdims=True)
    return (weights @ X) @ W_v, weights


@right("self_attention")
def by_positions(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    position = np.arange(X.shape[-2])
    mask = (position[:, None] >= position) | (not causal)
    return row_by_row(X @ W_q, X @ W_k, X @ W_v, mask)


@right("cross_attention")
def cross_by_loops(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Array | None = None
) -> Pair:
    return row_by_row(np.dot(X, W_q), np.dot(memory, W_k), np.dot(memory, W_v), mask)


@right("cross_attention")
def cross_projecting_last(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Array | None = None
) -> Pair:
    mixed, weights = log_sum_exp(X @ W_q, memory @ W_k, memory, mask)
    return mixed @ W_v, weights
