"""`nbgrader autograde`, `generate_feedback` and `export` under the shipped configuration."""

import json

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator

from qkv_grader.gradebook.records import Student, class_records, save_students
from qkv_grader.nbgrader.grading import grade_class
from support.courses import (
    edit_config,
    exported,
    gradebook_rows,
    nbgrader,
    open_gradebook,
    set_manual,
    submit,
)
from support.notebooks import edited, solved, source_of, to_bytes, with_copy, without_metadata

ID = "01-softmax"


def feedback(course, student, name=ID):
    return (course.root / "feedback" / student / name / f"{name}.html").read_text("utf-8")


def test_it_gives_the_gradebook_and_files_of_qkv_grade(ungraded, graded_class):
    log = nbgrader(ungraded.root, "autograde", ID, code=1)
    assert "damaged has no score" in log
    assert "Traceback" not in log
    assert gradebook_rows(ungraded) == gradebook_rows(graded_class)
    for path in (graded_class.root / "autograded").glob("*/*/results.json"):
        twin = ungraded.root / path.relative_to(graded_class.root)
        assert json.loads(twin.read_bytes()) == json.loads(path.read_bytes())


def test_autograded_notebooks_are_valid_for_nbgrader(graded_class):
    records = class_records(graded_class, ID)
    assert len(records) == 8
    for record in records:
        notebook = nbformat.read(record.notebook, 4)
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)


def test_damaged_and_misnamed_files_are_repaired_and_left_unchanged(fresh):
    work = solved(fresh.assignment(ID))
    japanese = edited(work, softmax="# 最大値を引く\n" + source_of(work, "softmax"))
    paths = [
        submit(fresh, "copied-cell", ID, with_copy(work, "softmax")),
        submit(fresh, "no-metadata", ID, without_metadata(work)),
        submit(fresh, "bom", ID, to_bytes(work, "utf-8-sig")),
        submit(fresh, "cp932", ID, to_bytes(japanese, "cp932")),
        submit(fresh, "renamed", ID, work, name=f"{ID} (1).ipynb"),
        submit(fresh, "a.b+c@example.org [2]", ID, work),
    ]
    nested = submit(fresh, "nested", ID, work)
    (nested.parent / "work").mkdir()
    paths.append(nested.rename(nested.parent / "work" / nested.name))
    before = [path.read_bytes() for path in paths]
    assert f"{ID} (1).ipynb was graded in place of" in nbgrader(fresh.root, "autograde", ID)
    rows = exported(fresh).values()
    assert [row["score"] for row in rows] == [row["max_score"] for row in rows]
    assert len(rows) == len(paths)
    assert [path.read_bytes() for path in paths] == before


def test_its_options_choose_the_students(ungraded):
    save_students(ungraded, [Student("right"), Student("wrong")])
    options = ("--Autograde.create_student=False", "--CourseDirectory.student_id_exclude=wrong")
    assert "No student with ID 'blank'" in nbgrader(
        ungraded.root, "autograde", ID, *options, code=1
    )
    assert [path.name for path in (ungraded.root / "autograded").iterdir()] == ["right"]


@pytest.mark.parametrize(
    ("option", "expected"),
    [("--no-execute", "Leave out"), ("--db=sqlite:///x.db", "usual folders")],
)
def test_an_option_that_cannot_be_honoured_is_refused(ungraded, option, expected):
    assert expected in nbgrader(ungraded.root, "autograde", ID, option, code=1)
    assert not (ungraded.root / "autograded").exists()


def test_a_mistake_in_course_yaml_never_falls_back_to_a_kernel(ungraded):
    (ungraded.root / "course.yaml").write_text("sede: x\nassignments: []", encoding="utf-8")
    log = nbgrader(ungraded.root, "autograde", ID, code=1)
    assert "Did you mean `seed`" in log
    assert "Traceback" not in log
    assert not (ungraded.root / "autograded").exists()


def test_export_leaves_ungraded_work_blank_and_names_intact(graded):
    save_students(graded, [Student("right", 'a,"b"', "学生"), Student("blank", "=1+1")])
    save_students(graded, [Student("right", email="right@example.org"), Student("absent")])
    submit(graded, "newcomer", ID, b"")
    submit(graded, "wrong", ID, b"")
    rows = {student: row for (_, student), row in exported(graded).items()}
    assert [rows[s]["score"] for s in ("damaged", "newcomer", "wrong")] == ["", "", ""]
    assert [rows[s]["score"] for s in ("blank", "absent")] == ["0.0", "0.0"]
    named = [rows["right"][key] for key in ("first_name", "last_name", "email", "timestamp")]
    assert named == ['a,"b"', "学生", "right@example.org", "2027-01-31 11:00:00"]
    assert rows["blank"]["first_name"] == "'=1+1"


