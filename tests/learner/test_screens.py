"""What a notebook says and does in real JupyterLab, with a handout's kit and in a workspace."""

import base64
import io
import json
import re
import shutil
import sys
import time
from dataclasses import replace

import nbformat
import pytest
from nbformat.sign import NotebookNotary
from PIL import Image, ImageChops, ImageStat
from playwright.sync_api import expect

from qkv.language import KIT_FILE
from qkv_grader.course.diagrams import REFERENCE, attached, shown_in
from qkv_grader.course.source import text_of
from qkv_grader.handout.archive import FOLDER, write_handout
from qkv_grader.publish.diagrams.painting import DENSITY
from support.extent import full_run_only
from support.lab import Notebook, running_lab
from support.learner import COURSE, FIRST, RIGHT_SOFTMAX, notebook_in
from support.notebooks import position, to_bytes, without_our_notes

LESSON = COURSE.assignment(FIRST)
ENDLESS = "def softmax(x, axis=-1):\n    open('running', 'w').close()\n    while True: x = x + 0"
WIDGET = "application/vnd.jupyter.widget-view+json"
expect.set_options(timeout=60_000)


def wait_until(page, condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(100)


def open_lesson(page, path, lesson=LESSON):
    page.goto(f"{page.url.partition('/lab')[0]}/lab/tree/{path}?reset")
    expect(page.locator(".jp-Notebook .jp-Cell").first).to_be_visible()
    return Notebook(page, lesson)


def stop_a_check(page, notebook, folder):
    def press_stop():
        wait_until(page, (folder / "running").exists)
        page.locator("[data-command='notebook:interrupt-kernel']").click()

    notebook.run("softmax", ENDLESS)
    said = notebook.run("test_softmax", meanwhile=press_stop)
    expect(said).to_contain_text("Stopped at line 3 of the cell that defines `softmax`")
    assert len(said.inner_text().strip().splitlines()) == 3


def use_the_keyboard(page, notebook, name, path):
    """Enters the widget by Tab, and saves and runs from inside it."""
    widget = notebook.run(name, key="Shift+Enter").locator(".qkv-widget")
    focused = notebook.cell(name).locator(".qkv-widget:focus-within")
    expect(widget).to_be_visible()
    expect(notebook.cell(name).locator(".qkv-stand-in")).to_be_hidden()
    page.keyboard.press("Tab")
    expect(focused).to_be_visible()
    page.keyboard.press("x")
    page.keyboard.press("ControlOrMeta+s")

    def is_saved():
        saved = json.loads(path.read_bytes() or b"{}") or {"cells": []}
        cells = saved["cells"]
        return cells and WIDGET in str(cells[position(saved, name)]["outputs"])

    wait_until(page, is_saved)
    cells = without_our_notes(json.loads(path.read_bytes()))["cells"]
    assert len(cells) == len(LESSON.notebook["cells"])
    notebook.run_from_focus(name)
    expect(focused).to_have_count(0)


def browse_heads(page, notebook):
    """What is typed goes to the kernel, and is no command to the notebook."""
    code = "from qkv import gpt2\nwidgets.heads(gpt2.load())"
    heads = notebook.run("softmax", code, key="Shift+Enter").locator(".qkv-heads")
    expect(heads).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("add 1 box\n")
    expect(heads.locator("bdi")).to_have_text(["add", "1", "box"])
    for key in ("Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    expect(heads.locator(".qkv-chosen")).to_contain_text("layer 1, head 0")


def reopen(page, path, lesson=LESSON):
    """With a new kernel, as on the next day."""
    page.evaluate(
        """async () => {
          const headers = {"X-XSRFToken": document.cookie.match(/_xsrf=([^;]+)/)[1]};
          for (const {id} of await (await fetch("/api/sessions", {headers})).json())
            await fetch(`/api/sessions/${id}`, {method: "DELETE", headers});
        }"""
    )
    page.on("dialog", lambda dialog: dialog.accept())
    return open_lesson(page, path, lesson)


@pytest.fixture
def handout(tmp_path):
    write_handout(COURSE, [FIRST], tmp_path / "handout.zip")
    shutil.unpack_archive(tmp_path / "handout.zip", tmp_path)
    return tmp_path / FOLDER / FIRST


def test_with_a_handouts_kit(handout, tmp_path, monkeypatch):
    path = (handout / f"{FIRST}.ipynb").rename(handout / "01_softmax.ipynb")
    # Ahead of the installed package, which students do not have.
    kernel = tmp_path / "kernels" / "kernels" / "python3"
    kernel.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {"argv": argv, "display_name": "Python 3", "language": "python"}
    spec["env"] = {"PYTHONPATH": str(handout / KIT_FILE)}
    (kernel / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(kernel.parents[1]))
    command = [sys.executable, "-m", "jupyterlab", "--allow-root", f"--notebook-dir={handout}"]

    with running_lab(handout, tmp_path / "jupyter", command=command) as page:
        lesson = replace(LESSON, notebook=json.loads(path.read_bytes()))
        notebook = open_lesson(page, path.name, lesson)
        expect(page.locator(".jp-Notebook .jp-Cell").first).to_contain_text("Total: ")
        page.get_by_role("button", name="Validate").click()
        dialog = page.locator(".jp-Dialog")
        expect(dialog).to_contain_text("softmax: still to do", timeout=180_000)
        assert "Partial credit" not in dialog.inner_text()
        dialog.get_by_role("button").last.click()

        notebook.run("setup")
        stop_a_check(page, notebook, handout)
        use_the_keyboard(page, notebook, "demo_explorer", path)
        notebook.run("softmax", RIGHT_SOFTMAX)
        said = notebook.run("demo_saved")
        expect(said).to_contain_text(re.compile("softmax: not ready to hand in.?Not saved"))
        expect(said).to_contain_text("01_softmax.ipynb was last saved")

        explorer = reopen(page, path.name, lesson).cell("demo_explorer")
        expect(explorer).to_contain_text("Error displaying widget")
        expect(explorer.locator("img:visible")).to_have_count(1)
        assert "Run this cell" in explorer.inner_text()
        assert "Error" not in explorer.inner_text()


def see_a_diagram_in_both_themes(page):
    """Before any cell is run, in a notebook that nobody has trusted."""
    cell = next(filter(shown_in, LESSON.notebook["cells"]))
    reference = REFERENCE.search(text_of(cell))
    drawn = Image.open(io.BytesIO(base64.b64decode(attached(cell)[reference["name"]])))
    image = page.locator(".jp-RenderedMarkdown img").first
    expect(image).to_have_attribute("alt", reference["alt"])
    expect(image).to_have_js_property("naturalWidth", drawn.width // DENSITY)
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        for item in ("Settings", "Theme", theme):
            page.locator(".lm-MenuBar, .lm-Menu").get_by_text(item, exact=True).click()
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        seen = Image.open(io.BytesIO(image.screenshot())).convert("L")
        difference = ImageChops.difference(seen, drawn.convert("L").resize(seen.size))
        assert ImageStat.Stat(difference).mean[0] < 12
        assert seen.getextrema()[0] < 100


@full_run_only
def test_in_a_workspace(workspace, tmp_path):
    path = notebook_in(workspace)
    address = path.relative_to(workspace).as_posix()
    with running_lab(workspace, tmp_path / "jupyter") as page:
        notebook = open_lesson(page, address)
        see_a_diagram_in_both_themes(page)
        notebook.run("setup")
        stop_a_check(page, notebook, path.parent)
        browse_heads(page, notebook)
        notebook.run("demo_explorer")
        use_the_keyboard(page, notebook, "demo_quiz_player", path)

        # Version 0.1.0 saved the widget's output alone.
        saved = json.loads(path.read_bytes())
        del saved["cells"][position(saved, "demo_explorer")]["outputs"][0]
        trusted = path.with_name("earlier.ipynb")
        trusted.write_bytes(to_bytes(saved))
        trust(trusted, tmp_path / "jupyter")

        notebook = reopen(page, f"{FIRST}/{trusted.name}")
        player, explorer = notebook.cell("demo_quiz_player"), notebook.cell("demo_explorer")
        expect(player).to_contain_text("Error displaying widget")
        assert "Run this cell" in player.inner_text()
        expect(explorer.locator("img:visible")).to_have_count(1)
        assert "Error" not in player.inner_text() + explorer.inner_text()
        expect(notebook.cell("softmax").locator("img:visible")).to_have_count(1)


def trust(path, home):
    """As JupyterLab does when it saves outputs that it ran."""
    NotebookNotary(data_dir=str(home)).sign(nbformat.read(path, as_version=4))
