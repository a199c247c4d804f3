"""Answers to `multi_head_attention` that are right until they get a mask."""

import math
from typing import Any

import torch  # noqa: F401
from torch import Tensor

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import Mistake, edits_of

from .mistakes_layer import normalised  # noqa: F401


def multi_head_attention(
    X: Tensor, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int, mask: Any = None
) -> Tensor:
    Q, K, V = ((X @ W).unflatten(-1, (n_heads, -1)).transpose(1, 2) for W in (W_q, W_k, W_v))
    scores = Q @ K.mT / math.sqrt(Q.shape[-1])  # (B, H, T, T)
    if mask is not None:
        scores = scores.masked_fill(~mask, -math.inf)
    P = scores.softmax(-1)
    if mask is not None:
        P = P.masked_fill(~mask, 0)  # A row with nothing allowed was NaN.
    joined = (P @ V).transpose(1, 2).flatten(2)
    return joined @ W_o


layer = edits_of(multi_head_attention)

# The two uses of the mask. Most edits change one or both.
BLOCK = "scores.masked_fill(~mask, -math.inf)"
CLEAR = ".masked_fill(~mask, 0)"

layer.wrong(
    "layer-ignores-mask",
    "The mask has no effect on your result.",
    "Apply it to the scores before the softmax, and check that the masked scores are the ones "
    "that go in.",
    mask_unused={BLOCK: "scores", CLEAR: ""},
)
layer.wrong(
    "layer-inverts-mask",
    "You read the mask the wrong way round, and block the keys that it allows.",
    "Our `True` means that a key may be attended to. The scores to replace are those where the "
    "mask is `False`.",
    inverted={"~mask": "mask"},
    inverted_with_nan={"~mask": "mask", CLEAR: ""},
    inverted_and_finite={BLOCK: "scores.masked_fill(mask, -1e9)", CLEAR: ""},
    inverted_before_softmax_only={BLOCK: "scores.masked_fill(mask, -math.inf)"},
)
layer.wrong(
    "layer-mask-zeroes-scores",
    "You give blocked keys a score of 0, or next to it, and such a score still earns weight.",
    "exp(0) is 1. Which score makes the exponential 0?",
    scores_times_mask={BLOCK: "scores * mask", CLEAR: ""},
    zeroed_before_and_after={BLOCK: "scores * mask"},
)
layer.wrong(
    "layer-adds-boolean-mask",
    "You add the mask to the scores, which raises the allowed ones by 1 and blocks nothing.",
    "The mask holds booleans. Use it to choose which scores to replace.",
    mask_added={BLOCK: "scores + mask", CLEAR: ""},
)
layer.wrong(
    "layer-masks-after-softmax",
    "You mask only after the softmax, when the blocked keys have already taken their share.",
    "Blocked keys must be out of the running before the softmax shares out the weight.",
    masked_afterwards={BLOCK: "scores"},
)
layer.wrong(
    "layer-blocked-row-nan",
    "A query with nothing allowed gives NaN.",
    "Normalising a row with nothing in it is 0 / 0, and NaN times 0 is still NaN. Replace those "
    "weights with zeros.",
    filled_only={CLEAR: ""},
    added_only={BLOCK: "scores + torch.where(mask, 0.0, -math.inf)", CLEAR: ""},
    nan_times_zero={CLEAR: " * mask"},
)
layer.wrong(
    "layer-mask-is-finite",
    "Blocked keys keep a finite score, which counts in an empty row or beside very negative "
    "scores.",
    "Block with a score that no real one can be below, then give the rows with nothing allowed "
    "their zeros.",
    minus_a_billion={"-math.inf": "-1e9", CLEAR: ""},
    minus_ten_thousand={"-math.inf": "-1e4", CLEAR: ""},
    minus_ten_thousand_then_zeroed={"-math.inf": "-1e4"},
    a_billion_subtracted={BLOCK: "scores - 1e9 * ~mask", CLEAR: ""},
)
layer.wrong(
    "layer-blocked-row-nan-gradient",
    "A query with nothing allowed makes your gradients NaN.",
    "A NaN that is cleaned up afterwards is still met on the way back. Replace the blocked scores "
    "outright, and never divide 0 by 0.",
    added_then_cleaned={
        BLOCK: "scores + torch.where(mask, 0.0, -math.inf)",
        CLEAR: ".nan_to_num()",
    },
)
layer.wrong(
    "layer-overwrites-weights",
    "You write into a tensor that torch still needs to work out the gradients.",
    "Make a new tensor instead of changing one in place. The softmax's result in particular must "
    "stay as it is.",
    zeroed_in_place={CLEAR: ".masked_fill_(~mask, 0)"},
)
layer.wrong(
    Mistake(
        "layer-mask-as-index",
        "You use the mask as an index, which lines it up from the left and does not broadcast it.",
        "Use a way of replacing scores that does broadcast. The first table of the lesson has one.",
        signs=r"\[[^\]]*(mask|~)|\] \S?= ",
    ),
    mask_as_index={BLOCK: "scores\nscores[~mask] = -math.inf", CLEAR: ""},
)
layer.wrong(
    "layer-zeroes-whole-token",
    "When a query has nothing allowed in one head, you lose what its other heads found.",
    "Give that head's row of weights its zeros first, before W_o mixes the heads of a token.",
    output_cleaned={CLEAR: "", "joined @ W_o": "(joined @ W_o).nan_to_num()"},
)
layer.wrong(
    "layer-blocked-score-sets-shift",
    "A very large blocked score pushes the allowed weights down to 0.",
    "Take the blocked scores out before the softmax. Rescaling afterwards cannot bring back "
    "what has underflowed.",
    renormalised={BLOCK: "scores", "P @ V": "normalised(P) @ V"},
)
layer.wrong(
    "layer-mask-axes",
    "You add, drop or swap axes of the mask, so it lines up with the wrong axes of the scores.",
    "It already broadcasts to (B, H, T, T), lining up from the right. Use it as it comes.",
    always_unsqueezed={"~mask": "~mask.unsqueeze(1)"},
    three_axes_as_samples={"~mask": "~(mask[:, None] if mask.ndim == 3 else mask)"},
    two_axes_assumed={"~mask": "~mask[None, None]"},
    two_axes_as_padding={"~mask": "~mask[:, None, None]"},
    mask_transposed={"~mask": "~mask.mT"},
)
layer.wrong(
    "layer-mask-always-causal",
    "You use a causal mask of your own in place of the one that was passed.",
    "A mask can block any pattern of keys. Use the argument.",
    own_triangle={"~mask": "~torch.ones_like(scores, dtype=torch.bool).tril()"},
)
layer.wrong(
    "layer-mask-as-condition",
    "You use a whole tensor as one truth value, but many booleans are neither true nor false.",
    "To see whether a mask was given, ask whether it `is not None`. To choose entry by entry, use "
    "`torch.where`.",
    if_mask={"mask is not None": "mask"},
)
layer.wrong(
    CHANGES_ARGUMENTS,
    mask_flipped_in_place={
        BLOCK: "scores.masked_fill(mask.logical_not_(), -math.inf)",
        "~mask": "mask",
    },
)
