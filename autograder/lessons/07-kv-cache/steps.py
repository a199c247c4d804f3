"""The steps of the exercises of 07-kv-cache."""

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of
from qkv_grader.authoring.attention_steps import heads, in_heads, projections, through_the_heads

Array = np.ndarray


@steps_of("cached_attention", "grouped_attention")
def layer(
    x_new: Array,
    cache: tuple[Array, Array] | None,
    W_q: Array,
    W_k: Array,
    W_v: Array,
    W_o: Array,
    n_heads: int,
    n_kv_heads: int | None = None,
) -> Steps:
    n_groups = n_kv_heads or n_heads
    yield projections(XW_q=x_new @ W_q, XW_k=x_new @ W_k, XW_v=x_new @ W_v)
    Q = in_heads(x_new @ W_q, n_heads)
    K, V = (in_heads(x_new @ W, n_groups) for W in (W_k, W_v))
    yield heads(Q, K, V)
    if cache is not None:
        K, V = (np.concatenate(both, axis=2) for both in zip(cache, (K, V), strict=True))
        yield step(
            "the longer cache",
            "The new keys and values come after the cached ones, along the axis of the tokens.",
            all_K=K,
            all_V=V,
        )
    if n_groups != n_heads:
        K, V = (np.repeat(one, n_heads // n_groups, axis=1) for one in (K, V))
        yield step(
            "the shared heads",
            "Neighbouring query heads share a head of keys and values.",
            optional=True,
            shared_K=K,
            shared_V=V,
        )
    n_new, n_keys = Q.shape[2], K.shape[2]
    yield from through_the_heads(Q, K, V, np.tri(n_new, n_keys, n_keys - n_new, dtype=bool))
