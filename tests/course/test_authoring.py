"""The example in docs/authoring.md, followed as written in an instructor's own course."""

import json
import re
import zipfile
from pathlib import Path

import pytest

from support.courses import edit_source, make_course, run, submit
from support.environments import fresh_environment
from support.notebooks import new_cell, position, solved, without_cells

NAME = "01-softmax"
GUIDE = Path(__file__).parents[2] / "docs" / "authoring.md"
BUFFERED = """\
kept = {}
def row_norms(X):
    out = kept.setdefault(X.shape, np.zeros(X.shape[:-1]))
    out[...] = (X**2).sum(-1) ** 0.5
    return out"""


def graded_cell(name, source, kind="code", **marks):
    usual = {"grade": False, "locked": False, "solution": False, "task": False}
    nbgrader = {"schema_version": 3, "grade_id": name, **usual, **marks}
    return new_cell(source.strip(), kind) | {"id": name, "metadata": {"nbgrader": nbgrader}}


def test_a_private_exercise_and_question(tmp_path):
    # test_diagrams.py follows that section.
    guide = re.sub(r"(?s)## Diagrams\n.*?\n## ", "## ", GUIDE.read_text(encoding="utf-8"))
    answer, check, *files, question, key, diagonal, own_id, draw, own_length, steps = re.findall(
        r"(?s)```(?:python|markdown)\n(.*?)```", guide
    )
    course = make_course(tmp_path / "course")
    for name, code in zip(re.findall(r"Save .* as `(.*)`:", guide), files, strict=True):
        (course.root / name).write_text(code, encoding="utf-8")
    (course.root / "graders" / NAME / "norm_steps.py").write_text(steps, encoding="utf-8")

    # test_verify.py proves the stock exercises, so one small one is company enough.
    others = [e.name for e in course.assignment(NAME).exercises if e.name != "causal_mask"]

    def add(cells):
        cells[:] = without_cells({"cells": cells}, *others, *(f"test_{e}" for e in others))["cells"]
        cells[position({"cells": cells}, "student_id")]["source"] = own_id
        place = position({"cells": cells}, "test_quiz")
        cells[place]["metadata"]["nbgrader"]["points"] += 3
        cells[place:place] = [
            graded_cell("row_norms", answer, solution=True),
            graded_cell("test_row_norms", check, grade=True, locked=True, points=3),
            graded_cell("ask_length", question, "markdown", locked=True),
            graded_cell("q_length", key, solution=True),
            graded_cell("ask_diagonal", "How long is (1, 1)?", "markdown", locked=True),
            graded_cell("q_diagonal", diagonal, solution=True),
            graded_cell("ask_own_length", "How long is the token `x`?", "markdown", locked=True),
            graded_cell("demo_own_length", draw, locked=True),
            graded_cell("q_own_length", own_length, solution=True),
        ]

    course = edit_source(course, NAME, add)
    run(course.root, "qkv", "build")
    assert "2 exercises" in run(course.root, "qkv", "verify", "--jobs", "1").stdout

    with zipfile.ZipFile(course.root / "release" / NAME / "qkv-kit.zip") as kit:
        everything = b"".join(map(kit.read, kit.namelist()))
    assert b"You return squared lengths." in everything and b"def twice" in everything
    assert b"np.sqrt(squares)" not in everything and b"into_a_buffer" not in everything

    program = f"import numpy as np\nfrom qkv import check\n{BUFFERED}\ncheck('row_norms')"
    python = fresh_environment(tmp_path / "venv", ["numpy"])
    variables = {"PYTHONPATH": str(course.root / "release" / NAME / "qkv-kit.zip")}
    said = run(tmp_path, python, "-c", program, variables=variables).stdout
    assert "A second call overwrites" in said and "called on X and then on 2 X" in said

    assignment = course.assignment(NAME)
    squares = "def row_norms(X):\n    return np.einsum('...d,...d->...', X, X)"
    submit(course, "student-001", NAME, solved(assignment))
    submit(
        course, "student-002", NAME, solved(assignment, row_norms=squares, q_length="q_length=3")
    )
    submit(course, "student-003", NAME, solved(assignment, row_norms=BUFFERED))
    right, wrong, buffered = json.loads(run(course.root, "qkv", "grade", "--json").stdout)[
        "results"
    ]
    # The question is lost, and of the exercise all but what one wrong step leaves.
    assert right["score"] == right["max_score"] == pytest.approx(wrong["score"] + 1 + 0.65 * 3)
    assert [item["mistake"] for item in wrong["items"] if item["mistake"]] == ["no-root"]
    assert [item["mistake"] for item in buffered["items"] if item["mistake"]] == ["shared-result"]
    assert buffered["score"] == pytest.approx(right["score"] - 3 / 5)
