"""Wrong masks, scores and heads in `cached_attention` and `grouped_attention`."""

import math
from typing import Any

import torch
from torch import Tensor

from qkv_grader.authoring import Mistake, edits_of, right


def split_heads(x: Tensor, n_heads: int) -> Tensor:
    return x.unflatten(-1, (n_heads, -1)).transpose(1, 2)  # (B, H, T, D)


def join_heads(heads: Tensor) -> Tensor:
    return heads.transpose(1, 2).flatten(2)  # (B, T, H * D)


def causal_weights(scores: Tensor) -> Tensor:
    n_new, n_keys = scores.shape[-2:]
    n_past = n_keys - n_new
    allowed = torch.ones(n_new, n_keys, dtype=torch.bool).tril(n_past)
    scores = scores.masked_fill(~allowed, -math.inf)
    return scores.softmax(-1)


@right("grouped_attention")
def layer(
    x_new: Tensor,
    cache: Any,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    n_kv_heads: int,
) -> tuple[Tensor, Any]:
    Q = split_heads(x_new @ W_q, n_heads)  # (B, H, T_new, d_k)
    K = split_heads(x_new @ W_k, n_kv_heads)  # (B, G, T_new, d_k)
    V = split_heads(x_new @ W_v, n_kv_heads)  # (B, G, T_new, d_v)
    if cache is not None:
        K = torch.cat([cache[0], K], dim=2)
        V = torch.cat([cache[1], V], dim=2)
    group_size = n_heads // n_kv_heads
    shared_K = K.repeat_interleave(group_size, dim=1)  # (B, H, T, d_k)
    shared_V = V.repeat_interleave(group_size, dim=1)  # (B, H, T, d_v)
    scores = Q @ shared_K.mT / math.sqrt(Q.shape[-1])  # (B, H, T_new, T)
    heads = causal_weights(scores) @ shared_V
    return join_heads(heads) @ W_o, (K, V)


def cached_attention(
    x_new: Tensor, cache: Any, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int
) -> tuple[Tensor, Any]:
    return layer(x_new, cache, W_q, W_k, W_v, W_o, n_heads, n_heads)


both = edits_of(cached_attention, layer)
plain = edits_of(cached_attention)
grouped = edits_of(layer)

# Scores and heads

both.wrong(
    "cached-not-scaled",
    "Your scores are not scaled.",
    "A cache changes nothing about the scaling. Go through the formula step by step.",
    unscaled={"/ math.sqrt(Q.shape[-1])": ""},
)
WRONG_SCALE = Mistake(
    "cached-wrong-scale",
    "You divide the scores by something other than √d_k.",
    "d_k is the width of one head's queries. Read it from Q after the split, and take its square "
    "root.",
)
both.wrong(
    WRONG_SCALE,
    by_model_width={"Q.shape[-1]": "x_new.shape[-1]"},
    by_fused_width={"Q.shape[-1]": "W_q.shape[-1]"},
    by_value_width={"Q.shape[-1]": "V.shape[-1]"},
    by_share_of_model={"Q.shape[-1]": "x_new.shape[-1] // n_heads"},
    without_root={"math.sqrt(Q.shape[-1])": "Q.shape[-1]"},
)
plain.wrong(
    WRONG_SCALE,
    by_length={"Q.shape[-1]": "K.shape[2]"},
    multiplied_by_root={"/ math.sqrt": "* math.sqrt"},
)
grouped.wrong(
    WRONG_SCALE,
    keys_width_over_query_heads={"Q.shape[-1]": "W_k.shape[-1] / n_heads"},
    queries_width_over_groups={"Q.shape[-1]": "W_q.shape[-1] / n_kv_heads"},
)
plain.wrong(
    "cached-key-axes",
    "Your keys' axes are not in the order that the product with the queries needs.",
    "Of the four axes, swap the last two and no others, as `.mT` does.",
    keys_reversed={".mT": ".permute(3, 2, 1, 0)"},
)
plain.wrong(
    "cached-without-softmax",
    "You mix the values with the scores themselves, without a softmax.",
    "The order is scores, scale, mask, softmax.",
    without_softmax={"-math.inf": "0", ".softmax(-1)": ""},
)
both.wrong(
    "cached-softmax-axis",
    "Your softmax runs along an axis that is not the keys'.",
    "The scores have the axes (sample, head, query, key). Each query shares out its weight "
    "among the keys.",
    over_queries={"softmax(-1)": "softmax(-2)"},
    over_heads={"softmax(-1)": "softmax(1)"},
)
both.wrong(
    "cached-softmax-overflows",
    "Your softmax breaks down on very large or very negative scores.",
    "Shift each row by its largest allowed score, or let `torch.softmax` do it.",
    unshifted={
        "scores = scores.masked_fill(~allowed, -math.inf)": "powers = scores.exp() * allowed",
        "scores.softmax(-1)": "powers / powers.sum(-1, keepdim=True)",
    },
)
SPLIT = "x.unflatten(-1, (n_heads, -1)).transpose(1, 2)"
JOIN = "heads.transpose(1, 2).flatten(2)"
SPLIT_BY_RESHAPE = {SPLIT: "x.reshape(len(x), n_heads, x.shape[1], -1)"}
JOIN_BY_RESHAPE = {JOIN: "heads.reshape(len(heads), heads.shape[2], -1)"}
both.wrong(
    "cached-reshape-without-transpose",
    "You split or join the heads without swapping the head and token axes, which mixes up tokens.",
    "Cutting the last axis gives (B, T, H, D). The heads must then move in front of the "
    "tokens, and back again before you join them.",
    split_by_reshape=SPLIT_BY_RESHAPE,
    joined_by_reshape=JOIN_BY_RESHAPE,
    both_by_reshape=SPLIT_BY_RESHAPE | JOIN_BY_RESHAPE,
)
ROLES = Mistake(
    "cached-roles-confused",
    "One of the weight matrices is used twice, in place of another.",
    "Check which matrix makes each of Q, K and V. This slip often comes from copying a line.",
)
plain.wrong(ROLES, keys_from_query_weights={"@ W_k": "@ W_q"})
both.wrong(ROLES, values_from_key_weights={"@ W_v": "@ W_k"})
both.wrong(
    "cached-without-wo",
    "You never apply W_o to the heads.",
    "One more step mixes the heads and brings the width back to d_model.",
    without_output_projection={"@ W_o": ""},
)
both.wrong(
    "cached-wo-transposed",
    "You multiply by the transpose of W_o.",
    "Its rows already match the features of the concatenated heads.",
    output_transposed={"@ W_o": "@ W_o.T"},
)
ASSUMED_WIDTH = Mistake(
    "cached-assumes-equal-widths",
    "You assume that a head's width is d_model / H, or the same for keys and values.",
    "Take each width from the tensor that you are splitting or joining.",
)
# `split_heads` is told the width of a head, as its first argument.
SPLIT_TO_WIDTH = {
    "x: Tensor": "width: int, x: Tensor",
    "unflatten(-1, (n_heads, -1))": "view(*x.shape[:2], n_heads, width)",
}
plain.wrong(
    ASSUMED_WIDTH,
    split_by_model_width=SPLIT_TO_WIDTH | {"(x_new @": "(x_new.shape[2] // n_heads, x_new @"},
)
both.wrong(
    ASSUMED_WIDTH,
    joined_to_model_width={"join_heads(heads)": "heads.transpose(1, 2).reshape(x_new.shape)"},
    split_by_key_width=SPLIT_TO_WIDTH | {"(x_new @": "(W_q.shape[1] // n_heads, x_new @"},
)
both.wrong(
    "cached-last-token-only",
    "You return the output of the last new token only.",
    "Every new token needs its row of the output.",
    last_token_only={"join_heads(heads)": "join_heads(heads)[:, -1:]"},
)

