"""What the page says of pictures, comments, marks that a person changed, and cited cells."""

import base64
import json
import re
import zipfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from bs4 import BeautifulSoup

from qkv_grader.course.source import text_of
from qkv_grader.feedback.page import feedback_html, feedback_notebook
from qkv_grader.flags import Flag
from qkv_grader.gradebook.notices import Notice
from qkv_grader.gradebook.records import class_records
from support.courses import copy_course, edit_config, open_gradebook, set_manual, submit
from support.lms import ID, RIGHT, make_zip, qkv, work
from support.notebooks import position, with_cell
from support.pages import parsed, png, text_in

PASTED, SAVED, BESIDE = png("red"), png("green"), png("blue")


@pytest.fixture(scope="module")
def illustrated(graded_class, tmp_path_factory):
    course = copy_course(graded_class, tmp_path_factory.mktemp("illustrated") / "course")
    essay = "As ![](attachment:a.png) and ![](figures/b.png) show, <b>$x<y$</b>."
    notebook = json.loads(work(course, essay=essay, row_norms=RIGHT.replace("):", ")")))
    notebook["cells"][position(notebook, "essay")]["attachments"] = {"a.png": {"image/png": PASTED}}
    notebook = with_cell(notebook, "\n\nx = 1\ny = (", after="setup")
    notebook = with_cell(notebook, "plot_it = 1")
    saved = {"output_type": "display_data", "metadata": {}, "data": {"image/png": SAVED}}
    notebook["cells"][-1]["outputs"] = [saved]
    folder = submit(course, "artist", ID, notebook).parent
    (folder / "figures").mkdir()
    (folder / "figures" / "b.png").write_bytes(base64.b64decode(BESIDE))
    qkv(course, "grade", "--jobs", 1, code=1)
    qkv(course, "feedback", code=1)
    return course


def record_of(course, student):
    return next(record for record in class_records(course, ID) if record.student == student)


def page_for(course, record):
    return BeautifulSoup(feedback_html(course, course.assignment(ID), record), "html.parser")


def test_pasted_pictures_linked_ones_and_saved_plots_are_on_the_page(illustrated):
    page = parsed(illustrated, "artist")
    sources = [image["src"].partition(",")[2] for image in page.select("#part-essay img")]
    assert sources == [PASTED, BESIDE] and page.select("#part-essay math")
    assert [image["src"].partition(",")[2] for image in page.select("#others img")] == [SAVED]
    assert "show," not in text_in(page.select_one("#others")), "An answer is shown once."
    record = record_of(illustrated, "artist")
    for_canvas = feedback_notebook(illustrated, illustrated.assignment(ID), record).decode()
    assert all(picture in for_canvas for picture in (PASTED, BESIDE, SAVED))


def test_each_line_that_a_message_cites_is_shown_under_that_number(illustrated):
    page = parsed(illustrated, "artist")
    cited = set(re.findall(r"line (\d+) of cell (\d+)", text_in(page)))
    shown = {text_in(work.div): work.pre for work in page.select(".work:has(pre)")}
    lines = {
        shown[f"Cell {cell} of your file"].get_text().split("\n")[int(line) - 1].strip()
        for line, cell in cited
    }
    assert lines == {"4y = (", "1def row_norms(X)"}


def test_a_comment_is_markdown(course):
    set_manual(course, "weak-0", ID, "row_norms", comment="**Close**: take `np.sqrt` of $x^2$.")
    comment = page_for(course, record_of(course, "weak-0")).select_one(".comment")
    assert (comment.strong.text, comment.code.text) == ("Close", "np.sqrt") and comment.math


def test_extra_credit_and_changed_marks_are_labelled(course):
    set_manual(course, "weak-0", ID, "test_quiz", score=0.5)
    set_manual(course, "weak-0", ID, "own_side", score=0)
    with open_gradebook(course) as gradebook:
        for cell, points in (("test_row_norms", 4), ("test_quiz", 0.25)):
            gradebook.find_grade(cell, ID, ID, "weak-0").extra_credit = points
        gradebook.db.commit()
    page = page_for(course, record_of(course, "weak-0"))
    exercise, quiz = page.select_one("#part-row_norms"), text_in(page.select_one("#quiz-notes"))
    assert "Not right 4 / 4 This mark includes extra credit: +4." in text_in(exercise)
    assert "wrong" in exercise["class"]
    assert "replaces the automatic one of 1" in text_in(page.select_one("#part-own_side"))
    assert "whole quiz to 0.5 / 2" in quiz and "Extra credit for the quiz: +0.25" in quiz
    assert page.select_one("#total").text == "4.75 / 10"


