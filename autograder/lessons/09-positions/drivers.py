"""A driver that hands `order_gaps` a toy layer whose results can be checked by eye."""

from collections.abc import Callable
from typing import Any

import numpy as np


def running_total(X: np.ndarray) -> np.ndarray:
    return np.cumsum(X, axis=0)


def with_running_total(answer: Callable[..., Any], X: np.ndarray, order: np.ndarray) -> Any:
    """Your function is called with a `layer` that sums the tokens so far."""
    return answer(running_total, X, order)


def with_narrow_layer(answer: Callable[..., Any], X: np.ndarray, order: np.ndarray) -> Any:
    """Your function is called with a `layer` that sums the tokens so far and drops column 0."""
    return answer(lambda tokens: running_total(tokens)[:, 1:], X, order)
