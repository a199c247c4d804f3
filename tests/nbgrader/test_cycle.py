"""Assignments through nbgrader's own commands, from `qkv init` to the exported grades."""

import json
import shutil

import pytest

from qkv_grader.course import Course, stock_course
from qkv_grader.course.source import text_of
from qkv_grader.gradebook.records import class_records
from support.courses import copy_course, exported, nbgrader, run, submit
from support.extent import IS_FULL_RUN
from support.notebooks import solved, to_bytes, without_our_notes

IDS = stock_course().assignment_ids if IS_FULL_RUN else ["01-softmax", "05-multi-head"]
FIRST = IDS[0]


def student_folder(course, name):
    folder = course.root.parent / name
    folder.mkdir()
    # Feedback is fetched for every submission in the cache, which real students do not share.
    (folder / "nbgrader_config.py").write_text(
        f"c.Exchange.root = {str(course.root / 'exchange')!r}\n"
        f"c.Exchange.cache = {str(folder / 'cache')!r}\nc.CourseDirectory.course_id = 'qkv'\n",
        encoding="utf-8",
    )
    return folder


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """`source` has handed in the source notebooks, and `untouched` what it fetched."""
    folder = tmp_path_factory.mktemp("cycle")
    run(folder, "qkv", "init", "course")
    course = Course(folder / "course")
    shutil.copytree(course.root / "release", folder / "built")
    nbgrader(course.root, "generate_assignment", "*", "--force")
    for name in IDS:
        nbgrader(course.root, "release_assignment", name)
    for student in ("source", "untouched"):
        home = student_folder(course, student)
        nbgrader(home, "fetch_assignment", *IDS)
        for name in IDS:
            if student == "source":
                shutil.copy(course.notebook_path("source", name), home / name)
            nbgrader(home, "submit", name, "--student", student)
    for name in IDS:
        nbgrader(course.root, "collect", name)
    nbgrader(course.root, "autograde", "*")
    return course


@pytest.fixture(scope="module")
def grades(course):
    return exported(course)


@pytest.mark.parametrize("name", IDS)
def test_the_source_scores_everything_and_the_release_nothing(course, grades, name):
    most = course.assignment(name).max_score
    assert float(grades[name, "source"]["score"]) == float(grades[name, "source"]["max_score"])
    assert float(grades[name, "source"]["score"]) == most > 0
    assert grades[name, "untouched"]["score"] == "0.0"


@pytest.mark.parametrize("name", IDS)
def test_students_fetch_what_qkv_build_makes(course, name):
    built, fetched = (course.root.parent / place / name for place in ("built", "untouched"))
    ours, theirs = (json.loads((f / f"{name}.ipynb").read_bytes()) for f in (built, fetched))
    cells = without_our_notes(theirs)["cells"]
    assert list(map(text_of, ours["cells"])) == list(map(text_of, cells))
    assert (fetched / "qkv-kit.zip").is_file()


def test_feedback_returns_through_the_exchange_despite_work_that_came_another_way(course):
    submit(course, "by-mail", FIRST, b"%PDF-1.7", name="work.pdf")
    nbgrader(course.root, "autograde", FIRST, code=1)
    nbgrader(course.root, "generate_feedback", FIRST)
    assert "by-mail did not submit" in nbgrader(course.root, "release_feedback", FIRST)
    home = course.root.parent / "untouched"
    nbgrader(home, "fetch_feedback", FIRST, "--student", "untouched")
    (page,) = (home / FIRST / "feedback").glob("*/*.html")
    text, assignment = page.read_text("utf-8"), course.assignment(FIRST)
    assert f'id="total">0 / {assignment.max_score:g}<' in text
    for secret in ("grade_cell", "HIDDEN", "BEGIN SOLUTION", "Why:", course.config.seed):
        assert secret not in text
    for question in assignment.questions:
        assert question.explanations[question.key[0] - 1 if question.key else 0][:40] not in text


def test_validate_fails_blank_work_and_passes_solved_work(course):
    folder = course.root.parent / "untouched" / FIRST
    said = nbgrader(folder, "validate", f"{FIRST}.ipynb")
    assert "VALIDATION FAILED" in said and "Partial credit" not in said
    assert "Not done yet. Replace `raise NotImplementedError()` in `softmax`" in said
    assignment = course.assignment(FIRST)
    # Of the quiz, only the form of an answer is checked.
    answers = {q.id: f"{q.id} = {q.key[0] % 4 + 1 if q.key else -1}" for q in assignment.questions}
    notebook = json.loads((folder / f"{FIRST}.ipynb").read_bytes())
    # The exchange adds notes of points and dates. They stay in the notebook that is validated.
    released = without_our_notes(notebook)["cells"]
    assert len(released) < len(notebook["cells"])
    for cell, done in zip(released, solved(assignment, **answers)["cells"], strict=True):
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            cell["source"] = done["source"]
    (folder / "solved.ipynb").write_bytes(to_bytes(notebook))
    assert "Success!" in nbgrader(folder, "validate", "solved.ipynb")


def test_a_bare_config_gives_the_same_scores_in_a_kernel(graded_class, small_class, tmp_path):
    course = copy_course(small_class, tmp_path / "course")
    (course.root / "nbgrader_config.py").write_text("c = get_config()\n", encoding="utf-8")
    nbgrader(course.root, "autograde", FIRST, "--student", "wrong")
    (record,) = [r for r in class_records(graded_class, FIRST) if r.student == "wrong"]
    assert 0 < record.score < record.max_score
    assert float(exported(course)[FIRST, "wrong"]["score"]) == pytest.approx(record.score)
