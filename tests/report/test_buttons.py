"""Autograde, Generate Feedback and Release Feedback, in the formgrader in Chromium."""

import json

import pytest

from qkv_grader.publish.stills import chromium_path
from support.courses import (
    copy_course,
    edit_source,
    open_gradebook,
    set_manual,
    submit,
)
from support.formgrader import open_formgrader
from support.lms import ID, qkv, small_course, work
from support.notebooks import position, source_cell, to_bytes
from support.pages import (
    SCRIPT,
    configure_nbgrader,
    page_path,
    png,
    released_pages,
    through_exchange,
)

pytestmark = pytest.mark.skipif(not chromium_path(), reason="needs Chromium")

ESSAY = f"{SCRIPT} [press](javascript:alert(1)) `a<b` $x<y$ ![](attachment:図.png)"
SCHEME = "Draw it.\n\n=== BEGIN MARK SCHEME ===\nunseen-scheme\n=== END MARK SCHEME ==="


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = small_course(tmp_path_factory.mktemp("buttons") / "course")
    task = source_cell("drawing", SCHEME, "task", "markdown", points=1)
    course = edit_source(course, ID, lambda cells: cells.append(task))
    configure_nbgrader(course)
    notebook = json.loads(work(course, essay=ESSAY))
    notebook["cells"][position(notebook, "essay")]["attachments"] = {
        "図.png": {"image/png": png("red")}
    }
    for student in ("student-001", "student-002"):
        submit(course, student, ID, notebook)
        through_exchange(course, student)
    qkv(course, "grade", "--jobs", 1)
    # As version 0.1.0 stored it: with the student's HTML, and without the mark scheme.
    (course.root / "autograded/student-002" / ID / f"{ID}.ipynb").write_bytes(to_bytes(notebook))
    return course


@pytest.fixture(scope="module")
def formgrader(course):
    with open_formgrader(course) as opened:
        yield opened


@pytest.fixture
def press(formgrader, tmp_path):
    """Presses a button in a student's row. Gives the dialog's title and its text."""
    page, address = formgrader

    def press(button, student):
        page.goto(f"{address}/manage_submissions/{ID}")
        row = page.locator("tr", has=page.get_by_text(student, exact=True))
        row.locator(f"td.{button} a").click()
        dialog = page.locator(".modal.in")
        dialog.wait_for()
        page.screenshot(path=tmp_path / f"{button}-{student}.png", animations="disabled")
        return dialog.locator(".modal-title").inner_text(), dialog.inner_text()

    return press


@pytest.mark.parametrize("student", ["student-001", "student-002"])
def test_a_marker_sees_a_students_html_as_text_and_the_mark_scheme(
    formgrader, course, student, tmp_path
):
    page, address = formgrader
    with open_gradebook(course) as gradebook:
        submission = gradebook.find_submission_notebook(ID, ID, student).id
    page.goto(f"{address}/submissions/{submission}/")
    page.screenshot(path=tmp_path / "marking.png", full_page=True)
    essay = page.locator(".nbgrader_cell", has=page.locator("input#essay")).locator(".panel-body")
    assert f"{SCRIPT} [press](javascript:alert(1)) a<b $x<y$" in essay.inner_text()
    assert page.title() == ID and essay.locator("a, script").count() == 0
    assert essay.locator("img").evaluate("image => image.naturalWidth") == 120
    assert "unseen-scheme" in page.locator("body").inner_text()


def test_the_feedback_buttons_send_only_a_page_that_holds(press, course, tmp_path):
    student, path = "student-001", page_path(course, "student-001")
    assert press("generate-feedback", student)[0] == "Success"
    other = copy_course(course, tmp_path / "course")
    qkv(other, "feedback", code=1)
    assert path.read_bytes() == page_path(other, student).read_bytes()

    set_manual(course, student, ID, "essay", score=2)
    title, text = press("release-feedback", student)
    assert title == "Error" and "no longer agrees" in text and "Traceback" not in text
    assert not released_pages(course)
    assert press("generate-feedback", student)[0] == "Success"
    assert press("release-feedback", student)[0] == "Success"
    assert released_pages(course) == {path.read_bytes()} and b"2 / 3" in path.read_bytes()

    submit(course, student, ID, work(course))
    title, text = press("generate-feedback", student)
    assert title == "Error" and "changed since it was graded" in text and "Traceback" not in text
    assert not path.exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [(f"{ID}.ipynb", b'{"cells": [', "cut off"), ("work.pdf", b"%PDF-1.7", "PDF")],
)
def test_autograde_on_an_unreadable_file_gives_the_cause_alone(press, course, name, content, cause):
    submit(course, f"with-{name[-3:]}", ID, content, name=name)
    title, text = press("autograde", f"with-{name[-3:]}")
    assert title == "Error" and cause in text and "Traceback" not in text
