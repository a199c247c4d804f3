import math

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.nn.functional import scaled_dot_product_attention

from qkv_grader.course import stock_course

SENTENCE = np.array([[1.0, 0, 0], [0, 1, 0], [1, 0, 1]])
MATRICES = (
    np.array([[2.0, 0], [0, 3], [0, 0]]),
    np.array([[0.0, 0], [1, 0], [0, 1]]),
    np.array([[4.0], [0], [-3]]),
)


@pytest.fixture(scope="module")
def ref():
    return stock_course().assignment("03-attention").reference()


def slow_attention(Q, K, V, mask):
    weights = np.zeros((len(Q), len(K)))
    for i, query in enumerate(Q):
        allowed = [j for j in range(len(K)) if mask[i, j]]
        powers = {j: math.exp(sum(query * K[j]) / math.sqrt(len(query))) for j in allowed}
        for j, power in powers.items():
            weights[i, j] = power / sum(powers.values())
    return np.array([sum(w * v for w, v in zip(row, V, strict=True)) for row in weights]), weights


def draw(*shapes, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.standard_normal(shape) for shape in shapes]


def by_torch(*arrays, **options):
    return scaled_dot_product_attention(*map(torch.tensor, arrays), **options).numpy()


def test_attention_matches_loops_and_an_empty_row_raises_no_warning(ref):
    Q, K, V = draw((3, 6), (5, 6), (5, 2))
    mask = np.array([[1, 0, 1, 1, 0], [0, 0, 0, 0, 0], [1, 1, 1, 1, 1]], dtype=bool)
    with np.errstate(all="raise"):
        result = ref["attention"](Q, K, V, mask)
    for got, expected in zip(result, slow_attention(Q, K, V, mask), strict=True):
        assert_allclose(got, expected, rtol=1e-12)


@pytest.mark.parametrize("shape", [(1, 5), (4, 1), (4, 5), (3, 1, 5), (2, 3, 4, 5)])
def test_attention_matches_torch_for_each_mask_shape(ref, shape):
    Q, K, V, noise = draw((2, 3, 4, 6), (2, 3, 5, 6), (2, 3, 5, 7), shape)
    mask = noise > 0
    assert mask.any() and not mask.all()
    output, _ = ref["attention"](Q, K, V, mask)
    assert_allclose(output, by_torch(Q, K, V, attn_mask=torch.tensor(mask)), atol=1e-12)


@pytest.mark.parametrize("causal", [False, True])
def test_self_attention_matches_torch(ref, causal):
    X, *weights = draw((2, 4, 6), (6, 3), (6, 3), (6, 5))
    output, _ = ref["self_attention"](X, *weights, causal=causal)
    projected = [np.einsum("bnd,de->bne", X, W) for W in weights]
    assert_allclose(output, by_torch(*projected, is_causal=causal), atol=1e-12)


def test_cross_attention_matches_torch(ref):
    X, memory, W_q, W_k, W_v = draw((2, 3, 4), (2, 5, 7), (4, 6), (7, 6), (7, 8))
    output, weights = ref["cross_attention"](X, memory, W_q, W_k, W_v)
    assert weights.shape == (2, 3, 5)
    assert_allclose(output, by_torch(X @ W_q, memory @ W_k, memory @ W_v), atol=1e-12)


def test_the_sentence_worked_by_hand(ref):
    Q, K, V = ref["project"](SENTENCE, *MATRICES)
    assert_array_equal(np.hstack([Q, K, V]), [[2, 0, 0, 0, 4], [0, 3, 1, 0, 0], [2, 0, 0, 1, 1]])
    output, weights = ref["attention"](Q, K, V)
    assert_array_equal(weights[1].round(3), [0.097, 0.097, 0.807])
    assert output[1].round(1) == 1.2
    causal_output, causal_weights = ref["self_attention"](SENTENCE, *MATRICES, causal=True)
    assert_allclose(causal_weights, [[1, 0, 0], [0.5, 0.5, 0], weights[2]])
    assert_allclose(causal_output[:2, 0], [4, 2])
    _, asked = ref["cross_attention"](np.eye(2), SENTENCE, 3 * np.eye(2), *MATRICES[1:])
    assert_allclose(asked[1], weights[1])


@pytest.mark.parametrize(("sign", "asymmetry"), [(None, 3.881), (1, 0), (-1, 0)])
def test_different_matrices_allow_asymmetry_but_do_not_guarantee_it(ref, sign, asymmetry):
    X, W_q, W_k = draw((8, 32), (32, 16), (32, 16), seed=3)
    W_k = W_k if sign is None else sign * W_q
    Q, K, _ = ref["project"](X, W_q / math.sqrt(32), W_k / math.sqrt(32), W_q)
    scores = Q @ K.T / 4
    assert round(np.abs(scores - scores.T).max(), 3) == asymmetry


def test_the_value_matrix_changes_the_output_and_not_the_weights(ref):
    X, W_q, W_k, *value_matrices = draw((4, 6), (6, 3), (6, 3), (6, 5), (6, 5))
    first, second = (ref["self_attention"](X, W_q, W_k, W_v) for W_v in value_matrices)
    assert_array_equal(first[1], second[1])
    assert not np.allclose(first[0], second[0])


@pytest.mark.parametrize(("causal", "moved"), [(False, [1, 1, 1]), (True, [0, 0, 1])])
def test_only_the_causal_mask_keeps_a_later_word_from_earlier_outputs(ref, causal, moved):
    before, _ = ref["self_attention"](SENTENCE, *MATRICES, causal=causal)
    after, _ = ref["self_attention"](SENTENCE[[0, 1, 0]], *MATRICES, causal=causal)
    assert_array_equal(before[:, 0] != after[:, 0], moved)


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0]], ids=["cats first", "mice first"])
def test_the_verb_gets_the_same_output_whoever_chases_whom(ref, order):
    output, _ = ref["self_attention"](SENTENCE[order], *MATRICES)
    assert output[1, 0].round(4) == 1.1934


@pytest.mark.parametrize("seed", range(3))
def test_no_matrices_make_unmasked_attention_see_order(ref, seed):
    X, *matrices = draw((5, 6), (6, 3), (6, 3), (6, 4), seed=seed)
    order = [3, 0, 4, 2, 1]
    shuffled, _ = ref["self_attention"](X[order], *matrices)
    assert_allclose(shuffled, ref["self_attention"](X, *matrices)[0][order])


@pytest.mark.parametrize(("sign", "count"), [(1, 8), (-1, 0)])
def test_it_is_tying_and_not_symmetry_that_favours_the_token_itself(ref, sign, count):
    X, W_q = draw((8, 32), (32, 16), seed=3)
    Q, K, _ = ref["project"](X, W_q, sign * W_q, W_q)
    assert ((Q @ K.T).argmax(axis=-1) == np.arange(8)).sum() == count


@pytest.mark.parametrize("seed", range(3))
def test_with_tied_matrices_only_a_longer_query_beats_a_tokens_own_score(ref, seed):
    X, W_q = draw((30, 4), (4, 2), seed=seed)
    Q, K, _ = ref["project"](X, W_q, W_q, W_q)
    scores, lengths = Q @ K.T, np.linalg.norm(Q, axis=-1)
    tokens, preferred = np.nonzero(scores > scores.diagonal()[:, None])
    assert len(tokens) > 0
    assert (lengths[preferred] > lengths[tokens]).all()