def test_work_marked_by_hand_is_not_asked_for_again(course):
    submit(course, "broken", ID, work(course)[:900])
    qkv(course, "grade", "--jobs", 1, code=1)
    assert "hand it in again" in text_in(page_for(course, record_of(course, "broken")))
    for cell, total in (("test_row_norms", "Not final yet"), ("test_quiz", "Not final yet")):
        set_manual(course, "broken", ID, cell, score=1)
        page = page_for(course, record_of(course, "broken"))
        assert page.select_one("#total").text == total and "again" not in text_in(page)
    for cell in ("own_side", "essay"):
        set_manual(course, "broken", ID, cell, score=1)
    text = text_in(page_for(course, record_of(course, "broken")))
    assert "4 / 10" in text and "marked by hand" in text and "whole quiz to 1 / 2" in text
    assert "again" not in text


def test_an_unclear_time_is_given_as_the_cause(course):
    (course.root / "submitted/weak-0" / ID / "timestamp.txt").write_bytes(b"last Tuesday")
    assert "last Tuesday" in qkv(course, "feedback", code=1)
    page = parsed(course, "weak-0")
    assert page.select_one("#total").text == "Not final yet"
    assert "time at which you handed this in is unclear" in text_in(page.select_one("#remarks"))


def test_only_the_students_side_of_notices_and_flags_is_shown(course):
    record = record_of(course, "weak-0")
    repairs = [Flag("a", "staff-only", "flag-told"), Flag("b", "staff-only"), "routine"]
    notices = [Notice("c", "staff-only", "notice-told"), Notice("d", "staff-only")]
    record = replace(record, result=replace(record.result, repairs=repairs), notices=notices)
    for make in (feedback_html, feedback_notebook):
        text = make(course, course.assignment(ID), record).decode()
        assert all(word in text for word in ("flag-told", "notice-told", "routine"))
        assert "staff-only" not in text and "(!)" not in text


def test_a_pasted_picture_reaches_the_markers_copy(illustrated):
    notebook = json.loads(record_of(illustrated, "artist").notebook.read_bytes())
    essay = notebook["cells"][position(notebook, "essay")]
    assert essay["attachments"] == {"a.png": {"image/png": PASTED}}
    assert text_of(essay).endswith("![](figures/b.png) show, &lt;b>$x<y$&lt;/b>.")


@pytest.mark.parametrize(
    ("due", "named"),
    [(-2, ["weak-1"]), (1, ["the whole class", "weak-1", "weak-2"]), (-9, [])],
)
def test_keys_go_out_with_a_warning_while_someone_can_hand_in(course, due, named):
    moment = f"{datetime.now(UTC) + timedelta(days=due):%Y-%m-%d %H:%M}"
    policy = {"due": moment, "extensions": {"weak-1": "5 days", "weak-2": "1 day"}}
    edit_config(course, lambda data: data["assignments"][0].update(policy))
    assert "can still be handed in" not in qkv(course, "feedback", code=1)
    edit_config(course, lambda data: data["assignments"][0].update(release_explanations=True))
    said = qkv(course, "feedback", code=1)
    assert re.findall(r"(?:by|;) ([\w -]+) until \d", said) == named


def test_a_moodle_zip_comes_with_what_to_tick_and_check(course):
    said = qkv(course, "feedback", code=1)
    assert zipfile.is_zipfile(course.root / "exports" / f"{ID}-feedback-moodle.zip")
    for words in ("worksheet first", "Allow updating records", "can reach the wrong student"):
        assert words in said
    (course.root / "imports" / ID / "record.json").unlink()
    assert "Moodle" not in qkv(course, "feedback", code=1)


def test_a_page_that_moodle_has_no_place_for_is_listed(course, tmp_path):
    files = {"Default group_assignsubmission_file/x.ipynb": work(course)}
    qkv(course, "import", make_zip(tmp_path / "download.zip", files), "-a", ID)
    qkv(course, "grade", "--jobs", 1, code=1)
    assert "Moodle's download gave no id" in qkv(course, "feedback", code=1)
