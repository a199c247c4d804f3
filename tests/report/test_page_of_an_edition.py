"""The page and the marker's copy of a student whose notebook is an earlier edition."""

import json

from qkv_grader.course import Course
from qkv_grader.course.source import text_of
from qkv_grader.publish.build import build_course
from support import homework
from support.courses import edit_source, set_manual, submit
from support.homework import HW
from support.lms import qkv
from support.pages import parsed, text_in

HINT = "# Homework\n\n<details><summary>Hint</summary>{}</details>"


def released_with(course, hint):
    course = edit_source(course, HW, lambda cells: cells[0].update(source=HINT.format(hint)))
    build_course(course)
    return Course(course.root)


def test_the_page_is_of_the_edition_that_the_student_had(tmp_path):
    course = released_with(homework.make_homework(tmp_path / "course"), "Think.")
    submit(course, "student-001", HW, homework.handed_in(course, essay="They do."))
    course = homework.rotate_options(course, "q_lawns")
    course = homework.reword(course, "ask_seas", "colour of", "shade of")
    course = homework.add_cells(course, [*homework.question("ash", 4), homework.essay("more")])
    course = released_with(course, "Think twice.")
    course = homework.set_policy(course, release_explanations=True, drop=["essay"])
    qkv(course, "grade", "--jobs", 1)
    set_manual(course, "student-001", HW, "essay", comment="Nice.")
    qkv(course, "feedback")

    page, record = parsed(course, "student-001", HW), homework.records(course)["student-001"]
    parts = {part["id"].removeprefix("part-"): text_in(part) for part in page("section")}
    assert page.select_one("#total").text == f"{record.score:g} / {record.max_score:g}" == "6 / 6"
    assert text_in(page.select("#part-q_lawns li")[1]).startswith(
        "Green, like grass. Your choice Right option About Green"
    )
    assert "colour of seas" in parts["q_seas"]
    assert (parts["q_ash"], parts["more"]) == ("q_ash Does not count", "more Does not count")
    assert all(text in parts["essay"] for text in ("Does not count", "Nice.", "They do."))
    assert "from before q_ash, more was added" in text_in(page.select_one("#remarks"))
    assert not page.select("#others"), "The earlier wording is not the student's doing."
    assert text_of(json.loads(record.notebook.read_bytes())["cells"][0]) == HINT.format("Think.")
