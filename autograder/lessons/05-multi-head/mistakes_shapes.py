"""Wrong answers to `split_heads`, `concat_heads` and `head_weights`."""

import torch  # noqa: F401
from torch import Tensor

from qkv.mistakes import LOSES_PRECISION, NO_GRADIENT
from qkv_grader.authoring import Mistake, edits_of


def split_heads(x: Tensor, n_heads: int) -> Tensor:
    B, T, width = x.shape
    D = width // n_heads
    cut = x.reshape(B, T, n_heads, D)
    return cut.transpose(1, 2)  # (B, H, T, D)


def concat_heads(h: Tensor) -> Tensor:
    B, H, T, D = h.shape
    by_token = h.transpose(1, 2)  # (B, T, H, D)
    return by_token.reshape(B, T, -1)


def head_weights(W: Tensor, n_heads: int, head: int) -> Tensor:
    D = W.shape[1] // n_heads
    start = head * D
    stop = (head + 1) * D
    return W[:, start:stop]


# Each edit here is made in whichever of the three it fits.
shapes = edits_of(split_heads, concat_heads, head_weights)

shapes.wrong(
    "interleaved-heads",
    "Your heads are interleaved: neighbouring columns belong to different heads.",
    "A head owns D columns in a row. Where one axis stands for both, the head comes first and "
    "its features second.",
    split_interleaved={
        "(B, T, n_heads, D)": "(B, T, D, n_heads)",
        "transpose(1, 2)": "permute(0, 3, 1, 2)",
    },
    concat_interleaved={"h.transpose(1, 2)": "h.permute(0, 2, 3, 1)"},
    slice_with_a_step={"start:stop": "head::n_heads"},
)
shapes.wrong(
    "head-count-as-width",
    "You use `n_heads` as the width of a head.",
    "It says how many heads there are, not how wide one is. Work out their width from the number "
    "of columns.",
    split_by_size={"(B, T, n_heads, D)": "(B, T, D, n_heads)"},
    slice_by_head_count={"W.shape[1] // n_heads": "n_heads"},
    piece_by_size={"W[:, start:stop]": "W.split(n_heads, dim=1)[head]"},
)
shapes.wrong(
    "float-head-width",
    "You use a float as a size or an index.",
    "A size must be an int, and even 6 / 2 is a float in Python. Use whole-number division.",
    true_division={"//": "/"},
    true_division_in_view={"//": "/", "reshape": "view"},
)
shapes.wrong(
    Mistake(
        "transpose-as-in-numpy",
        "You give `transpose` a whole order of axes, as in NumPy, but in torch it takes just two.",
        "Name the two axes that change places, or use `permute`.",
        signs=r"transpose\(",
    ),
    order_of_axes={"transpose(1, 2)": "transpose(0, 2, 1, 3)"},
)

split = edits_of(split_heads)

split.wrong(
    "split-without-transpose",
    "You reshape straight to (B, H, T, D), which mixes up the tokens and the heads.",
    "Changing the shape keeps the numbers in their old order. It can cut the last axis in two, "
    "but cannot move the heads in front of the tokens.",
    reshaped_only={"(B, T, n_heads, D)": "(B, n_heads, T, D)", ".transpose(1, 2)": ""},
    reshaped_then_transposed={"(B, T, n_heads, D)": "(B, n_heads, T, D)"},
)
split.wrong(
    "heads-after-tokens",
    "Your heads are still behind the tokens, as in (B, T, H, D).",
    "Two axes have yet to change places. Swapping them gives a new tensor, and that is the one to "
    "return.",
    only_cut={".transpose(1, 2)": ""},
)
split.wrong(
    "split-axis-order",
    "The axes of your result are not in the order (B, H, T, D).",
    "Write the four letters beside each step, and check which axes you move. They count from 0.",
    heads_first={"transpose(1, 2)": "permute(2, 0, 1, 3)"},
    tokens_last={"transpose(1, 2)": "permute(0, 2, 3, 1)"},
    last_two_swapped={"transpose(1, 2)": "transpose(2, 3)"},
    first_two_swapped={"transpose(1, 2)": "transpose(0, 1)"},
    tokens_and_features_swapped={"transpose(1, 2)": "transpose(1, 3)"},
)
split.wrong(
    "heads-folded-into-batch",
    "The heads and the samples share one axis in your result.",
    "Keep four axes, (B, H, T, D). The heads need an axis of their own.",
    cat_for_stack={"cut.transpose(1, 2)": "torch.cat(cut.unbind(2))"},
    folded={"transpose(1, 2)": "transpose(1, 2).flatten(0, 1)"},
)
split.wrong(NO_GRADIENT, detached={"return cut": "return cut.detach()"})
split.wrong(LOSES_PRECISION, into_float32={"return cut": "return cut.float()"})

