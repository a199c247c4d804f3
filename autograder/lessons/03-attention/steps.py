"""The steps of the exercises of 03-attention."""

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of
from qkv_grader.authoring.attention_steps import mixing, projections, weights_of

Array = np.ndarray


@steps_of("project")
def project(X: Array, W_q: Array, W_k: Array, W_v: Array) -> Steps:
    yield step("the queries", "They are X times W_q, with X on the left.", Q=X @ W_q)
    yield step("the keys", "They are X times W_k, with X on the left.", K=X @ W_k)
    yield step("the values", "They are X times W_v, with X on the left.", V=X @ W_v)
    yield step("what is returned", "Return all three, in the order that the exercise gives.")


@steps_of("attention")
def attention(Q: Array, K: Array, V: Array, mask: Array | None = None) -> Steps:
    yield from weights_of(Q, K, mask)
    yield mixing()


@steps_of("self_attention")
def self_attention(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Steps:
    mask = np.tri(X.shape[-2], dtype=bool) if causal else None
    yield from cross_attention(X, X, W_q, W_k, W_v, mask)


@steps_of("cross_attention")
def cross_attention(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Array | None = None
) -> Steps:
    Q, K, V = X @ W_q, memory @ W_k, memory @ W_v
    yield projections(Q=Q, K=K, V=V)
    yield from attention(Q, K, V, mask)
