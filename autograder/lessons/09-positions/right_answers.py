"""Correct answers to 09-positions, written in other ways than the references."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import softmax

from qkv_grader.authoring import right

Array = np.ndarray


@right("order_gaps")
def token_by_token(layer: Callable[[Array], Array], X: Array, order: Array) -> Array:
    original, shuffled = layer(X), layer(np.array([X[row] for row in order]))
    return np.array([max(abs(shuffled[new] - original[old])) for new, old in enumerate(order)])


@right("order_gaps")
def by_a_permutation_matrix(layer: Callable[[Array], Array], X: Array, order: Array) -> Array:
    shuffle = np.eye(len(X))[order]
    return np.linalg.norm(shuffle @ layer(X) - layer(shuffle @ X), ord=np.inf, axis=1)


@right("sinusoidal_positions")
def entry_by_entry(n_positions: int, d: int, base: float = 10000.0) -> Array:
    def entry(t: int, column: int) -> float:
        wave = math.cos if column % 2 else math.sin
        return wave(t / base ** (2 * (column // 2) / d))

    return np.array([[entry(t, column) for column in range(d)] for t in range(n_positions)])


@right("sinusoidal_positions")
def cosine_as_a_shifted_sine(n_positions: int, d: int, base: float = 10000.0) -> Array:
    speeds = np.exp(-math.log(base) * np.arange(0, d, 2) / d).repeat(2)
    return np.sin(np.arange(n_positions)[:, None] * speeds + np.arange(d) % 2 * np.pi / 2)


@right("rope")
def by_complex_numbers(x: Array, positions: Array, base: float = 10000.0) -> Array:
    speeds = np.geomspace(1, 1 / base, x.shape[-1] // 2, endpoint=False)
    points = np.array(x, dtype=np.float64, order="C").view(np.complex128)
    return (points * np.exp(1j * np.outer(positions, speeds))).view(np.float64)


@right("rope")
def by_small_matrices(x: Array, positions: Array, base: float = 10000.0) -> Array:
    result, d = x.copy(), x.shape[-1]
    for row, t in enumerate(positions):
        for column in range(0, d, 2):
            angle = t / base ** (column / d)
            c, s = math.cos(angle), math.sin(angle)
            pair = slice(column, column + 2)
            result[..., row, pair] = x[..., row, pair] @ np.array([[c, s], [-s, c]])
    return result


@right("rope")
def by_a_quarter_turn(x: Array, positions: Array, base: float = 10000.0) -> Array:
    d = x.shape[-1]
    angles = positions[:, None] / base ** (np.arange(d) // 2 * 2 / d)
    quarter = x[..., np.arange(d) ^ 1] * np.tile([-1, 1], d // 2)
    return (x * np.cos(angles) + quarter * np.sin(angles)).astype(x.dtype)


@right("halves_to_neighbours")
def column_by_column(W: Array, n_heads: int) -> Array:
    d_k = W.shape[1] // n_heads
    starts = range(0, W.shape[1], d_k)
    order = [h + i + half for h in starts for i in range(d_k // 2) for half in (0, d_k // 2)]
    return W[:, order]


@right("halves_to_neighbours")
def head_by_head(W: Array, n_heads: int) -> Array:
    converted = []
    for head in np.hsplit(W, n_heads):
        woven = np.empty_like(head)
        woven[:, 0::2], woven[:, 1::2] = np.hsplit(head, 2)
        converted.append(woven)
    return np.hstack(converted)


def _rotation(t: int, d: int, base: float) -> Array:
    matrix = np.zeros((d, d))
    for i in range(0, d, 2):
        c, s = math.cos(t / base ** (i / d)), math.sin(t / base ** (i / d))
        matrix[i : i + 2, i : i + 2] = [[c, s], [-s, c]]
    return matrix


@right("rope_attention")
def one_token_at_a_time_without_a_mask(
    x_new: Array,
    cache: Any,
    W_q: Array,
    W_k: Array,
    W_v: Array,
    W_o: Array,
    n_heads: int,
    base: float = 10000.0,
) -> tuple[Array, Any]:
    rows = []
    for token in x_new.swapaxes(0, 1):
        q, k, v = ((token @ W).reshape(len(token), n_heads, 1, -1) for W in (W_q, W_k, W_v))
        R = _rotation(cache[0].shape[2] if cache else 0, q.shape[3], base)
        new = (k @ R, v)
        cache = (
            [np.append(*both, axis=2) for both in zip(cache, new, strict=True)] if cache else new
        )
        weights = softmax(q @ R @ cache[0].swapaxes(2, 3) / np.sqrt(len(R)), axis=3)
        rows.append((weights @ cache[1]).reshape(len(token), -1) @ W_o)
    return np.stack(rows, axis=1), cache


@right("rope_attention")
def by_einsum_and_an_added_mask(
    x_new: Array,
    cache: Any,
    W_q: Array,
    W_k: Array,
    W_v: Array,
    W_o: Array,
    n_heads: int,
    base: float = 10000.0,
) -> tuple[Array, Any]:
    Q, K, V = (np.stack(np.split(x_new @ W, n_heads, axis=2), axis=1) for W in (W_q, W_k, W_v))
    K_old, V_old = cache or (K[:, :, :0], V[:, :, :0])
    n_past, (n_new, d_k) = K_old.shape[2], Q.shape[2:]
    R = np.stack([_rotation(n_past + i, d_k, base) for i in range(n_new)])
    Q, K = (np.einsum("bhtd,tde->bhte", one, R) for one in (Q, K))
    K, V = np.concatenate([K_old, K], axis=-2), np.concatenate([V_old, V], axis=-2)
    future = np.triu(np.full((n_new, n_past + n_new), -1e9), n_past + 1)
    powers = np.exp(np.einsum("bhtd,bhsd->bhts", Q, K) * d_k**-0.5 + future)
    heads = np.einsum("bhts,bhsd->bthd", powers / powers.sum(-1, keepdims=True), V)
    return heads.reshape(*x_new.shape[:2], -1) @ W_o, (K, V)
