"""09-positions: the references against transformers on SmolLM2, and the lesson's claims."""

import sys
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from transformers import AutoTokenizer, LlamaForCausalLM

import qkv
from qkv import colours, gpt2
from qkv_grader.course import stock_course
from qkv_grader.course.source import grade_id, text_of

LESSON = stock_course().assignment("09-positions")
CELLS = {grade_id(cell): text_of(cell) for cell in LESSON.notebook["cells"]}
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMOL_BASE, SMOL_HEADS, SMOL_KV_HEADS = 100_000, 9, 3
SEEDS = range(3)
N_TOKENS = 48


class Plots:
    """Keeps the numbers of the last plot in place of drawing it."""

    def heatmaps(self, matrices, **settings):
        self.last = [np.asarray(one) for one in matrices.values()]

    def bars(self, x, series, **settings):
        self.heatmaps(series)

    lines = bars

    def figure(self):
        return [Mock()]

    def show(self):
        pass


def demo(name, seed=None):
    """The series that a demonstration draws, and its variables. A seed draws another toy head."""
    names = LESSON.reference() | {"plots": Plots(), "ready": lambda *answers: True, "tr": str}
    names |= {"colours": colours, "model_folder": None}
    toy = CELLS["demo_toy_head"]
    exec(toy if seed is None else toy.replace("default_rng(9)", f"default_rng({seed})"), names)
    exec(CELLS[f"demo_{name}"] if name != "toy_head" else "", names)
    return names["plots"].last, SimpleNamespace(**names)


@pytest.fixture(scope="module")
def ref():
    return SimpleNamespace(**LESSON.reference())


@pytest.fixture(scope="module")
def smol():
    model = LlamaForCausalLM.from_pretrained(SMOL).float().requires_grad_(False)
    tokenizer = AutoTokenizer.from_pretrained(SMOL)
    return model, torch.tensor([tokenizer.encode(text)[:N_TOKENS] for text in gpt2.TEXTS])


def test_the_layer_agrees_with_transformers_on_real_weights(ref, smol):
    model, texts = smol
    block, seen = model.model.layers[0], {}

    def record(module, args, kwargs, result):
        seen.update(X=kwargs["hidden_states"].numpy(), output=result[0].numpy())

    with block.self_attn.register_forward_hook(record, with_kwargs=True):
        cache = model.model(texts[:1], use_cache=True).past_key_values
    W_q, W_k, W_v, W_o = (getattr(block.self_attn, f"{r}_proj").weight.T.numpy() for r in "qkvo")
    # Three query heads share each head of keys and values.
    group = SMOL_HEADS // SMOL_KV_HEADS
    W_k, W_v = (
        W.reshape(len(W), SMOL_KV_HEADS, -1).repeat(group, axis=1).reshape(W_q.shape)
        for W in (W_k, W_v)
    )

    def in_chunks(W_q, W_k):
        outputs, kept = [], None
        for chunk in np.split(seen["X"], [30, 31, 40], axis=1):
            output, kept = ref.rope_attention(
                chunk, kept, W_q, W_k, W_v, W_o, SMOL_HEADS, SMOL_BASE
            )
            outputs.append(output)
        return np.concatenate(outputs, axis=1), kept

    output, (K, _) = in_chunks(*(ref.halves_to_neighbours(W, SMOL_HEADS) for W in (W_q, W_k)))
    assert_allclose(output, seen["output"], atol=1e-4)
    their_K = next(iter(cache))[0].numpy()
    assert_allclose(K[:, ::group, :, 0::2], their_K[..., :32], atol=1e-4)
    assert_allclose(K[:, ::group, :, 1::2], their_K[..., 32:], atol=1e-4)
    assert np.abs(in_chunks(W_q, W_k)[0] - seen["output"]).max() > 0.05


