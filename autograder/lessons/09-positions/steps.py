"""The steps of the exercises of 09-positions."""

from collections.abc import Generator
from typing import Any

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of
from qkv_grader.authoring.attention_steps import heads, in_heads, projections, through_the_heads

from .drivers import running_total

Array = np.ndarray


@steps_of("order_gaps")
def order_gaps(X: Array, order: Array, power: int = 1) -> Steps:
    yield step(
        "the shuffled text", "Row i of the shuffled text is row order[i] of X.", shuffled=X[order]
    )
    yield step(
        "the shuffled outputs",
        "The outputs for the original text are put in the same order as the shuffled tokens.",
        optional=True,
        outputs=running_total(X, power)[order],
    )
    yield step("the tokens' gaps", "A row's gap is the largest absolute difference along that row.")


def angles_of(positions: Array, d: int, base: float) -> Generator[Any, None, Array]:
    frequencies = float(base) ** (-np.arange(0, d, 2) / d)
    yield step(
        "the frequencies",
        "There is one for each pair. The first is 1, and they fall by a constant factor.",
        optional=True,
        frequencies=frequencies,
    )
    angles = np.outer(positions, frequencies)
    yield step(
        "the angles",
        "Each position is multiplied by each pair's frequency. That makes a table, with a row for "
        "each position and a column for each pair.",
        optional=True,
        angles=angles,
    )
    return angles


@steps_of("sinusoidal_positions")
def table(n_positions: int, d: int, base: float = 10000.0) -> Steps:
    yield from angles_of(np.arange(n_positions), d, base)
    yield step("the table", "Each angle gives a sine and, in the next column, a cosine.")


def turned(x: Array, positions: Array, base: float) -> Array:
    angles = np.outer(positions, float(base) ** (-np.arange(0, x.shape[-1], 2) / x.shape[-1]))
    points = (x[..., 0::2] + 1j * x[..., 1::2]) * np.exp(1j * angles)
    return np.stack([points.real, points.imag], axis=-1).reshape(x.shape)


@steps_of("rope")
def rope(x: Array, positions: Array, base: float = 10000.0) -> Steps:
    yield from angles_of(positions, x.shape[-1], base)
    result = turned(x, positions, base)
    yield step(
        "the turned pairs",
        "Both new coordinates of a pair are made from both old ones, as in the lesson's formula.",
        optional=True,
        first=result[..., 0::2],
        second=result[..., 1::2],
    )
    yield step("the result", "Each turned pair goes back into the two columns that it came from.")


@steps_of("rope_attention")
def layer(
    x_new: Array,
    cache: tuple[Array, Array] | None,
    W_q: Array,
    W_k: Array,
    W_v: Array,
    W_o: Array,
    n_heads: int,
    base: float = 10000.0,
) -> Steps:
    yield projections(XW_q=x_new @ W_q, XW_k=x_new @ W_k, XW_v=x_new @ W_v)
    Q, K, V = (in_heads(x_new @ W, n_heads) for W in (W_q, W_k, W_v))
    yield heads(Q, K, V)
    n_new, n_past = x_new.shape[1], 0 if cache is None else cache[0].shape[2]
    Q, K = (turned(one, n_past + np.arange(n_new), base) for one in (Q, K))
    yield step(
        "the rotation",
        "The new queries and keys are rotated to positions that go on from the cached tokens.",
        rotated_Q=Q,
        rotated_K=K,
    )
    if cache is not None:
        K, V = (np.concatenate(both, axis=2) for both in zip(cache, (K, V), strict=True))
        yield step(
            "the longer cache",
            "The new keys and values come after the cached ones, along the axis of the tokens.",
            all_K=K,
            all_V=V,
        )
    yield from through_the_heads(Q, K, V, np.tri(n_new, n_past + n_new, n_past, dtype=bool))
