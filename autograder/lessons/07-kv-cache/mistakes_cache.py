"""Cached layers, plain and grouped, that keep or read the cache wrongly."""

import math
from typing import Any

import torch
from torch import Tensor

from qkv import mistakes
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
    n_kv_heads: int | None = None,
    *,
    append: Step = with_past,
    read: Step = lambda old, new, joined: joined,
    keep: Step = lambda old, new, joined: joined,
) -> Any:
    Q = to_heads(x_new @ W_q, n_heads)
    new = [to_heads(x_new @ W, n_kv_heads or n_heads) for W in (W_k, W_v)]
    past = cache or (None, None)
    joined = list(map(append, past, new))
    K, V = map(read, past, new, joined)
    scores = Q @ to_query_heads(K, n_heads).mT / math.sqrt(Q.shape[-1])
    heads = blocked_out(scores, causal_allowed(scores)) @ to_query_heads(V, n_heads)
    return heads.transpose(1, 2).flatten(2) @ W_o, tuple(map(keep, past, new, joined))


NOT_GROWING = Mistake(
    "cache-does-not-grow",
    "The cache that you return holds only the new tokens, or only the old ones.",
    "The next call needs all the tokens so far. Return the keys and values that you attended over.",
)


@wrong("cached_attention", NOT_GROWING)
def keeps_only_new(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, keep=lambda old, new, joined: new)


@wrong("grouped_attention", NOT_GROWING)
def grouped_keeps_only_new(*args: Any, **kwargs: Any) -> Any:
    return keeps_only_new(*args, **kwargs)


@wrong("cached_attention", NOT_GROWING)
def keeps_only_old(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, keep=lambda old, new, joined: new if old is None else old)


@wrong("grouped_attention", NOT_GROWING)
def grouped_keeps_only_old(*args: Any, **kwargs: Any) -> Any:
    return keeps_only_old(*args, **kwargs)


@wrong("cached_attention", NOT_GROWING)
def returns_the_argument(x_new: Tensor, cache: Any, *rest: Any, **kwargs: Any) -> Any:
    return _layer(x_new, cache, *rest, **kwargs)[0], cache


@wrong("grouped_attention", NOT_GROWING)
def grouped_returns_the_argument(*args: Any, **kwargs: Any) -> Any:
    return returns_the_argument(*args, **kwargs)


UNREAD = Mistake(
    "cache-not-read",
    "The new tokens attend only to each other. The cached ones have no effect on your output.",
    "Join the cached keys and values to the new ones before you take the scores, and use the "
    "joined tensors.",
)


@wrong("cached_attention", UNREAD)
def ignores_cache(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, append=lambda old, new: new)


@wrong("grouped_attention", UNREAD)
def grouped_ignores_cache(*args: Any, **kwargs: Any) -> Any:
    return ignores_cache(*args, **kwargs)


@wrong("cached_attention", UNREAD)
def stores_without_reading(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, read=lambda old, new, joined: new)


@wrong("grouped_attention", UNREAD)
def grouped_stores_without_reading(*args: Any, **kwargs: Any) -> Any:
    return stores_without_reading(*args, **kwargs)


LATE = Mistake(
    "cache-extended-too-late",
    "A new token attends to the cached tokens, but not to itself.",
    "Append the new keys and values first, and attend afterwards.",
)


@wrong("cached_attention", LATE)
def reads_only_old(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, read=lambda old, new, joined: new if old is None else old)


@wrong("grouped_attention", LATE)
def grouped_reads_only_old(*args: Any, **kwargs: Any) -> Any:
    return reads_only_old(*args, **kwargs)


ORDER = Mistake(
    "cache-newest-first",
    "You put the new tokens in front of the cached ones.",
    "The cache runs from oldest to newest, and the mask relies on that order.",
)


@wrong("cached_attention", ORDER)
def prepends(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        append=lambda old, new: new if old is None else torch.cat([new, old], dim=2),
    )


@wrong("grouped_attention", ORDER)
def grouped_prepends(*args: Any, **kwargs: Any) -> Any:
    return prepends(*args, **kwargs)


AXIS = Mistake(
    "cache-joined-on-wrong-axis",
    "You join the cache and the new tokens along an axis that does not count tokens.",
    "After the split, the axes are (sample, head, token, feature), counted from 0.",
)


@wrong("cached_attention", AXIS)
def joins_heads(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        append=lambda old, new: new if old is None else torch.cat([old, new], dim=1),
    )


@wrong("grouped_attention", AXIS)
def grouped_joins_heads(*args: Any, **kwargs: Any) -> Any:
    return joins_heads(*args, **kwargs)


@wrong("cached_attention", AXIS)
def joins_features(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        append=lambda old, new: new if old is None else torch.cat([old, new], dim=-1),
    )


@wrong("grouped_attention", AXIS)
def grouped_joins_features(*args: Any, **kwargs: Any) -> Any:
    return joins_features(*args, **kwargs)


@wrong("cached_attention", AXIS)
def joins_samples(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        append=lambda old, new: new if old is None else torch.cat([old, new], dim=0),
    )


@wrong("grouped_attention", AXIS)
def grouped_joins_samples(*args: Any, **kwargs: Any) -> Any:
    return joins_samples(*args, **kwargs)


UNSPLIT = Mistake(
    "cache-joined-before-split",
    "You join the cache, which has four axes, to new keys or values that have three.",
    "The cache is already in heads. Split the new keys and values before you append them.",
)


