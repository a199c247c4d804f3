"""The rules of 09-positions."""

import math
from typing import Any

import numpy as np

from qkv.mistakes import FAILS_ON_BATCHES
from qkv_grader.authoring import Call, Compare, Mistake, Rng, call, exercise, rule

from .drivers import last_output, with_narrow_layer, with_powers, with_running_total

FAR_POSITIONS = Mistake(
    "rope-fails-far-out",
    "Your rotation goes wrong at large positions.",
    "An angle can be as large as its position. Keep the angles in float64, and set no limit on "
    "the positions.",
)
FIRST_CALL = Mistake(
    "rope-layer-fails-without-cache",
    "Your layer goes wrong at the start of a text, when the cache is None.",
    "The positions then start at 0, and several new tokens still need a mask.",
)
SEVERAL_TOKENS = Mistake(
    "rope-layer-fails-on-chunks",
    "Your layer goes wrong when several new tokens follow a cache.",
    "Print the positions and the mask for three cached tokens and two new ones, and compare them "
    "with the lesson's table.",
)
OTHER_WIDTHS = Mistake(
    "rope-layer-fails-on-other-widths",
    "Your layer goes wrong when a head's width is not d_model / H.",
    "Take d_k and d_v from the projected arrays. They may differ from each other.",
)


def draw(rng: Rng | None, *shape: int, start: int = 0, dtype: Any = np.float64) -> np.ndarray:
    """Random numbers. Without `rng`, readable ones: halves from -1 to 1, in no regular order."""
    if rng is not None:
        return rng.standard_normal(shape).astype(dtype)
    index = np.arange(math.prod(shape)).reshape(shape) + 7 * start + 2
    return ((index**3 % 53 % 5 - 2) / 2).astype(dtype)


def counting(*shape: int, dtype: Any = np.float64) -> np.ndarray:
    return np.arange(1, math.prod(shape) + 1, dtype=dtype).reshape(shape)


def shuffling(X: Any, *order: int, driver: Any = with_running_total) -> Call:
    return call(np.asarray(X), np.array(order)).using(driver)


