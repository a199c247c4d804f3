"""10-run-gpt2: the references against transformers on distilgpt2, and the lesson's claims."""

import math
import sys
from functools import partial
from statistics import mean

import matplotlib.pyplot as plt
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
SKIPPED = ("test_", "demo_heads", "demo_broken_text", "demo_quiz_player", "demo_saved")
t = torch.tensor


@pytest.fixture(scope="module")
def ref():
    return LESSON.reference()


@pytest.fixture(scope="module")
def notebook():
    """The variables that one run of the source notebook leaves."""
    variables = {}
    with pytest.MonkeyPatch.context() as patch:
        plt.switch_backend("agg")
        patch.setattr(plt, "show", plt.close)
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


def test_logits_and_losses_match_transformers(ref, model, params, losses):
    for text in gpt2.TEXTS[:2]:
        ids = model.encode(text)
        ours = ref["gpt2_logits"](ids, params, 12)
        torch.testing.assert_close(ours, model.logits(ids), rtol=0, atol=1e-3)
    ids = model.encode(gpt2.TEXTS[2])
    assert losses["GPT-2"][2] == approx(model.loss(ids), abs=1e-4)
    changed = ref["rewire"](params, {"v": "k"})
    assert losses["V := K"][2] == approx(model.loss(ids, changed), abs=1e-3)


def test_greedy_text_takes_the_librarys_favourites_and_loops(notebook, model):
    ids, start = model.encode(notebook["greedy"]), len(model.encode(notebook["opening"]))
    assert ids[start:].tolist() == model.logits(ids).argmax(-1)[start - 1 : -1].tolist()
    assert notebook["greedy"].count(" a man,") >= 4


def test_the_stream_grows(notebook):
    lengths = notebook["lengths"]
    assert round(lengths[0].item()) == 5 and lengths[-1] > 300


def test_the_surprises(notebook, model):
    labels = model.labels(notebook["sentence"][1:])
    surprise = dict(zip(labels, notebook["surprises"].tolist(), strict=True))
    assert surprise["York"] < 0.7 and surprise["umb"] > 8 and surprise["as"] < 0.01


def test_the_losses_that_the_text_states(losses):
    stated = {"GPT-2": 2.9, "K := Q": 14.6, "Q := K": 10.6, "Q ↔ K": 7.5, "V := K": 9.2}
    stated |= {"V := 0": 6.8, "(M + Mᵀ) / 2": 4.5}
    assert {name: losses[name].mean().item() for name in stated} == approx(stated, abs=0.06)
    costs = {name: (values - losses["GPT-2"]).mean().item() for name, values in losses.items()}
    assert costs["K := Q"] > 11 and round(math.exp(costs["(M + Mᵀ) / 2"])) == 5
    assert (costs["(M + Mᵀ) / 2"], costs["48"]) == approx((1.5, 0.5), abs=0.06)


def test_the_comparisons_hold_on_every_paragraph(losses):
    for rising in (
        ["GPT-2", "(M + Mᵀ) / 2", "Q ↔ K", "Q := K", "K := Q"],
        ["GPT-2", "V := KR", "V := 0", "V := K", "K := Q"],
        ["GPT-2", "48", "32", "16", "8"],
    ):
        assert (torch.stack([losses[name] for name in rising]).diff(dim=0) > 0).all()
    assert (losses["K := Q"] > math.log(50257)).all()
    assert (losses["V := X"] - losses["V := 0"]).abs().max() < 0.4
    assert losses["V := KR"].min() > 5 and losses["8"].min() > 5


def test_tied_tokens_attend_to_themselves(ref, model, params):
    ids = model.encode(gpt2.TEXTS[0])
    whole, tied = (
        model.attention_weights(ids, one).diagonal(dim1=-2, dim2=-1).mean().item()
        for one in (None, ref["rewire"](params, {"k": "q"}))
    )
    assert whole == approx(0.08, abs=0.006) and tied == approx(0.6, abs=0.03)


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
