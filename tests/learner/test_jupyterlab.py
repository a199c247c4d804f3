"""The learner's first minutes: `qkv start`, real JupyterLab, headless Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from qkv.checking.drawing import ids_shown_in
from support.lab import Notebook, running_lab
from support.learner import (
    COURSE,
    FIRST,
    NO_SHIFT,
    RIGHT_SOFTMAX,
    items_of,
    qkv,
    results_of,
)
from support.lessons import lesson_module
from support.worked import full_width, values_for

LESSON = COURSE.assignment(FIRST)
expect.set_options(timeout=60_000)


def test_from_a_fresh_workspace_to_a_saved_score(tmp_path):
    workspace = tmp_path / "my work"
    with running_lab(workspace, tmp_path / "jupyter") as page:
        contents = page.locator(".jp-MarkdownViewer")
        contents.locator("h3").get_by_role("link", name=LESSON.title).click()
        notebook = Notebook(page, LESSON)
        notebook.run("setup")

        notebook.run("softmax", NO_SHIFT)
        report = notebook.run("test_softmax").locator(".qkv-report")
        expect(report).to_contain_text("not right yet")
        mistake = lesson_module(FIRST, "mistakes_softmax").NO_MAX_SHIFT
        expect(report).to_contain_text(mistake.observed)
        notebook.run("softmax", RIGHT_SOFTMAX)
        points = LESSON.exercise("softmax").points
        expect(notebook.run("test_softmax")).to_contain_text(f"passed ({points:g}/{points:g})")

        explore(notebook.run("demo_explorer").locator(".qkv-explorer"), page)
        practise(notebook.run("demo_quiz_player").locator(".qkv-quiz"), page)

        question = LESSON.questions[1]
        notebook.run(question.id, f"{question.id} = {full_width(question.key[0])}")
        worked = work_out(notebook)
        quiz = notebook.run("test_quiz").locator(".qkv-report")
        expect(quiz).to_contain_text(question.explanations[question.key[0] - 1])
        shown = points + sum(map(float, re.findall(r"passed \(([\d.]+)/", quiz.inner_text())))

        page.keyboard.press("ControlOrMeta+s")
        page.get_by_role("tab", name="contents.md").click()
        expect(contents.locator("h3")).to_contain_text(LESSON.exercises[1].name)
        counts = f"1/{len(LESSON.exercises)}\\s*2/{len(LESSON.questions)}"
        expect(contents.get_by_role("row", name=LESSON.title)).to_contain_text(re.compile(counts))
        assert page.refused == []

    result = results_of(qkv("check", "--json", cwd=workspace))[0]
    assert result == results_of(qkv("check", FIRST, "--json", cwd=workspace))[0]
    assert result["score"] == shown == points + question.points + worked.points
    # Practice recorded nothing, and its digits did not turn cells into headings.
    assert items_of(result)[LESSON.questions[0].id]["status"] == "unattempted"
    assert [note for note in result["repairs"] if question.id not in note] == []
    saved = json.loads((workspace / result["path"]).read_bytes())
    assert ids_shown_in(json.dumps(saved)) == {"山田"}
    kinds = [[cell["cell_type"] for cell in nb["cells"]] for nb in (saved, LESSON.notebook)]
    assert kinds[0] == kinds[1]


def work_out(notebook):
    question = next(one for one in LESSON.questions if one.drawing)
    numbers = f"demo_{question.id.removeprefix('q_')}_numbers"
    expect(notebook.run(numbers)).to_contain_text("drawn from your id")
    notebook.run("student_id", "student_id ＝ 「山田」")
    key, slip, *_ = values_for(question, notebook.run(numbers).inner_text())
    for typed, told in {slip: question.explanations[1], f"float(str({key}))": "runs none"}.items():
        notebook.run(question.id, f"{question.id} = {typed}")
        expect(notebook.run("test_quiz")).to_contain_text(told)
    notebook.run(question.id, f"{question.id} ＝ {full_width(key)}")
    return question


def explore(explorer, page):
    def figure(name):
        return float(explorer.locator(f"b.qkv-{name}").inner_text())

    unscaled = figure("spread")
    explorer.get_by_label("Divide by").check()
    assert figure("spread") == pytest.approx(unscaled / 8, abs=0.01)
    explorer.get_by_label("Causal mask").check()
    expect(explorer.locator("table.qkv-weights td").first).to_have_text("1.00")
    assert figure("asymmetry") > 0
    explorer.get_by_label("Projections").select_option("tied")
    assert figure("asymmetry") == 0
    for slider in ("d_k", "head"):
        before = explorer.locator("table.qkv-scores").inner_text()
        explorer.locator(f"[name={slider}]").press("ArrowRight")
        assert explorer.locator("table.qkv-scores").inner_text() != before


def practise(player, page):
    def answer(options):
        for option in options:
            page.keyboard.press(str(option))
        page.keyboard.press("Enter")

    opening, *others = LESSON.questions
    wrong = next(option for option in (1, 2, 3, 4) if option not in opening.key)
    expect(player).to_contain_text("Practice only")
    page.keyboard.press("Tab")
    expect(player).to_be_focused()
    answer([wrong])
    expect(player.locator(".qkv-wrong")).to_contain_text(opening.explanations[wrong - 1])
    formulas = 0
    for question in others:
        page.keyboard.press("Enter")
        formulas += sum(math.is_visible() for math in player.locator("math").all())
        if question.numeric:
            answer(values_for(question, player.inner_text())[1])
            expect(player.locator(".qkv-wrong")).to_contain_text(question.explanations[1])
            page.keyboard.press("n")
            page.keyboard.insert_text(full_width(values_for(question, player.inner_text())[0]))
        answer(question.key)
        expect(player.locator(".qkv-right")).to_be_visible()
    assert formulas > 0
    expect(player.locator("progress")).to_have_js_property("position", 1)
    page.keyboard.press("Enter")
    expect(player).to_contain_text(f"Right so far: {len(others)} of {len(others) + 1}.")
    page.keyboard.press("Enter")
    expect(player).to_contain_text("Question 1 of 1")
    answer(["ArrowDown"] * opening.key[0])
    expect(player.locator(".qkv-right")).to_be_visible()
    page.keyboard.press("Enter")
    expect(player).to_contain_text("Nothing was recorded.")
