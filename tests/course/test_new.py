"""`qkv new`, and a lesson from which an exercise is removed."""

import json
import re

import pytest

from qkv_grader.course import stock_course
from qkv_grader.course.source import grade_id, text_of
from qkv_grader.course.yaml_text import YamlDocument
from qkv_grader.errors import UserError
from qkv_grader.nbgrader.create import add_lesson
from qkv_grader.submission.cells.demonstrations import cut_demonstrations
from support.courses import copy_course, edit_source, files_in, make_course, nbgrader, run, submit
from support.learner import NO_SHIFT
from support.notebooks import solved, without_cells

STOCK, FIRST = stock_course(), "01-softmax"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("new") / "course")


@pytest.fixture
def course(template, tmp_path):
    return copy_course(template, tmp_path / "course")


def results(course):
    return json.loads(run(course.root, "qkv", "grade", "--json").stdout)["results"]


@pytest.mark.parametrize(("language", "word"), [("en", "length"), ("ja", "長さ")])
def test_the_starter_is_sound(tmp_path, language, word):
    course = make_course(tmp_path / "course", language=language)
    run(course.root, "qkv", "new", "warm-up")
    run(course.root, "qkv", "verify", "warm-up", "--mutants", "--jobs", "1")
    assert word in course.notebook_path("release", "warm-up").read_text(encoding="utf-8")


def test_a_stock_lesson_under_another_name_grades_beside_the_original(course):
    course = add_lesson(course, "hw1", "softmax")
    for name in (FIRST, "hw1"):
        submit(course, "student-001", name, solved(course.assignment(name), softmax=NO_SHIFT))
    original, renamed = results(course)
    assert (renamed["assignment"], renamed["repairs"]) == ("hw1", [])
    assert renamed["items"][0]["mistake"] == "no-max-shift"
    assert renamed["score"] == original["score"]
    assert f'"{FIRST}' not in course.notebook_path("source", "hw1").read_text(encoding="utf-8")
    assert course.lesson("hw1").origin.lesson == FIRST


@pytest.mark.parametrize(
    ("name", "lesson", "complaint"),
    [
        ("../up", None, "cannot be an id"),
        ("01-SOFTMAX", None, "already lists"),
        ("mine", None, "exists"),
        ("02-symmetry", "3", "another stock lesson's id"),
        ("hw1", "nothing", "There is no assignment"),
    ],
)
def test_a_refused_lesson_changes_nothing(course, name, lesson, complaint):
    (course.root / "source" / "mine").mkdir()
    before = files_in(course.root)
    with pytest.raises(UserError, match=complaint):
        add_lesson(course, name, lesson)
    assert files_in(course.root) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize(
    "marked",
    [
        "assignments:\n  - id: a\n    # due: 2027-01-31\n«  - id: b\n»\n# Next.\nseed: s\n",
        "seed: s\r\nassignments:\r\n- id: a\r\n  drop: [x]\r\n«- id: b\r\n»",
        "seed: s\nassignments:\n    - id: a«\n    - id: b\n»",
        "assignments: [{id: a}«, {id: b}»]  # all\nseed: s\n",
    ],
)
def test_the_entry_is_all_that_changes_in_course_yaml(tmp_path, marked, encoding):
    path, marked = tmp_path / "course.yaml", marked.replace("seed: s", "seed: 授業の秘密です")
    path.write_bytes(re.sub("(?s)«.*»", "", marked).encode(encoding))
    listed = YamlDocument(path).with_entry("assignments", "id", "b")
    assert listed == re.sub("[«»]", "", marked).encode(encoding)


@pytest.mark.parametrize("lesson", STOCK.assignments(), ids=STOCK.assignment_ids)
def test_no_demonstration_is_left_waiting_for_a_removed_exercise(lesson):
    assert cut_demonstrations(lesson.notebook["cells"]) == {}
    for exercise in lesson.exercises:
        cells = without_cells(lesson.notebook, exercise.name, f"test_{exercise.name}")["cells"]
        cut = cut_demonstrations(cells)
        code = [cut.get(grade_id(c), text_of(c)) for c in cells if c["cell_type"] == "code"]
        assert not re.search(rf'ready\([^)]*"{exercise.name}"', "\n".join(code))


def test_removing_an_exercise_takes_its_demonstrations_out_of_the_release(course):
    def waiting():
        return course.notebook_path("release", FIRST).read_text("utf-8").count('row_entropy\\")')

    def remove(cells):
        cells[:] = without_cells({"cells": cells}, "row_entropy", "test_row_entropy")["cells"]

    assert waiting()
    submit(course, "student-001", FIRST, solved(course.assignment(FIRST)))
    course = edit_source(course, FIRST, remove)
    assert "Left out" in run(course.root, "qkv", "build").stdout
    assert not waiting()
    nbgrader(course.root, "generate_assignment", FIRST, "--force")
    assert not waiting()

    cut = cut_demonstrations(course.assignment(FIRST).notebook["cells"])
    as_released = without_cells(solved(course.assignment(FIRST)), *cut)
    submit(course, "student-002", FIRST, as_released)
    earlier, later = results(course)
    assert earlier["score"] == later["score"] == later["max_score"] < 24
    assert later["repairs"] == []
