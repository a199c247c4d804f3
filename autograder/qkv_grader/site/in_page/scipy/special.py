from typing import Any

import numpy as np

from . import lacking

__getattr__ = lacking(__name__)


def logsumexp(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return np.logaddexp.reduce(_floats(a), axis=axis, keepdims=keepdims)


def log_softmax(x: Any, axis: Any = None) -> Any:
    return _log_shares(_floats(x), axis)


def softmax(x: Any, axis: Any = None) -> Any:
    return np.exp(_log_shares(_floats(x), axis))


def xlogy(x: Any, y: Any) -> Any:
    x, y = np.broadcast_arrays(_floats(x), _floats(y))
    with np.errstate(all="ignore"):
        return np.where((x == 0) & ~np.isnan(y), 0, x * np.log(y))[()]


def entr(x: Any) -> Any:
    return np.where(_floats(x) < 0, -np.inf, -xlogy(x, x))[()]


def _log_shares(x: np.ndarray, axis: Any) -> Any:
    # Far from 0, a sum of logarithms keeps too few decimals.
    near_zero = x - np.maximum.reduce(x, axis=axis, keepdims=True)
    return near_zero - np.logaddexp.reduce(near_zero, axis=axis, keepdims=True)


def _floats(values: Any) -> np.ndarray:
    array = np.asarray(values)
    return array if array.dtype.kind == "f" else array.astype(float)
