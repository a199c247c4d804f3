import csv
import shutil

import pytest

from qkv_grader.course import Course
from qkv_grader.gradebook.records import Record
from qkv_grader.lms.filling import fill_grades
from qkv_grader.lms.roster import read_roster
from support.courses import edit_config, set_manual, submit
from support.lms import (
    ID,
    NO_ROOT,
    canvas_gradebook,
    make_zip,
    qkv,
    read_csv,
    small_course,
    work,
    worksheet,
    write_csv,
)

CANVAS_GRADE, MOODLE_GRADE = 6, 4


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Work from every route, so that each export also meets work that is not its LMS's."""
    folder = tmp_path_factory.mktemp("export")
    course = small_course(folder / "course")
    canvas = {
        "one_1_10_x.ipynb": work(course),
        "two_2_20_x.ipynb": work(course, row_norms=NO_ROOT),
        "three_3_30_x.ipynb": b"",
        "four_4_40_x.ipynb": work(course, essay="An essay."),
        "anon_aB3xZ_50_x.ipynb": work(course),
    }
    moodle = {
        "Student One_1_assignsubmission_file/x.ipynb": work(course, row_norms=NO_ROOT),
        "Team A_2_assignsubmission_file/x.ipynb": work(course),
        "=Student Nine_9_assignsubmission_file/x.ipynb": work(course),
    }
    for files in (canvas, moodle):
        qkv(course, "import", make_zip(folder / "d.zip", files), "-a", ID)
    submit(course, "s6", ID, work(course))
    qkv(course, "grade", "--jobs", 1, code=1)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded.root, tmp_path / "course"))


def fill(course, rows, *options, code=1):
    sheet, output = write_csv(course.root / "sheet.csv", rows), course.root / "out.csv"
    said = qkv(course, "export", "--into", sheet, "-o", output, *options, code=code)
    return said, read_csv(output) if output.exists() else None


def canvas_class(grades=("",) * 7, **options):
    people = [("Same, Name", n, f"s{n}", grade) for n, grade in enumerate(grades, 1)]
    return canvas_gradebook(people, **options)


def test_canvas_gets_final_scores_and_nothing_else_changes(course):
    rows = canvas_class()
    said, filled = fill(course, rows)
    for row, grade in zip(rows[3:], ["7.00", "3.00", "", "", "", "7.00", ""], strict=True):
        row[CANVAS_GRADE] = grade
    assert filled == rows
    assert "formgrader.\n    canvas-4" in said and "\n    canvas-3 (three)\n" in said
    assert "anonymous ids match no gradebook row" in said
    assert "no row has moodle-1 as" in said


def test_scaling_is_said_and_the_dialect_kept(course):
    dialect = {"encoding": "cp932", "delimiter": ";", "quoting": csv.QUOTE_ALL}
    rows = canvas_gradebook([("学生, 一号", 1, "s1", "")], title="課題1", points="25,00")
    sheet = write_csv(course.root / "sheet.csv", rows, **dialect)
    assert "課題1 (77)" in qkv(course, "export", "--into", sheet, code=2)
    said = qkv(course, "export", "--into", sheet, "--column", "77", code=1)
    rows[3][CANVAS_GRADE] = "17,50"
    expected = write_csv(course.root / "expected.csv", rows, **dialect).read_bytes()
    assert (course.root / "exports" / f"{ID}-canvas.csv").read_bytes() == expected
    assert "out of 10 are scaled to the sheet's maximum of 25" in said


def test_grades_already_in_canvas(course):
    said, filled = fill(course, canvas_class(["EX", "9.00", "5.00", "", "", "N/A", ""]))
    assert [row[CANVAS_GRADE] for row in filled[3:]] == ["EX", "3.00", "5.00", "", "", "N/A", ""]
    assert "excused" in said and "canvas-2 (9.00 → 3.00)" in said
    assert "earlier grade stays.\n    canvas-3" in said


