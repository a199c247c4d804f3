"""Wrong ways to split, join and slice heads."""

import torch
from torch import Tensor

from qkv import mistakes
from qkv_grader.authoring import Mistake, wrong

SPLIT_BY_RESHAPE = Mistake(
    "split-without-transpose",
    "You pour the numbers into the shape (B, H, T, D) in their old order, so a head's rows are "
    "not one for each token.",
    "A reshape can cut the last axis in two. It cannot move the heads in front of the tokens.",
)
HEADS_AFTER_TOKENS = Mistake(
    "heads-after-tokens",
    "Your result has the shape (B, T, H, D). The cut is right, but the heads are still behind "
    "the tokens.",
    "Two axes have yet to change places. `transpose` returns a new tensor, so keep its result.",
)
SPLIT_AXIS_ORDER = Mistake(
    "split-axis-order",
    "Each head has the right numbers, but the axes are not in the order (B, H, T, D).",
    "Write the four letters beside each step, and check which axes you move. They count from 0.",
)
INTERLEAVED = Mistake(
    "interleaved-heads",
    "Your heads are interleaved: neighbouring columns belong to different heads.",
    "A head owns D columns in a row. Where one axis stands for both, the head comes first and "
    "its features second.",
)
WIDTH_FOR_COUNT = Mistake(
    "head-count-as-width",
    "You use `n_heads` as the width of a head.",
    "It says how many heads there are. Work out their width from the number of columns. In "
    "torch, `split` takes the size of a piece and `chunk` takes the number of pieces.",
)
FLOAT_WIDTH = Mistake(
    "float-head-width",
    "You use a float as a size or an index.",
    "In Python `/` always gives a float, even for 6 / 2. Use whole-number division.",
)
HEADS_IN_BATCH = Mistake(
    "heads-folded-into-batch",
    "The heads and the samples share one axis in your result.",
    "Keep four axes, (B, H, T, D). `torch.cat` extends an axis, and `torch.stack` adds one.",
)
NUMPY_TRANSPOSE = Mistake(
    "transpose-as-in-numpy",
    "You give `transpose` a whole order of axes, as in NumPy. In torch it swaps just two.",
    "Name the two axes that change places, or use `permute`.",
)
SQUEEZED = Mistake(
    "squeezed-axis",
    "An axis goes missing when its length is 1.",
    "`squeeze()` drops every such axis. A batch of one, or a single head, keeps its axis.",
)


def _cut(x: Tensor, n_heads: int) -> Tensor:
    return x.unflatten(-1, (n_heads, -1))


@wrong("split_heads", SPLIT_BY_RESHAPE)
def split_by_reshape(x: Tensor, n_heads: int) -> Tensor:
    return x.reshape(x.shape[0], n_heads, x.shape[1], -1)


@wrong("split_heads", SPLIT_BY_RESHAPE)
def split_by_reshape_then_transposed(x: Tensor, n_heads: int) -> Tensor:
    return split_by_reshape(x, n_heads).transpose(1, 2)


@wrong("split_heads", NUMPY_TRANSPOSE)
def split_as_in_numpy(x: Tensor, n_heads: int) -> Tensor:
    return _cut(x, n_heads).transpose(0, 2, 1, 3)  # type: ignore[call-arg]


@wrong("split_heads", HEADS_AFTER_TOKENS)
def split_only_cut(x: Tensor, n_heads: int) -> Tensor:
    return _cut(x, n_heads)


@wrong("split_heads", SPLIT_AXIS_ORDER)
def split_heads_first(x: Tensor, n_heads: int) -> Tensor:
    return torch.stack(x.chunk(n_heads, dim=-1))


@wrong("split_heads", SPLIT_AXIS_ORDER)
def split_tokens_last(x: Tensor, n_heads: int) -> Tensor:
    return _cut(x, n_heads).permute(0, 2, 3, 1)


@wrong("split_heads", SPLIT_AXIS_ORDER)
def split_swapping_last_two(x: Tensor, n_heads: int) -> Tensor:
    return _cut(x, n_heads).transpose(2, 3)


@wrong("split_heads", SPLIT_AXIS_ORDER)
def split_swapping_first_two(x: Tensor, n_heads: int) -> Tensor:
    return _cut(x, n_heads).transpose(0, 1)


@wrong("split_heads", SPLIT_AXIS_ORDER)
def split_swapping_tokens_and_features(x: Tensor, n_heads: int) -> Tensor:
    return _cut(x, n_heads).transpose(1, 3)


@wrong("split_heads", INTERLEAVED)
def split_interleaved(x: Tensor, n_heads: int) -> Tensor:
    return x.unflatten(-1, (-1, n_heads)).permute(0, 3, 1, 2)


@wrong("split_heads", WIDTH_FOR_COUNT)
def split_by_size(x: Tensor, n_heads: int) -> Tensor:
    return torch.stack(x.split(n_heads, dim=-1), dim=1)


