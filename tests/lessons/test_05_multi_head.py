"""The references of 05-multi-head, and the figures and claims of its lesson."""

import math
import statistics
from types import SimpleNamespace

import pytest
import torch
from torch.testing import assert_close

from qkv_grader.course import stock_course
from qkv_grader.course.source import text_of

PREVIOUS, CAT = [0, 0, 1, 2, 3, 4, 5], [0, 1, 1, 1, 1, 1, 1]


@pytest.fixture(scope="module")
def ref():
    return SimpleNamespace(**stock_course().assignment("05-multi-head").reference())


@pytest.fixture(scope="module")
def demo(ref):
    """The functions of the demonstration in which heads learn their jobs."""
    cells = stock_course().assignment("05-multi-head").notebook["cells"]
    names = vars(ref) | {"ready": lambda *_: False}
    exec(next(text_of(cell) for cell in cells if cell["id"] == "demo_learned_jobs"), names)
    return SimpleNamespace(**names)


def draw(*shapes):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(shape, generator=generator, dtype=torch.float64) / 2 for shape in shapes]


def uneven_layer():
    """B = 2, T = 5, d_model = 7, H = 3, d_k = 4 and d_v = 6."""
    return draw((2, 5, 7), (7, 12), (7, 12), (7, 18), (18, 7))


def by_loops(X, W_q, W_k, W_v, W_o, n_heads, mask):
    B, T, _ = X.shape
    d_k, d_v = W_q.shape[1] // n_heads, W_v.shape[1] // n_heads
    mask = mask.expand(B, n_heads, T, T)
    output = torch.zeros_like(X)
    for b, h, i in torch.cartesian_prod(*map(torch.arange, (B, n_heads, T))).tolist():
        keys, values = slice(h * d_k, (h + 1) * d_k), slice(h * d_v, (h + 1) * d_v)
        query = X[b, i] @ W_q[:, keys]
        powers = {
            j: math.exp(query @ (X[b, j] @ W_k[:, keys]) / math.sqrt(d_k))
            for j in range(T)
            if mask[b, h, i, j]
        }
        for j, power in powers.items():
            output[b, i] += power / sum(powers.values()) * X[b, j] @ W_v[:, values] @ W_o[values]
    return output


def test_a_head_is_a_run_of_columns_and_concatenation_undoes_the_split(ref):
    X, W = draw((2, 5, 7), (7, 12))
    heads = ref.split_heads(X @ W, 3)
    for head in range(3):
        assert torch.equal(ref.head_weights(W, 3, head), W[:, 4 * head : 4 * head + 4])
        assert_close(heads[:, head], X @ ref.head_weights(W, 3, head))
    assert torch.equal(ref.concat_heads(heads), X @ W)
    assert torch.equal(ref.concat_heads(heads.contiguous()), X @ W)


def test_a_reshape_alone_has_the_right_shape_and_the_wrong_rows(ref):
    (heads,) = draw((4, 4, 16, 128))
    joined = ref.concat_heads(heads)
    assert joined.shape == (4, 16, 512)
    assert not torch.equal(joined, heads.reshape(4, 16, 512))


@pytest.mark.parametrize("shape", [(5,), (5, 5), (3, 5, 5), (2, 1, 5, 5), (2, 1, 1, 5), (5, 1)])
def test_the_layer_agrees_with_loops_under_any_mask(ref, shape):
    mask = draw(shape)[0] > 0
    assert mask.any() and not mask.all()
    layer = uneven_layer()
    assert_close(ref.multi_head_attention(*layer, 3, mask), by_loops(*layer, 3, mask))


@pytest.mark.parametrize("mask", [None, torch.ones(5, 5, dtype=torch.bool).tril()])
def test_the_layer_agrees_with_torch(ref, mask):
    X, fused, W_o = draw((2, 5, 12), (12, 36), (12, 12))
    layer = torch.nn.MultiheadAttention(12, 3, bias=False, batch_first=True, dtype=X.dtype)
    layer.load_state_dict({"in_proj_weight": fused.T, "out_proj.weight": W_o.T})
    expected, _ = layer(X, X, X, attn_mask=None if mask is None else ~mask)
    assert_close(ref.multi_head_attention(X, *fused.chunk(3, dim=1), W_o, 3, mask), expected)


