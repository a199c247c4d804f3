"""`qkv demo` and its synthetic class."""

from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.demo.run import run_demo
from qkv_grader.demo.synthetic import synthetic_class
from qkv_grader.gradebook.records import class_records, read_students
from support.courses import run
from support.extent import full_run_only

ID = "01-softmax"


def test_the_class_is_seeded_distinct_and_has_its_share_of_mistakes(empty_course):
    works = list(synthetic_class(empty_course, ID, 60, 1 / 3))
    assert len({work.content for work in works}) == 60
    assert sum(bool(work.mistakes) for work in works) == 20
    assert list(synthetic_class(empty_course, ID, 9, 1 / 3)) == works[:9]
    assert list(synthetic_class(empty_course, ID, 9, 1 / 3, seed=1)) != works[:9]


def test_the_graders_find_the_mistakes_that_were_planted_and_no_others(graded_class):
    results = {record.student: record.result for record in class_records(graded_class, ID)}
    for work in synthetic_class(graded_class, ID, 4, 0.5):
        failed = [item for item in results[work.student].items if item.status != "passed"]
        assert {item.id: item.mistake for item in failed} == work.mistakes


@full_run_only
def test_the_demo_ends_on_the_report_and_can_be_repeated(tmp_path, capsys, no_engine):
    output = run(tmp_path, "qkv", "demo", "--students", 7).stdout
    report = Path(output.splitlines()[-1].partition(": ")[2])
    assert "student-005" in report.read_text("utf-8")
    assert "01-softmax: 6 of 7 scored" in output
    assert "05-multi-head: 7 of 7 scored" in output
    course = Course(tmp_path / "demo")
    records = class_records(course, ID)
    assert [record.student for record in records if record.penalty] == ["student-002"]
    assert [record.student for record in records if record.score is None] == ["student-005"]

    no_engine()
    run_demo(course.root, 4)
    assert "01-softmax: 4 of 4 scored" in capsys.readouterr().out
    assert class_records(course, ID) == records[:4]
    assert len(read_students(course)) == 4


def test_the_demo_keeps_out_of_a_real_course(fresh):
    assert "no earlier demo" in run(fresh.root, "qkv", "demo", ".", code=2).stderr
    assert not any((fresh.root / "submitted").iterdir())
