"""Generates stored-by-0.1.0.zip: what users of that version have on disk, and what it told them.

Run it with that version's code, never with today's:

    git worktree add ../0.1.0 2e07a58
    PYTHONPATH=../0.1.0/autograder:../0.1.0/tests python tests/released/record.py
"""

import ast
import json
import re
import shutil
import tempfile
from pathlib import Path

import qkv_grader
from support.courses import edit_config, edit_source, make_course, run, set_manual, submit
from support.learner import NO_SHIFT, notebook_in, type_into
from support.notebooks import position, solved, source_cell, to_bytes

CHECKOUT = Path(qkv_grader.__file__).parents[2]
FIRST, SECOND = "01-softmax", "02-symmetry"
SQUARES = "def row_norms(X):\n    return np.einsum('...d,...d->...', X, X)"
UNSCALED = "def gram_scores(X):\n    return X @ X.swapaxes(-1, -2)"


def record_course(root):
    course = make_course(root, [FIRST, SECOND])
    guide = (CHECKOUT / "docs/authoring.md").read_text(encoding="utf-8")
    answer, check, grader, *_ = re.findall(r"(?s)```python\n(.*?)```", guide)
    # One private grader as the guide had it, and one that began as a copy of a stock grader.
    stock = CHECKOUT / "autograder/qkv_grader/graders/lesson_02_symmetry/grader.py"
    copied = stock.read_text(encoding="utf-8").replace("weight=3", "weight=1")
    for name, text in {f"{FIRST}/row_norms.py": grader, f"{SECOND}/reweighted.py": copied}.items():
        (root / "graders" / name).parent.mkdir(parents=True)
        (root / "graders" / name).write_text(text, encoding="utf-8")

    def add(cells):
        place = position({"cells": cells}, "test_quiz")
        cells[place:place] = [
            source_cell("row_norms", answer.strip(), "answer"),
            source_cell("test_row_norms", check.strip(), "test", points=3),
            source_cell("essay", "Because of overflow.", "manual", "markdown", points=4),
        ]

    def set_policy(data):
        data["late"]["penalty_per_day"] = "10%"
        data["assignments"][0] |= {"due": "2027-01-31 23:59", "drop": ["q_weight_meaning"]}
        data["assignments"][0]["extensions"] = {"student-003": "1 day"}

    course = edit_config(edit_source(course, FIRST, add), set_policy)
    run(root, "qkv", "build")
    first, second = course.assignments()
    work = {
        "student-001": (solved(first), "2027-01-31 20:00:00 UTC"),
        "student-002": (solved(first, softmax=NO_SHIFT), "2027-02-01 20:00:00 UTC"),
        "student-003": (solved(first, row_norms=SQUARES), "2027-02-03 20:00:00 UTC"),
    }
    for student, (notebook, time) in work.items():
        submit(course, student, FIRST, notebook, time)
    only_matrices = "def gram_scores(X):\n    return X @ X.T / X.shape[-1] ** 0.5"
    for student, code in {"student-001": only_matrices, "student-002": UNSCALED}.items():
        submit(course, student, SECOND, solved(second, gram_scores=code))
    run(root, "qkv", "grade")
    set_manual(course, "student-001", FIRST, "essay", 3.5, "Clear.")
    set_manual(course, "student-002", FIRST, "essay", 1)
    set_manual(course, "student-003", FIRST, "test_row_norms", 1.5)
    return json.loads(run(root, "qkv", "grade", "--json").stdout)


def record_workspace(root):
    run(root.parent, "qkv", "start", root.name, "--no-open")
    course = qkv_grader.course.stock_course()
    notebook_in(root).write_bytes(to_bytes(solved(course.assignment(FIRST))))
    type_into(notebook_in(root, SECOND), gram_scores=UNSCALED)
    return json.loads(run(root, "qkv", "check", "--json", code=1).stdout)


def public_names():
    """Each module's functions and classes."""
    names = {}
    for path in sorted((CHECKOUT / "autograder").rglob("*.py")):
        module = ".".join(path.relative_to(CHECKOUT / "autograder").with_suffix("").parts)
        body = ast.parse(path.read_bytes()).body
        defined = [node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        if public := [name for name in defined if not name.startswith("_")]:
            names[module.removesuffix(".__init__")] = public
    return names


if __name__ == "__main__":
    assert not hasattr(qkv_grader, "__version__"), "this is not the code of version 0.1.0"
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        told = {
            "generated": "By tests/released/record.py, with synthetic students.",
            "course": record_course(root / "course"),
            "workspace": record_workspace(root / "workspace"),
            "names": public_names(),
        }
        (root / "told.json").write_text(json.dumps(told, indent=1), encoding="utf-8")
        for clutter in [*root.glob(".jupyter-home"), *root.rglob("__pycache__")]:
            shutil.rmtree(clutter)
        shutil.make_archive(Path(__file__).with_name("stored-by-0.1.0"), "zip", root)
