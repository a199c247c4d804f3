"""Correct answers to 05-multi-head, written in other ways than the references."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from qkv_grader.authoring import right


@right("split_heads")
def split_by_stacking(x: Tensor, n_heads: int) -> Tensor:
    return torch.stack(x.chunk(n_heads, dim=-1), dim=1)


@right("split_heads")
def split_by_view(x: Tensor, n_heads: int) -> Tensor:
    return x.view(*x.shape[:2], n_heads, -1).permute(0, 2, 1, 3).contiguous()


@right("split_heads")
def split_by_filling(x: Tensor, n_heads: int) -> Tensor:
    B, T, width = x.shape
    D = width // n_heads
    heads = x.new_empty(B, n_heads, T, D)
    for head in range(n_heads):
        heads[:, head] = x[:, :, head * D : head * D + D]
    return heads


@right("concat_heads")
def concat_by_cat(h: Tensor) -> Tensor:
    return torch.cat(h.unbind(1), dim=-1)


@right("concat_heads")
def concat_by_view(h: Tensor) -> Tensor:
    return h.permute(0, 2, 1, 3).contiguous().view(h.size(0), h.size(2), -1)


@right("concat_heads")
def concat_by_einsum(h: Tensor) -> Tensor:
    return torch.einsum("bhtd->bthd", h).flatten(2)


@right("head_weights")
def head_by_chunk(W: Tensor, n_heads: int, head: int) -> Tensor:
    return W.chunk(n_heads, dim=1)[head]


@right("head_weights")
def head_by_reshape(W: Tensor, n_heads: int, head: int) -> Tensor:
    return W.reshape(len(W), n_heads, -1)[:, head].clone()


@right("multi_head_attention")
def head_by_head(
    X: Tensor,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    mask: Tensor | None = None,
) -> Tensor:
    B, T, _ = X.shape
    allowed = (torch.tensor(True) if mask is None else mask).expand(B, n_heads, T, T)
    output = torch.zeros_like(X)
    for head in range(n_heads):
        Q, K, V = (X @ W.chunk(n_heads, dim=1)[head] for W in (W_q, W_k, W_v))
        scores = torch.bmm(Q, K.mT) / np.sqrt(Q.size(2))
        scores = torch.where(allowed[:, head], scores, torch.finfo(X.dtype).min)
        P = scores.softmax(2) * allowed[:, head]
        output = output + P @ V @ W_o.chunk(n_heads)[head]
    return output


@right("multi_head_attention")
def by_einsum_and_log_sum_exp(
    X: Tensor,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    mask: Tensor | None = None,
) -> Tensor:
    Q, K, V = ((X @ W).unflatten(-1, (n_heads, -1)) for W in (W_q, W_k, W_v))
    scores = torch.einsum("bihd,bjhd->bhij", Q * Q.shape[-1] ** -0.5, K)
    if mask is not None:
        scores = scores.masked_fill(mask == 0, -math.inf)
    P = torch.exp(scores - scores.logsumexp(-1, keepdim=True)).nan_to_num()
    return torch.einsum("bhij,bjhd->bihd", P, V).flatten(2) @ W_o


@right("multi_head_attention")
def by_library_heads(
    X: Tensor,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    mask: Tensor | None = None,
) -> Tensor:
    Q, K, V = (torch.stack((X @ W).chunk(n_heads, dim=-1), dim=1) for W in (W_q, W_k, W_v))
    heads = scaled_dot_product_attention(Q, K, V, attn_mask=mask)
    return torch.cat(heads.unbind(1), dim=-1) @ W_o


@right("attention_parameter_count")
def count_by_shapes(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    shapes = [(d_model, n_heads * width) for width in (d_k, d_k, d_v)] + [(n_heads * d_v, d_model)]
    return sum(math.prod(shape) for shape in shapes * n_layers)


@right("attention_parameter_count")
def count_by_head(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> np.int64:
    return np.sum(np.full((n_layers, n_heads), 2 * d_model * (d_k + d_v)))
