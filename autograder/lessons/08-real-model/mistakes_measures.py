"""Wrong answers for a head's rank, its asymmetry and its previous-token score."""

from typing import Any

import torch
from torch import Tensor
from torch.linalg import matrix_norm, matrix_rank, svdvals

from qkv_grader.authoring import Mistake, wrong

SMALL_PRODUCT = Mistake(
    "form-is-d-k-square",
    "You measure the `d_k` × `d_k` product, with the transpose on W_q.",
    "M compares two tokens, so it is `d` × `d`. Check which factor is transposed.",
)
ONE_FACTOR = Mistake(
    "rank-of-a-factor",
    "You take the rank from the factors, one at a time.",
    "That gives only an upper bound. Form M, and measure that.",
)
ASSUMED_RANK = Mistake(
    "rank-assumed",
    "You return a size of the matrices, whatever they hold.",
    "`d_k` is the highest rank that a head can have. Measure the rank that it does have.",
)
ABSOLUTE = Mistake(
    "head-rank-absolute-tolerance",
    "You compare the singular values with a fixed number, so rounding noise is counted or small "
    "weights are missed.",
    "Make the threshold a multiple of the head's largest singular value.",
)
FIXED_RTOL = Mistake(
    "head-rank-fixed-rtol",
    "Your relative tolerance does not follow the dtype of the weights.",
    "float32 and float64 round at very different sizes. `torch.finfo` knows the eps of each.",
)
SHARED_MAXIMUM = Mistake(
    "head-rank-shared-maximum",
    "A head with small weights loses rank when another head has large ones.",
    "Take the largest singular value of each head separately.",
)
WITHOUT_D = Mistake(
    "head-rank-rtol-without-d",
    "Your relative tolerance follows the dtype, but it is too small.",
    "It is eps times the side of M, which is `d`, not `d_k` or 1.",
)
AT_LEAST = Mistake(
    "head-rank-counts-equal",
    "A head whose M is zero gets the full rank.",
    "Its threshold is 0, and so is every singular value. Count only those strictly above it.",
)
EIGENVALUES = Mistake(
    "head-rank-from-eigenvalues",
    "You treat M as symmetric, and count eigenvalues.",
    "M need not be symmetric, and then only its singular values give its rank.",
)
ALL_AXES_REVERSED = Mistake(
    "transposes-the-head-axis",
    "Your transpose reverses all three axes, the head axis too.",
    "`.T` does that to a stack of matrices. Swap the last two axes only.",
)
HEADS_MERGED = Mistake(
    "heads-measured-together",
    "You measure all the heads together.",
    "Each head has its own M and its own result. Keep the first axis out of every sum and norm.",
)


def count(kept: Tensor) -> Tensor:
    return kept.sum(-1)


@wrong("head_ranks", SMALL_PRODUCT)
def rank_of_small_product(W_q: Tensor, W_k: Tensor) -> Tensor:
    return matrix_rank(W_q.mT @ W_k)


@wrong("head_ranks", ONE_FACTOR)
def rank_of_queries(W_q: Tensor, W_k: Tensor) -> Tensor:
    return matrix_rank(W_q)


@wrong("head_ranks", ONE_FACTOR)
def smaller_factor_rank(W_q: Tensor, W_k: Tensor) -> Tensor:
    return torch.minimum(matrix_rank(W_q), matrix_rank(W_k))


@wrong("head_ranks", ASSUMED_RANK)
def always_d_k(W_q: Tensor, W_k: Tensor) -> Tensor:
    return torch.full((len(W_q),), W_q.shape[-1])


@wrong("head_ranks", ABSOLUTE)
def above_a_billionth(W_q: Tensor, W_k: Tensor) -> Tensor:
    return count(svdvals(W_q @ W_k.mT) > 1e-9)


@wrong("head_ranks", ABSOLUTE)
def above_a_millionth(W_q: Tensor, W_k: Tensor) -> Tensor:
    return count(svdvals(W_q @ W_k.mT) > 1e-6)


@wrong("head_ranks", ABSOLUTE)
def above_a_hundred_thousandth(W_q: Tensor, W_k: Tensor) -> Tensor:
    return count(svdvals(W_q @ W_k.mT) > 1e-5)


@wrong("head_ranks", ABSOLUTE)
def above_rtol_itself(W_q: Tensor, W_k: Tensor) -> Tensor:
    return count(svdvals(W_q @ W_k.mT) > W_q.shape[1] * torch.finfo(W_q.dtype).eps)


@wrong("head_ranks", FIXED_RTOL)
def always_float32_eps(W_q: Tensor, W_k: Tensor) -> Tensor:
    return matrix_rank(W_q @ W_k.mT, rtol=W_q.shape[1] * torch.finfo(torch.float32).eps)


