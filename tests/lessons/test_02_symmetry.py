"""The references of 02-symmetry against independent methods, and the figures that it teaches."""

import itertools
import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.special import softmax

from qkv_grader.course import stock_course
from support.lessons import lesson_module

drivers, rules = (lesson_module("02-symmetry", name) for name in ("drivers", "rules"))
MAX_TOKENS, verdict = drivers.MAX_TOKENS, drivers.verdict


@pytest.fixture(scope="module")
def ref():
    return SimpleNamespace(**stock_course().assignment("02-symmetry").reference())


def draw(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape)


def gram_weights(ref, X):
    return softmax(ref.gram_scores(X), axis=-1)


def test_gram_scores_match_loops_and_torch(ref):
    X = draw(0, 2, 3, 5)
    scores = ref.gram_scores(X)
    for b, i, j in np.ndindex(2, 3, 3):
        assert scores[b, i, j] == pytest.approx(math.fsum(X[b, i] * X[b, j]) / math.sqrt(5))
    x = torch.from_numpy(X)
    expected = torch.nn.functional.scaled_dot_product_attention(x, x, x)
    assert_allclose(gram_weights(ref, X) @ X, expected)


def test_asymmetry_and_shares_match_loops(ref):
    P = softmax(draw(0, 5, 5), axis=-1)
    P[2] = 0
    pairs = list(itertools.permutations(range(5), 2))
    assert ref.asymmetry(P) == max(abs(P[i, j] - P[j, i]) for i, j in pairs)
    expected = sum(P[i, i] for i in range(5)) / 5, sum(P[pair] for pair in pairs) / 20
    assert ref.attention_shares(P) == pytest.approx(expected)


@pytest.mark.parametrize("factor", [1, -1e9, 1e-12])
def test_symmetry_is_relative_to_the_largest_entry(ref, factor):
    assert ref.is_symmetric(factor * np.array([[-2000, 1.00], [1.01, 3]]))
    assert not ref.is_symmetric(factor * np.array([[-2000, 1.00], [1.03, 3]]))


def test_zeros_are_symmetric_and_a_constant_row_is_not(ref):
    assert ref.is_symmetric(np.zeros((2, 2)), rtol=0)
    assert not ref.is_symmetric(np.ones((1, 3)))


def test_the_examples_worked_by_hand(ref):
    X = np.array([[2.0, 0, 0, 0], [1, 2, 1, 0]])
    assert ref.gram_scores(X).tolist() == [[2, 1], [1, 3]]
    assert verdict(X) == "each prefers itself"
    assert ref.asymmetry(np.array([[9, 1, 0], [4, 2, -2], [0, 2, 5]])) == 4
    P = np.array([[0.8, 0.1, 0.1], [0.2, 0.6, 0.2], [0.3, 0, 0.7]])
    assert ref.attention_shares(P) == pytest.approx((0.7, 0.15))


def test_a_random_token_scores_itself_root_d_and_others_about_one(ref):
    S = ref.gram_scores(draw(11, 512, 32))
    assert S.diagonal().mean() == pytest.approx(5.7, abs=0.15)
    assert S[~np.eye(512, dtype=bool)].std() == pytest.approx(1, abs=0.05)


def test_gram_scores_have_no_asymmetry(ref):
    assert ref.asymmetry(ref.gram_scores(draw(7, 8, 32))) == pytest.approx(0, abs=1e-14)


def test_the_diagonal_takes_92_percent_only_at_one_scale_and_length(ref):
    def shares(X):
        return ref.attention_shares(gram_weights(ref, X))

    X = draw(11, 8, 32)
    assert np.round(shares(X), 3).tolist() == [0.923, 0.011]
    assert round(shares(X / 2)[0], 2) == 0.35
    assert shares(2 * X)[0] > 0.999
    assert round(shares(draw(11, 512, 32))[0], 2) == 0.30


def test_symmetric_scores_give_neither_equal_weights_nor_self_preference(ref):
    X = np.array([[1.0, 0], [3, 0]])
    shown_in_lesson = [[0.707, 2.121], [2.121, 6.364]]
    assert ref.gram_scores(X).round(3).tolist() == shown_in_lesson
    for P in gram_weights(ref, X), softmax(shown_in_lesson, axis=-1):
        assert P.round(3).tolist() == [[0.196, 0.804], [0.014, 0.986]]


def test_tokens_of_equal_length_prefer_themselves(ref):
    X = draw(0, 40, 3)
    assert verdict(X) == "counterexample"
    X /= np.linalg.norm(X, axis=-1, keepdims=True)
    assert gram_weights(ref, X).argmax(axis=-1).tolist() == list(range(40))
    assert verdict(X) == "equal lengths"


@pytest.mark.parametrize("factor", [1, 1000])
def test_a_gram_matrix_in_floating_point_needs_a_tolerance(ref, factor):
    X = (factor * draw(7, 8, 32)).astype(np.float32)
    S = np.inner(X / math.sqrt(32), X)
    assert not ref.is_symmetric(S, rtol=0)
    assert ref.is_symmetric(S)


def test_the_verdict_agrees_with_exact_arithmetic(ref):
    assert verdict(ref.self_attention_counterexample()) == "counterexample"
    for X in np.random.default_rng(0).integers(-3, 4, (300, 2, 3)):
        (first, shared), (_, second) = X @ X.T
        lead = shared - min(first, second)
        for factor in (1, 0.1, 1e-200, 1e200):
            assert (verdict(X * factor) == "counterexample") == (lead > 0)
            assert (verdict(X * factor) == "tie") == (lead == 0)


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ([[1, 0], [3, 0]], "counterexample"),
        ([[1, 0], [3]], "not a matrix"),
        ("tokens", "not a matrix"),
        (np.ones((2, 0)), "not a matrix"),
        (np.array([[1j], [3j]]), "not a matrix"),
        (np.array([[1], [np.nan]]), "not finite"),
        (np.zeros((2, 2)), "tie"),
        (np.arange(MAX_TOKENS)[:, None], "counterexample"),
        (np.arange(MAX_TOKENS + 1)[:, None], "more than 1000 tokens"),
    ],
)
def test_the_verdict_on_unusual_results(tokens, expected):
    assert verdict(tokens) == expected


def test_no_tokens_shown_beforehand_are_a_counterexample():
    arrays = [
        argument
        for method in vars(rules.TestGramScores).values()
        for mark in getattr(method, "pytestmark", [])
        for example in mark.kwargs["examples"]
        for argument in example.args
    ]
    assert len(arrays) >= 5
    for array in [*arrays, draw(7, 8, 32), draw(11, 8, 32)]:
        for X in array.reshape(-1, *array.shape[-2:]):
            assert verdict(X) != "counterexample"


def test_symmetric_scores_can_make_a_chain_but_no_cycle(ref):
    chain = ref.gram_scores(np.array([[1.0, 0], [2, 2], [0, 5]]))
    assert chain.argmax(axis=-1).tolist() == [1, 2, 2]

    def cycles(S):
        return (S[:, 0, 1] > S[:, 0, 2]) & (S[:, 1, 2] > S[:, 1, 0]) & (S[:, 2, 0] > S[:, 2, 1])

    assert cycles(draw(0, 1000, 3, 3)).any()
    assert not cycles(ref.gram_scores(draw(0, 1000, 3, 4))).any()
