"""Correct answers for 06-training, each written another way than the reference."""

import copy
import itertools
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Optimizer

from qkv_grader.authoring import right


@right("pointer_targets")
def targets_by_loops(tokens: Tensor, payloads: Tensor) -> Tensor:
    if tokens.ndim > 1:
        return torch.stack([targets_by_loops(t, p) for t, p in zip(tokens, payloads, strict=True)])
    carried = dict(zip(tokens.tolist(), payloads.tolist(), strict=True))
    return torch.tensor([carried[t - 1 if t else len(tokens) - 1] for t in tokens.tolist()])


@right("pointer_targets")
def targets_by_scatter(tokens: Tensor, payloads: Tensor) -> Tensor:
    by_value = torch.empty_like(payloads).scatter_(-1, tokens, payloads)
    return by_value.roll(1, -1).take_along_dim(tokens, -1)


@right("pointer_targets")
def targets_by_matching(tokens: Tensor, payloads: Tensor) -> Tensor:
    points_at = tokens[..., :, None] == (tokens[..., None, :] + 1) % tokens.shape[-1]
    return (points_at * payloads[..., None, :]).sum(-1)


@right("AttentionHead")
class HeadWithAliases(nn.Module):
    def __init__(
        self, d: int, d_k: int, variant: str = "separate", block_self: bool = False
    ) -> None:
        super().__init__()

        def new() -> nn.Parameter:
            return nn.Parameter(torch.randn(d, d_k) / d**0.5)

        self.projects, self.block_self = variant != "none", block_self
        if self.projects:
            self.W_q = new()
            self.W_k = self.W_q if variant == "tied" else new()
            self.W_v = self.W_k if variant == "shared_kv" else new()

    def forward(self, X: Tensor) -> list[Tensor]:
        Q, K, V = (X @ self.W_q, X @ self.W_k, X @ self.W_v) if self.projects else (X, X, X)
        scores = torch.einsum("bid,bjd->bij", Q, K) / np.sqrt(K.shape[-1])
        if self.block_self:
            scores.diagonal(dim1=1, dim2=2).fill_(-1e9)
        weights = (scores - scores.logsumexp(-1, keepdim=True)).exp()
        return [torch.bmm(weights, V), weights]


@right("AttentionHead")
class HeadWithIdentities(nn.Module):
    def __init__(
        self, d: int, d_k: int, variant: str = "separate", block_self: bool = False
    ) -> None:
        super().__init__()

        def new() -> nn.Module:
            return nn.Identity() if variant == "none" else nn.Linear(d, d_k, bias=False)

        self.block_self = block_self
        self.W_v, self.W_q = new(), new()
        self.W_k = {"tied": self.W_q, "shared_kv": self.W_v}.get(variant) or new()

    def forward(self, X: Tensor) -> tuple[Tensor, Tensor]:
        B, n, _ = X.shape
        allowed = torch.eye(n) == 0 if self.block_self else None
        weights = F.scaled_dot_product_attention(
            self.W_q(X), self.W_k(X), torch.eye(n).expand(B, n, n), allowed
        )
        return weights @ self.W_v(X), weights


@right("PointerModel")
class ModelWithParameters(nn.Module):
    def __init__(self, head: nn.Module, n_tokens: int, n_classes: int, d: int, d_out: int) -> None:
        super().__init__()
        self.readout = nn.Parameter(nn.init.xavier_uniform_(torch.empty(d_out, n_classes)))
        self.payload_embedding = nn.Parameter(torch.randn(n_classes, d))
        self.token_embedding = nn.Parameter(torch.rand(n_tokens, d))
        self.head = head

    def forward(self, tokens: Tensor, payloads: Tensor) -> tuple[Tensor, Tensor]:
        X = self.token_embedding[tokens]
        X += self.payload_embedding[payloads]
        output, weights = self.head.forward(X)
        return output @ self.readout, weights


@right("PointerModel")
class ModelWithOneHots(nn.Module):
    def __init__(self, head: nn.Module, n_tokens: int, n_classes: int, d: int, d_out: int) -> None:
        super().__init__()
        self.head = head
        self.token_embedding = nn.Embedding(n_tokens, d, sparse=True)
        self.payload_embedding = nn.Embedding(n_classes, d)
        self.readout = nn.Linear(d_out, n_classes, bias=False)

    def forward(self, tokens: Tensor, payloads: Tensor) -> list[Tensor]:
        table = self.payload_embedding.weight
        carried = F.one_hot(payloads, len(table)).float() @ table
        output, weights = self.head(carried + self.token_embedding(tokens))
        return [torch.einsum("bnd,cd->bnc", output, self.readout.weight), weights]


@right("train_step")
def step_clearing_last(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Tensor:
    model.train()
    loss = nn.CrossEntropyLoss()(model(*batch[:2])[0].transpose(1, 2), batch[2])
    loss.backward()
    optimizer.step()
    model.zero_grad(set_to_none=False)
    return loss


@right("train_step")
def step_by_logsumexp(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Tensor:
    logits, _ = model(tokens=batch[0], payloads=batch[1])
    loss = (logits.logsumexp(-1) - logits.gather(-1, batch[2][..., None])[..., 0]).mean()
    parameters = list(model.parameters())
    for parameter, gradient in zip(parameters, torch.autograd.grad(loss, parameters), strict=True):
        parameter.grad = gradient
    optimizer.step()
    return loss.detach()


@right("train_step")
def step_by_closure(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    def closure() -> float:
        loss = F.nll_loss(model(*batch[:2])[0].log_softmax(-1).mT, batch[2])
        optimizer.zero_grad()
        loss.backward()
        return loss.item()

    return optimizer.step(closure)


@right("residual_update")
def residual_by_einsum(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    return torch.add(torch.einsum("bnv,vd->bnd", head(X)[0], W_o), X)


@right("residual_update")
def residual_into_the_new_tensor(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    update = F.linear(head(X)[0], W_o.T)
    update += X
    return update


@right("residual_update")
def residual_into_an_unread_copy(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    return X.clone().add_(head(X)[0] @ W_o)


@right("what_changes")
def changes_by_state_dict(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Any:
    states = [copy.deepcopy(model.state_dict())]
    loss = F.cross_entropy(model(*batch[:2])[0].mT, batch[2])
    for phase in (lambda: None, loss.backward, optimizer.step):
        phase()
        states.append(copy.deepcopy(model.state_dict()))
    return [{k for k in a if (a[k] != b[k]).any()} for a, b in itertools.pairwise(states)]


@right("what_changes")
def changes_by_lists(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Any:
    seen = {name: p.tolist() for name, p in model.named_parameters()}

    def news() -> list[str]:
        now = {name: p.tolist() for name, p in model.named_parameters()}
        moved = [name for name in reversed(now) if now[name] != seen[name]]
        seen.update(now)
        return moved

    loss = F.cross_entropy(model(*batch[:2])[0].mT, batch[2])
    forward = news()
    model.zero_grad()
    loss.backward()
    backward = news()
    optimizer.step()
    return forward, backward, news()
