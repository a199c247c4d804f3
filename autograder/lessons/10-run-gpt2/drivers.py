"""A toy model for the generation loop, and the view that lets any right pair of factors pass."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from qkv.drivers import TensorData


def with_toy_model(
    answer: Callable[..., Any],
    table: torch.Tensor,
    ids: torch.Tensor,
    draws: torch.Tensor,
    temperature: float,
    top_k: int,
) -> Any:
    """Call your function with a toy model: the sum of the ids so far picks a row of `table`."""

    def logits_of(text: torch.Tensor) -> torch.Tensor:
        return table[torch.as_tensor(text).cumsum(dim=-1) % len(table)]

    return answer(logits_of, ids, draws, temperature, top_k)


def shapes_and_product(result: Any, W_q: np.ndarray, W_k: np.ndarray) -> dict[str, Any]:
    """Look at the shapes of your two factors, and at the matrix A Bᵀ that they make."""
    parts = result if isinstance(result, tuple | list) else [result]
    shapes = [str(part.shape) if isinstance(part, TensorData) else "?" for part in parts]
    product = None
    if len(parts) == 2 and shapes[0] == shapes[1] != "?" and parts[0].ndim == 2:
        product = parts[0] @ parts[1].T
    return {"A.shape, B.shape": ", ".join(shapes), "A Bᵀ": product}
