"""The view that judges any proposed counterexample to "a token always prefers itself"."""

from typing import Any

import numpy as np

MAX_TOKENS = 1000


def verdict(tokens: Any) -> str:
    """Score your tokens with Q = K = X, and say whether one weighs another above itself."""
    # Verdicts are frozen with the public examples, so they are the same in every language.
    try:
        X = np.asarray(tokens)
    except ValueError:
        return "not a matrix"
    if X.ndim != 2 or X.size == 0 or X.dtype.kind not in "biuf":
        return "not a matrix"
    if not np.isfinite(X).all():
        return "not finite"
    if len(X) > MAX_TOKENS:
        return f"more than {MAX_TOKENS} tokens"
    if len(X) == 1:
        return "one token"
    return _verdict_on_scores(X.astype(np.float64))


def _verdict_on_scores(X: np.ndarray) -> str:
    # Softmax and a common factor both keep the order within a row. Comparing rescaled dot
    # products therefore decides it, with no overflow and no saturated weights.
    X = X / (np.abs(X).max() or 1.0)
    products = X @ X.T
    lead = products - products.diagonal()[:, None]
    rounding = 4 * X.shape[1] * np.finfo(np.float64).eps * (np.abs(X) @ np.abs(X).T)
    np.fill_diagonal(lead, -np.inf)
    if (lead > rounding).any():
        return "counterexample"
    if (lead >= -rounding).any():
        return "tie"
    lengths = products.diagonal()
    return "equal lengths" if np.allclose(lengths, lengths[0], atol=0) else "each prefers itself"
