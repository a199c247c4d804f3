"""Due dates and penalties, as arithmetic."""

from datetime import datetime

import pytest

from qkv.results import Item
from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.gradebook.policy import Policy
from support.notebooks import source_cell, write_course

# New York's clocks go forward on 14 March 2027.
SETTINGS = """\
seed: s
timezone: America/New_York
late: {grace: 15 minutes, penalty_per_day: 10%, max_penalty: 25%}
assignments:
  - id: hw
    due: 2027-03-13
    extensions: {days: 2 days, hours: 5 hours, dated: 2027-03-20 12:00}
"""


@pytest.fixture
def policy(tmp_path):
    tests = [source_cell(name, "assert True", "test", points=10) for name in ("one", "two")]
    write_course(tmp_path, {"hw": tests})

    def policy(more=""):
        (tmp_path / "course.yaml").write_text(SETTINGS + more, encoding="utf-8")
        return Policy(Course(tmp_path), "hw")

    return policy


@pytest.mark.parametrize(
    ("student", "time", "days", "penalty"),
    [
        ("any", "03-13 23:59:59.9-05:00", 0, 0),
        ("any", "03-14 00:14:59.9-05:00", 0, 0),
        ("any", "03-14 00:15:00-05:00", 1, 2),
        ("any", "03-15 00:14:59-05:00", 1, 2),
        ("any", "03-15 00:15:00-05:00", 2, 4),
        ("any", "04-13 12:00:00-04:00", 31, 5),
        ("days", "03-16 00:14:59-04:00", 0, 0),
        ("days", "03-16 00:15:00-04:00", 1, 2),
        ("hours", "03-14 05:14:59-05:00", 0, 0),
        ("hours", "03-14 05:15:00-05:00", 1, 2),
        ("dated", "03-20 12:15:00-04:00", 0, 0),
        ("dated", "03-20 12:15:01-04:00", 1, 2),
    ],
)
def test_lateness(policy, student, time, days, penalty):
    timestamp = datetime.fromisoformat(f"2027-{time}")
    assert policy().days_late(student, timestamp) == days
    assert policy().penalty(student, timestamp, 20) == penalty


def test_an_assignment_replaces_only_the_keys_that_it_sets(policy):
    late = policy("    late: {penalty_per_day: 0}\n").late
    assert (late.penalty_per_day, late.max_penalty) == (0, 25)


def test_a_tally_leaves_out_dropped_items_and_never_goes_below_zero(policy):
    items = [Item("one", "failed", 1, 10), Item("two", "passed", 10, 10)]
    late = datetime.fromisoformat("2027-04-01 00:00Z")
    assert policy().tally("any", items, None) == (11, 20, 0)
    assert policy().tally("any", items, late) == (6, 20, 5)
    assert policy("    drop: two\n").tally("any", items, late) == (0, 10, 1)


def test_dropping_an_unknown_item_names_the_likely_one(policy):
    with pytest.raises(UserError, match="assignments.drop.*Did you mean `two`"):
        policy("    drop: [twoo]\n")
