"""The rules of 03-attention."""

from typing import Any

import numpy as np

from qkv.mistakes import FAILS_ON_BATCHES
from qkv_grader.authoring import Call, Compare, Mistake, Rng, call, exercise, rule

SHORTCUTS = ["torch.nn.functional.scaled_dot_product_attention"]
SCORE_LIMITS: dict[Any, float] = {np.float32: 1e4, np.float64: 1e6}
Arrays = tuple[np.ndarray, ...]

# Public examples. The square ones turn a confusion of axes into wrong values instead of an error.
TWO_BY_TWO = np.array([[1.0, 0.0], [0.5, 2.0]])
THREE_BY_TWO = np.array([[1.0, 2.0], [0.0, -1.0], [2.0, 0.5]])
TWO_BY_THREE = np.array([[1.0, 0.0, 0.5], [0.0, 1.0, -1.0]])
COLUMN = np.array([[1.0], [2.0], [4.0]])
SQUARE = (
    np.array([[1.0, 0.5], [0.0, 1.0]]),
    np.array([[0.5, -1.0], [1.0, 0.0]]),
    np.array([[2.0, 1.0], [0.5, 3.0]]),
)
NARROWING = (THREE_BY_TWO / 2, TWO_BY_THREE.T, COLUMN)
QKV = (TWO_BY_TWO, THREE_BY_TWO, COLUMN)
PAIR_OF_TWO = np.stack([TWO_BY_TWO, SQUARE[1]])
PAIR_OF_THREE = np.stack([THREE_BY_TWO, TWO_BY_THREE.T])
BATCHED_QKV = (PAIR_OF_TWO, PAIR_OF_THREE, np.stack([COLUMN, -COLUMN]))
CROSS = (TWO_BY_TWO, THREE_BY_TWO, *SQUARE)
BATCHED_CROSS = (PAIR_OF_TWO, PAIR_OF_THREE, *SQUARE)
MASK = np.array([[True, True, False], [False, True, True]])
SQUARE_MASK = np.array([[True, False, True], [True, True, False], [False, True, True]])
EMPTY_ROW = np.array([[True, False, True], [False, False, False]])
ONE = np.array([[1.0]])
LARGE_Q = np.array([[1000.0], [1000.0], [0.001]])
LARGE_K = np.array([[-900.0], [-899.999], [900.0]])
LARGE_MASK = np.array([[True, True, False], [True, True, False], [True, True, True]])
LARGE_X = np.hstack([LARGE_Q, LARGE_K, COLUMN])

# What a rule shows when it is the first to break and no catalogued answer matches.
OTHER_SHAPES = Mistake(
    "fails-on-other-shapes",
    "Your answer goes wrong for a batch, or for an axis of length 1.",
    "Count axes from the end, and keep those of length 1. Print each step's shape for the example.",
)
WITH_MASK = Mistake(
    "fails-with-mask",
    "Your answer goes wrong when something is blocked.",
    "The order is scores, scale, mask, softmax. Print what goes into the softmax: are the allowed "
    "scores unchanged, and the blocked ones out of the running?",
)
MASK_SHAPES = Mistake(
    "fails-on-mask-shapes",
    "Your answer goes wrong for some shapes of mask that broadcast to the scores.",
    "The mask may have fewer axes than the scores, or axes of length 1. Let NumPy broadcast it, "
    "and count its axes from the end.",
)
EMPTY_ROWS = Mistake(
    "fails-on-blocked-row",
    "Your answer goes wrong when a row has nothing allowed.",
    "Find such rows from the mask. Their weights and their output must both be all zeros.",
)
LARGE_SCORES = Mistake(
    "fails-on-large-scores",
    "Your answer goes wrong for very large or very negative scores.",
    "Check that each row is shifted before exp, that no score is cut off, and that no real score "
    "can lie below a blocked one.",
)


def masked(*args: Any, **kwargs: Any) -> Call:
    return call(*args, **kwargs).using(exact_zeros=True)


def tokens(rng: Rng, *shape: int) -> np.ndarray:
    return rng.normal(size=shape)


