"""Mistakes in the two matrix products, as made in each of the three attention exercises."""

from typing import Any

import numpy as np

from qkv_grader.authoring import Mistake, wrong

from .steps import (
    Array,
    Mask,
    Pair,
    as_cross,
    as_self,
    attend,
    hide,
    mix,
    scaled,
    softmax,
    weigh,
)

KEYS_ASK = Mistake(
    "query-key-swapped",
    "Queries and keys have changed places: your scores have a row for each key.",
    "Row i belongs to query i. Check the order of the product, and which matrix makes Q and "
    "which makes K.",
)
NO_TRANSPOSE = Mistake(
    "keys-not-transposed",
    "Your scores multiply Q by K as it stands, or by a reshaped K.",
    "A score is the dot product of a row of Q with a row of K. Swap the last two axes of K; a "
    "reshape does not do that.",
)
BATCH_TRANSPOSE = Mistake(
    "transpose-breaks-batches",
    "Your product of queries and keys works for one number of axes only.",
    "`.T` reverses every axis, and a fixed list of axes fits one case. Swap just the last two, "
    "counted from the end.",
)
DOT_ON_BATCHES = Mistake(
    "dot-on-batches",
    "With a batch, your result pairs every sequence with every other and gains axes.",
    "`np.dot` does not treat leading axes as a batch. The `@` operator does.",
)
FETCHES_KEYS = Mistake(
    "mixes-keys",
    "Your weights are right, but your output is a mix of the keys.",
    "Keys only decide where to look. Check what the weights are multiplied by, and how it was "
    "made.",
)
MIXES_BY_COLUMN = Mistake(
    "mixes-by-columns",
    "Your weights are right, but your output uses their columns instead of their rows.",
    "Output i mixes the values by row i of the weights. That product needs no transpose.",
)
WEIGHTS_TRANSPOSED = Mistake(
    "weights-transposed",
    "Your output is right, but the weights that you return have a row for each key.",
    "Return them with a row for each query and a column for each key.",
)
SQUEEZED = Mistake(
    "axes-squeezed",
    "Your numbers are right, but axes of length 1 disappear from your results.",
    "One query, one key or one feature is still an axis. Look for `squeeze`.",
)


def flip(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


@wrong("attention", KEYS_ASK)
def keys_first(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(K @ flip(Q) / Q.shape[-1] ** 0.5, mask), V)


@wrong("self_attention", KEYS_ASK)
def self_keys_first(*args: Any, **kwargs: Any) -> Pair:
    return as_self(keys_first, *args, **kwargs)


@wrong("cross_attention", KEYS_ASK)
def cross_keys_first(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(keys_first, *args, **kwargs)


@wrong("attention", NO_TRANSPOSE)
def untransposed(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ K / Q.shape[-1] ** 0.5, mask), V)


@wrong("attention", NO_TRANSPOSE)
def reshaped(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ K.reshape(flip(K).shape) / Q.shape[-1] ** 0.5, mask), V)


@wrong("attention", BATCH_TRANSPOSE)
def all_axes_reversed(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ K.T / Q.shape[-1] ** 0.5, mask), V)


@wrong("self_attention", BATCH_TRANSPOSE)
def self_all_axes_reversed(*args: Any, **kwargs: Any) -> Pair:
    return as_self(all_axes_reversed, *args, **kwargs)


@wrong("cross_attention", BATCH_TRANSPOSE)
def cross_all_axes_reversed(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(all_axes_reversed, *args, **kwargs)


@wrong("attention", BATCH_TRANSPOSE)
def reversed_with_dot(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(np.dot(Q, K.T) / Q.shape[-1] ** 0.5, mask), V)


@wrong("self_attention", BATCH_TRANSPOSE)
def self_reversed_with_dot(*args: Any, **kwargs: Any) -> Pair:
    return as_self(reversed_with_dot, *args, **kwargs)


@wrong("cross_attention", BATCH_TRANSPOSE)
def cross_reversed_with_dot(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(reversed_with_dot, *args, **kwargs)


@wrong("attention", BATCH_TRANSPOSE)
def three_axes(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(Q @ K.transpose(0, 2, 1) / Q.shape[-1] ** 0.5, mask), V)


@wrong("attention", BATCH_TRANSPOSE)
def two_or_three_axes(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    turned = K.T if K.ndim == 2 else K.transpose(0, 2, 1)
    return mix(weigh(Q @ turned / Q.shape[-1] ** 0.5, mask), V)


@wrong("attention", DOT_ON_BATCHES)
def dot_output(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    weights = weigh(scaled(Q, K), mask)
    return np.dot(weights, V), weights


@wrong("attention", BATCH_TRANSPOSE)
def reversed_nan_row(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(softmax(hide(Q @ K.T / Q.shape[-1] ** 0.5, mask)), V)


@wrong("attention", BATCH_TRANSPOSE)
def reversed_even_row(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(softmax(hide(Q @ K.T / Q.shape[-1] ** 0.5, mask, -1e9)), V)


@wrong("attention", WEIGHTS_TRANSPOSED)
def turned_weights(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    output, weights = attend(Q, K, V, mask)
    return output, flip(weights)


@wrong("cross_attention", WEIGHTS_TRANSPOSED)
def cross_turned_weights(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(turned_weights, *args, **kwargs)


@wrong("attention", SQUEEZED)
def squeezed(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    output, weights = attend(Q, K, V, mask)
    return output.squeeze(), weights.squeeze()


@wrong("attention", FETCHES_KEYS)
def mixes_keys(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(scaled(Q, K), mask), K)


@wrong("self_attention", FETCHES_KEYS)
def self_mixes_keys(*args: Any, **kwargs: Any) -> Pair:
    return as_self(mixes_keys, *args, **kwargs)


@wrong("cross_attention", FETCHES_KEYS)
def cross_mixes_keys(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(mixes_keys, *args, **kwargs)


@wrong("attention", MIXES_BY_COLUMN)
def mixes_by_columns(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    weights = weigh(scaled(Q, K), mask)
    return flip(weights) @ V, weights