@wrong("cached_attention", UNSPLIT)
def joins_before_splitting(x_new: Tensor, cache: Any, W_q: Tensor, W_k: Tensor, *rest: Any) -> Any:
    if cache is not None:
        with_past(cache[0], x_new @ W_k)
    return _layer(x_new, cache, W_q, W_k, *rest)


@wrong("grouped_attention", UNSPLIT)
def grouped_joins_before_splitting(*args: Any) -> Any:
    return joins_before_splitting(*args)


ASSIGNS = Mistake(
    "cache-assigned-into",
    "You assign to a part of the cache that was passed in. It is a tuple, and cannot be changed.",
    "Leave it as it is, and return a new pair.",
)


@wrong("cached_attention", ASSIGNS)
def assigns_into_the_pair(x_new: Tensor, cache: Any, *rest: Any) -> Any:
    output, (K, V) = _layer(x_new, cache, *rest)
    if cache is None:
        return output, (K, V)
    cache[0], cache[1] = K, V
    return output, cache


SWAPPED = Mistake(
    "cache-pair-swapped",
    "You take the cached keys for values, or the values for keys.",
    "The pair is (K, V), both when you unpack it and when you return it.",
)


@wrong("cached_attention", SWAPPED)
def returns_values_first(*args: Any, **kwargs: Any) -> Any:
    output, (K, V) = _layer(*args, **kwargs)
    return output, (V, K)


@wrong("grouped_attention", SWAPPED)
def grouped_returns_values_first(*args: Any, **kwargs: Any) -> Any:
    return returns_values_first(*args, **kwargs)


@wrong("cached_attention", SWAPPED)
def reads_values_first(x_new: Tensor, cache: Any, *rest: Any, **kwargs: Any) -> Any:
    return _layer(x_new, cache and cache[::-1], *rest, **kwargs)


@wrong("grouped_attention", SWAPPED)
def grouped_reads_values_first(*args: Any, **kwargs: Any) -> Any:
    return reads_values_first(*args, **kwargs)


@wrong("cached_attention", SWAPPED)
def reads_keys_twice(x_new: Tensor, cache: Any, *rest: Any) -> Any:
    return _layer(x_new, cache and (cache[0], cache[0]), *rest)


HALF_JOINED = Mistake(
    "cache-values-not-joined",
    "Your weights cover all the tokens so far, but the values that they mix do not.",
    "The values need extending just as the keys do. Use the joined tensor in both places.",
)


@wrong("cached_attention", HALF_JOINED)
def joins_only_keys(x_new: Tensor, cache: Any, *rest: Any) -> Any:
    return _layer(x_new, cache and (cache[0], None), *rest)


FORM = Mistake(
    "cache-wrong-form",
    "The cache does not come back in the form that the exercise asks for.",
    "Return two things: the output, and a pair (K, V). Each of the pair has the axes (sample, "
    "head, token, feature).",
)


@wrong("cached_attention", FORM)
def returns_three(*args: Any, **kwargs: Any) -> Any:
    output, (K, V) = _layer(*args, **kwargs)
    return output, K, V


@wrong("grouped_attention", FORM)
def grouped_returns_three(*args: Any, **kwargs: Any) -> Any:
    return returns_three(*args, **kwargs)


@wrong("cached_attention", FORM)
def keeps_merged_heads(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, keep=lambda old, new, joined: joined.transpose(1, 2).flatten(2))


@wrong("grouped_attention", FORM)
def grouped_keeps_merged_heads(*args: Any, **kwargs: Any) -> Any:
    return keeps_merged_heads(*args, **kwargs)


NONE = Mistake(
    "cache-none-not-handled",
    "Your function fails on the first call, when the cache is None.",
    "There is nothing to unpack or join yet. The new keys and values are then the whole cache.",
)


@wrong("cached_attention", NONE)
def always_unpacks(x_new: Tensor, cache: Any, *rest: Any, **kwargs: Any) -> Any:
    K, V = cache
    return _layer(x_new, (K, V), *rest, **kwargs)


@wrong("grouped_attention", NONE)
def grouped_always_unpacks(*args: Any, **kwargs: Any) -> Any:
    return always_unpacks(*args, **kwargs)


@wrong("cached_attention", NONE)
def always_indexes(x_new: Tensor, cache: Any, *rest: Any, **kwargs: Any) -> Any:
    return _layer(x_new, (cache[0], cache[1]), *rest, **kwargs)


@wrong("grouped_attention", NONE)
def grouped_always_indexes(*args: Any, **kwargs: Any) -> Any:
    return always_indexes(*args, **kwargs)


DETACHED = Mistake(
    "cache-detached-too-early",
    "The values are right, but no gradient flows through the new keys and values.",
    "Only the cache that you return may be detached. Attend with the tensors that still have "
    "their history.",
)


@wrong("cached_attention", DETACHED)
def attends_over_detached(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, read=lambda old, new, joined: joined.detach())


@wrong("grouped_attention", DETACHED)
def grouped_attends_over_detached(*args: Any, **kwargs: Any) -> Any:
    return attends_over_detached(*args, **kwargs)


@wrong("cached_attention", mistakes.NO_GRADIENT)
def without_gradients(*args: Any, **kwargs: Any) -> Any:
    with torch.no_grad():
        return _layer(*args, **kwargs)


@wrong("grouped_attention", mistakes.NO_GRADIENT)
def grouped_without_gradients(*args: Any, **kwargs: Any) -> Any:
    return without_gradients(*args, **kwargs)
