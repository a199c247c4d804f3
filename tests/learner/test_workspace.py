import json

import nbformat
import pytest

from qkv.language import WORKSPACE_FILE
from qkv_grader.learner import grading
from qkv_grader.learner.contents import write_contents
from qkv_grader.learner.progress import CACHE_FILE, course_progress
from qkv_grader.learner.workspace import Workspace, digest
from support.learner import (
    COURSE,
    FIRST,
    NO_SHIFT,
    RIGHT_SOFTMAX,
    items_of,
    notebook_in,
    qkv,
    results_of,
    type_into,
)
from support.notebooks import solved, to_bytes


@pytest.fixture
def started_engines(monkeypatch):
    """The assignments of each real engine that gets started."""
    started = []

    class Counted(grading.Engine):
        def __init__(self, course, assignments, *settings):
            started.append(assignments)
            super().__init__(course, assignments, *settings)

    monkeypatch.setattr(grading, "Engine", Counted)
    return started


def progress(workspace, course=COURSE):
    with grading.FileGrader() as grader:
        return course_progress(course, Workspace.read(workspace), grader)


def test_start_hands_out_each_release_notebook_and_a_contents_page(fresh_workspace):
    for assignment_id in COURSE.assignment_ids:
        notebook = nbformat.read(notebook_in(fresh_workspace, assignment_id), 4)
        nbformat.validate(notebook)
        assert notebook == nbformat.read(COURSE.notebook_path("release", assignment_id), 4)
    marker = json.loads((fresh_workspace / WORKSPACE_FILE).read_bytes())
    assert (marker["version"], marker["language"]) == (1, "en")
    page = (fresh_workspace / "contents.md").read_text(encoding="utf-8")
    assert f"Next: open [{COURSE.assignment(FIRST).title}]({FIRST}/{FIRST}.ipynb)" in page


def test_start_again_adds_what_is_missing_and_touches_no_work(workspace):
    _, deleted, damaged, outdated, older = (
        notebook_in(workspace, name) for name in COURSE.assignment_ids[:5]
    )
    fresh = {path: path.read_bytes() for path in (deleted, outdated)}
    type_into(notebook_in(workspace), softmax=NO_SHIFT)
    deleted.unlink()
    damaged.write_bytes(b"{half a noteb")
    older.write_bytes(older.read_bytes().replace(b"split_heads", b"split"))
    (workspace / "contents.md").write_bytes(b"My own notes")
    # As an earlier version would have left it, never opened since.
    outdated.write_bytes(outdated.read_bytes().replace(b"rank", b"rnak"))
    earlier = Workspace.read(workspace)
    earlier.handed_out[outdated.stem] = digest(outdated.read_bytes())
    earlier.handed_out[older.stem] = digest(b"an earlier text")
    earlier.save()
    work = (notebook_in(workspace), damaged, older, workspace / "contents.md")
    expected = fresh | {path: path.read_bytes() for path in work}

    done = qkv("start", "--no-open", cwd=workspace / FIRST)
    assert done.returncode == 0
    assert {path: path.read_bytes() for path in expected} == expected
    assert "lacks split_heads" in done.stdout
    assert f"The text of {older.stem} has changed" in done.stdout
    assert "Next: fix `softmax`" in done.stdout


def test_the_language_is_remembered(workspace):
    assert qkv("start", workspace, "--lang", "ja", "--no-open", cwd=workspace).returncode == 0
    assert qkv("start", workspace, "--no-open", cwd=workspace.parent).returncode == 0
    assert Workspace.read(workspace).language == "ja"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["file"], "is a file"),
        (["new", "--lang", "fr"], "en or ja"),
        (["newer"], "newer qkv-course"),
        (["course"], "holds the course itself"),
    ],
)
def test_start_refuses_by_name(tmp_path, arguments, cause):
    (tmp_path / "file").touch()
    (tmp_path / "newer").mkdir()
    (tmp_path / "newer" / WORKSPACE_FILE).write_bytes(b'{"version": 2}')
    (tmp_path / "course" / "source").mkdir(parents=True)
    (tmp_path / "course" / "course.yaml").write_bytes((COURSE.root / "course.yaml").read_bytes())
    before = sorted(tmp_path.rglob("*"))
    done = qkv("start", *arguments, "--no-open", cwd=tmp_path)
    assert (done.returncode, sorted(tmp_path.rglob("*"))) == (2, before)
    assert cause in done.stderr


def test_check_alone_shows_the_whole_course_and_the_next_exercise(workspace):
    notebook_in(workspace).write_bytes(to_bytes(solved(COURSE.assignment(FIRST))))
    second = COURSE.assignment("02-symmetry")
    done, upcoming = second.exercises[:2]
    type_into(notebook_in(workspace, second.id), **{done.name: done.solution})
    shown = qkv("check", cwd=workspace)
    assert all(assignment_id in shown.stdout for assignment_id in COURSE.assignment_ids)
    assert f"Next: write `{upcoming.name}` in {second.id}" in shown.stdout
    assert shown.returncode == 1
    page = (workspace / "contents.md").read_text(encoding="utf-8")
    assert f"[{upcoming.name}]({second.id}/{second.id}.ipynb#cell-id=" in page

    remembered = results_of(qkv("check", "--json", cwd=workspace))
    graded = results_of(qkv("check", *COURSE.assignment_ids[:3], "--json", cwd=workspace))
    assert [result["score"] for result in graded] == [
        COURSE.assignment(FIRST).max_score,
        done.points,
        0,
    ]
    assert remembered[:2] == graded[:2]
    assert items_of(remembered[2]).keys() == items_of(graded[2]).keys()
    assert remembered[2]["max_score"] == graded[2]["max_score"]


def test_only_changed_work_or_changed_graders_need_a_worker(
    workspace, started_engines, monkeypatch
):
    opened = notebook_in(workspace, "05-multi-head")
    opened.write_text(json.dumps(json.loads(opened.read_bytes())), encoding="utf-8")
    assert {result.score for result in progress(workspace)} == {0}
    assert started_engines == []

    type_into(notebook_in(workspace), softmax=NO_SHIFT)
    (workspace / CACHE_FILE).write_bytes(b'{"version": 1, "results": [3]}')
    first = progress(workspace)
    assert first[0].items[0].mistake == "no-max-shift"
    assert progress(workspace) == first
    assert started_engines == [[FIRST]]

    type_into(notebook_in(workspace), softmax=RIGHT_SOFTMAX)
    assert progress(workspace)[0].items[0].status == "passed"
    monkeypatch.setattr(type(COURSE), "fingerprint", lambda *_: "after an upgrade")
    progress(workspace)
    assert started_engines == [[FIRST]] * 3


def test_a_missing_notebook_is_the_next_step(workspace):
    notebook_in(workspace).unlink()
    results = progress(workspace)
    assert (results[0].status, results[0].score) == ("ungraded", None)
    write_contents(COURSE, Workspace.read(workspace), results)
    assert "qkv start" in (workspace / "contents.md").read_text(encoding="utf-8").split("|")[0]
