"""`generate_feedback`, `release_feedback` and `autograde`, beside `qkv feedback`."""

import json
import shutil

import pytest

from qkv_grader.course.source import text_of
from support.courses import (
    edit_config,
    edit_source,
    files_in,
    nbgrader,
    open_gradebook,
    set_manual,
    submit,
)
from support.lms import ID, qkv, small_course, work
from support.notebooks import edited, new_cell, source_cell, to_bytes, with_cell
from support.pages import (
    SCRIPT,
    configure_nbgrader,
    page_path,
    parsed,
    released_pages,
    text_in,
    through_exchange,
)

SCHEME = "Draw it.\n=== BEGIN MARK SCHEME ===\nunseen-scheme\n=== END MARK SCHEME ==="
HOOKS = """
def note(when):
    def hook(assignment, student, notebooks):
        graded = [Path(n.replace("submitted", "autograded")).exists() for n in notebooks]
        with open("hooks.log", "a") as log:
            print(when, assignment, Path(notebooks[0]).parts[-3], *graded, file=log)
    return hook
c.Autograde.pre_convert_hook = note("pre")
c.Autograde.post_convert_hook = note("post")
c.GenerateFeedback.post_convert_hook = note("page")
"""


@pytest.fixture
def course(course):
    configure_nbgrader(course)
    for student in ("weak-0", "weak-1"):
        through_exchange(course, student)
    return course


def test_both_commands_write_the_same_files_and_fail_for_the_same_work(course):
    policy = {"release_explanations": True, "extensions": {"weak-1": "2999-01-01 12:00"}}
    edit_config(course, lambda data: data["assignments"][0].update(policy))
    qkv(course, "feedback", code=1)
    ours = files_in(course.root / "feedback")
    shutil.rmtree(course.root / "feedback")
    log = nbgrader(course.root, "generate_feedback", ID, code=1)
    assert files_in(course.root / "feedback") == ours and len(ours) > 13
    assert "newcomer: No page" in log and "Traceback" not in log
    assert "weak-1 until 2999" in log
    assert "weak-1 until 2999" in nbgrader(course.root, "release_feedback", ID)


def change_mark(course):
    set_manual(course, "weak-0", ID, "own_side", score=0.5)


def change_comment(course):
    set_manual(course, "weak-0", ID, "essay", comment="See me.")


def change_policy(course):
    policy = {"due": "2026-03-30 12:00", "extensions": {"weak-1": "9 days"}}
    edit_config(course, lambda data: data["assignments"][0].update(policy))


def change_work(course):
    submit(course, "weak-0", ID, work(course))


@pytest.mark.parametrize("change", [change_mark, change_comment, change_policy, change_work])
def test_a_page_that_no_longer_holds_is_not_released(course, change):
    qkv(course, "feedback", code=1)
    change(course)
    log = nbgrader(course.root, "release_feedback", ID, code=1)
    assert "The page of weak-0 was not released" in log and "Traceback" not in log
    assert released_pages(course) == {page_path(course, "weak-1").read_bytes()}


def test_a_stale_page_goes_under_each_of_its_names(course):
    folder = course.root / "submitted/weak-0" / ID
    (folder / f"{ID}.ipynb").rename(folder / "renamed.ipynb")
    qkv(course, "grade", "--jobs", 1, code=1)
    qkv(course, "feedback", code=1)
    assert page_path(course, "weak-0").with_stem("renamed").exists()
    change_work(course)
    nbgrader(course.root, "generate_feedback", ID, "--student", "weak-0", code=1)
    assert not page_path(course, "weak-0").parent.exists()


