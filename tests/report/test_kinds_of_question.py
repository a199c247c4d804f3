"""The report's figures for typed numbers, and for few or many options."""

import pytest
from bs4 import BeautifulSoup

from qkv_grader.report.overview import read_chapter
from support.courses import submit
from support.homework import HW, add_cells, handed_in, reword, set_policy
from support.lms import qkv
from support.pages import text_in
from support.worked import choice, make_quiz


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Six students have the first edition, and one the second, which has a further question."""
    course = make_quiz(tmp_path_factory.mktemp("quiz"))
    (area,) = [one.numeric for one in course.assignment(HW).questions if one.id == "q_area"]
    for n, (third, die) in enumerate(
        [("0.33", [1, 6]), ("0.25", [5, 6]), ("0.25", [5, 6]), ("0.9", [1, 2]), *[("1/3", [1])] * 2]
    ):
        given = area.instance(f"s{n}").given
        width, height = given["width"], given["height"]
        answers = {
            "student_id": None if n == 5 else f"'s{n}'",
            "q_area": [width * height, *[width + height] * 3, 7, 7][n],
            "q_third": third,
            "q_die": die,
        }
        cells = {name: f"{name} = {value}" for name, value in answers.items()}
        submit(course, f"s{n}", HW, handed_in(course, **cells))
    course = reword(
        course, "q_third", "# Wrong `1 / 4`", "# Wrong `3`: Not three.\n# Wrong `1 / 4`"
    )
    course = add_cells(course, choice("coin", 2, 1))
    qkv(course, "build")
    submit(course, "s6", HW, handed_in(course, q_third="q_third = 3"))
    qkv(course, "grade", "--jobs", 1)
    return set_policy(course, accept={"q_die": [[5, 6]]})


@pytest.fixture(scope="module")
def page(course):
    qkv(course, "report", "--no-links")
    assert not (course.root / "report_files").exists()
    return BeautifulSoup((course.root / "report.html").read_bytes(), "html.parser")


def rows_of(page, name):
    (question,) = [one for one in page.select(".question") if one.code.text == name]
    return [text_in(row) for row in question.select("tr")]


def test_each_wrong_value_is_told_by_the_students_own_numbers(course, page):
    (area,) = [one for one in read_chapter(course, HW).questions if one.question.id == "q_area"]
    assert (area.answered, area.right, area.unread) == (6, 2, 1)
    assert rows_of(page, "q_area") == [
        "width * height key 2",
        "width + height That is a sum. 3",
        "Another value, which has no diagnosis 1",
    ]
    topics = [text_in(one) for one in page.select(".topic")]
    assert any("3 made this slip: “That is a sum.” 1 gave a value that" in one for one in topics)


def test_a_wrong_value_keeps_its_diagnosis_in_a_later_edition(page):
    assert rows_of(page, "q_third") == [
        "0.333 ± 0.005 key 3",
        "3 Not three. 1",
        "1 / 4 A quarter. 2",
        "Another value, which has no diagnosis 1",
    ]


def test_an_accepted_option_is_no_lure(course, page):
    (die,) = [one for one in read_chapter(course, HW).questions if one.question.id == "q_die"]
    assert (die.right, die.lure) == (4, 2)
    assert rows_of(page, "q_die")[4:] == [
        "5 The die number 5. accepted 2",
        "6 The die number 6. key 4",
    ]
    assert len(rows_of(page, "q_pair")) == 2
