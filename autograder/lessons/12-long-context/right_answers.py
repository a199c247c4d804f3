"""Correct answers to 12-long-context that are written other ways."""

import math

import numpy as np

from qkv_grader.authoring import right

Array = np.ndarray
Summary = tuple[Array, Array, Array]


@right("summarize_block")
def row_by_row(S: Array, V: Array) -> Summary:
    top = np.full((len(S), 1), -np.inf)
    total, mix = np.zeros((len(S), 1)), np.zeros((len(S), V.shape[1]))
    for query, scores in enumerate(S):
        if np.isfinite(scores).any():
            top[query] = max(scores)
            powers = np.exp(scores - max(scores))
            total[query], mix[query] = sum(powers), powers @ V
    return top, total, mix


@right("summarize_block")
def cleaning_up_nan(S: Array, V: Array) -> Summary:
    top = np.max(S, axis=-1)[:, None]
    powers = np.nan_to_num(np.exp(S - top))
    return top, powers.sum(-1)[:, None], np.einsum("qk,kd->qd", powers, V)


@right("merge_blocks")
def stacked(first: Summary, second: Summary) -> Summary:
    tops, totals, mixes = map(np.stack, zip(first, second, strict=True))
    top = tops.max(axis=0)
    factors = np.where(totals > 0, np.exp(tops - top), 0)
    return top, (factors * totals).sum(axis=0), (factors * mixes).sum(axis=0)


@right("merge_blocks")
def shrinking_the_lower(first: Summary, second: Summary) -> Summary:
    leads = first[0] >= second[0]
    high = [np.where(leads, a, b) for a, b in zip(first, second, strict=True)]
    low = [np.where(leads, b, a) for a, b in zip(first, second, strict=True)]
    factor = np.nan_to_num(np.exp(low[0] - high[0]))
    return high[0], high[1] + factor * low[1], high[2] + factor * low[2]


@right("tiled_attention")
def keys_in_the_outer_loop(Q: Array, K: Array, V: Array, tile: int, causal: bool = False) -> Array:
    """Keeps each query's finished output so far, and the logarithm of its denominator."""
    output, log_total = np.zeros((len(Q), V.shape[1])), np.full((len(Q), 1), -np.inf)
    for column in range(0, len(K), tile):
        for row in range(0, len(Q), tile):
            diagonal = len(K) - len(Q) + row - column
            if causal and diagonal <= -tile:
                continue
            rows = slice(row, row + tile)
            S = Q[rows] @ K[column : column + tile].T * Q.shape[1] ** -0.5
            if causal:
                S[~np.tri(len(S), S.shape[1], diagonal, dtype=bool)] = -np.inf
            new = np.logaddexp(log_total[rows], np.logaddexp.reduce(S, axis=1, keepdims=True))
            output[rows] *= np.exp(log_total[rows] - new)
            output[rows] += np.exp(S - new) @ V[column : column + tile]
            log_total[rows] = new
    return output


@right("tiled_attention")
def in_wasteful_strips(Q: Array, K: Array, V: Array, tile: int, causal: bool = False) -> Array:
    """Whole rows of tiles, with every value in between kept under a name of its own."""
    outputs = []
    for row in range(0, len(Q), tile):
        products = Q[row : row + tile] @ K.T
        scores = products / math.sqrt(K.shape[1])
        allowed = np.tri(len(scores), scores.shape[1], len(K) - len(Q) + row if causal else len(K))
        masked = np.where(allowed, scores, -np.inf)
        shifted = masked - masked.max(axis=1, keepdims=True)
        powers = np.exp(shifted)
        P = powers / powers.sum(axis=1, keepdims=True)
        outputs.append(P @ V)
    return np.vstack(outputs)


@right("window_mask")
def from_triangles(n_q: int, n_k: int, window: int, n_sinks: int) -> Array:
    past = np.tril(np.ones((n_k, n_k), dtype=bool))
    mask = np.triu(past, 1 - window)
    mask[:, :n_sinks] = past[:, :n_sinks]
    return mask[-n_q:]


@right("window_mask")
def by_slices(n_q: int, n_k: int, window: int, n_sinks: int) -> Array:
    mask = np.zeros((n_q, n_k), dtype=bool)
    for row, end in enumerate(range(n_k - n_q + 1, n_k + 1)):
        mask[row, max(0, end - window) : end] = True
        mask[row, : min(n_sinks, end)] = True
    return mask


@right("compress_kv")
def by_eigenvectors(X: Array, W_k: Array, W_v: Array, rank: int) -> tuple[Array, Array, Array]:
    both = np.hstack([X @ W_k, X @ W_v])
    directions = np.linalg.eigh(both.T @ both)[1][:, -rank:]
    for_keys, for_values = np.split(directions, [W_k.shape[1]])
    return W_k @ for_keys + W_v @ for_values, for_keys.T, for_values.T


@right("compress_kv")
def by_least_squares(X: Array, W_k: Array, W_v: Array, rank: int) -> tuple[Array, Array, Array]:
    K, V = X @ W_k, X @ W_v
    latent = np.linalg.svd(np.hstack([V, K]))[0][:, :rank]
    return np.linalg.lstsq(X, latent, rcond=None)[0], latent.T @ K, latent.T @ V
