"""Wrong answers for unpacking GPT-2's fused matrix and for its attention layer."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from qkv.mistakes import CHANGES_ARGUMENTS, LOSES_PRECISION, NO_GRADIENT, SWAPPED_RESULTS
from qkv_grader.authoring import Mistake, wrong

Tensors = tuple[Tensor, ...]

HEADS_FIRST = Mistake(
    "heads-cut-before-roles",
    "You cut the fused columns into heads first, and each head into a query, a key and a value.",
    "GPT-2 has all the queries first, then all the keys, then all the values. Cut in that order.",
)
INTERLEAVED = Mistake(
    "fused-columns-interleaved",
    "A head gets columns that are spread out, where it should get neighbouring ones.",
    "In a reshape the last axis changes fastest. Along the fused columns, that is the feature "
    "within one head.",
)
NOT_MOVED = Mistake(
    "fused-reshape-without-permute",
    "You reshape straight to a shape with the heads in front, which mixes up rows and columns.",
    "A reshape keeps the order of the numbers. Split the column axis where it stands, then move "
    "the head axis.",
)
AXES_OUT_OF_ORDER = Mistake(
    "unpacked-axes-out-of-order",
    "Each head has the right numbers, but the axes are not in the order (H, d, d_k).",
    "Print the shape of one result, and name each of its axes.",
)
HEADS_NOT_CUT = Mistake(
    "heads-not-unpacked",
    "You return the three blocks whole.",
    "Each still holds all the heads side by side. Give the heads an axis of their own.",
)
WIDTH_FROM_ROWS = Mistake(
    "head-width-from-rows",
    "You take the width of a block or a head from the number of rows.",
    "That holds only where H·d_k equals d. The number of columns always tells you.",
)


def unpacked(W_attn: Tensor, n_heads: int) -> Tensor:
    return W_attn.unflatten(1, (3, n_heads, -1)).permute(1, 2, 0, 3)


@wrong("unpack_qkv", HEADS_FIRST)
def heads_then_roles(W_attn: Tensor, n_heads: int) -> Tensors:
    return W_attn.unflatten(1, (n_heads, 3, -1)).permute(2, 1, 0, 3).unbind()


@wrong("unpack_qkv", INTERLEAVED)
def features_then_heads(W_attn: Tensor, n_heads: int) -> Tensors:
    return W_attn.unflatten(1, (3, -1, n_heads)).permute(1, 3, 0, 2).unbind()


@wrong("unpack_qkv", INTERLEAVED)
def roles_last(W_attn: Tensor, n_heads: int) -> Tensors:
    return W_attn.unflatten(1, (n_heads, -1, 3)).permute(3, 1, 0, 2).unbind()


@wrong("unpack_qkv", NOT_MOVED)
def reshapes_each_block(W_attn: Tensor, n_heads: int) -> Tensors:
    return tuple(block.reshape(n_heads, len(W_attn), -1) for block in W_attn.chunk(3, 1))


@wrong("unpack_qkv", NOT_MOVED)
def reshapes_the_whole(W_attn: Tensor, n_heads: int) -> Tensors:
    return W_attn.reshape(3, n_heads, len(W_attn), -1).unbind()


@wrong("unpack_qkv", AXES_OUT_OF_ORDER)
def heads_stay_second(W_attn: Tensor, n_heads: int) -> Tensors:
    return unpacked(W_attn, n_heads).transpose(1, 2).unbind()


@wrong("unpack_qkv", AXES_OUT_OF_ORDER)
def laid_out_as_linear(W_attn: Tensor, n_heads: int) -> Tensors:
    return unpacked(W_attn, n_heads).mT.unbind()


@wrong("unpack_qkv", HEADS_NOT_CUT)
def only_chunks(W_attn: Tensor, n_heads: int) -> Tensors:
    return W_attn.chunk(3, 1)


@wrong("unpack_qkv", WIDTH_FROM_ROWS)
def reshapes_by_d(W_attn: Tensor, n_heads: int) -> Tensors:
    d = len(W_attn)
    return tuple(W.reshape(d, n_heads, d // n_heads).transpose(0, 1) for W in W_attn.chunk(3, 1))


@wrong("unpack_qkv", WIDTH_FROM_ROWS)
def slices_by_d(W_attn: Tensor, n_heads: int) -> Tensors:
    d = len(W_attn)
    blocks = W_attn[:, :d], W_attn[:, d : 2 * d], W_attn[:, 2 * d :]
    return tuple(W.reshape(d, n_heads, -1).transpose(0, 1) for W in blocks)


@wrong("unpack_qkv", WIDTH_FROM_ROWS)
def splits_by_d(W_attn: Tensor, n_heads: int) -> Tensors:
    d = len(W_attn)
    W_q, W_k, W_v = W_attn.split(d, 1)
    return tuple(W.reshape(d, n_heads, -1).transpose(0, 1) for W in (W_q, W_k, W_v))


@wrong("unpack_qkv", NOT_MOVED)
def reshapes_each_transpose(W_attn: Tensor, n_heads: int) -> Tensors:
    return tuple(block.T.reshape(n_heads, len(W_attn), -1) for block in W_attn.chunk(3, 1))


@wrong("unpack_qkv", SWAPPED_RESULTS)
def keys_first(W_attn: Tensor, n_heads: int) -> Tensors:
    return unpacked(W_attn, n_heads)[[1, 0, 2]].unbind()


def cut(fused: Tensor, H: int) -> Tensor:
    return fused.unflatten(-1, (3, H, -1)).permute(2, 0, 3, 1, 4)


def causal(scores: Tensor, future: Tensor) -> Tensor:
    return scores.masked_fill(future, -math.inf).softmax(-1)


def attend(
    args: tuple[Any, ...],
    project: Callable[[Tensor, Tensor, Tensor], Tensor] = lambda X, W, b: X @ W + b,
    split: Callable[[Tensor, int], Any] = cut,
    divisor: Callable[[int, int], float] = lambda d, d_k: math.sqrt(d_k),
    weigh: Callable[[Tensor, Tensor], Tensor] = causal,
    merge: Callable[[Tensor], Tensor] = lambda heads: heads.transpose(1, 2).flatten(2),
    finish: Callable[[Tensor, Tensor, Tensor], Tensor] = lambda X, W, b: X @ W + b,
) -> tuple[Tensor, Tensor]:
    """A sound layer, of which each wrong answer replaces one step."""
    X, W_attn, b_attn, W_proj, b_proj, H = args
    _, T, d = X.shape
    Q, K, V = split(project(X, W_attn, b_attn), H)
    weights = weigh(Q @ K.mT / divisor(d, d // H), torch.ones(T, T, dtype=torch.bool).triu(1))
    return finish(merge(weights @ V), W_proj, b_proj), weights


NO_BIAS = Mistake(
    "gpt2-bias-left-out",
    "Your layer is right when the biases are zero, but leaves out a bias or a part of one.",
    "Both projections have one, and `b_attn` has a part for the queries, the keys and the values.",
)
BIAS_EARLY = Mistake(
    "gpt2-bias-before-projection",
    "You add `b_proj` before multiplying by `W_proj`.",
    "A bias belongs to its projection's output.",
)
BIAS_LAYOUT = Mistake(
    "gpt2-bias-layout",
    "You cut `b_attn` into heads first, so its parts reach the wrong places.",
    "It is laid out like the columns of `W_attn`. Adding it before you cut keeps them together.",
)
NOT_CAUSAL = Mistake(
    "gpt2-not-causal",
    "Your tokens attend to later ones as freely as to earlier ones.",
    "GPT-2's attention is always causal. If you do build a mask, check that its result is used.",
)
MASK_REVERSED = Mistake(
    "gpt2-mask-reversed",
    "Your mask blocks earlier tokens and allows later ones.",
    "Print it for three tokens. `masked_fill` writes where its mask is True.",
)
BLOCKS_SELF = Mistake(
    "gpt2-mask-blocks-self",
    "Your mask also blocks the diagonal, so the first token has nothing to attend to.",
    "A token may attend to itself. Check the offset of your triangle.",
)
MASK_LATE = Mistake(
    "gpt2-mask-after-softmax",
    "You remove the later tokens after the softmax, when they have already taken their share.",
    "The order is scores, scale, mask, softmax.",
)
MASK_ZERO = Mistake(
    "gpt2-mask-zero-score",
    "You give later tokens a score of 0, and a score of 0 still earns weight.",
    "Which score does `exp` turn into 0?",
)
MASK_FINITE = Mistake(
    "gpt2-mask-finite",
    "When the real scores are very negative, later tokens get weight.",
    "A finite stand-in for a blocked score can beat the real ones. Use one that cannot.",
)
MASK_FLOAT = Mistake(
    "gpt2-mask-not-boolean",
    "The mask that you give to `masked_fill` holds floats.",
    "`torch.ones` makes floats unless you ask for another dtype.",
)
UNSCALED = Mistake(
    "gpt2-unscaled",
    "Your scores are not scaled.",
    "Divide them by the square root of one head's width.",
)
WRONG_SCALE = Mistake(
    "gpt2-wrong-scale",
    "Your scores are divided by the wrong number.",
    "The divisor is the square root of one head's width, `d_k`.",
)
WRONG_AXIS = Mistake(
    "gpt2-softmax-axis",
    "Your weights sum to 1 down the columns.",
    "Softmax runs over the keys, the last axis.",
)
OVERFLOW = Mistake(
    "gpt2-softmax-overflows",
    "Large scores turn your weights into NaN.",
    "`exp` overflows on them. `torch.softmax` guards against that.",
)
SWAPPED_QK = Mistake(
    "gpt2-queries-keys-swapped",
    "Your queries and keys have changed places.",
    "The first block of columns makes the queries, and they are the rows of the scores.",
)
MERGE = Mistake(
    "gpt2-merge-without-transpose",
    "Your weights are right, but merging the heads mixes different tokens into one row.",
    "Put the token axis before the head axis, and only then reshape.",
)
VIEW = Mistake(
    "gpt2-view-after-transpose",
    "You call `view` on a tensor whose axes no longer lie in order in memory.",
    "`view` never copies, so it cannot merge axes that were moved. `reshape` copies when it must.",
)
NO_PROJ = Mistake(
    "gpt2-no-output-projection",
    "You return the concatenated heads, without `W_proj`.",
    "The third formula has one more product.",
)
PROJ_TRANSPOSED = Mistake(
    "gpt2-projection-transposed",
    "You multiply by the transpose of `W_proj`.",
    "Unlike `nn.Linear`, GPT-2 stores its matrices ready for `X @ W`.",
)
RESIDUAL = Mistake(
    "gpt2-residual-added",
    "You add X to the output.",
    "GPT-2 does that outside the attention layer. Compute just the three formulas.",
)
MEAN_WEIGHTS = Mistake(
    "gpt2-weights-averaged",
    "You average the weights over the heads.",
    "Keep one map for each head.",
)


@wrong("gpt2_attention", HEADS_FIRST)
def cuts_heads_first(*args: Any) -> Tensors:
    return attend(args, split=lambda x, H: x.unflatten(-1, (H, 3, -1)).permute(3, 0, 2, 1, 4))


@wrong("gpt2_attention", INTERLEAVED)
def cuts_features_first(*args: Any) -> Tensors:
    return attend(args, split=lambda x, H: x.unflatten(-1, (3, -1, H)).permute(2, 0, 4, 1, 3))


@wrong("gpt2_attention", NOT_MOVED)
def reshapes_to_heads(*args: Any) -> Tensors:
    B, T, _ = args[0].shape
    return attend(args, split=lambda x, H: [part.reshape(B, H, T, -1) for part in x.chunk(3, -1)])


@wrong("gpt2_attention", SWAPPED_QK)
def swaps_queries_and_keys(*args: Any) -> Tensors:
    return attend(args, split=lambda x, H: cut(x, H)[[1, 0, 2]])


@wrong("gpt2_attention", NO_BIAS)
def no_first_bias(*args: Any) -> Tensors:
    return attend(args, project=lambda X, W, b: X @ W)


@wrong("gpt2_attention", NO_BIAS)
def no_second_bias(*args: Any) -> Tensors:
    return attend(args, finish=lambda X, W, b: X @ W)


@wrong("gpt2_attention", NO_BIAS)
def no_biases(*args: Any) -> Tensors:
    return attend(args, project=lambda X, W, b: X @ W, finish=lambda X, W, b: X @ W)


@wrong("gpt2_attention", BIAS_EARLY)
def bias_first(*args: Any) -> Tensors:
    return attend(args, finish=lambda X, W, b: (X + b) @ W)


@wrong("gpt2_attention", BIAS_LAYOUT)
def bias_cut_by_heads(*args: Any) -> Tensors:
    H = args[-1]
    return attend(args, lambda X, W, b: X @ W + b.reshape(H, 3, -1).transpose(0, 1).flatten())


@wrong("gpt2_attention", NOT_CAUSAL)
def no_mask(*args: Any) -> Tensors:
    return attend(args, weigh=lambda S, future: S.softmax(-1))


@wrong("gpt2_attention", MASK_REVERSED)
def blocks_the_past(*args: Any) -> Tensors:
    return attend(args, weigh=lambda S, future: causal(S, future.T))


@wrong("gpt2_attention", MASK_REVERSED)
def fills_the_allowed(*args: Any) -> Tensors:
    return attend(args, weigh=lambda S, future: causal(S, ~future))


@wrong("gpt2_attention", BLOCKS_SELF)
def triu_without_offset(*args: Any) -> Tensors:
    return attend(args, weigh=lambda S, future: causal(S, ~future.T))


@wrong("gpt2_attention", MASK_LATE)
def zeroes_weights(*args: Any) -> Tensors:
    return attend(args, weigh=lambda S, future: S.softmax(-1).tril())


@wrong("gpt2_attention", MASK_ZERO)
def zeroes_scores(*args: Any) -> Tensors:
    return attend(args, weigh=lambda S, future: S.tril().softmax(-1))


@wrong("gpt2_attention", MASK_FINITE)
def fills_minus_ten_thousand(*args: Any) -> Tensors:
    return attend(args, weigh=lambda S, future: S.masked_fill(future, -1e4).softmax(-1))


@wrong("gpt2_attention", WRONG_AXIS)
def softmax_over_queries(*args: Any) -> Tensors:
    return attend(args, weigh=lambda S, future: causal(S.mT, future.T).mT)


@wrong("gpt2_attention", OVERFLOW)
def naive_softmax(*args: Any) -> Tensors:
    return attend(args, weigh=lambda S, future: (e := S.exp().tril()) / e.sum(-1, keepdim=True))


@wrong("gpt2_attention", UNSCALED)
def unscaled(*args: Any) -> Tensors:
    return attend(args, divisor=lambda d, d_k: 1)


@wrong("gpt2_attention", WRONG_SCALE)
def root_of_d(*args: Any) -> Tensors:
    return attend(args, divisor=lambda d, d_k: math.sqrt(d))


@wrong("gpt2_attention", WRONG_SCALE)
def no_root(*args: Any) -> Tensors:
    return attend(args, divisor=lambda d, d_k: d_k)


@wrong("gpt2_attention", WRONG_SCALE)
def always_eight(*args: Any) -> Tensors:
    return attend(args, divisor=lambda d, d_k: 8)


@wrong("gpt2_attention", MERGE)
def reshapes_heads_back(*args: Any) -> Tensors:
    return attend(args, merge=lambda heads: heads.reshape(args[0].shape))


@wrong("gpt2_attention", NO_PROJ)
def stops_at_concat(*args: Any) -> Tensors:
    return attend(args, finish=lambda X, W, b: X)


@wrong("gpt2_attention", PROJ_TRANSPOSED)
def projects_as_linear(*args: Any) -> Tensors:
    return attend(args, finish=torch.nn.functional.linear)


@wrong("gpt2_attention", RESIDUAL)
def adds_the_input(*args: Any) -> Tensors:
    return attend(args, finish=lambda X, W, b: args[0] + X @ W + b)


@wrong("gpt2_attention", MEAN_WEIGHTS)
def averages_heads(*args: Any) -> Tensors:
    output, weights = attend(args)
    return output, weights.mean(1)


@wrong("gpt2_attention", NO_GRADIENT)
def under_no_grad(*args: Any) -> Tensors:
    with torch.no_grad():
        return attend(args)


@wrong("gpt2_attention", LOSES_PRECISION)
def casts_to_float(*args: Any) -> Tensors:
    return tuple(part.float() for part in attend(args))


@wrong("gpt2_attention", CHANGES_ARGUMENTS)
def writes_into_x(*args: Any) -> Tensors:
    output, weights = attend((args[0].clone(), *args[1:]))
    return args[0].copy_(output), weights


@wrong("gpt2_attention", MASK_FLOAT)
def fills_by_floats(*args: Any) -> Tensors:
    return attend(args, weigh=lambda S, future: causal(S, future.float()))


@wrong("gpt2_attention", VIEW)
def views_the_transpose(*args: Any) -> Tensors:
    return attend(args, merge=lambda heads: heads.transpose(1, 2).view(args[0].shape))
