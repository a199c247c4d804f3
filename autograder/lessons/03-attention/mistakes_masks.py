"""Mistakes in applying a mask."""

from typing import Any

import numpy as np

from qkv_grader.authoring import Mistake, wrong

from .steps import (
    Array,
    Mask,
    Pair,
    as_cross,
    as_self,
    keep,
    mix,
    scaled,
    softmax,
    weigh,
)

IGNORED = Mistake(
    "mask-ignored",
    "Your result is the same with and without a mask.",
    "Follow the mask through your code. Is it passed on, and is the masked array the one that "
    "reaches the softmax?",
)
INVERTED = Mistake(
    "mask-inverted",
    "The blocked positions get your weight, and the allowed ones get none.",
    "In this course True means 'may attend'. Check which side of the mask you block.",
)
ZERO_SCORE = Mistake(
    "mask-zeroes-scores",
    "Blocked positions still get weight: you give them a score of 0.",
    "The exponential of 0 is 1. Which score has an exponential of 0?",
)
ADDED = Mistake(
    "mask-added",
    "The mask is added to your scores as 0 and 1, so blocked positions still get weight.",
    "A boolean mask says where to keep a score and where to replace it. It is not a score itself.",
)
AFTER_SOFTMAX = Mistake(
    "mask-after-softmax",
    "Blocked weights are 0, but the allowed weights of a row sum to less than 1.",
    "The blocked keys took their share before you removed them. Mask before the softmax.",
)
NO_BROADCAST = Mistake(
    "mask-not-broadcast",
    "Your mask works only when it has the full shape of the scores.",
    "Indexing with a boolean array does not broadcast. `np.where` and `np.broadcast_to` do.",
)
TRANSPOSED = Mistake(
    "mask-transposed",
    "Your mask is applied with its rows and columns swapped.",
    "Its rows are queries and its columns are keys, just as in the scores.",
)
TRUTH_TEST = Mistake(
    "mask-as-condition",
    "Your code uses a whole array as the condition of an `if`, which NumPy refuses.",
    "To see whether a mask was given, compare it with None using `is`. To treat rows or entries "
    "differently, use `np.where`.",
)
REQUIRED = Mistake(
    "mask-none-not-handled",
    "Your answer works with a mask, but not without one.",
    "`mask=None` means that everything is allowed. Deal with that case before you use the mask.",
)
INFINITY_TIMES_ZERO = Mistake(
    "mask-times-infinity",
    "With a mask, even rows that have allowed keys become NaN.",
    "0 times infinity is NaN, so -inf cannot be switched on and off by multiplying. Choose between "
    "the score and -inf entry by entry.",
)


def indexed(scores: Array, mask: Mask, fill: float = -np.inf) -> Array:
    if mask is not None:
        scores[~mask] = fill
    return softmax(scores)


@wrong("attention", IGNORED)
def ignored(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(softmax(scaled(Q, K)), V)


@wrong("cross_attention", IGNORED)
def cross_ignored(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(ignored, *args, **kwargs)


@wrong("attention", INVERTED)
def inverted(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(scaled(Q, K), None if mask is None else ~mask), V)


@wrong("cross_attention", INVERTED)
def cross_inverted(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(inverted, *args, **kwargs)


@wrong("attention", TRANSPOSED)
def transposed(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(scaled(Q, K), None if mask is None else mask.T), V)


@wrong("cross_attention", TRANSPOSED)
def cross_transposed(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(transposed, *args, **kwargs)


@wrong("attention", ZERO_SCORE)
def zeroed(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(softmax(keep(scaled(Q, K), mask)), V)


@wrong("self_attention", ZERO_SCORE)
def self_zeroed(*args: Any, **kwargs: Any) -> Pair:
    return as_self(zeroed, *args, **kwargs)


@wrong("cross_attention", ZERO_SCORE)
def cross_zeroed(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(zeroed, *args, **kwargs)


@wrong("attention", ADDED)
def added(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(softmax(scaled(Q, K) + (0 if mask is None else mask)), V)


@wrong("attention", INFINITY_TIMES_ZERO)
def times_infinity(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(softmax(scaled(Q, K) + (0 if mask is None else (1 - mask) * -np.inf)), V)


@wrong("self_attention", INFINITY_TIMES_ZERO)
def self_times_infinity(*args: Any, **kwargs: Any) -> Pair:
    return as_self(times_infinity, *args, **kwargs)


@wrong("attention", AFTER_SOFTMAX)
def masked_late(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(keep(softmax(scaled(Q, K)), mask), V)


@wrong("self_attention", AFTER_SOFTMAX)
def self_masked_late(*args: Any, **kwargs: Any) -> Pair:
    return as_self(masked_late, *args, **kwargs)


@wrong("cross_attention", AFTER_SOFTMAX)
def cross_masked_late(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(masked_late, *args, **kwargs)


@wrong("attention", AFTER_SOFTMAX)
def zeroed_twice(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(keep(softmax(keep(scaled(Q, K), mask)), mask), V)


@wrong("attention", NO_BROADCAST)
def by_index(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(np.nan_to_num(indexed(scaled(Q, K), mask)), V)


@wrong("self_attention", NO_BROADCAST)
def self_by_index(*args: Any, **kwargs: Any) -> Pair:
    return as_self(by_index, *args, **kwargs)


@wrong("cross_attention", NO_BROADCAST)
def cross_by_index(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(by_index, *args, **kwargs)


@wrong("attention", NO_BROADCAST)
def by_index_nan(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(indexed(scaled(Q, K), mask), V)


@wrong("cross_attention", NO_BROADCAST)
def cross_by_index_nan(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(by_index_nan, *args, **kwargs)


@wrong("attention", NO_BROADCAST)
def by_index_finite(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(indexed(scaled(Q, K), mask, -1e9), V)


@wrong("attention", TRUTH_TEST)
def if_mask(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    return mix(weigh(scaled(Q, K), mask if mask else None), V)


@wrong("cross_attention", TRUTH_TEST)
def cross_if_mask(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(if_mask, *args, **kwargs)


@wrong("attention", REQUIRED)
def where_none(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    allowed = np.asarray(mask, dtype=bool)
    return mix(weigh(scaled(Q, K), allowed), V)


@wrong("cross_attention", REQUIRED)
def cross_where_none(*args: Any, **kwargs: Any) -> Pair:
    return as_cross(where_none, *args, **kwargs)


@wrong("attention", REQUIRED)
def inverts_none(Q: Array, K: Array, V: Array, mask: Mask = None) -> Pair:
    blocked = ~mask  # type: ignore[operator]
    return mix(weigh(scaled(Q, K), ~blocked), V)
