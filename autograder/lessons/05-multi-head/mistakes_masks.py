"""Multi-head attention layers that are right until they get a mask."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from qkv import mistakes
from qkv_grader.authoring import Mistake, wrong


def _layer(
    X: Tensor,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    mask: Any = None,
    *,
    masked: Callable[[Tensor, Tensor], Tensor],
) -> Tensor:
    Q, K, V = ((X @ W).unflatten(-1, (n_heads, -1)).transpose(1, 2) for W in (W_q, W_k, W_v))
    scores = Q @ K.mT / math.sqrt(Q.shape[-1])
    P = scores.softmax(-1) if mask is None else masked(scores, mask)
    return (P @ V).transpose(1, 2).flatten(2) @ W_o


def _filled(scores: Tensor, mask: Tensor, fill: float = -math.inf) -> Tensor:
    return scores.masked_fill(~mask, fill).softmax(-1)


def _masked(scores: Tensor, mask: Tensor) -> Tensor:
    return _filled(scores, mask).masked_fill(~mask, 0)


def _added(scores: Tensor, mask: Tensor) -> Tensor:
    return (scores + torch.where(mask, 0.0, -math.inf)).softmax(-1)


def _normalised(powers: Tensor) -> Tensor:
    totals = powers.sum(-1, keepdim=True)
    return powers / totals.masked_fill(totals == 0, 1)


IGNORED = Mistake(
    "layer-ignores-mask",
    "The mask has no effect on your result.",
    "Apply it to the scores before the softmax. `masked_fill` returns a new tensor, so keep what "
    "it returns.",
)


@wrong("multi_head_attention", IGNORED)
def mask_unused(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: s.softmax(-1))


INVERTED = Mistake(
    "layer-inverts-mask",
    "You block the keys that the mask allows, and allow those that it blocks.",
    "Our `True` means that a key may be attended to, but `masked_fill` overwrites where it sees "
    "`True`.",
)


@wrong("multi_head_attention", INVERTED)
def inverted(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _masked(s, ~m))


@wrong("multi_head_attention", INVERTED)
def inverted_with_nan(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _filled(s, ~m))


@wrong("multi_head_attention", INVERTED)
def inverted_and_finite(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _filled(s, ~m, -1e9))


@wrong("multi_head_attention", INVERTED)
def inverted_before_softmax_only(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _filled(s, ~m).masked_fill(~m, 0))


ZERO_SCORE = Mistake(
    "layer-mask-zeroes-scores",
    "You give blocked keys a score of 0, or next to it. That is an ordinary score, and does not "
    "give a weight of 0.",
    "exp(0) is 1. Which score makes the exponential 0?",
)


@wrong("multi_head_attention", ZERO_SCORE)
def scores_times_mask(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: (s * m).softmax(-1))


@wrong("multi_head_attention", ZERO_SCORE)
def zeroed_before_and_after(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: (s * m).softmax(-1) * m)


ADDED = Mistake(
    "layer-adds-boolean-mask",
    "You add the mask to the scores, which raises the allowed ones by 1 and blocks nothing.",
    "The mask holds booleans. Use it to choose which scores to replace.",
)


@wrong("multi_head_attention", ADDED)
def mask_added(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: (s + m).softmax(-1))


LATE = Mistake(
    "layer-masks-after-softmax",
    "You mask only after the softmax, so the allowed weights sum to less than 1.",
    "Blocked keys must be out of the running before the softmax shares out the weight.",
)


@wrong("multi_head_attention", LATE)
def masked_afterwards(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: s.softmax(-1) * m)


NAN_ROW = Mistake(
    "layer-blocked-row-nan",
    "A query with nothing allowed gives NaN.",
    "The softmax of a row that is all -inf is NaN, and multiplying it by 0 does not help. "
    "Replace those weights with zeros.",
)


@wrong("multi_head_attention", NAN_ROW)
def filled_only(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _filled(s, m))


@wrong("multi_head_attention", NAN_ROW)
def added_only(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _added(s, m))


@wrong("multi_head_attention", NAN_ROW)
def nan_times_zero(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _filled(s, m) * m)


FINITE = Mistake(
    "layer-mask-is-finite",
    "You block keys with a large negative number. It fails when a row has nothing allowed, or "
    "when the allowed scores are lower still.",
    "Block with a score that no real one can be below, then give the rows with nothing allowed "
    "their zeros.",
)


@wrong("multi_head_attention", FINITE)
def minus_a_billion(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _filled(s, m, -1e9))


@wrong("multi_head_attention", FINITE)
def minus_ten_thousand(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _filled(s, m, -1e4))


@wrong("multi_head_attention", FINITE)
def minus_ten_thousand_then_zeroed(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _filled(s, m, -1e4) * m)


@wrong("multi_head_attention", FINITE)
def a_billion_subtracted(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: (s - 1e9 * ~m).softmax(-1))


NAN_GRADIENT = Mistake(
    "layer-blocked-row-nan-gradient",
    "Your output is right for a query with nothing allowed, but its gradients are NaN.",
    "A NaN that you clean up afterwards is still met on the way back. Replace the blocked "
    "scores, rather than adding -inf to them, and never divide 0 by 0.",
)


@wrong("multi_head_attention", NAN_GRADIENT)
def added_then_cleaned(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _added(s, m).nan_to_num())


IN_PLACE = Mistake(
    "layer-overwrites-weights",
    "You write into the softmax's result, which torch still needs to work out the gradients.",
    "Make a new tensor instead. Look for a method that ends in an underscore, an assignment to "
    "`P[...]`, or `*=`.",
)


@wrong("multi_head_attention", IN_PLACE)
def zeroed_in_place(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _filled(s, m).masked_fill_(~m, 0))


AS_INDEX = Mistake(
    "layer-mask-as-index",
    "You index the scores with the mask. An index does not broadcast: it lines up from the left, "
    "with the samples.",
    "Use a way of replacing scores that does broadcast. The first table of the lesson has one.",
)


def _indexed(scores: Tensor, mask: Tensor) -> Tensor:
    scores[~mask] = -math.inf
    return scores.softmax(-1)


@wrong("multi_head_attention", AS_INDEX)
def mask_as_index(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=_indexed)


WHOLE_ROW = Mistake(
    "layer-zeroes-whole-token",
    "When a query has nothing allowed in one head, you lose what its other heads found.",
    "Deal with the NaN in the weights, before W_o spreads it over the token's whole row.",
)


@wrong("multi_head_attention", WHOLE_ROW)
def output_cleaned(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=_filled).nan_to_num()


BLOCKED_MAXIMUM = Mistake(
    "layer-blocked-score-sets-shift",
    "A very large blocked score pushes the allowed weights down to 0.",
    "Take the blocked scores out before the softmax. Rescaling afterwards cannot bring back what "
    "has underflowed.",
)


@wrong("multi_head_attention", BLOCKED_MAXIMUM)
def renormalised(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _normalised(s.softmax(-1) * m))


MASK_AXES = Mistake(
    "layer-mask-axes",
    "You add, drop or swap axes of the mask, so it lines up with the wrong axes of the scores.",
    "It already broadcasts to (B, H, T, T), lining up from the right. Use it as it comes.",
)


@wrong("multi_head_attention", MASK_AXES)
def always_unsqueezed(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _masked(s, m.unsqueeze(1)))


@wrong("multi_head_attention", MASK_AXES)
def three_axes_as_samples(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _masked(s, m[:, None] if m.ndim == 3 else m))


@wrong("multi_head_attention", MASK_AXES)
def two_axes_assumed(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _masked(s, m[None, None]))


@wrong("multi_head_attention", MASK_AXES)
def two_axes_as_padding(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _masked(s, m[:, None, None]))


@wrong("multi_head_attention", MASK_AXES)
def mask_transposed(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _masked(s, m.mT))


ALWAYS_CAUSAL = Mistake(
    "layer-mask-always-causal",
    "You use a causal mask of your own in place of the one that was passed.",
    "A mask can block any pattern of keys. Use the argument.",
)


@wrong("multi_head_attention", ALWAYS_CAUSAL)
def own_triangle(*args: Any, **kwargs: Any) -> Any:
    return _layer(
        *args, **kwargs, masked=lambda s, m: _masked(s, torch.ones_like(s, dtype=torch.bool).tril())
    )


TRUTH = Mistake(
    "layer-mask-as-condition",
    "You use the mask itself as the condition of an `if`, but a tensor of many booleans is "
    "neither true nor false.",
    "Ask whether the mask `is not None`.",
)


@wrong("multi_head_attention", TRUTH)
def if_mask(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _masked(s, m) if m else s.softmax(-1))


@wrong("multi_head_attention", mistakes.CHANGES_ARGUMENTS)
def mask_flipped_in_place(*args: Any, **kwargs: Any) -> Any:
    return _layer(*args, **kwargs, masked=lambda s, m: _masked(s, ~m.logical_not_()))
