"""Wrong answers to `rope_attention`."""

import math
from typing import Any

import numpy as np
from scipy.special import softmax

from qkv_grader.authoring import edits_of

Array = np.ndarray


def split(x: Array, n_heads: int) -> Array:
    return x.reshape(*x.shape[:2], n_heads, -1).swapaxes(1, 2)


def join(heads: Array) -> Array:
    return heads.swapaxes(1, 2).reshape(heads.shape[0], heads.shape[2], -1)


def turn(x: Array, start: int, base: float) -> Array:
    n, d = x.shape[-2:]
    angles = np.outer(start + np.arange(n), base ** (-np.arange(0, d, 2) / d))
    points = (x[..., 0::2] + 1j * x[..., 1::2]) * np.exp(1j * angles)
    return np.stack([points.real, points.imag], axis=-1).reshape(x.shape)


def extend(old: Array | None, new: Array) -> Array:
    return new if old is None else np.concatenate([old, new], axis=2)


def rope_attention(
    x_new: Array,
    cache: Any,
    W_q: Array,
    W_k: Array,
    W_v: Array,
    W_o: Array,
    n_heads: int,
    base: float = 10000.0,
) -> tuple[Array, Any]:
    K_old, V_old = cache or (None, None)
    n_past = 0 if K_old is None else K_old.shape[2]
    start = n_past
    Q_new = split(x_new @ W_q, n_heads)
    K_new = split(x_new @ W_k, n_heads)
    V_new = split(x_new @ W_v, n_heads)
    Q = turn(Q_new, start, base)
    K = extend(K_old, turn(K_new, start, base))
    V = extend(V_old, V_new)
    scores = Q @ K.swapaxes(2, 3) / math.sqrt(Q.shape[-1])
    allowed = np.tri(Q.shape[2], K.shape[2], n_past, dtype=bool)
    P = softmax(np.where(allowed, scores, -np.inf), axis=-1)
    return join(P @ V) @ W_o, (K, V)


QUERIES, KEYS = "turn(Q_new, start, base)", "turn(K_new, start, base)"
ALL_KEYS = f"extend(K_old, {KEYS})"