def test_two_submissions_for_one_row_leave_it_blank(course):
    said, filled = fill(course, canvas_gradebook([("A", 2, "s6", ""), ("B", 1, "s1", "")]))
    assert [row[CANVAS_GRADE] for row in filled[3:]] == ["", "7.00"]
    assert "canvas-2 and s6 both match" in said


def test_work_changed_since_grading_stays_blank(course):
    submit(course, "canvas-1", ID, work(course, row_norms=NO_ROOT))
    said, filled = fill(course, canvas_class())
    assert filled[3][CANVAS_GRADE] == "" and "changed since it was graded" in said


def moodle_class(language="en"):
    names = {1: "Student One", 2: "Student Two", 3: "Student Three", 9: "=Student Nine"}
    return worksheet([(n, name, "", "", "-") for n, name in names.items()], language)


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_groups_id_never_lands_on_the_participant_with_that_number(course, language):
    rows = moodle_class(language)
    said, filled = fill(course, rows)
    rows[1][MOODLE_GRADE], rows[4][MOODLE_GRADE], rows[4][1] = "3.00", "7.00", "'=Student Nine"
    assert filled == rows
    assert "calls 2 'Team A', but that is Student Two" in said


def test_a_groups_grade_goes_to_its_members(course):
    groups = ["Group", "", "Team B", "Team A", "Team B"]
    _, filled = fill(course, [[*row, one] for row, one in zip(moodle_class(), groups, strict=True)])
    assert [row[MOODLE_GRADE] for row in filled[2:4]] == ["", "7.00"]


def test_a_locked_grade_stays(course):
    rows = moodle_class()
    rows[1][6] = "No"
    said, filled = fill(course, rows)
    assert filled[1] == rows[1] and "locked" in said


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (worksheet([(55, "Student One", "", "", "-")]), "has its own worksheet"),
        (canvas_class(points="1,000"), "line 3: the maximum grade '1,000'"),
        (canvas_class(points="0.00"), "not a clear number above 0"),
        ([row for row in canvas_class() if "Points" not in row[0]], "lost its `Points Possible`"),
        ([["student id", "name"], ["s6", ""]], "neither a Canvas gradebook"),
    ],
)
def test_a_sheet_that_cannot_be_filled_safely_is_refused(course, rows, cause):
    said, filled = fill(course, rows, code=2)
    assert cause in said and filled is None


def test_the_download_is_never_overwritten(course):
    sheet = write_csv(course.root / "sheet.csv", canvas_class())
    assert "would overwrite" in qkv(course, "export", "--into", sheet, "-o", "sheet.csv", code=2)


def test_the_csv_has_each_question_and_adds_up(course):
    set_manual(course, "canvas-2", ID, "test_row_norms", score=2.5)
    set_manual(course, "canvas-2", ID, "test_quiz", score=0.25)
    set_manual(course, "canvas-4", ID, "essay", score=2)
    edit_config(course, lambda data: data["assignments"][0].update(drop=["q_several"]))
    qkv(course, "export", code=1)
    header, *rows = read_csv(course.root / "exports" / f"{ID}-scores.csv")
    table = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    columns = ["row_norms", "q_scale", "own_side", "essay", "adjustment", "score", "max_score"]
    assert header[5:10] == columns[:5]
    assert [table["canvas-2"][c] for c in columns] == ["2.5", "1", "1", "0", "-0.75", "3.75", "9"]
    assert [table["canvas-4"][c] for c in columns] == ["4", "1", "1", "2", "0", "8", "9"]
    assert [table["canvas-3"][c] for c in columns] == ["", "", "", "", "", "", "9"]
    assert table["canvas-3"]["status"] == "ungraded" and "empty" in table["canvas-3"]["note"]
    assert table["moodle-9"]["last_name"] == "'=Student Nine"


