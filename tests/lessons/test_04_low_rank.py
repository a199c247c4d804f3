import math

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import svdvals
from scipy.special import softmax

from qkv.checking.examples import FrozenExercise, frozen_assignments
from qkv_grader.course import stock_course
from support.lessons import lesson_module

shapes_and_product = lesson_module("04-low-rank", "drivers").shapes_and_product

SMALL_M = np.array([[0.0, 2, 0], [0, 0, 3], [0, 0, 0]])


@pytest.fixture(scope="module")
def ref():
    return stock_course().assignment("04-low-rank").reference()


@pytest.fixture(scope="module")
def pair():
    rng = np.random.default_rng(3)
    return [rng.standard_normal((32, 16)) / math.sqrt(32) for _ in range(2)]


def test_the_bilinear_form_gives_each_querys_dot_product_with_each_key(ref, pair):
    X = np.random.default_rng(0).standard_normal((5, 32))
    expected = [[sum(query * key) for key in X @ pair[1]] for query in X @ pair[0]]
    assert_allclose(ref["bilinear_scores"](X, ref["bilinear_form"](*pair)), expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rtol", [None, 0.01, 0.5, 1.0])
def test_effective_rank_matches_torch(ref, pair, dtype, rtol):
    M = ref["bilinear_form"](*pair)[:20].astype(dtype)
    assert ref["effective_rank"](M, rtol) == torch.linalg.matrix_rank(torch.tensor(M), rtol=rtol)


def test_the_random_form_has_rank_16_and_its_top_16_values_hold_everything(ref, pair):
    M = ref["bilinear_form"](*pair)
    assert (M.shape, ref["effective_rank"](M)) == ((32, 32), 16)
    assert ref["spectrum_share"](M, 16) == pytest.approx(1, abs=1e-12)
    assert ref["spectrum_share"](M, 1) == pytest.approx(
        np.linalg.norm(M, 2) / np.linalg.norm(M, "nuc")
    )


@pytest.mark.parametrize(
    ("dtype", "scale", "fixed_counts"),
    # The last float32 values are noise near 1e-9 itself, so a machine may count fewer than 32.
    [(np.float64, 1, [16]), (np.float32, 1, [30, 31, 32]), (np.float64, 1e-5, [0])],
)
def test_the_other_values_are_noise_that_no_fixed_threshold_removes(
    ref, pair, dtype, scale, fixed_counts
):
    M = ref["bilinear_form"](*((W * scale).astype(dtype) for W in pair))
    values = np.linalg.svd(M, compute_uv=False)
    assert values[16] > 0
    assert (values > 1e-9).sum() in fixed_counts
    assert ref["effective_rank"](M) == 16


@pytest.mark.parametrize("d_k", range(1, 9))
def test_low_rank_scores_give_full_rank_weights(ref, pair, d_k):
    X = np.random.default_rng(0).standard_normal((8, 32))
    M = ref["bilinear_form"](*(W[:, :d_k] for W in pair))
    scores = ref["bilinear_scores"](X, M) / math.sqrt(d_k)
    assert ref["effective_rank"](scores) == d_k
    assert ref["effective_rank"](softmax(scores, axis=-1)) == 8


@pytest.mark.parametrize("d_k", [1, 3, 6])
def test_factorize_reaches_the_eckart_young_error(ref, d_k):
    M = np.random.default_rng(1).standard_normal((6, 6))
    W_q, W_k = ref["factorize"](M, d_k)
    dropped = torch.linalg.svdvals(torch.tensor(M))[d_k:]
    assert W_q.shape == W_k.shape == (6, d_k)
    assert np.linalg.norm(M - W_q @ W_k.T) == pytest.approx(dropped.norm().item())


@pytest.mark.parametrize(
    ("d_model", "d_k", "ratio"), [(512, 64, 0.25), (32, 16, 1), (512, 256, 1), (32, 32, 2)]
)
def test_two_factors_save_parameters_only_below_half_the_width(ref, d_model, d_k, ratio):
    assert ref["qk_parameter_ratio"](d_model, d_k) == ratio


def test_the_examples_worked_by_hand(ref):
    W_q, W_k = np.array([[2.0, 0], [0, 3], [0, 0]]), np.array([[0.0, 0], [1, 0], [0, 1]])
    assert_array_equal(ref["bilinear_form"](W_q, W_k), SMALL_M)
    assert not np.linalg.eigvals(SMALL_M).any()
    assert [ref["spectrum_share"](SMALL_M, k) for k in (1, 2, 3)] == pytest.approx([0.6, 1, 1])
    kept = ref["bilinear_form"](*ref["factorize"](SMALL_M, 1))
    assert_allclose(kept, np.outer([0, 3, 0], [0, 0, 1]), atol=1e-12)
    assert ref["effective_rank"](np.diag([200, 10, 0.5]) / 1e6, 0.01) == 2


def test_the_smallest_scores_whose_rank_softmax_raises(ref):
    scores = np.array([[0.0, 0], [0, 1]])
    weights = softmax(scores, axis=-1)
    assert_array_equal(weights.round(2), [[0.5, 0.5], [0.27, 0.73]])
    assert [ref["effective_rank"](matrix) for matrix in (scores, weights)] == [1, 2]


def test_no_public_example_of_effective_rank_has_a_singular_value_made_of_noise():
    frozen = frozen_assignments()["04-low-rank"]["exercises"]["effective_rank"]
    for example in FrozenExercise.from_json(frozen).examples:
        (M,) = example.case.args
        assert_allclose(svdvals(M.T), np.linalg.svd(M)[1], rtol=1e-6, atol=0)


def test_the_view_sees_the_same_in_any_factors_with_one_product(pair):
    W_q, W_k = pair
    mixing = np.random.default_rng(0).standard_normal((16, 16))
    seen = shapes_and_product([W_q @ mixing, W_k @ np.linalg.inv(mixing).T], W_q @ W_k.T, 16)
    assert_allclose(seen.pop("W_q W_kᵀ"), W_q @ W_k.T, atol=1e-10)
    assert seen == {"type": "(ndarray, ndarray)", "W_q.shape": "(32, 16)", "W_k.shape": "(32, 16)"}


@pytest.mark.parametrize(
    ("result", "kind"),
    [
        (SMALL_M, "ndarray"),
        ((SMALL_M,) * 3, "(ndarray, ndarray, ndarray)"),
        ((SMALL_M, SMALL_M.tolist()), "(ndarray, list)"),
        ((SMALL_M, SMALL_M[:2]), "(ndarray, ndarray)"),
    ],
)
def test_the_view_says_what_it_got_when_there_is_no_product(result, kind):
    seen = shapes_and_product(result, SMALL_M, 3)
    assert (seen["type"], seen["W_q W_kᵀ"]) == (kind, None)


def tying_scores(ref, seed):
    """Under a separate, a symmetrised and a tied M, drawn as the lesson draws them."""
    rng = np.random.default_rng(seed)
    X, (W_q, W_k) = rng.standard_normal((100, 32)), rng.standard_normal((2, 32, 16))
    M = ref["bilinear_form"](W_q, W_k)
    forms = M, (M + M.T) / 2, ref["bilinear_form"](W_q, W_q)
    return [ref["bilinear_scores"](X, form) for form in forms]


def mutual_share(scores):
    prefers_other = scores > scores.diagonal()[:, None]
    return (prefers_other & prefers_other.T).sum() / (len(scores) * (len(scores) - 1))


def test_the_shares_of_pairs_that_prefer_each_other(ref):
    assert [mutual_share(S).round(2) for S in tying_scores(ref, 0)] == [0.24, 0.31, 0]
    assert mutual_share(ref["bilinear_scores"](np.eye(2), np.array([[0.0, 1], [1, 0]]))) == 1


@pytest.mark.parametrize("seed", range(5))
def test_tying_forbids_pairs_that_symmetry_allows(ref, seed):
    _, symmetric, tied = tying_scores(ref, seed)
    own = tied.diagonal()
    assert (own >= 0).all() and (tied <= (own + own[:, None]) / 2).all()
    assert mutual_share(tied) == 0 < mutual_share(symmetric)


def test_a_change_of_basis_leaves_the_form_alone(ref, pair):
    W_q, W_k = pair
    R = np.random.default_rng(0).standard_normal((16, 16))
    changed = ref["bilinear_form"](W_q @ R, W_k @ np.linalg.inv(R).T)
    assert_allclose(changed, ref["bilinear_form"](W_q, W_k), atol=1e-10)
