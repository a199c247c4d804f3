"""`qkv init`."""

import re

import pytest
from nbgrader.api import get_alembic_version
from sqlalchemy import text

from qkv_grader.course import Course, stock_course
from qkv_grader.errors import UserError
from qkv_grader.nbgrader.create import create_course
from support.courses import environment, files_in, make_course, nbgrader, open_gradebook, run


def test_a_second_init_restores_what_is_missing_and_changes_nothing_else(fresh):
    for name in ("course.yaml", "nbgrader_config.py", "release/01-softmax/01-softmax.ipynb"):
        with (fresh.root / name).open("ab") as file:
            file.write(b"\n\n")
    before = files_in(fresh.root)
    fresh.notebook_path("source", "01-softmax").unlink()
    create_course(fresh.root)
    assert files_in(fresh.root) == before


def test_each_course_has_its_own_seed_and_language(empty_course, tmp_path):
    other = make_course(tmp_path / "授業 (1)", language="ja")
    assert other.config.language == "ja"
    seeds = {course.config.seed for course in (empty_course, other, stock_course())}
    assert len(seeds) == 3
    with pytest.raises(UserError, match="already a course in `ja`"):
        create_course(other.root, "en")


def test_the_commented_examples_work_once_uncommented(fresh):
    path = fresh.root / "course.yaml"
    path.write_text(re.sub(r"(?m)^    # ", "    ", path.read_text("utf-8")), encoding="utf-8")
    course = create_course(fresh.root)
    assignment = course.assignment("01-softmax")
    with open_gradebook(course) as gradebook:
        entry = gradebook.find_assignment("01-softmax")
        assert str(entry.duedate) == "2027-01-31 23:59:59"
        assert entry.max_score == assignment.max_score - assignment.questions[0].points


def test_nbgrader_finds_the_gradebook_up_to_date(fresh, monkeypatch):
    monkeypatch.setenv("PATH", environment(fresh.root)["PATH"])
    with open_gradebook(fresh) as gradebook:
        version = gradebook.db.scalar(text("SELECT version_num FROM alembic_version"))
    assert version == get_alembic_version()
    assert "01-softmax" in nbgrader(fresh.root, "db", "assignment", "list")


def test_a_config_of_the_instructors_own_is_kept_and_mentioned(fresh, capsys):
    (fresh.root / "nbgrader_config.py").write_text("c = get_config()\n", encoding="utf-8")
    assert isinstance(create_course(fresh.root), Course)
    assert "configure(c, __file__)" in capsys.readouterr().err


def test_a_wrong_call_exits_with_2_and_says_why(tmp_path):
    (tmp_path / "file").touch()
    assert "is a file" in run(tmp_path, "qkv", "init", "file", code=2).stderr
    assert "qkv init DIR" in run(tmp_path, "qkv", "grade", code=2).stderr
