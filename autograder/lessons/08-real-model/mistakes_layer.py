"""Wrong answers to `gpt2_attention`."""

import math

import torch
from torch import Tensor

from qkv.mistakes import CHANGES_ARGUMENTS, LOSES_PRECISION, NO_GRADIENT
from qkv_grader.authoring import Mistake, edits_of

from .mistakes_unpack import HEADS_FIRST, INTERLEAVED, NOT_MOVED


def gpt2_attention(
    X: Tensor, W_attn: Tensor, b_attn: Tensor, W_proj: Tensor, b_proj: Tensor, n_heads: int
) -> tuple[Tensor, Tensor]:
    B, T, d = X.shape
    d_k = d // n_heads
    fused = X @ W_attn + b_attn
    blocks = fused.chunk(3, dim=-1)
    Q, K, V = (block.reshape(B, T, n_heads, d_k).transpose(1, 2) for block in blocks)
    scores = Q @ K.mT / math.sqrt(d_k)  # (B, H, T, T)
    future = torch.ones(T, T, dtype=torch.bool).triu(1)
    masked = scores.masked_fill(future, -math.inf)
    weights = masked.softmax(-1)
    heads = weights @ V  # (B, H, T, d_k)
    merged = heads.transpose(1, 2).reshape(B, T, d)
    output = merged @ W_proj + b_proj
    return output, weights


edits = edits_of(gpt2_attention)

