"""For an answer whose results may come as a tuple, or stacked in a tensor that unpacks alike."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from qkv.drivers.autograd import gradients


def as_three(result: Any, *args: Any) -> Any:
    """Your result, unpacked into W_q, W_k and W_v."""
    stacked = isinstance(result, np.ndarray) and result.ndim == 4
    return tuple(result) if stacked else result


def gradient_of_all(answer: Callable[..., Any], W_attn: torch.Tensor, n_heads: int) -> Any:
    """Stack your three results, then differentiate them by the fused matrix."""
    return gradients(lambda W: torch.stack(tuple(answer(W, n_heads))), W_attn)
