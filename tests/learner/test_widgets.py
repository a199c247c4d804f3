import base64
import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
import torch

from qkv import widgets
from qkv.widgets.attention_explorer import VIEWS
from qkv.widgets.base import asset
from qkv_grader.course.source import text_of
from qkv_grader.publish.stills import compute, stills
from support.browser import open_page
from support.learner import COURSE, FIRST

WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.fixture(scope="module")
def page():
    with open_page() as blank:
        yield blank


@pytest.fixture
def displayed(monkeypatch):
    bundles = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, **_: bundles.append(bundle))
    return bundles


def test_the_explorer_computes_what_torch_does(page):
    names = ("d_k", "scaled", "causal", "projections")
    choices = ((2, 256), (True, False), (True, False), ("none", "tied", "separate"))
    grid = [dict(zip(names, values, strict=True), head=1) for values in itertools.product(*choices)]
    for settings, result in zip(grid, compute(page, grid), strict=True):
        Q, K = (torch.tensor(result[name], dtype=torch.float64) for name in ("queries", "keys"))
        assert Q.shape == K.shape == (6, settings["d_k"])
        assert torch.equal(Q, K) == (settings["projections"] != "separate")
        scale = settings["d_k"] ** -0.5 if settings["scaled"] else 1.0
        weights = torch.nn.functional.scaled_dot_product_attention(
            Q, K, torch.eye(6, dtype=torch.float64), is_causal=settings["causal"], scale=scale
        )
        np.testing.assert_allclose(result["scores"], scale * Q @ K.T, atol=1e-9)
        np.testing.assert_allclose(result["weights"], weights, atol=1e-9)
        if settings["d_k"] == 256:
            assert abs(Q.mean()) < 0.1
            assert abs(Q.std() - 1) < 0.1


def test_the_static_pictures_show_what_the_explorer_does(page):
    saved, computed = json.loads(asset("stills.json")), stills(page)
    assert saved == computed, "Run `make stills`."


@pytest.mark.parametrize("has_anywidget", [True, False])
def test_a_static_picture_stands_in(displayed, monkeypatch, has_anywidget):
    if not has_anywidget:
        monkeypatch.setitem(sys.modules, "anywidget", None)
    for view in list(VIEWS)[has_anywidget::2]:
        widgets.explorer(view)
        assert base64.b64decode(displayed[-1]["image/png"]).startswith(b"\x89PNG")
        assert (WIDGET in displayed[-1]) == has_anywidget


def test_outside_a_workspace_the_quiz_player_sends_nothing(
    displayed, monkeypatch, tmp_path, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "qkv_grader.learner.live", None)
    widgets.quiz(FIRST)
    assert displayed == []
    assert "self-study only" in capsys.readouterr().out


def test_importing_the_widgets_loads_nothing_heavy():
    code = "import sys, qkv.widgets; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "qkv.widgets" in loaded
    assert not loaded & {"anywidget", "IPython", "matplotlib", "numpy", "qkv_grader.course"}


def test_each_lesson_has_a_player_for_its_own_quiz():
    for lesson in COURSE.assignments():
        code = "".join(map(text_of, lesson.notebook["cells"]))
        assert f'widgets.quiz("{lesson.id}")' in code
