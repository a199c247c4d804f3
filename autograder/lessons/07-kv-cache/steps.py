"""Correct steps, from which the wrong answers are built."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

Step = Callable[..., Any]


def to_heads(x: Tensor, n_heads: int) -> Tensor:
    return x.unflatten(-1, (n_heads, -1)).transpose(1, 2)


def with_past(old: Tensor | None, new: Tensor) -> Tensor:
    return new if old is None else torch.cat([old, new], dim=2)


def to_query_heads(kv: Tensor, n_heads: int) -> Tensor:
    return kv.repeat_interleave(n_heads // kv.shape[1], dim=1)


def causal_allowed(scores: Tensor, shift: int = 0) -> Tensor:
    n_new, n_keys = scores.shape[-2:]
    return torch.ones(n_new, n_keys, dtype=torch.bool).tril(n_keys - n_new + shift)


def blocked_out(scores: Tensor, allowed: Tensor) -> Tensor:
    return scores.masked_fill(~allowed, -math.inf).softmax(-1)
