"""The rules of 04-low-rank.

The noise past a dense matrix's cliff lies near eps and differs between BLAS builds, so a slightly
wrong default tolerance would pass on one machine and fail on the next. Wherever the default
applies, small singular values are therefore exact zeros or sit alone on the diagonal.
"""

from collections.abc import Sequence

import numpy as np

from qkv_grader.authoring import Call, Compare, Mistake, Rng, call, exercise, rule

from .drivers import shapes_and_product

# Public examples. None is symmetric, so that transposes and eigenvalues show.
SQUARE = np.array([[1.0, 2.0], [0.5, -3.0]])
OTHER_SQUARE = np.array([[0.0, 1.5], [4.0, 1.0]])
TALL = np.array([[1.0, 0.0], [2.0, -1.0], [0.5, 3.0]])
OTHER_TALL = np.array([[2.0, 1.0], [0.0, 1.5], [-1.0, 0.5]])
FULL_RANK = np.array([[1.0, 2.0, 0.0], [0.0, 1.0, 4.0], [3.0, 0.5, 1.0]])
RANK_TWO = np.array([[1.0, 3.0, 0.0], [0.5, -2.0, 0.0], [0.0, 0.0, 1e-18]])
FOUR_BY_FOUR = np.array([[2.0, 4, 0.5, -1], [2, 0, 1, 0], [3, 1, 5, 1], [-1, 0.5, 2, 1.5]])
NO_EIGENVALUES = np.array([[0.0, 2.0, 0.0], [0.0, 0.0, 3.0], [0.0, 0.0, 0.0]])

# What a rule shows when it is the first to break and no catalogued answer matches.
NOT_SQUARE = Mistake(
    "fails-when-not-square",
    "Your answer goes wrong for some matrices that are not square.",
    "A matrix has as many singular values as its shorter side is long. Look for a step that "
    "assumes equal sides.",
)
OTHER_SCALES = Mistake(
    "fails-on-other-scales",
    "Your answer goes wrong for tiny or huge entries.",
    "Check that no step rounds, or relies on a fixed small number. Nothing is small except beside "
    "the largest singular value.",
)
GIVEN_RTOL = Mistake(
    "fails-with-given-rtol",
    "Your count goes wrong for some given values of rtol.",
    "The threshold is rtol times the largest singular value. Take the values from the SVD of M "
    "itself, which keeps the small ones accurate.",
)
NEAR_DEFAULT = Mistake(
    "fails-near-default-tolerance",
    "Your count goes wrong for singular values close to the default threshold.",
    "Print your default rtol for a wide float32 matrix and a tall float64 one, and compare it "
    "with the rule.",
)
LOW_RANK = Mistake(
    "fails-on-low-rank",
    "Your factors go wrong when the rank of M is below d_k.",
    "Some of the kept singular values are then 0. Neither drop their columns nor divide by them.",
)


def with_spectrum(rng: Rng, rows: int, columns: int, values: Sequence[float]) -> np.ndarray:
    """A dense matrix with these singular values, and zeros for the rest."""
    left, _ = np.linalg.qr(rng.normal(size=(rows, len(values))))
    right, _ = np.linalg.qr(rng.normal(size=(columns, len(values))))
    M = (left * values) @ right.T
    # With the largest entry positive, thresholds from M.max() and abs(M).max() behave alike.
    return M * np.sign(M.flat[np.abs(M).argmax()])


def spread(rng: Rng, count: int) -> list[float]:
    """Singular values well apart, so that each best approximation is unique."""
    return list(rng.uniform(2, 3) * 0.7 ** np.arange(count) * rng.uniform(0.95, 1.05, count))


def dense(rng: Rng, rows: int, columns: int, rank: int) -> np.ndarray:
    return with_spectrum(rng, rows, columns, spread(rng, rank))


def padded(rng: Rng, rows: int, columns: int, rank: int) -> np.ndarray:
    """Dense columns followed by columns of zeros."""
    return np.pad(dense(rng, rows, rank, rank), [(0, 0), (0, columns - rank)])


def with_noise(rng: Rng, size: int, rank: int) -> np.ndarray:
    """A dense block, then a diagonal that stands in for noise and lies far below eps."""
    M = np.eye(size) * 1e-18
    M[:rank, :rank] = dense(rng, rank, rank, rank)
    return M


def near_default(dtype: type, columns: int, steps: Sequence[float], top: float = 1) -> np.ndarray:
    """A wide diagonal matrix, whose SVD is exact: `top`, then these multiples of top * eps."""
    values = top * np.array([1, *(step * float(np.finfo(dtype).eps) for step in steps)])
    return (np.eye(len(values), columns) * values[:, None]).astype(dtype)


def factors(M: np.ndarray, d_k: int) -> Call:
    return call(M, d_k).using(view=shapes_and_product, floor=0 if M.any() else 1)


