"""Data files and modules, the instructor's and the student's, are there at grading."""

import io
import json
import zipfile

import pytest

from qkv_grader.cells import grade_live
from qkv_grader.course import Course
from qkv_grader.engine import Job
from qkv_grader.learner.grading import FileGrader
from qkv_grader.learner.targets import find_targets
from qkv_grader.lms.gradescope.bundle import bundle_files
from qkv_grader.lms.gradescope.run import grade_submission
from qkv_grader.nbgrader.grading import grade_class
from qkv_grader.publish.build import build_course
from qkv_grader.submission import find_submission
from qkv_grader.submission.companions import named_beside
from qkv_grader.verify.unconfined import mark_catalogue
from support import centring
from support.centring import CENTRE, ID, SPREAD
from support.courses import submit
from support.notebooks import solved, to_bytes, with_cell

NAME = f"{ID}.ipynb"
BY_HELPER = "import helpers\ndef centre(x):\n    return helpers.centred(x)"
HELPERS = b"def centred(x):\n    return x - x.mean(-1, keepdims=True)"


def reading(path):
    return SPREAD.replace("** 2", f"** int(open({path!r}).read())")


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return centring.make_course_with_files(tmp_path_factory.mktemp("shipping"))


@pytest.fixture
def work(course):
    return lambda **answers: to_bytes(solved(course.assignment(ID), **answers))


@pytest.fixture
def hand_in(course, engine, tmp_path):
    def grade(files):
        write(tmp_path, files)
        found = find_submission(tmp_path, course.assignment(ID), course.config.limits)
        result = engine.grade(Job(ID, found.path.name, found.content, files=found.files)).result
        return result, found.repairs + result.repairs

    return grade


def test_an_answer_uses_the_instructors_file_and_module(hand_in, work):
    result, repairs = hand_in({NAME: work()})
    assert (result.score, repairs) == (8, [])


def test_the_instructors_copy_wins(hand_in, work):
    result, repairs = hand_in({NAME: work(), "data/power.txt": b"3", "shipped.py": b"AXIS = 0"})
    assert (result.score, len(repairs), result.flags) == (8, 2, [])


def test_a_name_added_to_the_instructors_module_is_flagged_and_a_typo_is_not(hand_in, work):
    notebook = {NAME: work(centre="from shipped import centred as centre")}
    assert hand_in(notebook)[0].flags == []
    (flag,) = hand_in(notebook | {"shipped.py": HELPERS})[0].flags
    assert flag.kind == "overruled"


def test_what_one_student_does_to_a_file_reaches_nobody_else(course, grade):
    assert grade("open('data/power.txt', 'w').write('3')").score == 4
    assert grade().score == 8
    assert (course.root / "source" / ID / "data" / "power.txt").read_bytes() == b"2"


def test_only_the_files_are_there(hand_in, work):
    listing = "import glob\nassert sorted(glob.glob('**/*.*', recursive=True)) == "
    listing += "['data/power.txt', 'mine.txt', 'shipped.py']"
    answer = CENTRE.replace("\n", "\n    " + listing.replace("\n", "; ") + "\n")
    files = {NAME: work(centre=answer), "mine.txt": b"", "timestamp.txt": b"", "old.ipynb": b""}
    assert hand_in(files)[0].score == 8


@pytest.mark.parametrize("place", ["beside", "zip", "folder in a zip", "beside a zip"])
def test_an_answer_uses_the_students_file_and_module(hand_in, work, place):
    notebook = {NAME: work(centre=BY_HELPER, spread=reading("my data/二.txt"))}
    own = {"helpers.py": HELPERS, "my data/二.txt": b"2"}
    files = {
        "beside": notebook | own,
        "zip": {"work.zip": zipped(notebook | own)},
        "folder in a zip": {"a.zip": zipped({f"b/{k}": v for k, v in (notebook | own).items()})},
        "beside a zip": own | {"work.zip": zipped(notebook)},
    }
    result, _ = hand_in(files[place])
    assert (result.score, result.flags) == (8, [])


def test_a_file_above_the_notebook_and_a_zip_of_data(hand_in, work):
    centre = CENTRE + " + int(__import__('zipfile').ZipFile('../z.zip').read('zero'))"
    files = {f"code/{NAME}": work(centre=centre, spread=reading("../two.txt")), "two.txt": b"2"}
    assert hand_in(files | {"z.zip": zipped({"zero": b"0"})})[0].score == 8


