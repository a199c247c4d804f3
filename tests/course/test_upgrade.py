"""A course owns its graders, and `qkv upgrade` brings them up to the package's."""

import json

import pytest

from qkv_grader.course import Course
from qkv_grader.course.digests import cell_digests, file_digest
from qkv_grader.course.origin import ORIGIN_FILE
from qkv_grader.course.source import text_of
from qkv_grader.gradebook.records import class_records
from qkv_grader.nbgrader.create import add_lesson
from qkv_grader.nbgrader.grading import grade_class
from qkv_grader.upgrade import upgrade_course
from qkv_grader.upgrade.merging import merge_cells
from qkv_grader.version import VERSION
from support.courses import copy_course, edit_source, files_in, make_course, run, set_manual, submit
from support.notebooks import new_cell, position, solved

ID = "hw1"
UNBATCHED = "def scaled_scores(Q, K):\n    return Q @ K.T / Q.shape[-1] ** 0.5"
NEW_RULE, OLD_RULE = "def test_batches(", "def unused_batches("


def replace_in(course, name, old, new):
    path = course.lesson(ID).folder / name
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def append_to(course, name, text):
    def change(cells):
        cell = cells[position({"cells": cells}, name)]
        cell["source"] = text_of(cell) + text

    return edit_source(course, ID, change)


def as_copied_from(course, version):
    """Records the lesson as it stands now as what that version gave."""
    lesson = course.lesson(ID)
    names = [path.name for path in lesson.files("*") if path.name in lesson.origin.files]
    update = {
        "package_version": version,
        "files": {name: file_digest((lesson.folder / name).read_bytes()) for name in names},
        "cells": cell_digests(Course(course.root).assignment(ID).notebook["cells"]),
    }
    (lesson.folder / ORIGIN_FILE).write_bytes(lesson.origin.model_copy(update=update).to_bytes())
    return Course(course.root)


def scores(course):
    course = Course(course.root)
    grade_class(course, jobs=1)
    return [record.score for record in class_records(course, ID)]


@pytest.fixture(scope="module")
def current(tmp_path_factory):
    return add_lesson(make_course(tmp_path_factory.mktemp("upgrade") / "course"), ID, "01")


@pytest.fixture(scope="module")
def template(current, tmp_path_factory):
    """Copied when batches were not graded yet, and graded."""
    course = copy_course(current, tmp_path_factory.mktemp("older") / "course")
    replace_in(course, "rules.py", NEW_RULE, OLD_RULE)
    course = edit_source(course, ID, lambda cells: cells[0]["source"].append("Older words."))
    course = as_copied_from(append_to(course, "setup", "\n# older"), "0.1.5")
    for student in ("student-001", "student-002", "student-003"):
        answers = {} if student == "student-001" else {"scaled_scores": UNBATCHED}
        submit(course, student, ID, solved(course.assignment(ID), **answers))
    grade_class(course, jobs=1)
    set_manual(course, "student-003", ID, "test_scaled_scores", 1)
    return course


@pytest.fixture
def older(template, tmp_path):
    return copy_course(template, tmp_path / "course")


def test_a_new_course_has_a_copy_that_is_up_to_date(current, capsys):
    assert current.lesson(ID).origin.package_version == VERSION
    assert {path.parent for path in current.grader_files(ID)} == {current.root / "graders" / ID}
    before = files_in(current.root / "graders")
    assert upgrade_course(current, apply=True)
    assert f"{ID}: up to date" in capsys.readouterr().out
    assert files_in(current.root / "graders") == before


def test_the_copy_grades_until_the_upgrade_is_applied(older):
    full, unbatched, manual = scores(older)
    assert unbatched == full
    before = files_in(older.root)
    said = run(older.root, "qkv", "upgrade").stdout
    assert files_in(older.root) == before
    for line in ("from version 0.1.5", "Changed: rules.py", NEW_RULE, "Changed: cell setup"):
        assert line in said
    assert "Revised prose: intro\n" in said and "Older words." not in said

    run(older.root, "qkv", "upgrade", "--apply")
    after = scores(older)
    assert after[1] < full and [after[0], after[2]] == [full, manual]
    assert "Marks that move: 1 of 3" in said
    assert f"student-002: {full:g}/24 -> {after[1]:g}/24 (test_scaled_scores)" in said
    (backup,) = (older.root / "backups").iterdir()
    for name in (f"graders/{ID}/rules.py", f"source/{ID}/{ID}.ipynb"):
        assert (backup / name).read_bytes() == before[older.root / name]
    assert "# older" not in older.notebook_path("release", ID).read_text(encoding="utf-8")
    assert f"{ID}: up to date" in run(older.root, "qkv", "upgrade").stdout


