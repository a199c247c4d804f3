"""Giving each head another M = W_q W_kᵀ, and changing nothing else."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from qkv.gpt2.parameters import Parameters

Change = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


def with_new_factors(parameters: Parameters, n_heads: int, change: Change) -> Parameters:
    """Parameters in which a head's M is A Bᵀ, where `A, B = change(W_q, W_k)` for that head.

    A and B may have any number of columns, so the library's model cannot run the result.
    """
    blocks = [block | _new_factors(block, n_heads, change) for block in parameters["blocks"]]
    return parameters | {"blocks": blocks}


def _new_factors(block: Parameters, n_heads: int, change: Change) -> Parameters:
    queries, keys, biases = [], [], []
    heads = (block[name].chunk(n_heads, dim=-1) for name in ("W_q", "W_k", "b_q"))
    for W_q, W_k, b_q in zip(*heads, strict=True):
        A, B = change(W_q, W_k)
        # One more column keeps the term b_q · key. b_k adds the same to a whole row of scores,
        # which softmax ignores.
        width = A.shape[1] + 1
        # Attention will divide by the root of the new width, and must divide as it did before.
        scale = math.sqrt(width / len(b_q))
        queries.append(scale * torch.nn.functional.pad(A, (0, 1)))
        keys.append(torch.column_stack([B, W_k @ b_q]))
        biases.append(scale * torch.eye(width, dtype=A.dtype)[-1])
    b_q = torch.cat(biases)
    return {"W_q": torch.cat(queries, 1), "W_k": torch.cat(keys, 1), "b_q": b_q, "b_k": 0 * b_q}
