"""Wrong answers to `ov_matrices`."""

import torch
from torch import Tensor

from qkv_grader.authoring import edits_of, right


def ov_matrices(W_v: Tensor, W_o: Tensor, n_heads: int) -> Tensor:
    d = W_v.shape[0]
    d_v = W_v.shape[1] // n_heads
    readers = W_v.reshape(d, n_heads, d_v).transpose(0, 1)  # (H, d, d_v)
    writers = W_o.reshape(n_heads, d_v, d)  # (H, d_v, d)
    return readers @ writers


@right("ov_matrices")
def ov_by_slices(W_v: Tensor, W_o: Tensor, n_heads: int) -> Tensor:
    d_v = W_v.shape[1] // n_heads
    blocks = [slice(head * d_v, (head + 1) * d_v) for head in range(n_heads)]
    return torch.stack([W_v[:, block] @ W_o[block] for block in blocks])


ov = edits_of(ov_matrices, ov_by_slices)

ov.wrong(
    "ov-of-whole-layer",
    "You multiply the whole of `W_v` by the whole of `W_o`, which adds up all the heads.",
    "Each head has attention weights of its own, so it needs a matrix of its own. Cut first.",
    one_product={"readers @ writers": "W_v @ W_o"},
    repeated_for_each_head={"readers @ writers": "(W_v @ W_o).expand(n_heads, d, d)"},
)
ov.wrong(
    "ov-values-reshaped-in-one-go",
    "You reshape `W_v` straight to `(H, d, d_v)`, which deals its rows out among the heads.",
    "A head owns columns of `W_v`. Split that axis where it stands, and then move the heads.",
    no_transpose={"reshape(d, n_heads, d_v).transpose(0, 1)": "reshape(n_heads, d, d_v)"},
)
ov.wrong(
    "ov-output-cut-by-columns",
    "You cut `W_o` into blocks of columns.",
    "The columns of `W_o` are features of the stream, which all heads share. Which of its axes "
    "meets the heads' concatenated outputs?",
    like_the_values={"W_o.reshape(n_heads, d_v, d)": "W_o.reshape(d, n_heads, d_v).movedim(0, 2)"},
)
ov.wrong(
    "ov-heads-interleaved",
    "You give a head every H-th column or row, not a block of neighbours.",
    "When you split the axis of length `H·d_v`, the head comes first and the feature second.",
    in_both={
        "reshape(d, n_heads, d_v).transpose(0, 1)": "reshape(d, d_v, n_heads).movedim(2, 0)",
        "reshape(n_heads, d_v, d)": "reshape(d_v, n_heads, d).transpose(0, 1)",
    },
    in_the_values={
        "reshape(d, n_heads, d_v).transpose(0, 1)": "reshape(d, d_v, n_heads).movedim(2, 0)"
    },
)
ov.wrong(
    "ov-factors-swapped",
    "You multiply `W_o` by `W_v`, and get a small `(d_v, d_v)` matrix for each head.",
    "Tokens are rows here, so the matrix that acts first stands on the left. Papers that write "
    "tokens as columns have the other order.",
    column_convention={"readers @ writers": "writers @ readers"},
)
ov.wrong(
    "ov-scaled",
    "You divide by the root of the head's width.",
    "That factor belongs to the scores. Nothing scales the values.",
    like_the_scores={"readers @ writers": "readers @ writers / d_v**0.5"},
)
ov.wrong(
    "ov-width-from-d",
    "You take a head's width to be `d / H`.",
    "That holds in GPT-2, but not in every layer. Get it from the columns of `W_v`.",
    from_the_stream={"W_v.shape[1] // n_heads": "W_v.shape[0] // n_heads"},
)
ov.wrong(
    "ov-without-output",
    "You multiply each head's `W_v` by its own transpose, and leave `W_o` out.",
    "`W_v` only reads. It takes `W_o` to say where the result is written.",
    tied={"readers @ writers": "readers @ readers.mT"},
)
