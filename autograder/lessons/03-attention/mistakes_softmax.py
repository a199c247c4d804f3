"""Mistakes in turning scores into weights, as made in each of the three attention exercises."""

from typing import Any

import numpy as np

from qkv.mistakes import LIBRARY_SHORTCUT
from qkv_grader.authoring import Mistake, wrong

from .steps import (
    Array,
    Mask,
    Pair,
    as_cross,
    as_self,
    hide,
    keep,
    mix,
    scaled,
    weigh,
)

DOWN_COLUMNS = Mistake(
    "softmax-over-queries",
    "Your weights are normalised along another axis than the keys.",
    "Each query shares out a total of 1 among the keys, which lie along the last axis of the "
    "scores.",
)
WHOLE_ARRAY = Mistake(
    "softmax-over-everything",
    "All your weights together sum to 1, instead of each row.",
    "Name the axis to normalise. Without one, SciPy's softmax and NumPy's sum take the whole "
    "array.",
)
AXIS_FROM_FRONT = Mistake(
    "softmax-axis-from-front",
    "Your weights are right for one sequence, but a batch is normalised along the wrong axis.",
    "A batch axis moves the others along. Count the axis of the keys from the end.",
)
NO_SOFTMAX = Mistake(
    "no-softmax",
    "You mix the values with the scores themselves.",
    "Scores can be negative and have any sum. The values must be mixed by the weights.",
)
RETURNS_SCORES = Mistake(
    "returns-scores",
    "Your output is right, but your second result holds the scores instead of the weights.",
    "Return what comes out of the softmax, not what goes in.",
)
OVERFLOW = Mistake(
    "no-max-shift",
    "Ordinary scores work, but large ones give NaN or lose all their weight.",
    "exp overflows or underflows unless each row's own maximum is subtracted first. The imported "
    "softmax does that for you.",
)
LOST_AXIS = Mistake(
    "sum-drops-axis",
    "Your exponentials are divided by the totals of other rows, or the shapes do not fit.",
    "A sum drops its axis, and the totals then line up with the columns. Keep that axis, or use "
    "the imported softmax.",
)


def shares(powers: Array) -> Array:
    return powers / powers.sum(axis=-1, keepdims=True)


def fused_weights(Q: Array, K: Array, mask: Mask) -> Array:
    import torch
    from torch.nn.functional import scaled_dot_product_attention as fused

    n_k = K.shape[-2]
    identity = np.broadcast_to(np.eye(n_k, dtype=K.dtype), (*K.shape[:-1], n_k))
    allowed = None if mask is None else torch.tensor(np.atleast_2d(mask))
    return fused(torch.tensor(Q), torch.tensor(K), torch.tensor(identity), allowed).numpy()


@wrong("attention", DOWN_COLUMNS)
def down_columns(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(scaled(Q, K), mask, axis=-2), V)


@wrong("attention", DOWN_COLUMNS)
def axis_0(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(scaled(Q, K), mask, axis=0), V)


@wrong("self_attention", DOWN_COLUMNS)
def self_axis_0(*args: Any, **kwargs: Any) -> Pair:
    return as_self(axis_0, *args, **kwargs)


@wrong("cross_attention", DOWN_COLUMNS)
def cross_axis_0(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(axis_0, *args, **kwargs)


@wrong("attention", AXIS_FROM_FRONT)
def axis_1(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(scaled(Q, K), mask, axis=1), V)


@wrong("self_attention", AXIS_FROM_FRONT)
def self_axis_1(*args: Any, **kwargs: Any) -> Pair:
    return as_self(axis_1, *args, **kwargs)


@wrong("cross_attention", AXIS_FROM_FRONT)
def cross_axis_1(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(axis_1, *args, **kwargs)


@wrong("attention", WHOLE_ARRAY)
def no_axis(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(scaled(Q, K), mask, axis=None), V)


@wrong("self_attention", WHOLE_ARRAY)
def self_no_axis(*args: Any, **kwargs: Any) -> Pair:
    return as_self(no_axis, *args, **kwargs)


@wrong("cross_attention", WHOLE_ARRAY)
def cross_no_axis(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(no_axis, *args, **kwargs)


@wrong("attention", OVERFLOW)
def unshifted(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(keep(shares(np.exp(hide(scaled(Q, K), mask))), mask), V)


@wrong("self_attention", OVERFLOW)
def self_unshifted(*args: Any, **kwargs: Any) -> Pair:
    return as_self(unshifted, *args, **kwargs)


@wrong("cross_attention", OVERFLOW)
def cross_unshifted(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(unshifted, *args, **kwargs)


@wrong("attention", OVERFLOW)
def unshifted_guarded(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    powers = np.exp(hide(scaled(Q, K), mask))
    totals = powers.sum(axis=-1, keepdims=True)
    return mix(powers / np.where(totals == 0, 1, totals), V)


@wrong("attention", OVERFLOW)
def unshifted_times_mask(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    powers = np.exp(scaled(Q, K)) * (True if mask is None else mask)
    totals = powers.sum(axis=-1, keepdims=True)
    return mix(powers / np.where(totals == 0, 1, totals), V)


@wrong("attention", OVERFLOW)
def unshifted_cleaned(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(np.nan_to_num(shares(np.exp(hide(scaled(Q, K), mask)))), V)


@wrong("attention", OVERFLOW)
def one_shift(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    scores = hide(scaled(Q, K), mask)
    return mix(keep(shares(np.exp(scores - scores.max())), mask), V)


@wrong("attention", OVERFLOW)
def one_shift_guarded(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    scores = hide(scaled(Q, K), mask)
    return mix(np.nan_to_num(shares(np.exp(scores - scores.max()))), V)


@wrong("attention", NO_SOFTMAX)
def no_softmax(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(keep(scaled(Q, K), mask), V)


@wrong("attention", NO_SOFTMAX)
def mixes_scores(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    scores = scaled(Q, K)
    return scores @ V, weigh(scores, mask)


@wrong("attention", RETURNS_SCORES)
def gives_scores(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    scores = scaled(Q, K)
    return weigh(scores, mask) @ V, hide(scores, mask)


@wrong("attention", LOST_AXIS)
def no_keepdims(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    scores = hide(scaled(Q, K), mask)
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return mix(keep(powers / powers.sum(axis=-1), mask), V)


@wrong("attention", LIBRARY_SHORTCUT)
def library(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(fused_weights(Q, K, mask), V)


@wrong("self_attention", LIBRARY_SHORTCUT)
def self_library(*args: Any, **kwargs: Any) -> Pair:
    return as_self(library, *args, **kwargs)


@wrong("cross_attention", LIBRARY_SHORTCUT)
def cross_library(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(library, *args, **kwargs)
