"""Graders for 11-induction. Every matrix here is small and made up, so nothing is downloaded."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from qkv.mistakes import FAILS_ON_BATCHES
from qkv_grader.authoring import Call, Compare, Rng, call, exercise, rule
from qkv_grader.authoring.tensors import counting, halves, normal, tensor

from . import causes
from .drivers import induction_looks, induction_writes, previous_looks, previous_writes


def factors(rng: Rng, d: int, H: int, d_v: int, dtype: Any = np.float64) -> Call:
    return call(normal(rng, d, H * d_v, dtype=dtype), normal(rng, H * d_v, d, dtype=dtype), H)


def small_factors(d: int, H: int, d_v: int) -> Call:
    return call(halves(1, d, H * d_v), halves(2, H * d_v, d), H)


@exercise("ov_matrices")
class TestOvMatrices:
    @rule(
        "Each head gets its own columns of W_v times its own rows of W_o.",
        weight=3,
        essential=True,
        examples=[small_factors(4, 2, 2), small_factors(6, 2, 3)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(factors(rng, 6, 2, 3), factors(rng, 8, 4, 2, np.float32), factors(rng, 9, 3, 3))

    @rule(
        "H·d_v need not equal d, and H or d_v may be 1.",
        cause=causes.OTHER_WIDTHS,
        examples=[small_factors(2, 2, 2), small_factors(3, 1, 2), small_factors(3, 2, 1)],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        compare(factors(rng, 5, 2, 4), factors(rng, 4, 1, 3), factors(rng, 7, 3, 1))


def attended(rng: Rng, pattern: Sequence[int], *leading: int, dtype: Any = np.float64) -> Call:
    """Random causal weights, and random ids that repeat where `pattern` does."""
    weights = np.tril(rng.uniform(0.1, 1, (*leading, len(pattern), len(pattern))))
    ids = rng.permutation(50)[list(pattern)]
    return call(tensor(weights / weights.sum(-1, keepdims=True), dtype), tensor(ids, np.int64))


def scored(P: Any, *ids: int) -> Call:
    return call(tensor(P), tensor(ids, np.int64))


FOLLOWS = [
    [1, 0, 0, 0, 0],
    [0.6, 0.4, 0, 0, 0],
    [0.5, 0.3, 0.2, 0, 0],
    [0.05, 0.9, 0.03, 0.02, 0],
    [0.02, 0.15, 0.7, 0.09, 0.04],
]
SPREADS = np.tri(5) / np.arange(1, 6)[:, None]


@exercise("induction_scores")
class TestInductionScores:
    @rule(
        "The score is the mean weight on the targets, over the rows that have a target.",
        weight=3,
        essential=True,
        examples=[scored(FOLLOWS, 7, 3, 5, 7, 3), scored(FOLLOWS, 4, 8, 4, 6, 8)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(attended(rng, [0, 1, 2, 3, 0, 1, 2, 3]), attended(rng, [0, 1, 2, 1, 3, 0, 4]))
        compare(attended(rng, [0, 1, 2, 3, 2, 4, 0, 1, 5], dtype=np.float32))

    @rule(
        "Any number of axes may come first, and each matrix gets its own score.",
        weight=2,
        cause=FAILS_ON_BATCHES,
        examples=[
            scored([FOLLOWS, SPREADS], 7, 3, 5, 7, 3),
            scored([[FOLLOWS, SPREADS]], 7, 3, 5, 7, 3),
        ],
    )
    def test_leading_axes(self, compare: Compare, rng: Rng) -> None:
        for leading in [(3,), (6,), (2, 3), (2, 1, 3)]:
            compare(attended(rng, [0, 1, 2, 0, 3, 1], *leading))

    @rule(
        "Every earlier copy gives a target, even one just before the query. A row counts once.",
        cause=causes.MANY_COPIES,
        examples=[scored(FOLLOWS, 7, 3, 7, 5, 7), scored(FOLLOWS, 7, 3, 5, 5, 7)],
    )
    def test_many_copies(self, compare: Compare, rng: Rng) -> None:
        compare(attended(rng, [0, 1, 0, 2, 1, 0, 3, 0]), attended(rng, [0, 1, 1, 2, 0, 3, 3]))


def ablation(W_o: np.ndarray, n_heads: int, *heads: tuple[int, int]) -> Call:
    return call(W_o, list(heads), n_heads).using(exact_zeros=True)


@exercise("ablate_heads")
class TestAblateHeads:
    @rule(
        "The named heads' rows of W_o become 0, and every other entry keeps its value.",
        weight=3,
        essential=True,
        examples=[
            ablation(counting(2, 4, 4) + 1, 2, (0, 1)),
            ablation(counting(2, 6, 6) + 1, 3, (1, 0), (0, 1), (1, 2)),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(ablation(normal(rng, 3, 8, 8), 4, (2, 1), (0, 2), (2, 0)))
        compare(ablation(normal(rng, 4, 6, 6, dtype=np.float32), 2, (0, 1), (3, 0)))
        compare(ablation(normal(rng, 3, 9, 9), 3, (1, 2)))

    @rule(
        "H·d_v need not equal d, and there may be one layer or one head.",
        cause=causes.OTHER_WIDTHS,
        examples=[
            ablation(counting(1, 4, 2) + 1, 2, (0, 1)),
            ablation(counting(2, 2, 3) + 1, 1, (1, 0)),
        ],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        compare(ablation(normal(rng, 1, 12, 5), 3, (0, 1)))
        compare(ablation(normal(rng, 2, 3, 7), 1, (1, 0)))

    @rule(
        "The list may be empty, or name a head twice.",
        cause=causes.ODD_LISTS,
        examples=[
            ablation(counting(1, 2, 2) + 1, 2),
            ablation(counting(2, 4, 4) + 1, 2, (1, 1), (1, 1)),
        ],
    )
    def test_lists(self, compare: Compare, rng: Rng) -> None:
        compare(ablation(normal(rng, 2, 6, 6), 3))
        compare(ablation(normal(rng, 2, 6, 6), 3, (1, 1), (1, 1)))


# A factor that is only just large enough passes at one size and fails at the next. So no size
# that could decide a mark is left to the seed, and the hardest ones are public.
SMALL = [(4, 6), (6, 5), (6, 6)]
ALL_SMALL = [*SMALL, (5, 5), (5, 6)]
CORNERS = [(32, 32), (4, 32), (32, 4)]


def built(view: Callable[..., str], *sizes: tuple[int, int]) -> list[Call]:
    return [call(*size).using(view=view) for size in sizes]


def large_sizes(rng: Rng) -> list[tuple[int, int]]:
    return [*CORNERS, (int(rng.integers(7, 13)), int(rng.integers(13, 20)))]


@exercise("previous_token_head")
class TestPreviousTokenHead:
    @rule(
        "Each position from 1 on looks at the position before it.",
        weight=2,
        essential=True,
        cause=causes.LOOKS_ELSEWHERE,
        examples=built(previous_looks, *SMALL),
    )
    def test_looks(self, compare: Compare) -> None:
        compare(*built(previous_looks, *ALL_SMALL))

    @rule(
        "The head writes the token that it finds into the slot `previous`, and nothing else.",
        weight=2,
        cause=causes.WRITES_OTHERWISE,
        examples=built(previous_writes, *SMALL),
    )
    def test_writes(self, compare: Compare) -> None:
        compare(*built(previous_writes, *ALL_SMALL))

    @rule(
        "There may be up to 32 tokens and 32 positions.",
        cause=causes.LARGEST_SIZES,
        examples=[*built(previous_looks, *CORNERS), *built(previous_writes, *CORNERS)],
    )
    def test_largest(self, compare: Compare, rng: Rng) -> None:
        sizes = large_sizes(rng)
        compare(*built(previous_looks, *sizes), *built(previous_writes, *sizes))


@exercise("induction_head")
class TestInductionHead:
    @rule(
        "A token's second copy looks at the position after its first copy.",
        weight=2,
        essential=True,
        cause=causes.LOOKS_ELSEWHERE,
        examples=built(induction_looks, *SMALL),
    )
    def test_looks(self, compare: Compare) -> None:
        compare(*built(induction_looks, *ALL_SMALL))

    @rule(
        "The head writes the token that it finds into the slot `prediction`, and nothing else.",
        weight=2,
        cause=causes.WRITES_OTHERWISE,
        examples=built(induction_writes, *SMALL),
    )
    def test_writes(self, compare: Compare) -> None:
        compare(*built(induction_writes, *ALL_SMALL))

    @rule(
        "There may be up to 32 tokens and 32 positions.",
        cause=causes.LARGEST_SIZES,
        examples=[*built(induction_looks, *CORNERS), *built(induction_writes, *CORNERS)],
    )
    def test_largest(self, compare: Compare, rng: Rng) -> None:
        sizes = large_sizes(rng)
        compare(*built(induction_looks, *sizes), *built(induction_writes, *sizes))
