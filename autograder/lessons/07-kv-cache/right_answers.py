"""Correct answers to 07-kv-cache, written in other ways than the references."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from qkv_grader.authoring import right


def _heads(x: Tensor, n_heads: int) -> Tensor:
    return torch.stack(x.chunk(n_heads, dim=-1), dim=1)


def _extended(cache: Any, x_new: Tensor, W_k: Tensor, W_v: Tensor, n_heads: int) -> list[Tensor]:
    new = [_heads(x_new @ W_k, n_heads), _heads(x_new @ W_v, n_heads)]
    if cache is None:
        return new
    return [torch.cat(pair, dim=-2) for pair in zip(cache, new, strict=True)]


@right("cached_attention")
def by_library_with_detached_cache(
    x_new: Tensor, cache: Any, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int
) -> tuple[Tensor, Any]:
    K, V = _extended(cache, x_new, W_k, W_v, n_heads)
    allowed = torch.ones(K.size(2), K.size(2)).tril().bool()[-x_new.size(1) :]
    heads = scaled_dot_product_attention(_heads(x_new @ W_q, n_heads), K, V, attn_mask=allowed)
    return torch.cat(heads.unbind(1), dim=-1) @ W_o, (K.detach(), V.detach())


@right("cached_attention")
def token_by_token_without_a_mask(
    x_new: Tensor, cache: Any, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int
) -> tuple[Tensor, Any]:
    rows = []
    for token in x_new.split(1, dim=1):
        K, V = cache = _extended(cache, token, W_k, W_v, n_heads)
        scores = _heads(token @ W_q, n_heads) @ K.mT / np.sqrt(K.size(3))
        rows.append((scores.softmax(3) @ V).flatten(1) @ W_o)
    return torch.stack(rows, dim=1), cache


@right("cached_attention")
def by_einsum_and_an_added_mask(
    x_new: Tensor, cache: Any, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int
) -> tuple[Tensor, Any]:
    K, V = _extended(cache, x_new, W_k, W_v, n_heads)
    scores = torch.einsum("bhid,bhjd->bhij", _heads(x_new @ W_q, n_heads), K) * K.size(3) ** -0.5
    scores = scores + torch.full_like(scores, -1e9).triu(K.size(2) - x_new.size(1) + 1)
    P = (scores - scores.logsumexp(-1, keepdim=True)).exp()
    return torch.einsum("bhij,bhjd->bihd", P, V).flatten(2) @ W_o, (K, V)


@right("decode_in_chunks")
def decode_into_a_buffer(step: Callable[..., Any], X: Tensor, chunk_size: int) -> list[Any]:
    output, cache = torch.empty_like(X), None
    for start in range(0, X.size(1), chunk_size):
        span = slice(start, start + chunk_size)
        output[:, span], cache = step(x_new=X[:, span], cache=cache)
    return [output, cache]


@right("decode_in_chunks")
def decode_by_recursion(step: Callable[..., Any], X: Tensor, chunk_size: int) -> tuple[Tensor, Any]:
    last_start = (X.size(1) - 1) // chunk_size * chunk_size
    if last_start == 0:
        return step(X, None)
    earlier, cache = decode_by_recursion(step, X[:, :last_start], chunk_size)
    last, cache = step(X[:, last_start:], cache)
    return torch.cat([earlier, last], dim=1), cache


@right("kv_cache_bytes")
def bytes_by_shape(
    n_layers: int,
    n_heads: int,
    d_head: int,
    n_tokens: int,
    batch: int = 1,
    bytes_per_value: int = 2,
) -> np.int64:
    return np.prod([n_layers, 2, batch, n_heads, n_tokens, d_head]) * bytes_per_value


@right("kv_cache_bytes")
def bytes_by_layer(
    n_layers: int,
    n_heads: int,
    d_head: int,
    n_tokens: int,
    batch: int = 1,
    bytes_per_value: int = 2,
) -> float:
    key_row = n_heads * d_head * bytes_per_value
    return math.fsum((key_row + key_row) * n_tokens * batch for _ in range(n_layers))


@right("share_kv_heads")
def share_by_index(kv: Tensor, n_heads: int) -> Tensor:
    return kv[:, torch.arange(n_heads) * kv.size(1) // n_heads]


@right("share_kv_heads")
def share_by_expanding(kv: Tensor, n_heads: int) -> Tensor:
    B, G, T, D = kv.shape
    return kv[:, :, None].expand(B, G, n_heads // G, T, D).reshape(B, n_heads, T, D)


@right("grouped_attention")
def grouped_by_broadcasting(
    x_new: Tensor,
    cache: Any,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    n_kv_heads: int,
) -> tuple[Tensor, Any]:
    K, V = _extended(cache, x_new, W_k, W_v, n_kv_heads)
    Q = _heads(x_new @ W_q, n_heads).unflatten(1, (n_kv_heads, -1))
    scores = torch.einsum("bgrid,bgjd->bgrij", Q, K) / math.sqrt(K.size(3))
    future = torch.ones_like(scores, dtype=torch.bool).triu(K.size(2) - x_new.size(1) + 1)
    P = torch.where(future, -math.inf, scores).softmax(-1)
    return torch.einsum("bgrij,bgjd->bigrd", P, V).flatten(2) @ W_o, (K, V)


@right("grouped_attention")
def grouped_head_by_head(
    x_new: Tensor,
    cache: Any,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    n_kv_heads: int,
) -> tuple[Tensor, Any]:
    K, V = _extended(cache, x_new, W_k, W_v, n_kv_heads)
    allowed = torch.ones(K.size(2), K.size(2)).tril().bool()[-x_new.size(1) :]
    heads = []
    for head, Q in enumerate((x_new @ W_q).chunk(n_heads, dim=-1)):
        group = head // (n_heads // n_kv_heads)
        heads.append(scaled_dot_product_attention(Q, K[:, group], V[:, group], attn_mask=allowed))
    return torch.cat(heads, dim=-1) @ W_o, [K.detach(), V.detach()]
