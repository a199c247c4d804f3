"""Wrong multi-head attention layers. Most replace one step before or after the heads attend."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import multi_head_attention_forward as library_layer

from qkv import mistakes
from qkv_grader.authoring import Mistake, wrong

Step = Callable[..., Any]


def _split(x: Tensor, n_heads: int) -> Tensor:
    return x.unflatten(-1, (n_heads, -1)).transpose(1, 2)


def _merge(h: Tensor) -> Tensor:
    return h.transpose(1, 2).flatten(2)


def _masked(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, -math.inf).softmax(-1).masked_fill(~mask, 0)


def _layer(
    X: Tensor,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    mask: Any = None,
    *,
    project: Step = torch.matmul,
    split: Step = _split,
    merge: Step = _merge,
    mix: Step = torch.matmul,
) -> Any:
    Q, K, V = (split(project(X, W), n_heads) for W in (W_q, W_k, W_v))
    scores = Q @ K.mT / math.sqrt(Q.shape[-1])
    P = scores.softmax(-1) if mask is None else _masked(scores, mask)
    return mix(merge(P @ V), W_o)


def _pour(x: Tensor, n_heads: int) -> Tensor:
    return x.reshape(x.shape[0], n_heads, x.shape[1], -1)


def _pour_back(h: Tensor) -> Tensor:
    return h.reshape(h.shape[0], h.shape[2], -1)


def _interleave(x: Tensor, n_heads: int) -> Tensor:
    return x.unflatten(-1, (-1, n_heads)).permute(0, 3, 1, 2)


POURED = Mistake(
    "heads-reshaped-without-transpose",
    "A reshape stands in for a transpose where you split or join the heads, so features move "
    "from one token to another.",
    "Test the two steps alone on numbers that you can follow, or call your `split_heads` and "
    "`concat_heads`.",
)


@wrong("multi_head_attention", POURED)
def split_by_reshape(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, split=_pour)


@wrong("multi_head_attention", POURED)
def merged_by_reshape(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, merge=_pour_back)


@wrong("multi_head_attention", POURED)
def both_by_reshape(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, split=_pour, merge=_pour_back)


ACROSS_HEADS = Mistake(
    "attends-across-heads",
    "Each token attends over its own heads, and never sees another token.",
    "`@` works on the last two axes. They should be tokens and features, with the heads in front.",
)


@wrong("multi_head_attention", ACROSS_HEADS)
def heads_left_behind_tokens(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args, **kwargs, split=lambda x, H: x.unflatten(-1, (H, -1)), merge=lambda h: h.flatten(2)
    )


INTERLEAVED = Mistake(
    "layer-interleaves-heads",
    "Where you split or join the heads, neighbouring columns go to different heads.",
    "A head owns a run of columns, and W_o expects the heads one after another.",
)


@wrong("multi_head_attention", INTERLEAVED)
def split_interleaved(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, split=_interleave)


@wrong("multi_head_attention", INTERLEAVED)
def merged_interleaved(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, merge=lambda h: h.permute(0, 2, 3, 1).flatten(2))


@wrong("multi_head_attention", INTERLEAVED)
def both_interleaved(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args, **kwargs, split=_interleave, merge=lambda h: h.permute(0, 2, 3, 1).flatten(2)
    )


ONE_HEAD = Mistake(
    "heads-not-separate",
    "All your heads use the same attention weights.",
    "Split Q, K and V before you take the dot products, so that each head has its own scores and "
    "its own softmax.",
)


@wrong("multi_head_attention", ONE_HEAD)
def one_wide_head(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, split=lambda x, H: x[:, None])


@wrong("multi_head_attention", ONE_HEAD)
def one_wide_head_scaled_as_many(
    X: Tensor, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int, mask: Any = None
) -> Any:
    return _layer(
        X, W_q * math.sqrt(n_heads), W_k, W_v, W_o, n_heads, mask, split=lambda x, H: x[:, None]
    )


@wrong("multi_head_attention", ONE_HEAD)
def first_head_for_all(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, split=lambda x, H: _split(x, H)[:, [0] * H])


POOLED = Mistake(
    "layer-pools-heads",
    "You average or add up the heads, where they should be laid end to end.",
    "W_o has a row for every feature of every head. Give it all of them, unmixed.",
)


@wrong("multi_head_attention", POOLED)
def mean_of_heads(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, merge=lambda h: h.mean(1))


@wrong("multi_head_attention", POOLED)
def sum_of_heads(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, merge=lambda h: h.sum(1))


@wrong("multi_head_attention", POOLED)
def mean_of_heads_repeated(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, merge=lambda h: h.mean(1).repeat(1, 1, h.shape[1]))


NO_OUTPUT = Mistake(
    "output-projection-missing",
    "You return the concatenated heads. W_o is never applied.",
    "One more step mixes the heads and brings the width back to d_model.",
)


@wrong("multi_head_attention", NO_OUTPUT)
def without_output_projection(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, mix=lambda joined, W_o: joined)


TRANSPOSED = Mistake(
    "layer-weights-transposed",
    "You multiply by the transpose of a weight matrix.",
    "Here a projection is X @ W, with W of shape (d_in, d_out). `torch.nn.functional.linear` "
    "expects it the other way round.",
)


@wrong("multi_head_attention", TRANSPOSED)
def output_transposed(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, mix=lambda joined, W_o: joined @ W_o.T)


@wrong("multi_head_attention", TRANSPOSED)
def inputs_transposed(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, project=lambda X, W: X @ W.T)


@wrong("multi_head_attention", TRANSPOSED)
def all_transposed(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args, **kwargs, project=lambda X, W: X @ W.T, mix=lambda joined, W_o: joined @ W_o.T
    )


ROLES = Mistake(
    "layer-roles-confused",
    "Queries, keys and values are not each in their own place: two are swapped, or one is used "
    "twice.",
    "Check which matrix makes each of Q, K and V. A row of the scores belongs to a query, and "
    "the weights mix the values.",
)


@wrong("multi_head_attention", ROLES)
def keys_times_queries(
    X: Tensor, W_q: Tensor, W_k: Tensor, W_v: Tensor, *rest: Any, **kwargs: Any
) -> Any:
    return _layer(X, W_k, W_q, W_v, *rest, **kwargs)


@wrong("multi_head_attention", ROLES)
def keys_from_query_weights(
    X: Tensor, W_q: Tensor, W_k: Tensor, W_v: Tensor, *rest: Any, **kwargs: Any
) -> Any:
    return _layer(X, W_q, W_q, W_v, *rest, **kwargs)


@wrong("multi_head_attention", ROLES)
def keys_as_values(
    X: Tensor, W_q: Tensor, W_k: Tensor, W_v: Tensor, *rest: Any, **kwargs: Any
) -> Any:
    return _layer(X, W_q, W_k, W_k, *rest, **kwargs)


@wrong("multi_head_attention", ROLES)
def keys_and_values_swapped(
    X: Tensor, W_q: Tensor, W_k: Tensor, W_v: Tensor, *rest: Any, **kwargs: Any
) -> Any:
    return _layer(X, W_q, W_v, W_k, *rest, **kwargs)


RESIDUAL = Mistake(
    "layer-adds-input",
    "You add X to the output.",
    "A transformer does that outside this layer. Return only what W_o produces.",
)


@wrong("multi_head_attention", RESIDUAL)
def with_residual(X: Tensor, *rest: Any, **kwargs: Any) -> Any:
    return X + _layer(X, *rest, **kwargs)


ASSUMED_WIDTH = Mistake(
    "layer-assumes-equal-widths",
    "Your layer works only when the heads have the width that you assume: d_model / H, or the "
    "same for keys and values.",
    "Take each width from the tensor that you are splitting or joining.",
)


@wrong("multi_head_attention", ASSUMED_WIDTH)
def split_by_model_width(X: Tensor, *rest: Any, **kwargs: Any) -> Any:
    return _layer(
        X,
        *rest,
        **kwargs,
        split=lambda x, H: x.view(*X.shape[:2], H, X.shape[2] // H).transpose(1, 2),
    )


@wrong("multi_head_attention", ASSUMED_WIDTH)
def split_by_key_width(X: Tensor, W_q: Tensor, *rest: Any, **kwargs: Any) -> Any:
    return _layer(
        X,
        W_q,
        *rest,
        **kwargs,
        split=lambda x, H: x.view(*X.shape[:2], H, W_q.shape[1] // H).transpose(1, 2),
    )


@wrong("multi_head_attention", ASSUMED_WIDTH)
def merged_to_model_width(X: Tensor, *rest: Any, **kwargs: Any) -> Any:
    return _layer(X, *rest, **kwargs, merge=lambda h: h.transpose(1, 2).reshape(X.shape))


VIEW = Mistake(
    "layer-views-a-transpose",
    "`view` fails on the transposed heads, whose numbers do not lie in memory in the order that "
    "it needs.",
    "Use a way of changing the shape that may copy, or call your `concat_heads`.",
)


@wrong("multi_head_attention", VIEW)
def merged_by_view(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args, **kwargs, merge=lambda h: h.transpose(1, 2).view(h.shape[0], h.shape[2], -1)
    )


@wrong("multi_head_attention", mistakes.NO_GRADIENT)
def output_detached(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs).detach()


@wrong("multi_head_attention", mistakes.LOSES_PRECISION)
def output_in_float32(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs).float()


@wrong("multi_head_attention", mistakes.LIBRARY_SHORTCUT)
def by_library(
    X: Tensor, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int, mask: Any = None
) -> Any:
    rows, fused = X.transpose(0, 1), torch.cat([W_q, W_k, W_v], dim=1).T
    unused: Any = (None, None, None, False, 0.0)
    output, _ = library_layer(rows, rows, rows, X.shape[-1], n_heads, fused, *unused, W_o.T, None)  # type: ignore
    return output.transpose(0, 1)