def test_a_resubmission_that_turns_unreadable_loses_its_old_score_everywhere(graded):
    submit(graded, "right", ID, b"<html></html>", "2027-02-01 00:00:00 UTC")
    nbgrader(graded.root, "autograde", ID, "--student", "right", code=1)
    with open_gradebook(graded) as gradebook:
        submission = gradebook.find_submission(ID, "right")
        assert submission.needs_manual_grade
        assert {grade.auto_score for grade in submission.notebooks[0].grades} == {None}
    assert exported(graded)[ID, "right"]["score"] == ""
    nbgrader(graded.root, "generate_feedback", ID, "--student", "right")
    assert 'id="total">Could not be graded<' in feedback(graded, "right")


def test_feedback_follows_the_policy_and_shows_explanations_once_released(graded):
    question = graded.assignment(ID).questions[0]
    policy = {"due": "2027-01-30", "late": {"penalty_per_day": "50%"}, "drop": ["softmax"]}
    graded = edit_config(graded, lambda config: config["assignments"][0].update(policy))
    set_manual(graded, "wrong", ID, "row_entropy", comment="See me about zeros.")
    nbgrader(graded.root, "generate_feedback", ID, "--student", "wrong")
    (record,) = [r for r in class_records(graded, ID) if r.student == "wrong"]
    page = feedback(graded, "wrong")
    assert f'id="total">{round(record.score, 2):g} / {record.max_score:g}<' in page
    for text in ("The late penalty takes", "Does not count", "See me about zeros."):
        assert text in page
    assert "Right option" not in page

    edit_config(graded, lambda config: config["assignments"][0].update(release_explanations=True))
    nbgrader(graded.root, "generate_feedback", ID, "--student", "wrong", "--force")
    assert "Right option" in feedback(graded, "wrong")
    assert max(question.explanations[0].split(), key=len).strip(".,`") in feedback(graded, "wrong")


def test_changed_work_gets_no_feedback_until_it_is_graded(graded):
    submit(graded, "right", ID, b"")
    log = nbgrader(graded.root, "generate_feedback", ID, "--student", "right", code=1)
    assert "Run `qkv grade`" in log
    assert not (graded.root / "feedback").exists()


def test_an_instructors_own_cells_keep_working(fresh, add_own_cells):
    course = add_own_cells(fresh)
    nbgrader(course.root, "generate_assignment", ID, "--force")
    assignment = course.assignment(ID)
    submit(course, "good", ID, solved(assignment, essay="Because."))
    half = "def double(x):\n    return 2 * abs(x)"
    submit(course, "half", ID, solved(assignment, double=half, essay="YOUR ANSWER HERE"))
    nbgrader(course.root, "autograde", ID)
    good, half = class_records(course, ID)
    own = ("check_double", "essay", "drawing")
    assert [good.marks[name].auto_score for name in own] == [2, None, None]
    assert [half.marks[name].auto_score for name in own] == [0, 0, None]
    assert good.needs_manual_grade
    assert good.max_score == assignment.max_score + 7

    set_manual(course, "good", ID, "essay", 3, "Clear.")
    set_manual(course, "good", ID, "drawing", 4)
    good, _ = class_records(course, ID)
    assert (good.score, good.needs_manual_grade) == (good.max_score, False)
    nbgrader(course.root, "generate_feedback", ID, "--student", "half")
    assert "Not answered" in feedback(course, "half")
    assert "unseen-" not in feedback(course, "half")


def test_plain_assignments_and_further_notebooks_run_in_a_kernel(fresh, own_cells):
    plain = {**fresh.assignment(ID).notebook, "cells": own_cells[:2]}
    (fresh.root / "source" / "plain").mkdir()
    for path in ("plain/plain.ipynb", f"{ID}/extra.ipynb"):
        (fresh.root / "source" / path).write_bytes(to_bytes(plain))
    nbgrader(fresh.root, "generate_assignment", "*", "--force")
    needs_kernel = "get_ipython().kernel\ndef double(x):\n    return 2 * x"
    submit(fresh, "one", ID, solved(fresh.assignment(ID)), name="renamed.ipynb")
    submit(
        fresh,
        "one",
        ID,
        edited(plain, double=needs_kernel),
        "2027-01-01 00:00:00 UTC",
        "extra.ipynb",
    )
    submit(fresh, "one", "plain", edited(plain, double="def double(x):\n    return 4"))
    submit(fresh, "two", "plain", b"{")

    grade_class(fresh, jobs=1)
    (record,) = class_records(fresh, ID)
    assert record.needs_manual_grade
    assert "extra.ipynb is not graded" in record.notes[0]

    nbgrader(fresh.root, "autograde", "*", code=1)
    rows = exported(fresh)
    assert float(rows[ID, "one"]["score"]) == fresh.assignment(ID).max_score + 2
    assert (rows["plain", "one"]["score"], rows["plain", "two"]["score"]) == ("0.0", "")
    nbgrader(fresh.root, "generate_feedback", "plain")
    assert "AssertionError" in feedback(fresh, "one", "plain")
    assert "unseen-" not in feedback(fresh, "one", "plain")

    submit(fresh, "one", ID, edited(plain, double=""), "2027-01-02 00:00:00 UTC", "extra.ipynb")
    grade_class(fresh, jobs=1)
    assert class_records(fresh, ID)[0].marks["extra/check_double"].auto_score is None