edits.wrong(
    HEADS_FIRST, heads_then_roles={"chunk(3, dim=-1)": "reshape(B, T, n_heads, 3, d_k).unbind(3)"}
)
edits.wrong(
    INTERLEAVED,
    features_then_heads={"n_heads, d_k).transpose(1, 2)": "d_k, n_heads).permute(0, 3, 1, 2)"},
)
edits.wrong(NOT_MOVED, reshapes_to_heads={"T, n_heads, d_k).transpose(1, 2)": "n_heads, T, d_k)"})
edits.wrong(
    "gpt2-queries-keys-swapped",
    "Your queries and keys have changed places.",
    "The first block of columns makes the queries, and they are the rows of the scores.",
    keys_first={"Q, K, V =": "K, Q, V ="},
)
edits.wrong(
    "gpt2-bias-left-out",
    "Your layer leaves out a bias, or a part of one.",
    "Both projections have one, and `b_attn` has a part for the queries, the keys and the values.",
    no_first_bias={"+ b_attn": ""},
    no_second_bias={"+ b_proj": ""},
    no_biases={"+ b_attn": "", "+ b_proj": ""},
)
edits.wrong(
    "gpt2-bias-before-projection",
    "You add `b_proj` before multiplying by `W_proj`.",
    "A bias belongs to its projection's output.",
    bias_first={"merged @ W_proj + b_proj": "(merged + b_proj) @ W_proj"},
)
edits.wrong(
    "gpt2-bias-layout",
    "You cut `b_attn` into heads first, so its parts reach the wrong places.",
    "It is laid out like the columns of `W_attn`. Adding it before you cut keeps them together.",
    bias_cut_by_heads={"+ b_attn": "+ b_attn.reshape(n_heads, 3, d_k).transpose(0, 1).flatten()"},
)
edits.wrong(
    "gpt2-not-causal",
    "Your tokens attend to later ones as freely as to earlier ones.",
    "GPT-2's attention is always causal. If you do build a mask, check that its result is used.",
    mask_unused={"masked.softmax": "scores.softmax"},
)
edits.wrong(
    "gpt2-mask-reversed",
    "Your mask blocks earlier tokens and allows later ones.",
    "Print the masked scores for three tokens. The blocked ones should lie above the diagonal.",
    blocks_the_past={"triu(1)": "tril(-1)"},
    fills_the_allowed={"triu(1)": "tril()"},
)
edits.wrong(
    "gpt2-mask-blocks-self",
    "Your mask also blocks the diagonal, where a token attends to itself.",
    "Without it the first token has nothing to attend to. Check where the edge of your mask lies.",
    triu_without_offset={"triu(1)": "triu()"},
)
edits.wrong(
    "gpt2-mask-after-softmax",
    "You remove the later tokens after the softmax, when they have already taken their share.",
    "The order is scores, scale, mask, softmax.",
    zeroes_weights={"masked.softmax(-1)": "scores.softmax(-1).tril()"},
)
edits.wrong(
    "gpt2-mask-zero-score",
    "You give later tokens a score of 0, and a score of 0 still earns weight.",
    "Which score does `exp` turn into 0?",
    zeroes_scores={"-math.inf": "0"},
)
edits.wrong(
    "gpt2-mask-finite",
    "When the real scores are very negative, later tokens get weight.",
    "A finite stand-in for a blocked score can beat the real ones. Use one that cannot.",
    fills_minus_ten_thousand={"-math.inf": "-1e4"},
)
edits.wrong(
    "gpt2-mask-not-boolean",
    "Your mask holds numbers where torch needs booleans.",
    "Most functions that build a tensor make floats unless you ask for another dtype.",
    fills_by_floats={", dtype=torch.bool": ""},
)
edits.wrong(
    "gpt2-softmax-axis",
    "Your softmax runs down the columns of the scores.",
    "It should run over the keys, the last axis.",
    softmax_over_queries={"softmax(-1)": "softmax(-2)"},
)
edits.wrong(
    "gpt2-softmax-overflows",
    "Large scores turn your weights into NaN.",
    "Their exponentials overflow. `torch.softmax` guards against that.",
    naive_softmax={"masked.softmax(-1)": "masked.exp() / masked.exp().sum(-1, keepdim=True)"},
)
edits.wrong(
    "gpt2-unscaled",
    "Your scores are not scaled.",
    "Divide them by the square root of one head's width.",
    unscaled={"/ math.sqrt(d_k)": ""},
)
edits.wrong(
    "gpt2-wrong-scale",
    "Your scores are divided by the wrong number.",
    "The divisor is the square root of one head's width, `d_k`.",
    root_of_d={"math.sqrt(d_k)": "math.sqrt(d)"},
    no_root={"math.sqrt(d_k)": "d_k"},
    always_eight={"math.sqrt(d_k)": "8"},
)
edits.wrong(
    "gpt2-merge-without-transpose",
    "You merge the heads while they are still in front of the tokens, which mixes up tokens.",
    "Put the token axis before the head axis, and only then reshape.",
    reshapes_heads_back={"heads.transpose(1, 2)": "heads"},
)
edits.wrong(
    Mistake(
        "gpt2-view-after-transpose",
        "You call `view` on a tensor whose axes no longer lie in order in memory.",
        "`view` never copies, so it cannot merge axes that were moved. `reshape` copies when it "
        "must.",
        signs=r"\.view(_as)?\(",
    ),
    views_the_transpose={"reshape(B, T, d)": "view(B, T, d)"},
)
edits.wrong(
    "gpt2-no-output-projection",
    "You never apply `W_proj` to the heads.",
    "The third formula has one more product.",
    stops_at_concat={"@ W_proj + b_proj": ""},
)
edits.wrong(
    "gpt2-projection-transposed",
    "You multiply by the transpose of `W_proj`.",
    "GPT-2 stores its matrices ready for `X @ W`, the other way round from torch's own layers.",
    projects_as_linear={"@ W_proj": "@ W_proj.T"},
)
edits.wrong(
    "gpt2-residual-added",
    "You add X to the output.",
    "GPT-2 does that outside the attention layer. Compute just the three formulas.",
    adds_the_input={"merged @": "X + merged @"},
)
edits.wrong(
    "gpt2-weights-averaged",
    "You average the weights over the heads.",
    "Keep one map for each head.",
    averages_heads={"output, weights": "output, weights.mean(1)"},
)
edits.wrong(NO_GRADIENT, under_no_grad={"def": "@torch.no_grad()\ndef"})
edits.wrong(LOSES_PRECISION, casts_to_float={"output, weights": "output.float(), weights.float()"})
edits.wrong(
    CHANGES_ARGUMENTS,
    # The clone keeps the gradients right, so that the changed X is the only fault.
    writes_into_x={"X @": "X.clone() @", "output, weights": "X.copy_(output), weights"},
)
