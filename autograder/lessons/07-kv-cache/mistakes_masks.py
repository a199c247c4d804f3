"""Cached layers, plain and grouped, whose causal mask is wrong."""

import math
from typing import Any

import torch
from torch import Tensor

from qkv_grader.authoring import Mistake, wrong

from .steps import (
    Step,
    blocked_out,
    causal_allowed,
    to_heads,
    to_query_heads,
    with_past,
)


def _top_left(scores: Tensor) -> Tensor:
    return torch.ones(scores.shape[-2:], dtype=torch.bool).tril()


def _n_past(scores: Tensor) -> int:
    return scores.shape[-1] - scores.shape[-2]


def _layer(
    x_new: Tensor,
    cache: Any,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    n_kv_heads: int | None = None,
    *,
    weigh: Step,
) -> Any:
    Q = to_heads(x_new @ W_q, n_heads)
    new = [to_heads(x_new @ W, n_kv_heads or n_heads) for W in (W_k, W_v)]
    K, V = map(with_past, cache or (None, None), new)
    scores = Q @ to_query_heads(K, n_heads).mT / math.sqrt(Q.shape[-1])
    return (weigh(scores) @ to_query_heads(V, n_heads)).transpose(1, 2).flatten(2) @ W_o, (K, V)


NO_MASK = Mistake(
    "chunk-sees-future",
    "When several tokens arrive together, the earlier ones attend to the later ones.",
    "Several new tokens need a mask, with or without a cache. If you have one, print it, and "
    "check that you keep what `masked_fill` returns.",
)


@wrong("cached_attention", NO_MASK)
def unmasked(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s: s.softmax(-1))


@wrong("grouped_attention", NO_MASK)
def grouped_unmasked(*args: Any, **kwargs: Any) -> Any:
    return unmasked(*args, **kwargs)


@wrong("cached_attention", NO_MASK)
def masked_only_at_first(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        weigh=lambda s: s.softmax(-1) if _n_past(s) else blocked_out(s, causal_allowed(s)),
    )


@wrong("grouped_attention", NO_MASK)
def grouped_masked_only_at_first(*args: Any, **kwargs: Any) -> Any:
    return masked_only_at_first(*args, **kwargs)


@wrong("cached_attention", NO_MASK)
def masked_only_with_cache(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        weigh=lambda s: blocked_out(s, causal_allowed(s)) if _n_past(s) else s.softmax(-1),
    )


@wrong("grouped_attention", NO_MASK)
def grouped_masked_only_with_cache(*args: Any, **kwargs: Any) -> Any:
    return masked_only_with_cache(*args, **kwargs)


TOP_LEFT = Mistake(
    "chunk-mask-top-left",
    "Your mask treats the new tokens as the start of the text, so the first of them sees only "
    "key 0.",
    "They come after the cached tokens. A plain `tril`, or `is_causal=True`, starts in the top "
    "left corner; you need the last rows of the triangle.",
)


@wrong("cached_attention", TOP_LEFT)
def top_left(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s: blocked_out(s, _top_left(s)))


@wrong("grouped_attention", TOP_LEFT)
def grouped_top_left(*args: Any, **kwargs: Any) -> Any:
    return top_left(*args, **kwargs)


@wrong("cached_attention", TOP_LEFT)
def top_left_for_chunks(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        weigh=lambda s: s.softmax(-1) if s.shape[-2] == 1 else blocked_out(s, _top_left(s)),
    )


@wrong("grouped_attention", TOP_LEFT)
def grouped_top_left_for_chunks(*args: Any, **kwargs: Any) -> Any:
    return top_left_for_chunks(*args, **kwargs)


OFF_BY_ONE = Mistake(
    "chunk-mask-off-by-one",
    "The edge of your mask is one key off: a token misses itself, or sees the next token.",
    "Print your mask for three cached tokens and two new ones, and compare it with the lesson's "
    "table.",
)


@wrong("cached_attention", OFF_BY_ONE)
def misses_itself(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s: blocked_out(s, causal_allowed(s, -1)))


@wrong("grouped_attention", OFF_BY_ONE)
def grouped_misses_itself(*args: Any, **kwargs: Any) -> Any:
    return misses_itself(*args, **kwargs)


