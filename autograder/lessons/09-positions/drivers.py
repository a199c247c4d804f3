"""Toy layers for `order_gaps`, whose results can be checked by eye, and a view of a layer."""

from collections.abc import Callable
from typing import Any

import numpy as np


def running_total(X: np.ndarray, power: int = 1) -> np.ndarray:
    return np.cumsum(X**power, axis=0)


def with_running_total(answer: Callable[..., Any], X: np.ndarray, order: np.ndarray) -> Any:
    """Your function is called with a `layer` that sums the tokens so far."""
    return answer(running_total, X, order)


def with_powers(answer: Callable[..., Any], X: np.ndarray, order: np.ndarray, power: int) -> Any:
    """Your function is called with a `layer` that raises the entries to `power`, then sums."""
    return answer(lambda tokens: running_total(tokens, power), X, order)


def with_narrow_layer(answer: Callable[..., Any], X: np.ndarray, order: np.ndarray) -> Any:
    """Your function is called with a `layer` that sums the tokens so far and drops column 0."""
    return answer(lambda tokens: running_total(tokens)[:, 1:], X, order)


def last_output(result: Any, *args: Any, **options: Any) -> Any:
    """Of your output, only the last token's row is compared."""
    try:
        output, cache = result
        return np.asarray(output)[..., -1, :], cache
    except (TypeError, ValueError, IndexError):
        return result
