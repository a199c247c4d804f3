"""The rules of 01-softmax."""

import numpy as np

from qkv.mistakes import FAILS_ON_BATCHES
from qkv_grader.authoring import Call, Compare, Rng, call, exercise, rule

from . import causes
from .drivers import as_booleans

LIBRARY_SOFTMAX = [
    "scipy.special.softmax",
    "scipy.special.log_softmax",
    "torch.softmax",
    "torch.log_softmax",
]
SCORE_LIMITS = [(np.float32, 1e4), (np.float64, 1e6)]

WIDE = np.array([[1.0, 0.0, 2.0], [-1.0, 3.0, 0.5]])
SQUARE = np.array([[1.0, 0.0], [2.0, 4.0]])
BATCH = np.array([[[1.0, 0.0, 2.0], [0.0, 3.0, 1.0]], [[2.0, 2.0, 0.0], [-1.0, 0.0, 1.0]]])
WIDE_MASK = np.array([[True, True, False], [False, True, True]])


def near(rng: Rng, centres: list[float], length: int) -> np.ndarray:
    """A row of distinct scores just inside each centre, close enough to share the weight."""
    steps = rng.permuted(np.tile(0.7 * np.arange(length), (len(centres), 1)), axis=1)
    column = np.array(centres)[:, None]
    return column - np.copysign(steps + rng.uniform(0, 0.3, steps.shape), column)


def mixed_mask(rng: Rng, *shape: int) -> np.ndarray:
    """Rows that allow two keys or more and block one or more. Neighbouring rows differ."""
    n_key = shape[-1]
    rows = np.arange(np.prod(shape[:-1], dtype=int))[:, None]
    pattern = (np.arange(n_key) + rows) % n_key < 2 + rows % (n_key - 2)
    return pattern[:, rng.permutation(n_key)].reshape(shape)


def random_weights(rng: Rng, *shape: int) -> np.ndarray:
    amounts = rng.uniform(0.1, 1, shape)
    return amounts / amounts.sum(axis=-1, keepdims=True)


