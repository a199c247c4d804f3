"""The rules of 12-long-context."""

from typing import Any

import numpy as np

from qkv_grader.authoring import Call, Compare, Mistake, Rng, call, exercise, rule

from .drivers_latent import rebuilt
from .drivers_memory import on_long_causal_text, on_long_text

Array = np.ndarray
Summary = tuple[Array, Array, Array]

BLOCKED = -np.inf
# The exercise states these. Every catalogued answer makes the call, so it has few tiles.
LONG_TEXT, LONG_TILE = 500, 50

LARGE_SCORES = Mistake(
    "blocks-fail-on-large-scores",
    "Your answer goes wrong for scores far above or below 0.",
    "Whatever goes into `exp` should be a score, or a top, minus the largest one of its row.",
)
EMPTY_ROW = Mistake(
    "blocks-fail-on-empty-row",
    "Your answer goes wrong for a query that has no allowed key.",
    "Its top is -inf, and its total and mix are 0. Follow such a row through each of your lines.",
)
LONG_CALL = Mistake(
    "tiles-fail-on-long-text",
    "On 500 tokens, your function goes over the memory budget or gives other values.",
    "Print the shape of each array that you make. None should have both an axis for all the "
    "queries and one for all the keys.",
)
RAGGED = Mistake(
    "tiles-fail-at-the-edge",
    "Your answer goes wrong when `tile` does not divide the number of queries or keys.",
    "The last tile is smaller then. Take its size from the slices themselves.",
)
CAUSAL = Mistake(
    "tiles-fail-when-causal",
    "Your answer goes wrong with `causal=True`.",
    "For 4 tokens in tiles of 2, print each tile's mask. Side by side they should make one "
    "triangle.",
)


def readable(start: int, rows: int, columns: int) -> Array:
    """Multiples of 0.5 from -1.5 to 1.5 in no regular order, for the public examples."""
    index = np.arange(rows * columns).reshape(rows, columns) + 11 * start
    return (index**3 % 59 % 7 - 3) / 2


def block(rng: Rng, n_queries: int, n_keys: int, d_v: int, dtype: Any = np.float64) -> list[Array]:
    shapes = [(n_queries, n_keys), (n_keys, d_v)]
    return [rng.normal(size=shape).astype(dtype) for shape in shapes]


