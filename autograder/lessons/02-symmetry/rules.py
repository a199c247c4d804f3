"""The rules of 02-symmetry.

No public example may be an answer to `self_attention_counterexample`; a test holds that.
"""

import numpy as np

from qkv.mistakes import FAILS_ON_BATCHES
from qkv_grader.authoring import Compare, Rng, call, exercise, rule

from . import causes
from .drivers import verdict

TOKENS = np.array([[2.0, 0.0, 1.0, 0.0, 1.0], [1.0, 2.0, -1.0, 1.0, 0.0]])
SQUARE_TOKENS = np.array([[2.0, 1.0], [-1.0, 3.0]])


def symmetric(rng: Rng, n: int) -> np.ndarray:
    """Exactly symmetric, with entries of both signs that are between 0.5 and 1 in size."""
    signs = (-1.0) ** np.add.outer(np.arange(n), np.arange(n))
    halves = rng.uniform(0.25, 0.5, (n, n))
    return (halves + halves.T) * signs


def with_gap(rng: Rng, gap: float, peak: float = 4.0, entry: float = 0.75) -> np.ndarray:
    """A matrix whose largest entry in size is `peak` and whose asymmetry is `gap` times that."""
    S = symmetric(rng, 4) * abs(peak) / 4
    S[0, 0] = peak
    S[1, 2] = S[2, 1] = entry * abs(peak) / 4
    S[2, 1] += gap * abs(peak)
    order = rng.permutation(4)
    return S[order][:, order]


def random_weights(rng: Rng, allowed: np.ndarray) -> np.ndarray:
    amounts = (rng.uniform(0.1, 1, allowed.shape) + np.eye(len(allowed))) * allowed
    return amounts / amounts.sum(axis=-1, keepdims=True)


