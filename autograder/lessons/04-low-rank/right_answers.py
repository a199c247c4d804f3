"""Correct answers to 04-low-rank, written in other ways than the references."""

import numpy as np

from qkv_grader.authoring import right

Array = np.ndarray


@right("bilinear_form")
def form_by_einsum(W_q: Array, W_k: Array) -> Array:
    return np.einsum("ak,bk->ab", W_q, W_k)


@right("bilinear_form")
def form_by_loops(W_q: Array, W_k: Array) -> Array:
    return np.array([[sum(query * key) for key in W_k] for query in W_q])


@right("bilinear_scores")
def scores_by_einsum(X: Array, M: Array) -> Array:
    return np.einsum("ia,ab,jb->ij", X, M, X)


@right("bilinear_scores")
def scores_by_pairs(X: Array, M: Array) -> Array:
    scores = np.zeros((len(X), len(X)))
    for i, j in np.ndindex(*scores.shape):
        scores[i, j] = (np.outer(X[i], X[j]) * M).sum()
    return scores


@right("effective_rank")
def rank_by_scipy(M: Array, rtol: float | None = None) -> int:
    from scipy.linalg import svdvals

    values = svdvals(M)
    tolerance = np.spacing(M.dtype.type(1)) * max(M.shape) if rtol is None else rtol
    return len([value for value in values if value > tolerance * values[0]])


@right("effective_rank")
def rank_by_ratios(M: Array, rtol: float | None = None) -> int:
    if not M.any():
        return 0
    _, values, _ = np.linalg.svd(M.astype(np.float64))
    tolerance = rtol if rtol is not None else float(np.finfo(M.dtype).eps) * max(M.shape)
    return int(np.count_nonzero(values / values[0] > tolerance))


@right("spectrum_share")
def share_by_running_sum(M: Array, k: int) -> float:
    running = np.cumsum(np.linalg.svdvals(M))
    return running[k - 1] / running[-1]


@right("spectrum_share")
def share_by_gram_matrix(M: Array, k: int) -> float:
    values = np.sqrt(np.linalg.eigvalsh(M.T @ M).clip(min=0))
    return values[-k:].sum() / np.linalg.norm(M, "nuc")


@right("factorize")
def strength_in_queries(M: Array, d_k: int) -> list[Array]:
    U, s, Vh = np.linalg.svd(M, full_matrices=False)
    return [U[:, :d_k] @ np.diag(s[:d_k]), Vh.T[:, :d_k]]


@right("factorize")
def by_projection(M: Array, d_k: int) -> tuple[Array, Array]:
    _, vectors = np.linalg.eigh(M @ M.T)
    basis = vectors[:, -d_k:]
    return -basis, -M.T @ basis


@right("qk_parameter_ratio")
def ratio_cancelled(d_model: int, d_k: int) -> float:
    return d_k / (d_model / 2)


@right("qk_parameter_ratio")
def ratio_by_shapes(d_model: int, d_k: int) -> float:
    return np.prod([2, d_model, d_k]) / np.square(d_model)
