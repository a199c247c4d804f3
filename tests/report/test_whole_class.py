"""The table of students by assignment, and the term's CSV."""

import csv
import shutil
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

from qkv_grader.course import Course
from qkv_grader.gradebook.records import Student, save_students
from qkv_grader.publish.stills import chromium_path
from support.browser import open_page
from support.courses import edit_config, set_manual, submit
from support.homework import (
    HW,
    add_cells,
    answer_and_test,
    essay,
    handed_in,
    make_homework,
    question,
)
from support.lms import canvas_gradebook, make_zip, qkv, worksheet, write_csv
from support.notebooks import new_cell, solved, to_bytes, write_course
from support.pages import SCRIPT, page_path, text_in
from support.tiny import checked

ODD = "a b#c?%41&'é\"<i>"
FORMULA = f"=1+1 {SCRIPT}"


def three_weeks(folder):
    """Each is worth 9: 4 for `cube`, 3 for an essay, and 2 for a question."""

    def cells(name):
        return [
            new_cell(f"# Week {name}", "markdown"),
            *answer_and_test("cube", "return x**3", "assert cube(2) == 8", 4),
            essay("essay"),
            *question(name, 2),
            checked(name, "quiz", "pass"),
        ]

    return write_course(folder, {name: cells(name) for name in ("one", "two", "three")})


def work(course, name, right=True, **answers):
    """With no essay: 6 points, or 0."""
    wrong = {} if right else {"cube": "def cube(x):\n    return 0", f"q_{name}": f"q_{name} = 1"}
    answers = {"essay": "YOUR ANSWER HERE"} | wrong | answers
    return to_bytes(solved(course.assignment(name), **answers))


def policy(data):
    data["late"] = {"penalty_per_day": "10%"}
    one, two, _ = data["assignments"]
    one.update(due="2020-04-10 12:00", cutoff="2020-04-20 12:00")
    two.update(due="2020-04-17 12:00", excused=["s6", "s7"], extensions={"s8": "2999-01-01"})


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term")
    course = three_weeks(folder / "course")
    people = [[f"s{n}", FORMULA if n == 9 else f"Student {n}"] for n in range(1, 11)]
    roster = write_csv(folder / "roster.csv", [["student id", "name"], *people])
    files = {f"s{n}.ipynb": work(course, "one", right=n != 2) for n in range(1, 9)}
    qkv(course, "import", make_zip(folder / "d.zip", files), "-a", "one", "--roster", roster)
    for student, day in {"s1": "09", "s3": "12", "s4": "25"}.items():
        submit(course, student, "one", work(course, "one"), f"2020-04-{day} 09:00 UTC")
    for student in ("s1", "s2", "s5", "s7", ODD):
        submit(course, student, "two", work(course, "two"), "2020-04-16 09:00 UTC")
    submit(course, "s3", "two", work(course, "two", essay="Because."))
    submit(course, "s4", "two", b"", "2020-04-16 09:00 UTC")
    course = edit_config(course, policy)
    qkv(course, "grade", "--jobs", 1, code=1)
    set_manual(course, "s1", "two", "essay", score=2.5)
    submit(course, "s5", "two", work(course, "two", right=False))
    submit(course, "s10", "two", work(course, "two"))
    return course


@pytest.fixture
def course(term, tmp_path):
    return Course(shutil.copytree(term.root, tmp_path / "course"))


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return {row["student_id"]: row for row in csv.DictReader(stream)}


def exported(course, *columns, code=0):
    qkv(course, "export", "--term", "-o", "term.csv", code=code)
    rows = rows_of(course.root / "term.csv")
    return {student: [row[name] for name in columns] for student, row in rows.items()}


def table_of(path):
    rows = BeautifulSoup(path.read_bytes(), "html.parser").select("#whole-class tbody tr")
    return {row.th.select("bdi")[-1].text: row.select("td") for row in rows}


