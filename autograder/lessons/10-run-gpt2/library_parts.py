"""The earlier exercises by torch's own functions, for answers to the later ones."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor


def normed(X: Tensor, p: dict[str, Any], name: str) -> Tensor:
    return F.layer_norm(X, X.shape[-1:], p[f"gain_{name}"], p[f"bias_{name}"])


def linear(X: Tensor, p: dict[str, Any], name: str) -> Tensor:
    return F.linear(X, p[f"W_{name}"].T, p[f"b_{name}"])


def attend(X: Tensor, p: dict[str, Any], n_heads: int) -> Tensor:
    Q, K, V = (torch.stack(linear(X, p, role).chunk(n_heads, dim=1)) for role in "qkv")
    heads = F.scaled_dot_product_attention(Q, K, V, is_causal=True)
    return linear(torch.cat(heads.unbind(), dim=1), p, "o")


def whole_block(X: Tensor, p: dict[str, Any], n_heads: int) -> Tensor:
    X = X + attend(normed(X, p, "1"), p, n_heads)
    return X + linear(F.gelu(linear(normed(X, p, "2"), p, "up"), approximate="tanh"), p, "down")


def chances(logits: Tensor, temperature: float, top_k: int) -> Tensor:
    values, places = logits.topk(min(top_k, len(logits)))
    return torch.zeros_like(logits).scatter(0, places, (values / temperature).softmax(0))
