"""The steps of the exercises of 12-long-context."""

import math

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of

Array = np.ndarray
Summary = tuple[Array, Array, Array]


def finite(top: Array) -> Array:
    return np.where(np.isfinite(top), top, 0)


@steps_of("summarize_block")
def summarize_block(S: Array, V: Array) -> Steps:
    top = S.max(axis=1, keepdims=True)
    yield step("the tops", "Each row has its own largest score.", top=[top, top[:, 0]])
    powers = np.exp(S - finite(top))
    yield step(
        "the powers", "Subtract the row's top from each score, then take `exp`.", powers=powers
    )
    yield step(
        "the total and the mix",
        "The total is the sum of a row's powers. The mix weights V by them, with no division.",
    )


@steps_of("merge_blocks")
def merge_blocks(first: Summary, second: Summary) -> Steps:
    top = np.maximum(first[0], second[0])
    yield step("the new top", "In each row it is the larger of the two tops.", top=top)
    yield step(
        "the two factors",
        "A block's factor is `exp` of its own top minus the new top.",
        first_factor=np.exp(first[0] - finite(top)),
        second_factor=np.exp(second[0] - finite(top)),
    )
    yield step("the sums", "Multiply each block's total and mix by its factor, then add.")


@steps_of("tiled_attention")
def tiled_attention(Q: Array, K: Array, V: Array, tile: int, causal: bool = False) -> Steps:
    # Tiles come in any order, so only the first one is looked for. A wrong mask may lie in any
    # of them, and would be taken for a fault of the merging.
    if causal:
        return
    S = Q @ K.T / math.sqrt(Q.shape[1])
    yield step(
        "the first tile's scores",
        "They are some queries times some keys, divided by √d_k.",
        optional=True,
        scores=[S[:tile, :tile], S[:tile], S[:, :tile]],
    )
    yield step(
        "the merging",
        "Each row of tiles has its own running summary. Divide its mix by its total at the end.",
    )


@steps_of("window_mask")
def window_mask(n_q: int, n_k: int, window: int, n_sinks: int) -> Steps:
    past = np.tri(n_q, n_k, n_k - n_q, dtype=bool)
    yield step(
        "the causal mask",
        "The queries are the last positions, and none sees a key after its own.",
        optional=True,
        causal=past,
    )
    yield step("the window and the sinks", "Of the past, keep what is recent or is a sink.")


@steps_of("compress_kv")
def compress_kv(X: Array, W_k: Array, W_v: Array, rank: int) -> Steps:
    both = X @ np.hstack([W_k, W_v])
    yield step(
        "the keys and values side by side",
        "Each row holds one token's key and then its value.",
        both=[both, both.T],
    )
    yield step(
        "the three matrices",
        "Going down takes a token to its coordinates along the strongest directions. Going up "
        "takes those back to a key and a value.",
    )
