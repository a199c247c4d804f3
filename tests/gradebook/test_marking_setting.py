"""`marking` in course.yaml decides marks, and never changes by itself."""

import pytest

from qkv_grader.course import Course, stock_course
from qkv_grader.errors import UserError
from qkv_grader.gradebook.basis import course_basis
from qkv_grader.nbgrader.create import create_course
from qkv_grader.nbgrader.grading import grade_class
from support.courses import edit_config, make_course
from support.homework import HW, records


def with_marking(course, marking):
    return edit_config(course, lambda config: config.update(marking=marking))


def test_a_new_course_is_partial_and_one_without_the_key_stays_strict(tmp_path):
    course = make_course(tmp_path / "course")
    assert course.config.marking == stock_course().config.marking == "partial"
    edit_config(course, lambda config: config.pop("marking"))
    assert create_course(course.root).config.marking == "strict"


def test_any_case_will_do_and_no_other_value(marked):
    assert with_marking(marked, "Partial").config.marking == "partial"
    with pytest.raises(UserError, match=r"`marking`: `fair` must be 'strict' or 'partial'"):
        with_marking(marked, "fair")


def test_strict_is_the_same_as_no_key(marked):
    assert "marking" not in (marked.root / "course.yaml").read_text("utf-8")
    before = marked.fingerprint(HW)
    course = with_marking(marked, "STRICT")
    assert "marking" not in course_basis(course, HW) and course.fingerprint(HW) == before
    assert grade_class(course).graded == 0


def test_a_change_either_way_asks_for_a_regrade(marked):
    for marking in ("partial", "strict"):
        before = Course(marked.root).fingerprint(HW)
        course = with_marking(marked, marking)
        assert course.fingerprint(HW) != before
        for record in records(course).values():
            assert record.score is None and "changed: the marking." in record.problem
        assert grade_class(course, jobs=1).graded == 2
        assert all(record.score for record in records(course).values())