def test_smollm2_minds_the_pairing_and_not_a_shift(ref, smol):
    model, texts = smol

    def losses(changed, start=0):
        options = {"position_ids": start + torch.arange(N_TOKENS - 1)[None]}
        logits = torch.func.functional_call(model, changed, (texts[:, :-1],), options).logits
        each = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), texts[:, 1:].flatten(), reduction="none"
        )
        return each.reshape(len(texts), -1).mean(1).numpy()

    # The library's halves, on columns converted backwards, are neighbours on the columns as stored.
    other = {}
    for name, W in model.named_parameters():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            order = ref.halves_to_neighbours(np.arange(len(W))[None], len(W) // 64)[0]
            other[name] = W[np.argsort(order)]
    own, mispaired = losses({}), losses(other)
    assert own.mean() == pytest.approx(2.7, abs=0.05)
    assert mispaired.mean() == pytest.approx(3.5, abs=0.05)
    assert all(mispaired > own + 0.5)
    assert_allclose(losses({}, start=500), own, atol=1e-4)


def test_distilgpt2_relies_on_its_table():
    losses, names = demo("learned")
    assert names.model is not None, "the loader's message is in the captured output"
    assert names.learned.shape == (1024, 768)
    own, zeros, moved, first_kept = np.mean(losses, axis=0)
    assert own == pytest.approx(3, abs=0.15)
    assert [zeros, moved] == pytest.approx([7, 7], abs=0.5)
    assert first_kept == pytest.approx(5, abs=0.1)
    assert all(0.4 < (one[2] - one[3]) / (one[2] - one[0]) < 0.6 for one in losses)


def test_without_torch_the_real_models_cell_says_so(monkeypatch, capsys):
    monkeypatch.delattr(qkv, "gpt2")
    monkeypatch.setitem(sys.modules, "qkv.gpt2", None)
    assert demo("learned")[1].model is None
    assert "needs torch" in capsys.readouterr().out
    assert not LESSON.uses_torch


@pytest.mark.parametrize("seed", [None, *SEEDS])
def test_who_notices_a_swap(ref, seed):
    _, toy = demo("table", seed)
    layers = [*toy.toy_layers.values(), toy.head_with_positions]
    gaps = [ref.order_gaps(layer, toy.toy_text, toy.swap) for layer in layers]
    noticed = [np.flatnonzero(one > 1e-9).tolist() for one in gaps]
    assert noticed == [[], [1, 2], [1, 2, 3, 4, 5], [0, 1, 2, 3, 4, 5]]


def test_the_gaps_are_large_enough_to_see():
    (_, one_layer, two_layers), _ = demo("toy_head")
    assert min(*one_layer[1:3], *two_layers[1:]) >= 0.03


@pytest.mark.parametrize("seed", [None, *SEEDS])
def test_only_rope_gives_constant_diagonals(seed):
    (table, rotary), _ = demo("distance", seed)
    assert_allclose(rotary[1:, 1:], rotary[:-1, :-1], atol=1e-12)
    assert np.abs(table[1:, 1:] - table[:-1, :-1]).max() > 0.5
    assert rotary[3, 0] != pytest.approx(rotary[0, 3])
    assert set(np.sign(np.diff(rotary[:, 0]))) == {-1, 1}


@pytest.mark.parametrize("seed", SEEDS)
def test_there_is_one_matrix_for_each_distance(ref, seed):
    rng = np.random.default_rng(seed)
    (W_q, W_k), X = rng.normal(size=(2, 5, 6)), rng.normal(size=(8, 5))
    scores = ref.rope(X @ W_q, np.arange(8)) @ ref.rope(X @ W_k, np.arange(8)).T
    for (t, s), score in np.ndenumerate(scores):
        R = ref.rope(np.eye(6), np.full(6, t - s))
        assert score == pytest.approx(X[t] @ W_q @ R @ W_k.T @ X[s])


@pytest.mark.parametrize("seed", [None, *SEEDS])
def test_rotated_values_the_other_pairing_and_a_second_turn(seed):
    _, names = demo("values", seed)
    assert max(names.plain) < 1e-12 < 0.01 < min(names.rotated[1:])
    (before, after), _ = demo("pairing", seed)
    assert after.max() < 1e-12
    assert np.array_equal(before < 1e-12, np.eye(6))
    (own, planted), _ = demo("cache", seed)
    assert max(*own, *planted[:2]) < 1e-12 < 1e-4 < planted[2:].min()


def test_the_examples_worked_by_hand(ref):
    gaps = ref.order_gaps(lambda X: X.cumsum(0), np.array([[1.0], [2], [4]]), np.array([2, 0, 1]))
    assert gaps.tolist() == [3, 4, 4]
    assert len(np.unique(ref.sinusoidal_positions(40, 32).round(1), axis=0)) == 40
    table = [[0, 1, 0, 1], [0.841, 0.540, 0.010, 1], [0.909, -0.416, 0.020, 1]]
    assert_allclose(ref.sinusoidal_positions(3, 4), table, atol=5e-4)
    turned = ref.rope(np.array([[1.0, 0, 0, 2]]), np.array([2]))
    assert_allclose(turned, [[-0.416, 0.909, -0.040, 2]], atol=5e-4)
    columns = ref.halves_to_neighbours(np.arange(12)[None], 2)
    assert columns.tolist() == [[0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11]]
    assert ref.halves_to_neighbours(np.array([[0, 2, 1, 3]]), 1).tolist() == [[0, 1, 2, 3]]
    _, (K, _) = ref.rope_attention(np.tile([1.0, 0], (1, 3, 1)), None, *[np.eye(2)] * 4, 1)
    assert_allclose(K[0, 0] @ K[0, 0, 2], [-0.416, 0.540, 1], atol=5e-4)
    assert_allclose(K[0, 0, [0, 1, 0]] @ K[0, 0, 0], [1, 0.540, 1], atol=5e-4)
    assert np.float16(2049) == np.float16(2048)
