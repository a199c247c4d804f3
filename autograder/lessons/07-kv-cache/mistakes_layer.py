"""Cached layers, plain and grouped, that repeat a mistake of multi-head attention."""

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


def _pour(x: Tensor, n_heads: int) -> Tensor:
    return x.reshape(x.shape[0], n_heads, x.shape[1], -1)


def _pour_back(heads: Tensor) -> Tensor:
    return heads.reshape(heads.shape[0], heads.shape[2], -1)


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
    split: Step = to_heads,
    divisor: Step = lambda d_k, **sizes: math.sqrt(d_k),
    flip: Step = lambda K: K.mT,
    weigh: Step = blocked_out,
    merge: Step = lambda heads: heads.transpose(1, 2).flatten(2),
    mix: Step = torch.matmul,
) -> Any:
    Q = split(x_new @ W_q, n_heads)
    new = [split(x_new @ W, n_kv_heads or n_heads) for W in (W_k, W_v)]
    K, V = map(with_past, cache or (None, None), new)
    sizes = {"d_k": Q.shape[-1], "d_v": V.shape[-1], "d_model": x_new.shape[-1], "H": n_heads}
    scores = Q @ flip(to_query_heads(K, n_heads)) / divisor(**sizes, G=K.shape[1], T=K.shape[2])
    return mix(merge(weigh(scores, causal_allowed(scores)) @ to_query_heads(V, n_heads)), W_o), (
        K,
        V,
    )


NO_SCALE = Mistake(
    "cached-not-scaled",
    "Your scores enter the softmax unscaled.",
    "A cache changes nothing about the scaling. Go through the formula step by step.",
)


@wrong("cached_attention", NO_SCALE)
def unscaled(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda **sizes: 1)


@wrong("grouped_attention", NO_SCALE)
def grouped_unscaled(*args: Any, **kwargs: Any) -> Any:
    return unscaled(*args, **kwargs)


WRONG_SCALE = Mistake(
    "cached-wrong-scale",
    "You divide the scores by something other than √d_k.",
    "d_k is the width of one head's queries. Read it from Q after the split, and take its square "
    "root.",
)


@wrong("cached_attention", WRONG_SCALE)
def scaled_by_model_width(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_model, **sizes: math.sqrt(d_model))


@wrong("grouped_attention", WRONG_SCALE)
def grouped_scaled_by_model_width(*args: Any, **kwargs: Any) -> Any:
    return scaled_by_model_width(*args, **kwargs)


@wrong("cached_attention", WRONG_SCALE)
def scaled_by_fused_width(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_k, H, **sizes: math.sqrt(H * d_k))


@wrong("grouped_attention", WRONG_SCALE)
def grouped_scaled_by_fused_width(*args: Any, **kwargs: Any) -> Any:
    return scaled_by_fused_width(*args, **kwargs)


@wrong("cached_attention", WRONG_SCALE)
def scaled_by_value_width(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_v, **sizes: math.sqrt(d_v))


@wrong("grouped_attention", WRONG_SCALE)
def grouped_scaled_by_value_width(*args: Any, **kwargs: Any) -> Any:
    return scaled_by_value_width(*args, **kwargs)


