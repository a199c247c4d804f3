"""Excusals, the cut-off and extensions by any id, from an import to the LMS's sheet."""

import json
from datetime import datetime

import pytest

from qkv.results import Item
from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.feedback.folder import each_feedback
from qkv_grader.gradebook.excusals import excused_students
from qkv_grader.gradebook.policy import Policy
from qkv_grader.lms.gradescope import run as gradescope
from qkv_grader.lms.gradescope.bundle import bundle_files
from qkv_grader.nbgrader.create import create_course
from qkv_grader.results import Result
from support import homework
from support.courses import copy_course, edit_config, exported, open_gradebook, submit
from support.homework import kinds, set_policy
from support.lms import (
    ID,
    canvas_gradebook,
    make_zip,
    qkv,
    read_csv,
    small_course,
    work,
    worksheet,
    write_csv,
)

PEOPLE = [(f"Student, {n}", 5000 + n, f"s{n}@example.edu", "") for n in (1, 2, 3, 4)]
ONE, TWO, THREE, FOUR = (f"canvas-{person[1]}" for person in PEOPLE)
# On time, 2 days late and 10 days late. The fourth hands in nothing.
TIMES = {1: "2027-01-31 12:00", 2: "2027-02-02 12:00", 3: "2027-02-10 12:00"}


def hand_in(course, folder, times, tag="", *options):
    files = {f"student{n}_{5000 + n}_{9 + len(tag)}{n}_w.ipynb": work(course, tag) for n in times}
    rows = [["student id", "submitted"], *([5000 + n, time] for n, time in times.items())]
    sheets = ["--roster", write_csv(folder / "canvas.csv", canvas_gradebook(PEOPLE))]
    sheets += ["--times", write_csv(folder / "times.csv", rows)]
    return qkv(course, "import", make_zip(folder / "d.zip", files), "-a", ID, *sheets, *options)


def set_course(course, **keys):
    return edit_config(course, lambda data: data.update(keys))


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rulings")
    course = set_policy(create_course(small_course(folder / "course").root), due="2027-01-31")
    course = set_course(course, late={"penalty_per_day": "10%", "max_penalty": "30%"})
    hand_in(course, folder, TIMES)
    qkv(course, "grade", "--jobs", "1")
    return course


@pytest.fixture
def course(graded_once, tmp_path):
    return copy_course(graded_once, tmp_path / "course")


def records(course):
    return homework.records(course, ID)


def scores(course):
    return [record.score for record in records(course).values()]


def page(course, student):
    (feedback,) = each_feedback(Course(course.root), ID, [student])
    return feedback.page.decode()


def grades_in(course, tmp_path, people=PEOPLE):
    sheet = write_csv(tmp_path / "into.csv", canvas_gradebook(people))
    said = qkv(course, "export", ID, "--into", sheet)
    return [row[6] for row in read_csv(course.root / "exports" / f"{ID}-canvas.csv")[3:]], said


@pytest.mark.parametrize("name", [TWO, "5002", "S2@Example.edu", "0050029", "50029", "５００２"])
def test_an_extension_names_a_student_by_any_id(course, name):
    assert scores(course) == [7, 5, 4]
    assert scores(set_policy(course, extensions={name: "2 days"})) == [7, 7, 4]


def test_an_assignments_own_extension_replaces_the_courses(course):
    course = set_course(course, extensions={"5002": "2 days", "s4@example.edu": "1 day"})
    assert scores(course) == [7, 7, 4] and "gives an extension" not in qkv(course, "grade")
    two = records(set_policy(course, extensions={"s2@example.edu": "1 day"}))[TWO]
    assert (two.score, kinds(two)[-1]) == (6, "dates-differ")
    assert scores(set_policy(course, due=None, extensions=None)) == [7, 7, 7]


def test_another_assignments_roster_names_work_that_came_without_one(course):
    source = course.notebook_path("source", "later")
    source.parent.mkdir()
    source.write_bytes(course.notebook_path("source", ID).read_bytes())
    course = edit_config(course, lambda data: data["assignments"].append("later"))
    submit(course, "s2@example.edu", "later", b"")
    course = set_course(course, excused=["5002", "5004"])
    assert excused_students(course, "later") == {"s2@example.edu", FOUR}


def test_an_id_of_nobody_or_of_two_is_listed(course, tmp_path):
    people = [*PEOPLE[:3], ("Student, 4", 5004, "5002", "")]
    roster = write_csv(tmp_path / "roster.csv", canvas_gradebook(people))
    download = make_zip(tmp_path / "d.zip", {"student1_5001_91_w.ipynb": work(course)})
    qkv(course, "import", download, "-a", ID, "--roster", roster)
    course = set_policy(course, extensions={"5002": "2 days"}, excused="s3@exmple.edu")
    said = qkv(course, "grade")
    assert f"5002: course.yaml gives an extension, but this id could be {TWO} or {FOUR}" in said
    assert "an excusal, but no work has this student id. Did you mean `s3@example.edu`?" in said
    assert scores(course) == [7, 5, 4] and excused_students(course, ID) == set()