def test_nothing_passes_for_a_0_or_for_a_total(course):
    columns = ("one_score", "two_score", "two_status", "total", "total_so_far", "max_total")
    assert exported(course, *columns, code=1) == {
        "s1": ["6", "8.5", "graded", "14.5", "14.5", "18"],
        "s2": ["0", "6", "graded", "6", "6", "18"],
        "s3": ["4.2", "", "to mark", "", "4.2", "18"],
        "s4": ["0", "", "unreadable", "", "0", "18"],
        "s5": ["6", "", "stale", "", "6", "18"],
        "s6": ["6", "", "excused", "6", "6", "9"],
        "s7": ["6", "", "excused", "6", "6", "9"],
        "s8": ["6", "", "not due", "6", "6", "9"],
        "s9": ["", "", "missing", "", "", "18"],
        "s10": ["", "", "ungraded", "", "", "18"],
        ODD: ["", "6", "graded", "6", "6", "9"],
    }
    rows = rows_of(course.root / "term.csv")
    assert [rows["s3"][name] for name in ("late", "one_days_late")] == ["1", "2"]
    assert (rows["s9"]["missing"], rows["s9"]["last_name"]) == ("2", f"'{FORMULA}")
    assert "one: Handed in after the cut-off." in rows["s4"]["note"]


def test_export_lists_the_absent_and_agrees_with_the_other_files(course):
    said = qkv(course, "export", code=1)
    assert f"\n    s10 (Student 10); s9 ({FORMULA})\n" in said.partition("Handed in nothing.")[2]
    assert "The totals leave out three, for which there is no work." in said
    (path,) = course.root.glob("exports/*-term.csv")
    whole = rows_of(path)
    for name in ("one", "two"):
        rows = rows_of(course.root / "exports" / f"{name}-scores.csv")
        assert "s9" not in rows and len(rows) == 8
        for student, row in rows.items():
            assert whole[student][f"{name}_score"] == row["score"]
    assert "--term holds every assignment" in qkv(course, "export", "one", "--term", code=2)


def test_the_table_says_what_each_total_lacks(course):
    qkv(course, "report")
    table = {k: list(map(text_in, v)) for k, v in table_of(course.root / "report.html").items()}
    assert table["s1"] == ["14.5 / 18", "0", "0", "6", "8.5"]
    assert table["s2"][3] == "0 time in doubt"
    assert table["s3"][0] == "4.2 / 18 not final: 1 to mark"
    assert table["s3"][2:4] == ["1", "4.2 2 days late, −1.8"]
    assert table["s4"][3:] == ["0 past cut-off", "unreadable"]
    assert table["s7"][0] == "6 / 9 1 excused"
    assert table["s9"] == ["– / 18 2 missing", "2", "0", "missing", "missing or unmatched"]


def test_each_link_leads_to_todays_feedback_wherever_the_report_is(course, tmp_path):
    report = tmp_path / "else where" / "week #2.html"

    def linked():
        qkv(course, "report", "-o", report)
        return {
            (student, name): (report.parent / unquote(cell.a["href"])).read_bytes()
            for student, cells in table_of(report).items()
            for name, cell in zip(("one", "two"), cells[3:], strict=True)
            if cell.a
        }

    pages = linked()
    assert not (course.root / "feedback").exists()
    qkv(course, "feedback", code=1)
    assert len(pages) == len(list(course.root.glob("feedback/*/*/*.html"))) == 14
    assert all(page == page_path(course, *key).read_bytes() for key, page in pages.items())
    submit(course, ODD, "two", work(course, "two", right=False))
    assert pages.keys() - linked().keys() == {(ODD, "two")}
    assert not (report.parent / "week #2_files" / ODD).exists()


def test_a_folder_of_the_instructors_is_left_alone(course):
    own = course.root / "report_files" / "notes" / "mine.html"
    own.parent.mkdir(parents=True)
    own.write_bytes(b"Mine.")
    assert "holds something else" in qkv(course, "report", code=2)
    assert own.read_bytes() == b"Mine."


def test_a_group_has_its_score_in_each_members_row(tmp_path):
    course = three_weeks(tmp_path / "course")
    for name, first in (("one", 10), ("two", 20)):
        status = {3: "No submission - Extension granted until: Tuesday, 1 January 2999, 9:00 AM"}
        people = [(first + n, f"P {n}", f"p{n}@x.edu", status.get(n, "-"), "-") for n in range(4)]
        rows = worksheet(people)
        groups = ["Group", "Team", "Team", "", ""] if name == "one" else ["Group", *[""] * 4]
        sheet = write_csv(tmp_path / "s.csv", [[*a, b] for a, b in zip(rows, groups, strict=True)])
        owner = "Team_5" if name == "one" else "P 2_22"
        files = {f"{owner}_assignsubmission_file/x.ipynb": work(course, name)}
        qkv(course, "import", make_zip(tmp_path / "d.zip", files), "-a", name, "--roster", sheet)
    assert exported(course, "one_status", "two_status", code=1) == {
        "p0@x.edu": ["ungraded", "missing"],
        "p1@x.edu": ["ungraded", "missing"],
        "p2@x.edu": ["missing", "ungraded"],
        "p3@x.edu": ["not due", "not due"],
    }