concat = edits_of(concat_heads)

concat.wrong(
    "concat-without-transpose",
    "You merge the heads while they are still in front of the tokens, which mixes up tokens.",
    "Only neighbouring axes can be merged. Bring the heads next to their features first, and go "
    "on with the tensor that this gives.",
    reshaped_only={".transpose(1, 2)": ""},
    viewed_only={".transpose(1, 2)": "", "reshape": "view"},
)
concat.wrong(
    Mistake(
        "view-on-strided-memory",
        "`view` fails because the numbers do not lie in memory in the order that it needs.",
        "Use a way of changing the shape that may copy. The lesson names two.",
        signs=r"\.view(_as)?\(",
    ),
    view_of_a_transpose={"reshape": "view"},
    contiguous_too_early={"h.transpose": "h.contiguous().transpose", "reshape": "view"},
)
concat.wrong(
    "concat-wrong-axes",
    "You move or merge the wrong axes, so a row is not one token's heads laid end to end.",
    "Write the four letters beside each step. Just before the merge they should read (B, T, H, D).",
    last_two_swapped={"transpose(1, 2)": "transpose(2, 3)"},
    first_two_swapped={"transpose(1, 2)": "transpose(0, 1)"},
    tokens_merged_with_features={".transpose(1, 2)": "", "reshape(B, T, -1)": "flatten(2)"},
    heads_merged_with_tokens={".transpose(1, 2)": "", "reshape(B, T, -1)": "flatten(1, 2)"},
    samples_joined={"by_token.reshape(B, T, -1)": "torch.cat(list(h), dim=-1)"},
    stale_sizes={"reshape(B, T, -1)": "reshape(B, H, -1)"},
)
concat.wrong(
    "heads-pooled",
    "You add up or average the heads, where they should be laid end to end.",
    "Concatenation keeps every number. Mixing the heads is left to W_o.",
    averaged={"reshape(B, T, -1)": "mean(dim=2)"},
    summed={"reshape(B, T, -1)": "sum(dim=2)"},
)
concat.wrong(
    "heads-not-merged",
    "Your heads still have an axis of their own.",
    "The result has three axes. The heads and their features have yet to become one.",
    only_transposed={".reshape(B, T, -1)": ""},
)
concat.wrong(
    "squeezed-axis",
    "An axis goes missing when its length is 1.",
    "A batch of one, or a single token, keeps its axis. Print the shape after each step to see "
    "where it goes.",
    squeezed={"reshape(B, T, -1)": "reshape(B, T, -1).squeeze()"},
)

weights = edits_of(head_weights)

weights.wrong(
    "head-takes-rows",
    "You give the head some rows of W.",
    "In X @ W the rows meet the input's features, and every head reads all of those. Which "
    "axis of W makes the features of the result?",
    slice_of_rows={"W[:, start:stop]": "W[start:stop]"},
    share_of_rows={"W[:, start:stop]": "W[start:stop]", "W.shape[1]": "W.shape[0]"},
)
weights.wrong(
    "head-by-reshape",
    "Your head is a run of W's numbers read row by row, not a block of its columns.",
    "Cutting all of W's numbers into equal runs does not pick out columns. Slice W, or cut only "
    "its last axis.",
    reshaped={"W[:, start:stop]": "W.reshape(n_heads, len(W), D)[head]"},
)
weights.wrong(
    "head-off-by-one",
    "You return the columns of a neighbouring head.",
    "Heads count from 0, so head 0 starts at column 0.",
    slice_from_one={"head * D": "(head - 1) * D", "(head + 1) * D": "head * D"},
    chunk_from_one={"W[:, start:stop]": "W.chunk(n_heads, dim=1)[head - 1]"},
)
weights.wrong(
    "head-width-from-rows",
    "You work out a head's width from the number of rows.",
    "The heads share out the columns, and W need not be square.",
    by_model_width={"W.shape[1]": "W.shape[0]"},
)
weights.wrong(
    "head-slice-bounds",
    "Your slice starts or stops at the wrong column.",
    "Each earlier head takes up D columns, and this one takes the next D. A Python slice "
    "leaves out its end. Try your bounds on the lesson's example.",
    starts_at_head={"start:stop": "head:head + D"},
    one_short={"start:stop": "start:stop - 1"},
    no_brackets={"(head + 1) * D": "head + 1 * D"},
)
weights.wrong(
    "heads-share-matrix",
    "You return the same weights for every head.",
    "The heads share no weights. The result must depend on `head`.",
    whole_matrix={"W[:, start:stop]": "W"},
    always_the_first={"start:stop": ":D"},
)
