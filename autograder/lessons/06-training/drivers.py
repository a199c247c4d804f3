"""Drivers that build a student's modules or hand an answer stand-ins, and report what happened."""

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from qkv.drivers.autograd import backpropagate
from qkv.drivers.modules import HEAD_MATRICES, Weights, as_matrix, load_weights

Answer = Callable[..., Any]
Builder = Callable[..., nn.Module]
Tables = Mapping[str, torch.Tensor]
Batch = Sequence[torch.Tensor]


class StandInHead(nn.Module):
    """Is called as a head is, and mixes tokens, but computes no attention."""

    def __init__(self, W: torch.Tensor) -> None:
        super().__init__()
        self.W = nn.Parameter(W.clone())

    def forward(self, X: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        n = X.shape[-2]
        return X.sin().cumsum(-2) @ self.W, X[..., :1].cos() * torch.arange(1, n + 1) / n


class StandInModel(nn.Module):
    """Is called as a `PointerModel` is. Its logits are rows of its first two tables, added.

    A further table is never used. Those named in `moved_by_forward` and `moved_by_backward`
    misbehave, so that an experiment has something to find.
    """

    def __init__(
        self,
        tables: Tables,
        frozen: Sequence[str] = (),
        moved_by_forward: Sequence[str] = (),
        moved_by_backward: Sequence[str] = (),
    ) -> None:
        super().__init__()
        for name, table in tables.items():
            self.register_parameter(name, nn.Parameter(table.clone(), name not in frozen))
        self.moved_by_forward, self.moved_by_backward = moved_by_forward, moved_by_backward

    def forward(self, tokens: torch.Tensor, payloads: torch.Tensor) -> tuple[torch.Tensor, ...]:
        self._move(self.moved_by_forward)
        by_token, by_payload, *_ = self.parameters()
        logits = by_token[tokens] + by_payload[payloads]
        if logits.requires_grad:
            logits.register_hook(lambda _: self._move(self.moved_by_backward))
        n = tokens.shape[-1]
        return logits, logits.new_full((*tokens.shape, n), 1 / n)

    def _move(self, names: Sequence[str]) -> None:
        for name in names:
            self.get_parameter(name).data[0, 0] += 1


def one_sequence(answer: Answer, tokens: torch.Tensor, payloads: torch.Tensor) -> Any:
    """Call your function on one sequence, or if that fails, on a batch of just that sequence."""
    # Batch axes have rules of their own, and must not cost the marks for the look-up itself.
    with contextlib.suppress(Exception):
        if (result := answer(tokens, payloads)).shape == tokens.shape:
            return result
    with contextlib.suppress(Exception):
        if (result := answer(tokens[None], payloads[None])).shape == tokens[None].shape:
            return result[0]
    return answer(tokens, payloads)


def dtype_of_targets(answer: Answer, tokens: torch.Tensor, payloads: torch.Tensor) -> str:
    """Call your function, and look at the dtype of its result."""
    result = one_sequence(answer, tokens, payloads)
    return str(getattr(result, "dtype", type(result).__name__))


def take_steps(
    answer: Answer, tables: Tables, batches: Sequence[Batch], optimizer: str, **settings: Any
) -> dict[str, Any]:
    """Call your step on a stand-in model, once for each (tokens, payloads, targets) batch."""
    model = StandInModel(tables)
    stepper = getattr(torch.optim, optimizer)(model.parameters(), **settings)
    losses = [answer(model, stepper, *batch) for batch in batches]
    return {"losses": losses, **dict(model.named_parameters())}


def run_experiment(
    answer: Answer,
    tables: Tables,
    batch: Batch,
    lr: float = 0.5,
    not_optimized: Sequence[str] = (),
    **quirks: Sequence[str],
) -> Any:
    """Run your experiment on a stand-in model whose parameters are these tables."""
    model = StandInModel(tables, **quirks)
    optimized = [p for name, p in model.named_parameters() if name not in not_optimized]
    result = answer(model, torch.optim.SGD(optimized, lr), *batch)
    if not isinstance(result, tuple | list):
        return result
    # One line of text for each list: any order of names is right, and a difference reads well.
    return [str(sorted(map(str, names))) if _is_collection(names) else names for names in result]


def with_head(answer: Answer, X: torch.Tensor, W_head: torch.Tensor, W_o: torch.Tensor) -> Any:
    """Call your function on X, a stand-in head made from the second tensor, and W_o."""
    return answer(X, StandInHead(W_head), W_o)


def with_head_gradients(
    answer: Answer, X: torch.Tensor, W_head: torch.Tensor, W_o: torch.Tensor
) -> dict[str, Any]:
    """Call your function with a stand-in head, and differentiate by X, that head and W_o."""
    head = StandInHead(W_head)
    X, W_o = X.clone().requires_grad_(), W_o.clone().requires_grad_()
    output = backpropagate(answer(X.clone(), head, W_o.clone()))
    return {"output": output, "gradients": [X.grad, head.W.grad, W_o.grad]}


def _is_collection(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset)


def head_forward(answer: Builder, X: torch.Tensor, weights: Weights, **settings: Any) -> Any:
    """Build your head with these settings, load these weights into it, and call it on X."""
    head = answer(**settings)
    _prepare(head, weights)
    return head(X)


def head_gradients(answer: Builder, X: torch.Tensor, weights: Weights, **settings: Any) -> Any:
    """Load these weights into your head, then differentiate its output by X and by each one."""
    head = answer(**settings)
    holders = _prepare(head, weights)
    leaf = X.clone().requires_grad_()
    output = backpropagate(head(leaf.clone()))
    return {"output": output, "gradients": [leaf.grad, *_gradients(head, holders)]}


def head_parameters(answer: Builder, weights: Weights, **settings: Any) -> dict[str, bool]:
    """Build your head with these settings, and look at what `parameters()` holds."""
    return _inventory(lambda: answer(**settings), weights)


def model_forward(
    answer: Builder, tokens: torch.Tensor, payloads: torch.Tensor, weights: Weights
) -> Any:
    """Build your model round a stand-in head, load these weights, and call it."""
    model, head = _pointer_model(answer, weights)
    _prepare(model, _own(weights), head.parameters())
    return model(tokens, payloads)


def model_gradients(
    answer: Builder, tokens: torch.Tensor, payloads: torch.Tensor, weights: Weights
) -> Any:
    """Build your model round a stand-in head, and differentiate its logits by each weight."""
    model, head = _pointer_model(answer, weights)
    holders = _prepare(model, _own(weights), head.parameters())
    output = backpropagate(model(tokens, payloads))
    return {"output": output, "gradients": [*_gradients(model, holders), head.W.grad]}


def model_parameters(answer: Builder, weights: Weights) -> dict[str, bool]:
    """Build your model round a stand-in head, and look at what `parameters()` holds."""
    head = StandInHead(weights["head"])
    return _inventory(lambda: answer(head, *_sizes(weights)), _own(weights), head)


def _sizes(weights: Weights) -> tuple[int, int, int, int]:
    (n_tokens, d), (d_out, n_classes) = weights["token_embedding"].shape, weights["readout"].shape
    return n_tokens, n_classes, d, d_out


def _own(weights: Weights) -> Weights:
    return {name: matrix for name, matrix in weights.items() if name != "head"}


def _pointer_model(answer: Builder, weights: Weights) -> tuple[nn.Module, StandInHead]:
    head = StandInHead(weights["head"])
    return answer(head, *_sizes(weights)), head


def _prepare(
    module: nn.Module, weights: Weights, keep: Iterable[torch.Tensor] = ()
) -> dict[str, torch.Tensor]:
    # Parameters beyond the given ones are zeroed, so that no result depends on chance.
    kept = {id(parameter) for parameter in keep}
    named = [getattr(module, name, None) for name in HEAD_MATRICES["separate"]]
    for tensor in [*module.parameters(), *named]:
        if isinstance(tensor, torch.Tensor) and id(tensor) not in kept:
            tensor.data.zero_()
    return load_weights(module, weights)


def _gradients(module: nn.Module, holders: Weights) -> list[torch.Tensor | None]:
    return [
        None if held.grad is None else as_matrix(getattr(module, name), held.grad.to_dense())
        for name, held in holders.items()
    ]


class _EmptyIsNan(TorchFunctionMode):
    """Leftover memory can pass for random numbers. NaN cannot."""

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict | None = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if func is torch.empty and result.is_floating_point():
            result.detach().fill_(math.nan)
        return result


def _inventory(
    build: Callable[[], nn.Module], weights: Weights, head: nn.Module | None = None
) -> dict[str, bool]:
    with _EmptyIsNan():
        module = build()
    at_start = {id(p): p.detach().clone() for p in module.parameters()}
    own = list(load_weights(module, weights).values())
    wanted = {id(p) for p in [*own, *(head.parameters() if head else ())]}
    trainable = {id(p) for p in module.parameters() if p.requires_grad}
    others = [p for p in module.parameters() if id(p) not in wanted]
    starts = [at_start[id(p)] for p in own if id(p) in at_start]
    return {
        "all_registered": wanted <= trainable,
        "has_bias": any(p.ndim == 1 for p in others),
        "has_spare_matrix": any(p.ndim != 1 for p in others),
        "starts_random": all(bool(p.isfinite().all() and p.std() > 0) for p in starts),
    }
