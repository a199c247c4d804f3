"""Loading given weights into a student's `nn.Module`."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn

from qkv.language import tr

Weights = Mapping[str, torch.Tensor]

HEAD_MATRICES = {
    "separate": ("W_q", "W_k", "W_v"),
    "tied": ("W_q", "W_v"),
    "shared_kv": ("W_q", "W_k"),
    "none": (),
}


def load_weights(module: nn.Module, weights: Weights) -> dict[str, torch.Tensor]:
    """Put each `(d_in, d_out)` matrix into the attribute of its name, and return the holders."""
    holders = {}
    for name, matrix in weights.items():
        held = getattr(module, name, None)
        tensor = held.weight if isinstance(held, nn.Linear | nn.Embedding) else held
        if not isinstance(tensor, torch.Tensor):
            message = tr("Your module needs a matrix or a layer in each of: {names}.")
            raise AttributeError(message.format(names=", ".join(weights)))
        if as_matrix(held, tensor).shape != matrix.shape:
            message = tr("`{name}` must stand for a matrix of shape {shape}.")
            raise ValueError(message.format(name=name, shape=tuple(matrix.shape)))
        if not isinstance(tensor, nn.Parameter):
            tensor = _make_leaf(module, tensor)
        with torch.no_grad():
            as_matrix(held, tensor).copy_(matrix)
        holders[name] = tensor
    return holders


def draw_weights(
    model: nn.Module, head: nn.Module, variant: str, seed: int, embedding_std: float = 1.0
) -> None:
    """Start a `PointerModel` from the same numbers, however its author initialised it."""
    generator = torch.Generator().manual_seed(seed)
    for owner, names, std in [
        (model, ("token_embedding", "payload_embedding"), embedding_std),
        (head, HEAD_MATRICES[variant], 0.1),
        (model, ("readout",), 0.1),
    ]:
        for name in names:
            held = getattr(owner, name)
            shape = as_matrix(held, getattr(held, "weight", held)).shape
            load_weights(owner, {name: std * torch.randn(shape, generator=generator)})


def as_matrix(held: Any, tensor: torch.Tensor) -> torch.Tensor:
    # nn.Linear stores the transpose.
    return tensor.T if isinstance(held, nn.Linear) else tensor


def _make_leaf(module: nn.Module, tensor: torch.Tensor) -> torch.Tensor:
    # An unregistered matrix is charged under its own rule, so here it must work like any other.
    leaf = tensor.detach().clone().requires_grad_()
    for name, value in [*vars(module).items(), *module.named_buffers(recurse=False)]:
        if value is tensor:
            setattr(module, name, leaf)
    return leaf
