"""What a handout says of points and dates, and that saying it changes no grade."""

import json
import zipfile
from datetime import datetime

import nbformat
import pytest

from qkv_grader.course import editions
from qkv_grader.course.source import text_of
from qkv_grader.gradebook.records import class_records
from qkv_grader.nbgrader.create import create_course
from qkv_grader.publish.examples import examples_for
from qkv_grader.submission.read import read_submission
from qkv_grader.verify.files import stale
from support.courses import copy_course, edit_config, nbgrader, open_gradebook, submit
from support.homework import add_cells, question, set_policy
from support.lms import ID, RIGHT, qkv, small_course
from support.notebooks import (
    as_colab,
    edited,
    position,
    source_cell,
    to_bytes,
    without_metadata,
)
from support.pages import parsed, text_in

ANSWERS = {
    "row_norms": RIGHT,
    "side": "def side():\n    return 5",
    "essay": "Lengths grow.",
    "q_scale": "q_scale = 2",
    "q_several": "q_several = [1, 3, 4]",
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    course = small_course(tmp_path_factory.mktemp("points"))
    add_cells(course, [source_cell("tidy", "Be tidy.", "task", "markdown", points=0.5)], ID)
    edit_config(course, lambda config: config.update(timezone="America/St_Johns"))
    set_policy(course, due="2027-07-31", extensions={"student-002": "2027-08-19 08:15"})
    return create_course(course.root)


@pytest.fixture
def course(original, tmp_path):
    return copy_course(original, tmp_path / "course")


def handout(course):
    """The notebook, the README and what the command said."""
    said = qkv(course, "handout")
    with zipfile.ZipFile(course.root / "handout.zip") as archive:
        notebook = json.loads(archive.read(f"qkv-course/{ID}/{ID}.ipynb"))
        return notebook, archive.read("qkv-course/README.md").decode(), said


def above(notebook, name):
    return text_of(notebook["cells"][position(notebook, name) - 1]).split("\n\n")[1]


def read(course, notebook):
    return read_submission(
        to_bytes(notebook), "a.ipynb", course.assignment(ID), course.config.limits
    )


def test_each_item_the_total_and_the_due_date_are_shown(course):
    notebook, readme, said = handout(course)
    nbformat.validate(nbformat.reads(json.dumps(notebook), 4))
    assert {
        name: above(notebook, name) for name in ("row_norms", "own_side", "q_scale", "tidy")
    } == {
        "row_norms": "`row_norms` is worth **4 points**.",
        "own_side": "`own_side` is worth **1 point**.",
        "q_scale": "`q_scale` is worth **1 point**.",
        "tidy": "`tidy` is worth **0.5 points**, and is marked by your instructor.",
    }
    for text in (text_of(notebook["cells"][0]), readme):
        assert "Saturday, July 31, 2027, at 23:59 (America/St_Johns, UTC-02:30)" in text
        assert (
            "10.5 points (`row_norms` 4 + `own_side` 1 + `essay` 3 + `tidy` 0.5 + the quiz 2)"
            in text
        )
    assert "a total of 10.5, and due 2027-07-31 23:59 NDT" in said
    for private in ("student-002", "August", "08:15", "reference-only", "model-essay"):
        assert private not in json.dumps(notebook) + readme


def test_dropped_items_are_promised_nothing_and_shares_are_called_rough(course):
    course = set_policy(add_cells(course, question("third", 1), ID), drop=["essay", "q_scale"])
    notebook, readme, _ = handout(course)
    assert above(notebook, "essay") == "`essay` does not count towards your score."
    assert above(notebook, "q_scale") == "`q_scale` does not count towards your score."
    assert above(notebook, "q_third") == "`q_third` is worth **about 0.67 points**."
    assert "about 6.83 points (`row_norms` 4 + `own_side` 1 + `tidy` 0.5 + the quiz 1.33)" in readme
    assert "Did you mean `essay`?" in qkv(set_policy(course, drop=["esay"]), "handout", code=2)


def test_the_cut_off_is_that_of_the_class(course):
    notebook, readme, said = handout(set_policy(course, cutoff="2 days"))
    for text in (text_of(notebook["cells"][0]), readme):
        assert "**Cut-off:** Monday, August 2, 2027, at 23:59 (America/St_Johns" in text
    assert "a cut-off at 2027-08-02 23:59" in said


def test_in_japanese(course):
    settings = {"language": "ja", "timezone": "Asia/Tokyo"}
    notebook, readme, _ = handout(edit_config(course, lambda config: config.update(settings)))
    assert "2027年7月31日土曜日 23:59（Asia/Tokyo, UTC+09:00）" in readme
    assert above(notebook, "row_norms") == "`row_norms` の配点：**4 点**"


def test_a_date_in_the_gradebook_counts_where_course_yaml_has_none(course):
    course = set_policy(course, due=None, extensions=None)
    with open_gradebook(course) as gradebook:
        gradebook.update_or_create_assignment(ID, duedate=None)
    _, readme, said = handout(course)
    assert "Due" not in readme and "no due date" in said
    with open_gradebook(course) as gradebook:
        gradebook.update_or_create_assignment(ID, duedate=datetime(2027, 1, 5, 15, 30))
    assert "Tuesday, January 5, 2027, at 12:00 (America/St_Johns, UTC-03:30)" in handout(course)[1]


@pytest.mark.parametrize("saved", [dict, as_colab, without_metadata])
@pytest.mark.parametrize("answers", [ANSWERS, {}])
def test_the_notes_make_no_difference_to_what_is_read(original, saved, answers):
    release = json.loads(original.notebook_path("release", ID).read_bytes())
    plain, noted = (
        read(original, saved(edited(one, **answers))) for one in (release, handout(original)[0])
    )
    assert (noted.notebook, noted.repairs) == (plain.notebook, plain.repairs)
    assert (noted.attempts, noted.edition) == (plain.attempts, plain.edition)


@pytest.mark.parametrize("end", ["**3 points**", "<!-- end of note -->"])
def test_an_answer_that_was_typed_into_a_note_is_not_lost(original, end):
    notebook = handout(original)[0]
    note = notebook["cells"][position(notebook, "essay") - 1]
    note["source"] = text_of(note).replace(end, f"{end} 長さが増える。")
    submission = read(original, notebook)
    assert "長さが増える。" in json.dumps(submission.notebook, ensure_ascii=False)
    assert [flag.kind for flag in submission.repairs] == ["answer-beside"]


def test_a_new_due_date_makes_no_edition_and_blanks_no_score(course):
    submit(course, "student-001", ID, edited(handout(course)[0], **ANSWERS))
    qkv(course, "grade", "--jobs", 1)
    kept = editions.edition_files(course.assignment(ID))
    course = set_policy(course, due="2027-08-02 09:00")
    assert "August 2, 2027, at 09:00" in handout(course)[1]
    assert editions.edition_files(course.assignment(ID)) == kept
    assert not [one for one in stale(course, examples_for(course, ID)) if "release" in one]
    (record,) = class_records(course, ID)
    assert (record.raw_score, record.max_score, record.result.repairs) == (7, 10.5, [])
    qkv(course, "feedback", code=1)
    page = text_in(parsed(course, "student-001").body)
    assert "Lengths grow." in page and "Saturday" not in page and "qkv-note" not in page


def test_the_exchange_has_them_too_for_the_edition_that_it_sends(course):
    course = add_cells(course, [source_cell("more", "", "manual", "markdown", points=9)], ID)
    nbgrader(course.root, "release_assignment", ID)
    (path,) = course.root.glob(f"exchange/*/outbound/{ID}/{ID}.ipynb")
    sent = json.loads(path.read_bytes())
    assert "July 31, 2027" in text_of(sent["cells"][0]) and "10.5 points" in text_of(
        sent["cells"][0]
    )
    submit(course, "student-001", ID, edited(sent, **ANSWERS))
    nbgrader(course.root, "autograde", ID)
    (record,) = class_records(course, ID)
    assert (record.raw_score, record.max_score, record.result.repairs) == (7, 10.5, [])
