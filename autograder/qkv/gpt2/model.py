"""A loaded GPT-2. The transformers library does every computation here."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import torch

from qkv.gpt2.notices import quiet
from qkv.gpt2.parameters import Parameters, from_library, to_library
from qkv.language import tr

MAX_TOKENS = 64
# Latin letters end here; the plots' font lacks many of the scripts beyond.
LAST_DRAWABLE = "\u024f"
IGNORED_LABEL = -100

Ids: TypeAlias = torch.Tensor | Sequence[int] | Sequence[Sequence[int]]


class Layer(NamedTuple):
    """One layer's attention parameters, laid out for `X @ W + b`."""

    W_attn: torch.Tensor
    b_attn: torch.Tensor
    W_proj: torch.Tensor
    b_proj: torch.Tensor


@dataclass(frozen=True)
class Trace:
    """What the library's attention layers saw and computed for one sentence of T tokens."""

    tokens: list[str]
    inputs: torch.Tensor  # (layers, T, d)
    outputs: torch.Tensor  # (layers, T, d)
    weights: torch.Tensor  # (layers, heads, T, T)


class Gpt2:
    def __init__(self, network: Any, tokenizer: Any) -> None:
        self.network = network.float().eval().requires_grad_(False)
        self.tokenizer = tokenizer
        self.n_heads: int = network.config.n_head
        self.layers = [
            Layer(a.c_attn.weight, a.c_attn.bias, a.c_proj.weight, a.c_proj.bias)
            for a in (block.attn for block in network.h)
        ]

    def run(self, sentence: str) -> Trace | None:
        """One forward pass of the library's model."""
        with quiet():
            ids = self.tokenizer.encode(str(sentence))
        limit = min(MAX_TOKENS, self.network.config.n_positions)
        if not 2 <= len(ids) <= limit:
            message = tr("Use a sentence of 2 to {limit} tokens. This one has {count}.")
            print(message.format(limit=limit, count=len(ids)))
            return None
        inputs, outputs = [], []

        def record(module: Any, args: tuple, kwargs: dict, result: tuple) -> None:
            inputs.append(args[0] if args else kwargs["hidden_states"])
            outputs.append(result[0])

        with contextlib.ExitStack() as hooks, quiet():
            for block in self.network.h:
                hooks.enter_context(block.attn.register_forward_hook(record, with_kwargs=True))
            result = self.network(torch.tensor([ids]), output_attentions=True, use_cache=False)
        tokens = [_label(self.tokenizer.decode([token])) for token in ids]
        return Trace(tokens, torch.cat(inputs), torch.cat(outputs), torch.cat(result.attentions))

    def encode(self, text: str) -> torch.Tensor:
        """The text's token ids, (T,)."""
        with quiet():
            return torch.tensor(self.tokenizer.encode(str(text)), dtype=torch.long)

    def decode(self, ids: torch.Tensor | Sequence[int] | int) -> str:
        """The text of some token ids, or of one."""
        flat = torch.as_tensor(ids).reshape(-1).tolist()
        return self.tokenizer.decode(flat, clean_up_tokenization_spaces=False)

    def labels(self, ids: torch.Tensor | Sequence[int]) -> list[str]:
        """Each token in a form that a plot can show."""
        return [_label(self.decode(token)) for token in ids]

    def parameters(self) -> Parameters:
        """A copy of every parameter, which is yours to change. `qkv.gpt2.parameters` lists them."""
        return from_library(self.network.state_dict(), len(self.layers))

    def logits(
        self, ids: Ids, parameters: Parameters | None = None, mask: torch.Tensor | None = None
    ) -> torch.Tensor:
        """(T,) -> (T, vocabulary), or (B, T) -> (B, T, vocabulary).

        `parameters` stand in for the model's own during this call. `mask` is (T, T) and boolean,
        True where a query may attend to a key. The causal mask applies as well.
        """
        ids = self._checked(ids)
        logits = self._call(ids, parameters, mask).logits
        return logits[0] if ids.ndim == 1 else logits

    def loss(
        self,
        ids: Ids,
        parameters: Parameters | None = None,
        mask: torch.Tensor | None = None,
        start: int = 1,
    ) -> float:
        """The mean loss, in nats, of predicting the tokens at position `start` and after."""
        ids = self._checked(ids)
        if not 1 <= start < ids.shape[-1]:
            message = tr("There is no token to predict from position {start} of {count} tokens.")
            raise ValueError(message.format(start=start, count=ids.shape[-1]))
        labels = torch.atleast_2d(ids).clone()
        labels[:, :start] = IGNORED_LABEL
        return self._call(ids, parameters, mask, labels=labels).loss.item()

    def attention_weights(
        self, ids: Ids, parameters: Parameters | None = None, mask: torch.Tensor | None = None
    ) -> torch.Tensor:
        """(T,) -> (layers, heads, T, T), or (B, T) -> (B, layers, heads, T, T)."""
        ids = self._checked(ids)
        result = self._call(ids, parameters, mask, output_attentions=True)
        weights = torch.stack(result.attentions, dim=1)
        return weights[0] if ids.ndim == 1 else weights

    @functools.cached_property
    def _predictor(self) -> Any:
        """The network with its output layer, which in GPT-2 is the token embedding again."""
        from transformers import GPT2LMHeadModel

        with torch.device("meta"):
            predictor = GPT2LMHeadModel(self.network.config)
        predictor.transformer = self.network
        predictor.lm_head.weight = self.network.wte.weight
        return predictor.eval()

    def _checked(self, given: Ids) -> torch.Tensor:
        ids, config = torch.as_tensor(given), self.network.config
        if ids.ndim not in (1, 2) or not 1 <= ids.shape[-1] <= config.n_positions:
            message = tr("Give 1 to {limit} token ids, or a batch of such rows. Got shape {shape}.")
            raise ValueError(message.format(limit=config.n_positions, shape=tuple(ids.shape)))
        if ids.is_floating_point() or ids.min() < 0 or ids.max() >= config.vocab_size:
            message = tr("A token id is a whole number from 0 to {last}.")
            raise ValueError(message.format(last=config.vocab_size - 1))
        return ids.long()

    def _call(
        self,
        ids: torch.Tensor,
        parameters: Parameters | None,
        mask: torch.Tensor | None,
        **options: Any,
    ) -> Any:
        state = {} if parameters is None else to_library(parameters, self.network.state_dict())
        with contextlib.ExitStack() as hooks, quiet(), torch.no_grad():
            if mask is not None:
                # Older versions of the library take a (T, T) mask only at the attention layer.
                added = {"attention_mask": _additive(mask, ids.shape[-1])}
                for block in self.network.h:
                    hook = block.attn.register_forward_pre_hook(
                        lambda module, args, kwargs: (args, kwargs | added), with_kwargs=True
                    )
                    hooks.enter_context(hook)
            return torch.func.functional_call(
                self._predictor,
                {f"transformer.{name}": value for name, value in state.items()},
                (torch.atleast_2d(ids),),
                {"use_cache": False, **options},
            )


def _additive(mask: torch.Tensor, length: int) -> torch.Tensor:
    mask = torch.as_tensor(mask)
    if mask.dtype != torch.bool or mask.shape != (length, length):
        message = tr("The mask must be boolean, with the shape {shape}.")
        raise ValueError(message.format(shape=(length, length)))
    allowed = mask.tril()
    if not allowed.any(dim=-1).all():
        raise ValueError(tr("The mask leaves a query with no key to attend to."))
    return torch.where(allowed, 0.0, -torch.inf)[None, None]


def _label(text: str) -> str:
    drawable = "".join(c if c.isprintable() and c <= LAST_DRAWABLE else "?" for c in text)
    return drawable.strip() or "_"
