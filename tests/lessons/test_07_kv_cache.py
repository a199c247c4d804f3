"""The references of 07-kv-cache, and the figures and claims of its lesson."""

from functools import partial
from types import SimpleNamespace

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention
from torch.testing import assert_close

from qkv_grader.course import stock_course
from qkv_grader.course.source import text_of

CAUSAL = torch.ones(8, 8, dtype=torch.bool).tril()


@pytest.fixture(scope="module")
def ref():
    lessons = [stock_course().assignment(name) for name in ("05-multi-head", "07-kv-cache")]
    return SimpleNamespace(**lessons[0].reference() | lessons[1].reference())


def draw_layer(n_heads, n_kv_heads, d_k=3, d_v=5):
    """Two texts of 8 tokens of width 7, and the four weights by name."""
    generator = torch.Generator().manual_seed(0)
    draw = partial(torch.randn, generator=generator, dtype=torch.float64)
    return draw(2, 8, 7) / 2, {
        "W_q": draw(7, n_heads * d_k),
        "W_k": draw(7, n_kv_heads * d_k),
        "W_v": draw(7, n_kv_heads * d_v),
        "W_o": draw(n_heads * d_v, 7),
    }


@pytest.mark.parametrize("chunk_size", [1, 3, 4, 8, 20])
def test_any_chunks_give_full_causal_attention(ref, chunk_size):
    X, weights = draw_layer(4, 4)
    step = partial(ref.cached_attention, **weights, n_heads=4)
    output, (K, V) = ref.decode_in_chunks(step, X, chunk_size)
    assert_close(output, ref.multi_head_attention(X, **weights, n_heads=4, mask=CAUSAL))
    assert_close(K, ref.split_heads(X @ weights["W_k"], 4))
    assert_close(V, ref.split_heads(X @ weights["W_v"], 4))


@pytest.mark.parametrize("n_kv_heads", [1, 2, 3, 6])
def test_grouped_attention_agrees_with_torch(ref, n_kv_heads):
    X, weights = draw_layer(6, n_kv_heads)
    step = partial(ref.grouped_attention, **weights, n_heads=6, n_kv_heads=n_kv_heads)
    output, cache = ref.decode_in_chunks(step, X, 3)
    Q = ref.split_heads(X @ weights["W_q"], 6)
    K, V = (ref.split_heads(X @ weights[name], n_kv_heads) for name in ("W_k", "W_v"))
    heads = scaled_dot_product_attention(Q, K, V, is_causal=True, enable_gqa=True)
    assert_close(output, ref.concat_heads(heads) @ weights["W_o"])
    assert_close(cache, (K, V))


def test_the_demonstrations_show_a_fixed_past_and_agree_with_torchs_layer(ref, capsys):
    cells = stock_course().assignment("07-kv-cache").notebook["cells"]
    sources = {cell["id"]: text_of(cell) for cell in cells}
    names = vars(ref) | {"ready": lambda *_: True, "tr": str}
    exec(sources["demo_yardstick"], names)
    _, unmasked, causal = capsys.readouterr().out.splitlines()
    assert float(unmasked.split()[-1]) > 0.1 and float(causal.split()[-1]) == 0
    exec(sources["demo_agree"], names | {"partial": partial})
    *gaps, unchanged = (line.split()[-1] for line in capsys.readouterr().out.splitlines())
    assert max(map(float, gaps)) < 1e-13 and unchanged == "True"


def test_neighbouring_heads_share(ref):
    shared = ref.share_kv_heads(torch.arange(2.0).reshape(1, 2, 1, 1), 6)
    assert shared.flatten().tolist() == [0, 0, 0, 1, 1, 1]


def test_the_example_worked_by_hand(ref):
    past = torch.tensor([[1.0, 0.0], [10.0, 20.0]]).reshape(2, 1, 1, 2, 1)
    x_new, W_q, W_k, W_v, W_o = torch.tensor([1.0, 1.0, 2.0, 30.0, 1.0]).reshape(5, 1, 1)
    output, (K, _) = ref.cached_attention(x_new[None], tuple(past), W_q, W_k, W_v, W_o, 1)
    assert output.item() == pytest.approx(24.2, abs=0.05)
    assert K.flatten().tolist() == [1, 0, 2]


def test_torchs_is_causal_is_wrong_after_a_cache(ref):
    X, weights = draw_layer(2, 2)
    Q, K, V = (ref.split_heads(X @ weights[name], 2) for name in ("W_q", "W_k", "W_v"))
    heads = scaled_dot_product_attention(Q[:, :, 5:], K, V, is_causal=True)
    assert_close(heads[:, :, 0], V[:, :, 0])


def test_decoding_changes_no_weight_and_stays_differentiable(ref):
    X, weights = draw_layer(2, 2)
    before = {name: W.clone() for name, W in weights.items()}
    step = partial(ref.cached_attention, **weights, n_heads=2)
    assert torch.autograd.gradcheck(
        lambda X: ref.decode_in_chunks(step, X, 3)[0], X.requires_grad_(), fast_mode=True
    )
    assert_close(weights, before, rtol=0, atol=0)


@pytest.mark.parametrize("n_kv_heads", [1, 2, 4])
def test_the_formula_gives_the_size_of_a_real_cache(ref, n_kv_heads):
    X, weights = draw_layer(4, n_kv_heads, d_k=5, d_v=5)
    _, (K, V) = ref.grouped_attention(X, None, **weights, n_heads=4, n_kv_heads=n_kv_heads)
    predicted = ref.kv_cache_bytes(1, n_kv_heads, 5, 8, batch=2, bytes_per_value=8)
    assert K.nbytes + V.nbytes == predicted


def test_the_lessons_sizes(ref):
    assert ref.kv_cache_bytes(3, 4, 8, 10) == 3840
    assert ref.kv_cache_bytes(32, 32, 128, 1) == 2**19
    weights = 2 * ref.attention_parameter_count(4096, 32, 128, 128, n_layers=32)
    assert ref.kv_cache_bytes(32, 32, 128, 8192) == weights == 4 * 2**30
    assert ref.kv_cache_bytes(32, 8, 128, 8192) == 2**30
