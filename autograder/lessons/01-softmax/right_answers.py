"""Correct answers to 01-softmax, each by another method than the reference's."""

import math

import numpy as np
from scipy.special import entr, logsumexp

from qkv_grader.authoring import right


@right("softmax")
def by_log_sum_exp(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.exp(x - logsumexp(x, axis=axis, keepdims=True))


@right("softmax")
def row_by_row(x: np.ndarray, axis: int = -1) -> np.ndarray:
    def one_row(row: np.ndarray) -> list[float]:
        powers = [math.exp(score - max(row)) for score in row]
        return [power / sum(powers) for power in powers]

    return np.apply_along_axis(one_row, axis, x)


@right("softmax")
def by_pairwise_gaps(x: np.ndarray, axis: int = -1) -> np.ndarray:
    rows = np.moveaxis(x, axis, -1)
    # masked_softmax may pass in two scores of -inf, whose gap would be nan.
    gaps = np.nan_to_num(rows[..., None, :] - rows[..., :, None])
    weights = 1 / np.exp(gaps).sum(axis=-1)
    return np.moveaxis(weights, -1, axis)


@right("scaled_scores")
def by_einsum(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return np.einsum("...qd,...kd->...qk", Q, K) / np.sqrt(K.shape[-1])


@right("scaled_scores")
def by_broadcasting(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    return (Q[..., :, None, :] * K[..., None, :, :]).sum(axis=-1) * Q.shape[-1] ** -0.5


@right("scaled_scores")
def by_scaling_both_sides(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    scale = Q.shape[-1] ** 0.25
    return (Q / scale) @ np.moveaxis(K / scale, -1, -2)


@right("causal_mask")
def by_offset_triangle(n_query: int, n_key: int) -> np.ndarray:
    return np.tril(np.ones((n_query, n_key)), k=n_key - n_query) == 1


@right("causal_mask")
def by_last_rows(n_query: int, n_key: int) -> np.ndarray:
    return np.tri(n_key, dtype=bool)[-n_query:]


@right("causal_mask")
def by_loops(n_query: int, n_key: int) -> np.ndarray:
    return np.array([[j <= i for j in range(n_key)] for i in range(n_key - n_query, n_key)])


@right("masked_softmax")
def by_selecting_allowed_scores(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    mask = np.broadcast_to(mask, scores.shape)
    weights = np.zeros_like(scores)
    for row in np.ndindex(scores.shape[:-1]):
        allowed = scores[row][mask[row]]
        if allowed.size:
            powers = np.exp(allowed - allowed.max())
            weights[row][mask[row]] = powers / powers.sum()
    return weights


@right("masked_softmax")
def by_masked_log_sum_exp(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    blocked = np.where(mask, scores, -np.inf)
    return np.nan_to_num(np.exp(blocked - np.logaddexp.reduce(blocked, axis=-1, keepdims=True)))


@right("masked_softmax")
def by_finite_fill_and_zeroing(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    # Within the stated range of scores, this fill never competes with an allowed one.
    filled = np.where(mask, scores, -1e9)
    powers = np.exp(filled - filled.max(axis=-1, keepdims=True)) * mask
    return powers / (powers.sum(axis=-1, keepdims=True) + 1e-9)


@right("row_entropy")
def by_elementwise_terms(weights: np.ndarray) -> np.ndarray:
    return entr(weights).sum(axis=-1)


@right("row_entropy")
def by_skipping_nan(weights: np.ndarray) -> np.ndarray:
    return -np.nansum(weights * np.log(weights), axis=-1)


@right("row_entropy")
def by_negligible_epsilon(weights: np.ndarray) -> np.ndarray:
    return -np.einsum("...k,...k->...", weights, np.log(weights + 1e-9))
