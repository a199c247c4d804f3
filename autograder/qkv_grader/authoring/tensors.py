"""Inputs for the graders of the attention layers. They reach the student as torch tensors."""

import math
from typing import Any

import numpy as np

from qkv.running.values import TensorData
from qkv_grader.authoring import Rng


def tensor(values: Any, dtype: Any = None) -> np.ndarray:
    return np.asarray(values, dtype=dtype).view(TensorData)


def normal(rng: Rng, *shape: int, dtype: Any = np.float64) -> np.ndarray:
    return tensor(rng.standard_normal(shape), dtype)


def counting(*shape: int) -> np.ndarray:
    """0, 1, 2, ..., so that a public example shows where each number went."""
    return tensor(np.arange(math.prod(shape)).reshape(shape), np.float64)


def halves(start: int, *shape: int) -> np.ndarray:
    """Multiples of 0.5 from -1 to 1 in no regular order, for readable public examples."""
    index = np.arange(math.prod(shape)).reshape(shape) + 7 * start
    return tensor((index**3 % 53 % 5 - 2) / 2)


def stored_as(values: np.ndarray, *order: int) -> np.ndarray:
    """The same values, with their axes in `order` in memory."""
    return tensor(np.ascontiguousarray(values.transpose(order)).transpose(np.argsort(order)))


def projections(
    source: Rng | None, d_model: int, *widths: int, dtype: Any = np.float64
) -> list[np.ndarray]:
    """W_q, W_k, W_v and W_o, given the fused width of each. Without `source`, readable ones."""
    *inward, outward = widths
    shapes = [(d_model, width) for width in inward] + [(outward, d_model)]
    if source is None:
        return [halves(start, *shape) for start, shape in enumerate(shapes, 1)]
    return [tensor(source.standard_normal(shape) / math.sqrt(shape[0]), dtype) for shape in shapes]


def extreme_layer(
    source: Rng | None, n_tokens: int, limit: float, dtype: Any
) -> tuple[np.ndarray, ...]:
    """X and the four weights of two heads of width 1, with scores that reach +limit and -limit.

    In head 0 all scores are huge and later keys score more, so a causal mask blocks each row's
    largest. In head 1 all are hugely negative.
    """
    sizes = np.linspace(0.5, 1, n_tokens)
    contents = np.arange(1.0, n_tokens + 1) * (-1) ** np.arange(n_tokens)
    if source is not None:
        contents *= source.uniform(1, 2, n_tokens)
    root = math.sqrt(limit)
    X = np.stack([sizes, contents], axis=-1)[None]
    weights = [[root, root], [0, 0]], [[root, -root], [0, 0]], [[0, 0], [1, 1]], np.eye(2)
    return tuple(tensor(part, dtype) for part in (X, *weights))
