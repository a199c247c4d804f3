"""The steps of the exercises of 10-run-gpt2."""

import math
from typing import Any

import numpy as np
from scipy.special import log_softmax, softmax

from qkv_grader.authoring import Steps, step, steps_of
from qkv_grader.authoring.attention_steps import heads, in_heads, mixing, weights_of

Array = np.ndarray
Parameters = dict[str, Any]


def normed(X: Array, p: Parameters, name: str) -> Array:
    standard = (X - X.mean(-1, keepdims=True)) / np.sqrt(X.var(-1, keepdims=True) + 1e-5)
    return standard * p[f"gain_{name}"] + p[f"bias_{name}"]


def projected(X: Array, p: Parameters, name: str) -> Array:
    return X @ p[f"W_{name}"] + p[f"b_{name}"]


def in_roles(X: Array, p: Parameters, n_heads: int) -> list[Array]:
    return [in_heads(projected(X, p, role)[None], n_heads)[0] for role in "qkv"]


def attended(X: Array, p: Parameters, n_heads: int) -> Array:
    Q, K, V = in_roles(X, p, n_heads)
    scores = Q @ K.swapaxes(1, 2) / math.sqrt(Q.shape[-1])
    P = softmax(np.where(np.tri(len(X), dtype=bool), scores, -np.inf), axis=-1)
    return projected(np.hstack(P @ V), p, "o")


def gelu(x: Array) -> Array:
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


@steps_of("embed")
def embed(ids: Array, W_token: Array, W_position: Array) -> Steps:
    yield step("the tokens' rows", "Each id picks its row of W_token.", tokens=W_token[ids])
    yield step(
        "the positions' rows",
        "A text of T tokens takes the first T rows of W_position.",
        positions=W_position[: len(ids)],
    )
    yield step("the sum", "The two are added, entry by entry.")


@steps_of("layer_norm")
def layer_norm(X: Array, gain: Array, bias: Array, eps: float = 1e-5) -> Steps:
    centred, variance = X - X.mean(-1, keepdims=True), X.var(-1, keepdims=True)
    yield step("the centred rows", "Each row loses its own mean.", centred=centred)
    yield step(
        "the variance",
        "It is the mean of a centred row's squares: their sum, divided by d.",
        optional=True,
        variance=[variance, variance[:, 0]],
    )
    yield step(
        "the rescaling, with gain and bias",
        "Divide the centred row by the root of variance + eps, multiply by the gain, and add the "
        "bias.",
    )


@steps_of("self_attention")
def self_attention(X: Array, p: Parameters, n_heads: int) -> Steps:
    yield step(
        "the projections",
        "Each is X times its own matrix, plus its own bias.",
        all_Q=projected(X, p, "q"),
        all_K=projected(X, p, "k"),
        all_V=projected(X, p, "v"),
    )
    Q, K, V = in_roles(X, p, n_heads)
    yield heads(Q, K, V)
    mixed = (yield from weights_of(Q, K, np.tri(len(X), dtype=bool))) @ V
    yield mixing(heads=mixed)
    yield step(
        "the joined heads",
        "Move the heads back behind the tokens, and only then lay each token's heads end to end.",
        joined=np.hstack(mixed),
    )
    yield step("the output projection", "The joined heads are multiplied by W_o, and get b_o.")


@steps_of("block")
def block(X: Array, p: Parameters, n_heads: int) -> Steps:
    read = normed(X, p, "1")
    yield step("the first normalisation", "It takes X, gain_1 and bias_1.", first=read)
    written = attended(read, p, n_heads)
    yield step("the attention", "It reads the normalised copy.", attended=written)
    X = X + written
    yield step(
        "the stream after attention",
        "The attention's output is added to X itself, not to the normalised copy.",
        stream=X,
    )
    read = normed(X, p, "2")
    yield step(
        "the second normalisation",
        "It takes the stream after attention, gain_2 and bias_2.",
        second=read,
    )
    yield step(
        "the MLP's first projection",
        "It is the second normalised copy times W_up, plus b_up.",
        up=projected(read, p, "up"),
    )
    # GELU is no step of its own: its two forms are too close for a step to tell apart.
    yield step(
        "the rest of the MLP",
        "Apply the tanh form of GELU, project with W_down and b_down, and add that to the stream.",
    )


@steps_of("gpt2_logits")
def gpt2_logits(ids: Array, params: Parameters, n_heads: int) -> Steps:
    X = params["W_token"][ids] + params["W_position"][: len(ids)]
    yield step("the embedding", "The stream starts as tokens plus positions.", embedded=X)
    for p in params["blocks"]:
        X = X + attended(normed(X, p, "1"), p, n_heads)
        X = X + projected(gelu(projected(normed(X, p, "2"), p, "up")), p, "down")
    yield step("the blocks", "Each block takes what the one before it returned.", stream=X)
    yield step(
        "the final normalisation",
        "It comes once, after the last block, with gain_final and bias_final.",
        final=normed(X, params, "final"),
    )
    yield step("the logits", "Each row takes its dot product with every row of W_token.")


@steps_of("token_losses")
def token_losses(logits: Array, ids: Array) -> Steps:
    logs = log_softmax(logits, axis=-1)
    yield step(
        "the logarithms of the probabilities",
        "Each row of logits gets one softmax, over the vocabulary, and then the logarithm.",
        optional=True,
        logs=[logs, logs[:-1]],
    )
    yield step("the losses", "Row t is read at the column ids[t + 1], and the sign is changed.")
