"""Wrong answers to `factorize`."""

import numpy as np

from qkv_grader.authoring import Mistake, edits_of, wrong

Pair = tuple[np.ndarray, np.ndarray]


def factorize(M: np.ndarray, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    left = U[:, :d_k]  # (d, d_k)
    right = Vh[:d_k].T  # (d, d_k)
    strengths = s[:d_k]
    W_q = left * strengths
    W_k = right
    return W_q, W_k


factors = edits_of(factorize)

# The singular vectors.
factors.wrong(
    Mistake(
        "singular-vectors-wrong-axis",
        "You take singular vectors along the wrong axis of a matrix that svd returns.",
        "The first matrix holds its vectors as columns. The third is already transposed, and "
        "holds them as rows.",
        signs="(?i)svd",
    ),
    columns_of_vh={"Vh[:d_k].T": "Vh[:, :d_k]"},
    rows_of_u={"U[:, :d_k]": "U[:d_k].T"},
)
factors.wrong(
    "factors-share-vectors",
    "Both your factors use the same singular vectors.",
    "M need not be symmetric. One factor needs the left singular vectors, the other the right.",
    left_only={"W_k = right": "W_k = left"},
    right_only={"W_q = left": "W_q = right"},
)
factors.wrong(
    "keeps-weakest-terms",
    "You keep the weakest terms of the SVD.",
    "`svd` puts the strongest first.",
    last_terms={":d_k]": "-d_k:]"},
)
factors.wrong(
    "factors-wrong-width",
    "Your factors do not always have d_k columns.",
    "Keep exactly d_k terms, even where some of them are zero.",
    all_terms={":d_k]": ":]"},
    zeroed_terms={":d_k]": ":]", "strengths =": "s[d_k:] = 0\nstrengths ="},
    one_more={":d_k]": ":d_k + 1]"},
    one_fewer={":d_k]": ":d_k - 1]"},
    up_to_rank={"left =": "d_k = min(d_k, (s > 1e-14 * s[0]).sum())\nleft ="},
)

# The singular values.
factors.wrong(
    "singular-values-twice",
    "The product of your factors holds each singular value twice, as its square.",
    "Whatever the two factors get of a singular value must multiply to that value once.",
    in_both_factors={"W_k = right": "W_k = right * strengths"},
)
factors.wrong(
    "singular-values-missing",
    "The product of your factors lacks the singular values, or holds only their roots.",
    "The singular vectors have length 1. Between them the two factors must also carry the "
    "whole of each singular value.",
    in_neither_factor={"left * strengths": "left"},
    one_root={"left * strengths": "left * strengths**0.5"},
)
factors.wrong(
    "singular-values-on-rows",
    "The singular values scale the rows of your factors instead of their columns.",
    "Each singular value belongs to one singular vector, which is a column of a factor.",
    scales_rows={"left * strengths": "s[:, None] * left"},
    roots_scale_rows={
        "left * strengths": "s[:, None] ** 0.5 * left",
        "W_k = right": "W_k = s[:, None] ** 0.5 * right",
    },
)
factors.wrong(
    "singular-values-as-vector",
    "One of your factors is a single vector, as if its columns had been added up.",
    "`svd` returns the values as a vector, not as a diagonal matrix. Each must scale one column.",
    times_vector={"left * strengths": "left @ strengths"},
)

# What is returned.
factors.wrong(
    "key-factor-transposed",
    "Your W_k is transposed.",
    "The bilinear form does the transposing. Both factors have a row for each of the d features.",
    flat_keys={"W_k = right": "W_k = right.T"},
    flat_root_keys={"W_q, W_k": "left * strengths**0.5, (right * strengths**0.5).T"},
    flat_strong_keys={"W_q, W_k": "left, (right * strengths).T"},
)
factors.wrong(
    "factors-swapped",
    "Your two factors have changed places, which approximates the transpose of M.",
    "The left singular vectors belong to the query. Check the order in which you return the two.",
    keys_first={"W_q, W_k": "W_k, W_q"},
)
factors.wrong(
    "returns-three-factors",
    "You return three arrays, as svd does.",
    "There are only two matrices to fill. The singular values have to go into them.",
    three_parts={"W_q, W_k": "left, strengths, right.T"},
)
factors.wrong(
    "returns-one-matrix",
    "You return a single array instead of a pair of factors.",
    "Return the two matrices as a tuple, without multiplying them together.",
    product={"W_q, W_k": "W_q @ W_k.T"},
)

# Answers without an SVD.
EIGENVECTORS = Mistake(
    "eigenvectors-for-singular-vectors",
    "You build the factors from eigenvectors, not from the singular vectors of M.",
    "That gives the best approximation for a symmetric M, but not in general. Use the SVD.",
)
CUTS_M = Mistake(
    "factors-cut-from-m",
    "Your factors keep the first rows or columns of M.",
    "That has a low rank, but it is not the closest such matrix. The SVD finds the directions that "
    "matter most.",
)


@wrong("factorize", EIGENVECTORS)
def by_eigh(M: np.ndarray, d_k: int) -> Pair:
    values, vectors = np.linalg.eigh(M)
    top = np.argsort(-np.abs(values))[:d_k]
    return vectors[:, top] * values[top], vectors[:, top]


@wrong("factorize", EIGENVECTORS)
def by_eigh_of_symmetric_part(M: np.ndarray, d_k: int) -> Pair:
    return by_eigh((M + M.T) / 2, d_k)


@wrong("factorize", EIGENVECTORS)
def by_eig(M: np.ndarray, d_k: int) -> Pair:
    values, vectors = np.linalg.eig(M)
    top = np.argsort(-np.abs(values))[:d_k]
    return (vectors[:, top] * values[top]).real, np.linalg.pinv(vectors)[top].T.real


@wrong("factorize", CUTS_M)
def first_columns(M: np.ndarray, d_k: int) -> Pair:
    return M[:, :d_k], np.eye(len(M), d_k)


@wrong("factorize", CUTS_M)
def first_rows(M: np.ndarray, d_k: int) -> Pair:
    return np.eye(len(M), d_k), M[:d_k].T


@wrong("factorize", CUTS_M)
def first_columns_and_rows(M: np.ndarray, d_k: int) -> Pair:
    return M[:, :d_k], M[:d_k].T
