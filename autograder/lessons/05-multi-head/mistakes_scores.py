"""Multi-head attention layers that go wrong between the dot products and the weights."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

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
    divisor: Step = lambda d_k, **sizes: math.sqrt(d_k),
    weigh: Step = lambda scores: scores.softmax(-1),
    masked: Step = _masked,
) -> Any:
    Q, K, V = (_split(X @ W, n_heads) for W in (W_q, W_k, W_v))
    sizes = {"d_k": Q.shape[-1], "d_v": V.shape[-1], "d_model": X.shape[-1], "H": n_heads}
    scores = Q @ K.mT / divisor(**sizes, T=X.shape[1])
    P = weigh(scores) if mask is None else masked(scores, mask)
    return _merge(P @ V) @ W_o


def _normalised(powers: Tensor) -> Tensor:
    totals = powers.sum(-1, keepdim=True)
    return powers / totals.masked_fill(totals == 0, 1)


NO_SCALE = Mistake(
    "heads-not-scaled",
    "Your scores enter the softmax unscaled.",
    "Each head needs the same scaling as single-head attention, before the softmax.",
)


@wrong("multi_head_attention", NO_SCALE)
def unscaled(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda **sizes: 1)


WRONG_SIZE = Mistake(
    "heads-scaled-by-wrong-size",
    "You divide the scores by the square root of a size that is not d_k, the width of one head's "
    "queries.",
    "Count the terms in one head's dot product. Read that size from Q after the split.",
)


@wrong("multi_head_attention", WRONG_SIZE)
def scaled_by_model_width(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_model, **sizes: math.sqrt(d_model))


@wrong("multi_head_attention", WRONG_SIZE)
def scaled_by_fused_width(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_k, H, **sizes: math.sqrt(H * d_k))


@wrong("multi_head_attention", WRONG_SIZE)
def scaled_by_value_width(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_v, **sizes: math.sqrt(d_v))


@wrong("multi_head_attention", WRONG_SIZE)
def scaled_by_share_of_model(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_model, H, **sizes: math.sqrt(d_model // H))


@wrong("multi_head_attention", WRONG_SIZE)
def scaled_by_head_count(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda H, **sizes: math.sqrt(H))


@wrong("multi_head_attention", WRONG_SIZE)
def scaled_by_length(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda T, **sizes: math.sqrt(T))


WRONG_POWER = Mistake(
    "heads-scaled-by-wrong-power",
    "You scale by the right size, d_k, but do not divide by its square root.",
    "Check the power and the direction. Without brackets, `** 1/2` is no root.",
)


@wrong("multi_head_attention", WRONG_POWER)
def scaled_without_root(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_k, **sizes: d_k)


@wrong("multi_head_attention", WRONG_POWER)
def multiplied_by_root(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_k, **sizes: d_k**-0.5)


@wrong("multi_head_attention", WRONG_POWER)
def root_without_brackets(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_k, **sizes: 2 * d_k)


LATE_SCALE = Mistake(
    "heads-scaled-after-softmax",
    "You divide by √d_k after the softmax, so the weights do not sum to 1.",
    "The order is scores, scale, mask, softmax.",
)


@wrong("multi_head_attention", LATE_SCALE)
def scaled_after_softmax(
    X: Tensor, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int, mask: Any = None
) -> Any:
    root = math.sqrt(W_q.shape[1] // n_heads)
    return _layer(X, W_q, W_k, W_v, W_o / root, n_heads, mask, divisor=lambda **sizes: 1)


SOFTMAX_AXIS = Mistake(
    "heads-softmax-axis",
    "Your weights sum to 1 along an axis that is not the keys'.",
    "The scores have the axes (sample, head, query, key). Each query shares out its weight among "
    "the keys.",
)


@wrong("multi_head_attention", SOFTMAX_AXIS)
def softmax_over_queries(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        weigh=lambda s: s.softmax(-2),
        masked=lambda s, m: s.masked_fill(~m, -math.inf).softmax(-2).masked_fill(~m, 0),
    )


@wrong("multi_head_attention", SOFTMAX_AXIS)
def softmax_over_heads(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        weigh=lambda s: s.softmax(1),
        masked=lambda s, m: s.masked_fill(~m, -math.inf).softmax(1).masked_fill(~m, 0),
    )


@wrong("multi_head_attention", SOFTMAX_AXIS)
def softmax_over_samples(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        weigh=lambda s: s.softmax(0),
        masked=lambda s, m: s.masked_fill(~m, -math.inf).softmax(0).masked_fill(~m, 0),
    )


WEIGHTS_TRANSPOSED = Mistake(
    "heads-weights-transposed",
    "You mix the values with the transpose of the weights.",
    "A row of P belongs to one query, and already has one entry for each row of V.",
)


@wrong("multi_head_attention", WEIGHTS_TRANSPOSED)
def mixed_by_columns(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args, **kwargs, weigh=lambda s: s.softmax(-1).mT, masked=lambda s, m: _masked(s, m).mT
    )


NOT_ONE_SOFTMAX = Mistake(
    "heads-softmax-count",
    "The values are not mixed by one softmax of the scores: it is missing, or applied twice.",
    "Follow the scores through your code. They should pass through exactly one softmax.",
)


@wrong("multi_head_attention", NOT_ONE_SOFTMAX)
def no_softmax(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, weigh=lambda s: s, masked=lambda s, m: s * m)


@wrong("multi_head_attention", NOT_ONE_SOFTMAX)
def softmax_twice(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        weigh=lambda s: s.softmax(-1).softmax(-1),
        masked=lambda s, m: _masked(_masked(s, m), m),
    )


ALL_AXES = Mistake(
    "keys-fully-transposed",
    "Your keys' axes are not in the order that the product with the queries needs.",
    "Swap the last two axes and no others. `.T` reverses all four.",
)


@wrong("multi_head_attention", ALL_AXES)
def keys_reversed(
    X: Tensor, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int, mask: Any = None
) -> Any:
    Q, K, V = (_split(X @ W, n_heads) for W in (W_q, W_k, W_v))
    return _merge((Q @ K.T / math.sqrt(Q.shape[-1])).softmax(-1) @ V) @ W_o


ROOT_OF_INT = Mistake(
    "torch-sqrt-of-a-number",
    "You pass a plain number to `torch.sqrt`, which takes only tensors.",
    "The `math` module has a square root for plain numbers.",
)


@wrong("multi_head_attention", ROOT_OF_INT)
def torch_root(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, divisor=lambda d_k, **sizes: torch.sqrt(d_k))


OVERFLOW = Mistake(
    "heads-softmax-overflows",
    "Your own softmax breaks down on very large or very negative scores.",
    "Shift each row by its own largest allowed score, as in lesson 01, or let `torch.softmax` do "
    "it.",
)


@wrong("multi_head_attention", OVERFLOW)
def unshifted(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        weigh=lambda s: _normalised(s.exp()),
        masked=lambda s, m: _normalised(s.masked_fill(~m, -math.inf).exp()),
    )


@wrong("multi_head_attention", OVERFLOW)
def shifted_by_overall_maximum(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        weigh=lambda s: _normalised((s - s.max()).exp()),
        masked=lambda s, m: _normalised((s - s.max()).exp() * m),
    )


CUT_OFF = Mistake(
    "layer-cuts-gradient",
    "The values are right, but the gradient does not flow back through all of the layer.",
    "Look for `.detach()`, `.data`, `.numpy()` or `torch.tensor(...)` on the way from the inputs "
    "to the output.",
)


@wrong("multi_head_attention", CUT_OFF)
def weights_detached(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args,
        **kwargs,
        weigh=lambda s: s.detach().softmax(-1),
        masked=lambda s, m: _masked(s.detach(), m),
    )