layer = edits_of(rope_attention)
layer.wrong(
    "rope-positions-restart",
    "New tokens are rotated as if the text began with them.",
    "Their positions go on from the cached tokens: for the queries, for the keys and in the mask.",
    both={"start = n_past": "start = 0"},
    queries={QUERIES: "turn(Q_new, 0, base)"},
    keys={KEYS: "turn(K_new, 0, base)"},
    mask_too={"0 if K_old is None else K_old.shape[2]": "0"},
)
layer.wrong(
    "rope-positions-off-by-one",
    "The new tokens' positions are off by one.",
    "Three cached tokens stand at 0, 1 and 2. Where does the next one stand?",
    late={"start = n_past": "start = n_past + 1"},
    early={"start = n_past": "start = max(n_past - 1, 0)"},
)
layer.wrong(
    "rope-past-counts-new-tokens",
    "The positions of your new tokens start after the new tokens themselves.",
    "Count the cached tokens before you append to them.",
    after_appending={"start = n_past": "start = n_past + x_new.shape[1]"},
)
layer.wrong(
    "rope-new-tokens-share-a-position",
    "All the new tokens of a call are rotated to the same position.",
    "Each stands one place after the one before it, so `rope` needs a position for each.",
    one_position={"start + np.arange(n)": "np.full(n, start)"},
)
layer.wrong(
    "rope-past-from-wrong-axis",
    "You count the cached tokens along an axis that does not hold them.",
    "The cache is a pair, and each part has the axes (text, head, token, feature).",
    heads={"K_old.shape[2]": "K_old.shape[1]"},
)
layer.wrong(
    "rope-cached-keys-turned-again",
    "You rotate the cached keys a second time.",
    "They were rotated when they were new. Rotate the new keys before you append them.",
    after_appending={ALL_KEYS: "turn(extend(K_old, K_new), 0, base)"},
)
layer.wrong(
    "rope-cache-holds-plain-keys",
    "The new keys go into your cache without their rotation.",
    "In this exercise the cache holds rotated keys, so that later calls can use them as they are.",
    stores_plain={"(K, V)": "(extend(K_old, K_new), V)"},
    turns_on_reading={
        ALL_KEYS: "turn(extend(K_old, K_new), 0, base)",
        "(K, V)": "(extend(K_old, K_new), V)",
    },
)
layer.wrong(
    "rope-turns-values",
    "You rotate the values.",
    "Rotations cancel where a query meets a key. Nothing cancels that of a value.",
    values={"extend(V_old, V_new)": "extend(V_old, turn(V_new, start, base))"},
)
layer.wrong(
    "rope-left-out",
    "The queries or the new keys are not rotated.",
    "Both need it. The distance comes from the difference between their two turns.",
    keys={KEYS: "K_new"},
    both={QUERIES: "Q_new", KEYS: "K_new"},
)
layer.wrong(
    "rope-before-split",
    "You rotate whole rows, before they are split into heads.",
    "The frequencies then come from the width of all heads together. Split first, so that d is "
    "one head's width.",
    whole_rows={
        QUERIES: "split(turn(x_new @ W_q, start, base), n_heads)",
        KEYS: "split(turn(x_new @ W_k, start, base), n_heads)",
    },
)
layer.wrong(
    "rope-before-projection",
    "You rotate the tokens before you project them.",
    "The two rotations must meet in the dot product, with no matrix between them. Project first.",
    inputs={
        "Q_new = split(x_new @ W_q, n_heads)": """
            turned = turn(x_new, start, base)
            Q_new = split(turned @ W_q, n_heads)
        """,
        "x_new @ W_k": "turned @ W_k",
        QUERIES: "Q_new",
        KEYS: "K_new",
    },
)
layer.wrong(
    "rope-along-heads",
    "Your angles change from head to head, as if the heads were the tokens.",
    "`rope` expects the tokens on the last axis but one. Move the heads in front of them first.",
    heads_for_tokens={
        QUERIES: "turn(Q_new.swapaxes(1, 2), start, base).swapaxes(1, 2)",
        KEYS: "turn(K_new.swapaxes(1, 2), start, base).swapaxes(1, 2)",
    },
)
layer.wrong(
    "rope-base-not-passed",
    "`base` does not reach both of your rotations.",
    "Pass it on to `rope`, for the queries and for the keys.",
    neither={"start, base": "start, 10000.0"},
    only_with_a_cache={"start, base": "start, base if cache else 10000.0"},
)
layer.wrong(
    "rope-mask-not-shifted",
    "Your mask treats the new tokens as the first of the text.",
    "A query may see every key up to its own position, and that includes the whole cache.",
    top_left={"K.shape[2], n_past,": "K.shape[2], 0,"},
)
layer.wrong(
    "rope-mask-hides-self",
    "Your mask hides each new token from itself.",
    "A query may also see the key at its own position.",
    strict={"K.shape[2], n_past,": "K.shape[2], n_past - 1,"},
)
layer.wrong(
    "rope-mask-missing",
    "New tokens can see the new tokens that follow them.",
    "RoPE hides nothing. The causal mask is still needed.",
    unmasked={"np.where(allowed, scores, -np.inf)": "scores"},
)
layer.wrong(
    "rope-scores-scaled-wrongly",
    "Your scores are not divided by the square root of d_k.",
    "d_k is the width of one head's queries. A rotation changes no length, so the scale stays.",
    model_width={"math.sqrt(Q.shape[-1])": "math.sqrt(x_new.shape[-1])"},
)
layer.wrong(
    "rope-heads-not-moved",
    "You reshape between tokens and heads without swapping those two axes.",
    "A reshape keeps the order of the numbers. Heads are cut from a row first and moved "
    "afterwards, and joining undoes both.",
    split={"n_heads, -1).swapaxes(1, 2)": "n_heads, -1).reshape(len(x), n_heads, x.shape[1], -1)"},
    join={"heads.swapaxes(1, 2)": "heads"},
)
layer.wrong(
    "rope-cache-does-not-grow",
    "The cache that you return does not join the new tokens to the old ones.",
    "The next call needs all the tokens so far. Return the keys and values that you attended over.",
    only_new={"(K, V)": "(K[:, :, n_past:], V_new)"},
    only_old={"(K, V)": "cache or (K, V)"},
)
layer.wrong(
    "rope-cache-in-reverse",
    "You put the new tokens in front of the cached ones.",
    "Row t of the cache belongs to position t, and the mask relies on that.",
    new_first={"[old, new]": "[new, old]"},
)
