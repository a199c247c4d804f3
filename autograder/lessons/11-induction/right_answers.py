"""Correct answers for 11-induction, each written another way than the reference."""

import math

import numpy as np
import torch
from einops import einsum, rearrange
from torch import Tensor

from qkv_grader.authoring import right

Heads = list[tuple[int, int]]


@right("ov_matrices")
def ov_head_by_head(W_v: Tensor, W_o: Tensor, n_heads: int) -> Tensor:
    pairs = zip(W_v.chunk(n_heads, dim=1), W_o.chunk(n_heads), strict=True)
    return torch.stack([reader @ writer for reader, writer in pairs])


@right("ov_matrices")
def ov_by_einsum(W_v: Tensor, W_o: Tensor, n_heads: int) -> Tensor:
    readers = rearrange(W_v, "a (h v) -> a h v", h=n_heads)
    writers = rearrange(W_o, "(h v) b -> h v b", h=n_heads)
    return einsum(readers, writers, "a h v, h v b -> h a b")


@right("induction_scores")
def scores_by_loops(P: Tensor, ids: Tensor) -> Tensor:
    rows = []
    for i in range(len(ids)):
        targets = [j + 1 for j in range(i) if ids[j] == ids[i]]
        if targets:
            rows.append(P[..., i, targets].sum(-1))
    return torch.stack(rows).mean(0)


@right("induction_scores")
def scores_by_shifted_ids(P: Tensor, ids: Tensor) -> Tensor:
    follows = (ids[1:, None] == ids[:-1]).tril()
    return (P[..., 1:, 1:] * follows).sum((-2, -1)) / (len(ids) - len(ids.unique()))


@right("ablate_heads")
def ablate_by_a_mask(W_o: Tensor, heads: Heads, n_heads: int) -> Tensor:
    keep = torch.ones(len(W_o), n_heads)
    for pair in heads:
        keep[pair] = 0
    return W_o * keep.repeat_interleave(W_o.shape[1] // n_heads, dim=1)[..., None]


@right("ablate_heads")
def ablate_in_blocks(W_o: Tensor, heads: Heads, n_heads: int) -> Tensor:
    blocks = W_o.unflatten(1, (n_heads, -1)).clone()
    for layer, head in heads:
        blocks[layer, head].zero_()
    return blocks.flatten(1, 2)


@right("previous_token_head")
def previous_entry_by_entry(n_vocab: int, n_positions: int) -> list[Tensor]:
    d = 3 * n_vocab + n_positions
    M, W_ov = torch.zeros(d, d), torch.zeros(d, d)
    for i in range(1, n_positions):
        M[n_vocab + i, n_vocab + i - 1] = 8 * math.sqrt(d)
    for token in range(n_vocab):
        W_ov[token, n_vocab + n_positions + token] = 1
    return [M, torch.eye(d), torch.eye(d), W_ov]


@right("previous_token_head")
def previous_on_a_circle(n_vocab: int, n_positions: int) -> tuple[np.ndarray, ...]:
    """Two columns are enough: a query points at the angle of the position before it."""
    widths = np.cumsum([n_vocab, n_positions, n_vocab])
    token, position, previous, _ = np.split(np.eye(widths[-1] + n_vocab), widths, axis=1)
    angles = np.arange(-1, n_positions) * np.pi / n_positions
    points = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return 1e4 * position @ points[:-1], position @ points[1:], -2 * token, previous.T / -2


@right("previous_token_head")
def previous_with_keys_as_values(n_vocab: int, n_positions: int) -> tuple[Tensor, ...]:
    widths = [n_vocab, n_positions, n_vocab, n_vocab]
    token, position, previous, _ = torch.eye(sum(widths)).split(widths, dim=1)
    shared = torch.cat([position, token], dim=1)
    W_q = torch.cat([200 * position.roll(-1, 1), 0 * token], dim=1)
    return W_q, shared, shared, torch.cat([0 * position, previous], dim=1).T


@right("induction_head")
def induction_entry_by_entry(n_vocab: int, n_positions: int) -> Tensor:
    d = 3 * n_vocab + n_positions
    W_q, W_k, W_v, W_o = matrices = torch.zeros(4, d, d, dtype=torch.int64)
    for token in range(n_vocab):
        W_q[token, token] = W_k[n_vocab + n_positions + token, token] = 30
        W_v[token, token] = W_o[token, d - n_vocab + token] = 1
    return matrices


@right("induction_head")
def induction_by_penalties(n_vocab: int, n_positions: int) -> tuple[Tensor, ...]:
    """Every other key is pushed down, and the values pass through a rotation and back."""
    widths = [n_vocab, n_positions, n_vocab, n_vocab]
    token, _, previous, prediction = torch.eye(sum(widths)).split(widths, dim=1)
    turn = torch.linalg.qr(torch.ones(n_vocab, n_vocab).tril()).Q
    return token @ (torch.eye(n_vocab) - 1), 1e6 * previous, token @ turn, (prediction @ turn).T


@right("induction_head")
def induction_as_parameters(n_vocab: int, n_positions: int) -> list[Tensor]:
    """The keys read the sum of two slots, and the matrices ask for gradients."""
    widths = [n_vocab, n_positions, n_vocab, n_vocab]
    token, _, previous, prediction = torch.eye(sum(widths)).split(widths, dim=1)
    matrices = (token, 90 * previous + token, token, prediction.T)
    return [torch.nn.Parameter(W.double()) for W in matrices]
