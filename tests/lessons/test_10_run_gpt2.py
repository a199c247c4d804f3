"""10-run-gpt2: the references against transformers on distilgpt2, and the lesson's claims."""

import math
import sys
from functools import partial
from statistics import mean
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from pytest import approx

from qkv import gpt2
from qkv.running.values import live
from qkv_grader.course import stock_course
from qkv_grader.course.source import grade_id, text_of
from support.lessons import lesson_module

LESSON = stock_course().assignment("10-run-gpt2")
# The checks, and the demonstrations of which the text states no result.
SKIPPED = ("test_", "demo_sample", "demo_heads", "demo_broken", "demo_quiz_player", "demo_saved")
t = torch.tensor


@pytest.fixture(scope="module")
def ref():
    return LESSON.reference()


@pytest.fixture(scope="module")
def notebook():
    """The variables that one run of the source notebook leaves. test_handout draws its plots."""
    variables = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("qkv.plots.bars", Mock())
        patch.setattr("qkv.plots.heatmaps", Mock())
        patch.setattr("qkv.ready", lambda *names: True)
        patch.setattr("sys.path", list(sys.path))
        for cell in LESSON.notebook["cells"]:
            if cell["cell_type"] == "code" and not (grade_id(cell) or "").startswith(SKIPPED):
                exec(text_of(cell), variables)
    assert variables["model"] is not None, "the loader's message is in the captured output"
    yield variables
    variables.clear()


@pytest.fixture
def model(notebook):
    return notebook["model"]


@pytest.fixture
def params(notebook):
    return notebook["params"]


@pytest.fixture
def losses(notebook):
    return {name: t(values) for name, values in notebook["losses"].items()}


@pytest.fixture
def starts(model):
    """The part of each paragraph that the notebook measures on."""
    return [model.encode(text)[:64] for text in gpt2.TEXTS]


def test_the_worked_examples(ref):
    W_token, W_position = t([[1.0, 0], [0, 1], [5, 5]]), t([[0, 0.1], [0, 0.2], [0, 0.3]])
    embedded = ref["embed"](t([2, 0, 2]), W_token, W_position)
    assert embedded.flatten().tolist() == approx([5, 5.1, 1, 0.2, 5, 5.3])
    normed = ref["layer_norm"](t([[1.0, 1, 5, 5]]), t([1.0, 2, 1, 2]), t([0.0, 0, 0, 1]))
    assert normed[0].tolist() == approx([-1, -2, 1, 3], abs=1e-4)
    bent = torch.nn.functional.gelu(t([-3.0, 0, 3]), approximate="tanh")
    assert bent.tolist() == approx([-0.004, 0, 2.996], abs=5e-4)
    logits = t([[0.5, 0.3, 0.2], [0.8, 0.1, 0.1], [1, 1, 1]]).log()
    assert ref["token_losses"](logits, t([2, 0, 1])).tolist() == approx([0.69, 2.30], abs=5e-3)
    for settings, expected in {
        (1, 3): [0.245, 0.665, 0.090],
        (0.5, 3): [0.117, 0.867, 0.016],
        (0.5, 2): [0.119, 0.881, 0],
    }.items():
        probabilities = ref["next_token_probabilities"](t([1.0, 2, 0]), *settings)
        assert probabilities.tolist() == approx(expected, abs=5e-4)
    fixed = t([[0.2, 0, 0.5, 0.3]]).log()
    text = ref["generate"](lambda ids: fixed, t([1]), t([0.1, 0.6, 0.9]), 1, 4)
    assert text.tolist() == [1, 0, 2, 3]
    A, B = ref["symmetrise"](t([[1.0], [0]]), t([[0.0], [1]]))
    assert (A @ B.T).tolist() == [[0, 0.5], [0.5, 0]]


def test_the_sizes_of_the_model(model, params):
    assert params["W_token"].shape == (50257, 768) and len(params["W_position"]) == 1024
    assert [p["W_up"].shape for p in params["blocks"]] == [(768, 3072)] * 6
    assert round(model.network.num_parameters() / 1e6) == 82
    assert all(abs(len(model.encode(text)) - 130) < 8 for text in gpt2.TEXTS)


def test_logits_and_losses_match_transformers(ref, notebook, model, params, starts, losses):
    torch.testing.assert_close(notebook["yours"], notebook["theirs"], rtol=0, atol=1e-3)
    ids = model.encode(gpt2.TEXTS[0])
    ours = ref["gpt2_logits"](ids, params, 12)
    torch.testing.assert_close(ours, model.logits(ids), rtol=0, atol=1e-3)
    assert losses["GPT-2"][2] == approx(model.loss(starts[2]), abs=1e-4)


def test_greedy_text_takes_the_librarys_favourites_and_loops(notebook, model):
    ids, start = model.encode(notebook["greedy"]), len(model.encode(notebook["opening"]))
    assert ids[start:].tolist() == model.logits(ids).argmax(-1)[start - 1 : -1].tolist()
    assert notebook["greedy"].count(" a man,") >= 3


def test_the_stream_grows(notebook):
    lengths = notebook["lengths"]
    assert round(lengths[0].item()) == 5 and lengths[-1] > 300 and lengths == sorted(lengths)


