"""Wrong ways to share heads of keys and values."""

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


def _layer(
    x_new: Tensor,
    cache: Any,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    n_kv_heads: int,
    *,
    share: Step = to_query_heads,
    keep: Step = lambda kv, n_heads: kv,
) -> Any:
    Q = to_heads(x_new @ W_q, n_heads)
    new = [to_heads(x_new @ W, n_kv_heads) for W in (W_k, W_v)]
    K, V = map(with_past, cache or (None, None), new)
    scores = Q @ share(K, n_heads).mT / math.sqrt(Q.shape[-1])
    heads = blocked_out(scores, causal_allowed(scores)) @ share(V, n_heads)
    return heads.transpose(1, 2).flatten(2) @ W_o, (keep(K, n_heads), keep(V, n_heads))


TILED = Mistake(
    "kv-heads-tiled",
    "Your shared heads run in the order 0, 1, 0, 1, so neighbouring query heads get different "
    "ones.",
    "A group is a run of neighbours. Repeat each head on the spot, not the whole tensor.",
)


@wrong("share_kv_heads", TILED)
def tiled(kv: Tensor, n_heads: int) -> Any:
    return kv.repeat(1, n_heads // kv.shape[1], 1, 1)


@wrong("grouped_attention", TILED)
def layer_tiled(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, share=tiled)


COUNT = Mistake(
    "kv-repeat-count",
    "You repeat each head the wrong number of times, so the result does not have H heads.",
    "H query heads are shared out among G groups. How many does each group get?",
)


@wrong("share_kv_heads", COUNT)
def repeated_for_every_head(kv: Tensor, n_heads: int) -> Any:
    return kv.repeat_interleave(n_heads, dim=1)


@wrong("share_kv_heads", COUNT)
def repeated_by_group_count(kv: Tensor, n_heads: int) -> Any:
    return kv.repeat_interleave(kv.shape[1], dim=1)


GROUP_INDEX = Mistake(
    "kv-group-index",
    "You find a query head's group by dividing by the number of groups.",
    "Divide by the number of query heads in one group. Try it on the lesson's table.",
)


@wrong("share_kv_heads", GROUP_INDEX)
def divided_by_group_count(kv: Tensor, n_heads: int) -> Any:
    return kv[:, torch.arange(n_heads) // kv.shape[1]]


FLOAT_COUNT = Mistake(
    "kv-float-count",
    "Your number of repeats is a float.",
    "In Python `/` always gives a float, even for 6 / 2. Use whole-number division.",
)


@wrong("share_kv_heads", FLOAT_COUNT)
def repeated_by_a_float(kv: Tensor, n_heads: int) -> Any:
    return kv.repeat_interleave(n_heads / kv.shape[1], dim=1)  # type: ignore[call-overload]


VIEW = Mistake(
    "kv-views-an-expansion",
    "`view` cannot merge the expanded axis, because its copies do not exist in memory yet.",
    "Use a way of changing the shape that may copy.",
)


@wrong("share_kv_heads", VIEW)
def expansion_viewed(kv: Tensor, n_heads: int) -> Any:
    B, G, T, D = kv.shape
    return kv[:, :, None].expand(B, G, n_heads // G, T, D).view(B, n_heads, T, D)


AXIS = Mistake(
    "kv-repeat-axis",
    "You repeat along an axis that does not count heads.",
    "The axes are (B, G, T, D), counted from 0. Without `dim`, torch flattens the tensor first.",
)


@wrong("share_kv_heads", AXIS)
def repeats_samples(kv: Tensor, n_heads: int) -> Any:
    return kv.repeat_interleave(n_heads // kv.shape[1], dim=0)


@wrong("share_kv_heads", AXIS)
def repeats_tokens(kv: Tensor, n_heads: int) -> Any:
    return kv.repeat_interleave(n_heads // kv.shape[1], dim=2)


@wrong("share_kv_heads", AXIS)
def repeats_features(kv: Tensor, n_heads: int) -> Any:
    return kv.repeat_interleave(n_heads // kv.shape[1], dim=-1)


@wrong("share_kv_heads", AXIS)
def repeats_everything(kv: Tensor, n_heads: int) -> Any:
    return kv.repeat_interleave(n_heads // kv.shape[1])


ONE_FOR_ALL = Mistake(
    "kv-one-head-for-all",
    "All your query heads get the same keys and values.",
    "That is right only for G = 1. Each group has a head of its own, unchanged.",
)


@wrong("share_kv_heads", ONE_FOR_ALL)
def first_for_all(kv: Tensor, n_heads: int) -> Any:
    return kv[:, [0] * n_heads]


@wrong("grouped_attention", ONE_FOR_ALL)
def layer_first_for_all(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, share=first_for_all)


@wrong("share_kv_heads", ONE_FOR_ALL)
def mean_for_all(kv: Tensor, n_heads: int) -> Any:
    return kv.mean(1, keepdim=True).expand(-1, n_heads, -1, -1)


@wrong("grouped_attention", ONE_FOR_ALL)
def layer_mean_for_all(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, share=mean_for_all)


BROADCAST = Mistake(
    "kv-heads-not-repeated",
    "Keys or values still have G heads where H are needed. Broadcasting and `expand` can stretch "
    "only an axis of length 1.",
    "Give each of the H query heads its group's keys and values, by repeating or indexing.",
)


@wrong("share_kv_heads", BROADCAST)
def expanded(kv: Tensor, n_heads: int) -> Any:
    return kv.expand(-1, n_heads, -1, -1)


@wrong("share_kv_heads", BROADCAST)
def expanded_to_named_sizes(kv: Tensor, n_heads: int) -> Any:
    B, _, T, D = kv.shape
    return kv.expand(B, n_heads, T, D)


@wrong("grouped_attention", BROADCAST)
def layer_without_sharing(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, share=lambda kv, n_heads: kv)


BIG_CACHE = Mistake(
    "cache-stores-repeated-heads",
    "You put the repeated heads in the cache: H of them, where it should hold G.",
    "Extend the cache while there are G heads, and return it like that. Share the heads out "
    "afterwards, under new names.",
)


@wrong("grouped_attention", BIG_CACHE)
def keeps_the_copies(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, keep=to_query_heads)


@wrong("grouped_attention", BIG_CACHE)
def shares_before_appending(
    x_new: Tensor,
    cache: Any,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    n_kv_heads: int,
) -> Any:
    wide = [
        to_query_heads(W.unflatten(1, (n_kv_heads, -1)), n_heads).flatten(1) for W in (W_k, W_v)
    ]
    return _layer(x_new, cache, W_q, wide[0], wide[1], W_o, n_heads, n_heads)


SPLIT_COUNT = Mistake(
    "kv-split-into-query-heads",
    "You cut the keys and values into `n_heads` heads.",
    "W_k and W_v make only `n_kv_heads` of them. The queries alone have `n_heads`.",
)


@wrong("grouped_attention", SPLIT_COUNT)
def splits_all_alike(*args: Any) -> Any:
    x_new, cache, W_q, W_k, W_v, W_o, n_heads, _ = args
    return _layer(x_new, cache, W_q, W_k, W_v, W_o, n_heads, n_heads)