@wrong("split_heads", FLOAT_WIDTH)
def split_with_float_reshape(x: Tensor, n_heads: int) -> Tensor:
    B, T, width = x.shape
    return x.reshape(B, T, n_heads, width / n_heads).transpose(1, 2)  # type: ignore[call-overload]


@wrong("split_heads", FLOAT_WIDTH)
def split_with_float_view(x: Tensor, n_heads: int) -> Tensor:
    B, T, width = x.shape
    return x.view(B, T, n_heads, width / n_heads).transpose(1, 2)  # type: ignore[call-overload]


@wrong("split_heads", HEADS_IN_BATCH)
def split_by_cat(x: Tensor, n_heads: int) -> Tensor:
    return torch.cat(x.chunk(n_heads, dim=-1))


@wrong("split_heads", HEADS_IN_BATCH)
def split_and_fold(x: Tensor, n_heads: int) -> Tensor:
    return _cut(x, n_heads).transpose(1, 2).flatten(0, 1)


@wrong("split_heads", mistakes.NO_GRADIENT)
def split_detached(x: Tensor, n_heads: int) -> Tensor:
    return _cut(x.detach(), n_heads).transpose(1, 2)


@wrong("split_heads", mistakes.LOSES_PRECISION)
def split_into_float32(x: Tensor, n_heads: int) -> Tensor:
    return _cut(x, n_heads).transpose(1, 2).float()


CONCAT_BY_RESHAPE = Mistake(
    "concat-without-transpose",
    "The shape is right, but a row of your result holds features of several tokens.",
    "A reshape merges neighbouring axes only. Bring the heads next to their features first, and "
    "keep the tensor that `transpose` returns.",
)
CONCAT_AXES = Mistake(
    "concat-wrong-axes",
    "You move or merge the wrong axes, so a row is not one token's heads laid end to end.",
    "Write the four letters beside each step. Just before the merge they should read (B, T, H, D).",
)
VIEW_NEEDS_ORDER = Mistake(
    "view-on-strided-memory",
    "`view` fails because the numbers do not lie in memory in the order that it needs.",
    "Use a way of changing the shape that may copy. The lesson names two.",
)
HEADS_POOLED = Mistake(
    "heads-pooled",
    "You add up or average the heads, so a token has D features and not H·D.",
    "Concatenation keeps every number. Mixing the heads is left to W_o.",
)
NOT_MERGED = Mistake(
    "heads-not-merged",
    "Your result has the shape (B, T, H, D). The order is right, but the heads are still apart.",
    "The last two axes have yet to become one.",
)


@wrong("concat_heads", CONCAT_BY_RESHAPE)
def concat_by_reshape(h: Tensor) -> Tensor:
    return h.reshape(h.shape[0], h.shape[2], -1)


@wrong("concat_heads", CONCAT_BY_RESHAPE)
def concat_by_view(h: Tensor) -> Tensor:
    return h.view(h.shape[0], h.shape[2], -1)


@wrong("concat_heads", VIEW_NEEDS_ORDER)
def concat_viewing_a_transpose(h: Tensor) -> Tensor:
    return h.transpose(1, 2).view(h.shape[0], h.shape[2], -1)


@wrong("concat_heads", VIEW_NEEDS_ORDER)
def concat_contiguous_too_early(h: Tensor) -> Tensor:
    return h.contiguous().transpose(1, 2).view(h.shape[0], h.shape[2], -1)


@wrong("concat_heads", NUMPY_TRANSPOSE)
def concat_as_in_numpy(h: Tensor) -> Tensor:
    return h.transpose(0, 2, 1, 3).flatten(2)  # type: ignore[call-arg]


@wrong("concat_heads", INTERLEAVED)
def concat_interleaved(h: Tensor) -> Tensor:
    return h.permute(0, 2, 3, 1).flatten(2)


@wrong("concat_heads", CONCAT_AXES)
def concat_swapping_last_two(h: Tensor) -> Tensor:
    return h.transpose(2, 3).reshape(h.shape[0], h.shape[2], -1)


@wrong("concat_heads", CONCAT_AXES)
def concat_swapping_first_two(h: Tensor) -> Tensor:
    return h.transpose(0, 1).reshape(h.shape[0], h.shape[2], -1)


@wrong("concat_heads", CONCAT_AXES)
def concat_tokens_with_features(h: Tensor) -> Tensor:
    return h.flatten(2)


@wrong("concat_heads", CONCAT_AXES)
def concat_along_tokens(h: Tensor) -> Tensor:
    return h.flatten(1, 2)


@wrong("concat_heads", CONCAT_AXES)
def concat_the_samples(h: Tensor) -> Tensor:
    return torch.cat(list(h), dim=-1)


@wrong("concat_heads", CONCAT_AXES)
def concat_with_stale_sizes(h: Tensor) -> Tensor:
    return h.transpose(1, 2).reshape(h.shape[0], h.shape[1], -1)


@wrong("concat_heads", HEADS_POOLED)
def concat_by_mean(h: Tensor) -> Tensor:
    return h.mean(dim=1)


@wrong("concat_heads", HEADS_POOLED)
def concat_by_sum(h: Tensor) -> Tensor:
    return h.sum(dim=1)