def test_a_blocked_row_gives_zeros_and_true_gradients(ref):
    inputs = [part.requires_grad_() for part in uneven_layer()]
    mask = torch.ones(5, 5, dtype=torch.bool).tril(-1)
    assert not ref.multi_head_attention(*inputs, 3, mask)[:, 0].any()
    assert torch.autograd.gradcheck(
        lambda *parts: ref.multi_head_attention(*parts, 3, mask), inputs, fast_mode=True
    )


def test_the_example_worked_by_hand(ref):
    eye, W_o = torch.eye(2), torch.tensor([[1.0, 0.0], [-1.0, 2.0]])
    output = ref.multi_head_attention(eye[None], eye, eye, eye, W_o, 2)
    assert_close(output[0], torch.tensor([[0.23, 1.00], [-0.23, 1.46]]), atol=0.005, rtol=0)


def test_each_head_has_its_own_low_rank_form(ref):
    W_q, W_k = draw((12, 12), (12, 12))
    forms = [ref.head_weights(W_q, 3, h) @ ref.head_weights(W_k, 3, h).T for h in range(3)]
    assert [torch.linalg.matrix_rank(M) for M in forms] == [4, 4, 4]
    assert not torch.allclose(forms[0], forms[1])


def test_the_order_of_the_heads_means_nothing(ref):
    X, W_q, W_k, W_v, W_o = uneven_layer()
    rotated = W_q.roll(4, 1), W_k.roll(4, 1), W_v.roll(6, 1), W_o.roll(6, 0)
    assert_close(
        ref.multi_head_attention(X, *rotated, 3), ref.multi_head_attention(X, W_q, W_k, W_v, W_o, 3)
    )


def test_parameter_counts(ref):
    count = ref.attention_parameter_count
    assert count(7, 3, 4, 6) == sum(W.numel() for W in uneven_layer()[1:])
    assert count(8, 2, 3, 5) == 256
    assert {count(512, H, 512 // H, 512 // H) for H in (1, 2, 4, 8, 16)} == {1_048_576}
    assert count(512, 8, 64, 64, n_layers=12) == 12_582_912


def test_the_two_heads_that_are_set_by_hand(ref):
    eye = torch.eye(7)
    previous, cat = eye[PREVIOUS], eye[CAT]
    asks, markers = 20 * torch.cat([previous, cat], dim=1), torch.cat([eye, eye], dim=1)
    output = ref.multi_head_attention(eye[None], asks, markers, markers, torch.cat([eye, -eye]), 2)
    assert_close(output[0], previous - cat, atol=0.005, rtol=0)


def test_the_output_is_a_sum_over_heads(ref):
    X, *projections, W_o = uneven_layer()
    terms = [
        ref.multi_head_attention(X, *(ref.head_weights(W, 3, h) for W in projections), block, 1)
        for h, block in enumerate(W_o.chunk(3))
    ]
    assert_close(sum(terms), ref.multi_head_attention(X, *projections, W_o, 3))


@pytest.mark.parametrize(("seed", "jobs"), [(0, [CAT, PREVIOUS]), (5, [PREVIOUS, CAT])])
def test_two_heads_learn_two_jobs_and_the_seed_says_which(demo, seed, jobs):
    errors, matrices, X = demo.learn_jobs(2, seed)
    maps = torch.stack(demo.two_maps(matrices, X))
    assert max(errors[-20:]) < 0.01
    assert_close(maps.sum(-1), torch.ones(2, 7))
    assert maps.argmax(-1).tolist() == jobs


@pytest.mark.parametrize("seed", [0, 5])
def test_one_head_with_as_many_parameters_stalls(demo, seed):
    errors, _, _ = demo.learn_jobs(1, seed)
    assert statistics.mean(errors[-100:]) == pytest.approx(0.36, abs=0.015)


def test_zeroing_the_weights_in_place_breaks_the_backward_pass():
    P = torch.zeros(2, requires_grad=True).softmax(-1)
    P.masked_fill_(torch.tensor([True, False]), 0)
    with pytest.raises(RuntimeError, match="inplace operation"):
        P.sum().backward()
