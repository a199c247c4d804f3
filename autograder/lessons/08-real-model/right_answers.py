"""Correct answers for 08-real-model, each written another way than the reference."""

import itertools
import math
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from qkv_grader.authoring import right


@right("unpack_qkv")
def unpack_by_chunks(W_attn: Tensor, n_heads: int) -> list[Tensor]:
    return [torch.stack(block.chunk(n_heads, dim=1)) for block in W_attn.chunk(3, dim=1)]


@right("unpack_qkv")
def unpack_by_rows_of_transpose(W_attn: Tensor, n_heads: int) -> tuple[Tensor, ...]:
    return W_attn.T.reshape(3 * n_heads, -1, len(W_attn)).mT.split(n_heads)


@right("unpack_qkv")
def unpack_stacked(W_attn: Tensor, n_heads: int) -> Tensor:
    return W_attn.unflatten(1, (3, n_heads, -1)).movedim(0, 2)


@right("gpt2_attention")
def layer_head_by_head(
    X: Tensor, W_attn: Tensor, b_attn: Tensor, W_proj: Tensor, b_proj: Tensor, n_heads: int
) -> tuple[Tensor, Tensor]:
    matrices, biases = W_attn.chunk(3 * n_heads, 1), b_attn.chunk(3 * n_heads)
    allowed = torch.ones(X.shape[1], X.shape[1]).tril() > 0
    output, maps = b_proj, []
    for head, W_o in enumerate(W_proj.chunk(n_heads)):
        Q, K, V = (X @ matrices[i] + biases[i] for i in range(head, 3 * n_heads, n_heads))
        scores = torch.where(allowed, Q @ K.mT / np.sqrt(K.shape[-1]), -1e9)
        maps.append((scores - scores.logsumexp(-1, keepdim=True)).exp())
        output = output + maps[-1] @ V @ W_o
    return output, torch.stack(maps, dim=1)


@right("gpt2_attention")
def layer_by_einsum(
    X: Tensor, W_attn: Tensor, b_attn: Tensor, W_proj: Tensor, b_proj: Tensor, n_heads: int
) -> list[Tensor]:
    B, T, d = X.shape
    Q, K, V = F.linear(X, W_attn.T, b_attn).reshape(B, T, 3, n_heads, -1).unbind(2)
    scores = torch.einsum("bihk,bjhk->bhij", Q * (d // n_heads) ** -0.5, K)
    weights = (scores + torch.full((T, T), -math.inf).triu(1)).softmax(-1)
    merged = torch.einsum("bhij,bjhk->bihk", weights, V).reshape(B, T, d)
    return [F.linear(merged, W_proj.T, b_proj), weights]


@right("head_ranks")
def ranks_by_counting(W_q: Tensor, W_k: Tensor) -> Tensor:
    values = torch.linalg.svd(torch.einsum("hik,hjk->hij", W_q, W_k)).S
    return (values > values[:, :1] * W_q.shape[1] * torch.finfo(W_q.dtype).eps).sum(1).float()


@right("head_ranks")
def ranks_by_numpy(W_q: Tensor, W_k: Tensor) -> Tensor:
    pairs = zip(W_q.numpy(), W_k.numpy(), strict=True)
    return torch.tensor([np.linalg.matrix_rank(q @ k.T) for q, k in pairs])


@right("head_ranks")
def ranks_of_small_cores(W_q: Tensor, W_k: Tensor) -> Tensor:
    core = torch.linalg.qr(W_q).R @ torch.linalg.qr(W_k).R.mT
    return torch.linalg.matrix_rank(core, rtol=W_q.shape[1] * torch.finfo(W_q.dtype).eps)


@right("head_asymmetry")
def asymmetry_head_by_head(W_q: Tensor, W_k: Tensor) -> Tensor:
    forms = [q @ k.T for q, k in zip(W_q, W_k, strict=True)]
    return torch.stack([((M - M.T) / 2).norm() / M.norm() for M in forms])


@right("head_asymmetry")
def asymmetry_by_squares(W_q: Tensor, W_k: Tensor) -> Tensor:
    M = torch.einsum("hik,hjk->hij", W_q.double(), W_k.double())
    return ((M - M.mT).square().mean((1, 2)) / M.square().mean((1, 2))).sqrt() / 2


@right("previous_token_scores")
def scores_by_loop(P: Tensor) -> Any:
    T = P.shape[-1]
    return sum(P[..., i, i - 1] for i in range(1, T)) / (T - 1)


@right("previous_token_scores")
def scores_by_trace(P: Tensor) -> Tensor:
    return torch.einsum("...ii->...", P[..., 1:, :-1]) / (P.shape[-1] - 1)


@right("find_previous_token_head")
def head_by_search(P: Tensor) -> tuple[int, int]:
    places = itertools.product(range(P.shape[0]), range(P.shape[1]))
    return max(places, key=lambda place: float(P[place].diag(-1).sum()))


@right("find_previous_token_head")
def head_by_unravelling(P: Tensor) -> Any:
    scores = P[..., 1:, :-1].diagonal(dim1=2, dim2=3).mean(-1)
    return torch.unravel_index(scores.argmax(), scores.shape)


@right("find_previous_token_head")
def head_by_nonzero(P: Tensor) -> Tensor:
    scores = P.diagonal(-1, 2, 3).sum(-1)
    return (scores == scores.max()).nonzero()[0]
