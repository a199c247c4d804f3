"""12-long-context: the references, the memory budget, and the figures that the lesson states."""

import collections
import functools
import math
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn.functional import scaled_dot_product_attention

from qkv import gpt2, tr
from qkv_grader.course import stock_course
from qkv_grader.course.source import grade_id, text_of
from support.lessons import lesson_module

ID = "12-long-context"
LESSON = stock_course().assignment(ID)


@pytest.fixture(scope="module")
def ref():
    return SimpleNamespace(**LESSON.reference())


def by_gram_matrix():
    """`compress_kv` without an SVD, and with one decomposition for both sizes of a layer."""
    known = {}

    def compress_kv(X, W_k, W_v, rank):
        W = np.hstack([W_k, W_v])
        key = X.tobytes(), W[0].tobytes()
        if key not in known:
            Y = torch.from_numpy(X @ W)
            directions = torch.linalg.eigh(Y @ Y.T).eigenvectors.flip(1).T @ Y
            known[key] = torch.nn.functional.normalize(directions).numpy()
        B = known[key][:rank]
        return W @ B.T, *np.hsplit(B, [W_k.shape[1]])

    return compress_kv


def watch_heads(model, seen):
    """Note the values and the heads' output of each layer, in each pass."""
    for layer in model.network.h:
        layer.attn.c_attn.register_forward_hook(
            lambda _, given, made: seen["values"].append(made[0].chunk(3, -1)[2])
        )
        layer.attn.c_proj.register_forward_hook(
            lambda _, given, made: seen["outputs"].append(given[0][0])
        )


@pytest.fixture(scope="module")
def shown():
    """The variables of the lesson's demonstrations, after one run that draws nothing."""
    no_plots = SimpleNamespace(**dict.fromkeys(["lines", "bars", "heatmaps"], lambda *a, **k: None))
    scope = LESSON.reference() | {"np": np, "math": math, "tracemalloc": tracemalloc, "tr": tr}
    scope |= {"ready": lambda *names: True, "plots": no_plots, "model_folder": None}
    seen, heads = collections.defaultdict(list), {}
    for cell in LESSON.notebook["cells"]:
        name = grade_id(cell)
        if "if ready(" in text_of(cell) and name.startswith("demo_"):
            if name == "demo_latent_loss":
                scope["compress_kv"] = by_gram_matrix()
            exec(text_of(cell), scope)
            if name == "demo_load_model":
                assert scope["model"] is not None, "the loader's message is in the captured output"
                watch_heads(scope["model"], seen)
            heads[name] = dict(seen)
            seen.clear()
    return SimpleNamespace(**scope, heads=heads)


def by_torch(Q, K, V, mask=None):
    tensors = (None if part is None else torch.from_numpy(part) for part in (Q, K, V, mask))
    return scaled_dot_product_attention(*tensors).numpy()


@pytest.mark.parametrize("tile", [1, 3, 4, 50])
@pytest.mark.parametrize("n_q", [1, 5, 11])
def test_tiles_agree_with_torch(ref, tile, n_q):
    rng = np.random.default_rng(tile)
    Q, K, V = (rng.normal(size=shape) for shape in [(n_q, 3), (11, 3), (11, 4)])
    causal = np.tri(11, dtype=bool)[-n_q:]
    assert_allclose(ref.tiled_attention(Q, K, V, tile), by_torch(Q, K, V))
    assert_allclose(ref.tiled_attention(Q, K, V, tile, True), by_torch(Q, K, V, causal))


@pytest.mark.parametrize("seed", range(3))
def test_blocks_merge_in_any_order_into_the_summary_of_all(ref, seed):
    rng = np.random.default_rng(seed)
    S = np.where(np.tri(6, 9, -1), rng.normal(size=(6, 9)) * 5, -np.inf)
    V = rng.normal(size=(9, 2))
    blocks = [ref.summarize_block(S[:, at], V[at]) for at in np.split(rng.permutation(9), [2, 3])]
    merged = functools.reduce(ref.merge_blocks, blocks)
    assert_allclose(np.hstack(merged), np.hstack(ref.summarize_block(S, V)))
    assert np.hstack(merged)[0].tolist() == [-np.inf, 0, 0, 0]