@wrong("cached_attention", OFF_BY_ONE)
def sees_the_next(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s: blocked_out(s, causal_allowed(s, 1)))


@wrong("grouped_attention", OFF_BY_ONE)
def grouped_sees_the_next(*args: Any, **kwargs: Any) -> Any:
    return sees_the_next(*args, **kwargs)


SQUARE = Mistake(
    "chunk-mask-square",
    "Your mask is square, but with a cache there are more keys than queries.",
    "It needs one row for each new token, and one column for every token so far.",
)


@wrong("cached_attention", SQUARE)
def square_of_new(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args, **kwargs, weigh=lambda s: blocked_out(s, causal_allowed(s[..., _n_past(s) :]))
    )


@wrong("grouped_attention", SQUARE)
def grouped_square_of_new(*args: Any, **kwargs: Any) -> Any:
    return square_of_new(*args, **kwargs)


@wrong("cached_attention", SQUARE)
def square_of_all(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s: blocked_out(s, causal_allowed(s.mT @ s)))


@wrong("grouped_attention", SQUARE)
def grouped_square_of_all(*args: Any, **kwargs: Any) -> Any:
    return square_of_all(*args, **kwargs)


INVERTED = Mistake(
    "chunk-mask-inverted",
    "Your mask is the wrong way round: it blocks earlier tokens and allows later ones.",
    "Print it. `tril` keeps the past and `triu` the future, and `masked_fill` overwrites where "
    "it sees `True`.",
)


@wrong("cached_attention", INVERTED)
def inverted(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s: blocked_out(s, ~causal_allowed(s)))


@wrong("grouped_attention", INVERTED)
def grouped_inverted(*args: Any, **kwargs: Any) -> Any:
    return inverted(*args, **kwargs)


@wrong("cached_attention", INVERTED)
def upper_triangle(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s: blocked_out(s, ~causal_allowed(s, -1)))


@wrong("grouped_attention", INVERTED)
def grouped_upper_triangle(*args: Any, **kwargs: Any) -> Any:
    return upper_triangle(*args, **kwargs)


NOT_BOOLEAN = Mistake(
    "chunk-mask-not-boolean",
    "Your mask holds floats, but `~` and `masked_fill` need booleans.",
    "`torch.ones` makes floats unless you give it a `dtype`.",
)


@wrong("cached_attention", NOT_BOOLEAN)
def floats_flipped(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s: blocked_out(s, causal_allowed(s).float()))


@wrong("grouped_attention", NOT_BOOLEAN)
def grouped_floats_flipped(*args: Any, **kwargs: Any) -> Any:
    return floats_flipped(*args, **kwargs)


@wrong("cached_attention", NOT_BOOLEAN)
def filled_by_floats(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        weigh=lambda s: s.masked_fill(1 - causal_allowed(s).float(), -math.inf).softmax(-1),
    )


LEAKY = Mistake(
    "chunk-mask-misapplied",
    "You block keys by setting their scores, or their finished weights, to 0.",
    "A score of 0 still earns weight, and weights zeroed after the softmax no longer sum to 1. "
    "Which score gives a weight of 0?",
)


@wrong("cached_attention", LEAKY)
def scores_zeroed(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s: (s * causal_allowed(s)).softmax(-1))


@wrong("grouped_attention", LEAKY)
def grouped_scores_zeroed(*args: Any, **kwargs: Any) -> Any:
    return scores_zeroed(*args, **kwargs)


@wrong("cached_attention", LEAKY)
def weights_zeroed(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s: s.softmax(-1) * causal_allowed(s))


@wrong("grouped_attention", LEAKY)
def grouped_weights_zeroed(*args: Any, **kwargs: Any) -> Any:
    return weights_zeroed(*args, **kwargs)


FINITE = Mistake(
    "chunk-mask-finite",
    "You block keys with a large negative number, and the allowed scores can be lower still.",
    "Block with a score that no real one can be below.",
)


@wrong("cached_attention", FINITE)
def minus_ten_thousand(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args, **kwargs, weigh=lambda s: s.masked_fill(~causal_allowed(s), -1e4).softmax(-1)
    )


@wrong("grouped_attention", FINITE)
def grouped_minus_ten_thousand(*args: Any, **kwargs: Any) -> Any:
    return minus_ten_thousand(*args, **kwargs)