@wrong("head_ranks", FIXED_RTOL)
def round_rtol(W_q: Tensor, W_k: Tensor) -> Tensor:
    return matrix_rank(W_q @ W_k.mT, rtol=1e-5)


@wrong("head_ranks", FIXED_RTOL)
def widens_after_rounding(W_q: Tensor, W_k: Tensor) -> Tensor:
    return matrix_rank((W_q @ W_k.mT).double())


@wrong("head_ranks", SHARED_MAXIMUM)
def one_maximum(W_q: Tensor, W_k: Tensor) -> Tensor:
    values = svdvals(W_q @ W_k.mT)
    return count(values > values.max() * W_q.shape[1] * torch.finfo(W_q.dtype).eps)


@wrong("head_ranks", WITHOUT_D)
def eps_times_d_k(W_q: Tensor, W_k: Tensor) -> Tensor:
    return matrix_rank(W_q @ W_k.mT, rtol=W_q.shape[2] * torch.finfo(W_q.dtype).eps)


@wrong("head_ranks", AT_LEAST)
def at_or_above(W_q: Tensor, W_k: Tensor) -> Tensor:
    values = svdvals(W_q @ W_k.mT)
    return count(values >= values[:, :1] * W_q.shape[1] * torch.finfo(W_q.dtype).eps)


@wrong("head_ranks", EIGENVALUES)
def as_if_symmetric(W_q: Tensor, W_k: Tensor) -> Tensor:
    return matrix_rank(W_q @ W_k.mT, hermitian=True)


@wrong("head_ranks", ALL_AXES_REVERSED)
def rank_with_reversed_w_k(W_q: Tensor, W_k: Tensor) -> Tensor:
    return matrix_rank(W_q @ W_k.permute(2, 1, 0))


@wrong("head_ranks", HEADS_MERGED)
def rank_of_the_sum(W_q: Tensor, W_k: Tensor) -> Tensor:
    return matrix_rank((W_q @ W_k.mT).sum(0))


NO_TWO = Mistake(
    "asymmetry-not-halved",
    "Your ratio is twice the right one.",
    "For an antisymmetric M the difference is 2M, and the ratio should be 1.",
)
TIMES_NORM = Mistake(
    "asymmetry-brackets",
    "You halve the difference and then multiply by the norm of M.",
    "`a / 2 * b` means `(a / 2) * b`. The whole denominator needs brackets.",
)
NOT_RELATIVE = Mistake(
    "asymmetry-not-relative",
    "Your result grows with the size of the weights.",
    "Divide by the size of M itself, as the formula does.",
)
WRONG_NORM = Mistake(
    "asymmetry-wrong-norm",
    "Your ratio uses another measure of size than the Frobenius norm.",
    "Square all the entries, add them up and take the root.",
)
SYMMETRIC_PART = Mistake(
    "measures-symmetric-part",
    "You add M and its transpose, so a symmetric head scores 1.",
    "Look at the sign in the numerator.",
)
FACTORS_COMPARED = Mistake(
    "compares-the-factors",
    "You measure how far W_q is from W_k.",
    "Different factors can still give a symmetric M. Form M, and compare it with its transpose.",
)
EPSILON = Mistake(
    "asymmetry-epsilon",
    "Your ratio is too small when the weights are small.",
    "A constant in the denominator can outweigh a tiny M. No head's M is zero, so drop it.",
)


def ratio(M: Tensor, norm: Any = matrix_norm) -> Tensor:
    return norm(M - M.mT) / (2 * norm(M))


@wrong("head_asymmetry", SMALL_PRODUCT)
def asymmetry_of_small_product(W_q: Tensor, W_k: Tensor) -> Tensor:
    return ratio(W_q.mT @ W_k)


@wrong("head_asymmetry", NO_TWO)
def not_halved(W_q: Tensor, W_k: Tensor) -> Tensor:
    return 2 * ratio(W_q @ W_k.mT)


@wrong("head_asymmetry", TIMES_NORM)
def no_brackets(W_q: Tensor, W_k: Tensor) -> Tensor:
    M = W_q @ W_k.mT
    return matrix_norm(M - M.mT) / 2 * matrix_norm(M)


@wrong("head_asymmetry", NOT_RELATIVE)
def numerator_only(W_q: Tensor, W_k: Tensor) -> Tensor:
    return matrix_norm(W_q @ W_k.mT - W_k @ W_q.mT)


@wrong("head_asymmetry", NOT_RELATIVE)
def largest_difference(W_q: Tensor, W_k: Tensor) -> Tensor:
    return (W_q @ W_k.mT - W_k @ W_q.mT).abs().amax((1, 2))


@wrong("head_asymmetry", WRONG_NORM)
def spectral_norm(W_q: Tensor, W_k: Tensor) -> Tensor:
    return ratio(W_q @ W_k.mT, lambda M: matrix_norm(M, 2))