def test_the_examples_worked_by_hand(ref):
    a = ref.summarize_block(np.array([[1.0, 0.0]]), np.array([[10.0], [20.0]]))
    merged = ref.merge_blocks(a, ref.summarize_block(np.array([[2.0]]), np.array([[30.0]])))
    assert_allclose(np.ravel(a), [1, 1.368, 17.36], rtol=3e-4)
    assert_allclose(np.ravel(merged), [2, 1.503, 36.39], rtol=3e-4)
    assert round((merged[2] / merged[1]).item(), 1) == 24.2
    seen = [np.flatnonzero(row).tolist() for row in ref.window_mask(8, 8, 3, 2)]
    assert (seen[7], seen[3], seen[0]) == ([0, 1, 5, 6, 7], [0, 1, 2, 3], [0])
    factors = ref.compress_kv(np.array([[2.0]]), np.array([[3.0]]), np.array([[4.0]]), 1)
    assert_allclose(np.abs(factors).ravel(), [5, 0.6, 0.8])


def test_the_figures_of_the_quiz(ref):
    first, second = np.array([[0, 3, 3 * 10], [0, 1, 1 * 30.0]]).reshape(2, 3, 1, 1)
    _, total, mix = ref.merge_blocks(first, second)
    assert (mix / total).item() == 15
    assert ref.window_mask(12, 12, 12, 0)[8:12, 4:8].sum() == 16
    assert ref.window_mask(1, 10_000, 512, 4).sum() == 516
    assert np.linalg.matrix_rank(np.random.default_rng(0).normal(size=(512, 2 * 384))) == 512


@pytest.mark.parametrize("rank", [1, 3, 6])
def test_the_latent_misses_only_the_dropped_singular_values(ref, rank):
    rng = np.random.default_rng(rank)
    X, W_k, W_v = (rng.normal(size=shape) for shape in [(20, 6), (6, 5), (6, 4)])
    down, *ups = ref.compress_kv(X, W_k, W_v, rank)
    both = np.hstack([X @ W_k, X @ W_v])
    dropped = torch.linalg.svdvals(torch.from_numpy(both))[rank:].square().sum().item()
    assert ((X @ down @ np.hstack(ups) - both) ** 2).sum() == pytest.approx(dropped)
    other_down, *other_ups = by_gram_matrix()(X, W_k, W_v, rank)
    assert_allclose(other_down @ np.hstack(other_ups), down @ np.hstack(ups))


def fits_the_budget(answer):
    drivers = lesson_module(ID, "drivers_memory")
    return drivers.on_long_text(answer, 500, 50, 0)["within the budget"]


def in_torch(Q, K, V, tile):
    Q, K, V = map(torch.from_numpy, (Q, K, V))
    return torch.cat([(rows @ K.T / 2**0.5).softmax(-1) @ V for rows in Q.split(tile)]).numpy()


def leanest_plain_formula(Q, K, V, tile):
    S = Q / 2**0.5 @ K.T
    S -= S.max(axis=1, keepdims=True)
    np.exp(S, out=S)
    return S @ V / S.sum(axis=1, keepdims=True)


def test_the_budget_refuses_the_whole_matrix_in_numpy_and_in_torch():
    assert not fits_the_budget(leanest_plain_formula)
    assert not fits_the_budget(lambda Q, K, V, tile: in_torch(Q, K, V, len(Q)))
    assert fits_the_budget(in_torch)


def test_the_budget_leaves_tiles_a_wide_margin(ref):
    def with_ballast(Q, K, V, tile):
        ballast = np.zeros(1_800_000, dtype=np.uint8)
        return ref.tiled_attention(Q, K, V, tile) + ballast[0]

    assert fits_the_budget(with_ballast)


def test_what_a_first_call_sets_up_is_not_counted(ref):
    set_up = functools.cache(lambda: np.zeros(10**6))
    assert fits_the_budget(lambda *arguments: ref.tiled_attention(*arguments) + set_up()[0])


