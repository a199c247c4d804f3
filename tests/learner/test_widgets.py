import base64
import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from playwright.sync_api import expect

from qkv import colours, gpt2, widgets
from qkv.widgets.attention_explorer import VIEWS
from qkv.widgets.base import asset, script, style
from qkv.widgets.head_browser import read
from qkv_grader.course.source import text_of
from qkv_grader.publish.stills import compute, stills
from support.browser import open_page
from support.learner import COURSE, FIRST

WIDGET = "application/vnd.jupyter.widget-view+json"
# As anywidget does, with `sent` and `reply` in place of a kernel.
MOUNT = """async ([code, content]) => {
  window.module = await import(URL.createObjectURL(new Blob([code], {type: "text/javascript"})));
  const [send, on] = [(message) => (window.sent = message), (_, heard) => (window.reply = heard)];
  const model = {get: () => content, send, on};
  module.default.render({model, el: document.body});
}"""


@pytest.fixture(scope="module")
def page():
    with open_page() as blank:
        yield blank


@pytest.fixture
def displayed(monkeypatch):
    bundles = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, **_: bundles.append(bundle))
    return bundles


@pytest.fixture
def mount(page, monkeypatch):
    """Makes a widget that the test shows appear on the page."""

    def show(name, content, stand_in, parts=(), answer=None):
        page.set_content(f"<style>{style()}</style>")
        page.evaluate(MOUNT, [script(name, parts), content])

    for module in ("attention_explorer", "head_browser"):
        monkeypatch.setattr(f"qkv.widgets.{module}.show_widget", show)


@pytest.fixture(scope="module")
def model():
    return gpt2.load()


def numbers(page, selector):
    return [float(text) for text in page.locator(selector).all_inner_texts()]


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
        np.testing.assert_allclose(result["outputs"], weights.numpy() @ result["values"], atol=1e-9)
        assert (result["values"] == result["tokens"]) == (settings["projections"] == "none")
        if settings["d_k"] == 256:
            assert abs(Q.mean()) < 0.1
            assert abs(Q.std() - 1) < 0.1


def test_the_explorer_follows_the_token_that_is_picked(page, mount):
    widgets.explorer("token")
    page.get_by_role("radio", checked=True).press("ArrowRight")
    page.get_by_label("Causal mask").check()
    token = VIEWS["token"][0]["token"] + 1
    (result,) = compute(page, [VIEWS["token"][0] | {"causal": True}])
    expected = {
        "row": result["tokens"][token][:4],
        "query": result["queries"][token],
        "keys": result["keys"],
        "score": result["scores"][token],
        "weight": result["weights"][token],
        "values": result["values"],
        "output": result["outputs"][token],
    }
    for step, values in expected.items():
        assert numbers(page, f".qkv-step-{step} td") == pytest.approx(np.ravel(values), abs=0.005)
    assert numbers(page, ".qkv-weights .qkv-followed td") == numbers(page, ".qkv-step-weight td")

    for is_light, palette in (("true", colours.ON_LIGHT), ("false", colours.ON_DARK)):
        page.evaluate("(value) => (document.body.dataset.jpThemeLight = value)", is_light)
        for letter in page.locator(".qkv-letter").all():
            rgb = tuple(bytes.fromhex(palette[letter.inner_text()][1:]))
            expect(letter).to_have_css("color", f"rgb{rgb}")


def test_the_mean_entropy_falls_at_every_step_unless_the_scores_are_scaled(page, mount):
    widgets.explorer("scaling")
    grid = [VIEWS["scaling"][0] | {"d_k": 2**power} for power in range(1, 9)]
    means = "(grid) => grid.map(module.meanEntropy)"
    unscaled = page.evaluate(means, grid)
    assert (np.diff(unscaled) < 0).all()
    assert np.ptp(page.evaluate(means, [one | {"scaled": True} for one in grid])) < 0.1
    assert numbers(page, "b.qkv-many") == pytest.approx([unscaled[5]], abs=0.005)
    Q, K = torch.randn(2, 4000, 6, 64, generator=torch.Generator().manual_seed(0))
    entropy = torch.special.entr((Q @ K.mT).softmax(-1)).sum(-1).mean().item()
    assert unscaled[5] == pytest.approx(entropy, abs=0.03)


def test_the_head_browser_shows_the_models_weights(page, mount, model):
    text = "Rain fell, and the river rose."
    widgets.heads(model, text=text, layer=1, head=4)
    page.get_by_role("radio", name="layer 1, head 4").focus()
    for key in ("ArrowDown", "ArrowRight", "Tab", "ArrowLeft"):
        page.keyboard.press(key)
    trace = model.run(text)
    row = trace.weights[2, 5, -2]
    assert page.locator(".qkv-chosen").inner_text().endswith("layer 2, head 5")
    assert page.locator(".qkv-tokens bdi").all_inner_texts() == trace.tokens
    shown = numbers(page, ".qkv-tokens button:not(:last-child) small")
    assert shown == pytest.approx(row[:-1].tolist(), abs=0.0051)
    assert f"from: “{trace.tokens[row.argmax()]}”" in page.locator(".qkv-reads").inner_text()


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (" ", "Type a sentence first."),
        ("Hello", "Use a sentence of 2 to 64 tokens. This one has 1."),
        (" cat" * 65, "Use a sentence of 2 to 64 tokens. This one has 65."),
        ("猫が好き", "into bytes"),
        ("<img src=x> $& {token}", ""),
    ],
    ids=["empty", "short", "long", "japanese", "markup"],
)
def test_a_typed_sentence_stays_text_or_gets_a_message(page, mount, model, typed, said):
    widgets.heads(model, text="")
    page.get_by_label("Your sentence").fill(typed)
    page.keyboard.press("Enter")
    page.evaluate("(reading) => reply(reading)", read(model, page.evaluate("sent.text")))
    assert said in page.get_by_role("status").text_content()
    if not said:
        assert "".join(page.locator(".qkv-tokens bdi").all_inner_texts()) == typed.replace(" ", "")
        assert page.locator("img").count() == 0


def test_the_head_browser_says_what_is_wrong_with_its_arguments(model, displayed, capsys):
    widgets.heads(None)
    assert "Run the cell that loads it" in capsys.readouterr().out
    with pytest.raises(ValueError, match="`layer` must be a whole number from 0 to 5"):
        widgets.heads(model, layer=6)
    with pytest.raises(TypeError, match="gpt2.load"):
        widgets.heads("distilgpt2")
    assert displayed == []
    assert read(model, "half a pair \ud83d")["text"] == "half a pair ?"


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