# The mask

MASKING = "scores = scores.masked_fill(~allowed, -math.inf)"
both.wrong(
    "chunk-sees-future",
    "When several tokens arrive together, the earlier ones attend to the later ones.",
    "Several new tokens need a mask, with or without a cache. If you have one, check that the "
    "masked scores are the ones that reach the softmax.",
    unmasked={MASKING: ""},
    masked_only_at_first={MASKING: f"if n_past == 0:\n    {MASKING}"},
    masked_only_with_cache={MASKING: f"if n_past > 0:\n    {MASKING}"},
)
both.wrong(
    "chunk-mask-top-left",
    "Your mask treats the new tokens as the start of the text.",
    "They come after the cached tokens, and may see all of those. You need the last rows of the "
    "causal triangle, not the first.",
    top_left={"tril(n_past)": "tril()"},
    top_left_for_chunks={"tril(n_past)": "tril()", MASKING: f"if n_new > 1:\n    {MASKING}"},
)
both.wrong(
    "chunk-mask-off-by-one",
    "The edge of your mask is one key off: a token misses itself, or sees the next token.",
    "Print your mask for three cached tokens and two new ones, and compare it with the "
    "lesson's table.",
    misses_itself={"tril(n_past)": "tril(n_past - 1)"},
    sees_the_next={"tril(n_past)": "tril(n_past + 1)"},
)
both.wrong(
    "chunk-mask-square",
    "Your mask is square, but with a cache there are more keys than queries.",
    "It needs one row for each new token, and one column for every token so far.",
    square_of_new={"ones(n_new, n_keys": "ones(n_new, n_new", "tril(n_past)": "tril()"},
    square_of_all={"ones(n_new, n_keys": "ones(n_keys, n_keys", "tril(n_past)": "tril()"},
)
both.wrong(
    "chunk-mask-inverted",
    "Your mask is the wrong way round: it blocks earlier tokens and allows later ones.",
    "Print the masked scores for a few tokens. The blocked ones should lie to the right of each "
    "query's own position.",
    inverted={"~allowed": "allowed"},
    upper_triangle={"tril": "triu"},
)
NOT_BOOLEAN = Mistake(
    "chunk-mask-not-boolean",
    "Your mask holds numbers where torch needs booleans.",
    "Most functions that build a tensor make floats unless you ask for another dtype.",
)
both.wrong(NOT_BOOLEAN, floats_flipped={", dtype=torch.bool": ""})
plain.wrong(NOT_BOOLEAN, filled_by_floats={", dtype=torch.bool": "", "~allowed": "1 - allowed"})
both.wrong(
    "chunk-mask-misapplied",
    "You block keys by setting their scores, or their finished weights, to 0.",
    "A score of 0 still earns weight, and weights zeroed after the softmax no longer sum to 1. "
    "Which score gives a weight of 0?",
    scores_zeroed={MASKING: "scores = scores * allowed"},
    weights_zeroed={MASKING: "", "softmax(-1)": "softmax(-1) * allowed"},
)
both.wrong(
    "chunk-mask-finite",
    "You block keys with a large negative number, and the allowed scores can be lower still.",
    "Block with a score that no real one can be below.",
    minus_ten_thousand={"-math.inf": "-1e4"},
)