@exercise("order_gaps")
class TestOrderGaps:
    @rule(
        "Entry i is the largest absolute change in the output of the token that lands in row i.",
        weight=4,
        essential=True,
        examples=[
            shuffling([[1.0, 0.0], [2.0, -5.0], [4.0, 3.0]], 2, 0, 1),
            shuffling([[1.0, -2, 0], [3, 1, -7], [-4, 2, 1], [6, 5, 2]], 1, 3, 0, 2),
            shuffling([[1.0, -2, 0], [3, 1, -7], [-4, 2, 1]], 1, 2, 0),
            call(counting(3, 2), np.array([2, 0, 1]), power=2).using(with_powers),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            shuffling(draw(rng, 7, 4), 3, 0, 6, 1, 5, 2, 4),
            shuffling(draw(rng, 5, 5, dtype=np.float32), 2, 4, 1, 0, 3),
            call(draw(rng, 4, 3), np.array([3, 0, 1, 2]), power=2).using(with_powers),
        )

    @rule(
        "The layer's output may have another width than X, and any size may be 1.",
        examples=[shuffling(counting(3, 2), 1, 2, 0, driver=with_narrow_layer)],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        compare(
            shuffling(draw(rng, 4, 2), 2, 0, 3, 1, driver=with_narrow_layer),
            shuffling(draw(rng, 1, 3), 0),
        )


@exercise("sinusoidal_positions")
class TestSinusoidalPositions:
    @rule(
        "Row t holds the sine and then the cosine of each pair's angle at position t.",
        weight=4,
        essential=True,
        examples=[call(3, 4), call(4, 6), call(4, 4)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(call(5, 2 * int(rng.integers(4, 9))), call(6, 6))

    @rule("The frequencies come from base.", examples=[call(3, 4, base=25.0)])
    def test_base(self, compare: Compare, rng: Rng) -> None:
        compare(call(5, 8, base=float(rng.integers(20, 500))), call(3, 10, base=500))

    @rule("There may be one position, or one pair.", examples=[call(1, 4), call(3, 2)])
    def test_smallest(self, compare: Compare) -> None:
        compare(call(1, 6), call(5, 2))


@exercise("rope")
class TestRope:
    # Up to the last rule, positions are small enough that float32 angles break no other.
    @rule(
        "Columns 2i and 2i + 1 of each row are turned anticlockwise, by its position times the "
        "frequency of pair i.",
        weight=5,
        essential=True,
        examples=[
            call(np.tile([1.0, 0.0, 0.0, 2.0], (3, 1)), np.arange(3)),
            call(counting(2, 6), np.arange(2)),
            call(counting(4, 4), np.arange(4)),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(draw(rng, 5, 8), np.arange(5)),
            call(draw(rng, 6, 6, dtype=np.float32), np.arange(6)),
            call(draw(rng, 3, 2), np.arange(3)),
        )

    @rule(
        "Positions may be any whole numbers: in any order, repeated or negative.",
        weight=2,
        examples=[
            call(counting(1, 4), np.array([3])),
            call(counting(3, 4), np.array([2, -1, 2])),
        ],
    )
    def test_positions(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(draw(rng, 5, 6, dtype=np.float32), np.array([17, 3, -8, 3, 0])),
            call(draw(rng, 1, 4, dtype=np.float32), rng.integers(5, 40, 1)),
            call(draw(rng, 1, 4, dtype=np.float32), np.array([2])),
        )

    @rule(
        "Batch axes may come first.",
        examples=[call(counting(2, 3, 4), np.arange(3)), call(counting(1, 2, 2, 4), np.arange(2))],
        cause=FAILS_ON_BATCHES,
    )
    def test_batches(self, compare: Compare, rng: Rng) -> None:
        compare(call(draw(rng, 2, 3, 5, 8), np.arange(5)), call(draw(rng, 4, 4, 4), np.arange(4)))

    @rule(
        "The frequencies come from base.",
        examples=[call(counting(2, 4), np.arange(2), base=25.0)],
    )
    def test_base(self, compare: Compare, rng: Rng) -> None:
        x = draw(rng, 4, 6)
        compare(call(x, np.arange(4), base=int(rng.integers(20, 500))), call(x, np.arange(4), 5e4))

    @rule(
        "The result is right for positions up to 1,000,000, with float32 input too.",
        examples=[call(counting(2, 6, dtype=np.float32), np.array([0, 999_999]))],
        cause=FAR_POSITIONS,
    )
    def test_far_positions(self, compare: Compare, rng: Rng) -> None:
        positions = np.append(0, rng.integers(500_000, 1_000_000, 6))
        compare(call(draw(rng, 7, 12, dtype=np.float32), positions))


@exercise("halves_to_neighbours")
class TestHalvesToNeighbours:
    @rule(
        "Columns i and i + d_k / 2 of a head become its columns 2i and 2i + 1.",
        weight=3,
        essential=True,
        examples=[call(counting(1, 6) - 1, 1), call(counting(2, 8), 1), call(counting(6, 6), 1)],
    )
    def test_one_head(self, compare: Compare, rng: Rng) -> None:
        compare(call(draw(rng, 5, 10), 1), call(draw(rng, 8, 8, dtype=np.float32), 1))

    @rule(
        "Each head is converted by itself, and keeps its place.",
        weight=3,
        examples=[call(counting(1, 12) - 1, 2), call(counting(2, 12), 3)],
    )
    def test_heads(self, compare: Compare, rng: Rng) -> None:
        compare(call(draw(rng, 5, 24), 3), call(draw(rng, 12, 12), 2), call(draw(rng, 3, 8), 4))


def layer_call(
    rng: Rng | None,
    shape: tuple[int, int, int],
    n_past: int,
    n_heads: int,
    widths: tuple[int, int] | None = None,
    dtype: Any = np.float64,
    **options: float,
) -> Call:
    """New tokens of `shape`, after `n_past` others. `widths` is (d_k, d_v)."""
    B, _, d_model = shape
    d_k, d_v = widths or (d_model // n_heads, d_model // n_heads)
    shapes = [(d_model, n_heads * d) for d in (d_k, d_k, d_v)] + [(n_heads * d_v, d_model)]
    weights = [draw(rng, *size, start=i, dtype=dtype) for i, size in enumerate(shapes, 1)]
    if rng is not None:
        weights = [W / math.sqrt(len(W)) for W in weights]
    cache = tuple(
        draw(rng, B, n_heads, n_past, d, start=i, dtype=dtype) for i, d in enumerate((d_k, d_v), 5)
    )
    x_new = draw(rng, *shape, dtype=dtype)
    return call(x_new, cache if n_past else None, *weights, n_heads, **options)


@exercise("rope_attention")
class TestRopeAttention:
    @rule(
        "A new token's query and key are rotated in each head, to its position in the whole text. "
        "The cache holds rotated keys and plain values.",
        weight=5,
        essential=True,
        examples=[layer_call(None, (1, 1, 4), 2, 1), layer_call(None, (2, 1, 8), 3, 2)],
    )
    def test_one_token(self, compare: Compare, rng: Rng) -> None:
        compare(
            layer_call(rng, (2, 1, 18), 4, 3), layer_call(rng, (3, 1, 8), 5, 2, dtype=np.float32)
        )

    @rule(
        "With the cache None, the positions start at 0 and attention is causal.",
        weight=2,
        examples=[layer_call(None, (1, 3, 8), 0, 2)],
        cause=FIRST_CALL,
    )
    def test_first_call(self, compare: Compare, rng: Rng) -> None:
        compare(layer_call(rng, (2, 5, 12), 0, 3), layer_call(rng, (1, 1, 4), 0, 2))

    @rule(
        "Several new tokens each have their own position, and see the cache, the new tokens "
        "before them, and themselves.",
        weight=2,
        examples=[layer_call(None, (1, 2, 8), 3, 2), layer_call(None, (1, 3, 4), 1, 1)],
        cause=SEVERAL_TOKENS,
    )
    def test_chunks(self, compare: Compare, rng: Rng) -> None:
        compare(
            layer_call(rng, (2, 5, 12), 7, 3, dtype=np.float32),
            layer_call(rng, (1, 2, 8), 2, 2),
            layer_call(rng, (2, 4, 8), 1, 2),
        )

    # The last token sees every key, so a fault of the mask does not break this rule too.
    @rule(
        "The frequencies come from base.",
        examples=[
            layer_call(None, (1, 1, 4), 2, 1, base=25.0),
            layer_call(None, (1, 2, 4), 0, 1, base=25.0).using(view=last_output),
        ],
    )
    def test_base(self, compare: Compare, rng: Rng) -> None:
        base = float(rng.integers(20, 200))
        compare(
            layer_call(rng, (2, 1, 12), 3, 2, base=base),
            layer_call(rng, (2, 4, 6), 0, 1, base=base).using(view=last_output),
        )

    @rule(
        "d_v may differ from d_k, and neither need be d_model / H.",
        examples=[
            layer_call(None, (1, 1, 3), 2, 2, widths=(4, 3)),
            layer_call(None, (1, 2, 3), 0, 2, widths=(4, 3)).using(view=last_output),
        ],
        cause=OTHER_WIDTHS,
    )
    def test_widths(self, compare: Compare, rng: Rng) -> None:
        compare(*(layer_call(rng, (2, 1, 7), n_past, 3, widths=(6, 5)) for n_past in (4, 0)))