def test_tracing_is_left_as_it_was_found(ref):
    with pytest.raises(ZeroDivisionError):
        fits_the_budget(lambda Q, K, V, tile: 1 / (500 - len(Q)))
    assert not tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        earlier = np.zeros(10**6)
        assert fits_the_budget(ref.tiled_attention) and tracemalloc.is_tracing()
        assert tracemalloc.get_traced_memory()[0] > earlier.nbytes
    finally:
        tracemalloc.stop()


def test_merging_reaches_the_answer_and_averaging_does_not(shown):
    answer = torch.from_numpy(shown.row_scores).softmax(0).numpy() @ shown.row_values
    outputs = [shown.finished(one) for one in shown.so_far]
    assert outputs[-1] == pytest.approx(answer) and np.diff(outputs).argmax() + 1 == 4
    assert np.mean([shown.finished(one) for one in shown.summaries]) < answer - 1


def test_memory_grows_with_the_square_only_without_tiles(shown):
    assert_allclose(np.divide(shown.whole_peaks[1:], shown.whole_peaks[:-1]), 4, rtol=0.05)
    assert shown.tiled_peaks[-1] - shown.tiled_peaks[0] < 3 * shown.tiled.nbytes / 1e6
    assert np.abs(shown.whole - shown.tiled).max() < 1e-13


def test_the_texts_and_the_model(shown):
    assert [len(ids) for ids in shown.texts.values()] == [134, 135, 127]
    assert [text.startswith("The ") for text in gpt2.TEXTS] == [True, False, True]
    assert (shown.d, shown.model.network.config.n_positions) == (768, 1024)


def test_a_window_needs_token_0_and_no_other_will_do(shown):
    full, alone, with_0, with_1 = np.transpose(list(shown.window_losses.values()))
    assert_allclose(full, 3, atol=0.5)
    assert alone.min() > 6.99 and alone.max() < 8
    assert_allclose((alone - with_1) / (alone - full), 0.2, atol=0.03)
    assert (with_0.min().round(1), with_0.max().round(1)) == (3.0, 3.8) and (with_0 > full).all()
    assert_allclose(alone - with_0, 4.1, atol=0.3)


def test_the_last_layers_put_about_half_on_token_0(shown):
    for shares in shown.on_token_0.values():
        assert_allclose(shares[3:], 0.5, atol=0.15)


def test_the_sink_has_short_values_and_without_it_the_output_swells(shown):
    for index, values in enumerate(shown.heads["demo_sink"]["values"]):
        lengths = values.unflatten(-1, (12, 64)).norm(dim=-1)
        assert lengths[0].mean() < 0.1 * lengths[1:].mean() or index % 6 not in (2, 3, 4)
    outputs = shown.heads["demo_window_loss"]["outputs"]
    lengths = np.reshape([one[32:].norm(dim=-1).mean().item() for one in outputs], (3, 3, 6))
    alone, with_0, _ = lengths.swapaxes(0, 1)
    assert_allclose((alone / with_0)[:, 3:], 2.5, atol=0.5)


def test_a_shared_latent_beats_two_and_is_exact_at_the_tokens_size(shown):
    assert (np.array(shown.joint_errors) < shown.separate_errors).all()
    assert shown.joint_errors[-1] < 1e-12 < 0.01 < shown.joint_errors[-2]


def test_the_latent_against_averaged_heads(shown):
    losses = np.array(list(shown.cache_losses.values()))
    fitted, unseen = np.split(losses[:, 1:] - losses[:, :1], [1])
    latent_384, averaged_384, latent_128, averaged_128 = unseen.T
    assert [label.split()[-1] for label in shown.labels] == ["1536", "384", "384", "128", "128"]
    assert latent_384.max() < 0.1 and averaged_384.min() > 2
    assert_allclose(latent_128, 1, atol=0.15)
    assert (averaged_128 > latent_128 + 1).all() and abs(fitted[0, 2]) < 0.02