@wrong("head_asymmetry", WRONG_NORM)
def largest_entry(W_q: Tensor, W_k: Tensor) -> Tensor:
    return ratio(W_q @ W_k.mT, lambda M: M.abs().amax((1, 2)))


@wrong("head_asymmetry", WRONG_NORM)
def sum_of_sizes(W_q: Tensor, W_k: Tensor) -> Tensor:
    return ratio(W_q @ W_k.mT, lambda M: M.abs().sum((1, 2)))


@wrong("head_asymmetry", WRONG_NORM)
def norm_without_root(W_q: Tensor, W_k: Tensor) -> Tensor:
    return ratio(W_q @ W_k.mT, lambda M: M.square().sum((1, 2)))


@wrong("head_asymmetry", HEADS_MERGED)
def one_norm_for_all(W_q: Tensor, W_k: Tensor) -> Tensor:
    return ratio(W_q @ W_k.mT, torch.linalg.vector_norm)


@wrong("head_asymmetry", HEADS_MERGED)
def one_denominator_for_all(W_q: Tensor, W_k: Tensor) -> Tensor:
    M = W_q @ W_k.mT
    return matrix_norm(M - M.mT) / (2 * M.norm())


@wrong("head_asymmetry", SYMMETRIC_PART)
def adds_the_transpose(W_q: Tensor, W_k: Tensor) -> Tensor:
    M = W_q @ W_k.mT
    return matrix_norm(M + M.mT) / (2 * matrix_norm(M))


@wrong("head_asymmetry", FACTORS_COMPARED)
def distance_of_factors(W_q: Tensor, W_k: Tensor) -> Tensor:
    return matrix_norm(W_q - W_k) / (2 * matrix_norm(W_q))


def guarded(M: Tensor, epsilon: float) -> Tensor:
    return matrix_norm(M - M.mT) / (2 * matrix_norm(M) + epsilon)


@wrong("head_asymmetry", EPSILON)
def adds_1e_8(W_q: Tensor, W_k: Tensor) -> Tensor:
    return guarded(W_q @ W_k.mT, 1e-8)


@wrong("head_asymmetry", EPSILON)
def adds_1e_12(W_q: Tensor, W_k: Tensor) -> Tensor:
    return guarded(W_q @ W_k.mT, 1e-12)


@wrong("head_asymmetry", ALL_AXES_REVERSED)
def reverses_m(W_q: Tensor, W_k: Tensor) -> Tensor:
    M = W_q @ W_k.mT
    return matrix_norm(M - M.permute(2, 1, 0)) / (2 * matrix_norm(M))


@wrong("head_asymmetry", ALL_AXES_REVERSED)
def reverses_w_k(W_q: Tensor, W_k: Tensor) -> Tensor:
    return ratio(W_q @ W_k.permute(2, 1, 0))


ABOVE = Mistake(
    "reads-above-diagonal",
    "You read the line above the diagonal, where a token attends to the next one.",
    "Rows are queries, so the previous token is one column to the left.",
)
MAIN_DIAGONAL = Mistake(
    "reads-main-diagonal",
    "You read the diagonal itself, where a token attends to itself.",
    "The previous token is one column to the left of it.",
)
WHOLE_AREA = Mistake(
    "previous-token-whole-area",
    "You take a whole block or triangle of the weights, not one line of them.",
    "Each row gives just one weight. Two slices select every pairing of their rows and columns.",
)
WRONG_COUNT = Mistake(
    "previous-token-wrong-count",
    "You add up the right weights, but do not divide by how many there are.",
    "Token 0 has no previous token, so there are T - 1.",
)
WRAPS = Mistake(
    "previous-token-wraps",
    "You count token 0 too, with the last token as its previous one.",
    "An index of -1 wraps round. Start from token 1.",
)
FIRST_AXES = Mistake(
    "diagonal-of-first-axes",
    "With leading axes, you take the diagonal of the first two axes.",
    "The matrices lie in the last two. Tell `diagonal` which axes to use.",
)
ONE_MEAN = Mistake(
    "one-score-for-all-heads",
    "You average over the leading axes too.",
    "Each matrix gets its own score, so average along the diagonal only.",
)


def line(P: Tensor, offset: int = -1) -> Tensor:
    return P.diagonal(offset, -2, -1)


@wrong("previous_token_scores", ABOVE)
def next_token(P: Tensor) -> Tensor:
    return line(P, 1).mean(-1)


@wrong("previous_token_scores", MAIN_DIAGONAL)
def same_token(P: Tensor) -> Tensor:
    return line(P, 0).mean(-1)


@wrong("previous_token_scores", WRONG_COUNT)
def divides_by_t(P: Tensor) -> Tensor:
    return line(P).sum(-1) / P.shape[-1]


@wrong("previous_token_scores", WRONG_COUNT)
def only_sums(P: Tensor) -> Tensor:
    return line(P).sum(-1)


