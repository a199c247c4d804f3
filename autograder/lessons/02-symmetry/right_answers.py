"""Correct answers to 02-symmetry, each by another method than the reference's."""

from typing import Any

import numpy as np

from qkv_grader.authoring import right


@right("gram_scores")
def by_einsum(X: np.ndarray) -> np.ndarray:
    return np.einsum("...id,...jd->...ij", X, X) / np.sqrt(X.shape[-1])


@right("gram_scores")
def by_scaling_the_queries(X: np.ndarray) -> np.ndarray:
    return (X * X.shape[-1] ** -0.5) @ np.moveaxis(X, -1, -2)


@right("gram_scores")
def by_outer_products(X: np.ndarray) -> np.ndarray:
    columns = np.moveaxis(X, -1, 0)
    return (
        np.sum([c[..., :, None] * c[..., None, :] for c in columns], axis=0) / len(columns) ** 0.5
    )


@right("asymmetry")
def by_loops(S: np.ndarray) -> float:
    return max(abs(float(S[i, j] - S[j, i])) for i in range(len(S)) for j in range(i + 1))


@right("asymmetry")
def without_abs(S: np.ndarray) -> float:
    # Every difference appears with both signs.
    return (S - S.T).max()


@right("asymmetry")
def by_range_of_differences(S: np.ndarray) -> float:
    return float(np.ptp(S.T - S)) / 2


@right("is_symmetric")
def by_allclose_with_one_limit(S: np.ndarray, rtol: float = 1e-5) -> Any:
    return S.shape == S.T.shape and np.allclose(S, S.T, rtol=0, atol=rtol * np.abs(S).max())


@right("is_symmetric")
def by_guarded_ratio(S: np.ndarray, rtol: float = 1e-5) -> Any:
    if len(set(S.shape)) > 1:
        return False
    largest = max(S.max(), -S.min())
    return largest == 0 or (S - S.T).max() / largest <= rtol


@right("attention_shares")
def by_selection(P: np.ndarray) -> Any:
    diagonal = np.eye(len(P), dtype=bool)
    return [P[diagonal].mean(), P[~diagonal].mean()]


@right("attention_shares")
def by_blanking_the_diagonal(P: np.ndarray) -> Any:
    others = P.copy()
    np.fill_diagonal(others, np.nan)
    return float(P.diagonal().mean()), float(np.nanmean(others))


@right("self_attention_counterexample")
def whole_numbers_in_one_feature() -> Any:
    return np.array([[-7], [-2], [4]])


@right("self_attention_counterexample")
def with_saturated_weights() -> Any:
    return np.array([[300.0, 400.0, 0.0], [900.0, 100.0, 500.0]], dtype=np.float32)


@right("self_attention_counterexample")
def by_a_narrow_margin() -> Any:
    return np.array([[1.0, 1.0], [1.0, 1.000001]])