@exercise("gram_scores")
class TestGramScores:
    @rule(
        "Entry (i, j) is the dot product of tokens i and j, divided by √d.",
        weight=3,
        essential=True,
        examples=[call(TOKENS), call(SQUARE_TOKENS)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(*(call(rng.normal(size=shape)) for shape in [(3, 3), (3, 5), (6, 2)]))

    @rule(
        "Batch axes may come first, and each batch entry is scored on its own.",
        weight=2,
        examples=[
            call(np.stack([TOKENS, -2 * TOKENS])),
            call(np.stack([SQUARE_TOKENS, np.eye(2)])),
            call(TOKENS[None, None]),
        ],
        cause=FAILS_ON_BATCHES,
    )
    def test_batches(self, compare: Compare, rng: Rng) -> None:
        shapes = [(2, 3, 5), (3, 3, 3), (1, 2, 3), (2, 3, 4, 5), (2, 1, 2, 3, 4)]
        compare(*(call(rng.normal(size=shape)) for shape in shapes))

    @rule(
        "Any axis may have length 1, and scores may reach ±1e4 in float32 and ±1e6 in float64.",
        examples=[call(np.array([[900.0], [-2.0]])), call(TOKENS[:1])],
        cause=causes.EXTREME_SIZES,
    )
    def test_extremes(self, compare: Compare, rng: Rng) -> None:
        compare(call(rng.normal(size=(1, 3))), call(rng.normal(size=(4, 1))))
        for dtype, limit in [(np.float32, 1e4), (np.float64, 1e6)]:
            X = rng.uniform(0.5, 0.7, (2, 3)) * np.sqrt(limit) * [[1], [-1]]
            compare(call(X.astype(dtype)))


@exercise("asymmetry")
class TestAsymmetry:
    @rule(
        "The result is the largest gap between an entry and its mirror image.",
        weight=3,
        essential=True,
        examples=[
            call(np.array([[9.0, 1.0, 0.0], [2.0, 2.0, -1.0], [0.0, 3.5, 5.0]])),
            call(np.array([[1.0, 2.5], [1.0, 7.0]])),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        # The widest gap visits each pair, in both directions and between opposite signs.
        for i, j in [(0, 3), (2, 1), (3, 2), (0, 1), (2, 0), (1, 3)]:
            S = rng.uniform(-1, 1, (4, 4))
            S[i, j], S[j, i] = rng.uniform(2, 3), rng.uniform(-2, -1)
            compare(call(S))
        compare(call(rng.normal(size=(2, 2))), call(rng.normal(size=(9, 9))))

    @rule(
        "A symmetric matrix gives 0, whatever its size.",
        examples=[call(np.array([[1.0, -2.0], [-2.0, 3.0]])), call(np.array([[5.0]]))],
        cause=causes.NO_GAP,
    )
    def test_symmetric(self, compare: Compare, rng: Rng) -> None:
        compare(call(symmetric(rng, 5)), call(symmetric(rng, 1)))

    @rule(
        "The entries may be huge or tiny, and a small gap is not rounded away.",
        examples=[
            call(np.array([[0.0, 1e-12], [4e-12, 0.0]])).using(floor=0),
            call(np.array([[0.0, 900000.01], [900000.02, 0.0]])),
            call(np.array([[0.0, 1e-5], [4e-5, 0.0]])),
        ],
        cause=causes.MAGNITUDES,
    )
    def test_magnitudes(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(1e-12 * rng.normal(size=(3, 3))).using(floor=0),
            call(with_gap(rng, rng.uniform(2e-9, 4e-9), peak=1e6)),
            call(rng.uniform(-1e4, 1e4, (3, 3)).astype(np.float32)),
        )


@exercise("is_symmetric")
class TestIsSymmetric:
    @rule(
        "A symmetric matrix gives True, and a clearly asymmetric one gives False.",
        weight=2,
        essential=True,
        examples=[
            call(np.array([[1.0, -2.0], [-2.0, 3.0]])),
            call(np.array([[1.0, -2.0], [2.0, 3.0]])),
        ],
    )
    def test_clear_cases(self, compare: Compare, rng: Rng) -> None:
        opposite = symmetric(rng, 3)
        opposite[0, 2] *= -1
        one_gap = with_gap(rng, 0.3)
        clear = [symmetric(rng, 5), opposite, symmetric(rng, 2), one_gap, one_gap.T]
        compare(*(call(S) for S in [*clear, symmetric(rng, 1), symmetric(rng, 3)]))

    @rule(
        "The limit is rtol times the largest absolute entry, for entries of any size.",
        weight=3,
        examples=[
            call(np.array([[-2000.0, 1.0], [1.015, 3.0]])),
            call(np.array([[1000.0, 0.0], [0.001, 1000.0]])),
            call(np.array([[1e-20, 2e-20], [5e-20, 1e-20]])),
            call(np.array([[100.0, 100.0], [100.0008, 100.0]])),
            call(np.array([[1.0, 1.0], [1.000012, 1.0]])),
            call(np.array([[1.0, 100.0], [100.0008, 1.0]])),
        ],
        cause=causes.WRONG_LIMIT,
    )
    def test_relative_limit(self, compare: Compare, rng: Rng) -> None:
        for peak in (4.0, -4e5, 4e-12):
            compare(call(with_gap(rng, 0.9e-5, peak)), call(with_gap(rng, 1.1e-5, peak)))
        # A gap in every pair, which tells the largest gap from a sum or a norm of them.
        everywhere = with_gap(rng, 0) + 4 * 0.9e-5 * np.tri(4, k=-1)
        compare(
            call(everywhere),
            call(with_gap(rng, 0.9e-5, entry=0)),
            call(with_gap(rng, 0.9e-5, entry=3.9)),
            call(with_gap(rng, 1.1e-5, entry=3.9)),
            call(with_gap(rng, 1e-6, peak=4e3).astype(np.float32)),
        )
        # The entry that sets the limit need not be on the diagonal.
        hollow = with_gap(rng, 0.9e-5, entry=4) * (1 - np.eye(4))
        compare(call(hollow))

    @rule(
        "The caller may choose any rtol of 0 or more.",
        examples=[
            call(np.array([[4.0, 1.0], [2.0, 0.0]]), rtol=0.3),
            call(np.array([[4.0, 1.0], [1.000000001, 0.0]]), rtol=0.0),
        ],
        cause=causes.OTHER_RTOL,
    )
    def test_rtol(self, compare: Compare, rng: Rng) -> None:
        for gap, rtol in [(0.09, 0.1), (0.11, 0.1), (0.9e-9, 1e-9), (1.1e-9, 1e-9), (1e-14, 0.0)]:
            compare(call(with_gap(rng, gap), rtol=rtol))
        # The largest entry is one of the unequal pair, on either side of the diagonal.
        lopsided = np.array([[1.0, 4.0], [2.0, 0.0]]) * rng.uniform(1, 2)
        compare(call(lopsided, rtol=0.55), call(lopsided.T, rtol=0.55))

    @rule(
        "A gap equal to the limit passes, and so does a matrix of zeros.",
        examples=[call(np.zeros((2, 2))), call(np.array([[4.0, 1.0], [2.0, 0.0]]), rtol=0.25)],
        cause=causes.BOUNDARY,
    )
    def test_boundary(self, compare: Compare, rng: Rng) -> None:
        # Powers of two keep both sides of the inequality exact.
        at_limit = np.array([[8.0, 3.0], [2.0, 1.0]]) * 2.0 ** rng.integers(1, 4)
        compare(
            call(np.zeros((3, 3))), call(symmetric(rng, 3), rtol=0.0), call(at_limit, rtol=0.125)
        )

    @rule(
        "A matrix that is not square gives False.",
        examples=[call(np.ones((2, 3))), call(np.ones((1, 3)))],
        cause=causes.NOT_SQUARE,
    )
    def test_not_square(self, compare: Compare, rng: Rng) -> None:
        S, level = symmetric(rng, 4), rng.uniform(1, 2)
        # A constant row or column broadcasts against its transpose and shows no gap.
        shapes = [S[:3], S[:, :2], np.full((1, 4), level), np.full((3, 1), level)]
        compare(*(call(matrix) for matrix in shapes))


@exercise("attention_shares")
class TestAttentionShares:
    @rule(
        "The result is the mean of the n diagonal weights, then the mean of the n(n − 1) others.",
        weight=3,
        essential=True,
        examples=[
            call(np.array([[0.8, 0.1, 0.1], [0.2, 0.5, 0.3], [0.35, 0.05, 0.6]])),
            call(np.array([[0.9, 0.1], [0.3, 0.7]])),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(*(call(random_weights(rng, np.ones((n, n)))) for n in (3, 5, 2, 8)))

    @rule(
        "Weights of 0 count like any others, and a fully blocked row sums to 0.",
        examples=[
            call(np.array([[1.0, 0.0], [0.3, 0.7]])),
            call(np.array([[0.5, 0.5], [0.0, 0.0]])),
        ],
        cause=causes.MASKED_WEIGHTS,
    )
    def test_masked(self, compare: Compare, rng: Rng) -> None:
        blocked_row = random_weights(rng, np.ones((5, 5)))
        blocked_row[rng.integers(5)] = 0
        compare(
            call(random_weights(rng, np.tri(4))),
            call(random_weights(rng, 1 - np.eye(3)).astype(np.float32)),
            call(np.full((4, 4), 0.25)),
            call(np.eye(3)),
            call(blocked_row),
        )


@exercise("self_attention_counterexample")
class TestSelfAttentionCounterexample:
    @rule(
        "The result is a finite (n, d) array of at most 1,000 tokens, in which some token weighs "
        "another strictly above itself.",
        essential=True,
        examples=[call().using(view=verdict)],
    )
    def test_refutes_the_claim(self, compare: Compare) -> None:
        compare(call().using(view=verdict))