def test_an_instructors_edits_are_never_overwritten(older, capsys):
    folder = older.lesson(ID).folder
    replace_in(older, "rules.py", "import numpy", "# Mine.\nimport numpy")
    replace_in(older, "causes.py", "goes wrong", "fails")
    (folder / "mistakes_causal.py").unlink()
    append_to(older, "softmax", "\n# Mine too.")
    older = edit_source(
        older, ID, lambda cells: cells.insert(1, new_cell("Room 12.", "markdown") | {"id": "room"})
    )
    before = files_in(folder)

    assert upgrade_course(older, apply=True)

    said = capsys.readouterr().out
    assert "yours stays: rules.py" in said and "Your edits stay: causes.py" in said
    after = files_in(folder)
    assert all(after[path] == before[path] for path in after if path.suffix == ".py")
    text = older.notebook_path("source", ID).read_text(encoding="utf-8")
    assert "# Mine too." in text and "Room 12." in text and "# older" not in text
    (declined,) = older.root.glob(f"backups/*/from-package/graders/{ID}/rules.py")
    assert NEW_RULE in declined.read_text(encoding="utf-8")


def test_other_line_ends_and_a_run_notebook_are_no_edits(older, capsys):
    for path in older.lesson(ID).files("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))

    def run_and_save(cells):
        cells[position({"cells": cells}, "setup")]["execution_count"] = 1

    assert upgrade_course(edit_source(older, ID, run_and_save))
    said = capsys.readouterr().out
    assert "Changed: rules.py" in said and "Changed: cell setup" in said and "stay" not in said


def newer(course):
    as_copied_from(course, "99.0")


def own_file_of_a_new_name(course):
    folder = course.lesson(ID).folder
    (folder / "right_answers.py").unlink()
    as_copied_from(course, "0.1.5")
    (folder / "right_answers.py").write_bytes(b"# Mine.\n")


def edit_that_needs_the_old_files(course):
    replace_in(course, "causes.py", "\nSMALL_WEIGHTS =", "\nRETIRED = 1\nSMALL_WEIGHTS =")
    as_copied_from(course, "0.1.5")
    (course.lesson(ID).folder / "mine.py").write_bytes(b"from .causes import RETIRED\n")


@pytest.mark.parametrize(
    ("prepare", "reason"),
    [
        (newer, "Upgrade the package"),
        (own_file_of_a_new_name, "right_answers.py. Rename yours"),
        (edit_that_needs_the_old_files, "mine.py, line 1, does not load"),
    ],
)
def test_a_lesson_that_cannot_be_upgraded_stays_whole(older, capsys, prepare, reason):
    prepare(older)
    before = files_in(older.root)
    assert not upgrade_course(Course(older.root), apply=True)
    assert reason in capsys.readouterr().out
    assert files_in(older.root) == before


def test_a_damaged_record_is_an_error_and_never_another_grader(older):
    (older.lesson(ID).folder / ORIGIN_FILE).write_text(json.dumps({"version": 2}), encoding="utf-8")
    assert "origin.json is damaged" in run(older.root, "qkv", "grade", code=2).stderr


@pytest.mark.parametrize(
    ("ours", "package", "merged"),
    [
        ("a b c", "a n b c", "a n b c"),
        ("a m b c", "a b n c", "a m b n c"),
        ("a c", "a B c", "a c"),
        ("a b c", "a c", "a c"),
        ("a B c", "a c", "a B c"),
        ("c a b", "a b n C", "C a b n"),
        ("a b c", "b a c", "b a c"),
    ],
)
def test_cells_merge(ours, package, merged):
    """A letter is a cell, and its capital is that cell edited."""

    def cells(letters):
        return [new_cell(letter, "markdown") | {"id": letter.lower()} for letter in letters.split()]

    found, _ = merge_cells(cell_digests(cells("a b c")), cells(ours), cells(package))
    assert found == cells(merged)
