"""From an LMS's download to the list and the report."""

import json
import random

import pytest

from qkv_grader.publish.stills import chromium_path
from support.browser import open_page
from support.courses import edit_source, files_in, submit
from support.disguises import disguised
from support.lms import ID, NO_ROOT, make_zip, qkv, small_course, work, worksheet, write_csv
from support.notebooks import solved, source_cell, to_bytes, with_cell
from support.tiny import region
from support.worked import DRAW, asked

MARKUP = "</pre><img src=x onerror=document.title='run'>"
LONG = f"""\
def row_norms(X):
    flat = X.reshape(-1, X.shape[-1])  # {MARKUP}
    lengths = np.zeros(len(flat))
    for index, row in enumerate(flat):
        top = max(np.abs(row).max(), 1e-300)
        lengths[index] = top * np.dot(row / top, row / top) ** 0.5
    return lengths.reshape(X.shape[:-1])"""
HELPER = "def spread(X):\n    return np.ptp(X, axis=-1) / np.median(np.cumsum(X)) + 0.37"
REASON = "# Squaring first makes every term positive, so that none of them can cancel another."


def add_drawn_question(cells):
    area = "2480\n# Key `width * height`: Multiply them."
    question, answer = asked("area", "What is the area of a `width` by `height` field?", area)
    cells[-1:-1] = [
        source_cell("student_id", region('student_id = "example"'), "answer"),
        question,
        source_cell("demo_area", f"from qkv import own_numbers\n\n{DRAW}", "locked"),
        answer,
    ]
    cells[3]["source"] = "".join(cells[3]["source"]).replace("# reference-only", REASON)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("similar")
    course = edit_source(small_course(folder / "course"), ID, add_drawn_question)

    def hand_in(student, typed=None, **answers):
        own_id = f'student_id = "{student if typed is None else typed}"'
        submit(course, student, ID, work(course, student_id=own_id, **answers))

    hand_in("long-1", row_norms=LONG)
    hand_in("long-2", row_norms=disguised(LONG, random.Random(0)))
    for number in (1, 2):
        hand_in(f"slip-{number}", typed="", row_norms=NO_ROOT)
        name = f"helper_{number}"
        answers = {"row_norms": f"def row_norms(X):\n    return {name}(X)", "student_id": ""}
        notebook = solved(course.assignment(ID), **answers)
        odd = with_cell(notebook, HELPER.replace("spread", name), "setup")
        submit(course, f"odd-{number}", ID, odd)
    hand_in("twin-1", typed="<b>s17")
    hand_in("twin-2", typed=" <B>Ｓ１７")
    submit(course, "source", ID, to_bytes(course.assignment(ID).notebook))
    hand_in("example-id", typed="Example")
    submit(course, "empty", ID, b"")

    members = [(n, f"Member {n}", f"m{n}@example.org", "Submitted", "") for n in (1, 2)]
    title, *rows = worksheet(members)
    sheet = write_csv(folder / "w.csv", [[*title, "Group"], *([*row, "Team"] for row in rows)])
    shared = work(course, student_id='student_id = "team"')
    files = {f"Team-Member {n}_{n}_assignsubmission_file/a.ipynb": shared for n in (1, 2)}
    qkv(course, "import", make_zip(folder / "d.zip", files), "-a", ID, "--roster", sheet)
    qkv(course, "grade", "--jobs", 1, code=1)
    marker = str(folder / "ran")
    hand_in("long-3", row_norms=f"open({marker!r}, 'w')\n{LONG}")
    submit(course, "garbage", ID, b"\x00\xff{")
    return course


def test_the_json(course):
    before = files_in(course.root.parent)
    output = qkv(course, "similar", "01", "--json")
    data, end = json.JSONDecoder().raw_decode(output)
    expected = [
        ("shared-answer", ["long-1", "long-2", "long-3"], ["row_norms"]),
        ("shared-answer", ["odd-1", "odd-2"], ["row_norms"]),
        ("shared-id", ["twin-1", "twin-2"], ["q_area"]),
        ("stock-solution", ["example-id"], ["q_area"]),
        ("stock-solution", ["source"], ["row_norms", "q_area"]),
    ]
    keys = ("assignment", "kind", "students", "items")
    findings = [dict(zip(keys, (ID, *one), strict=True)) for one in expected]
    assert data == {"version": 1, "findings": findings}
    assert "Not graded yet: 1." in output[end:] and "read or graded: 2." in output[end:]
    assert files_in(course.root.parent) == before, "It writes nothing, and runs nothing."


def test_the_list(course):
    output = qkv(course, "similar")
    assert f"{ID}: 13 compared, 9 to look at." in output
    assert "Same typed id: twin-1; twin-2\n    Each has the id “<b>s17”" in output
    assert "Its comments, word for word, in row_norms." in output
    assert "There is no assignment" in qkv(course, "similar", "99", code=2)


@pytest.mark.skipif(not chromium_path(), reason="Chromium is not installed.")
def test_the_report(course, tmp_path):
    qkv(course, "report", "--output", tmp_path / "report.html")
    with open_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        card = page.locator(".similar")
        for summary in card.locator("summary").all():
            summary.click()
        panes = card.locator(".beside").first.locator("> div").all()
        assert "long-1" in panes[0].inner_text() and MARKUP in panes[0].inner_text()
        assert "<b>s17" in card.inner_text() and card.locator("img").count() == 0
        assert "np.ptp" in card.inner_text(), "A helper in another cell is shown too."
        left, right = (pane.bounding_box() for pane in panes)
        assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
        page.set_viewport_size({"width": 380, "height": 700})
        assert card.evaluate("card => card.scrollWidth <= card.clientWidth")
        assert panes[0].bounding_box()["width"] > 280