@wrong("cached_attention", WRONG_SCALE)
def scaled_by_share_of_model(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_model, H, **sizes: math.sqrt(d_model // H))


@wrong("grouped_attention", WRONG_SCALE)
def grouped_scaled_by_share_of_model(*args: Any, **kwargs: Any) -> Any:
    return scaled_by_share_of_model(*args, **kwargs)


@wrong("grouped_attention", WRONG_SCALE)
def keys_width_over_query_heads(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_k, G, H, **sizes: math.sqrt(G * d_k / H))


@wrong("grouped_attention", WRONG_SCALE)
def queries_width_over_groups(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_k, G, H, **sizes: math.sqrt(H * d_k / G))


@wrong("cached_attention", WRONG_SCALE)
def scaled_without_root(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_k, **sizes: d_k)


@wrong("grouped_attention", WRONG_SCALE)
def grouped_scaled_without_root(*args: Any, **kwargs: Any) -> Any:
    return scaled_without_root(*args, **kwargs)


@wrong("cached_attention", WRONG_SCALE)
def scaled_by_length(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda T, **sizes: math.sqrt(T))


@wrong("cached_attention", WRONG_SCALE)
def multiplied_by_root(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_k, **sizes: d_k**-0.5)


KEY_AXES = Mistake(
    "cached-key-axes",
    "Your keys' axes are not in the order that the product with the queries needs.",
    "Swap the last two axes and no others. `.T` reverses all four.",
)


@wrong("cached_attention", KEY_AXES)
def keys_reversed(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, flip=lambda K: K.permute(3, 2, 1, 0))


NO_SOFTMAX = Mistake(
    "cached-without-softmax",
    "You mix the values with the scores themselves. The softmax is missing.",
    "The order is scores, scale, mask, softmax.",
)


@wrong("cached_attention", NO_SOFTMAX)
def without_softmax(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s, m: s * m)


SOFTMAX_AXIS = Mistake(
    "cached-softmax-axis",
    "Your weights sum to 1 along an axis that is not the keys'.",
    "The scores have the axes (sample, head, query, key). Each query shares out its weight among "
    "the keys.",
)


@wrong("cached_attention", SOFTMAX_AXIS)
def softmax_over_queries(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s, m: s.masked_fill(~m, -math.inf).softmax(-2))


@wrong("grouped_attention", SOFTMAX_AXIS)
def grouped_softmax_over_queries(*args: Any, **kwargs: Any) -> Any:
    return softmax_over_queries(*args, **kwargs)


@wrong("cached_attention", SOFTMAX_AXIS)
def softmax_over_heads(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s, m: s.masked_fill(~m, -math.inf).softmax(1))


@wrong("grouped_attention", SOFTMAX_AXIS)
def grouped_softmax_over_heads(*args: Any, **kwargs: Any) -> Any:
    return softmax_over_heads(*args, **kwargs)


OVERFLOW = Mistake(
    "cached-softmax-overflows",
    "Your own softmax breaks down on very large or very negative scores.",
    "Shift each row by its largest allowed score, or let `torch.softmax` do it.",
)


@wrong("cached_attention", OVERFLOW)
def unshifted(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args, **kwargs, weigh=lambda s, m: s.exp() * m / (s.exp() * m).sum(-1, keepdim=True)
    )


@wrong("grouped_attention", OVERFLOW)
def grouped_unshifted(*args: Any, **kwargs: Any) -> Any:
    return unshifted(*args, **kwargs)


POURED = Mistake(
    "cached-reshape-without-transpose",
    "A reshape stands in for a transpose where you split or join the heads. That does no harm "
    "with one new token, but mixes up several.",
    "Cutting the last axis gives (B, T, H, D). The heads must then move in front of the tokens, "
    "and back again before you join them.",
)


@wrong("cached_attention", POURED)
def split_by_reshape(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, split=_pour)


@wrong("grouped_attention", POURED)
def grouped_split_by_reshape(*args: Any, **kwargs: Any) -> Any:
    return split_by_reshape(*args, **kwargs)


@wrong("cached_attention", POURED)
def merged_by_reshape(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, merge=_pour_back)


@wrong("grouped_attention", POURED)
def grouped_merged_by_reshape(*args: Any, **kwargs: Any) -> Any:
    return merged_by_reshape(*args, **kwargs)


@wrong("cached_attention", POURED)
def both_by_reshape(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, split=_pour, merge=_pour_back)


@wrong("grouped_attention", POURED)
def grouped_both_by_reshape(*args: Any, **kwargs: Any) -> Any:
    return both_by_reshape(*args, **kwargs)


ROLES = Mistake(
    "cached-roles-confused",
    "One of the weight matrices is used twice, in place of another.",
    "Check which matrix makes each of Q, K and V. This slip often comes from copying a line.",
)


@wrong("cached_attention", ROLES)
def keys_from_query_weights(x_new: Tensor, cache: Any, W_q: Tensor, _: Tensor, *rest: Any) -> Any:
    return _layer(x_new, cache, W_q, W_q, *rest)


@wrong("cached_attention", ROLES)
def values_from_key_weights(
    x_new: Tensor, cache: Any, W_q: Tensor, W_k: Tensor, _: Tensor, *rest: Any
) -> Any:
    return _layer(x_new, cache, W_q, W_k, W_k, *rest)


@wrong("grouped_attention", ROLES)
def grouped_values_from_key_weights(*args: Any) -> Any:
    return values_from_key_weights(*args)


NO_OUTPUT = Mistake(
    "cached-without-wo",
    "Your output is the concatenated heads. W_o is never applied.",
    "One more step mixes the heads and brings the width back to d_model.",
)


@wrong("cached_attention", NO_OUTPUT)
def without_output_projection(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, mix=lambda joined, W_o: joined)


@wrong("grouped_attention", NO_OUTPUT)
def grouped_without_output_projection(*args: Any, **kwargs: Any) -> Any:
    return without_output_projection(*args, **kwargs)


TRANSPOSED = Mistake(
    "cached-wo-transposed",
    "You multiply by the transpose of W_o.",
    "Its rows already match the features of the concatenated heads.",
)


@wrong("cached_attention", TRANSPOSED)
def output_transposed(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, mix=lambda joined, W_o: joined @ W_o.T)


@wrong("grouped_attention", TRANSPOSED)
def grouped_output_transposed(*args: Any, **kwargs: Any) -> Any:
    return output_transposed(*args, **kwargs)


ASSUMED_WIDTH = Mistake(
    "cached-assumes-equal-widths",
    "Your layer works only when the heads have the width that you assume: d_model / H, or the "
    "same for keys and values.",
    "Take each width from the tensor that you are splitting or joining.",
)


@wrong("cached_attention", ASSUMED_WIDTH)
def split_by_model_width(x_new: Tensor, *rest: Any, **kwargs: Any) -> Any:
    return _layer(
        x_new,
        *rest,
        **kwargs,
        split=lambda x, H: x.view(*x.shape[:2], H, x_new.shape[2] // H).transpose(1, 2),
    )


@wrong("cached_attention", ASSUMED_WIDTH)
def merged_to_model_width(x_new: Tensor, *rest: Any, **kwargs: Any) -> Any:
    return _layer(
        x_new, *rest, **kwargs, merge=lambda heads: heads.transpose(1, 2).reshape(x_new.shape)
    )


@wrong("grouped_attention", ASSUMED_WIDTH)
def grouped_merged_to_model_width(*args: Any, **kwargs: Any) -> Any:
    return merged_to_model_width(*args, **kwargs)


@wrong("cached_attention", ASSUMED_WIDTH)
def split_by_key_width(x_new: Tensor, cache: Any, W_q: Tensor, *rest: Any) -> Any:
    d_k = W_q.shape[1] // rest[3]
    return _layer(
        x_new, cache, W_q, *rest, split=lambda x, H: x.view(*x.shape[:2], H, d_k).transpose(1, 2)
    )


@wrong("grouped_attention", ASSUMED_WIDTH)
def grouped_split_by_key_width(*args: Any, **kwargs: Any) -> Any:
    return split_by_key_width(*args, **kwargs)


LAST_ONLY = Mistake(
    "cached-last-token-only",
    "You return the output of the last new token only.",
    "Every new token needs its row of the output.",
)


@wrong("cached_attention", LAST_ONLY)
def last_token_only(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, mix=lambda joined, W_o: joined[:, -1:] @ W_o)


@wrong("grouped_attention", LAST_ONLY)
def grouped_last_token_only(*args: Any, **kwargs: Any) -> Any:
    return last_token_only(*args, **kwargs)
