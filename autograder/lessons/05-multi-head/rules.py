"""The rules of 05-multi-head."""

from typing import Any

import numpy as np

from qkv.drivers.autograd import gradients
from qkv_grader.authoring import Call, Compare, Mistake, Rng, call, exercise, rule
from qkv_grader.authoring.tensors import (
    counting,
    extreme_layer,
    halves,
    normal,
    projections,
    stored_as,
    tensor,
)
from qkv_grader.authoring.torch_mistakes import GRADIENTS, LARGE_SCORES, OTHER_SIZES


@exercise("split_heads")
class TestSplitHeads:
    @rule(
        "Head h takes columns h·D up to (h+1)·D of every token, in the shape (B, H, T, D).",
        weight=4,
        essential=True,
        examples=[call(counting(1, 3, 4), 2), call(counting(2, 2, 6), 3)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(call(normal(rng, 2, 5, 12), 3), call(normal(rng, 3, 7, 8, dtype=np.float32), 4))

    @rule(
        "Any axis may have length 1.",
        examples=[call(counting(1, 1, 2), 2), call(counting(1, 2, 3), 1)],
    )
    def test_length_one(self, compare: Compare, rng: Rng) -> None:
        compare(call(normal(rng, 1, 1, 3), 3), call(normal(rng, 2, 3, 4), 1))

    @rule(
        "The result stays differentiable.", examples=[call(counting(1, 2, 4), 2).using(gradients)]
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(call(normal(rng, 2, 3, 8), 2).using(gradients))


def as_split(heads: np.ndarray) -> np.ndarray:
    """Laid out in memory as `split_heads` leaves it, where even `view` can merge the heads."""
    return stored_as(heads, 0, 2, 1, 3)


@exercise("concat_heads")
class TestConcatHeads:
    @rule(
        "A token's row is its heads laid end to end, which undoes split_heads.",
        weight=4,
        essential=True,
        examples=[call(as_split(counting(1, 2, 3, 2))), call(as_split(counting(2, 3, 2, 2)))],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(as_split(normal(rng, 2, 3, 5, 4))),
            call(as_split(normal(rng, 3, 4, 2, 5, dtype=np.float32))),
        )

    @rule(
        "It works however the tensor lies in memory, and with axes of length 1.",
        weight=2,
        examples=[call(counting(1, 2, 2, 3)), call(counting(1, 1, 1, 2))],
    )
    def test_layouts(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(normal(rng, 2, 3, 5, 4)),
            call(stored_as(normal(rng, 2, 4, 3, 5), 3, 1, 2, 0)),
            call(normal(rng, 1, 1, 1, 3)),
            call(normal(rng, 1, 3, 2, 1)),
        )

    @rule(
        "The result stays differentiable.",
        examples=[call(as_split(counting(1, 2, 2, 2))).using(gradients)],
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(call(as_split(normal(rng, 2, 3, 5, 4))).using(gradients))


@exercise("head_weights")
class TestHeadWeights:
    @rule(
        "A head owns one run of D columns, with every row. Heads count from 0.",
        weight=3,
        essential=True,
        examples=[call(counting(4, 4), 2, 1), call(counting(6, 6), 3, 0)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(normal(rng, 12, 12), 3, 1),
            call(normal(rng, 8, 8), 4, 3),
            call(normal(rng, 6, 6, dtype=np.float32), 2, 0),
        )

    @rule(
        "W need not be square, and a head may have one column or all of them.",
        examples=[call(counting(3, 6), 3, 1), call(counting(2, 3), 3, 2)],
    )
    def test_widths(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(normal(rng, 6, 15), 3, 2),
            call(normal(rng, 7, 4), 4, 1),
            call(normal(rng, 1, 3), 1, 0),
        )

    @rule(
        "The result stays differentiable.", examples=[call(counting(4, 4), 2, 0).using(gradients)]
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(call(normal(rng, 6, 6), 3, 1).using(gradients))


def layer(
    rng: Rng | None,
    shape: tuple[int, int, int],
    n_heads: int,
    widths: tuple[int, int] | None = None,
    mask: Any = None,
    dtype: Any = np.float64,
) -> Call:
    """A call on X of `shape`, with `widths` as (d_k, d_v). Without `rng`, a readable one."""
    d_model = shape[-1]
    key, value = (n_heads * width for width in widths) if widths else (d_model, d_model)
    X = halves(0, *shape) if rng is None else normal(rng, *shape, dtype=dtype)
    weights = projections(rng, d_model, key, key, value, value, dtype=dtype)
    if mask is None:
        return call(X, *weights, n_heads)
    return call(X, *weights, n_heads, mask=tensor(mask, bool))


def mixed_mask(rng: Rng, *shape: int) -> np.ndarray:
    """Every row allows two keys and blocks the others, and no row is like the next."""
    *leading, n_keys = shape
    rows = np.arange(np.prod(leading, dtype=int))
    starts = (rows + rows // n_keys + rng.integers(n_keys)).reshape(*leading, 1)
    return (np.arange(n_keys) - starts) % n_keys < 2


def extreme(rng: Rng | None, limit: float, dtype: Any, masked: bool) -> Call:
    n_tokens = 2 if rng is None else 4
    options = {"mask": tensor(np.tri(n_tokens), bool)} if masked else {}
    return call(*extreme_layer(rng, n_tokens, limit, dtype), 2, **options).using(scale=limit)


SMALL = (1, 3, 4)
CAUSAL = np.tri(3)
FIRST_ROW_BLOCKED = np.tri(3, k=-1)

WITH_MASK = Mistake(
    "layer-fails-with-mask",
    "Your layer goes wrong when it is given a mask.",
    "Print the scores just before the softmax. They should be -inf exactly where the mask is "
    "False.",
)
MASK_SHAPE = Mistake(
    "layer-fails-on-mask-shape",
    "Your layer goes wrong for some masks whose shape is not (T, T).",
    "The mask already broadcasts to (B, H, T, T), lining up from the right. Use it as it comes.",
)
BLOCKED_ROW = Mistake(
    "layer-fails-on-blocked-row",
    "When a query has nothing allowed, your output or its gradients go wrong.",
    "Print the weights for such a mask. That query's row should be all zeros, and set without "
    "overwriting the softmax's result in place.",
)


@exercise(
    "multi_head_attention",
    shortcuts=[
        "torch.nn.functional.multi_head_attention_forward",
        "torch._native_multi_head_attention",
    ],
)
class TestMultiHeadAttention:
    @rule(
        "Each head attends on its own, scaled by √d_k, and W_o mixes the concatenated heads.",
        weight=4,
        essential=True,
        examples=[layer(None, SMALL, 2), layer(None, (2, 2, 6), 2)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(layer(rng, (2, 5, 12), 3), layer(rng, (3, 4, 10), 2, dtype=np.float32))

    @rule(
        "d_v may differ from d_k, neither need be d_model / H, and any axis may have length 1.",
        examples=[
            layer(None, (1, 3, 2), 2, (2, 3)),
            layer(None, (1, 3, 2), 2, (3, 3)),
            layer(None, (1, 1, 2), 1),
        ],
        cause=OTHER_SIZES,
    )
    def test_widths(self, compare: Compare, rng: Rng) -> None:
        compare(
            layer(rng, (2, 5, 7), 3, (4, 6)),
            layer(rng, (1, 4, 6), 1, (2, 2)),
            layer(rng, (3, 1, 4), 2, (3, 1)),
        )

    @rule(
        "Gradients flow back to X and to all four matrices.",
        examples=[layer(None, SMALL, 2).using(gradients)],
        cause=GRADIENTS,
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(layer(rng, (2, 4, 6), 3).using(gradients))

    @rule(
        "A key that the mask marks False gets weight 0, and the allowed keys share the rest.",
        weight=2,
        examples=[layer(None, SMALL, 2, mask=CAUSAL), layer(None, SMALL, 2, mask=CAUSAL.T)],
        cause=WITH_MASK,
    )
    def test_masks(self, compare: Compare, rng: Rng) -> None:
        compare(layer(rng, (2, 5, 12), 3, mask=mixed_mask(rng, 5, 5)))

    @rule(
        "The mask may have any shape that broadcasts to (B, H, T, T).",
        examples=[
            layer(None, (2, 3, 4), 2, mask=[[[[1, 1, 0]]], [[[0, 1, 1]]]]),
            layer(None, (2, 3, 4), 2, mask=[CAUSAL, CAUSAL.T]),
        ],
        cause=MASK_SHAPE,
    )
    def test_mask_shapes(self, compare: Compare, rng: Rng) -> None:
        compare(
            layer(rng, (2, 5, 12), 3, mask=mixed_mask(rng, 2, 1, 5, 5)),
            layer(rng, (2, 5, 12), 3, mask=mixed_mask(rng, 2, 1, 1, 5)),
            layer(rng, (2, 5, 12), 3, mask=mixed_mask(rng, 2, 3, 5, 5)),
            # With B = H, a mask lined up with the wrong axis gives wrong values and no error.
            layer(rng, (2, 5, 6), 2, mask=mixed_mask(rng, 2, 5, 5)),
            # Two axes at least: torch's own attention, a correct method, refuses fewer.
            layer(rng, (2, 5, 6), 2, (3, 4), mask=mixed_mask(rng, 1, 5)),
        )

    @rule(
        "A query with nothing allowed gets all-zero weights, with no NaN in output or gradients.",
        examples=[
            layer(None, SMALL, 2, mask=FIRST_ROW_BLOCKED),
            layer(None, SMALL, 2, mask=FIRST_ROW_BLOCKED).using(gradients),
        ],
        cause=BLOCKED_ROW,
    )
    def test_blocked_rows(self, compare: Compare, rng: Rng) -> None:
        in_one_head = mixed_mask(rng, 2, 3, 5, 5)
        in_one_head[1, 2, 3] = False
        compare(
            layer(rng, (2, 4, 6), 3, mask=[[1], [0], [1], [1]]),
            layer(rng, (2, 5, 12), 3, mask=in_one_head).using(gradients),
        )

    @rule(
        "The result is right for scores up to ±1e4 in float32 and ±1e6 in float64.",
        examples=[
            extreme(None, 1e4, np.float32, masked=False),
            extreme(None, 1e6, np.float64, masked=True),
        ],
        cause=LARGE_SCORES,
    )
    def test_large_scores(self, compare: Compare, rng: Rng) -> None:
        compare(
            extreme(rng, 1e4, np.float32, masked=False), extreme(rng, 1e6, np.float64, masked=True)
        )


@exercise("attention_parameter_count")
class TestAttentionParameterCount:
    @rule(
        "The count is that of the weights in W_q, W_k, W_v and W_o, over all heads.",
        weight=2,
        essential=True,
        examples=[call(8, 2, 4, 4), call(10, 3, 2, 2)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        n_heads, width = int(rng.integers(3, 7)), int(rng.integers(7, 30))
        compare(
            call(n_heads * width, n_heads, width, width),
            call(n_heads * width + 5, n_heads, width, width),
        )

    @rule("d_v may differ from d_k.", examples=[call(8, 2, 3, 5)])
    def test_widths(self, compare: Compare, rng: Rng) -> None:
        d_model, width = int(rng.integers(50, 90)), int(rng.integers(7, 20))
        compare(call(d_model, 5, width, width + 3), call(d_model, 1, width + 4, width))

    @rule("Every layer has its own four matrices.", examples=[call(8, 2, 4, 4, n_layers=3)])
    def test_layers(self, compare: Compare, rng: Rng) -> None:
        compare(call(768, 12, 64, 64, n_layers=int(rng.integers(5, 12))))
