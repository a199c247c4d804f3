"""A hidden test is run again only where its rehearsal does not settle the result."""

import numpy as np
import pytest

from qkv_grader.cells import grade_live
from support import centring

GRADER = """
import numpy as np

from qkv_grader.authoring import call, exercise, rule

ROW = np.array([1.0, 2.0, 6.0])


@exercise("centre")
class TestCentre:
    @rule("Each row sums to 0.", examples=[call(ROW)])
    def test_values(self, compare):
        compare(call(2 * ROW))

    @rule("It is exact.")
    def test_exact(self, compare, request):
        compare(call(3 * ROW))
        assert request.getfixturevalue("student")(3 * ROW)[0] == -6

    @rule("It takes matrices, or else batches of them.")
    def test_either(self, compare):
        try:
            compare(call(ROW[None]))
        except AssertionError:
            compare(call(ROW[None, None]))


@exercise("spread")
class TestSpread:
    @rule("It is the centred row's length.", examples=[call(ROW)])
    def test_values(self, compare):
        compare(call(2 * ROW))
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = centring.make_course(tmp_path_factory.mktemp("rehearsed"))
    (course.root / "graders" / centring.ID / "tiny.py").write_text(GRADER, encoding="utf-8")
    return course


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (lambda x: x - x.mean(), "passed"),
        # Near enough for `compare`, but not for the test's own assert.
        (lambda x: x - x.mean() + 1e-9, "failed"),
        (lambda x: np.ones(1) if x.ndim == 2 else x - x.mean(), "passed"),
        (lambda x: np.ones(1) if x.ndim > 1 else x - x.mean(), "failed"),
    ],
    ids=["right", "own assert", "second way", "neither way"],
)
def test_a_tests_own_logic_decides(course, answer, status):
    (item,) = grade_live(course, centring.ID, "centre", {"centre": answer})
    assert item.status == status
