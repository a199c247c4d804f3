"""The steps of the exercises of 05-multi-head."""

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of
from qkv_grader.authoring.attention_steps import heads, in_heads, projections, through_the_heads

Array = np.ndarray


@steps_of("split_heads")
def split_heads(x: Array, n_heads: int) -> Steps:
    yield step(
        "the cut into heads",
        "Only the last axis is cut, into one run of columns for each head.",
        by_token=in_heads(x, n_heads).swapaxes(1, 2),
    )
    yield step(
        "the move of the heads", "The axis of the heads changes places with that of the tokens."
    )


@steps_of("concat_heads")
def concat_heads(h: Array) -> Steps:
    yield step(
        "the move of the heads",
        "The axis of the heads changes places with that of the tokens.",
        by_token=h.swapaxes(1, 2),
    )
    yield step("the merge", "The last two axes become one, and the others stay.")


@steps_of("multi_head_attention")
def multi_head_attention(
    X: Array,
    W_q: Array,
    W_k: Array,
    W_v: Array,
    W_o: Array,
    n_heads: int,
    mask: Array | None = None,
) -> Steps:
    yield projections(XW_q=X @ W_q, XW_k=X @ W_k, XW_v=X @ W_v)
    Q, K, V = (in_heads(X @ W, n_heads) for W in (W_q, W_k, W_v))
    yield heads(Q, K, V)
    yield from through_the_heads(Q, K, V, mask)