def test_the_surprises(notebook, model):
    labels = model.labels(notebook["sentence"][1:])
    surprise = dict(zip(labels, notebook["surprises"].tolist(), strict=True))
    assert max(surprise["Kong"], surprise["rell"], surprise["as"]) < 0.02
    assert min(surprise["umb"], surprise["went"]) > 8


def test_the_first_prediction_is_poor_on_every_paragraph(ref, model, starts):
    pairs = torch.stack(starts)[:, :2]
    assert min(map(ref["token_losses"], model.logits(pairs), pairs)) > 8


def test_the_losses_that_the_text_states(losses):
    stated = {"GPT-2": 3.1, "K := Q": 14.8, "Q := K": 11.0, "Q ↔ K": 7.8, "V := K": 9.4}
    stated |= {"V := 0": 6.4, "Mᵀ": 6.3, "(M + Mᵀ) / 2": 4.3}
    assert {name: losses[name].mean().item() for name in stated} == approx(stated, abs=0.05)
    costs = {name: (values - losses["GPT-2"]).mean().item() for name, values in losses.items()}
    assert costs["K := Q"] > 11 and round(math.exp(costs["(M + Mᵀ) / 2"])) == 3
    assert (costs["(M + Mᵀ) / 2"], costs["48"]) == approx((1.2, 0.4), abs=0.05)
    assert 4.75 < losses["8"].mean() < 5


def test_the_comparisons_hold_on_every_paragraph(losses):
    for rising in (
        ["GPT-2", "(M + Mᵀ) / 2", "Mᵀ", "Q ↔ K", "Q := K", "K := Q"],
        ["GPT-2", "V := KR", "V := 0", "V := K", "K := Q"],
        ["GPT-2", "48", "32", "8", "K := Q"],
    ):
        assert (torch.stack([losses[name] for name in rising]).diff(dim=0) > 0).all()
    assert (losses["K := Q"] > math.log(50257)).all()
    assert (losses["V := X"] - losses["V := 0"]).abs().max() < 0.3
    assert losses["V := KR"].min() > 5


def test_the_unchanged_model_on_every_paragraph(model, starts):
    streams = []
    with model.network.ln_f.register_forward_pre_hook(lambda _, given: streams.extend(given)):
        result = model.network(torch.stack(starts), output_attentions=True)
    assert (streams[0].norm(dim=-1).median(dim=1).values > 300).all()
    weights = torch.stack(result.attentions, dim=1)
    own = weights.diagonal(dim1=-2, dim2=-1).mean(dim=(1, 2, 3))
    assert own.tolist() == approx([0.1] * 3, abs=0.01)
    assert (weights[:, 2, 11].diagonal(-1, -2, -1).mean(dim=1) > 0.95).all()


def test_the_tied_model_in_transformers(ref, model, params, starts, losses):
    """It has the notebook's losses, is sure of itself, and its tokens attend to themselves."""
    ids, normed = torch.stack(starts), []
    with model.network.ln_f.register_forward_hook(lambda *call: normed.append(call[-1])):
        weights = model.attention_weights(ids, ref["rewire"](params, {"k": "q"}))
    logits = normed[0] @ params["W_token"].T
    theirs = [one.mean().item() for one in map(ref["token_losses"], logits, ids)]
    assert losses["K := Q"].tolist() == approx(theirs, abs=1e-2)
    assert (logits.softmax(-1).amax(-1).mean(dim=1) > 0.8).all()
    own = weights.diagonal(dim1=-2, dim2=-1).mean(dim=(1, 2, 3))
    assert own.tolist() == approx([2 / 3] * 3, abs=0.05)


def test_every_head_has_rank_64(params):
    for p in params["blocks"]:
        heads = torch.stack([*p["W_q"].chunk(12, dim=1), *p["W_k"].chunk(12, dim=1)])
        assert (torch.linalg.matrix_rank(heads) == 64).all()


def test_the_keys_recover_a_sixth_of_the_value_matrix(notebook, params):
    closest = notebook["closest_by_keys"]
    shares = [(closest(p).norm() / p["W_v"].norm()).item() ** 2 for p in params["blocks"]]
    assert mean(shares) == approx(1 / 6, abs=0.015)


def test_truncation_keeps_the_strongest_singular_directions(notebook):
    W_q, W_k = torch.randn(2, 9, 4, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    U, values, Vh = torch.linalg.svd(W_q @ W_k.T)
    A, B = notebook["truncate"](W_q, W_k, 2)
    torch.testing.assert_close(A @ B.T, U[:, :2] * values[:2] @ Vh[:2])


def test_new_factors_of_the_same_m_change_no_logit(ref):
    made_up = lesson_module("10-run-gpt2", "made_up")
    params = live(made_up.Maker(np.random.default_rng(0)).model(7, 5, 6, 2))
    wider = gpt2.with_new_factors(params, 2, lambda W_q, W_k: (W_q.tile(2) / 2, W_k.tile(2)))
    logits = partial(ref["gpt2_logits"], t([3, 1, 6, 0]), n_heads=2)
    torch.testing.assert_close(logits(wider), logits(params))
    assert not torch.allclose(
        logits(gpt2.with_new_factors(params, 2, ref["symmetrise"])), logits(params)
    )
