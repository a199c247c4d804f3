"""Wrong answers to `multi_head_attention`, apart from its mask."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import multi_head_attention_forward as library_layer

from qkv.mistakes import LIBRARY_SHORTCUT, LOSES_PRECISION, NO_GRADIENT
from qkv_grader.authoring import Mistake, edits_of, wrong


def multi_head_attention(
    X: Tensor, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int, mask: Any = None
) -> Tensor:
    B, T, d_model = X.shape

    def split(x: Tensor) -> Tensor:
        cut = x.view(B, T, n_heads, -1)
        return cut.transpose(1, 2)  # (B, H, T, D)

    Q = split(X @ W_q)
    K = split(X @ W_k)
    V = split(X @ W_v)
    d_k = Q.shape[-1]
    scores = Q @ K.mT / math.sqrt(d_k)  # (B, H, T, T)
    P = weigh(scores, mask)
    heads = P @ V
    joined = heads.transpose(1, 2).flatten(2)  # (B, T, H·d_v)
    return joined @ W_o


def weigh(scores: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return scores.softmax(-1)
    masked = scores.masked_fill(~mask, -math.inf)
    weights = masked.softmax(-1)
    return weights.masked_fill(~mask, 0)  # A row with nothing allowed was NaN.


def normalised(powers: Tensor) -> Tensor:
    totals = powers.sum(-1, keepdim=True)
    return powers / totals.masked_fill(totals == 0, 1)


layer = edits_of(multi_head_attention)

# Projecting, splitting and joining.

SPLIT_POURED = {"cut.transpose(1, 2)": "x.reshape(B, n_heads, T, -1)"}
JOIN_POURED = {"heads.transpose(1, 2).flatten(2)": "heads.reshape(B, T, -1)"}
layer.wrong(
    "heads-reshaped-without-transpose",
    "You split or join the heads without swapping the head and token axes, which mixes up tokens.",
    "Test the two steps alone on numbers that you can follow, or call your `split_heads` and "
    "`concat_heads`.",
    split_by_reshape=SPLIT_POURED,
    joined_by_reshape=JOIN_POURED,
    both_by_reshape=SPLIT_POURED | JOIN_POURED,
)
layer.wrong(
    "attends-across-heads",
    "Each token attends over its own heads, not over the tokens.",
    "A matrix product works on the last two axes. They should be tokens and features, with the "
    "heads in front.",
    heads_left_behind_tokens={".transpose(1, 2)": ""},
)
SPLIT_INTERLEAVED = {"cut.transpose(1, 2)": "x.view(B, T, -1, n_heads).permute(0, 3, 1, 2)"}
JOIN_INTERLEAVED = {"heads.transpose(1, 2)": "heads.permute(0, 2, 3, 1)"}
layer.wrong(
    "layer-interleaves-heads",
    "Where you split or join the heads, neighbouring columns go to different heads.",
    "A head owns a run of columns, and W_o expects the heads one after another.",
    split_interleaved=SPLIT_INTERLEAVED,
    joined_interleaved=JOIN_INTERLEAVED,
    both_interleaved=SPLIT_INTERLEAVED | JOIN_INTERLEAVED,
)
layer.wrong(
    "heads-not-separate",
    "All your heads use the same attention weights.",
    "Split Q, K and V before you take the dot products, so that each head has its own scores "
    "and its own softmax.",
    one_wide_head={"(B, T, n_heads, -1)": "(B, T, 1, -1)"},
    one_wide_head_scaled_as_many={
        "(B, T, n_heads, -1)": "(B, T, 1, -1)",
        "sqrt(d_k)": "sqrt(d_k // n_heads)",
    },
    first_head_for_all={"return cut": "return cut[:, :, [0] * n_heads]"},
)
layer.wrong(
    "layer-pools-heads",
    "You average or add up the heads, where they should be laid end to end.",
    "W_o has a row for every feature of every head. Give it all of them, unmixed.",
    averaged={"transpose(1, 2).flatten(2)": "mean(1)"},
    summed={"transpose(1, 2).flatten(2)": "sum(1)"},
    average_repeated={"transpose(1, 2).flatten(2)": "mean(1).repeat(1, 1, n_heads)"},
)
layer.wrong(
    "output-projection-missing",
    "You never apply W_o to the heads.",
    "One more step mixes the heads and brings the width back to d_model.",
    without_w_o={"@ W_o": ""},
)
layer.wrong(
    "layer-weights-transposed",
    "You multiply by the transpose of a weight matrix.",
    "Here a projection is X @ W, with W of shape (d_in, d_out). Some of torch's own layers expect "
    "it the other way round.",
    output_transposed={"@ W_o": "@ W_o.T"},
    inputs_transposed={"@ W_q": "@ W_q.T", "@ W_k": "@ W_k.T", "@ W_v": "@ W_v.T"},
    all_transposed={"@ W_q": "@ W_q.T", "@ W_k": "@ W_k.T", "@ W_v": "@ W_v.T", "@ W_o": "@ W_o.T"},
)
layer.wrong(
    "layer-roles-confused",
    "Two of the queries, keys and values are swapped, or one of them is used twice.",
    "Check which matrix makes each of Q, K and V. A row of the scores belongs to a query, and "
    "the weights mix the values.",
    keys_times_queries={"Q @ K": "K @ Q"},
    keys_from_query_weights={"@ W_k": "@ W_q"},
    keys_as_values={"P @ V": "P @ K"},
    keys_and_values_swapped={"@ W_k": "@ W_v", "@ W_v": "@ W_k"},
)
layer.wrong(
    "layer-adds-input",
    "You add X to the output.",
    "A transformer does that outside this layer. Return only what W_o produces.",
    with_residual={"joined @ W_o": "X + joined @ W_o"},
)
layer.wrong(
    "layer-assumes-equal-widths",
    "You assume that a head's width is d_model / H, or the same for keys and values.",
    "Take each width from the tensor that you are splitting or joining.",
    split_by_model_width={"(B, T, n_heads, -1)": "(B, T, n_heads, d_model // n_heads)"},
    split_by_key_width={"(B, T, n_heads, -1)": "(B, T, n_heads, W_q.shape[1] // n_heads)"},
    joined_to_model_width={"flatten(2)": "reshape(B, T, d_model)"},
)
layer.wrong(
    Mistake(
        "layer-views-a-transpose",
        "`view` fails because the numbers do not lie in memory in the order that it needs.",
        "Use a way of changing the shape that may copy, or call your `concat_heads`.",
        signs=r"\.view(_as)?\(",
    ),
    joined_by_view={"flatten(2)": "view(B, T, -1)"},
)
layer.wrong(NO_GRADIENT, output_detached={"joined @ W_o": "(joined @ W_o).detach()"})
layer.wrong(LOSES_PRECISION, output_in_float32={"joined @ W_o": "(joined @ W_o).float()"})

# From the dot products to the weights.

layer.wrong(
    "heads-not-scaled",
    "Your scores are not scaled.",
    "Each head needs the same scaling as single-head attention, before the softmax.",
    unscaled={"/ math.sqrt(d_k)": ""},
)
layer.wrong(
    "heads-scaled-by-wrong-size",
    "You divide the scores by the square root of a size that is not d_k.",
    "d_k is the width of one head's queries: the number of terms in its dot product. Read it from "
    "Q after the split.",
    by_model_width={"Q.shape[-1]": "d_model"},
    by_fused_width={"Q.shape[-1]": "W_q.shape[-1]"},
    by_value_width={"Q.shape[-1]": "V.shape[-1]"},
    by_share_of_model={"Q.shape[-1]": "d_model // n_heads"},
    by_head_count={"Q.shape[-1]": "n_heads"},
    by_length={"Q.shape[-1]": "T"},
)
layer.wrong(
    "heads-scaled-by-wrong-power",
    "You scale the scores by something other than a division by the square root of a width.",
    "Check the power and the direction: for d_k = 16, the scores should shrink by a factor of 4.",
    without_root={"math.sqrt(d_k)": "d_k"},
    multiplied_by_root={"/ math.sqrt(d_k)": "* math.sqrt(d_k)"},
    root_without_brackets={"math.sqrt(d_k)": "d_k ** 1/2"},
)
layer.wrong(
    "heads-scaled-after-softmax",
    "You divide by √d_k after the softmax, not before it.",
    "The order is scores, scale, mask, softmax.",
    scaled_late={"/ math.sqrt(d_k)": "", "P @ V": "P / math.sqrt(d_k) @ V"},
)
layer.wrong(
    "heads-softmax-axis",
    "Your softmax runs along an axis that is not the keys'.",
    "The scores have the axes (sample, head, query, key). Each query shares out its weight "
    "among the keys.",
    over_queries={"softmax(-1)": "softmax(-2)"},
    over_heads={"softmax(-1)": "softmax(1)"},
    over_samples={"softmax(-1)": "softmax(0)"},
)
layer.wrong(
    "heads-weights-transposed",
    "You mix the values with the transpose of the weights.",
    "A row of the weights belongs to one query, and already has one entry for each row of V.",
    mixed_by_columns={"P @ V": "P.mT @ V"},
)
layer.wrong(
    "heads-softmax-count",
    "The values are not mixed by one softmax of the scores: it is missing, or applied twice.",
    "Follow the scores through your code. They should pass through exactly one softmax.",
    no_softmax={".softmax(-1)": ""},
    softmax_twice={"weigh(scores, mask)": "weigh(weigh(scores, mask), mask)"},
)
layer.wrong(
    "keys-fully-transposed",
    "Your keys' axes are not in the order that the product with the queries needs.",
    "Of the four axes, swap the last two and no others, as `.mT` does.",
    keys_reversed={"K.mT": "K.T"},
)
layer.wrong(
    Mistake(
        "torch-sqrt-of-a-number",
        "You pass a plain number to `torch.sqrt`, which takes only tensors.",
        "The `math` module has a square root for plain numbers.",
        signs=r"torch\.sqrt\b|from torch import .*\bsqrt\b",
    ),
    torch_root={"math.sqrt": "torch.sqrt"},
)
layer.wrong(
    "heads-softmax-overflows",
    "Your softmax breaks down on very large or very negative scores.",
    "Shift each row by its own largest allowed score, as in lesson 01, or let `torch.softmax` "
    "do it.",
    unshifted={"softmax(-1)": "exp()", "P @ V": "normalised(P) @ V"},
    shifted_by_overall_maximum={
        "weigh(scores, mask)": "normalised(weigh(scores - scores.max(), mask))",
        "softmax(-1)": "exp()",
    },
)
layer.wrong(
    "layer-cuts-gradient",
    "The gradient does not flow back through all of the layer.",
    "Print `grad_fn` after each step from the inputs to the output. Where it turns to None, a "
    "result is cut off from its inputs.",
    weights_detached={"P @ V": "P.detach() @ V"},
)


@wrong("multi_head_attention", LIBRARY_SHORTCUT)
def by_library(
    X: Tensor, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int, mask: Any = None
) -> Any:
    rows, fused = X.transpose(0, 1), torch.cat([W_q, W_k, W_v], dim=1).T
    unused: Any = (None, None, None, False, 0.0)
    output, _ = library_layer(rows, rows, rows, X.shape[-1], n_heads, fused, *unused, W_o.T, None)  # type: ignore
    return output.transpose(0, 1)
