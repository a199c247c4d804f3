"""A synthetic class, from each LMS's zip to its filled-in grade file."""

import json
from datetime import datetime, timedelta

import pytest

from qkv_grader.course.source import grade_id
from qkv_grader.demo.synthetic import synthetic_class
from support.courses import edit_config, edit_source, make_course, open_gradebook, run, set_manual
from support.extent import IS_FULL_RUN
from support.lms import canvas_gradebook, make_zip, read_csv, worksheet, write_csv

ID = "01-softmax"
DUE = datetime(2026, 4, 17, 23, 59)
STUDENTS = 200 if IS_FULL_RUN else 24
EXTENDED, BROKEN, OVERRIDDEN, ABSENT = 4, 9, 10, STUDENTS + 1
# Hours after the due date, and the share of the points that this costs.
LATE = {1: (0.2, 0), 3: (30, 0.2), EXTENDED: (30, 0), 6: (240, 0.5)}


def handed_in(number):
    return DUE + timedelta(hours=LATE.get(number, (-5,))[0])


def canvas(folder, contents):
    files = {
        f"student{n:03}{'_LATE' * (n in LATE)}_{5000 + n}_{90000 + n}_課題-1.ipynb": content
        for n, content in contents.items()
    }
    people = [(f"{n:03}, Student", 5000 + n, f"s{n}", "") for n in range(ABSENT, 0, -1)]
    times = [["student id", "submitted"], *([5000 + n, handed_in(n)] for n in LATE)]
    options = ["--times", write_csv(folder / "times.csv", times)]
    return files, canvas_gradebook(people, ID, "100.00"), options, 6, lambda n: f"canvas-{5000 + n}"


def moodle(folder, contents):
    def person(n):
        status = "Submitted for grading" + " - 1 day 6 hours late" * (n in LATE)
        time = f"{handed_in(n):%A, %d %B %Y, %I:%M %p}"
        return 7000 - n, "Same Name", f"s{n}@example.edu", status, "-" if n == ABSENT else time

    files = {f"Same Name_{7000 - n}_assignsubmission_file/x.ipynb": c for n, c in contents.items()}
    rows = worksheet([person(n) for n in range(ABSENT, 0, -1)], maximum="100.00")
    return files, rows, ["--roster", folder / "sheet.csv"], 4, lambda n: f"s{n}@example.edu"


def keep_one_exercise(cells):
    names = [name for cell in cells if (name := grade_id(cell)).startswith("test_")]
    others = {name.removeprefix("test_") for name in names} - {"softmax", "quiz"}
    cells[:] = [cell for cell in cells if grade_id(cell).removeprefix("test_") not in others]


@pytest.mark.parametrize("lms", [canvas, moodle])
def test_from_the_zip_to_the_grade_file(tmp_path, lms):
    course = make_course(tmp_path / "course", [ID])
    if lms is moodle:
        # The other class has the whole lesson. An instructor's shortened one grades faster.
        course = edit_source(course, ID, keep_one_exercise)
    works = dict(enumerate(synthetic_class(course, ID, STUDENTS), start=1))
    contents = {n: work.content for n, work in works.items()}
    contents[BROKEN] = contents[BROKEN][:3000]
    files, rows, options, column, student = lms(tmp_path, contents)
    sheet = write_csv(tmp_path / "sheet.csv", rows)

    def policy(data):
        data["timezone"] = "Asia/Tokyo"
        data["late"] = {"grace": "15 minutes", "penalty_per_day": "10%", "max_penalty": "50%"}
        data["assignments"][0].update(due=str(DUE), extensions={student(EXTENDED): "2 days"})

    course = edit_config(course, policy)
    download = make_zip(tmp_path / "download.zip", files)
    said = run(course.root, "qkv", "import", download, "-a", "01", *options).stdout
    assert f": {STUDENTS} new" in said
    results = json.loads(run(course.root, "qkv", "grade", "--json", code=1).stdout)["results"]
    set_manual(course, student(OVERRIDDEN), ID, "test_softmax", score=0.5)
    said = run(course.root, "qkv", "export", "--into", sheet, code=1).stdout

    assignment, automatic = course.assignment(ID), {r["student"]: r["score"] for r in results}
    most = assignment.max_score
    with open_gradebook(course) as gradebook:
        for n, work in works.items():
            if n == BROKEN:
                continue
            score = automatic[student(n)]
            assert (score < most - 1e-6) == bool(work.mistakes), n
            score -= LATE.get(n, (0, 0))[1] * most
            score -= (assignment.exercise("softmax").points - 0.5) * (n == OVERRIDDEN)
            rows[-n][column] = f"{100 * score / most:.2f}"
            if n in (*LATE, OVERRIDDEN):
                theirs = gradebook.find_submission(ID, student(n))
                assert theirs.score - (theirs.late_submission_penalty or 0) == pytest.approx(score)
    assert read_csv(course.root / "exports" / f"{ID}-{lms.__name__}.csv") == rows
    assert [rows[-n][column] for n in (1, 3, EXTENDED, 6)] == ["100.00", "80.00", "100.00", "50.00"]
    assert rows[-BROKEN][column] == rows[-ABSENT][column] == ""
    assert f"filled in {STUDENTS - 1} cells" in said and f"\n    {student(BROKEN)} (" in said
    assert said.count("No grade:") == 1 and said.count("Check:") == 1