@wrong("previous_token_scores", WRAPS)
def starts_at_zero(P: Tensor) -> Tensor:
    return line(P.roll(1, -1), 0).mean(-1)


@wrong("previous_token_scores", FIRST_AXES)
def default_axes(P: Tensor) -> Tensor:
    return P.diagonal(-1).mean(-1)


@wrong("previous_token_scores", ONE_MEAN)
def mean_of_everything(P: Tensor) -> Tensor:
    return line(P).mean()


@wrong("previous_token_scores", WHOLE_AREA)
def mean_of_a_block(P: Tensor) -> Tensor:
    return P[..., 1:, :-1].mean((-2, -1))


@wrong("previous_token_scores", WHOLE_AREA)
def all_earlier_tokens(P: Tensor) -> Tensor:
    return P.tril(-1).sum((-2, -1)) / (P.shape[-1] - 1)


FLAT_INDEX = Mistake(
    "flat-head-index",
    "You return one number, the best head's place when all layers are counted through.",
    "Turn it into a layer and a head within that layer.",
)
WRONG_DIVISOR = Mistake(
    "unravelled-by-layers",
    "You split the flat index by the number of layers.",
    "A row of the table of scores is one layer, so its length is the number of heads.",
)
TWELVE_HEADS = Mistake(
    "fixed-head-count",
    "You split the flat index as if every layer had 12 heads.",
    "That is distilgpt2's number. Take it from the shape of `P`.",
)
FRACTIONAL_LAYER = Mistake(
    "layer-is-a-fraction",
    "Your head is right, but your layer is a fraction.",
    "Count only the whole rows that come before the best entry.",
)
TENSOR_DIVMOD = Mistake(
    "divmod-of-a-tensor",
    "You give `divmod` a tensor.",
    "`argmax` returns a tensor even for one number. Make it a Python integer first.",
)
LAST_HEAD = Mistake(
    "always-the-last-head",
    "You return the last head of the last layer, wherever the best one is.",
    "In a search loop, remember the best score so far as well as its place.",
)
LOWEST = Mistake(
    "lowest-scoring-head",
    "You find the head with the lowest score.",
    "The best head has the highest.",
)
FROM_ONE = Mistake(
    "heads-counted-from-one",
    "Your layer and head are both one too high.",
    "Both count from 0.",
)
SEPARATELY = Mistake(
    "layer-and-head-chosen-apart",
    "You pick the layer that is best on average, and one head can win in a poor layer.",
    "Look for the single highest entry of the whole table.",
)


def place(scores: Tensor) -> tuple[int, int]:
    return divmod(int(scores.argmax()), scores.shape[1])


@wrong("find_previous_token_head", FLAT_INDEX)
def stays_flat(P: Tensor) -> int:
    return int(line(P).mean(-1).argmax())


@wrong("find_previous_token_head", WRONG_DIVISOR)
def divides_by_layers(P: Tensor) -> tuple[int, int]:
    return divmod(stays_flat(P), len(P))


@wrong("find_previous_token_head", LOWEST)
def takes_argmin(P: Tensor) -> tuple[int, int]:
    return place(-line(P).mean(-1))


@wrong("find_previous_token_head", FROM_ONE)
def counts_from_one(P: Tensor) -> tuple[int, int]:
    layer, head = place(line(P).mean(-1))
    return layer + 1, head + 1


@wrong("find_previous_token_head", SEPARATELY)
def best_on_average(P: Tensor) -> tuple[int, int]:
    scores = line(P).mean(-1)
    return int(scores.mean(1).argmax()), int(scores.mean(0).argmax())


@wrong("find_previous_token_head", ABOVE)
def finds_next_token_head(P: Tensor) -> tuple[int, int]:
    return place(line(P, 1).mean(-1))


@wrong("find_previous_token_head", WRONG_DIVISOR)
def remainder_by_layers(P: Tensor) -> tuple[int, int]:
    return stays_flat(P) // P.shape[1], stays_flat(P) % len(P)


@wrong("find_previous_token_head", TWELVE_HEADS)
def divides_by_twelve(P: Tensor) -> tuple[int, int]:
    return divmod(stays_flat(P), 12)


@wrong("find_previous_token_head", FRACTIONAL_LAYER)
def true_division(P: Tensor) -> tuple[float, int]:
    return stays_flat(P) / P.shape[1], stays_flat(P) % P.shape[1]


@wrong("find_previous_token_head", TENSOR_DIVMOD)
def keeps_the_tensor(P: Tensor) -> Any:
    best: Any = line(P).mean(-1).argmax()
    return divmod(best, P.shape[1])


@wrong("find_previous_token_head", LAST_HEAD)
def never_raises_the_bar(P: Tensor) -> list[int]:
    return (line(P).mean(-1) > 0).nonzero()[-1].tolist()