@exercise("bilinear_form")
class TestBilinearForm:
    @rule(
        "The result is M, of shape (d, d), with the query's features along its rows.",
        weight=3,
        essential=True,
        examples=[call(TALL, OTHER_TALL), call(SQUARE, OTHER_SQUARE)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(*(call(*rng.normal(size=(2, *shape))) for shape in [(5, 3), (4, 4), (7, 2)]))

    @rule(
        "Either of d and d_k may be 1, and either may be the larger.",
        examples=[call(TALL[:, :1], OTHER_TALL[:, :1]), call(TALL.T, OTHER_TALL.T)],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        compare(
            *(call(*rng.normal(size=(2, *shape))) for shape in [(4, 1), (1, 3), (3, 5)]),
            call(*rng.normal(size=(2, 6, 2)).astype(np.float32)),
        )


@exercise("bilinear_scores")
class TestBilinearScores:
    @rule(
        "Entry [i, j] is the unscaled score of query i for key j, whether or not M is symmetric.",
        weight=3,
        essential=True,
        examples=[call(TALL, SQUARE), call(OTHER_SQUARE, SQUARE)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        for n, d in [(3, 5), (4, 4), (6, 2)]:
            compare(call(rng.normal(size=(n, d)), rng.normal(size=(d, d))))

    @rule(
        "n and d may be any sizes, 1 included.",
        examples=[call(TALL[1:2], SQUARE), call(TALL[:, :1], np.array([[1.5]]))],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        for n, d, dtype in [(1, 3, np.float64), (4, 1, np.float64), (2, 5, np.float32)]:
            X, M = rng.normal(size=(n, d)), rng.normal(size=(d, d))
            compare(call(X.astype(dtype), M.astype(dtype)))


@exercise("effective_rank", shortcuts=["numpy.linalg.matrix_rank", "torch.linalg.matrix_rank"])
class TestEffectiveRank:
    @rule(
        "The result counts the singular values that stand above the rounding noise.",
        weight=3,
        essential=True,
        examples=[call(RANK_TWO), call(FULL_RANK), call(NO_EIGENVALUES)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        low, middle, high = map(int, rng.integers([2, 4, 7], [4, 7, 10]))
        compare(
            call(with_noise(rng, 11, low)),
            call(with_noise(rng, 11, high)),
            call(padded(rng, 24, 24, middle)),
            call(padded(rng, 22, 22, low).T),
            call(dense(rng, 10, 10, 10)),
            call(np.diag(rng.uniform(1, 2, size=4), k=1)),
        )

    @rule(
        "M need not be square.",
        examples=[call(TALL), call(TALL[:, :1].T)],
        cause=NOT_SQUARE,
    )
    def test_shapes(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(padded(rng, 20, 5, 3)),
            call(padded(rng, 20, 6, 4).T),
            call(dense(rng, 3, 7, 3)),
            call(dense(rng, 1, 4, 1)),
            call(-dense(rng, 1, 1, 1)),
        )

    @rule(
        "The threshold is relative to the largest singular value, however tiny or huge M is.",
        examples=[call(RANK_TWO * 1e-20), call(RANK_TWO * 1e20)],
        cause=OTHER_SCALES,
    )
    def test_scale(self, compare: Compare, rng: Rng) -> None:
        compare(*(call(with_noise(rng, 9, 5) * scale) for scale in (1e-20, 1e20)))

    @rule(
        "A given rtol sets the threshold at rtol times the largest singular value.",
        examples=[
            call(np.diag([200.0, 10.0, 0.5]), rtol=0.01),
            call(np.diag([0.02, 0.001, 0.00005]), rtol=0.01),
            call(np.diag([200.0, 150.0, 110.0, 0.25]), rtol=0.5),
            call(np.array([[3.0, 2.0], [2.0, 3.0]]), rtol=0.25),
            call(np.diag([1.0, 1e-18]), rtol=1e-20),
        ],
        cause=GIVEN_RTOL,
    )
    def test_given(self, compare: Compare, rng: Rng) -> None:
        values = rng.uniform(50, 90) * np.array([1, 0.8, 0.55, 0.3, 0.02, 0.004, 5e-4])
        M = with_spectrum(rng, 8, 8, list(values))
        compare(
            call(M, rtol=0.5),
            call(M, 0.01),
            # Every entry is far below the largest singular value.
            call(np.eye(5) + rng.uniform(0.9, 1.1), rtol=0.3),
            call(M / 1e4, rtol=1e-3),
            # Far above real noise, and far below that of a detour through MᵀM.
            call(dense(rng, 24, 24, 5), rtol=1e-11),
            call(np.diag(np.array([1, 1e-16, 1e-19], dtype=np.float32)), rtol=1e-18),
        )

    @rule(
        "The default rtol is max(M.shape) times the eps of M's own dtype.",
        examples=[
            call(near_default(np.float32, 6, [7, 5, 0.25])),
            call(near_default(np.float64, 6, [30, 7, 5])),
            call(near_default(np.float64, 6, [30, 7, 5]).T),
        ],
        cause=NEAR_DEFAULT,
    )
    def test_default(self, compare: Compare, rng: Rng) -> None:
        top = 2.0 ** rng.integers(1, 4)
        for dtype in (np.float32, np.float64):
            wide = near_default(dtype, 8, [60, 20, 8.5, 7.5, 2], top)
            compare(call(wide), call(wide.T, rtol=None))

    @rule(
        "Only values strictly above the threshold count, so a matrix of zeros gives 0.",
        examples=[
            call(np.zeros((2, 2))),
            call(np.diag([4.0, 2.0, 1.0]), rtol=0.5),
            call(np.diag([4.0, 2.0, 1.0]), rtol=1.0),
        ],
    )
    def test_strict(self, compare: Compare, rng: Rng) -> None:
        halving = np.diag(rng.permutation([8.0, 4.0, 2.0, 1.0]))
        compare(call(np.zeros((3, 3))), call(halving, rtol=0.25), call(halving, rtol=1.0))

    @rule(
        "An rtol of 0 is a tolerance like any other.",
        examples=[call(np.diag([1.0, 1e-20]), rtol=0.0)],
    )
    def test_zero_tolerance(self, compare: Compare, rng: Rng) -> None:
        M = np.diag([rng.uniform(1, 2), 1e-18, 1e-25])
        compare(call(M, rtol=0.0), call(M, 0))


@exercise("spectrum_share")
class TestSpectrumShare:
    @rule(
        "The result is the sum of the k largest singular values over the sum of all.",
        weight=3,
        essential=True,
        examples=[call(FULL_RANK, 1), call(FULL_RANK, 2)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(*(call(dense(rng, d, d, d), k) for d, k in [(5, 2), (6, 4), (4, 1)]))

    @rule(
        "M may be square or not and of any rank but 0, and k runs from 1 to min(M.shape).",
        examples=[call(TALL, 1), call(TALL.T, 2), call(NO_EIGENVALUES, 1)],
    )
    def test_shapes(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(dense(rng, 7, 4, 4), 3),
            call(dense(rng, 3, 6, 3), 2),
            call(dense(rng, 5, 5, 5), k=5),
            call(dense(rng, 1, 4, 1), 1),
            call(dense(rng, 12, 12, 3), 2),
            call(dense(rng, 12, 12, 3), 5),
            call(dense(rng, 4, 4, 4).astype(np.float32), 2),
        )

    @rule(
        "The result does not depend on the scale of M.",
        examples=[call(FULL_RANK * 1e-30, 1), call(FULL_RANK * 1e30, 1)],
        cause=OTHER_SCALES,
    )
    def test_scale(self, compare: Compare, rng: Rng) -> None:
        compare(*(call(dense(rng, 5, 5, 5) * scale, 2) for scale in (1e-30, 1e30)))


@exercise("factorize")
class TestFactorize:
    @rule(
        "Both factors have the shape (d, d_k), and their bilinear form is the best approximation "
        "of M with that rank.",
        weight=3,
        essential=True,
        examples=[factors(FULL_RANK, 2), factors(FOUR_BY_FOUR, 2)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(*(factors(dense(rng, d, d, d), d_k) for d, d_k in [(5, 2), (6, 4), (7, 3)]))

    @rule(
        "d_k may be anything from 1 to d.",
        examples=[factors(SQUARE, 1), factors(FULL_RANK, 3)],
    )
    def test_widths(self, compare: Compare, rng: Rng) -> None:
        compare(*(factors(dense(rng, d, d, d), d_k) for d, d_k in [(4, 1), (4, 4), (1, 1)]))

    @rule(
        "M may have a rank below d_k, even 0, and the shapes stay the same.",
        examples=[factors(NO_EIGENVALUES, 3), factors(np.zeros((2, 2)), 1)],
        cause=LOW_RANK,
    )
    def test_low_rank(self, compare: Compare, rng: Rng) -> None:
        compare(factors(dense(rng, 12, 12, 2), 4), factors(np.zeros((3, 3)), 2))

    @rule(
        "The entries of M may be tiny or huge, in float32 or float64.",
        examples=[factors(FULL_RANK * 1e-12, 2)],
        cause=OTHER_SCALES,
    )
    def test_scale(self, compare: Compare, rng: Rng) -> None:
        M = dense(rng, 5, 5, 5)
        compare(factors(M * 1e-12, 3), factors(M * 1e12, 3), factors(M.astype(np.float32), 2))


@exercise("qk_parameter_ratio")
class TestQkParameterRatio:
    @rule(
        "The result is the number of parameters in W_q and W_k over the number in a full M.",
        weight=3,
        essential=True,
        examples=[call(512, 64), call(70, 3)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        for d_model in (97, 331, 769):
            compare(call(d_model, int(rng.integers(3, d_model // 5))).using(floor=0))

    @rule(
        "It holds for any two sizes, even where the factors save nothing.",
        examples=[call(32, 16), call(7, 6), call(3, 5)],
    )
    def test_no_saving(self, compare: Compare, rng: Rng) -> None:
        d_k = int(rng.integers(5, 50))
        compare(call(2 * d_k, d_k), call(d_k + 1, d_k), call(d_k - 2, d_k), call(1, 1))