def test_one_who_joins_or_leaves_and_one_who_sends_work_by_hand(tmp_path):
    course = three_weeks(tmp_path / "course")
    for name, users in (("one", (1, 2)), ("two", (1, 3))):
        people = [(f"{n}, Student", n, f"login{n}", "") for n in users]
        sheet = write_csv(tmp_path / "sheet.csv", canvas_gradebook(people))
        files = {f"student_{users[1]}_90_x.ipynb": work(course, name)}
        qkv(course, "import", make_zip(tmp_path / "d.zip", files), "-a", name, "--roster", sheet)
    submit(course, "login1", "two", work(course, "two"))
    assert exported(course, "one_status", "two_status", code=1) == {
        "canvas-1": ["missing", "ungraded"],
        "canvas-2": ["ungraded", "not listed"],
        "canvas-3": ["not listed", "ungraded"],
    }


def test_nbgraders_students_are_the_roster_where_there_is_no_other(tmp_path):
    course = three_weeks(tmp_path)
    save_students(course, [Student("absent")])
    submit(course, "anon-Ab3dE", "one", b"")
    submit(course, "present", "two", b"")
    assert exported(course, "one_status", "two_status", code=1) == {
        "absent": ["missing", "missing"],
        "anon-Ab3dE": ["ungraded", "not listed"],
        "present": ["missing", "ungraded"],
    }
    assert "Work that matches nobody may be theirs" in qkv(course, "export", "one", code=1)


def test_a_maximum_is_that_of_the_students_own_edition(tmp_path):
    course = make_homework(tmp_path)
    submit(course, "early", HW, handed_in(course, essay="YOUR ANSWER HERE"))
    course = add_cells(course, answer_and_test("twice", "return 2 * x", "assert twice(2) == 4", 5))
    qkv(course, "build")
    submit(course, "later", HW, handed_in(course, essay="YOUR ANSWER HERE"))
    qkv(course, "grade", "--jobs", 1)
    assert exported(course, "total", "max_total") == {"early": ["6", "9"], "later": ["11", "14"]}
    qkv(course, "report", "--no-links")
    assert [text_in(row[0]) for row in table_of(tmp_path / "report.html").values()] == [
        "6 / 9",
        "11",
    ]


@pytest.mark.skipif(not chromium_path(), reason="Chromium is not installed.")
def test_sorting_finding_and_following_a_link_on_a_phone(course):
    qkv(course, "report")
    with open_page(viewport={"width": 360, "height": 700}) as page:
        page.goto((course.root / "report.html").as_uri())

        def order():
            return page.locator("#whole-class tbody tr:visible th bdi:last-of-type").evaluate_all(
                "all => all.map(one => one.textContent).filter(text => /^(s\\d|a b)/.test(text))"
            )

        page.get_by_role("button", name="Total").press("Enter")
        assert order()[0] == "s1" and order()[-4:] == ["s3", "s4", "s10", "s9"]
        page.keyboard.press("Space")
        assert order()[:2] == ["s4", "s3"] and order()[-3:] == ["s1", "s10", "s9"]
        assert page.locator("[aria-sort=ascending]").inner_text() == "Total"
        page.get_by_role("button", name="Student").click()
        assert order()[-3:] == ["s7", "s8", "s10"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.get_by_role("searchbox").fill("Ａ b#")
        assert order() == [ODD] and page.title() != "run"
        page.locator("#whole-class tbody tr:visible a").click()
        assert page.locator("#total").inner_text() == "6 / 9"
        assert ODD in page.locator("main").inner_text() and page.refused == []
        page.go_back()
        assert order() == [ODD]
        assert page.locator("[aria-sort=ascending]").inner_text() == "Student"
