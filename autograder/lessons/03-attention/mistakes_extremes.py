"""Masks that work on ordinary rows, but not on empty ones or beside very large scores."""

from typing import Any

import numpy as np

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
    softmax,
    weigh,
)

OUTPUT_UNMASKED = Mistake(
    "output-ignores-mask",
    "Your weights are right, but your output still holds values that the mask blocks.",
    "Finish the weights first, empty rows included, and mix the values with those very weights.",
)
EMPTY_NAN = Mistake(
    "blocked-row-nan",
    "A row with nothing allowed gives NaN.",
    "Softmax of a row of -inf is 0 / 0. Find such rows from the mask and give them zeros. "
    "Multiplying NaN by 0 does not remove it.",
)
EMPTY_LEAKS = Mistake(
    "blocked-row-gets-weight",
    "A row with nothing allowed still shares out a weight of 1 among blocked keys.",
    "Softmax makes any row of finite scores sum to 1, however negative they are. Such a row needs "
    "zeros of its own.",
)
FILL_TOO_SMALL = Mistake(
    "mask-fill-too-small",
    "Your mask works for ordinary scores, but fails when the allowed ones are very negative.",
    "A real score can lie below the number that you block with. Use one that none can undercut.",
)
RENORMALISED = Mistake(
    "blocked-score-sets-shift",
    "When a blocked score is far above the allowed ones, the row loses all its weight.",
    "The allowed entries underflow to 0 before you remove the blocked one. Mask first, so that a "
    "blocked score plays no part in the softmax.",
)


def shares(powers: Array) -> Array:
    return powers / powers.sum(axis=-1, keepdims=True)


@wrong("attention", EMPTY_NAN)
def nan_row(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(softmax(hide(scaled(Q, K), mask)), V)


@wrong("cross_attention", EMPTY_NAN)
def cross_nan_row(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(nan_row, *args, **kwargs)


@wrong("attention", EMPTY_NAN)
def nan_rescaled(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(shares(keep(softmax(scaled(Q, K)), mask)), V)


@wrong("attention", EMPTY_NAN)
def nan_row_unshifted(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(shares(np.exp(hide(scaled(Q, K), mask))), V)


@wrong("attention", EMPTY_NAN)
def nan_output(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    weights = softmax(hide(scaled(Q, K), mask))
    return weights @ V, keep(weights, mask)


@wrong("attention", EMPTY_LEAKS)
def even_row(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(softmax(hide(scaled(Q, K), mask, -1e9)), V)


@wrong("cross_attention", EMPTY_LEAKS)
def cross_even_row(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(even_row, *args, **kwargs)


@wrong("attention", EMPTY_LEAKS)
def shifted_row(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(softmax(scaled(Q, K) + hide(np.zeros(1), mask, -1e9)), V)


@wrong("cross_attention", EMPTY_LEAKS)
def cross_shifted_row(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(shifted_row, *args, **kwargs)


@wrong("attention", OUTPUT_UNMASKED)
def unmasked_output(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return softmax(scaled(Q, K)) @ V, weigh(scaled(Q, K), mask)


@wrong("attention", OUTPUT_UNMASKED)
def even_output(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    weights = softmax(hide(scaled(Q, K), mask, -1e9))
    return weights @ V, keep(weights, mask)


@wrong("attention", FILL_TOO_SMALL)
def small_fill(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    has_key = None if mask is None else np.asarray(mask.any(axis=-1, keepdims=True))
    return mix(keep(softmax(hide(scaled(Q, K), mask, -1e4)), has_key), V)


@wrong("self_attention", FILL_TOO_SMALL)
def self_small_fill(*args: Any, **kwargs: Any) -> Pair:
    return as_self(small_fill, *args, **kwargs)


@wrong("attention", FILL_TOO_SMALL)
def small_fill_cut(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(keep(softmax(hide(scaled(Q, K), mask, -1e4)), mask), V)


@wrong("attention", RENORMALISED)
def renormalised(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(np.nan_to_num(shares(keep(softmax(scaled(Q, K)), mask))), V)


@wrong("self_attention", RENORMALISED)
def self_renormalised(*args: Any, **kwargs: Any) -> Pair:
    return as_self(renormalised, *args, **kwargs)


@wrong("self_attention", RENORMALISED)
def self_renormalised_nan(*args: Any, **kwargs: Any) -> Pair:
    return as_self(nan_rescaled, *args, **kwargs)