def matrices(rng: Rng, d: int, d_k: int, d_v: int, d_memory: int | None = None) -> Arrays:
    """W_q, W_k and W_v, small enough that softmax is no argmax."""
    shapes = [(d, d_k), (d_memory or d, d_k), (d_memory or d, d_v)]
    return tuple(rng.normal(size=shape) / np.sqrt(shape[0]) for shape in shapes)


def draw_qkv(rng: Rng, n_q: int, n_k: int, d_k: int, d_v: int, *batch: int) -> Arrays:
    return tuple(tokens(rng, *batch, *shape) for shape in [(n_q, d_k), (n_k, d_k), (n_k, d_v)])


def draw_cross(rng: Rng, n_q: int, n_k: int, *batch: int) -> Arrays:
    return tokens(rng, *batch, n_q, 7), tokens(rng, *batch, n_k, 7), *matrices(rng, 7, 6, 2)


def draw_mask(rng: Rng, *shape: int) -> np.ndarray:
    """Each row allows at least two keys and blocks at least one. Neighbouring rows differ."""
    *rows, n_k = shape
    counts = 2 + np.arange(int(np.prod(rows))).reshape(*rows, 1) % (n_k - 2)
    return rng.permuted(np.arange(n_k) < counts, axis=-1)


def lopsided_mask(rng: Rng) -> np.ndarray:
    """A square mask that is neither symmetric nor causal, with no empty row or column."""
    order = rng.permutation(4)
    band = np.eye(4, dtype=bool) | np.roll(np.eye(4, dtype=bool), 1, axis=1)
    return band[order][:, order]


def with_empty_row(mask: np.ndarray) -> np.ndarray:
    mask.reshape(-1, mask.shape[-1])[1] = False
    return mask


def draw_large(rng: Rng, dtype: type) -> Arrays:
    """Four tokens whose scores lie at both limits, yet close enough that weights stay mixed.

    The first two queries score the first two keys at the lower limit and the others at the upper.
    """
    Q, K, V = rng.uniform(-1, 1, size=(3, 4, 4))
    Q[:, 0] = np.array([1, 1, -1, 0]) * 128
    K[:, 0] = np.array([-1, -1, 1, 1]) * (SCORE_LIMITS[dtype] - 2) / 64
    return Q.astype(dtype), K.astype(dtype), V[:, :3].astype(dtype)


def selectors(*parts: np.ndarray) -> list[np.ndarray]:
    """The matrices that project `np.hstack(parts)` back onto each part."""
    ends = np.cumsum([part.shape[1] for part in parts])
    return np.split(np.eye(ends[-1], dtype=parts[0].dtype), ends[:-1], axis=1)


def as_cross(Q: np.ndarray, K: np.ndarray, V: np.ndarray) -> Arrays:
    """Arguments for cross_attention that project to Q, K and V, with inputs of equal width."""
    return np.hstack([Q, V]), np.hstack([K, V]), selectors(Q, V)[0], *selectors(K, V)


