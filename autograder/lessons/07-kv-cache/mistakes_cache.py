"""Wrong ways to keep, read and share the cache in `cached_attention` and `grouped_attention`."""

import math
from typing import Any

import torch
from torch import Tensor

from qkv.mistakes import NO_GRADIENT
from qkv_grader.authoring import Mistake, edits_of, right

from .mistakes_groups import NOT_REPEATED, ONE_FOR_ALL, TILED
from .mistakes_layer import causal_weights, join_heads, split_heads


def extend(old: Tensor | None, new: Tensor) -> Tensor:
    return new if old is None else torch.cat([old, new], dim=2)


def share(kv: Tensor, n_heads: int) -> Tensor:
    return kv.repeat_interleave(n_heads // kv.shape[1], dim=1)


def attend(Q: Tensor, K: Tensor, V: Tensor) -> Tensor:
    n_heads, d_k = Q.shape[1], Q.shape[-1]
    scores = Q @ share(K, n_heads).mT / math.sqrt(d_k)  # (B, H, T_new, T)
    return causal_weights(scores) @ share(V, n_heads)  # (B, H, T_new, d_v)


@right("grouped_attention")
def layer(
    x_new: Tensor,
    cache: Any,
    W_q: Tensor,
    W_k: Tensor,
    W_v: Tensor,
    W_o: Tensor,
    n_heads: int,
    n_kv_heads: int,
) -> tuple[Tensor, Any]:
    K_old, V_old = cache or (None, None)
    Q = split_heads(x_new @ W_q, n_heads)  # (B, H, T_new, d_k)
    K_new = split_heads(x_new @ W_k, n_kv_heads)  # (B, G, T_new, d_k)
    V_new = split_heads(x_new @ W_v, n_kv_heads)  # (B, G, T_new, d_v)
    K = extend(K_old, K_new)  # (B, G, T, d_k)
    V = extend(V_old, V_new)  # (B, G, T, d_v)
    heads = attend(Q, K, V)
    output = join_heads(heads) @ W_o
    return output, (K, V)


def cached_attention(
    x_new: Tensor, cache: Any, W_q: Tensor, W_k: Tensor, W_v: Tensor, W_o: Tensor, n_heads: int
) -> tuple[Tensor, Any]:
    return layer(x_new, cache, W_q, W_k, W_v, W_o, n_heads, n_heads)


both = edits_of(cached_attention, layer)
plain = edits_of(cached_attention)
grouped = edits_of(layer)

both.wrong(
    "cache-does-not-grow",
    "The cache that you return does not join the new tokens to the old ones.",
    "The next call needs all the tokens so far. Return the keys and values that you attended over.",
    keeps_only_new={"output, (K, V)": "output, (K_new, V_new)"},
    keeps_only_old={"output, (K, V)": "output, cache or (K, V)"},
    returns_the_argument={"output, (K, V)": "output, cache"},
)
both.wrong(
    "cache-not-read",
    "The cached tokens have no effect on your output.",
    "Join the cached keys and values to the new ones before you take the scores, and use the "
    "joined tensors.",
    ignores_cache={"extend(K_old, K_new)": "K_new", "extend(V_old, V_new)": "V_new"},
    stores_without_reading={"attend(Q, K, V)": "attend(Q, K_new, V_new)"},
)
both.wrong(
    "cache-extended-too-late",
    "You attend over the cache before the new tokens are in it.",
    "Append the new keys and values first, and attend afterwards.",
    reads_only_old={"attend(Q, K, V)": "attend(Q, K_old, V_old) if cache else attend(Q, K, V)"},
)
both.wrong(
    "cache-newest-first",
    "You put the new tokens in front of the cached ones.",
    "The cache runs from oldest to newest, and the mask relies on that order.",
    prepends={"[old, new]": "[new, old]"},
)
both.wrong(
    "cache-joined-on-wrong-axis",
    "You join the cache and the new tokens along an axis that does not count tokens.",
    "After the split, the axes are (sample, head, token, feature), counted from 0.",
    joins_heads={"dim=2": "dim=1"},
    joins_features={"dim=2": "dim=-1"},
    joins_samples={"dim=2": "dim=0"},
)
both.wrong(
    "cache-joined-before-split",
    "You join the cache, which has four axes, to new keys or values that have three.",
    "The cache is already in heads. Split the new keys and values before you append them.",
    joins_before_splitting={
        "extend(K_old, K_new)": "split_heads(extend(K_old, x_new @ W_k), n_kv_heads)"
    },
)
plain.wrong(
    Mistake(
        "cache-assigned-into",
        "You assign to a part of a tuple, such as the cache, and a tuple cannot be changed.",
        "Leave the cache that was passed in as it is, and return a new pair.",
        signs=r"\]\)? \S?= ",
    ),
    assigns_into_the_pair={
        "return output, (K, V)": """
            if cache is None:
                return output, (K, V)
            cache[0], cache[1] = K, V
            return output, cache
        """
    },
)
SWAPPED = Mistake(
    "cache-pair-swapped",
    "You take the cached keys for values, or the values for keys.",
    "The pair is (K, V), both when you unpack it and when you return it.",
)
both.wrong(
    SWAPPED,
    returns_values_first={"output, (K, V)": "output, (V, K)"},
    reads_values_first={"K_old, V_old": "V_old, K_old"},
)
plain.wrong(SWAPPED, reads_keys_twice={"extend(V_old, V_new)": "extend(K_old, V_new)"})
plain.wrong(
    "cache-values-not-joined",
    "The values that you mix do not cover all the tokens so far.",
    "The values need extending as well as the keys. Mix the joined values, and return those in "
    "the cache.",
    joins_only_keys={"extend(V_old, V_new)": "V_new"},
)
both.wrong(
    "cache-wrong-form",
    "The cache does not come back in the form that the exercise asks for.",
    "Return two things: the output, and a pair (K, V). Each of the pair has the axes (sample, "
    "head, token, feature).",
    returns_three={"output, (K, V)": "output, K, V"},
    keeps_joined_heads={"output, (K, V)": "output, (join_heads(K), join_heads(V))"},
)
both.wrong(
    "cache-none-not-handled",
    "Your function fails on the first call, when the cache is None.",
    "There is nothing to unpack or join yet. The new keys and values are then the whole cache.",
    always_unpacks={"cache or (None, None)": "cache"},
    always_indexes={"cache or (None, None)": "cache[0], cache[1]"},
)
both.wrong(
    "cache-detached-too-early",
    "No gradient flows through the new keys and values.",
    "Only the cache that you return may be detached. Attend with the tensors that still have "
    "their history.",
    attends_over_detached={"attend(Q, K, V)": "attend(Q, K.detach(), V.detach())"},
)
both.wrong(NO_GRADIENT, without_gradients={"def layer": "@torch.no_grad()\ndef layer"})

# Sharing G heads of keys and values among H heads of queries

REPEAT = "kv.repeat_interleave(n_heads // kv.shape[1], dim=1)"
grouped.wrong(TILED, tiled={REPEAT: "kv.repeat(1, n_heads // kv.shape[1], 1, 1)"})
grouped.wrong(
    ONE_FOR_ALL,
    first_for_all={REPEAT: "kv[:, [0] * n_heads]"},
    mean_for_all={REPEAT: "kv.mean(1, keepdim=True).expand(-1, n_heads, -1, -1)"},
)
grouped.wrong(NOT_REPEATED, without_sharing={REPEAT: "kv"})
grouped.wrong(
    "cache-stores-repeated-heads",
    "You put the repeated heads in the cache: H of them, where it should hold G.",
    "Extend the cache while there are G heads, and return it like that. Share the heads out "
    "afterwards, under new names.",
    keeps_the_copies={"output, (K, V)": "output, (share(K, n_heads), share(V, n_heads))"},
    shares_before_appending={
        "extend(K_old, K_new)": "extend(K_old, share(K_new, n_heads))",
        "extend(V_old, V_new)": "extend(V_old, share(V_new, n_heads))",
    },
)
grouped.wrong(
    "kv-split-into-query-heads",
    "You cut the keys and values into `n_heads` heads.",
    "W_k and W_v make only `n_kv_heads` of them. The queries alone have `n_heads`.",
    splits_all_alike={"W_k, n_kv_heads": "W_k, n_heads", "W_v, n_kv_heads": "W_v, n_heads"},
)