@exercise("summarize_block")
class TestSummarizeBlock:
    @rule(
        "Each row gives its largest score, the sum of its shifted powers, and their mix of V.",
        weight=4,
        essential=True,
        examples=[
            call(np.array([[1.0, 0.0, -1.0], [0.5, 2.0, 1.0]]), readable(0, 3, 4)),
            call(np.array([[1.0, 0.0], [-2.0, -0.5]]), np.array([[10.0, 1.0], [20.0, 3.0]])),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        S, V = block(rng, 3, 5, 2)
        S[1] = -0.5 - np.abs(S[1])
        compare(call(S, V), call(*block(rng, 4, 4, 4, np.float32)))

    @rule(
        "A score of -inf counts for nothing, and a row of them gives -inf, 0 and zeros.",
        weight=2,
        examples=[call(np.array([[1.0, BLOCKED, 0.5], [BLOCKED] * 3]), readable(0, 3, 4))],
        cause=EMPTY_ROW,
    )
    def test_blocked(self, compare: Compare, rng: Rng) -> None:
        S, V = block(rng, 4, 3, 2)
        S[2] = -0.5 - np.abs(S[2])
        compare(call(np.where(np.tri(4, 3, -1), S, BLOCKED), V), call(np.full((1, 3), BLOCKED), V))

    @rule(
        "Scores may lie anywhere from -1e6 to 1e6.",
        examples=[
            call(np.array([[1000.0, 999.0, 998.0], [-1000.0, -1001.0, -999.0]]), readable(0, 3, 4))
        ],
        cause=LARGE_SCORES,
    )
    def test_large_scores(self, compare: Compare, rng: Rng) -> None:
        S, V = block(rng, 2, 4, 3)
        compare(call(S + np.array([[9e5], [-9e5]]), V).using(scale=1e6))


def summary(*rows: list[float]) -> Summary:
    """Each row is a query's top, its total, and then its mix."""
    top, total, mix = np.split(np.array(rows, dtype=float), [1, 2], axis=1)
    return top, total, mix


def drawn(rng: Rng, tops: list[float], d_v: int, dtype: Any = np.float64) -> Summary:
    """A summary whose tops lie near these."""
    near = np.array(tops)[:, None]
    top = near + rng.uniform(-0.4, 0.4, near.shape)
    total = np.where(near > BLOCKED, rng.uniform(1, 3, near.shape), 0)
    mix = total * rng.normal(size=(len(tops), d_v))
    return top.astype(dtype), total.astype(dtype), mix.astype(dtype)


EMPTY = [BLOCKED, 0, 0, 0]


@exercise("merge_blocks")
class TestMergeBlocks:
    @rule(
        "The result is the summary of both blocks' keys together, whichever has the larger top.",
        weight=4,
        essential=True,
        examples=[
            call(
                summary([1, 1.5, 10, 2, 1], [2, 2, 4, -1, 0]),
                summary([2, 1, 30, 1, 2], [-1, 3, 6, 5, 1]),
            ),
            call(summary([-1, 2, 1, 3], [3, 1, 2, 0]), summary([-2, 1.5, 4, 1], [4, 2, 1, 5])),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(drawn(rng, [1, -2, 3], 4), drawn(rng, [2, -3, 1], 4)),
            call(drawn(rng, [0, 2], 2, np.float32), drawn(rng, [1, 1], 2, np.float32)),
        )

    @rule(
        "A query may have no allowed key in one block, or in both.",
        weight=2,
        examples=[
            call(summary(EMPTY, EMPTY, [1, 2, 3, 4]), summary([-2, 1.5, 5, 1], EMPTY, EMPTY))
        ],
        cause=EMPTY_ROW,
    )
    def test_empty(self, compare: Compare, rng: Rng) -> None:
        first, second = [BLOCKED, BLOCKED, -2, 1, BLOCKED], [1, BLOCKED, BLOCKED, 2, -2]
        compare(call(drawn(rng, first, 3), drawn(rng, second, 3)))

    @rule(
        "Tops may lie anywhere from -1e6 to 1e6.",
        examples=[
            call(
                summary([1000, 2, 1, 3], [-1000, 1, 2, 5], [-1000, 1, 1, 1]),
                summary([999, 1, 4, 1], [-999, 2, 1, 1], [1000, 3, 2, 4]),
            )
        ],
        cause=LARGE_SCORES,
    )
    def test_large_tops(self, compare: Compare, rng: Rng) -> None:
        first, second = [9e5, -9e5, -9e5, 9e5], [9e5 + 1, -9e5 - 1, 9e5, -9e5]
        compare(call(drawn(rng, first, 3), drawn(rng, second, 3)).using(scale=1e6))


def head(
    rng: Rng | None, n_queries: int, n_keys: int, d_k: int = 3, d_v: int = 3
) -> tuple[Array, ...]:
    """Q, K and V. Without `rng`, readable ones."""
    shapes = [(n_queries, d_k), (n_keys, d_k), (n_keys, d_v)]
    if rng is None:
        return tuple(readable(start, *shape) for start, shape in enumerate(shapes))
    return tuple(rng.normal(size=shape) for shape in shapes)


def far_from_zero(rng: Rng | None, first: float, second: float) -> Call:
    """Query 1 has scores near these in its two tiles, and query 0 near their negatives."""
    _, K, V = head(rng, 2, 4, 1, 1)
    K += np.repeat([first, second], 2)[:, None]
    return call(np.array([[-1.0], [1.0]]), K, V, 2).using(scale=abs(first))


def causal_and_far_below_zero(rng: Rng | None) -> Call:
    _, K, V = head(rng, 2, 2, 1, 1)
    return call(np.ones((2, 1)), K - 9e5, V, 2, causal=True).using(scale=1e6)


@exercise("tiled_attention", shortcuts=["torch.nn.functional.scaled_dot_product_attention"])
class TestTiledAttention:
    @rule(
        "The result is softmax(Q Kᵀ / √d_k) V.",
        weight=3,
        essential=True,
        examples=[call(*head(None, 4, 4), 2)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        single = (part.astype(np.float32) for part in head(rng, 4, 4, 2, 2))
        compare(call(*head(rng, 9, 9, 4, 4), 3), call(*single, 2))

    @rule(
        "n_q may differ from n_k, and d_v from d_k.",
        examples=[call(*head(None, 2, 4, 3, 1), 2), call(*head(None, 4, 2, 2, 3), 2)],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        compare(call(*head(rng, 2, 6, 3, 5), 2), call(*head(rng, 3, 2, 4, 1), 1))

    @rule(
        "tile need not divide n_q or n_k, and may exceed them.",
        weight=2,
        examples=[call(*head(None, 3, 3, 2, 2), 2), call(*head(None, 2, 2), 3)],
        cause=RAGGED,
    )
    def test_ragged(self, compare: Compare, rng: Rng) -> None:
        compare(call(*head(rng, 8, 8), 3), call(*head(rng, 2, 2), 5))

    @rule(
        "With causal=True, a query sees the keys up to its own position.",
        weight=2,
        examples=[call(*head(None, 4, 4), 2, causal=True)],
        cause=CAUSAL,
    )
    def test_causal(self, compare: Compare, rng: Rng) -> None:
        compare(call(*head(rng, 9, 9), 3, causal=True))

    @rule(
        "With causal=True and fewer queries than keys, the queries are the last positions.",
        examples=[
            call(*head(None, 2, 4), 2, causal=True),
            call(*head(None, 2, 5), 2, causal=True),
        ],
    )
    def test_after_a_cache(self, compare: Compare, rng: Rng) -> None:
        compare(call(*head(rng, 5, 7), 3, causal=True), call(*head(rng, 1, 4), 2, causal=True))

    @rule(
        "Scores may lie anywhere from -1e6 to 1e6.",
        examples=[far_from_zero(None, 1000, 1000), far_from_zero(None, 1000, -1000)],
        cause=LARGE_SCORES,
    )
    def test_large_scores(self, compare: Compare, rng: Rng) -> None:
        compare(far_from_zero(rng, 9e5, 9e5), far_from_zero(rng, 9e5, -9e5))

    @rule(
        "With causal=True, a later key gets no weight even if the scores are near -1e6.",
        examples=[causal_and_far_below_zero(None)],
    )
    def test_causal_and_low_scores(self, compare: Compare, rng: Rng) -> None:
        compare(causal_and_far_below_zero(rng))

    # These two are the dearest calls, so a search for a mend should come to them last.
    @rule(
        "On 500 tokens in tiles of 50, it gives that result with less than 2 MB in use at once.",
        weight=3,
        essential=True,
        examples=[call(LONG_TEXT, LONG_TILE, 0).using(on_long_text)],
        cause=LONG_CALL,
    )
    def test_memory(self, compare: Compare, rng: Rng) -> None:
        compare(call(LONG_TEXT, LONG_TILE, int(rng.integers(1, 2**31))).using(on_long_text))

    @rule(
        "The memory budget also holds with causal=True.",
        examples=[call(LONG_TEXT, LONG_TILE).using(on_long_causal_text)],
    )
    def test_causal_memory(self, compare: Compare) -> None:
        compare(call(LONG_TEXT, LONG_TILE).using(on_long_causal_text))


@exercise("window_mask")
class TestWindowMask:
    @rule(
        "A query sees the latest `window` keys, its own among them, and none after it.",
        weight=3,
        essential=True,
        examples=[call(5, 5, 2, 0), call(6, 6, 3, 0)],
    )
    def test_window(self, compare: Compare, rng: Rng) -> None:
        n_tokens = int(rng.integers(11, 15))
        compare(call(n_tokens, n_tokens, 4, 0), call(9, 9, int(rng.integers(5, 7)), 0))

    @rule(
        "It also sees the first n_sinks keys, except those that come after it.",
        weight=3,
        examples=[call(7, 7, 3, 2), call(5, 5, 2, 1)],
    )
    def test_sinks(self, compare: Compare, rng: Rng) -> None:
        n_tokens = int(rng.integers(11, 15))
        compare(call(n_tokens, n_tokens, 5, 3), call(8, 8, 2, 4))

    @rule(
        "With fewer queries than keys, the queries are the last positions.",
        weight=2,
        examples=[call(2, 6, 3, 0), call(1, 5, 2, 1)],
    )
    def test_after_a_cache(self, compare: Compare, rng: Rng) -> None:
        compare(call(3, int(rng.integers(11, 15)), 4, 2), call(1, 9, 3, 0))

    @rule(
        "window may be 1, and window and n_sinks may exceed n_k.",
        examples=[call(3, 3, 1, 0), call(3, 3, 5, 0), call(3, 3, 1, 4)],
    )
    def test_ends(self, compare: Compare, rng: Rng) -> None:
        n = int(rng.integers(4, 7))
        compare(call(n, n, 1, 0), call(n, n, n + 2, 0), call(n, n, 2, n + 1), call(1, 1, 1, 0))


def fit(rng: Rng | None, n: int, d: int, d_k: int, d_v: int, rank: int) -> Call:
    shapes = [(n, d), (d, d_k), (d, d_v)]
    if rng is None:
        X, W_k, W_v = (readable(start + 1, *shape) for start, shape in enumerate(shapes))
    else:
        X, W_k, W_v = (rng.normal(size=shape) for shape in shapes)
    return call(X, W_k, W_v, rank).using(view=rebuilt)


@exercise("compress_kv")
class TestCompressKv:
    @rule(
        "The rebuilt keys and values of X, side by side, are the best approximation of [K | V] "
        "with that rank.",
        weight=4,
        essential=True,
        examples=[fit(None, 5, 4, 3, 3, 2), fit(None, 4, 4, 2, 2, 2)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(fit(rng, 9, 5, 4, 4, 3), fit(rng, 6, 6, 3, 3, 2))

    @rule(
        "d_v may differ from d_k, and X may have fewer rows than columns.",
        examples=[fit(None, 5, 4, 1, 3, 2), fit(None, 3, 4, 2, 2, 2)],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        compare(fit(rng, 8, 6, 5, 2, 3), fit(rng, 4, 7, 3, 3, 2))

    @rule(
        "rank may be anything from 1 to the least of n, d and d_k + d_v.",
        examples=[fit(None, 4, 3, 2, 2, 1), fit(None, 4, 3, 2, 2, 3)],
    )
    def test_ranks(self, compare: Compare, rng: Rng) -> None:
        compare(fit(rng, 6, 4, 3, 3, 1), fit(rng, 7, 5, 2, 2, 4), fit(rng, 6, 4, 3, 3, 4))
