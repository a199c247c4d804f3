"""Correct answers to 10-run-gpt2, written in other ways than the references."""

import copy
import functools
import math
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from qkv_grader.authoring import right

from .library_parts import attend, chances, linear, normed, whole_block

Parameters = dict[str, Any]
Model = Callable[[Tensor], Tensor]


@right("embed")
def row_by_row(ids: Tensor, W_token: Tensor, W_position: Tensor) -> Tensor:
    return torch.stack([W_token[token] + W_position[t] for t, token in enumerate(ids.tolist())])


@right("embed")
def by_one_hot_rows(ids: Tensor, W_token: Tensor, W_position: Tensor) -> Tensor:
    picks = F.one_hot(ids, len(W_token)).to(W_token.dtype)
    return picks @ W_token + F.embedding(torch.arange(len(ids)), W_position)


@right("layer_norm")
def by_var_mean(X: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    variance, mean = torch.var_mean(X, dim=1, unbiased=False, keepdim=True)
    return torch.addcmul(bias, X - mean, gain * (variance + eps).rsqrt())


@right("layer_norm")
def token_by_token(X: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    rows = [(x - x.mean()) / math.sqrt(x.std(correction=0) ** 2 + eps) for x in X]
    return bias + gain * torch.stack(rows)


@right("self_attention")
def by_chunks(X: Tensor, p: Parameters, n_heads: int) -> Tensor:
    return attend(X, p, n_heads)


@right("self_attention")
def head_by_head_without_the_key_bias(X: Tensor, p: Parameters, n_heads: int) -> Tensor:
    """b_k adds the same number to a whole row of scores, so it changes no attention weight."""
    roles = linear(X, p, "q"), X @ p["W_k"], linear(X, p, "v"), p["W_o"].T
    blocked = torch.full((len(X), len(X)), -math.inf).triu(1)
    output = p["b_o"]
    for Q, K, V, W_o in zip(*(role.chunk(n_heads, dim=1) for role in roles), strict=True):
        output = output + torch.softmax(Q @ K.T / K.shape[1] ** 0.5 + blocked, 1) @ V @ W_o.T
    return output


@right("block")
def with_gelu_written_out(X: Tensor, p: Parameters, n_heads: int) -> Tensor:
    stream = X.clone()
    stream += attend(normed(stream, p, "1"), p, n_heads)
    up = linear(normed(stream, p, "2"), p, "up")
    gate = (1 + torch.tanh(math.sqrt(2 / math.pi) * (up + 0.044715 * up**3))) / 2
    stream += linear(up * gate, p, "down")
    return stream


@right("block")
def as_a_sum_of_three(X: Tensor, p: Parameters, n_heads: int) -> Tensor:
    attended = attend(normed(X, p, "1"), p, n_heads)
    hidden = torch.nn.GELU("tanh")(linear(normed(X + attended, p, "2"), p, "up"))
    return X + (attended + linear(hidden, p, "down"))


@right("gpt2_logits")
def by_reduce(ids: Tensor, params: Parameters, n_heads: int) -> Tensor:
    start = F.embedding(ids, params["W_token"]) + params["W_position"][: ids.numel()]
    X = functools.reduce(lambda X, p: whole_block(X, p, n_heads), params["blocks"], start)
    return torch.einsum("td,vd->tv", normed(X, params, "final"), params["W_token"])


@right("token_losses")
def by_cross_entropy(logits: Tensor, ids: Tensor) -> Tensor:
    return F.cross_entropy(logits[:-1], ids[1:], reduction="none")


@right("token_losses")
def by_logsumexp(logits: Tensor, ids: Tensor) -> Tensor:
    return torch.stack(
        [logits[t].logsumexp(0) - logits[t, ids[t + 1]] for t in range(len(ids) - 1)]
    )


@right("next_token_probabilities")
def by_scatter(logits: Tensor, temperature: float, top_k: int) -> Tensor:
    return chances(logits, temperature, top_k)


@right("next_token_probabilities")
def by_powers_of_the_probabilities(logits: Tensor, temperature: float, top_k: int) -> Tensor:
    shares = logits.softmax(0) ** (1 / temperature)
    shares[logits.argsort(descending=True)[top_k:]] = 0
    return shares / shares.sum()


@right("generate")
def by_searchsorted(
    logits_of: Model, ids: Tensor, draws: Tensor, temperature: float, top_k: int
) -> Tensor:
    for draw in draws.split(1):
        totals = chances(logits_of(ids)[-1], temperature, top_k).cumsum(0)
        ids = torch.cat([ids, torch.searchsorted(totals, draw, right=True)])
    return ids


@right("generate")
def by_counting_down(
    logits_of: Model, ids: Tensor, draws: Tensor, temperature: float, top_k: int
) -> Tensor:
    text = ids.tolist()
    for left in draws.tolist():
        row = logits_of(torch.tensor(text))[-1]
        for token, share in enumerate(chances(row, temperature, top_k).tolist()):
            left -= share
            if left < 0:
                text.append(token)
                break
    return torch.tensor(text)


@right("rewire")
def by_deep_copy(params: Parameters, sources: dict[str, str]) -> Parameters:
    changed = copy.deepcopy(params)
    for new, old in zip(changed["blocks"], params["blocks"], strict=True):
        for role, source in sources.items():
            new[f"W_{role}"].copy_(old[f"W_{source}"])
            new[f"b_{role}"].copy_(old[f"b_{source}"])
    return changed


@right("rewire")
def by_renaming(params: Parameters, sources: dict[str, str]) -> Parameters:
    origin = {f"{kind}_{a}": f"{kind}_{b}" for a, b in sources.items() for kind in "Wb"}
    blocks = tuple(
        {name: p[origin.get(name, name)] for name in sorted(p)} for p in params["blocks"]
    )
    return params | {"blocks": blocks}


@right("symmetrise")
def as_a_difference_of_squares(W_q: Tensor, W_k: Tensor) -> list[Tensor]:
    mean, gap = (W_q + W_k) / 2, (W_q - W_k) / 2
    return [torch.hstack([mean, gap]), torch.hstack([mean, -gap])]


@right("symmetrise")
def by_svd(W_q: Tensor, W_k: Tensor) -> tuple[Tensor, Tensor]:
    M, width = W_q @ W_k.T, 2 * W_q.shape[1]
    left, values, right = torch.linalg.svd((M + M.T) / 2)
    return left[:, :width] * values[:width], right[:width].T
