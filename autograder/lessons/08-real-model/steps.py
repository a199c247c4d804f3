"""The steps of the exercises of 08-real-model."""

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of
from qkv_grader.authoring.attention_steps import heads, in_heads, through_the_heads

Array = np.ndarray


def forms(W_q: Array, W_k: Array) -> Steps:
    yield step(
        "each head's M",
        "It is W_q times the transpose of W_k, head by head, and has the shape (d, d).",
        M=W_q @ W_k.swapaxes(-1, -2),
    )


@steps_of("gpt2_attention")
def gpt2_attention(
    X: Array, W_attn: Array, b_attn: Array, W_proj: Array, b_proj: Array, n_heads: int
) -> Steps:
    fused = X @ W_attn + b_attn
    yield step("the fused projection", "It is X times W_attn, plus b_attn.", fused=fused)
    Q, K, V = (in_heads(block, n_heads) for block in np.split(fused, 3, axis=-1))
    yield heads(Q, K, V)
    yield from through_the_heads(Q, K, V, np.tri(X.shape[1], dtype=bool))


@steps_of("head_ranks")
def head_ranks(W_q: Array, W_k: Array) -> Steps:
    yield from forms(W_q, W_k)
    yield step("the ranks", "Each head gets the rank of its own M.")


@steps_of("head_asymmetry")
def head_asymmetry(W_q: Array, W_k: Array) -> Steps:
    yield from forms(W_q, W_k)
    M = W_q @ W_k.swapaxes(-1, -2)
    gaps = M - M.swapaxes(-1, -2)
    yield step("the gaps", "Each M is compared with its own transpose.", gaps=[gaps, -gaps])
    yield step(
        "the ratio", "Divide the Frobenius norm of the gaps by twice that of M, head by head."
    )


@steps_of("previous_token_scores")
def previous_token_scores(P: Array) -> Steps:
    yield step(
        "the weights on the previous token",
        "They lie just under the diagonal of the last two axes.",
        under=P.diagonal(-1, -2, -1),
    )
    yield step("the mean", "Each matrix gets the mean of its own T − 1 such weights.")
