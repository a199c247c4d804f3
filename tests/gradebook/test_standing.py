"""A stored score stands until something that decides it changes, and a regrade says what moved."""

import json
from dataclasses import replace

import pytest

from qkv_grader.course import Course
from qkv_grader.gradebook.layout import autograded
from qkv_grader.gradebook.needs_instructor import final_score
from qkv_grader.gradebook.policy import Policy
from qkv_grader.gradebook.stored import read_stored, write_stored
from qkv_grader.nbgrader.grading import grade_class
from support.courses import (
    edit_config,
    edit_source,
    exported,
    files_in,
    make_course,
    nbgrader,
    open_gradebook,
    run,
    set_manual,
    submit,
)
from support.homework import (
    HW,
    add_cells,
    answer_and_test,
    essay,
    handed_in,
    kinds,
    records,
    reword,
    rotate_options,
    save_in_jupyter,
    set_key,
    set_points,
    set_policy,
)
from support.notebooks import edited, to_bytes


def beside(name, content):
    def write(course):
        (course.root / name).parent.mkdir(parents=True, exist_ok=True)
        (course.root / name).write_bytes(content)
        return Course(course.root)

    return write


def prose(course):
    return edit_source(course, HW, lambda cells: cells[0]["source"].append(" "))


HARMLESS = {
    "saved": save_in_jupyter,
    "prose": prose,
    "question": lambda c: reword(c, "ask_lawns", "colour", "color"),
    "explanation": lambda c: reword(c, "q_lawns", "About", "All about"),
    "order": lambda c: rotate_options(c, "q_seas"),
    "comment": lambda c: reword(c, "setup", "POWER = 3", "# The exponent.\nPOWER=3\n"),
    "docstring": lambda c: reword(c, "cube", "(x):", '(x):\n    """Three times over."""'),
    "model answer": lambda c: reword(c, "essay", "model", "better"),
    "written answer": lambda c: add_cells(c, [essay("more")]),
    "picture": beside(f"source/{HW}/figure.png", b"\x89PNG"),
}
DECIDING = {
    "a quiz key": lambda c: set_key(c, "q_seas", 1),
    "the points": lambda c: set_points(c, "cube_tests", 5),
    "a read-only code cell": lambda c: reword(c, "cube_tests", "8", "9"),
    "a file beside the source": beside(f"source/{HW}/scores.txt", b"1 2"),
    "the graders": beside(f"graders/{HW}/rules.py", b"LIMIT = 1"),
    "the seed": lambda c: edit_config(c, lambda config: config.update(seed="other")),
    "the limits": lambda c: edit_config(c, lambda config: config.update(limits={"file_mb": 1})),
}


def scores(course):
    return [final_score(record) for record in records(course).values()]


@pytest.mark.parametrize("edit", HARMLESS.values(), ids=HARMLESS)
def test_it_stands(marked, edit):
    course = edit(marked)
    assert scores(course) == [9, 8]
    done = grade_class(course)
    assert (done.graded, done.moves, scores(course)) == (0, [], [9, 8])


@pytest.mark.parametrize("cause", DECIDING)
def test_it_is_held_back_with_the_cause(marked, cause):
    for record in records(DECIDING[cause](marked)).values():
        assert record.score is None and cause in record.problem


def test_it_stands_under_another_version_of_the_package(marked, monkeypatch):
    monkeypatch.setattr("qkv_grader.course.folder._grading_code_digest", lambda: b"another")
    assert scores(marked) == [9, 8]
    assert grade_class(marked).graded == 0


def test_another_language_keeps_the_score_and_renews_the_messages(marked):
    course = edit_config(marked, lambda config: config.update(language="ja"))
    assert scores(course) == [9, 8]
    assert grade_class(course, jobs=1).graded == 2
    assert not records(course)["student-002"].result.items[1].message.isascii()


def test_marks_that_the_machine_may_have_cost_are_held_back_until_the_next_run(marked):
    for student in records(marked):
        stored = read_stored(folder := autograded(marked, student, HW))
        write_stored(folder, replace(stored, result=replace(stored.result, grader_fault=True)))
    assert scores(marked) == [9, None]
    assert grade_class(marked, jobs=1).graded == 2
    assert scores(marked) == [9, 8]


