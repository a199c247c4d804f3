"""The steps of the exercises of 06-training."""

from typing import Any

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of
from qkv_grader.authoring.attention_steps import mixing, projections, weights_of

Array = np.ndarray


def stand_in_head(X: Array, W: Array) -> Array:
    """The output of the drivers' `StandInHead`."""
    return np.sin(X).cumsum(axis=-2) @ W


@steps_of("pointer_targets")
def pointer_targets(tokens: Array, payloads: Array) -> Steps:
    wanted = (tokens - 1) % tokens.shape[-1]
    yield step(
        "the wanted values",
        "Each token wants the value one less, and 0 wants n − 1.",
        wanted=wanted,
    )
    yield step(
        "their positions",
        "A value is not a position: look up where in the sequence each wanted value stands.",
        positions=np.take_along_axis(tokens.argsort(axis=-1), wanted, axis=-1),
    )
    yield step("the look-up", "Each target is the payload at that position.")


@steps_of("AttentionHead")
def head(
    X: Array, weights: dict[str, Array], variant: str, block_self: bool = False, **sizes: int
) -> Steps:
    made = {name[-1].upper(): X @ W for name, W in weights.items()}
    if made:
        yield projections(**made)
    Q = made.get("Q", X)
    allowed = ~np.eye(X.shape[-2], dtype=bool) if block_self else None
    yield from weights_of(Q, made.get("K", Q), allowed)
    yield mixing()


@steps_of("PointerModel")
def model(tokens: Array, payloads: Array, weights: dict[str, Array]) -> Steps:
    X = weights["token_embedding"][tokens] + weights["payload_embedding"][payloads]
    yield step("the input of the head", "It is the sum of the two embeddings.", X=X)
    yield step(
        "the head's output",
        "The head is called once, and its first result is its output.",
        output=stand_in_head(X, weights["head"]),
    )
    yield step(
        "the read-out", "The logits are the read-out of the head's output, with nothing after it."
    )


@steps_of("train_step")
def train_step(tables: dict[str, Array], batches: Any, optimizer: str, **settings: Any) -> Steps:
    tokens, payloads, targets = batches[0]
    logits = tables["by_token"][tokens] + tables["by_payload"][payloads]
    yield step("the logits", "They are the model's first result.", logits=logits)
    shifted = logits - logits.max(axis=-1, keepdims=True)
    logs = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    yield step(
        "the loss",
        "It is the mean cross-entropy of the raw logits, over every token of the batch.",
        loss=-np.take_along_axis(logs, targets[..., None], axis=-1).mean(),
    )
    yield step(
        "the update",
        "Fresh gradients of the loss must be in place when the optimizer steps. Then return the "
        "loss as a number.",
    )


@steps_of("residual_update")
def residual_update(X: Array, W_head: Array, W_o: Array) -> Steps:
    yield step(
        "what the head writes",
        "It is the head's output times W_o.",
        update=stand_in_head(X, W_head) @ W_o,
    )
    yield step("the sum", "What the head writes is added to X, and nothing follows.")
