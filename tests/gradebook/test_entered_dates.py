"""Due dates and extensions that were entered in the formgrader or through nbgrader's API."""

from datetime import datetime, timedelta

import pytest

from qkv_grader.nbgrader.grading import grade_class
from support.courses import exported, nbgrader, open_gradebook, run
from support.homework import HW, kinds, records, set_policy

# The work came at noon on 1 February.
EARLY = datetime(2027, 1, 30, 18)


@pytest.fixture
def course(marked):
    return set_policy(marked, late={"penalty_per_day": "10%"})


def enter(course, due, days=0):
    with open_gradebook(course) as gradebook:
        gradebook.update_or_create_assignment(HW, duedate=due)
        gradebook.grant_extension(HW, "student-001", days=days)


def entered(course):
    with open_gradebook(course) as gradebook:
        submission = gradebook.find_submission(HW, "student-001")
        return submission.assignment.duedate, submission.extension


def days_late(course):
    return [record.days_late for record in records(course).values()]


def test_they_count_where_course_yaml_has_none_and_outlive_every_command(course):
    enter(course, EARLY, days=1)
    assert days_late(course) == [1, 2]
    assert (
        "The due date is the gradebook's: 2027-01-30 18:00 UTC"
        in run(course.root, "qkv", "grade").stdout
    )
    nbgrader(course.root, "generate_assignment", HW, "--force")
    nbgrader(course.root, "autograde", HW, "--force")
    rows = exported(course)
    assert [float(row["score"]) for row in rows.values()] == [8.1, 6.2]
    assert rows[HW, "student-001"]["duedate"] == str(EARLY)
    assert entered(course) == (EARLY, timedelta(days=1))


def test_a_conflict_is_reported_everywhere_until_it_is_settled(course):
    enter(course, EARLY, days=1)
    course = set_policy(course, due="2027-01-31", extensions={"student-001": "5 days"})
    assert days_late(course) == [0, 1]
    said = [
        run(course.root, "qkv", "grade").stdout,
        nbgrader(course.root, "generate_assignment", HW, "--force"),
        nbgrader(course.root, "autograde", HW),
        nbgrader(course.root, "export"),
        run(course.root, "qkv", "export").stdout,
    ]
    for text in said:
        assert "23:59 UTC in course.yaml, which counts, but 2027-01-30 18:00 UTC" in text
        assert "The extension ends 2027-02-05 23:59 UTC in course.yaml" in text
    assert entered(course) == (EARLY, timedelta(days=1))

    enter(course, datetime(2027, 1, 31, 23, 59))
    assert "course.yaml, which counts" not in run(course.root, "qkv", "grade").stdout
    assert entered(course)[1] == timedelta(days=5)


def test_what_came_from_course_yaml_follows_it(course):
    for due, days in [("2027-01-31 12:00", 2), ("2027-01-30 12:00", 1)]:
        course = set_policy(course, due=due, extensions={"student-001": f"{days} days"})
        assert kinds(records(course)["student-001"]) == []
        grade_class(course)
        assert entered(course) == (datetime.fromisoformat(due), timedelta(days=days))
    course = set_policy(course, due=None, extensions=None)
    assert days_late(course) == [0, 0]
    grade_class(course)
    assert entered(course) == (None, None)


def test_an_entered_extension_adds_to_the_due_date_of_course_yaml(course):
    course = set_policy(course, due="2027-01-31")
    grade_class(course)
    with open_gradebook(course) as gradebook:
        gradebook.grant_extension(HW, "student-001", hours=13)
    assert days_late(course) == [0, 1]


def test_an_entered_23_59_includes_that_minute(course):
    time = course.root / "submitted" / "student-002" / HW / "timestamp.txt"
    time.write_bytes(b"2027-01-31 23:59:30 UTC")
    enter(course, datetime(2027, 1, 31, 23, 59))
    assert days_late(course) == [1, 0]


def test_an_extension_of_course_yaml_adds_to_an_entered_due_date(course):
    course = set_policy(course, extensions={"student-001": "1 day"})
    refusal = run(course.root, "qkv", "grade", code=2).stderr
    assert "line" in refusal and "no due date to extend" in refusal
    enter(course, EARLY)
    assert days_late(course) == [1, 2]