def test_a_run_ends_with_whose_marks_moved_and_why(marked):
    def ending(*options):
        return run(marked.root, "qkv", "grade", "--jobs", 1, *options).stdout.partition(
            "Marks that"
        )[2]

    assert ending() == ""
    assert ending("--force") == " moved: none of 2 graded again.\n"
    set_key(marked, "q_seas", 1)
    assert ending().splitlines()[1:] == [
        "  hw, student-001: 9 -> 8 of 9 (q_seas 1 -> 0), because you changed a quiz key.",
        "  hw, student-002: 8 -> 9 of 9 (q_seas 0 -> 1), because you changed a quiz key.",
    ]
    set_policy(
        marked,
        due="2027-01-31",
        late={"penalty_per_day": "10%"},
        extensions={"student-002": "1 day"},
    )
    assert "student-001: 8 -> 7.1 of 9 (late penalty 0 -> 0.9), because their due date" in ending()
    submit(marked, "student-002", HW, handed_in(marked, cube="cube = abs"))
    log = nbgrader(marked.root, "autograde", HW)
    assert "student-002: 9 -> 5 of 9 (cube_tests 4 -> 0), because the work changed." in log


@pytest.mark.parametrize("first", ["grade", "generate"])
def test_new_points_send_a_manual_score_back_for_another_look(marked, first):
    course = set_points(marked, "essay", 6)
    assert scores(course) == [None, None]
    if first == "generate":
        nbgrader(course.root, "generate_assignment", HW, "--force")
    for _ in range(2):
        assert grade_class(course).graded == 0
        record = records(course)["student-001"]
        assert kinds(record) == ["points-changed", "marks-outstanding"]
        assert "out of 3 points, and it now has 6" in record.notes[0]
    with open_gradebook(course) as gradebook:
        assert gradebook.find_submission(HW, "student-001").needs_manual_grade
    set_manual(course, "student-001", HW, "essay", 3)
    assert scores(course) == [9, None]
    course = set_points(course, "essay", 3)
    assert scores(course) == [None, 8], "The first was confirmed out of 6; the second is out of 3."


def test_reading_writes_nothing(marked, tmp_path):
    course = set_policy(add_cells(marked, [essay("more")]), due="2027-01-31", drop="q_seas")
    before = files_in(course.root)
    run(course.root, "qkv", "export", "-o", tmp_path / "scores.csv")
    run(course.root, "qkv", "report", "-o", tmp_path / "report.html")
    nbgrader(course.root, "export", "--to", tmp_path / "grades.csv")
    assert files_in(course.root) == before
    (course.root / "gradebook.db").unlink()
    assert records(course)["student-001"].raw_score == 5 and Policy(course, HW).due
    assert not (course.root / "gradebook.db").exists()


def test_nbgrader_exports_the_lessons_that_course_yaml_lists(tmp_path):
    course = make_course(tmp_path / "course", ["01-softmax", "02-symmetry"])
    nbgrader(course.root, "db", "student", "add", "student-001")
    course = edit_config(course, lambda config: config["assignments"].pop())
    assert list(exported(course)) == [("01-softmax", "student-001")]


def test_dropping_a_marked_answer_is_listed_once_and_so_is_undoing_that(marked):
    for drop, totals in (["essay"], (9, 6)), ([], (6, 9)):
        course = set_policy(marked, drop=drop)
        move = grade_class(course).moves[0]
        assert (move.before, move.after, list(move.items)) == (*totals, ["essay"])
        assert grade_class(course).moves == []


def test_a_further_notebook_is_graded_again_when_it_changes_and_its_time_does_not(course):
    cells = answer_and_test("half", "return x / 2", "assert half(2) == 1", 2)
    notebook = course.assignment(HW).notebook | {"cells": cells}
    (course.root / "source" / HW / "extra.ipynb").write_bytes(to_bytes(notebook))
    nbgrader(course.root, "generate_assignment", HW, "--force")
    released = json.loads((course.root / "release" / HW / "extra.ipynb").read_bytes())
    submit(course, "student-001", HW, handed_in(course))
    for answer, points in (("half = abs", 0), ("half = lambda x: x / 2", 2)):
        submit(course, "student-001", HW, edited(released, half=answer), name="extra.ipynb")
        grade_class(course, jobs=1)
        assert "notebook-ungraded" in kinds(records(course)["student-001"])
        nbgrader(course.root, "autograde", HW)
        assert records(course)["student-001"].marks["extra/half_tests"].score == points
    submit(course, "student-001", HW, edited(released, half="half = abs"), name="extra.ipynb")
    assert "(extra/half_tests 2 -> 0)" in nbgrader(course.root, "autograde", HW)