def test_the_excused_have_no_score_in_any_view(course, tmp_path):
    course = set_policy(set_course(course, excused=["s4@example.edu"]), excused="5002")
    assert excused_students(course, ID) == {TWO, FOUR}
    said = qkv(course, "grade")
    assert "2 of 2 scored, 1 more excused, mean 5.5" in said and "has no score" not in said
    assert f"{TWO} (2 Student): 5 -> excused, because you excused them." in said
    assert "moved" not in qkv(course, "grade")
    grades, said = grades_in(course, tmp_path)
    assert grades == ["7.00", "EX", "4.00", "EX"] and "stays blank" not in said
    qkv(course, "export", ID)
    header, _, two, *_ = read_csv(course.root / "exports" / f"{ID}-scores.csv")
    assert [two[header.index(title)] for title in ("status", "score")] == ["excused", ""]
    rows = exported(course)
    assert [rows[ID, student]["score"] for student in (ONE, TWO)] == ["7.0", ""]
    told = page(course, TWO)
    assert "You are excused" in told and "penalty" not in told and "score of 0" not in told
    assert "この課題は免除" in page(set_course(course, language="ja"), TWO)
    course = set_policy(set_course(course, language="en"), excused=None)
    assert "excused -> 5 of 10, because they are no longer excused." in qkv(course, "grade")


def test_moodle_is_not_given_a_grade_for_the_excused(course, tmp_path):
    people = [(70 + n, f"S {n}", f"s{n}@example.edu", "", "-") for n in (1, 2, 4)]
    for n, student in ((1, ONE), (2, TWO), (3, THREE)):
        with open_gradebook(course) as gradebook:
            gradebook.update_or_create_student(student, email=f"s{n}@example.edu")
    course = set_policy(course, excused=["5002", "5004"])
    sheet = write_csv(tmp_path / "sheet.csv", worksheet(people))
    said = qkv(course, "export", ID, "--into", sheet, code=1)
    rows = read_csv(course.root / "exports" / f"{ID}-moodle.csv")[1:]
    assert [row[4] for row in rows] == ["7.00", "", ""]
    assert "Single view of Moodle's gradebook.\n    S 2 (line 3); S 4 (line 4)\n" in said


def test_a_moodle_group_and_its_extension(tmp_path):
    course = set_policy(small_course(tmp_path / "course"), due="2027-01-31", cutoff="0")

    def download(tag, time, status=""):
        rows = worksheet([(70 + n, f"S {n}", f"s{n}@example.edu", status, time) for n in (1, 2)])
        sheet = write_csv(tmp_path / "w.csv", [[*rows[0], "Group"], *([*r, "A"] for r in rows[1:])])
        files = {"A_9_assignsubmission_file/w.ipynb": work(course, tag)}
        return qkv(
            course, "import", make_zip(tmp_path / "d.zip", files), "-a", ID, "--roster", sheet
        )

    download("first", "2027-01-30 12:00")
    assert "0 replaced" in download("second", "2027-02-02 12:00")
    granted = "Submitted for grading - Extension granted until: 3 February 2027, 12:00 PM"
    assert "1 replaced" in download("second", "2027-02-02 12:00", granted)
    course = set_policy(course, excused="s1@example.edu", extensions={"72": "9 days"})
    assert excused_students(course, ID) == {"s1@example.edu"}
    group = records(course)["moodle-9"]
    assert not group.excused and group.due.day == 9


def test_work_past_the_cutoff_earns_nothing(course, tmp_path):
    course = set_course(course, cutoff="7 days")
    assert scores(course) == [7, 5, 0] and records(course)[THREE].past_cutoff
    said = qkv(course, "grade")
    assert "4 -> 0 of 10 (late penalty 3 -> 7), because it is now past the cut-off." in said
    assert grades_in(course, tmp_path)[0] == ["7.00", "5.00", "0.00", ""]
    told = page(course, THREE)
    assert "after the cut-off at 2027-02-07 23:59 UTC" in told and "late penalty" not in told
    assert scores(set_policy(course, full_marks="essay")) == [10, 8, 0]
    assert scores(set_policy(course, full_marks=None, cutoff="none")) == [7, 5, 4]


