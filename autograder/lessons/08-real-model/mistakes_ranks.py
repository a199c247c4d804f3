"""Wrong answers to `head_ranks`."""

import torch
from torch import Tensor
from torch.linalg import matrix_rank, svdvals

from qkv_grader.authoring import Mistake, edits_of, right


def head_ranks(W_q: Tensor, W_k: Tensor) -> Tensor:
    M = W_q @ W_k.mT  # (H, d, d)
    return matrix_rank(M)


@right("head_ranks")
def ranks_by_threshold(W_q: Tensor, W_k: Tensor) -> Tensor:
    H, d, d_k = W_q.shape
    values = svdvals(W_q @ W_k.mT)  # (H, d), the largest first
    largest = values[:, :1]
    eps = torch.finfo(W_q.dtype).eps
    threshold = largest * d * eps
    return (values > threshold).sum(-1)


# Answers to `head_asymmetry` make these three as well.
SMALL_PRODUCT = Mistake(
    "form-is-d-k-square",
    "You measure the `d_k` × `d_k` product, with the transpose on W_q.",
    "M compares two tokens, so it is `d` × `d`. Check which factor is transposed.",
)
ALL_AXES_REVERSED = Mistake(
    "transposes-the-head-axis",
    "Your transpose moves the head axis too.",
    "Swap the last two axes only, as `.mT` does.",
)
HEADS_MERGED = Mistake(
    "heads-measured-together",
    "You measure all the heads together.",
    "Each head has its own M and its own result. Keep the first axis out of every sum and norm.",
)

library = edits_of(head_ranks)

library.wrong(SMALL_PRODUCT, transposes_w_q={"W_q @ W_k.mT": "W_q.mT @ W_k"})
library.wrong(ALL_AXES_REVERSED, reverses_w_k={"W_k.mT": "W_k.permute(2, 1, 0)"})
library.wrong(HEADS_MERGED, rank_of_the_sum={"matrix_rank(M)": "matrix_rank(M.sum(0))"})
library.wrong(
    "rank-of-a-factor",
    "You take the rank from the factors, one at a time.",
    "That gives only an upper bound. Form M, and measure that.",
    rank_of_queries={"matrix_rank(M)": "matrix_rank(W_q)"},
    smaller_factor_rank={"matrix_rank(M)": "torch.minimum(matrix_rank(W_q), matrix_rank(W_k))"},
)
library.wrong(
    "rank-assumed",
    "You return a size of the matrices, whatever they hold.",
    "`d_k` is the highest rank that a head can have. Measure the rank that it does have.",
    always_d_k={"matrix_rank(M)": "torch.full((len(W_q),), W_q.shape[-1])"},
)
library.wrong(
    "head-rank-from-eigenvalues",
    "You treat M as symmetric, and count eigenvalues.",
    "M need not be symmetric, and then only its singular values give its rank.",
    as_if_symmetric={"matrix_rank(M)": "matrix_rank(M, hermitian=True)"},
)

counting = edits_of(ranks_by_threshold)

counting.wrong(
    "head-rank-absolute-tolerance",
    "You compare the singular values with a number that ignores the size of the weights.",
    "Make the threshold a multiple of the head's largest singular value.",
    above_a_billionth={"largest * d * eps": "1e-9"},
    above_a_millionth={"largest * d * eps": "1e-6"},
    above_a_hundred_thousandth={"largest * d * eps": "1e-5"},
    above_rtol_itself={"largest * d * eps": "d * eps"},
)
counting.wrong(
    "head-rank-fixed-rtol",
    "Your relative tolerance does not follow the dtype of the weights.",
    "float32 and float64 round at very different sizes. `torch.finfo` knows the eps of each.",
    always_float32_eps={"W_q.dtype": "torch.float32"},
    round_rtol={"d * eps": "1e-5"},
    widens_after_rounding={"W_q @ W_k.mT": "(W_q @ W_k.mT).double()", "W_q.dtype": "values.dtype"},
)
counting.wrong(
    "head-rank-shared-maximum",
    "A head with small weights loses rank when another head has large ones.",
    "Take the largest singular value of each head separately.",
    one_maximum={"values[:, :1]": "values.max()"},
)
counting.wrong(
    "head-rank-rtol-without-d",
    "Your relative tolerance multiplies eps by too small a number.",
    "It is eps times the side of M, which is `d`, not `d_k` or 1.",
    eps_times_d_k={"d * eps": "d_k * eps"},
)
counting.wrong(
    "head-rank-counts-equal",
    "A head whose M is zero gets the full rank.",
    "Its threshold is 0, and so is every singular value. Count only those strictly above it.",
    at_or_above={"> threshold": ">= threshold"},
)
