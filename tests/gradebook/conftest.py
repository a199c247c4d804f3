import pytest

from qkv_grader.nbgrader.grading import grade_class
from support.courses import copy_course, set_manual, submit
from support.homework import HW, handed_in, make_homework


@pytest.fixture(scope="session")
def released_homework(tmp_path_factory):
    return make_homework(tmp_path_factory.mktemp("homework") / "course")


@pytest.fixture(scope="session")
def marked_homework(released_homework, tmp_path_factory):
    """student-001 has 9 of 9, and student-002 has 8, both with 3 by hand."""
    course = copy_course(released_homework, tmp_path_factory.mktemp("marked") / "course")
    work = {"student-001": handed_in(course), "student-002": handed_in(course, q_seas="q_seas = 1")}
    for student, notebook in work.items():
        submit(course, student, HW, notebook, "2027-02-01 12:00:00 UTC")
    grade_class(course, jobs=1)
    for student in work:
        set_manual(course, student, HW, "essay", 3)
    return course


@pytest.fixture
def course(released_homework, tmp_path):
    return copy_course(released_homework, tmp_path / "course")


@pytest.fixture
def marked(marked_homework, tmp_path):
    return copy_course(marked_homework, tmp_path / "course")
