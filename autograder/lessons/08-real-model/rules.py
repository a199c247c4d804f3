"""Graders for 08-real-model. Every weight here is small and made up, so nothing is downloaded."""

import math
from typing import Any

import numpy as np

from qkv.drivers.autograd import gradients
from qkv.mistakes import FAILS_ON_BATCHES
from qkv_grader.authoring import Call, Compare, Rng, call, exercise, rule
from qkv_grader.authoring.tensors import counting, halves, normal, stored_as, tensor

from . import causes
from .drivers import as_three, gradient_of_all


def unpack(W_attn: np.ndarray, n_heads: int) -> Call:
    return call(W_attn, n_heads).using(view=as_three)


@exercise("unpack_qkv")
class TestUnpackQkv:
    @rule(
        "The columns are cut into query, key and value blocks, and each block into heads.",
        weight=3,
        essential=True,
        examples=[unpack(counting(4, 12), 2)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(unpack(normal(rng, 8, 24), 2), unpack(normal(rng, 10, 30, dtype=np.float32), 5))

    @rule(
        "H·d_k need not equal d, and there may be one head or one column for each head.",
        cause=causes.OTHER_WIDTHS,
        examples=[unpack(counting(2, 12), 2), unpack(counting(2, 6), 1), unpack(counting(2, 6), 2)],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        compare(unpack(normal(rng, 5, 24), 2), unpack(normal(rng, 9, 12), 2))
        compare(unpack(normal(rng, 4, 12), 1), unpack(normal(rng, 4, 12), 4))

    @rule(
        "The matrix may have any memory layout, and the results stay differentiable.",
        examples=[call(stored_as(counting(4, 12), 1, 0), 2).using(gradient_of_all)],
    )
    def test_layout_and_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(unpack(stored_as(normal(rng, 8, 24), 1, 0), 2))
        compare(call(normal(rng, 8, 24), 2).using(gradient_of_all))


def layer(
    rng: Rng, B: int, T: int, H: int, d_k: int, bias: float = 1.0, dtype: Any = np.float64
) -> Call:
    d = H * d_k
    parts = [
        normal(rng, B, T, d),
        normal(rng, d, 3 * d) / math.sqrt(d),
        normal(rng, 3 * d) * bias,
        normal(rng, d, d) / math.sqrt(d),
        normal(rng, d) * bias,
    ]
    return call(*(tensor(part, dtype) for part in parts), H).using(exact_zeros=True)


def small_layer(B: int, T: int, bias: bool) -> Call:
    b_attn, b_proj = (halves(3, 12), halves(5, 4)) if bias else (np.zeros(12), np.zeros(4))
    parts = halves(0, B, T, 4), halves(1, 4, 12), tensor(b_attn), halves(2, 4, 4), tensor(b_proj)
    return call(*parts, 2).using(exact_zeros=True)


def extreme(limit: float, dtype: Any, values: Any = (1.0, -2.0, 3.0)) -> Call:
    """Head 0 has scores up to +limit, highest for the last key. Head 1 has their negatives."""
    root = math.sqrt(limit)
    X = np.array([[1, 0.6, 0.8], values]).T[None, [1, 2, 0]]
    W_attn = [[root, root, root, -root, 0, 0], [0, 0, 0, 0, 1, 1]]
    parts = X, W_attn, np.zeros(6), np.eye(2), np.zeros(2)
    return call(*(tensor(part, dtype) for part in parts), 2).using(scale=limit, exact_zeros=True)


@exercise("gpt2_attention")
class TestGpt2Attention:
    @rule(
        "The layer computes causal multi-head attention, and returns its output and its weights.",
        weight=3,
        essential=True,
        examples=[small_layer(1, 3, bias=False), small_layer(1, 2, bias=False)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(layer(rng, 2, 5, 3, 4, bias=0), layer(rng, 3, 3, 2, 5, bias=0, dtype=np.float32))
        compare(layer(rng, 2, 2, 2, 2, bias=0))

    @rule(
        "Each bias is added after its projection.",
        weight=2,
        cause=causes.BIASES,
        examples=[small_layer(1, 3, bias=True)],
    )
    def test_biases(self, compare: Compare, rng: Rng) -> None:
        compare(layer(rng, 2, 5, 4, 3), layer(rng, 3, 4, 2, 5, dtype=np.float32))

    @rule(
        "There may be any number of sequences, tokens and heads, from 1 up.",
        cause=causes.LENGTH_ONE,
        examples=[small_layer(2, 1, bias=False)],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        for sizes in [(1, 4, 3, 2), (2, 1, 3, 2), (2, 3, 1, 4), (2, 4, 3, 1)]:
            compare(layer(rng, *sizes, bias=0))

    @rule(
        "Results are right for scores up to ±10,000 in float32 and ±1,000,000 in float64.",
        cause=causes.LARGE_SCORES,
        examples=[extreme(1e4, np.float32), extreme(1e6, np.float64)],
    )
    def test_large_scores(self, compare: Compare, rng: Rng) -> None:
        values = np.array([1.0, -2.0, 3.0]) * rng.uniform(1, 2, 3)
        compare(extreme(1e4, np.float32, values), extreme(1e6, np.float64, values))

    @rule(
        "Gradients reach X, both matrices and both biases.",
        examples=[small_layer(1, 2, bias=False).using(gradients, exact_zeros=False)],
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(layer(rng, 2, 4, 2, 3, bias=0).using(gradients, exact_zeros=False))


def factors(rng: Rng, sizes: Any, dtype: Any = np.float64, d: int = 24) -> list[np.ndarray]:
    """W_q and W_k with orthogonal columns, so that head h's singular values are `sizes[h]`."""
    roots = np.sqrt(np.array(sizes, dtype=float))
    H, d_k = roots.shape
    bases = np.linalg.qr(rng.standard_normal((2, H, d, d_k))).Q
    return [tensor(basis * roots[:, None, :], dtype) for basis in bases]


def diagonal(rows: Any, dtype: Any = np.float64, d: int = 3) -> np.ndarray:
    """`(H, d, d_k)` factors with these numbers on their diagonals."""
    return tensor(np.eye(d, len(rows[0])) * np.array(rows)[:, None, :], dtype)


def near_tolerance(d: int, multiples: Any, dtype: Any) -> Call:
    """Heads with the singular values 1 and a multiple of eps. A diagonal M has no rounding."""
    rows = [[1, multiple * np.finfo(dtype).eps] for multiple in multiples]
    return call(diagonal(rows, dtype, d), diagonal(np.ones_like(rows), dtype, d))


TWO_RANKS = diagonal([[2, 1], [2, 0]])
ROUNDED = tensor(halves(1, 2, 5, 2) / 3, np.float32)
SPREAD = diagonal([[1e3, 1e3], [1e-6, 1e-6]], np.float32)


@exercise("head_ranks")
class TestHeadRanks:
    @rule(
        "Each head gets the rank of its own M.",
        weight=2,
        essential=True,
        examples=[
            call(TWO_RANKS, TWO_RANKS),
            call(diagonal([[1, 1, 0], [1, 1, 1]], d=4), diagonal([[0, 1, 1], [1, 1, 0]], d=4)),
            call(tensor([[[1.0], [0.0]]] * 2), tensor([[[0.0], [1.0]]] * 2)),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        sizes = [[3, 2, 1, 1, 1], [2, 1, 0, 0, 0], [1, 2, 3, 4, 0], [0, 0, 2, 0, 0]]
        compare(call(*factors(rng, rng.permutation(sizes))))
        W_q, W_k = factors(rng, np.ones((3, 4)))
        W_q[0, :, 0] = W_k[0, :, 1] = W_k[1, :, :3] = W_q[2, :, 3] = 0
        compare(call(W_q, W_k))
        # The factors live on different rows, so that the product in the wrong order is zero.
        W_q, W_k = factors(rng, np.ones((2, 3)))
        W_q[:, :12] = W_k[:, 12:] = 0
        compare(call(W_q, W_k))

    @rule(
        "The tolerance is d · eps of the dtype, times the head's own largest singular value.",
        weight=2,
        cause=causes.TOLERANCE,
        examples=[
            call(ROUNDED, ROUNDED),
            call(SPREAD, SPREAD),
            call(SPREAD[1:], SPREAD[1:]),
            near_tolerance(5, [3, 8], np.float64),
            call(diagonal([[1, 1e-5], [1, 1]]), diagonal([[1, 1e-5], [1, 1]])),
        ],
    )
    def test_tolerance(self, compare: Compare, rng: Rng) -> None:
        compare(call(*factors(rng, [[1, 1, 3e-5], [1, 0, 0]], np.float32)))
        compare(call(*factors(rng, [[1, 1, 1e-12], [1, 1, 0]])))
        compare(call(*factors(rng, [[1e6, 1e6, 0], [1e-12, 1e-12, 1e-12]], np.float32)))
        for dtype in (np.float32, np.float64):
            compare(near_tolerance(24, rng.permutation([0.5, 16, 36]), dtype))

    @rule(
        "There may be one head, and a head whose M is zero has rank 0.",
        examples=[call(diagonal([[0, 0]]), diagonal([[1, 1]]))],
    )
    def test_edges(self, compare: Compare, rng: Rng) -> None:
        compare(call(*factors(rng, [[2, 1, 0]])), call(*factors(rng, [[0], [1]])))


SMALL_FACTORS = halves(1, 2, 3, 2), halves(2, 2, 3, 2)


@exercise("head_asymmetry")
class TestHeadAsymmetry:
    @rule(
        "Each head gets the Frobenius norm of M minus its transpose, over twice that of M.",
        weight=3,
        essential=True,
        examples=[call(*SMALL_FACTORS), call(halves(1, 3, 3, 3), halves(4, 3, 3, 3))],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(call(normal(rng, 4, 6, 3), normal(rng, 4, 6, 3)))
        compare(call(*(normal(rng, 3, 5, 2, dtype=np.float32) for _ in range(2))))
        compare(call(normal(rng, 3, 3, 3), normal(rng, 3, 3, 3)))

    @rule(
        "A symmetric M gives 0 and an antisymmetric one gives 1, for one head or for several.",
        examples=[call(tensor([np.eye(2)]), tensor([[[0.0, 1.0], [-1.0, 0.0]]]))],
    )
    def test_extremes(self, compare: Compare, rng: Rng) -> None:
        W = normal(rng, 1, 5, 2)
        turned = W[..., ::-1] * [1, -1]
        compare(call(W, turned))
        compare(call(tensor([W[0]] * 3), tensor([W[0], -W[0], turned[0]])))

    @rule(
        "The result does not depend on the size of the weights.",
        cause=causes.WEIGHT_SIZE,
        examples=[call(*(W * 1e-5 for W in SMALL_FACTORS))],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        sizes = np.array([1e-5, 1, 1e3])[:, None, None]
        compare(call(normal(rng, 3, 5, 2) * sizes, normal(rng, 3, 5, 2) * sizes))


def causal_weights(rng: Rng, *shape: int, dtype: Any = np.float64) -> np.ndarray:
    weights = np.tril(rng.uniform(0.1, 1, (*shape, shape[-1])))
    return tensor(weights / weights.sum(-1, keepdims=True), dtype)


LOOKS_BACK = [[1, 0, 0], [0.9, 0.1, 0], [0.2, 0.7, 0.1]]
LOOKS_AT_START = [[1, 0, 0], [0.6, 0.4, 0], [0.8, 0.05, 0.15]]


@exercise("previous_token_scores")
class TestPreviousTokenScores:
    @rule(
        "The score is the mean of the T - 1 weights just under the diagonal.",
        weight=2,
        essential=True,
        examples=[call(tensor(LOOKS_BACK)), call(tensor([[0.7, 0.3], [0.4, 0.6]]))],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(call(causal_weights(rng, 5)), call(causal_weights(rng, 8, dtype=np.float32)))
        compare(call(causal_weights(rng, 2)), call(tensor(rng.dirichlet(np.full(4, 5), 4))))

    @rule(
        "Any number of axes may come first, and each matrix gets its own score.",
        weight=2,
        cause=FAILS_ON_BATCHES,
        examples=[
            call(tensor([LOOKS_BACK, LOOKS_AT_START])),
            call(tensor([[LOOKS_BACK, LOOKS_AT_START]])),
        ],
    )
    def test_leading_axes(self, compare: Compare, rng: Rng) -> None:
        for shape in [(3, 5), (4, 4), (2, 3, 5), (2, 1, 3, 2)]:
            compare(call(causal_weights(rng, *shape)))


def heads(L: int, H: int, winner: tuple[int, int], rng: Rng | None = None) -> Call:
    """Heads that lose narrowly, each the best by some other measure, round one that wins."""
    winning = np.array([[1, 0, 0], [0.7, 0.3, 0], [0.1, 0.7, 0.2]])
    rivals = [
        [[1, 0, 0], [0, 1, 0], [0, 0, 1]],  # the diagonal; also the lowest score
        [[1, 0, 0], [1, 0, 0], [1, 0, 0]],  # the first column, and the largest single weight
        [[0, 1, 0], [0.1, 0, 0.9], [0, 0.1, 0.9]],  # the line above the diagonal
        [[1, 0, 0], [0.4, 0.6, 0], [0, 0.9, 0.1]],  # the last row
    ]
    P = np.array([rivals[min(i, 3)] for i in range(L * H - 1)], float).reshape(-1, 3, 3)
    # The last rival stays put, so that a search that ends on it does so for every seed.
    if rng is not None:
        rng.shuffle(P[:-1])
    P = np.insert(P, winner[0] * H + winner[1], winning, 0)
    return call(tensor(P.reshape(L, H, 3, 3)))


@exercise("find_previous_token_head")
class TestFindPreviousTokenHead:
    @rule(
        "The result is the layer and the head with the highest previous-token score.",
        weight=2,
        essential=True,
        examples=[heads(2, 3, (1, 2)), heads(2, 3, (0, 0)), heads(3, 2, (2, 0))],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(heads(3, 5, (2, 1), rng), heads(4, 3, (1, 2), rng), heads(4, 4, (3, 0), rng))
        P = causal_weights(rng, 3, 4, 6)
        layer, head = int(rng.integers(3)), int(rng.integers(4))
        P[layer, head, 1:] = np.eye(6)[:-1]
        compare(call(P))

    @rule("There may be one layer, or one head.", examples=[heads(1, 2, (0, 1))])
    def test_edges(self, compare: Compare, rng: Rng) -> None:
        compare(heads(1, 4, (0, 3), rng), heads(5, 1, (2, 0), rng), heads(1, 1, (0, 0)))
