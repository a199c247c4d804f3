"""The steps of the exercises of 04-low-rank."""

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of

Array = np.ndarray


def spectrum(M: Array) -> Array:
    return np.linalg.svd(M, compute_uv=False)


def decomposing(M: Array) -> Steps:
    yield step(
        "the singular values",
        "They are those of M itself, which are not its eigenvalues.",
        singular_values=spectrum(M),
    )


@steps_of("bilinear_scores")
def bilinear_scores(X: Array, M: Array) -> Steps:
    yield step(
        "the first product",
        "M stands between the query, on its left, and the key.",
        wanted=[X @ M, M @ X.T],
    )
    yield step(
        "the second product", "The result has a row for each query and a column for each key."
    )


@steps_of("effective_rank")
def effective_rank(M: Array, rtol: float | None = None) -> Steps:
    yield from decomposing(M)
    relative = max(M.shape) * np.finfo(M.dtype).eps if rtol is None else rtol
    yield step(
        "the threshold",
        "It is rtol times the largest singular value.",
        threshold=relative * spectrum(M).max(),
    )
    yield step("the count", "Count the singular values that lie strictly above the threshold.")


@steps_of("spectrum_share")
def spectrum_share(M: Array, k: int) -> Steps:
    yield from decomposing(M)
    yield step(
        "the sum of the k largest",
        "Add up the k largest singular values as they are.",
        leading=spectrum(M)[:k].sum(),
    )
    yield step("the share", "Divide by the sum of all the singular values.")
