"""Mistakes in factorize."""

from typing import Any

import numpy as np

from qkv_grader.authoring import Mistake, wrong

Array = np.ndarray
Pair = tuple[Array, Array]

STRENGTH_TWICE = Mistake(
    "singular-values-twice",
    "The product of your factors holds each singular value twice, as its square.",
    "Whatever the two factors get of a singular value must multiply to that value once.",
)
STRENGTH_MISSING = Mistake(
    "singular-values-missing",
    "Your factors have the right directions, but their product lacks the singular values, or "
    "holds only their roots.",
    "The singular vectors have length 1. Between them the two factors must also carry the whole "
    "of each singular value.",
)
ROWS_FOR_COLUMNS = Mistake(
    "singular-vectors-wrong-axis",
    "You take singular vectors along the wrong axis of a matrix that svd returns.",
    "The first matrix holds its vectors as columns. The third is already transposed, and holds "
    "them as rows.",
)
LIES_FLAT = Mistake(
    "key-factor-transposed",
    "Your W_k has the shape (d_k, d).",
    "The bilinear form does the transposing. Both factors have a row for each of the d features.",
)
SWAPPED = Mistake(
    "factors-swapped",
    "Your factors approximate the transpose of M.",
    "The left singular vectors belong to the query. Check the order in which you return the two.",
)
WEAKEST = Mistake(
    "keeps-weakest-terms",
    "You keep the weakest terms of the SVD.",
    "`svd` puts the strongest first.",
)
WRONG_WIDTH = Mistake(
    "factors-wrong-width",
    "Your factors do not always have d_k columns.",
    "Keep exactly d_k terms, even where some of them are zero.",
)
ONE_SIDE = Mistake(
    "factors-share-vectors",
    "Both your factors use the same singular vectors, so their product is always symmetric.",
    "M need not be symmetric. One factor needs the left singular vectors, the other the right.",
)
EIGENVECTORS = Mistake(
    "eigenvectors-for-singular-vectors",
    "You build the factors from the eigenvectors of M.",
    "That gives the best approximation for a symmetric M, but not in general. Use the SVD.",
)
CUTS_M = Mistake(
    "factors-cut-from-m",
    "Your factors keep the first rows or columns of M.",
    "That has a low rank, but it is not the closest such matrix. The SVD finds the directions "
    "that matter most.",
)
SCALES_ROWS = Mistake(
    "singular-values-on-rows",
    "The singular values scale the rows of your factors instead of their columns.",
    "Each singular value belongs to one singular vector, which is a column of a factor.",
)
THREE_PARTS = Mistake(
    "returns-three-factors",
    "You return three arrays, as svd does.",
    "There are only two matrices to fill. The singular values have to go into them.",
)
ONE_PART = Mistake(
    "returns-one-matrix",
    "You return a single array instead of a pair of factors.",
    "Return the two matrices as a tuple, without multiplying them together.",
)
COLLAPSED = Mistake(
    "singular-values-as-vector",
    "Your W_q is a single vector: a matrix product with the singular values adds up its columns.",
    "`svd` returns the values as a vector, not as a diagonal matrix. Each must scale one column.",
)


