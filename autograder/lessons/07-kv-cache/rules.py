"""The rules of 07-kv-cache."""

from typing import Any

import numpy as np

from qkv.drivers.autograd import gradients
from qkv_grader.authoring import Call, Compare, Mistake, Rng, call, exercise, rule
from qkv_grader.authoring.tensors import counting, extreme_layer, halves, normal, projections
from qkv_grader.authoring.torch_mistakes import GRADIENTS, LARGE_SCORES, OTHER_SIZES

from .drivers import toy_step_gradients, with_toy_step

FIRST_CALL = Mistake(
    "cached-fails-without-cache",
    "Your layer goes wrong at the start of a text, when the cache is None.",
    "There are no past tokens then, and several new ones still need a mask.",
)
SEVERAL_TOKENS = Mistake(
    "cached-fails-on-chunks",
    "Your layer goes wrong when several new tokens arrive together.",
    "Print your weights for three cached tokens and two new ones, beside the lesson's table of "
    "the mask. Then check how you split and join the heads.",
)
SHORT_CHUNK = Mistake(
    "loop-fails-on-short-chunk",
    "Your loop goes wrong when `chunk_size` does not divide T.",
    "Follow it by hand for five tokens in chunks of two. The last call gets one token.",
)


def step(
    rng: Rng | None,
    shape: tuple[int, int, int],
    n_past: int,
    *heads: int,
    widths: tuple[int, int] | None = None,
    dtype: Any = np.float64,
) -> Call:
    """A call on new tokens of `shape`, after `n_past` others. Without `rng`, a readable one.

    `heads` is H, or H and G. `widths` is (d_k, d_v), by default d_model / H for both.
    """
    B, _, d_model = shape
    H, G = heads[0], heads[-1]
    d_k, d_v = widths or (d_model // H, d_model // H)

    def draw(start: int, *size: int) -> np.ndarray:
        return halves(start, *size) if rng is None else normal(rng, *size, dtype=dtype)

    cache = (draw(5, B, G, n_past, d_k), draw(6, B, G, n_past, d_v)) if n_past else None
    weights = projections(rng, d_model, H * d_k, G * d_k, G * d_v, H * d_v, dtype=dtype)
    return call(draw(0, *shape), cache, *weights, *heads)


def extreme(rng: Rng | None, limit: float, dtype: Any, n_new: int, *heads: int) -> Call:
    """Two heads with scores near +limit and -limit, and two tokens in the cache."""
    X, W_q, W_k, W_v, W_o = extreme_layer(rng, 2 + n_new, limit, dtype)
    cache = tuple((X[:, :2] @ W).swapaxes(1, 2)[..., None] for W in (W_k, W_v))
    return call(X[:, 2:], cache, W_q, W_k, W_v, W_o, *heads).using(scale=limit)


@exercise("cached_attention")
class TestCachedAttention:
    @rule(
        "A new token attends to the cached tokens and to itself, and joins the end of the cache.",
        weight=4,
        essential=True,
        examples=[step(None, (1, 1, 4), 2, 2), step(None, (2, 1, 6), 1, 2)],
    )
    def test_one_token(self, compare: Compare, rng: Rng) -> None:
        compare(step(rng, (2, 1, 12), 5, 3), step(rng, (3, 1, 10), 1, 2, dtype=np.float32))

    @rule(
        "With the cache None, the result is causal attention over the new tokens.",
        weight=2,
        examples=[step(None, (1, 3, 4), 0, 2), step(None, (1, 1, 2), 0, 1)],
        cause=FIRST_CALL,
    )
    def test_first_call(self, compare: Compare, rng: Rng) -> None:
        compare(step(rng, (2, 5, 12), 0, 3), step(rng, (1, 1, 4), 0, 2))

    @rule(
        "Several new tokens each see the whole cache, the new tokens before them, and themselves.",
        weight=2,
        examples=[step(None, (1, 2, 4), 3, 2), step(None, (1, 3, 4), 1, 2)],
        cause=SEVERAL_TOKENS,
    )
    def test_chunks(self, compare: Compare, rng: Rng) -> None:
        compare(
            step(rng, (2, 5, 12), 7, 3),
            step(rng, (3, 4, 10), 1, 2, dtype=np.float32),
            step(rng, (1, 2, 6), 2, 2),
        )

    @rule(
        "d_v may differ from d_k, and neither need be d_model / H.",
        examples=[
            step(None, (1, 1, 2), 2, 2, widths=(2, 3)),
            step(None, (1, 1, 2), 2, 1, widths=(3, 3)),
        ],
        cause=OTHER_SIZES,
    )
    def test_widths(self, compare: Compare, rng: Rng) -> None:
        compare(
            step(rng, (2, 1, 7), 5, 3, widths=(4, 6)), step(rng, (1, 1, 5), 3, 1, widths=(2, 2))
        )

    @rule(
        "The result is right for scores up to ±1e4 in float32 and ±1e6 in float64.",
        examples=[extreme(None, 1e4, np.float32, 1, 2), extreme(None, 1e6, np.float64, 2, 2)],
        cause=LARGE_SCORES,
    )
    def test_large_scores(self, compare: Compare, rng: Rng) -> None:
        compare(extreme(rng, 1e4, np.float32, 1, 2), extreme(rng, 1e6, np.float64, 3, 2))

    @rule(
        "Gradients flow from the output to x_new and to all four matrices.",
        examples=[step(None, (1, 1, 4), 2, 2).using(gradients)],
        cause=GRADIENTS,
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(
            step(rng, (2, 1, 6), 4, 3).using(gradients), step(rng, (2, 4, 6), 0, 3).using(gradients)
        )


def decoding(X: np.ndarray, chunk_size: int) -> Call:
    return call(X, chunk_size).using(with_toy_step)


@exercise("decode_in_chunks")
class TestDecodeInChunks:
    @rule(
        "Each chunk goes to step once, with the latest cache. The result is all the outputs and "
        "the last cache.",
        weight=3,
        essential=True,
        examples=[decoding(counting(1, 4, 1) + 1, 2), decoding(counting(2, 3, 2), 1)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            decoding(normal(rng, 2, 12, 5), 4), decoding(normal(rng, 3, 4, 2, dtype=np.float32), 1)
        )

    @rule(
        "The last chunk holds what is left, and chunk_size may exceed T.",
        weight=2,
        examples=[decoding(counting(1, 5, 1) + 1, 2), decoding(counting(1, 2, 1) + 1, 3)],
        cause=SHORT_CHUNK,
    )
    def test_leftovers(self, compare: Compare, rng: Rng) -> None:
        compare(
            decoding(normal(rng, 2, 7, 4), 3),
            decoding(normal(rng, 2, 8, 3), 5),
            decoding(normal(rng, 1, 1, 3), 4),
        )

    @rule(
        "The output stays differentiable.",
        examples=[call(counting(1, 4, 1), 2).using(toy_step_gradients)],
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(call(normal(rng, 2, 6, 4), 3).using(toy_step_gradients))


@exercise("kv_cache_bytes")
class TestKvCacheBytes:
    @rule(
        "The size is that of K and V together, in bytes, over all layers, heads and tokens.",
        weight=2,
        essential=True,
        examples=[call(3, 4, 8, 10), call(5, 3, 7, 11)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(call(3, 5, 64, int(rng.integers(70, 900))), call(32, 12, 128, 100_003))

    @rule("Each text in the batch has its own cache.", examples=[call(3, 4, 8, 10, batch=5)])
    def test_batch(self, compare: Compare, rng: Rng) -> None:
        compare(call(6, 12, 64, 100, batch=int(rng.integers(7, 12))))

    @rule(
        "A stored number takes bytes_per_value bytes.",
        examples=[call(3, 4, 8, 10, bytes_per_value=4)],
    )
    def test_number_size(self, compare: Compare, rng: Rng) -> None:
        n_tokens = int(rng.integers(70, 900))
        compare(call(6, 12, 64, n_tokens, bytes_per_value=4), call(1, 1, 3, 1, bytes_per_value=1))


@exercise("share_kv_heads")
class TestShareKvHeads:
    @rule(
        "Each head of kv is repeated for H / G neighbouring query heads.",
        weight=4,
        essential=True,
        examples=[call(counting(1, 2, 1, 2), 6), call(counting(2, 3, 2, 1), 6)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(normal(rng, 3, 2, 5, 4), 6), call(normal(rng, 2, 4, 3, 5, dtype=np.float32), 8)
        )

    @rule(
        "G may be 1, or equal to H.",
        examples=[call(counting(1, 1, 1, 2), 3), call(counting(1, 2, 1, 2), 2)],
    )
    def test_ends(self, compare: Compare, rng: Rng) -> None:
        compare(call(normal(rng, 1, 1, 1, 3), 4), call(normal(rng, 2, 3, 4, 5), 3))

    @rule(
        "The result stays differentiable.",
        examples=[call(counting(1, 2, 1, 2), 4).using(gradients)],
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(call(normal(rng, 3, 2, 5, 4), 6).using(gradients))


@exercise("grouped_attention")
class TestGroupedAttention:
    @rule(
        "Neighbouring query heads share a head of keys and values, and the cache keeps G heads.",
        weight=4,
        essential=True,
        examples=[step(None, (1, 1, 8), 2, 4, 2), step(None, (2, 1, 6), 0, 6, 2)],
    )
    def test_one_token(self, compare: Compare, rng: Rng) -> None:
        compare(
            step(rng, (3, 1, 24), 4, 6, 2),
            step(rng, (2, 1, 12), 1, 6, 3, dtype=np.float32),
            step(rng, (1, 1, 12), 0, 4, 2),
        )

    @rule(
        "Several new tokens attend causally, with or without a cache.",
        weight=2,
        examples=[step(None, (1, 3, 4), 0, 2, 1), step(None, (1, 2, 4), 3, 2, 1)],
        cause=SEVERAL_TOKENS,
    )
    def test_chunks(self, compare: Compare, rng: Rng) -> None:
        compare(step(rng, (3, 5, 24), 0, 6, 2), step(rng, (2, 3, 12), 5, 6, 3))

    @rule(
        "G may be 1 or H, d_v may differ from d_k, and neither need be d_model / H.",
        examples=[
            step(None, (1, 1, 2), 2, 2, 1, widths=(2, 3)),
            step(None, (1, 1, 2), 2, 2, 2, widths=(3, 3)),
        ],
        cause=OTHER_SIZES,
    )
    def test_widths(self, compare: Compare, rng: Rng) -> None:
        compare(
            step(rng, (2, 1, 7), 5, 3, 1, widths=(4, 6)),
            step(rng, (1, 1, 5), 3, 2, 2, widths=(3, 3)),
        )

    @rule(
        "The result is right for scores up to ±1e4 in float32 and ±1e6 in float64.",
        examples=[extreme(None, 1e4, np.float32, 1, 2, 2), extreme(None, 1e6, np.float64, 2, 2, 2)],
        cause=LARGE_SCORES,
    )
    def test_large_scores(self, compare: Compare, rng: Rng) -> None:
        compare(extreme(rng, 1e4, np.float32, 1, 2, 2), extreme(rng, 1e6, np.float64, 3, 2, 2))

    @rule(
        "Gradients flow from the output to x_new and to all four matrices.",
        examples=[step(None, (1, 1, 4), 2, 2, 1).using(gradients)],
        cause=GRADIENTS,
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(
            step(rng, (2, 1, 8), 3, 4, 2).using(gradients),
            step(rng, (2, 3, 8), 0, 4, 2).using(gradients),
        )
