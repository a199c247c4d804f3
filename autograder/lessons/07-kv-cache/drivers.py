"""Drivers for a decoding loop: they hand it a toy `step` whose results can be checked by eye."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from qkv.drivers.autograd import gradients

Cache = tuple[torch.Tensor, torch.Tensor]


def running_total(x_new: torch.Tensor, cache: Cache | None) -> tuple[torch.Tensor, Cache]:
    """Each token's output is the sum of the tokens so far. Both halves of the cache hold them."""
    seen = x_new if cache is None else torch.cat([cache[0][:, 0], x_new], dim=1)
    kept = seen[:, None].detach()
    return seen.cumsum(dim=1)[:, seen.shape[1] - x_new.shape[1] :], (kept.clone(), kept.clone())


def with_toy_step(answer: Callable[..., Any], X: torch.Tensor, chunk_size: int) -> dict[str, Any]:
    """Call your function with a `step` that sums the tokens so far, and note each chunk's size."""
    sizes = []

    def step(x_new: torch.Tensor, cache: Cache | None) -> tuple[torch.Tensor, Cache]:
        sizes.append(x_new.shape[1])
        return running_total(x_new, cache)

    result = answer(step, X, chunk_size)
    return {"chunk sizes": torch.tensor(sizes), "result": result}


def toy_step_gradients(
    answer: Callable[..., Any], X: torch.Tensor, chunk_size: int
) -> dict[str, Any]:
    """Call your function with a `step` that sums the tokens so far, and differentiate by X."""
    return gradients(partial(answer, running_total), X, chunk_size)