@pytest.mark.parametrize(
    ("cutoff", "extension", "last"),
    [
        ("3 days", "0", "02-03 23:59:59"),
        ("3 days", "2 days", "02-05 23:59:59"),
        ("0", "0", "02-01 00:14:59"),
        ("2027-02-04 12:00", "2 days", "02-04 12:00:00"),
        ("2027-02-04 12:00", "2027-02-06 12:00", "02-06 12:15:00"),
    ],
)
def test_the_cutoff_gives_way_to_an_extension_and_the_grace(course, cutoff, extension, last):
    keys = {"cutoff": cutoff, "extensions": {TWO: extension}, "late": {"grace": "15 minutes"}}
    policy = Policy(set_policy(course, **keys), ID)
    last = datetime.fromisoformat(f"2027-{last}.9Z")
    assert not policy.is_past_cutoff(TWO, last)
    assert policy.is_past_cutoff(TWO, datetime.fromtimestamp(last.timestamp() + 1, last.tzinfo))


def test_with_a_cutoff_an_unclear_time_holds_the_score_and_a_missing_one_is_listed(course):
    course = set_course(course, cutoff="7 days", late=None)
    (course.root / "submitted" / ONE / ID / "timestamp.txt").write_text("02/03/2027 10:00")
    submit(course, "by-hand", ID, work(course))
    found = records(course)
    assert found[ONE].score is None and kinds(found[ONE]) == ["time-unclear"]
    assert kinds(found["by-hand"]) == ["time-in-doubt"] and not found["by-hand"].past_cutoff


def test_a_resubmission_after_the_cutoff_forfeits_nothing_by_itself(course, tmp_path):
    course = set_course(course, cutoff="7 days")
    said = hand_in(course, tmp_path, {1: "2027-03-01 12:00"}, "again")
    assert "the work imported before stays" in said and scores(course)[0] == 7
    hand_in(course, tmp_path, {1: "2027-03-01 12:00"}, "again", "--force")
    said = qkv(course, "grade", code=1)
    assert f"replaced imports/{ID}/earlier/{ONE}/1, which may have come in time" in said
    assert scores(course)[0] is None
    (course.root / "imports" / ID / "earlier").rename(tmp_path / "earlier")
    assert scores(course)[0] == 0


@pytest.mark.parametrize(
    ("top", "own", "message"),
    [
        ({"cutoff": "2027-02-07"}, {}, "`cutoff`: for the whole course, give a time after"),
        ({"extensions": {"a": "2027-02-07"}}, {}, "`extensions.a`: for the whole course"),
        ({"late": {"cutoff": "1 day"}}, {}, "belongs in the top level or in an entry"),
        ({}, {"cutoff": "2027-01-30"}, "cutoff`: this is before the due date"),
        ({}, {"cutoff": "3 days", "due": None}, "no due date to count from"),
        ({}, {"cutoff": "3"}, "a number and a unit"),
        ({}, {"cut-off": "3 days"}, "Did you mean `cutoff`"),
        ({}, {"excuse": "a"}, "Did you mean `excused`"),
        ({}, {"excused": {"a": "ill"}}, "it takes ids alone"),
    ],
)
def test_a_mistake_is_refused_with_its_fix(course, top, own, message):
    with pytest.raises(UserError, match=message):
        Policy(set_policy(set_course(course, **top), **own), ID)


def test_gradescope_follows_the_same_keys(course, tmp_path, monkeypatch):
    keys = {"accept": {"q_scale": "3"}, "full_marks": "row_norms", "excused": "5004"}
    course = set_policy(set_course(course, cutoff="7 days", extensions={"5002": "10 days"}), **keys)
    root = tmp_path / "autograder"
    for name, content in bundle_files(course, ID).items():
        if not name.startswith("package/"):
            (root / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            (root / "source" / name).write_bytes(content)
    assert "s1@" not in (root / "source" / "autograder.json").read_text()
    (root / "submission").mkdir()
    (root / "submission" / "w.ipynb").write_bytes(work(course))
    items = [Item("row_norms", "failed", 0, 4), Item("own_side", "passed", 1, 1)]
    items += [Item("q_scale", "failed", 0, 1, chosen=[3]), Item("q_several", "unattempted", 0, 1)]
    monkeypatch.setattr(
        gradescope, "_grade", lambda *_: Result("", None, ID, "graded", items=items)
    )

    def results(*numbers):
        users = [{"email": f"S{n}@example.edu"} for n in numbers]
        metadata = {"created_at": "2027-02-10T12:00:00Z", "users": users}
        (root / "submission_metadata.json").write_text(json.dumps(metadata))
        gradescope.grade_submission(root)
        return json.loads((root / "results" / "results.json").read_text())

    assert results(2)["score"] == results(2, 3)["score"] == 6
    assert [test["visibility"] for test in results(2)["tests"]][2] == "after_published"
    assert results(3)["score"] == 0 and "after the cut-off" in results(3)["output"]
    assert "You are excused" in results(4)["output"] and "excused" not in results(3, 4)["output"]