@wrong("factorize", STRENGTH_TWICE)
def twice(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return (U * s)[:, :d_k], (Vh.T * s)[:, :d_k]


@wrong("factorize", THREE_PARTS)
def three_parts(M: Array, d_k: int) -> Any:
    U, s, Vh = np.linalg.svd(M)
    return U[:, :d_k], s[:d_k], Vh[:d_k]


@wrong("factorize", ONE_PART)
def product(M: Array, d_k: int) -> Any:
    U, s, Vh = np.linalg.svd(M)
    return (U * s)[:, :d_k] @ Vh[:d_k]


@wrong("factorize", STRENGTH_MISSING)
def never(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return U[:, :d_k], Vh[:d_k].T


@wrong("factorize", STRENGTH_MISSING)
def one_root(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return (U * s**0.5)[:, :d_k], Vh[:d_k].T


@wrong("factorize", ROWS_FOR_COLUMNS)
def columns_of_vh(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return (U * s)[:, :d_k], Vh[:, :d_k]


@wrong("factorize", ROWS_FOR_COLUMNS)
def rows_of_u(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return (U.T * s)[:, :d_k], Vh[:d_k].T


@wrong("factorize", LIES_FLAT)
def flat_keys(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return (U * s)[:, :d_k], Vh[:d_k]


@wrong("factorize", LIES_FLAT)
def flat_root_keys(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return (U * s**0.5)[:, :d_k], (Vh.T * s**0.5).T[:d_k]


@wrong("factorize", LIES_FLAT)
def flat_strong_keys(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return U[:, :d_k], (Vh.T * s).T[:d_k]


@wrong("factorize", SWAPPED)
def keys_first(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return Vh[:d_k].T, (U * s)[:, :d_k]


@wrong("factorize", WEAKEST)
def last_terms(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return (U * s)[:, -d_k:], Vh[-d_k:].T


@wrong("factorize", WRONG_WIDTH)
def all_terms(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return U * s, Vh.T


@wrong("factorize", WRONG_WIDTH)
def zeroed_terms(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    s[d_k:] = 0
    return U * s, Vh.T


@wrong("factorize", WRONG_WIDTH)
def one_more(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return (U * s)[:, : d_k + 1], Vh[: d_k + 1].T


@wrong("factorize", WRONG_WIDTH)
def one_fewer(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return (U * s)[:, : d_k - 1], Vh[: d_k - 1].T


@wrong("factorize", WRONG_WIDTH)
def up_to_rank(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    width = min(d_k, (s > 1e-14 * s[0]).sum())
    return (U * s)[:, :width], Vh[:width].T


@wrong("factorize", ONE_SIDE)
def left_only(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return (U * s)[:, :d_k], U[:, :d_k]


@wrong("factorize", ONE_SIDE)
def right_only(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return (Vh.T * s)[:, :d_k], Vh[:d_k].T


@wrong("factorize", SCALES_ROWS)
def scaled_rows(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return s[:, None] * U[:, :d_k], Vh[:d_k].T


@wrong("factorize", SCALES_ROWS)
def root_scaled_rows(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return s[:, None] ** 0.5 * U[:, :d_k], s[:, None] ** 0.5 * Vh[:d_k].T


@wrong("factorize", EIGENVECTORS)
def by_eigh(M: Array, d_k: int) -> Pair:
    values, vectors = np.linalg.eigh(M)
    top = np.argsort(-np.abs(values))[:d_k]
    return vectors[:, top] * values[top], vectors[:, top]


@wrong("factorize", EIGENVECTORS)
def by_eigh_of_symmetric_part(M: Array, d_k: int) -> Pair:
    return by_eigh((M + M.T) / 2, d_k)


@wrong("factorize", EIGENVECTORS)
def by_eig(M: Array, d_k: int) -> Pair:
    values, vectors = np.linalg.eig(M)
    top = np.argsort(-np.abs(values))[:d_k]
    return (vectors[:, top] * values[top]).real, np.linalg.pinv(vectors)[top].T.real


@wrong("factorize", CUTS_M)
def first_columns(M: Array, d_k: int) -> Pair:
    return M[:, :d_k], np.eye(len(M), d_k)


@wrong("factorize", CUTS_M)
def first_rows(M: Array, d_k: int) -> Pair:
    return np.eye(len(M), d_k), M[:d_k].T


@wrong("factorize", CUTS_M)
def first_columns_and_rows(M: Array, d_k: int) -> Pair:
    return M[:, :d_k], M[:d_k].T


@wrong("factorize", COLLAPSED)
def times_vector(M: Array, d_k: int) -> Pair:
    U, s, Vh = np.linalg.svd(M)
    return U[:, :d_k] @ s[:d_k], Vh[:d_k].T
