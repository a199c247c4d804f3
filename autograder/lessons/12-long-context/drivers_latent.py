"""The view that lets any three factors pass, if they rebuild the right keys and values."""

from typing import Any

import numpy as np

from qkv.drivers import Opaque, TensorData

MAX_NAMED_PARTS = 4


def rebuilt(result: Any, X: np.ndarray, *others: Any) -> dict[str, Any]:
    """Look at the shapes of your three matrices, and at the keys and values that they rebuild."""
    kind = _type_name(result)
    if isinstance(result, tuple | list):
        kind = f"({', '.join(map(_type_name, result[:MAX_NAMED_PARTS]))})"
    shapes = keys = values = None
    if kind == "(ndarray, ndarray, ndarray)":
        W_down, *ups = result
        shapes = ", ".join(str(part.shape) for part in result)
        if all(part.ndim == 2 for part in result) and len(W_down) == X.shape[1]:
            latent = X @ W_down
            keys, values = (latent @ up if len(up) == latent.shape[1] else None for up in ups)
    return {"type": kind, "shapes": shapes, "C W_up_k": keys, "C W_up_v": values}


def _type_name(value: Any) -> str:
    if isinstance(value, Opaque):
        return value.description
    return "Tensor" if isinstance(value, TensorData) else type(value).__name__