@exercise("project")
class TestProject:
    @rule(
        "The result is (Q, K, V), each the plain projection of X by its own matrix.",
        weight=2,
        essential=True,
        examples=[call(TWO_BY_TWO, *SQUARE), call(TWO_BY_THREE, *NARROWING[:2], THREE_BY_TWO)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(tokens(rng, 3, 5), *matrices(rng, 5, 4, 4)),
            call(tokens(rng, 4, 4), *matrices(rng, 4, 4, 4)),
            call(tokens(rng, 5, 3), *matrices(rng, 3, 3, 3)),
        )

    @rule(
        "d_v may differ from d_k, and any size may be 1.",
        examples=[call(TWO_BY_THREE, *NARROWING), call(TWO_BY_THREE[:1], *NARROWING)],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        single = (tokens(rng, 4, 5), *matrices(rng, 5, 6, 3))
        compare(
            call(tokens(rng, 3, 5), *matrices(rng, 5, 2, 8)),
            call(*(array.astype(np.float32) for array in single)),
            call(tokens(rng, 1, 4), *matrices(rng, 4, 3, 1)),
            call(tokens(rng, 2, 1), *matrices(rng, 1, 1, 3)),
        )

    @rule(
        "Batch axes may come first.",
        examples=[call(PAIR_OF_THREE, *SQUARE)],
        cause=FAILS_ON_BATCHES,
    )
    def test_batches(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(tokens(rng, 2, 3, 5), *matrices(rng, 5, 4, 4)),
            call(tokens(rng, 2, 1, 3, 4, 5), *matrices(rng, 5, 6, 6)),
        )


@exercise("attention", shortcuts=SHORTCUTS)
class TestAttention:
    @rule(
        "The weights are the softmax of the scaled scores over the keys, and the output is their "
        "mix of the values.",
        weight=4,
        essential=True,
        examples=[call(*QKV), call(*SQUARE), call(TWO_BY_THREE, THREE_BY_TWO.T, TWO_BY_TWO)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(*draw_qkv(rng, 3, 5, 6, 2)),
            call(*draw_qkv(rng, 4, 4, 4, 4)),
            call(*draw_qkv(rng, 6, 2, 3, 5), mask=None),
        )

    @rule(
        "Batch axes may come first, and any size may be 1.",
        examples=[
            call(*BATCHED_QKV),
            call(PAIR_OF_THREE[:, None], PAIR_OF_TWO[:, None], PAIR_OF_TWO[:, None]),
            call(TWO_BY_TWO[:1], THREE_BY_TWO, COLUMN),
        ],
        cause=OTHER_SHAPES,
    )
    def test_shapes(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(*draw_qkv(rng, 3, 5, 6, 4, 2)),
            call(*draw_qkv(rng, 4, 5, 6, 7, 2, 3)),
            call(*draw_qkv(rng, 1, 3, 1, 2)),
            call(*draw_qkv(rng, 3, 1, 2, 1)),
        )

    @rule(
        "A blocked position gets weight exactly 0, and the allowed weights of a row sum to 1.",
        weight=2,
        examples=[
            masked(*QKV, mask=MASK),
            masked(TWO_BY_THREE.T, THREE_BY_TWO, COLUMN, mask=SQUARE_MASK),
        ],
        cause=WITH_MASK,
    )
    def test_mask(self, compare: Compare, rng: Rng) -> None:
        compare(
            masked(*draw_qkv(rng, 3, 5, 6, 2), mask=draw_mask(rng, 3, 5)),
            masked(*draw_qkv(rng, 4, 4, 3, 2), lopsided_mask(rng)),
        )

    @rule(
        "The mask may have any shape that broadcasts to the scores.",
        examples=[
            masked(*QKV, mask=MASK[0]),
            masked(*BATCHED_QKV, mask=MASK[:, None]),
            masked(*QKV, mask=np.array([[True], [True]])),
        ],
        cause=MASK_SHAPES,
    )
    def test_broadcast(self, compare: Compare, rng: Rng) -> None:
        batched = draw_qkv(rng, 3, 5, 6, 4, 2)
        shapes = [(5,), (3, 5), (2, 1, 5), (2, 3, 5)]
        compare(
            masked(*draw_qkv(rng, 4, 4, 3, 2), mask=draw_mask(rng, 4)),
            masked(*draw_qkv(rng, 3, 5, 6, 2), mask=np.ones((3, 1), dtype=bool)),
            *(masked(*batched, mask=draw_mask(rng, *shape)) for shape in shapes),
            masked(*draw_qkv(rng, 4, 5, 6, 7, 2, 3), mask=draw_mask(rng, 3, 1, 5)),
        )

    @rule(
        "A row with nothing allowed gets all-zero weights and an all-zero output.",
        examples=[masked(*QKV, mask=EMPTY_ROW), masked(*QKV, mask=np.zeros((2, 3), dtype=bool))],
        cause=EMPTY_ROWS,
    )
    def test_empty_rows(self, compare: Compare, rng: Rng) -> None:
        qkv = draw_qkv(rng, 3, 5, 6, 2)
        compare(
            masked(*qkv, mask=with_empty_row(draw_mask(rng, 3, 5))),
            masked(*qkv, mask=np.array([[True], [False], [True]])),
            masked(*qkv, mask=np.zeros((3, 5), dtype=bool)),
            masked(*draw_qkv(rng, 3, 5, 6, 4, 2), mask=with_empty_row(draw_mask(rng, 2, 1, 5))),
        )

    @rule(
        "Results are right for scores up to ±1e4 in float32 and ±1e6 in float64.",
        examples=[
            call(LARGE_Q, LARGE_K, COLUMN).using(scale=1e6),
            masked(LARGE_Q, LARGE_K, COLUMN, mask=LARGE_MASK).using(scale=1e6),
            masked(LARGE_Q, -abs(LARGE_K), COLUMN, mask=LARGE_MASK).using(scale=1e6),
        ],
        cause=LARGE_SCORES,
    )
    def test_large_scores(self, compare: Compare, rng: Rng) -> None:
        for dtype, limit in SCORE_LIMITS.items():
            qkv = draw_large(rng, dtype)
            compare(
                call(*qkv).using(scale=limit),
                masked(*qkv, mask=np.tri(4, dtype=bool)).using(scale=limit),
            )


@exercise("self_attention", shortcuts=SHORTCUTS)
class TestSelfAttention:
    @rule(
        "Q, K and V are the three projections of X, and by default nothing is blocked.",
        weight=4,
        essential=True,
        examples=[
            call(TWO_BY_TWO, *SQUARE),
            call(THREE_BY_TWO, *SQUARE),
            call(TWO_BY_THREE, *NARROWING, causal=False),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(tokens(rng, 3, 7), *matrices(rng, 7, 5, 2)),
            call(tokens(rng, 4, 4), *matrices(rng, 4, 4, 4)),
            call(tokens(rng, 5, 3), *matrices(rng, 3, 2, 6), causal=False),
        )

    @rule(
        "With causal=True each token attends to itself and to all before it, and to no other.",
        weight=2,
        examples=[
            masked(THREE_BY_TWO, *SQUARE, causal=True),
            masked(TWO_BY_TWO, *SQUARE, causal=True),
        ],
        cause=WITH_MASK,
    )
    def test_causal(self, compare: Compare, rng: Rng) -> None:
        compare(
            masked(tokens(rng, 9, 7), *matrices(rng, 7, 3, 2), causal=True),
            masked(tokens(rng, 4, 4), *matrices(rng, 4, 4, 4), True),
        )

    @rule(
        "Batch axes may come first, and any size may be 1, with or without causal=True.",
        examples=[
            call(PAIR_OF_THREE, *SQUARE),
            masked(PAIR_OF_THREE, *SQUARE, causal=True),
            masked(PAIR_OF_THREE[None], *SQUARE, causal=True),
        ],
        cause=OTHER_SHAPES,
    )
    def test_shapes(self, compare: Compare, rng: Rng) -> None:
        weights = matrices(rng, 7, 5, 6)
        compare(
            call(tokens(rng, 2, 3, 7), *weights),
            call(tokens(rng, 2, 3, 4, 7), *weights),
            masked(tokens(rng, 2, 4, 7), *weights, causal=True),
            masked(tokens(rng, 2, 3, 4, 7), *weights, causal=True),
            masked(tokens(rng, 1, 7), *weights, causal=True),
            call(tokens(rng, 3, 1), *matrices(rng, 1, 1, 1)),
        )

    @rule(
        "Results are right for scores up to ±1e4 in float32 and ±1e6 in float64.",
        examples=[
            call(LARGE_X, *selectors(ONE, ONE, ONE)).using(scale=1e6),
            masked(LARGE_X, *selectors(ONE, ONE, ONE), causal=True).using(scale=1e6),
        ],
        cause=LARGE_SCORES,
    )
    def test_large_scores(self, compare: Compare, rng: Rng) -> None:
        for dtype, limit in SCORE_LIMITS.items():
            qkv = draw_large(rng, dtype)
            inputs = (np.hstack(qkv), *selectors(*qkv))
            compare(
                call(*inputs).using(scale=limit), masked(*inputs, causal=True).using(scale=limit)
            )


@exercise("cross_attention", shortcuts=SHORTCUTS)
class TestCrossAttention:
    @rule(
        "Queries come from X, and keys and values from the memory, whose length may differ.",
        weight=5,
        essential=True,
        examples=[
            call(*CROSS),
            call(TWO_BY_TWO, THREE_BY_TWO[:2], *SQUARE),
            call(TWO_BY_THREE, THREE_BY_TWO.T, *NARROWING),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(*draw_cross(rng, 3, 5)),
            call(tokens(rng, 4, 4), tokens(rng, 4, 4), *matrices(rng, 4, 4, 4)),
            call(*draw_cross(rng, 5, 3), mask=None),
        )

    @rule(
        "X and the memory may differ in width, and any size may be 1.",
        examples=[call(TWO_BY_TWO, TWO_BY_THREE, SQUARE[0], *NARROWING[1:])],
    )
    def test_widths(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(tokens(rng, 3, 4), tokens(rng, 5, 7), *matrices(rng, 4, 6, 2, d_memory=7)),
            call(tokens(rng, 1, 5), tokens(rng, 3, 2), *matrices(rng, 5, 1, 4, d_memory=2)),
            call(tokens(rng, 3, 4), tokens(rng, 1, 4), *matrices(rng, 4, 2, 1)),
        )

    @rule(
        "Batch axes may come first.",
        examples=[call(*BATCHED_CROSS), call(PAIR_OF_THREE, PAIR_OF_TWO, *SQUARE)],
        cause=FAILS_ON_BATCHES,
    )
    def test_batches(self, compare: Compare, rng: Rng) -> None:
        compare(call(*draw_cross(rng, 3, 5, 4)), call(*draw_cross(rng, 4, 5, 2, 3)))

    @rule(
        "A blocked position gets weight exactly 0, and the allowed weights of a row sum to 1.",
        weight=2,
        examples=[
            masked(*CROSS, mask=MASK),
            masked(TWO_BY_THREE.T, THREE_BY_TWO, *SQUARE, mask=SQUARE_MASK),
        ],
        cause=WITH_MASK,
    )
    def test_mask(self, compare: Compare, rng: Rng) -> None:
        compare(
            masked(*draw_cross(rng, 3, 5), mask=draw_mask(rng, 3, 5)),
            masked(*draw_cross(rng, 4, 4), lopsided_mask(rng)),
        )

    @rule(
        "The mask may have any shape that broadcasts to the scores.",
        examples=[
            masked(*CROSS, mask=MASK[0]),
            masked(*BATCHED_CROSS, mask=MASK[:, None]),
            masked(*CROSS, mask=np.array([[True], [True]])),
        ],
        cause=MASK_SHAPES,
    )
    def test_broadcast(self, compare: Compare, rng: Rng) -> None:
        batched = draw_cross(rng, 3, 5, 4)
        shapes = [(3, 5), (4, 1, 5), (4, 3, 5)]
        compare(
            masked(*draw_cross(rng, 4, 4), mask=draw_mask(rng, 4)),
            masked(*draw_cross(rng, 3, 5), mask=np.ones((3, 1), dtype=bool)),
            *(masked(*batched, mask=draw_mask(rng, *shape)) for shape in shapes),
        )

    @rule(
        "A row with nothing allowed gets all-zero weights and an all-zero output.",
        examples=[
            masked(*CROSS, mask=EMPTY_ROW),
            masked(*CROSS, mask=np.zeros((2, 3), dtype=bool)),
        ],
        cause=EMPTY_ROWS,
    )
    def test_empty_rows(self, compare: Compare, rng: Rng) -> None:
        inputs = draw_cross(rng, 3, 5)
        compare(
            masked(*inputs, mask=with_empty_row(draw_mask(rng, 3, 5))),
            masked(*inputs, mask=np.array([[True], [False], [True]])),
            masked(*inputs, mask=np.zeros((3, 5), dtype=bool)),
        )

    @rule(
        "Results are right for scores up to ±1e4 in float32 and ±1e6 in float64.",
        examples=[
            call(*as_cross(LARGE_Q, LARGE_K, COLUMN)).using(scale=1e6),
            masked(*as_cross(LARGE_Q, LARGE_K, COLUMN), mask=LARGE_MASK).using(scale=1e6),
        ],
        cause=LARGE_SCORES,
    )
    def test_large_scores(self, compare: Compare, rng: Rng) -> None:
        for dtype, limit in SCORE_LIMITS.items():
            inputs = as_cross(*draw_large(rng, dtype))
            compare(
                call(*inputs).using(scale=limit),
                masked(*inputs, mask=np.tri(4, dtype=bool)).using(scale=limit),
            )
