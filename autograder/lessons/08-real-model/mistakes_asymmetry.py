"""Wrong answers to `head_asymmetry`."""

from torch import Tensor
from torch.linalg import matrix_norm

from qkv_grader.authoring import edits_of

from .mistakes_ranks import ALL_AXES_REVERSED, HEADS_MERGED, SMALL_PRODUCT


def size(A: Tensor) -> Tensor:
    return matrix_norm(A)


def head_asymmetry(W_q: Tensor, W_k: Tensor) -> Tensor:
    M = W_q @ W_k.mT  # (H, d, d)
    difference = M - M.mT
    denominator = 2 * size(M)
    return size(difference) / denominator


edits = edits_of(head_asymmetry)

edits.wrong(SMALL_PRODUCT, transposes_w_q={"W_q @ W_k.mT": "W_q.mT @ W_k"})
edits.wrong(
    ALL_AXES_REVERSED,
    reverses_m={"M.mT": "M.permute(2, 1, 0)"},
    reverses_w_k={"W_k.mT": "W_k.permute(2, 1, 0)"},
)
edits.wrong(
    HEADS_MERGED,
    one_norm_for_all={"matrix_norm(A)": "A.norm()"},
    one_denominator_for_all={"size(M)": "M.norm()"},
)
edits.wrong(
    "asymmetry-not-halved",
    "The 2 is missing from the denominator of your ratio.",
    "For an antisymmetric M the difference is 2M, and the ratio should be 1.",
    not_halved={"2 * size(M)": "size(M)"},
)
edits.wrong(
    "asymmetry-brackets",
    "You multiply by the norm of M, where the formula divides by it.",
    "Division and multiplication run from left to right, so a denominator with two factors needs "
    "brackets.",
    no_brackets={"/ denominator": "/ 2 * size(M)"},
)
edits.wrong(
    "asymmetry-not-relative",
    "Your result grows with the size of the weights.",
    "Divide by the size of M itself, as the formula does.",
    numerator_only={"/ denominator": ""},
    largest_difference={"/ denominator": "", "matrix_norm(A)": "A.abs().amax((1, 2))"},
)
edits.wrong(
    "asymmetry-wrong-norm",
    "Your ratio uses another measure of size than the Frobenius norm.",
    "Square all the entries, add them up and take the root.",
    spectral_norm={"matrix_norm(A)": "matrix_norm(A, 2)"},
    largest_entry={"matrix_norm(A)": "A.abs().amax((1, 2))"},
    sum_of_sizes={"matrix_norm(A)": "A.abs().sum((1, 2))"},
    norm_without_root={"matrix_norm(A)": "A.square().sum((1, 2))"},
)
edits.wrong(
    "measures-symmetric-part",
    "You add M and its transpose, which measures the symmetric part.",
    "Look at the sign in the numerator.",
    adds_the_transpose={"M - M.mT": "M + M.mT"},
)
edits.wrong(
    "compares-the-factors",
    "You measure how far W_q is from W_k.",
    "Different factors can still give a symmetric M. Form M, and compare it with its transpose.",
    distance_of_factors={"M - M.mT": "W_q - W_k", "size(M)": "size(W_q)"},
)
edits.wrong(
    "asymmetry-epsilon",
    "A fixed small number distorts your ratio when the weights are small.",
    "A constant in the denominator can outweigh a tiny M. No head's M is zero, so no guard is "
    "needed.",
    adds_1e_8={"size(M)": "size(M) + 1e-8"},
    adds_1e_12={"size(M)": "size(M) + 1e-12"},
)