@exercise("softmax", shortcuts=LIBRARY_SOFTMAX)
class TestSoftmax:
    @rule(
        "Each row of a matrix becomes its exponentials, divided by their total.",
        weight=3,
        essential=True,
        examples=[call(SQUARE), call(WIDE)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(call(rng.normal(size=(4, 4))), call(2 * rng.normal(size=(3, 5))))

    @rule(
        "The input may have one axis or many, of any length.",
        examples=[call(WIDE[0]), call(BATCH), call(np.array([[3.0], [5.0]]))],
        cause=causes.OTHER_SHAPES,
    )
    def test_shapes(self, compare: Compare, rng: Rng) -> None:
        shapes = [(6,), (1,), (3, 1), (1, 4), (2, 3, 5), (2, 3, 4, 5), (2, 1, 2, 3, 4)]
        compare(*(call(rng.normal(size=shape)) for shape in shapes))

    @rule(
        "The weights sum to 1 along whichever axis is asked for.",
        examples=[call(SQUARE, axis=0), call(BATCH, axis=1)],
        cause=causes.OTHER_AXIS,
    )
    def test_axis(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(rng.normal(size=(3, 5)), axis=0),
            call(rng.normal(size=(3, 5)), axis=1),
            *(call(rng.normal(size=(2, 3, 4)), axis=axis) for axis in (0, 1, -2)),
        )

    @rule(
        "The weights are right for scores up to ±1e4 in float32 and ±1e6 in float64, "
        "even when rows differ greatly in size.",
        weight=3,
        examples=[
            call(np.array([[1000.0, 999.0], [-1000.0, -1002.0]])).using(scale=1e3),
            call(np.array([[-9000, 9000, 8999], [9000, -9000, -8999]], dtype=np.float32)).using(
                scale=1e4
            ),
            call(np.array([[-900000.1, -900001.3]])).using(scale=1e6),
        ],
        cause=causes.EXTREME_SCORES,
    )
    def test_stability(self, compare: Compare, rng: Rng) -> None:
        for dtype, limit in SCORE_LIMITS:
            apart = near(rng, [limit, -limit, 1], 4)
            spread = np.hstack([near(rng, [limit, 1], 3), near(rng, [-limit, -limit], 2)])
            # The largest scores visit every column, so no fixed column can stand in for them.
            spread = np.vstack([np.roll(spread, step, axis=1) for step in (0, 2, 4)])
            compare(*(call(x.astype(dtype)).using(scale=limit) for x in (apart, spread)))
        # These catch a shift that is applied only above some threshold.
        compare(call(near(rng, [-1e6], 3)).using(scale=1e6))
        compare(call(near(rng, [120, -120], 3).astype(np.float32)).using(scale=120))
        # Rows and columns hold the same scores, so an ignored axis is not charged here again.
        ((first, second),) = near(rng, [1e6], 2)
        compare(call(np.array([[first, second], [second, first]]), axis=0).using(scale=1e6))

    @rule(
        "Integer input gives floats.",
        examples=[call(np.array([[1, 0, 2]], dtype=np.int64))],
        cause=causes.INTEGERS,
    )
    def test_integers(self, compare: Compare, rng: Rng) -> None:
        compare(call(rng.permutation(np.arange(-3, 5, dtype=np.int64)).reshape(2, 4)))


@exercise("scaled_scores")
class TestScaledScores:
    @rule(
        "Entry (i, j) is the dot product of query i and key j, divided by √d_k.",
        weight=3,
        essential=True,
        examples=[
            call(SQUARE, np.array([[1.0, 3.0], [-1.0, 2.0]])),
            call(np.array([[1.0, 0, 2, 0, 1]]), np.array([[0.0, 1, 1, 0, 0], [2, 0, -3, 1, 1]])),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        for n_q, n_k, d_k in [(3, 3, 3), (4, 4, 7), (3, 5, 6), (6, 2, 5)]:
            compare(call(rng.normal(size=(n_q, d_k)), rng.normal(size=(n_k, d_k))))

    @rule(
        "Batch axes may come first, and each batch entry is scored on its own.",
        weight=2,
        examples=[
            call(BATCH[:, :1], BATCH),
            call(BATCH[..., :2], BATCH[..., 1:]),
            call(BATCH[:, None, :1], BATCH[:, None]),
        ],
        cause=FAILS_ON_BATCHES,
    )
    def test_batches(self, compare: Compare, rng: Rng) -> None:
        for batch, n_q, n_k, d_k in [((2,), 3, 4, 5), ((3,), 3, 3, 3), ((2, 3), 4, 5, 6)]:
            compare(call(rng.normal(size=(*batch, n_q, d_k)), rng.normal(size=(*batch, n_k, d_k))))
        for batch in [(1,), (2, 1, 2)]:
            compare(call(rng.normal(size=(*batch, 2, 3)), rng.normal(size=(*batch, 4, 3))))

    @rule(
        "Any axis may have length 1, and scores may reach ±1e4 in float32 and ±1e6 in float64.",
        examples=[call(np.array([[900.0]]), np.array([[1000.0], [-2.0]]))],
        cause=causes.EXTREME_SIZES,
    )
    def test_extremes(self, compare: Compare, rng: Rng) -> None:
        for n_q, n_k, d_k in [(1, 4, 3), (3, 1, 2), (2, 3, 1)]:
            compare(call(rng.normal(size=(n_q, d_k)), rng.normal(size=(n_k, d_k))))
        for dtype, limit in SCORE_LIMITS:
            Q, K = rng.uniform(0.5, 0.7, (2, 2, 3)) * np.sqrt(limit)
            compare(call(Q.astype(dtype), (K * [[1], [-1]]).astype(dtype)))


def pattern(n_query: int, n_key: int) -> Call:
    return call(int(n_query), int(n_key)).using(view=as_booleans)


@exercise("causal_mask")
class TestCausalMask:
    @rule(
        "With as many queries as keys, each query sees its own position and all earlier ones.",
        essential=True,
        examples=[pattern(3, 3)],
    )
    def test_square(self, compare: Compare, rng: Rng) -> None:
        sizes = [1, 2, int(rng.integers(4, 8)), int(rng.integers(8, 20))]
        compare(*(pattern(n, n) for n in sizes))

    @rule(
        "With fewer queries than keys, the queries are the last positions.",
        weight=2,
        examples=[pattern(2, 5), pattern(1, 3)],
        cause=causes.FEWER_QUERIES,
    )
    def test_fewer_queries(self, compare: Compare, rng: Rng) -> None:
        n = int(rng.integers(3, 7))
        compare(pattern(1, n), pattern(n, n + 1), pattern(2, n + 3), pattern(n, 2 * n + 1))

    @rule("The mask has dtype bool.", examples=[call(2, 2)])
    def test_dtype(self, compare: Compare, rng: Rng) -> None:
        n = int(rng.integers(3, 7))
        compare(call(n, n), call(1, 1))


@exercise("masked_softmax", shortcuts=LIBRARY_SOFTMAX)
class TestMaskedSoftmax:
    @rule(
        "Each row is a softmax over the entries where the mask is True.",
        weight=3,
        essential=True,
        examples=[
            call(WIDE, WIDE_MASK),
            call(np.vstack([WIDE, [2.0, 1.0, 0.0]]), np.tri(3, dtype=bool)),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        scores = rng.normal(size=(3, 5))
        mask = mixed_mask(rng, 3, 5)
        # An allowed score of exactly 0 must not be mistaken for a blocked one.
        scores[0, mask[0].argmax()] = 0
        compare(call(scores, mask), call(rng.normal(size=(4, 4)), np.tri(4, dtype=bool)))

    @rule(
        "The scores may have any number of axes, and the mask any shape that broadcasts to them.",
        weight=2,
        examples=[call(WIDE, WIDE_MASK[0]), call(BATCH, WIDE_MASK), call(WIDE[0], WIDE_MASK[0])],
        cause=causes.MASK_SHAPES,
    )
    def test_broadcasting(self, compare: Compare, rng: Rng) -> None:
        for scores_shape, mask_shape in [
            ((5,), (5,)),
            ((3, 5), (5,)),
            ((2, 3, 5), (2, 3, 5)),
            ((2, 3, 5), (3, 5)),
            ((3, 3, 5), (3, 5)),
            ((2, 3, 5), (2, 1, 5)),
            ((2, 3, 4, 5), (2, 1, 4, 5)),
        ]:
            compare(call(rng.normal(size=scores_shape), mixed_mask(rng, *mask_shape)))
        for scores_shape in [(3, 5), (3, 1)]:
            compare(call(rng.normal(size=scores_shape), np.ones((3, 1), dtype=bool)))

    @rule(
        "A blocked position gets a weight of exactly 0.",
        examples=[call(WIDE[:1], WIDE_MASK[:1]).using(exact_zeros=True)],
    )
    def test_exact_zeros(self, compare: Compare, rng: Rng) -> None:
        compare(call(rng.normal(size=(3, 4)), mixed_mask(rng, 3, 4)).using(exact_zeros=True))

    @rule(
        "A row with nothing allowed gets all zeros, never nan.",
        weight=2,
        examples=[
            call(WIDE, np.array([[True, True, False], [False, False, False]])),
            call(WIDE.astype(np.float32), np.zeros((2, 3), dtype=bool)),
            call(BATCH, np.array([[True], [False]])),
        ],
        cause=causes.EMPTY_ROWS,
    )
    def test_blocked_rows(self, compare: Compare, rng: Rng) -> None:
        mask = mixed_mask(rng, 4, 5)
        mask[rng.integers(4)] = False
        in_batch = mixed_mask(rng, 2, 3, 5)
        in_batch[1, rng.integers(3)] = False
        cases = [
            call(rng.normal(size=(4, 5)), mask),
            call(rng.normal(size=(2, 3)).astype(np.float32), np.zeros((2, 3), dtype=bool)),
            call(rng.normal(size=(2, 3, 5)), in_batch),
            call(rng.normal(size=(3, 5)), np.array([[True], [False], [True]])),
        ]
        compare(*(case.using(exact_zeros=True) for case in cases))

    @rule(
        "The weights are right for scores up to ±1e4 in float32 and ±1e6 in float64, "
        "whether the extreme scores are allowed or blocked.",
        weight=2,
        examples=[
            call(np.array([[1000.0, 999.0, 0.0], [1000.0, 1.0, 0.0]]), WIDE_MASK).using(scale=1e3),
            call(np.array([[-900.0, -901.0, -900.0], [-300.0, -301.0, -300.0]]), WIDE_MASK),
            call(np.array([[-999999.0, -1e6, 0.0], [1e6, -1e6, -999998.0]]), WIDE_MASK).using(
                scale=1e6
            ),
        ],
        cause=causes.EXTREME_MASKED_SCORES,
    )
    def test_stability(self, compare: Compare, rng: Rng) -> None:
        mask = np.tile([True, True, True, False, False], (5, 1))
        for dtype, limit in SCORE_LIMITS:
            allowed = near(rng, [limit, -limit, -limit, 1, limit], 3)
            blocked = near(rng, [1, 1, limit, limit, -limit], 2)
            order = rng.permutation(5)
            scores = np.hstack([allowed, blocked])[:, order].astype(dtype)
            compare(call(scores, mask[:, order]).using(scale=limit))
        # One row at a time, which tells a wrong shift from a wrong value for blocked scores.
        for allowed_level, blocked_level in [(1, 1e6), (-1e6, -1e6)]:
            scores = np.hstack([near(rng, [allowed_level], 3), near(rng, [blocked_level], 2)])
            compare(call(scores, mask[:1]).using(scale=1e6))
        compare(call(near(rng, [-900, -300], 5), mask[:2]))


@exercise("row_entropy", shortcuts=["scipy.stats.entropy", "torch.distributions.entropy"])
class TestRowEntropy:
    @rule(
        "Each row gives minus the sum of p ln p.",
        weight=3,
        essential=True,
        examples=[
            call(np.array([[0.5, 0.5], [0.9, 0.1]])),
            call(np.array([[0.5, 0.25, 0.25], [0.1, 0.2, 0.7]])),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(call(random_weights(rng, 4, 4)), call(random_weights(rng, 3, 5)))

    @rule(
        "A weight of 0 adds nothing, and every other weight counts, however small.",
        weight=2,
        examples=[
            call(np.array([[0.5, 0.5, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 0.0]])),
            call(np.array([[0.5, 0.5, 0.0]], dtype=np.float32)),
            call(np.array([[0.99999, 0.00001]])),
            call(np.array([[0.9999992, 0.0000008]])),
        ],
        cause=causes.SMALL_WEIGHTS,
    )
    def test_zeros(self, compare: Compare, rng: Rng) -> None:
        sparse = random_weights(rng, 3, 5) * mixed_mask(rng, 3, 5)
        sparse /= sparse.sum(axis=-1, keepdims=True)
        small = rng.uniform(0.5, 0.9) * np.array([1e-3, 1e-4, 1e-5, 1e-6, 1e-40])
        compare(
            call(sparse),
            call(sparse.astype(np.float32)),
            call(np.vstack([np.eye(4)[rng.integers(4)], np.zeros(4), random_weights(rng, 4)])),
            call(np.array([[1 - small.sum(), *small]])),
        )

    @rule(
        "The last axis disappears, and any axes before it stay.",
        examples=[
            call(np.array([0.5, 0.25, 0.25])),
            call(np.array([[[0.5, 0.5]], [[0.9, 0.1]]])),
        ],
        cause=causes.OTHER_SHAPES,
    )
    def test_shapes(self, compare: Compare, rng: Rng) -> None:
        shapes = [(6,), (3, 1), (1, 4), (2, 3, 5), (2, 1, 4, 5)]
        compare(*(call(random_weights(rng, *shape)) for shape in shapes))