@pytest.mark.parametrize(
    "line", ["from mine import centre", "from mine import *", "%run mine.py", "%run -i mine.py"]
)
def test_an_answer_may_be_defined_in_a_module(hand_in, work, line):
    result, repairs = hand_in({NAME: work(centre=line), "mine.py": CENTRE.encode()})
    assert (result.score, repairs) == (8, [])


def test_a_ruled_out_call_in_a_module_is_ruled_out(hand_in, work):
    helpers = (
        b"from numpy import average\ndef centred(x):\n    return x - average(x, -1)[..., None]"
    )
    result, _ = hand_in({NAME: work(centre=BY_HELPER), "helpers.py": helpers})
    assert (result.items[0].score, result.items[0].mistake) == (0, "library-shortcut")


def test_files_do_not_count_as_written_and_one_past_the_limit_is_named(hand_in, work):
    slow = "import time; time.sleep(0.3)\n" + reading("two.txt")
    files = {NAME: work(spread=slow), "two.txt": b"2", "fits": bytes(3 << 20)}
    result, (repair,) = hand_in(files | {"huge.npy": bytes(5 << 20)})
    assert result.score == 8
    assert "huge.npy" in repair and "4 MB" in repair


def test_impossible_names_cost_nothing(hand_in, work):
    files = {NAME: work(), "data": b"", "shipped.py/a": b"", "n" * 300: b""}
    assert hand_in({"work.zip": zipped(files)})[0].score == 8


def test_check_takes_only_the_files_that_the_work_names(course, work, tmp_path):
    notebook = solved(course.assignment(ID), centre=BY_HELPER)
    notebook = to_bytes(with_cell(notebook, "'other/x.txt', 'b.ipynb', f'part{1}.csv'"))
    wanted = {"helpers.py": b"from lib import a", "lib/a.py": b"'t.txt'", "t.txt": b""}
    wanted |= {"part1.csv": b""}
    unwanted = {"taxes.txt": b"", "b.ipynb": b"", "other/x.txt": b"", "other/c.ipynb": b""}
    write(tmp_path, wanted | unwanted | {NAME: notebook})
    assert named_beside(tmp_path / NAME, notebook, course.config.limits) == wanted


def test_check_in_a_course_folder_gives_none_of_the_course(course, work):
    notebook = work(centre="import graders, source\n'course.yaml', 'graders/tiny/tiny.py'")
    assert named_beside(course.root / NAME, notebook, course.config.limits) == {}


def test_check_grade_and_gradescope_agree(tmp_path, work):
    course = centring.make_course_with_files(tmp_path / "course")
    path = submit(course, "student-001", ID, work(centre=BY_HELPER))
    write(path.parent, {"helpers.py": HELPERS})
    records = []
    grade_class(course, report=records.append)
    with FileGrader() as grader:
        (checked,) = grader.grade(find_targets([path], None))
    write(tmp_path / "gs" / "source", bundle_files(course, ID))
    write(tmp_path / "gs" / "submission", {NAME: path.read_bytes(), "helpers.py": HELPERS})
    grade_submission(tmp_path / "gs")
    gradescope = json.loads((tmp_path / "gs" / "results" / "results.json").read_bytes())
    assert [records[0].score, checked.score, gradescope["score"]] == [8, 8, 8]


def test_the_solutions_use_them_in_build_verify_and_a_kernel(tmp_path):
    course = centring.make_course_with_files(tmp_path)
    build_course(course)
    ((_, (wrong,)),) = mark_catalogue(course, ID, seeds=1, jobs=1)
    namespace = {"__name__": "__main__"}
    exec(f"import numpy as np\n{CENTRE}\n{SPREAD}", namespace)
    assert (wrong.mistake, grade_live(course, ID, "spread", namespace)[0].score) == ("columns", 4)
    assert not list(course.root.glob("source/**/__pycache__"))


def test_two_lessons_may_ship_modules_of_one_name(course, tmp_path):
    other = centring.make_course_with_files(tmp_path)
    write(other.root / "source" / ID, {"shipped.py": b"AXIS = 0"})
    axes = [one.assignment(ID).reference()["AXIS"] for one in (course, Course(other.root), course)]
    assert axes == [-1, 0, -1]