@wrong("concat_heads", NOT_MERGED)
def concat_only_transposed(h: Tensor) -> Tensor:
    return h.transpose(1, 2)


@wrong("concat_heads", SQUEEZED)
def concat_and_squeeze(h: Tensor) -> Tensor:
    return torch.cat(h.split(1, dim=1), dim=-1).squeeze()


ROWS_FOR_COLUMNS = Mistake(
    "head-takes-rows",
    "You give the head some rows of W.",
    "In X @ W the rows meet the input's features, and every head reads all of those. Which axis "
    "of W makes the features of the result?",
)
COUNTS_FROM_ONE = Mistake(
    "head-off-by-one",
    "You return the columns of a neighbouring head.",
    "Heads count from 0, so head 0 starts at column 0.",
)
WIDTH_FROM_ROWS = Mistake(
    "head-width-from-rows",
    "You work out a head's width from the number of rows, which is right only for a square W.",
    "The heads share out the columns.",
)
SLICE_BOUNDS = Mistake(
    "head-slice-bounds",
    "Your slice starts or stops at the wrong column.",
    "Each earlier head takes up D columns, and this one takes the next D. A Python slice leaves "
    "out its end. Try your bounds on the lesson's example.",
)
HEAD_BY_RESHAPE = Mistake(
    "head-by-reshape",
    "The shape is right, but your head is a run of W's numbers read row by row.",
    "A reshape that puts the heads first does not pick out columns. Slice W, or cut only its "
    "last axis.",
)
WHOLE_MATRIX = Mistake(
    "heads-share-matrix",
    "You return the same weights for every head.",
    "The heads share no weights. The result must depend on `head`.",
)


@wrong("head_weights", ROWS_FOR_COLUMNS)
def slice_of_rows(W: Tensor, n_heads: int, head: int) -> Tensor:
    D = W.shape[1] // n_heads
    return W[head * D : (head + 1) * D]


@wrong("head_weights", ROWS_FOR_COLUMNS)
def share_of_rows(W: Tensor, n_heads: int, head: int) -> Tensor:
    D = W.shape[0] // n_heads
    return W[head * D : (head + 1) * D]


@wrong("head_weights", HEAD_BY_RESHAPE)
def slice_by_reshape(W: Tensor, n_heads: int, head: int) -> Tensor:
    return W.reshape(n_heads, W.shape[0], -1)[head]


@wrong("head_weights", INTERLEAVED)
def slice_with_a_step(W: Tensor, n_heads: int, head: int) -> Tensor:
    return W[:, head::n_heads]


@wrong("head_weights", COUNTS_FROM_ONE)
def slice_from_one(W: Tensor, n_heads: int, head: int) -> Tensor:
    D = W.shape[1] // n_heads
    return W[:, (head - 1) * D : head * D]


@wrong("head_weights", COUNTS_FROM_ONE)
def chunk_from_one(W: Tensor, n_heads: int, head: int) -> Tensor:
    return W.chunk(n_heads, dim=1)[head - 1]


@wrong("head_weights", WIDTH_FROM_ROWS)
def slice_by_model_width(W: Tensor, n_heads: int, head: int) -> Tensor:
    D = W.shape[0] // n_heads
    return W[:, head * D : (head + 1) * D]


@wrong("head_weights", WIDTH_FOR_COUNT)
def slice_by_head_count(W: Tensor, n_heads: int, head: int) -> Tensor:
    return W[:, head * n_heads : (head + 1) * n_heads]


@wrong("head_weights", WIDTH_FOR_COUNT)
def piece_by_size(W: Tensor, n_heads: int, head: int) -> Tensor:
    return W.split(n_heads, dim=1)[head]


@wrong("head_weights", SLICE_BOUNDS)
def slice_starting_at_head(W: Tensor, n_heads: int, head: int) -> Tensor:
    return W[:, head : head + W.shape[1] // n_heads]


@wrong("head_weights", SLICE_BOUNDS)
def slice_one_short(W: Tensor, n_heads: int, head: int) -> Tensor:
    D = W.shape[1] // n_heads
    return W[:, head * D : (head + 1) * D - 1]


@wrong("head_weights", SLICE_BOUNDS)
def slice_without_brackets(W: Tensor, n_heads: int, head: int) -> Tensor:
    D = W.shape[1] // n_heads
    return W[:, head * D : head + 1 * D]


@wrong("head_weights", WHOLE_MATRIX)
def whole_matrix(W: Tensor, n_heads: int, head: int) -> Tensor:
    return W


@wrong("head_weights", WHOLE_MATRIX)
def always_the_first(W: Tensor, n_heads: int, head: int) -> Tensor:
    return W[:, : W.shape[1] // n_heads]


@wrong("head_weights", FLOAT_WIDTH)
def slice_with_floats(W: Tensor, n_heads: int, head: int) -> Tensor:
    D = W.shape[1] / n_heads
    return W[:, head * D : (head + 1) * D]  # type: ignore[misc]
