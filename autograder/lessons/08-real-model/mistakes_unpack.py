"""Wrong answers to `unpack_qkv`."""

from torch import Tensor

from qkv.mistakes import SWAPPED_RESULTS
from qkv_grader.authoring import Mistake, edits_of


def unpack_qkv(W_attn: Tensor, n_heads: int) -> tuple[Tensor, ...]:
    d = len(W_attn)
    W_q, W_k, W_v = W_attn.chunk(3, dim=1)  # each (d, H·d_k)
    by_head = [W.reshape(d, n_heads, -1) for W in (W_q, W_k, W_v)]
    return tuple(W.transpose(0, 1) for W in by_head)  # each (H, d, d_k)


# Answers to `gpt2_attention` make these three as well.
HEADS_FIRST = Mistake(
    "heads-cut-before-roles",
    "You cut the fused columns into heads first, and each head into a query, a key and a value.",
    "GPT-2 has all the queries first, then all the keys, then all the values. Cut in that order.",
)
INTERLEAVED = Mistake(
    "fused-columns-interleaved",
    "A head gets columns that are spread out, where it should get neighbouring ones.",
    "When one axis is cut into several, the last of them changes fastest. Along the fused "
    "columns, that is the feature within one head.",
)
NOT_MOVED = Mistake(
    "fused-reshape-without-permute",
    "You go straight to a shape with the heads in front, which mixes up rows and columns.",
    "Changing the shape keeps the order of the numbers. Split the column axis where it stands, "
    "then move the head axis.",
)

edits = edits_of(unpack_qkv)

edits.wrong(
    HEADS_FIRST, heads_then_roles={"chunk(3, dim=1)": "reshape(d, n_heads, 3, -1).unbind(2)"}
)
edits.wrong(
    INTERLEAVED,
    features_then_heads={"n_heads, -1": "-1, n_heads", "transpose(0, 1)": "permute(2, 0, 1)"},
    roles_last={"chunk(3, dim=1)": "reshape(d, -1, 3).unbind(2)"},
)
edits.wrong(
    NOT_MOVED,
    reshapes_each_block={"d, n_heads": "n_heads, d", ".transpose(0, 1)": ""},
    reshapes_each_transpose={"reshape(d, n_heads": "T.reshape(n_heads, d", ".transpose(0, 1)": ""},
    reshapes_the_whole={
        "chunk(3, dim=1)": "reshape(3, -1)",
        "d, n_heads": "n_heads, d",
        ".transpose(0, 1)": "",
    },
)
edits.wrong(
    "unpacked-axes-out-of-order",
    "The axes of your results are not in the order (H, d, d_k).",
    "Print the shape of one result, and name each of its axes.",
    heads_stay_second={".transpose(0, 1)": ""},
    laid_out_as_linear={"transpose(0, 1)": "permute(1, 2, 0)"},
)
edits.wrong(
    "heads-not-unpacked",
    "You return the three blocks whole.",
    "Each still holds all the heads side by side. Give the heads an axis of their own.",
    only_chunks={".reshape(d, n_heads, -1)": "", ".transpose(0, 1)": ""},
)
edits.wrong(
    "head-width-from-rows",
    "You take the width of a block or a head from the number of rows.",
    "That holds only where H·d_k equals d. The number of columns always tells you.",
    reshapes_by_d={"n_heads, -1": "n_heads, d // n_heads"},
    slices_by_d={
        "W_attn.chunk(3, dim=1)": "W_attn[:, :d], W_attn[:, d : 2 * d], W_attn[:, 2 * d :]"
    },
    splits_by_d={"chunk(3": "split(d"},
)
edits.wrong(SWAPPED_RESULTS, keys_first={"W_q, W_k, W_v =": "W_k, W_q, W_v ="})
