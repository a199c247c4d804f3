"""The references of 01-softmax against independent methods, and the figures that it teaches."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.nn.functional import scaled_dot_product_attention

from qkv.widgets.attention_explorer import VIEWS
from qkv_grader.course import stock_course
from qkv_grader.publish.stills import compute
from support.browser import open_page
from support.lessons import lesson_module

as_booleans = lesson_module("01-softmax", "drivers").as_booleans


@pytest.fixture(scope="module")
def ref():
    return SimpleNamespace(**stock_course().assignment("01-softmax").reference())


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("axis", [0, 1, 2, -1, -2])
@pytest.mark.parametrize(("dtype", "offset"), [("f8", 0), ("f8", 1e6), ("f8", -1e6), ("f4", 1e4)])
def test_softmax_matches_torch(ref, rng, axis, dtype, offset):
    x = (rng.normal(size=(2, 3, 4)) + offset).astype(dtype)
    weights = ref.softmax(x, axis)
    assert weights.dtype == x.dtype
    assert_allclose(weights, torch.softmax(torch.from_numpy(x), axis), atol=1e-6)


def test_scaled_scores_match_loops(ref, rng):
    Q, K = rng.normal(size=(2, 3, 5)), rng.normal(size=(2, 4, 5))
    scores = ref.scaled_scores(Q, K)
    assert scores.shape == (2, 3, 4)
    for b, i, j in np.ndindex(2, 3, 4):
        dot = sum(q * k for q, k in zip(Q[b, i], K[b, j], strict=True))
        assert scores[b, i, j] == pytest.approx(dot / math.sqrt(5))


@pytest.mark.parametrize(("n_query", "n_key"), [(1, 1), (4, 4), (1, 5), (3, 7)])
def test_causal_mask_is_the_last_rows_of_a_triangle(ref, n_query, n_key):
    triangle = torch.ones(n_key, n_key, dtype=torch.bool).tril().numpy()
    assert_array_equal(ref.causal_mask(n_query, n_key), triangle[-n_query:], strict=True)


@pytest.mark.parametrize("mask_shape", [(4,), (3, 1), (3, 4), (2, 1, 4), (2, 3, 4)])
def test_masked_softmax_matches_loops(ref, rng, mask_shape):
    scores = rng.normal(size=(2, 3, 4))
    mask = np.arange(math.prod(mask_shape)).reshape(mask_shape) % 7 < 2
    expected = np.zeros_like(scores)
    for row in np.ndindex(2, 3):
        allowed = np.flatnonzero(np.broadcast_to(mask, scores.shape)[row])
        for j in allowed:
            expected[row][j] = 1 / sum(math.exp(s - scores[row][j]) for s in scores[row][allowed])
    with np.errstate(all="raise"):
        assert_allclose(ref.masked_softmax(scores, mask), expected)


def test_the_four_steps_are_torchs_causal_attention(ref, rng):
    Q, K, V = rng.normal(size=(3, 2, 5, 4))
    weights = ref.masked_softmax(ref.scaled_scores(Q, K), ref.causal_mask(5, 5))
    expected = scaled_dot_product_attention(*map(torch.from_numpy, (Q, K, V)), is_causal=True)
    assert_allclose(weights @ V, expected)


def test_row_entropy_matches_torch(ref, rng):
    weights = ref.masked_softmax(rng.normal(size=(2, 3, 4)), np.tri(3, 4, dtype=bool))
    expected = torch.special.entr(torch.from_numpy(weights)).sum(-1)
    assert_allclose(ref.row_entropy(weights), expected)
    assert ref.row_entropy(np.zeros(3)) == 0


def test_the_examples_worked_by_hand(ref):
    row = np.array([1, 0, 2])
    assert ref.softmax(row).round(3).tolist() == [0.245, 0.090, 0.665]
    assert ref.softmax(3 * row)[2].round(3) == 0.950
    assert (ref.softmax(row) @ [[2, 0], [0, 2], [4, 4]]).round(2).tolist() == [3.15, 2.84]
    causal = ref.masked_softmax(row, np.array([True, True, False]))
    assert causal.round(3).tolist() == [0.731, 0.269, 0]
    assert ref.softmax(np.array([3, 0])).round(2).tolist() == [0.95, 0.05]
    spreads = np.array([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0.25] * 4])
    assert ref.row_entropy(spreads).round(3).tolist() == [0, 0.693, 1.386]


def test_only_the_square_root_keeps_entropy_level(ref, rng):
    def entropy(d_k, divisor):
        Q, K = rng.standard_normal((2, 32, 16, d_k))
        return ref.row_entropy(ref.softmax(Q @ K.swapaxes(-1, -2) / divisor)).mean()

    assert entropy(1024, 32) == pytest.approx(entropy(4, 2), abs=0.1)
    assert entropy(1024, 1) < 0.15 < 1.5 < entropy(4, 1)
    assert entropy(1024, 1024) == pytest.approx(math.log(16), abs=0.01)


@pytest.mark.parametrize("penalty", [1e4, 1e9])
@pytest.mark.parametrize(
    ("level", "blocked_score", "n_allowed", "leaked"),
    [(0, 2, 0, 1), (0, 2, 1, 0), (2, None, 2, 0), (-2, 2, 2, 1)],
    ids=["all blocked", "one allowed", "all very positive", "very negative"],
)
def test_a_huge_negative_number_is_not_a_mask(
    ref, penalty, level, blocked_score, n_allowed, leaked
):
    scores = level * penalty + np.array([1.0, 0, 2, 1])
    mask = np.arange(4) < n_allowed
    if blocked_score is not None:
        scores[~mask] = blocked_score
    assert ref.softmax(scores - penalty * ~mask)[~mask].sum() == pytest.approx(leaked)
    assert not ref.masked_softmax(scores, mask)[~mask].any()


def test_only_zeros_and_ones_are_read_as_a_mask():
    assert_array_equal(as_booleans(np.tri(2)), np.tri(2, dtype=bool), strict=True)
    additive = np.array([[0, -np.inf]])
    assert as_booleans(additive) is additive


def test_shuffling_the_tokens_only_shuffles_the_outputs_unless_they_are_masked(ref, rng):
    def attend(Q, K, V, mask):
        return ref.masked_softmax(ref.scaled_scores(Q, K), mask) @ V

    Q, K, V = rng.normal(size=(3, 6, 4))
    for order in ([5, 4, 3, 2, 1, 0], [1, 2, 0, 5, 3, 4]):
        for mask, is_blind in (np.ones(6, dtype=bool), True), (ref.causal_mask(6, 6), False):
            shuffled = attend(Q[order], K[order], V[order], mask)
            assert np.allclose(shuffled, attend(Q, K, V, mask)[order]) == is_blind


def test_the_additive_form_gives_the_weights_of_the_boolean_mask(ref, rng):
    B = np.array([[0, -np.inf, -np.inf], [0, 0, -np.inf], [0, 0, 0]])
    scores = rng.normal(size=(4, 3, 3))
    assert_allclose(ref.softmax(scores + B), ref.masked_softmax(scores, ref.causal_mask(3, 3)))


def test_the_explorers_unscaled_entropy_falls_only_as_a_trend(ref):
    settings = [VIEWS["scaling"][0] | {"d_k": 2**power} for power in range(1, 9)]
    with open_page() as page:
        weights = np.array([result["weights"] for result in compute(page, settings)])
    entropy = ref.row_entropy(weights).mean(axis=-1)
    assert entropy[-1] < entropy[0] / 4
    assert (np.diff(entropy) > 0).any()
