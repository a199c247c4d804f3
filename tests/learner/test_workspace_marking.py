"""A workspace chooses its own marking, and one of version 0.1.0 stays strict."""

import json
import shutil
import threading

import numpy as np
import pytest

from qkv.language import WORKSPACE_FILE
from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.learner import live
from qkv_grader.learner.grading import FileGrader
from qkv_grader.learner.progress import course_progress
from qkv_grader.learner.targets import find_targets
from qkv_grader.learner.watch import saves
from qkv_grader.learner.workspace import Workspace, marking_at
from support.learner import COURSE, FIRST, RIGHT_SOFTMAX, notebook_in, type_into

ONE_WRONG_STEP = RIGHT_SOFTMAX.replace("powers.sum", "powers.mean")


def set_marking(workspace, marking):
    """With None, the file is as version 0.1.0 wrote it."""
    path = workspace / WORKSPACE_FILE
    saved = json.loads(path.read_bytes()) | {"marking": marking}
    path.write_text(json.dumps({k: v for k, v in saved.items() if v}), encoding="utf-8")


def test_every_check_follows_the_key_as_it_changes(workspace, tmp_path, monkeypatch):
    assert json.loads((workspace / WORKSPACE_FILE).read_bytes())["marking"] == "partial"
    path = notebook_in(workspace)
    type_into(path, softmax=ONE_WRONG_STEP)
    outside = shutil.copy(path, tmp_path / path.name)
    cell = tmp_path / "cell.py"
    cell.write_text(ONE_WRONG_STEP, encoding="utf-8")
    kernel = {"np": np}
    exec(compile(ONE_WRONG_STEP, cell, "exec"), kernel)
    monkeypatch.chdir(path.parent)
    with FileGrader() as grader:
        for marking, score in (("partial", 1.05), (None, 0), ("partial", 1.05), ("strict", 0)):
            set_marking(workspace, marking)
            remembered = course_progress(COURSE, Workspace.read(workspace), grader)[0]
            named, elsewhere = grader.grade(find_targets([path, outside], None))
            (in_notebook,) = live.check(FIRST, "softmax", kernel)
            assert [remembered.score, named.score, in_notebook.score] == [score] * 3
            assert elsewhere.score == 1.05


def test_filling_an_earlier_workspace_keeps_it_strict(workspace):
    set_marking(workspace, None)
    Workspace.read(workspace).fill(COURSE)
    assert json.loads((workspace / WORKSPACE_FILE).read_bytes())["marking"] == "strict"


@pytest.mark.parametrize("own, its", [("partial", "strict"), ("strict", "partial")])
def test_an_instructors_course_decides_for_a_workspace_inside_it(workspace, own, its):
    settings = f"seed: s\nmarking: {its}\nassignments:\n  - id: {FIRST}\n"
    (workspace.parent / "course.yaml").write_text(settings, encoding="utf-8")
    set_marking(workspace, own)
    assert marking_at(workspace, Course(workspace.parent)) == its


def test_a_mistyped_marking_is_refused(workspace):
    set_marking(workspace, "partly")
    with pytest.raises(UserError, match='must be "partial" or "strict"'):
        Workspace.read(workspace)


def test_a_watch_wakes_when_the_key_changes(workspace):
    until = threading.Event()
    backstop = threading.Timer(60, until.set)
    backstop.start()
    watch = saves([workspace], until)
    next(watch)
    set_marking(workspace, "strict")
    woke = next(watch, "never") is None
    backstop.cancel()
    watch.close()
    assert woke