def test_doubts_about_lateness_are_listed(course, tmp_path):
    files = {
        "one_LATE_1_10_x.ipynb": work(course),
        "two_2_20_x.ipynb": work(course, row_norms=NO_ROOT),
    }
    rows = [["student id", "submitted"], ["1", "2026-04-17 20:00"], ["2", "2026-04-18 03:00"]]
    times = write_csv(tmp_path / "t.csv", rows)
    qkv(course, "import", make_zip(tmp_path / "d.zip", files), "-a", ID, "--times", times)

    def policy(data):
        data["late"] = {"penalty_per_day": "10%"}
        data["assignments"][0].update(due="2026-04-17 23:59", extensions={"s66": "1 day"})

    said = qkv(edit_config(course, policy), "export", code=1)
    assert "before `due`. Check the time zone.\n    canvas-1 (one)\n" in said
    assert "whether the LMS has an extension.\n    canvas-2 (two)\n" in said
    untimed = "moodle-1 (Student One); moodle-2 (Team A); moodle-9 (=Student Nine); s6"
    assert f"or with --times.\n    {untimed}\n" in said
    assert "no work has this student id. Did you mean `s6`?\n    s66\n" in said


def test_moodles_export_says_what_to_tick_and_what_to_check(course):
    for cell in ("test_row_norms", "own_side", "test_quiz"):
        set_manual(course, "moodle-1", ID, cell, score=0)
    groups = ["Group", "", "", "Team A", ""]
    rows = [[*row, one] for row, one in zip(moodle_class(), groups, strict=True)]
    said, filled = fill(course, rows)
    assert filled[1][MOODLE_GRADE] == "0.00"
    assert 'before any feedback zip, and tick "Allow updating records' in said
    assert "type it in there.\n    moodle-1 (Student One)\n" in said
    assert "who has received that too.\n    Team A\n" in said
    assert "Moodle" not in fill(course, canvas_class())[0]


def test_each_score_is_scaled_from_its_own_maximum(course, tmp_path):
    first, second = (
        Record(f"s{n}", ID, maximum, score=4.0) for n, maximum in ((1, 8.0), (2, 10.0))
    )
    roster = read_roster(write_csv(tmp_path / "g.csv", canvas_class(("", ""), points="20.00")))
    filled = fill_grades(course, ID, [first, second], roster, CANVAS_GRADE)
    assert [person.row[CANVAS_GRADE] for person in roster.people.values()] == ["10.00", "8.00"]
    assert filled.scaled_from == {8, 10}


def test_a_given_encoding_is_read_and_written(course):
    rows = canvas_gradebook([("Žák, Jiří", 1, "s1", "")])
    sheet, output = write_csv(course.root / "sheet.csv", rows, "cp1250"), course.root / "out.csv"
    said = qkv(course, "export", "--into", sheet, "-o", output, "--encoding", "cp1250", code=1)
    assert "read as cp1250, which gives 'Žák, Jiří'" in said
    assert output.read_bytes() == sheet.read_bytes().replace(b"4.50,,", b"4.50,7.00,")


def test_moodles_extension_decides_the_penalty(course, tmp_path):
    def policy(data):
        data["late"] = {"penalty_per_day": "10%"}
        data["assignments"][0].update(due="2026-04-17 23:59")

    course = edit_config(course, policy)
    files = {"Student One_1_assignsubmission_file/x.ipynb": work(course, row_norms=NO_ROOT)}
    until = "Submitted for grading - Extension granted until: {} April 2026, 11:59 PM".format
    # The work has 3 of 10 points, and came on the second day after the due date.
    for status, grade in {until(19): "3.00", until(18): "2.00", "Submitted - late": "1.00"}.items():
        rows = worksheet([(1, "Student One", "", status, "Sunday, 19 April 2026, 11:59 PM")])
        sheet = write_csv(tmp_path / "w.csv", rows)
        qkv(course, "import", make_zip(tmp_path / "d.zip", files), "-a", ID, "--roster", sheet)
        assert fill(course, rows)[1][1][MOODLE_GRADE] == grade
