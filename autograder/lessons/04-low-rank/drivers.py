"""The view that lets any pair of factors with the right product pass."""

from typing import Any

import numpy as np

from qkv.drivers import Opaque, TensorData

MAX_NAMED_PARTS = 4


def shapes_and_product(result: Any, M: np.ndarray, d_k: int) -> dict[str, Any]:
    """Look at the shapes of your two factors, and at the bilinear form that they make."""
    kind = _type_name(result)
    if isinstance(result, tuple | list):
        kind = f"({', '.join(map(_type_name, result[:MAX_NAMED_PARTS]))})"
    query_shape = key_shape = product = None
    if kind == "(ndarray, ndarray)":
        W_q, W_k = result
        query_shape, key_shape = str(W_q.shape), str(W_k.shape)
        if W_q.ndim == 2 and W_q.shape == W_k.shape:
            product = sum(map(np.outer, W_q.T, W_k.T))
    return {"type": kind, "W_q.shape": query_shape, "W_k.shape": key_shape, "W_q W_kᵀ": product}


def _type_name(value: Any) -> str:
    if isinstance(value, Opaque):
        return value.description
    return "Tensor" if isinstance(value, TensorData) else type(value).__name__