def test_the_convert_hooks_fire_for_what_is_graded(course):
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(HOOKS)
    nbgrader(course.root, "autograde", ID, code=1)
    nbgrader(course.root, "generate_feedback", ID, "--student", "newcomer")
    assert (course.root / "hooks.log").read_text("utf-8").splitlines() == [
        f"pre {ID} newcomer False",
        f"post {ID} newcomer True",
        f"page {ID} newcomer True",
    ]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A lesson with a task and a further notebook, and a plain assignment."""
    course = small_course(tmp_path_factory.mktemp("mixed") / "course")
    configure_nbgrader(course)
    task = source_cell("drawing", SCHEME, "task", "markdown", points=1)
    course = edit_source(course, ID, lambda cells: cells.append(task))
    tests = "### BEGIN HIDDEN TESTS\nassert two == {}, 'unseen-test'\n### END HIDDEN TESTS"
    cells = [
        new_cell("<details>A hint</details>", "markdown") | {"id": "hint"},
        source_cell("two", "### BEGIN SOLUTION\ntwo = 2\n### END SOLUTION", "answer"),
        source_cell("is_two", tests.format(2), "test", points=2),
        source_cell("is_three", tests.format(3), "test", points=1),
        source_cell("why", "unseen-essay", "manual", "markdown", points=1),
        task,
    ]
    own = {**course.assignment(ID).notebook, "cells": cells}
    (course.root / "source/plain").mkdir()
    for path in ("plain/plain.ipynb", f"{ID}/extra.ipynb"):
        (course.root / "source" / path).write_bytes(to_bytes(own))
    nbgrader(course.root, "generate_assignment", "*")
    shows = f'from IPython.display import HTML, display\ndisplay(HTML("{SCRIPT}"))\ntwo = 2'
    for folder, name in (("plain", "plain.ipynb"), (ID, "extra.ipynb")):
        released = json.loads((course.root / "release" / folder / name).read_bytes())
        notebook = with_cell(edited(released, two=shows, why=f"{SCRIPT} $a<b$"), SCRIPT, kind="raw")
        notebook["cells"][0]["metadata"]["tags"] = ['" onclick="alert(1)']
        submit(course, "one", folder, notebook, name=name)
        through_exchange(course, "one", folder)
    submit(course, "one", ID, work(course))
    submit(course, "cut", "plain", b'{"cells": [')
    submit(course, "cut", ID, b"%PDF-1.7", name="work.pdf")
    return course, nbgrader(course.root, "autograde", "*", code=1)


def test_autograde_names_the_cause_of_an_unreadable_file_without_a_traceback(mixed):
    course, log = mixed
    assert "plain.ipynb of cut is not graded. The notebook is cut off" in log
    alone = nbgrader(course.root, "autograde", ID, "--student", "cut", code=1)
    assert "PDF" in alone and "Traceback" not in log + alone


def test_the_mark_scheme_is_in_each_markers_copy_and_in_no_feedback(mixed):
    course, _ = mixed
    for student in ("one", "cut"):
        marked = json.loads(
            (course.root / "autograded" / student / ID / f"{ID}.ipynb").read_bytes()
        )
        assert text_of(marked["cells"][-1]) == SCHEME
    nbgrader(course.root, "generate_feedback", "*")
    files = files_in(course.root / "feedback")
    assert len([path for path in files if path.suffix == ".html"]) == 5
    assert not any(b"unseen-" in content for content in files.values())


def test_a_further_notebook_is_on_the_one_page(mixed):
    course, _ = mixed
    qkv(course, "feedback", code=1)
    path = page_path(course, "one")
    assert path.with_stem("extra").read_bytes() == path.read_bytes()
    parts = {part["id"]: text_in(part) for part in parsed(course, "one")("section")}
    assert "Right 2 / 2" in parts["part-extra/is_two"]
    assert "Not right 0 / 1 A test failed." in parts["part-extra/is_three"]
    assert SCRIPT in parts["part-extra/why"] and "two = 2" in parts["part-extra/two"]


def test_a_plain_assignment_keeps_nbgraders_page_with_nothing_of_the_students_active(mixed):
    course, _ = mixed
    nbgrader(course.root, "generate_feedback", "plain", "--force")
    body = parsed(course, "one", "plain").body
    assert "Score: 2.0 / 5.0" in text_in(body) and body.details.text == "A hint"
    assert f"{SCRIPT} $a<b$" in text_in(body) and not body.select("script, [onclick]")
    for path in ("plain/plain.ipynb", f"{ID}/extra.ipynb"):
        cells = json.loads((course.root / "autograded/one" / path).read_bytes())["cells"]
        assert text_of(cells[4]).startswith("&lt;script>")
        assert list(cells[1]["outputs"][0]["data"]) == ["text/plain"]

    with open_gradebook(course) as gradebook:
        gradebook.find_grade("why", "plain", "plain", "one").manual_score = 1
        gradebook.db.commit()
    assert "--force" in nbgrader(course.root, "release_feedback", "plain", code=1)
    assert not released_pages(course)
    nbgrader(course.root, "generate_feedback", "plain", "--force")
    nbgrader(course.root, "release_feedback", "plain")
    assert released_pages(course) == {page_path(course, "one", "plain").read_bytes()}
